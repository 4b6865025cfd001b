//! Why a sample could not be found or read.

use malcast_source::{Fault, Unreadable};

/// Why a call into this crate failed. Each message starts with the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file or archive could not be read.
    #[error(transparent)]
    Source(#[from] malcast_source::Error),
    /// The file is not what its name or the options say.
    #[error("{name}: cannot be read as {expected}: {cause}")]
    Malformed {
        name: String,
        expected: &'static str,
        cause: String,
    },
    /// What a file holds is past a limit of size or nesting.
    #[error("{name}: {cause}; if it is no decompression bomb, unpack it first")]
    OverLimit { name: String, cause: String },
    /// A symbolic link leads to a folder that holds it.
    #[error("{name}: this link leads back to a folder above it, and was not followed")]
    Loop { name: String },
    /// `archive!member` names no member.
    #[error("{name}: the archive has no such member")]
    NoMember { name: String },
    /// A handle from another process does not lead to its sample here.
    #[error("{name}: it has changed since it was listed, or exists only in another process")]
    Stale { name: String },
}

impl Error {
    /// The input that it is about, and what kept that from being read.
    pub fn subject(&self) -> (&str, Fault) {
        match self {
            Self::Source(error) => error.subject(),
            Self::Malformed { name, .. } => (name, Fault::Malformed),
            Self::OverLimit { name, .. } => (name, Fault::OverLimit),
            Self::Loop { name } => (name, Fault::Unsuitable),
            Self::NoMember { name } | Self::Stale { name } => (name, Fault::Missing),
        }
    }
}

impl From<Error> for Unreadable {
    fn from(error: Error) -> Self {
        let (name, fault) = error.subject();
        Self::new(name, fault, &error)
    }
}
