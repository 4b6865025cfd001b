//! How well a score tells positives from negatives.

use serde::{Deserialize, Serialize};

/// The most corners that [`Roc::points`] keeps.
const MAX_POINTS: usize = 100;

/// A receiver operating characteristic.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Roc {
    /// The chance that a positive outscores a negative, ties counting half.
    pub area: f64,
    /// False and true positive rates, from (0, 0) to (1, 1), thinned for drawing.
    pub points: Vec<(f64, f64)>,
}

impl Roc {
    /// The curve of scores that should be higher for positives; none if either side is empty.
    pub fn new(positives: &[f32], negatives: &[f32]) -> Option<Self> {
        if positives.is_empty() || negatives.is_empty() {
            return None;
        }
        let mut negatives = negatives.to_vec();
        negatives.sort_unstable_by(|left, right| right.total_cmp(left));
        let mut positives = positives.to_vec();
        positives.sort_unstable_by(|left, right| right.total_cmp(left));
        let false_rate = |count: usize| count as f64 / negatives.len() as f64;
        let true_rate = |count: usize| count as f64 / positives.len() as f64;

        let (mut points, mut found) = (vec![(0.0, 0.0)], 0);
        for tied in positives.chunk_by(|left, right| left == right) {
            let above = negatives.partition_point(|&score| score > tied[0]);
            let level = negatives.partition_point(|&score| score >= tied[0]);
            points.push((false_rate(above), true_rate(found)));
            found += tied.len();
            points.push((false_rate(level), true_rate(found)));
        }
        points.push((1.0, 1.0));
        points.dedup();
        let strip = |pair: &[(f64, f64)]| (pair[1].0 - pair[0].0) * (pair[0].1 + pair[1].1) / 2.0;
        Some(Self {
            area: points.windows(2).map(strip).sum(),
            points: thin(&points),
        })
    }
}

/// Keeps both ends, and the points on either side of each equal step along the curve.
fn thin(points: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let step =
        |index: usize| ((points[index].0 + points[index].1) * MAX_POINTS as f64 / 4.0) as usize;
    let is_kept = |&index: &usize| {
        index == 0 || index == points.len() - 1 || step(index - 1) != step(index + 1)
    };
    (0..points.len())
        .filter(is_kept)
        .map(|index| points[index])
        .collect()
}

/// The area under the curve of scores that should be higher for positives; none if either side
/// is empty.
pub fn auroc(positives: &[f32], negatives: &[f32]) -> Option<f64> {
    Roc::new(positives, negatives).map(|roc| roc.area)
}
