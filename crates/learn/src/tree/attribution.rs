//! Which tests on a row's path made a tree's vote (Saabas's attribution).

use super::node::{Node, ROOT};

/// A tree's votes, laid out so that those for one class below one node are a slice.
#[derive(Debug, Clone)]
pub(super) struct Attribution {
    /// For each node: how many leaves lie to its left, and the share of all rows that reach it.
    reach: Vec<(u32, f32)>,
    /// Ascending: a class, a leaf's number, and its vote times the share that reaches it.
    votes: Vec<(u32, u32, f32)>,
}

impl Attribution {
    pub(super) fn new(nodes: &[Node], all_votes: &[(u32, f32)]) -> Self {
        let (mut reach, mut votes) = (vec![(0, 0.0); nodes.len()], Vec::new());
        let (mut open, mut leaves) = (vec![(ROOT, 1.0)], 0);
        while let Some((node, share)) = open.pop() {
            reach[node] = (leaves, share);
            if let Some((test, left)) = nodes[node].branches(node) {
                open.extend([
                    (left + 1, share * (1.0 - test.left_share)),
                    (left, share * test.left_share),
                ]);
            } else {
                votes.extend(
                    nodes[node]
                        .votes(all_votes)
                        .iter()
                        .map(|&(class, vote)| (class, leaves, share * vote)),
                );
                leaves += 1;
            }
        }
        votes.sort_by_key(|&(class, ..)| class);
        Self { reach, votes }
    }

    /// `nodes` are those that it was made from.
    pub(super) fn explain(
        &self,
        nodes: &[Node],
        row: &[f32],
        class: usize,
        scale: f32,
        by_column: &mut [f32],
    ) {
        let Self { reach, votes } = self;
        let start_of = |class: usize| votes.partition_point(|vote| (vote.0 as usize) < class);
        let expected = |node: usize, below: &[(u32, u32, f32)]| {
            below.iter().map(|vote| vote.2).sum::<f32>() / reach[node].1.max(f32::MIN_POSITIVE)
        };
        let (mut node, mut below) = (ROOT, &votes[start_of(class)..start_of(class + 1)]);
        let mut before = expected(node, below);
        while let Some((test, left)) = nodes[node].branches(node).filter(|_| !below.is_empty()) {
            let found = row[test.column as usize];
            let is_right = if found.is_finite() {
                found > test.threshold
            } else {
                test.left_share < 0.5
            };
            let (on_left, on_right) =
                below.split_at(below.partition_point(|vote| vote.1 < reach[left + 1].0));
            (node, below) = if is_right {
                (left + 1, on_right)
            } else {
                (left, on_left)
            };
            let after = expected(node, below);
            if found.is_finite() {
                by_column[test.column as usize] += scale * (after - before);
            }
            before = after;
        }
    }
}
