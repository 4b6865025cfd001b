//! One module for each kind of archive; each lists its members and can read them.

pub(crate) mod seven_zip;
pub(crate) mod tar;
pub(crate) mod zip;

use std::sync::Arc;

use crate::Error;
use crate::blob::Blob;
use crate::entry::Content;
use crate::format::{self, Format};

/// A regular file in an archive.
pub(crate) struct Listed {
    pub(crate) path: String,
    pub(crate) size: u64,
    pub(crate) content: Content,
}

impl Listed {
    /// Bytes that were joined to an archive, as a member that is opened in its turn.
    fn joined(archive: &Blob, start: u64, end: u64, extension: &str) -> Option<Self> {
        let blob = archive.slice(start, end.checked_sub(start)?)?;
        Some(Self {
            path: format!("bytes-{start}-{end}.{extension}"),
            size: blob.len(),
            content: Content::Blob(blob),
        })
    }
}

/// What the bytes from an offset on start like.
fn format_at(archive: &Blob, offset: u64) -> Option<Format> {
    let rest = archive.slice(offset, archive.len().checked_sub(offset)?)?;
    Format::of(&format::head(&mut rest.reader()).ok()?)
}

/// The passwords to try on an encrypted archive: the user's, then `infected` and `malware`.
#[derive(Clone, Default)]
pub struct Passwords(Arc<[String]>);

impl Passwords {
    /// Tries `passwords` before the customary ones.
    pub fn new(passwords: &[String]) -> Self {
        Self(passwords.into())
    }

    fn iter(&self) -> impl Iterator<Item = &str> {
        let given = self.0.iter().map(String::as_str);
        given.chain(["infected", "malware"])
    }
}

pub(crate) fn damaged(name: &str, format: &'static str, cause: impl std::fmt::Display) -> Error {
    Error::Damaged {
        name: name.to_owned(),
        format,
        cause: cause.to_string(),
    }
}

fn locked(name: &str) -> Error {
    let name = name.to_owned();
    Error::Password { name }
}
