//! Pessimistic pruning at confidence 0.25, with subtree raising.

use super::cases::{Case, Distribution, divide, weight};
use super::node::Node;
use crate::Matrix;

const CONFIDENCE: f32 = 0.25;
/// The normal deviate that is exceeded with that probability.
const DEVIATE: f32 = 0.674_489_8;
/// The smaller tree wins unless it is worse by more errors than this.
const SLACK: f32 = 0.1;

/// Prunes the subtree for the cases that reach it.
pub(super) fn prune(matrix: &Matrix, node: &mut Node, cases: &[Case]) {
    node.distribution = Distribution::new(cases);
    node.errors = estimated_errors(&node.distribution);
    while let Some(mut split) = node.split.take() {
        let (test, children) = &mut *split;
        let sides = divide(matrix, test, cases);
        for (child, cases) in children.iter_mut().zip(&sides) {
            prune(matrix, child, cases);
        }
        let as_tree = children[0].errors + children[1].errors;
        let larger = usize::from(weight(&sides[1]) >= weight(&sides[0]));
        let as_branch = errors_with(matrix, &children[larger], &sides[1 - larger]);
        if node.errors <= as_tree.min(as_branch) + SLACK {
            return;
        }
        if as_branch > as_tree + SLACK {
            (node.errors, node.split) = (as_tree, Some(split));
            return;
        }
        node.split = children[larger].split.take();
    }
}

/// The estimated errors of a pruned subtree, were it to take these cases too.
fn errors_with(matrix: &Matrix, node: &Node, cases: &[Case]) -> f32 {
    if cases.is_empty() {
        return node.errors;
    }
    if let Some((test, children)) = node.split.as_deref() {
        let [left, right] = divide(matrix, &mut { *test }, cases);
        return errors_with(matrix, &children[0], &left)
            + errors_with(matrix, &children[1], &right);
    }
    let mut joint = Distribution::new(cases);
    for &(class, weight) in &node.distribution.0 {
        match joint.0.binary_search_by_key(&class, |&(class, _)| class) {
            Ok(at) => joint.0[at].1 += weight,
            Err(at) => joint.0.insert(at, (class, weight)),
        }
    }
    estimated_errors(&joint)
}

fn estimated_errors(leaf: &Distribution) -> f32 {
    if leaf.total() < 1e-6 {
        0.0
    } else {
        upper_limit(leaf.total(), leaf.errors())
    }
}

/// The upper confidence limit of the errors among `total` cases, given those seen: exact for none,
/// by the normal approximation from one, and linear in between.
fn upper_limit(total: f32, errors: f32) -> f32 {
    if errors < 1.0 {
        let for_none = -total * (CONFIDENCE.ln() / total).exp_m1();
        return errors + for_none + errors * (upper_limit(total, 1.0) - 1.0 - for_none);
    }
    if errors + 0.5 >= total {
        return total.max(errors);
    }
    let (seen, square) = (errors + 0.5, DEVIATE * DEVIATE);
    let spread = DEVIATE * (seen - seen * seen / total + square / 4.0).sqrt();
    (seen + square / 2.0 + spread) / (1.0 + square / total)
}
