//! Weighted training rows, and how a test divides them.

use crate::Matrix;
use crate::tree::Test;

/// The least weight that each side of a split has.
pub(super) const MIN_LEAF: f32 = 2.0;

/// A training row, or the part of it that has reached a node. Lists of cases are in class order.
#[derive(Debug, Clone, Copy)]
pub(super) struct Case {
    pub(super) row: u32,
    pub(super) class: u32,
    pub(super) weight: f32,
}

/// The weight of each class that is present, in class order.
#[derive(Debug, Clone, Default)]
pub(super) struct Distribution(pub(super) Vec<(u32, f32)>);

impl Distribution {
    pub(super) fn new(cases: &[Case]) -> Self {
        Self(
            by_class(cases)
                .map(|cases| (cases[0].class, weight(cases)))
                .collect(),
        )
    }

    pub(super) fn total(&self) -> f32 {
        self.0.iter().map(|&(_, weight)| weight).sum()
    }

    /// The weight outside the largest class.
    pub(super) fn errors(&self) -> f32 {
        self.total() - self.0.iter().map(|&(_, weight)| weight).fold(0.0, f32::max)
    }
}

pub(super) fn by_class(mut cases: &[Case]) -> impl Iterator<Item = &[Case]> {
    std::iter::from_fn(move || {
        let class = cases.first()?.class;
        cases.split_off(..cases.partition_point(|case| case.class == class))
    })
}

pub(super) fn weight(cases: &[Case]) -> f32 {
    cases.iter().map(|case| f64::from(case.weight)).sum::<f64>() as f32
}

/// Sends the cases left and right. Those that lack the value are shared in the proportion of the
/// others, which the test then records.
pub(super) fn divide(matrix: &Matrix, test: &mut Test, cases: &[Case]) -> [Vec<Case>; 2] {
    let mut sides = [(); 2].map(|()| Vec::with_capacity(cases.len()));
    let mut unknown = Vec::new();
    for &case in cases {
        match matrix.value(case.row as usize, test.column as usize) {
            value if value.is_nan() => unknown.push(case),
            value => sides[usize::from(value > test.threshold)].push(case),
        }
    }
    let (left, right) = (weight(&sides[0]), weight(&sides[1]));
    if left + right > 0.0 {
        test.left_share = left / (left + right);
    }
    if !unknown.is_empty() {
        for (side, share) in sides
            .iter_mut()
            .zip([test.left_share, 1.0 - test.left_share])
        {
            let parts = unknown.iter().map(|&case| Case {
                weight: case.weight * share,
                ..case
            });
            side.extend(parts.filter(|case| case.weight > 1e-6));
            side.sort_by_key(|case| case.class);
        }
    }
    sides
}
