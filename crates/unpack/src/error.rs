//! Why a wrapper that was recognised could not be opened.

use crate::Allowance;

/// Why a wrapper that was recognised could not be opened.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Its data does not parse or decompress.
    #[error("it is damaged or altered ({0})")]
    Damaged(String),
    /// It is of a version, method or encryption that is not read.
    #[error("{0} is not read")]
    Unsupported(String),
    /// It expands past the [`Allowance`].
    #[error("it expands past the limit of {} MiB for what one file holds", Allowance::BYTES >> 20)]
    OverLimit,
}

impl Error {
    /// From any cause, such as a decompressor's error.
    pub fn damaged(cause: impl std::fmt::Display) -> Self {
        Self::Damaged(cause.to_string())
    }
}
