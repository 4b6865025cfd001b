//! C4.5 (Quinlan, 1993) with the defaults of Weka's J48.

mod cases;
mod node;
mod prune;
mod split;

use malcast_progress::{Cancelled, Progress};

use self::cases::{Case, Distribution, MIN_LEAF, divide};
use self::node::Node;
use crate::Matrix;
use crate::stored::MAX_DEPTH;
use crate::tree::Tree;

/// Grows and prunes a tree on the rows that have weight.
pub(crate) fn fit(
    matrix: &Matrix,
    rows_by_class: &[Vec<usize>],
    weights: &[f32],
    progress: &Progress,
) -> Result<Tree, Cancelled> {
    let mut cases = Vec::with_capacity(weights.len());
    for (class, rows) in (0..).zip(rows_by_class) {
        let case = |&row: &usize| Case {
            row: row as u32,
            class,
            weight: weights[row],
        };
        cases.extend(rows.iter().map(case).filter(|case| case.weight > 0.0));
    }
    let mut root = grow(matrix, cases.clone(), rows_by_class.len(), 0, progress)?;
    prune::prune(matrix, &mut root, &cases);
    let mut tree = Tree::new();
    flatten(&root, &root.distribution, &mut tree, Tree::ROOT);
    Ok(tree)
}

fn grow(
    matrix: &Matrix,
    cases: Vec<Case>,
    classes: usize,
    depth: usize,
    progress: &Progress,
) -> Result<Node, Cancelled> {
    progress.check()?;
    let distribution = Distribution::new(&cases);
    let mut node = Node {
        errors: distribution.errors(),
        distribution,
        split: None,
    };
    if node.errors < 1e-6 || node.distribution.total() < 2.0 * MIN_LEAF || depth == MAX_DEPTH {
        return Ok(node);
    }
    let Some(mut test) = split::choose(matrix, &cases, classes) else {
        return Ok(node);
    };
    let [left, right] = divide(matrix, &mut test, &cases);
    drop(cases);
    let child = |cases| grow(matrix, cases, classes, depth + 1, progress);
    let (left, right) = rayon::join(|| child(left), || child(right));
    let children = [left?, right?];
    let errors = children[0].errors + children[1].errors;
    // A subtree that corrects no training error collapses.
    if errors < node.errors - 1e-3 {
        (node.errors, node.split) = (errors, Some(Box::new((test, children))));
    }
    Ok(node)
}

fn flatten(node: &Node, parent: &Distribution, tree: &mut Tree, at: usize) {
    let distribution = if node.distribution.0.is_empty() {
        parent
    } else {
        &node.distribution
    };
    if let Some((test, children)) = node.split.as_deref() {
        for (child, at) in children.iter().zip(tree.split(at, *test)) {
            flatten(child, distribution, tree, at);
        }
    } else {
        let total = distribution.total();
        tree.set_votes(
            at,
            distribution
                .0
                .iter()
                .map(|&(class, weight)| (class, weight / total)),
        );
    }
}
