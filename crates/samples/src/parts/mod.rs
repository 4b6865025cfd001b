//! Taking a file apart, in memory and without running it.
//!
//! - `opener`: the walk through wrappers, archives and documents
//! - `embedded`: executables inside other bytes
//! - `large`: a file too long to hold, which is mostly padding

mod embedded;
mod large;
mod opener;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

pub(crate) use large::{FIRST_BYTES, open_large};
pub(crate) use opener::Opener;

use crate::entropy::{is_opaque, is_padding};
use crate::{Kind, Piece, Sample, Wanted};

/// An overlay may be a payload unless its program is so many times as long.
const PROGRAM_PER_PAYLOAD: u64 = 9;

/// What a part is to its file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// A program, or the data of a wrapper or document.
    Content,
    /// The executable before a self-extracting archive.
    Stub,
    /// Bytes after an executable, which none of the roles below fits.
    Overlay,
    /// Compressed or encrypted bytes that could not be opened.
    Opaque,
    Padding,
    Signature,
}

impl Role {
    /// The name that it is serialised under.
    pub fn name(self) -> &'static str {
        match self {
            Self::Content => "content",
            Self::Stub => "stub",
            Self::Overlay => "overlay",
            Self::Opaque => "opaque",
            Self::Padding => "padding",
            Self::Signature => "signature",
        }
    }

    fn of_overlay(bytes: &[u8], program: usize) -> Self {
        if is_padding(bytes) {
            Self::Padding
        } else if bytes.len() as u64 > program as u64 / PROGRAM_PER_PAYLOAD && is_opaque(bytes) {
            Self::Opaque
        } else {
            Self::Overlay
        }
    }
}

/// One part of a file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// The layers that lead to it, such as `nsis:setup.exe > upx` or `embedded@0x5400`. It is empty
    /// for the file itself.
    pub name: String,
    pub role: Role,
    pub kind: Kind,
    pub size: u64,
    /// Why it could not be opened, if it is a wrapper or an archive.
    pub problem: Option<String>,
    /// Whether the sample's views take it in: content, and an overlay no longer than its program,
    /// such as a configuration.
    #[serde(skip)]
    is_viewed: bool,
    /// The format of the wrapper whose data it is.
    #[serde(skip)]
    pub(crate) wrapper: Option<&'static str>,
    /// Empty unless the parts were wanted, and this one may be of a family.
    #[serde(skip)]
    pub(crate) bytes: Bytes,
}

impl Part {
    fn new(name: String, role: Role, kind: Kind, bytes: Bytes) -> Self {
        Self {
            name,
            role,
            kind,
            size: bytes.len() as u64,
            problem: None,
            is_viewed: role == Role::Content,
            wrapper: None,
            bytes,
        }
    }

    /// Whether it can be [loaded](Self::load) as a sample of its own. That needs [`Wanted::PARTS`].
    pub fn is_sample(&self) -> bool {
        !self.bytes.is_empty()
    }

    /// Its views, as [`Handle::load_streaming`](crate::Handle::load_streaming) gives a file's.
    pub fn load(&self, wanted: Wanted, sink: Option<&mut dyn FnMut(Piece<'_>)>) -> Sample {
        crate::load::joined(&[self], wanted, sink)
    }
}

/// What a file was taken apart into.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Parts {
    /// In the order in which they were found.
    pub all: Vec<Part>,
    /// What was seen through, each once and the outermost first: a format such as `upx`, or
    /// `embedded`, `dump`, `padding`, `overlay` or `utf-16`.
    pub layers: Vec<&'static str>,
    /// Whether any was decompressed or decoded, so that its bytes are not in the file.
    pub are_unpacked: bool,
}

impl Parts {
    /// The parts that the sample's views are of. Their bytes are streamed end to end, in this order.
    pub fn content(&self) -> impl Iterator<Item = &Part> {
        self.all.iter().filter(|part| part.is_viewed)
    }

    /// Whether the file is its own only part, so that there is nothing to tell of them.
    pub fn are_plain(&self) -> bool {
        matches!(&self.all[..], [only] if only.name.is_empty() && only.problem.is_none())
    }

    /// The same without their bytes.
    pub fn described(&self) -> Self {
        Self {
            all: self
                .all
                .iter()
                .map(|it| Part {
                    bytes: Bytes::new(),
                    ..it.clone()
                })
                .collect(),
            layers: self.layers.clone(),
            are_unpacked: self.are_unpacked,
        }
    }

    /// The part that an offset among the sample's bytes lies in, and the offset in that part.
    pub fn locate(&self, mut offset: u64) -> Option<(&Part, u64)> {
        self.content().find_map(|part| {
            let within = offset;
            offset = offset.saturating_sub(part.size);
            (within < part.size).then_some((part, within))
        })
    }

    /// The share of the file that lies outside its content, and is neither padding nor a signature.
    pub fn unread_share(&self) -> f32 {
        let is_unread =
            |it: &&Part| !it.is_viewed && matches!(it.role, Role::Overlay | Role::Opaque);
        let unread = size_of(self.all.iter().filter(is_unread));
        unread as f32 / (unread + size_of(self.content())).max(1) as f32
    }

    /// Whether something could not be opened that may be the real program.
    pub fn hide_a_payload(&self) -> bool {
        self.all
            .iter()
            .any(|it| it.problem.is_some() || it.role == Role::Opaque)
    }

    /// Keeps the bytes of the parts that may be of a family, if there are several and they are
    /// wanted, and of no others. A short overlay is no such part.
    pub(crate) fn keep_samples(&mut self, are_wanted: bool) {
        let short = size_of(self.content()) / PROGRAM_PER_PAYLOAD;
        let is_sample = |part: &Part| match part.role {
            Role::Content | Role::Stub => true,
            Role::Overlay => part.size > short,
            Role::Opaque | Role::Padding | Role::Signature => false,
        };
        let keeps_any = are_wanted && self.all.iter().filter(|it| is_sample(it)).count() > 1;
        for part in self
            .all
            .iter_mut()
            .filter(|it| !keeps_any || !is_sample(it))
        {
            part.bytes = Bytes::new();
        }
    }
}

pub(crate) fn size_of<'a>(parts: impl Iterator<Item = &'a Part>) -> u64 {
    parts.map(|part| part.size).sum()
}
