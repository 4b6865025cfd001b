//! Walking several trees in lockstep.

use super::node::{Node, ROOT};

/// So many trees are walked together, and stay in the cache for all the rows of a batch.
pub(super) const LOCKSTEP_TREES: usize = 8;

/// The leaf of each tree that a row without missing values reaches.
#[inline]
pub(super) fn leaves(trees: &[&[Node]; LOCKSTEP_TREES], row: &[f32]) -> [usize; LOCKSTEP_TREES] {
    let (mut reached, mut has_moved) = ([ROOT; LOCKSTEP_TREES], true);
    while has_moved {
        has_moved = false;
        for (node, nodes) in reached.iter_mut().zip(trees) {
            let Node { test, left, .. } = &nodes[*node];
            let next = *left as usize + usize::from(row[test.column as usize] > test.threshold);
            has_moved |= next != *node;
            *node = next;
        }
    }
    reached
}
