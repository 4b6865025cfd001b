//! A fitted binary tree whose leaves vote for classes. Every tree learner ends in one.

mod attribution;
mod node;
mod walk;

use std::sync::OnceLock;

use self::attribution::Attribution;
use self::node::Node;
pub(crate) use self::node::Test;
use self::walk::LOCKSTEP_TREES;
use crate::shape::Shape;
use crate::stored;

#[derive(Debug, Clone)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    /// A class and what is added to its score.
    votes: Vec<(u32, f32)>,
    /// Made when an explanation first needs it.
    attribution: OnceLock<Box<Attribution>>,
}

impl Tree {
    pub(crate) const ROOT: usize = node::ROOT;

    /// A single leaf with no votes.
    pub(crate) fn new() -> Self {
        Self {
            nodes: vec![Node::leaf(Self::ROOT)],
            votes: Vec::new(),
            attribution: OnceLock::new(),
        }
    }

    /// Makes `node` a split, and returns its two new leaves.
    pub(crate) fn split(&mut self, node: usize, test: Test) -> [usize; 2] {
        let left = self.nodes.len();
        (self.nodes[node].test, self.nodes[node].left) = (test, left as u32);
        self.nodes.extend([left, left + 1].map(Node::leaf));
        [left, left + 1]
    }

    /// Makes `node` a leaf with these votes.
    pub(crate) fn set_votes(&mut self, node: usize, votes: impl IntoIterator<Item = (u32, f32)>) {
        let first_vote = self.votes.len() as u32;
        self.votes.extend(votes);
        self.nodes[node].first_vote = first_vote;
        self.nodes[node].votes = self.votes.len() as u32 - first_vote;
    }

    /// Gives back the room that was kept for more nodes.
    pub(crate) fn shrink_to_fit(&mut self) {
        self.nodes.shrink_to_fit();
        self.votes.shrink_to_fit();
    }

    /// The class of its first vote. A boosted tree votes for no other.
    pub(crate) fn class(&self) -> Option<usize> {
        self.votes.first().map(|&(class, _)| class as usize)
    }

    /// Adds to `scores` the votes for the row whose columns `value` reads.
    #[inline]
    pub(crate) fn vote(&self, value: &impl Fn(usize) -> f32, scores: &mut [f32]) {
        self.descend(Self::ROOT, value, 1.0, &mut |class, vote| {
            scores[class] += vote
        });
    }

    fn descend(
        &self,
        mut node: usize,
        value: &impl Fn(usize) -> f32,
        mut weight: f32,
        count: &mut impl FnMut(usize, f32),
    ) {
        while let Some((test, left)) = self.nodes[node].branches(node) {
            let found = value(test.column as usize);
            node = left + usize::from(found > test.threshold);
            if !found.is_finite() {
                self.descend(left + 1, value, weight * (1.0 - test.left_share), count);
                (node, weight) = (left, weight * test.left_share);
            }
        }
        for &(class, vote) in self.nodes[node].votes(&self.votes) {
            count(class as usize, weight * vote);
        }
    }

    /// Credits each column on the row's path with the change that its test made to the expected
    /// vote for `class`, times `scale`.
    pub(crate) fn explain(&self, row: &[f32], class: usize, scale: f32, by_column: &mut [f32]) {
        let new = || Box::new(Attribution::new(&self.nodes, &self.votes));
        self.attribution
            .get_or_init(new)
            .explain(&self.nodes, row, class, scale, by_column);
    }

    pub(crate) fn to_stored(&self) -> stored::Tree {
        stored::Tree {
            nodes: self.nodes.iter().map(Node::to_stored).collect(),
            votes: self.votes.clone(),
        }
    }

    pub(crate) fn from_stored(tree: stored::Tree, shape: Shape) -> Option<Self> {
        // The two types of node have one size, so the vector is converted where it is.
        let nodes: Vec<_> = tree.nodes.into_iter().map(Node::from_stored).collect();
        let is_valid = node::form_a_tree(&nodes, tree.votes.len(), shape.columns)
            && tree
                .votes
                .iter()
                .all(|&(class, _)| (class as usize) < shape.classes);
        is_valid.then(|| Self {
            nodes,
            votes: tree.votes,
            attribution: OnceLock::new(),
        })
    }
}

/// Every tree's votes for each row, summed by class.
pub(crate) fn vote_all(trees: &[Tree], rows: &[Vec<f32>], classes: usize) -> Vec<Vec<f32>> {
    let is_complete = |row: &Vec<f32>| row.iter().fold(true, |all, value| all & value.is_finite());
    let are_complete: Vec<bool> = rows.iter().map(is_complete).collect();
    let mut scores = vec![vec![0.0; classes]; rows.len()];
    for batch in trees.chunks(LOCKSTEP_TREES) {
        let nodes = batch
            .as_array()
            .map(|batch| batch.each_ref().map(|tree| &tree.nodes[..]));
        for ((row, &is_complete), scores) in rows.iter().zip(&are_complete).zip(&mut scores) {
            let Some(nodes) = nodes.as_ref().filter(|_| is_complete) else {
                batch
                    .iter()
                    .for_each(|tree| tree.vote(&|column| row[column], scores));
                continue;
            };
            for (leaf, tree) in walk::leaves(nodes, row).into_iter().zip(batch) {
                for &(class, vote) in tree.nodes[leaf].votes(&tree.votes) {
                    scores[class as usize] += vote;
                }
            }
        }
    }
    scores
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_test_gets_the_change_that_it_made_to_the_expected_vote() {
        let mut tree = Tree::new();
        let test = |column, left_share| Test {
            column,
            threshold: 0.5,
            left_share,
        };
        let [low, high] = tree.split(Tree::ROOT, test(0, 0.5));
        let [mixed, pure] = tree.split(high, test(1, 0.75));
        tree.set_votes(low, [(0, 1.0)]);
        tree.set_votes(mixed, [(0, 0.5), (1, 0.5)]);
        tree.set_votes(pure, [(1, 1.0)]);
        let mut by_column = [0.0; 2];
        tree.explain(&[1.0, 1.0], 1, 1.0, &mut by_column);
        let at_high = 0.75 * 0.5 + 0.25;
        assert_eq!(by_column, [at_high - at_high / 2.0, 1.0 - at_high]);
    }
}
