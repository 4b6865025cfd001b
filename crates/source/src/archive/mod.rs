//! One module for each kind of archive; each lists its members and can read them.

pub(crate) mod cab;
pub(crate) mod cart;
pub(crate) mod compound;
pub(crate) mod disc;
mod fields;
pub(crate) mod mail;
pub(crate) mod rar;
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
    fn of(path: String, blob: Blob) -> Self {
        Self {
            path,
            size: blob.len(),
            content: Content::Blob(blob),
        }
    }

    /// Bytes that were joined to an archive, as a member that is opened in its turn.
    fn joined(archive: &Blob, start: u64, end: u64, extension: &str) -> Option<Self> {
        let blob = archive.slice(start, end.checked_sub(start)?)?;
        Some(Self::of(format!("bytes-{start}-{end}.{extension}"), blob))
    }
}

/// What the bytes from an offset on start like.
fn format_at(archive: &Blob, offset: u64) -> Option<Format> {
    let rest = archive.rest(offset).ok()?;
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

pub(crate) fn unsupported(name: &str, format: &'static str) -> Error {
    let name = name.to_owned();
    Error::Unsupported { name, format }
}

fn split(name: &str, format: &'static str) -> Error {
    let name = name.to_owned();
    Error::Split { name, format }
}

fn locked(name: &str) -> Error {
    let name = name.to_owned();
    Error::Password { name }
}
