//! The nodes of a tree, which lie in one array.

use crate::stored::{self, MAX_DEPTH};

pub(super) const ROOT: usize = 0;

/// A test that sends a row left when its value is at most the threshold.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Test {
    pub(crate) column: u32,
    pub(crate) threshold: f32,
    /// A row that lacks the value goes both ways, and this much of it left.
    pub(crate) left_share: f32,
}

/// A leaf is its own left child, under a test that never sends a row right. That lets several trees
/// be walked in lockstep, with no branch to mispredict.
#[derive(Debug, Clone)]
pub(super) struct Node {
    pub(super) test: Test,
    /// The right child follows the left.
    pub(super) left: u32,
    pub(super) first_vote: u32,
    pub(super) votes: u32,
}

impl Node {
    pub(super) fn leaf(index: usize) -> Self {
        let test = Test {
            column: 0,
            threshold: f32::MAX,
            left_share: 1.0,
        };
        Self {
            test,
            left: index as u32,
            first_vote: 0,
            votes: 0,
        }
    }

    /// The test and the left child of the node at `index`, unless it is a leaf.
    #[inline]
    pub(super) fn branches(&self, index: usize) -> Option<(Test, usize)> {
        (self.left as usize != index).then_some((self.test, self.left as usize))
    }

    /// This leaf's part of its tree's votes.
    #[inline]
    pub(super) fn votes<'a>(&self, all: &'a [(u32, f32)]) -> &'a [(u32, f32)] {
        &all[self.first_vote as usize..][..self.votes as usize]
    }

    pub(super) fn to_stored(&self) -> stored::Node {
        stored::Node {
            column: self.test.column,
            threshold: self.test.threshold,
            left_share: self.test.left_share,
            left: self.left,
            first_vote: self.first_vote,
            votes: self.votes,
        }
    }

    pub(super) fn from_stored(node: stored::Node) -> Self {
        let test = Test {
            column: node.column,
            threshold: node.threshold,
            left_share: node.left_share,
        };
        Self {
            test,
            left: node.left,
            first_vote: node.first_vote,
            votes: node.votes,
        }
    }
}

/// Whether the nodes form a tree of bounded depth, within so many votes and columns.
pub(super) fn form_a_tree(nodes: &[Node], votes: usize, columns: usize) -> bool {
    let mut depths = vec![0; nodes.len()];
    let is_valid = |(index, node): (usize, &Node)| {
        let (left, depth) = (node.left as usize, depths[index]);
        if left == index {
            let votes_end = u64::from(node.first_vote) + u64::from(node.votes);
            return (node.test.column, node.test.threshold) == (0, f32::MAX)
                && votes_end <= votes as u64;
        }
        match depths.get_mut(left..left.saturating_add(2)) {
            Some(children) if left > index && children == [0, 0] => children.fill(depth + 1),
            _ => return false,
        }
        depth < MAX_DEPTH && (node.test.column as usize) < columns
    };

    let used_votes: u64 = nodes.iter().map(|node| u64::from(node.votes)).sum();
    !nodes.is_empty() && used_votes <= votes as u64 && nodes.iter().enumerate().all(is_valid)
}
