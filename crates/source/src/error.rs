//! What can go wrong between a path and its bytes.

use std::io;

use crate::limits::{EXPANSION_RATIO, FREE_EXPANSION, MAX_NESTING, MAX_WORKBOOK_BYTES};
use crate::{Fault, Unreadable};

/// Why a file or a member of an archive could not be read. Each message starts with its name.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Reading failed.
    #[error("{name}: {}", explain(cause))]
    Io { name: String, cause: io::Error },
    /// A file was expected.
    #[error("{name}: this is a folder; name a file in it")]
    Folder { name: String },
    /// The archive's own structure does not parse.
    #[error("{name}: this {format} archive is damaged or incomplete ({cause}); copy it again")]
    Damaged {
        name: String,
        format: &'static str,
        cause: String,
    },
    /// It is a container of a format, or uses a method, that is not read.
    #[error("{name}: this format ({format}) is not read; unpack it first")]
    Unsupported { name: String, format: &'static str },
    /// Its files lie partly in other volumes.
    #[error("{name}: this is one volume of a split {format} archive; unpack the volumes first")]
    Split { name: String, format: &'static str },
    /// The archive holds no file.
    #[error("{name}: this archive holds no file")]
    Empty { name: String },
    /// No known password opens it.
    #[error("{name}: encrypted, and no known password opens it; unpack it first")]
    Password { name: String },
    /// Archives lie too deep inside one another.
    #[error(
        "{name}: more than {MAX_NESTING} archives inside one another; unpack the outer ones first"
    )]
    Nesting { name: String },
    /// The archive expands too far.
    #[error(
        "{name}: expands past the limit for archives ({} GiB plus {EXPANSION_RATIO} times the outermost \
         one's size, shared among its members); if it is no decompression bomb, unpack it first",
        FREE_EXPANSION >> 30
    )]
    Expansion { name: String },
    /// A workbook is too large to hold.
    #[error(
        "{name}: the workbook is over the limit of {} GiB; save it as CSV",
        MAX_WORKBOOK_BYTES >> 30
    )]
    Workbook { name: String },
}

impl Error {
    /// Names an I/O error, unless it only carries one of this crate's errors through a reader.
    pub fn io(name: &str, cause: io::Error) -> Self {
        cause.downcast().unwrap_or_else(|cause| Self::Io {
            name: name.to_owned(),
            cause,
        })
    }

    /// Whether an archive passed one of the [`limits`](crate::limits).
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::Nesting { .. } | Self::Expansion { .. })
    }

    /// The input that it is about, and what kept that from being read.
    pub fn subject(&self) -> (&str, Fault) {
        match self {
            Self::Io { name, cause } => match cause.kind() {
                io::ErrorKind::NotFound => (name, Fault::Missing),
                io::ErrorKind::PermissionDenied => (name, Fault::Denied),
                io::ErrorKind::Unsupported => (name, Fault::Unsuitable),
                _ => (name, Fault::Damaged),
            },
            Self::Damaged { name, .. } => (name, Fault::Damaged),
            Self::Folder { name }
            | Self::Empty { name }
            | Self::Unsupported { name, .. }
            | Self::Split { name, .. } => (name, Fault::Unsuitable),
            Self::Password { name } => (name, Fault::Locked),
            Self::Nesting { name } | Self::Expansion { name } | Self::Workbook { name } => {
                (name, Fault::OverLimit)
            }
        }
    }
}

impl From<Error> for Unreadable {
    fn from(error: Error) -> Self {
        let (name, fault) = error.subject();
        Self::new(name, fault, &error)
    }
}

fn explain(cause: &io::Error) -> String {
    match cause.kind() {
        io::ErrorKind::NotFound => "no such file or folder".to_owned(),
        io::ErrorKind::PermissionDenied => "permission to read it is denied".to_owned(),
        io::ErrorKind::UnexpectedEof => format!("it ends early ({cause}); copy it again"),
        _ => format!("cannot be read: {cause}"),
    }
}
