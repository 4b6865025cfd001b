//! The versions of EMBER's features.

use super::field::{Field, Result};
use super::rows::SparseRow;
use super::vector::{self, Group};
use super::{version_2, version_3};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Version {
    One = 1,
    Two,
    Three,
}

impl Version {
    pub(super) fn of(record: Field<'_>) -> Self {
        let has = |key| record.find(key).is_some();
        match () {
            () if has("pefilewarnings") => Self::Three,
            () if has("datadirectories") => Self::Two,
            () => Self::One,
        }
    }

    pub(super) fn values(self, record: Field<'_>) -> Result<SparseRow> {
        vector::values(self.groups(), record)
    }

    /// Version 3 measures the same things in other ways, so it shares no name with the others.
    pub(super) fn names(self) -> Vec<String> {
        let prefix = match self {
            Self::One | Self::Two => "ember2",
            Self::Three => "ember3",
        };
        vector::names(self.groups(), prefix)
    }

    fn groups(self) -> &'static [Group] {
        match self {
            Self::One => &version_2::GROUPS[..version_2::GROUPS.len() - 1],
            Self::Two => &version_2::GROUPS,
            Self::Three => &version_3::GROUPS,
        }
    }
}
