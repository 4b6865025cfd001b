//! How an updated model differs from the one before.

use serde::Serialize;

/// One thing that an update changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Change {
    pub change: ChangeKind,
    /// None where a whole family changed its name.
    pub sample: Option<String>,
    /// The family, or for [`ChangeKind::Verdict`] the verdict.
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    Added,
    Relabelled,
    Removed,
    Renamed,
    Merged,
    /// An earlier training sample gets another verdict than it did, and not its own family.
    Verdict,
}

impl ChangeKind {
    /// The name that it is serialised under.
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Relabelled => "relabelled",
            Self::Removed => "removed",
            Self::Renamed => "renamed",
            Self::Merged => "merged",
            Self::Verdict => "verdict",
        }
    }
}
