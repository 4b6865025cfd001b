//! The number of a family.

use serde::{Deserialize, Serialize};

/// A family's index in the sorted names of one corpus or model.
///
/// It is not a *class*, which numbers only the families that one learner tells apart.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct FamilyId(pub(crate) u32);

impl FamilyId {
    pub(crate) fn new(index: usize) -> Self {
        Self(index as u32)
    }

    /// Where the family's name stands among the names.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}
