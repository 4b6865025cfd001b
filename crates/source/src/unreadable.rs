//! An input that a run had to leave out.

use std::fmt;

use serde::{Deserialize, Serialize};

/// An input that was left out, while the run went on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unreadable {
    /// Its path, followed by `!member` for each archive entered.
    pub name: String,
    pub fault: Fault,
    /// For people: the name, the cause and the way out.
    pub message: String,
}

/// What kept an input from being read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Fault {
    /// There is no such file or member.
    Missing,
    /// Permission to read it is denied.
    Denied,
    /// It is encrypted, and no known password opens it.
    Locked,
    /// Its bytes could not all be read or decompressed.
    Damaged,
    /// It is over a limit of size or nesting.
    OverLimit,
    /// Its content is not what its name or kind promises.
    Malformed,
    /// It is sound, but not the kind of input that is needed.
    Unsuitable,
}

impl Unreadable {
    /// The input of this name, with a whole message.
    pub fn new(name: impl Into<String>, fault: Fault, message: impl fmt::Display) -> Self {
        Self {
            name: name.into(),
            fault,
            message: message.to_string(),
        }
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Unreadable {}

impl Fault {
    /// The name that it is serialised under.
    pub fn name(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::Denied => "denied",
            Self::Locked => "locked",
            Self::Damaged => "damaged",
            Self::OverLimit => "over-limit",
            Self::Malformed => "malformed",
            Self::Unsuitable => "unsuitable",
        }
    }
}
