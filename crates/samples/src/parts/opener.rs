//! The walk from a file through its wrappers, archives and documents to its parts.

use std::io::Read;
use std::ops::Range;

use bytes::Bytes;
use malcast_source::{Entry, Passwords, starts_like_archive};
use malcast_unpack::{Allowance, Member, Unwrapped, open_document, unwrap};
use memchr::memmem;

use super::{Part, Parts, Role, embedded};
use crate::format::executable::{self, Executable};
use crate::format::other;
use crate::limits::{MAX_NESTING, MAX_PARTS};
use crate::{Error, Kind, Wanted};

/// A self-extractor's archive starts with one of these, after at most so many bytes of settings.
const ARCHIVE_SIGNATURES: [&[u8]; 4] = [
    b"PK\x03\x04",
    b"7z\xbc\xaf\x27\x1c",
    b"Rar!\x1a\x07",
    CABINET,
];
const MAX_SETTINGS_BYTES: usize = 64 << 10;
const CABINET: &[u8] = b"MSCF\0\0\0\0";
/// IExpress keeps its cabinet in a resource, beside one of this name.
const IEXPRESS: &[u8] = b"R\0U\0N\0P\0R\0O\0G\0R\0A\0M\0";

/// The way from the file to some bytes in it.
#[derive(Clone, Default)]
pub(super) struct Path {
    name: String,
    depth: u8,
}

/// Collects the parts of one file.
pub(crate) struct Opener<'a> {
    /// The file's, for messages.
    name: &'a str,
    passwords: &'a Passwords,
    allowance: Allowance,
    pub(crate) parts: Parts,
    /// That of the file itself.
    pub(crate) kind: Kind,
    /// Whether something ended early or did not open, which more of the file might mend.
    pub(super) is_cut: bool,
}

impl<'a> Opener<'a> {
    pub(crate) fn open(
        name: &'a str,
        passwords: &'a Passwords,
        file: Bytes,
    ) -> Result<Self, Error> {
        let mut opener = Self {
            name,
            passwords,
            allowance: Allowance::default(),
            parts: Parts::default(),
            kind: Kind::Other,
            is_cut: false,
        };
        let path = Path::default();
        if let Some(data) = opener.any(file, &path)? {
            opener.kind = other::kind(&data);
            let part = Part::new(path.name, Role::Content, opener.kind, data);
            opener.parts.all.insert(0, part);
        }
        Ok(opener)
    }

    /// Adds the parts of some bytes. Where they are plain data, it returns that.
    pub(super) fn any(&mut self, bytes: Bytes, path: &Path) -> Result<Option<Bytes>, Error> {
        if executable::kind(&bytes).is_some() {
            self.executable(bytes, path)?;
        } else if !self.container(&bytes, path)? {
            if let Some(text) = other::from_utf_16(&bytes) {
                self.note("utf-16");
                self.parts.are_unpacked = true;
                return Ok(Some(text.into()));
            }
            let found = embedded::find(&bytes, 0);
            self.embedded(&bytes, &found, path)?;
            return Ok(Some(without(bytes, &found)));
        }
        Ok(None)
    }

    /// Adds the parts of a document or an archive, and says whether the bytes are one.
    fn container(&mut self, bytes: &Bytes, path: &Path) -> Result<bool, Error> {
        let (kind, unwrapped) = if let Some(members) = self.archive(bytes, path)? {
            let format = "archive";
            (Kind::Other, Unwrapped { format, members })
        } else if let Some(document) = open_document(bytes, &mut self.allowance) {
            (Kind::of_document(document.format), document)
        } else {
            return Ok(false);
        };
        if path.depth == 0 {
            self.kind = kind;
        }
        if let Some(problem) = self.members(unwrapped, kind, path)? {
            let part = Part::new(path.name.clone(), Role::Opaque, kind, bytes.clone());
            self.push(Part {
                problem: Some(problem),
                ..part
            })?;
        }
        Ok(true)
    }

    fn archive(&mut self, bytes: &[u8], path: &Path) -> Result<Option<Members>, Error> {
        if !starts_like_archive(bytes) {
            return Ok(None);
        }
        let name = if path.depth == 0 {
            self.name
        } else {
            "archive"
        };
        let read = |entry: Entry| {
            let bytes = entry.read(|reader| {
                let mut bytes = Vec::new();
                reader
                    .take(self.allowance.left() as u64)
                    .read_to_end(&mut bytes)?;
                Ok(bytes)
            })?;
            let name = entry.name()[name.len() + 1..].to_owned();
            let over = |_| malcast_source::Error::Expansion {
                name: self.name.into(),
            };
            self.allowance.spend(bytes.len()).map_err(over)?;
            Ok(Member { name, bytes })
        };
        let listed = Entry::memory(name, bytes.to_vec()).members(self.passwords);
        let members: Result<Option<_>, malcast_source::Error> =
            listed.and_then(|it| it.map(|it| it.into_iter().map(read).collect()).transpose());
        match members {
            Ok(members) => Ok(members.map(Ok)),
            Err(cause) if cause.is_limit() => Ok(Some(Err(malcast_unpack::Error::OverLimit))),
            Err(cause) if path.depth == 0 => Err(cause.into()),
            Err(cause) => Ok(Some(Err(malcast_unpack::Error::damaged(cause)))),
        }
    }

    /// Adds each member that is a program or opens further, and the others together as one part of
    /// this kind. It returns why there are none, if the wrapper did not open.
    fn members(
        &mut self,
        wrapper: Unwrapped,
        kind: Kind,
        path: &Path,
    ) -> Result<Option<String>, Error> {
        let format = wrapper.format;
        self.note(format);
        let members = match wrapper.members {
            Ok(members) => members,
            Err(cause @ malcast_unpack::Error::OverLimit) => return Err(self.refusal(cause)),
            Err(cause) => {
                self.is_cut = true;
                return Ok(Some(format!("{format}: {cause}")));
            }
        };
        self.parts.are_unpacked = true;
        let mut joined = Vec::new();
        for Member { name, bytes } in members {
            let step = if name.is_empty() {
                format.to_owned()
            } else {
                format!("{format}:{name}")
            };
            if let Some(data) = self.any(bytes.into(), &self.step(path, &step)?)? {
                match joined.is_empty() {
                    true => joined = data.into(),
                    false => joined.extend_from_slice(&data),
                }
                joined.push(b'\n');
            }
        }
        if !joined.is_empty() {
            let kind = if kind == Kind::Other {
                other::kind(&joined)
            } else {
                kind
            };
            let part = Part::new(
                self.step(path, format)?.name,
                Role::Content,
                kind,
                joined.into(),
            );
            self.push(Part {
                wrapper: Some(format),
                ..part
            })?;
        }
        Ok(None)
    }

    fn executable(&mut self, bytes: Bytes, path: &Path) -> Result<(), Error> {
        let executable = Executable::parse(&bytes, Wanted::empty());
        let (kind, end) = (executable.kind(), executable.end().min(bytes.len()));
        self.is_cut |= executable.is_cut();
        if path.depth == 0 {
            self.kind = kind;
        }
        let (first, mut problem) = (self.parts.all.len(), None);
        if executable.is_dump() {
            self.note("dump");
        } else if let Some(wrapper) = unwrap(&bytes, &mut self.allowance) {
            problem = self.members(wrapper, Kind::Other, path)?;
            if problem.is_none() && self.parts.all.len() > first {
                // What was added to a wrapper is not among its members.
                return self.embedded(&bytes, &appended(&bytes, end), path);
            }
            problem.get_or_insert_with(|| "it holds nothing of its own".to_owned());
        }

        let mut inner = embedded::find(&bytes[..end], end.min(1));
        self.embedded(&bytes, &inner, path)?;
        let mut role = Role::Content;
        if let Some(start) = memmem::find(&bytes[..end], CABINET)
            && memmem::find(&bytes[..end], IEXPRESS).is_some()
            && self.container(&bytes.slice(start..end), &self.step(path, "sfx")?)?
        {
            (role, inner) = (Role::Stub, Vec::from_iter(Some(start..end)));
            self.note("sfx");
        }
        if self.overlay(&bytes, end, executable.signature(), path)? {
            role = Role::Stub;
        }
        // A stub whose archive gave nothing is all that there is to go by.
        if self.parts.all[first..]
            .iter()
            .all(|it| it.role != Role::Content)
        {
            role = Role::Content;
        }
        let part = Part::new(
            path.name.clone(),
            role,
            kind,
            without(bytes.slice(..end), &inner),
        );
        let count = self.parts.all.len();
        self.push(Part { problem, ..part })?;
        let added = self.parts.all.len() - count;
        self.parts.all[first..].rotate_right(added);
        Ok(())
    }

    /// Adds the parts of what follows an executable, and says whether that is an archive.
    fn overlay(
        &mut self,
        file: &Bytes,
        start: usize,
        signature: Range<usize>,
        path: &Path,
    ) -> Result<bool, Error> {
        let head = &file[start..file.len().min(start + MAX_SETTINGS_BYTES)];
        let archive = ARCHIVE_SIGNATURES
            .iter()
            .filter_map(|it| memmem::find(head, it))
            .min();
        let appended = appended(file, start);
        let own_end = appended.first().map_or(file.len(), |first| first.start);
        if let Some(archive) = archive.map(|it| start + it).filter(|&it| it < own_end)
            && self.container(&file.slice(archive..), &self.step(path, "sfx")?)?
        {
            self.note("sfx");
            self.embedded(file, &appended, path)?;
            return Ok(true);
        }
        let [first, last] = [signature.start, signature.end].map(|it| it.clamp(start, own_end));
        for (range, is_signature) in [
            (start..first, false),
            (first..last, true),
            (last..own_end, false),
        ] {
            if !range.is_empty() {
                let name = self
                    .step(path, &format!("overlay@{:#x}", range.start))?
                    .name;
                let bytes = file.slice(range);
                let role = if is_signature {
                    Role::Signature
                } else {
                    Role::of_overlay(&bytes, start)
                };
                let is_viewed = role == Role::Overlay && bytes.len() <= start;
                self.push(Part {
                    is_viewed,
                    ..Part::new(name, role, other::kind(&bytes), bytes)
                })?;
            }
        }
        self.embedded(file, &appended, path)?;
        Ok(false)
    }

    fn embedded(
        &mut self,
        file: &Bytes,
        ranges: &[Range<usize>],
        path: &Path,
    ) -> Result<(), Error> {
        ranges
            .iter()
            .try_for_each(|it| self.embedded_at(file.slice(it.clone()), it.start as u64, path))
    }

    pub(super) fn embedded_at(
        &mut self,
        bytes: Bytes,
        offset: u64,
        path: &Path,
    ) -> Result<(), Error> {
        self.note("embedded");
        self.executable(bytes, &self.step(path, &format!("embedded@{offset:#x}"))?)
    }

    fn step(&self, path: &Path, step: &str) -> Result<Path, Error> {
        // An archive in an overlay takes two steps, and the parts at the bottom take one.
        if path.depth > 2 * MAX_NESTING {
            return Err(self.refusal("its wrappers lie too deep inside one another"));
        }
        let separator = if path.depth == 0 { "" } else { " > " };
        Ok(Path {
            name: format!("{}{separator}{step}", path.name),
            depth: path.depth + 1,
        })
    }

    /// A program that was found in two ways is one part.
    pub(super) fn push(&mut self, part: Part) -> Result<(), Error> {
        let is_same =
            |it: &Part| it.role == part.role && it.size == part.size && it.bytes == part.bytes;
        if self.parts.all.len() >= MAX_PARTS {
            return Err(self.refusal(format!("it has more than {MAX_PARTS} parts, the limit")));
        }
        if !self.parts.all.iter().any(is_same) {
            match part.role {
                Role::Padding => self.note("padding"),
                Role::Overlay | Role::Opaque if !part.is_viewed && part.problem.is_none() => {
                    self.note("overlay")
                }
                _ => {}
            }
            self.parts.all.push(part);
        }
        Ok(())
    }

    fn note(&mut self, layer: &'static str) {
        if !self.parts.layers.contains(&layer) {
            self.parts.layers.push(layer);
        }
    }

    fn refusal(&self, cause: impl ToString) -> Error {
        Error::OverLimit {
            name: self.name.to_owned(),
            cause: cause.to_string(),
        }
    }
}

type Members = Result<Vec<Member>, malcast_unpack::Error>;

/// The executables from an offset on, each with what follows it as its overlay.
pub(super) fn appended(file: &[u8], from: usize) -> Vec<Range<usize>> {
    let starts = embedded::find(file, from)
        .into_iter()
        .map(|range| range.start);
    let cuts = Vec::from_iter(starts.chain([file.len()]));
    cuts.array_windows()
        .map(|&[start, end]| start..end)
        .collect()
}

/// The same bytes with zeros in these ranges, so that offsets stay.
fn without(bytes: Bytes, ranges: &[Range<usize>]) -> Bytes {
    if ranges.is_empty() {
        return bytes;
    }
    let mut bytes = Vec::from(bytes);
    ranges.iter().for_each(|range| bytes[range.clone()].fill(0));
    bytes.into()
}
