//! A tree while it is grown and pruned.

use super::cases::Distribution;
use crate::tree::Test;

#[derive(Debug, Default)]
pub(super) struct Node {
    pub(super) distribution: Distribution,
    /// The subtree's errors: on the training cases when grown, and as estimated when pruned.
    pub(super) errors: f32,
    pub(super) split: Option<Box<(Test, [Node; 2])>>,
}
