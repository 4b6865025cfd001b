//! One column's map from values to codes.

use super::matrix::TOP;
use crate::stored::{self, MISSING};

/// A scale has knots at so many even steps of rank, and as many of size.
const STEPS: usize = 16;
/// How far codes follow the values' ranks rather than their logarithms. Ranks keep crowded values
/// apart; logarithms keep the gaps between clusters.
const RANK_SHARE: f32 = 0.3;

/// A rising, piecewise linear map onto `0..=TOP`, which does not depend on the column's unit.
#[derive(Debug, Clone)]
pub(super) struct Scale {
    values: Vec<f32>,
    codes: Vec<f32>,
}

impl Scale {
    /// From some of the column's values, which include its extremes and the nearest to zero.
    pub(super) fn new(mut seen: Vec<f32>) -> Self {
        seen.sort_unstable_by(f32::total_cmp);
        seen.dedup();
        let [lowest, .., highest] = seen[..] else {
            return Self {
                codes: vec![0.0; seen.len()],
                values: seen,
            };
        };
        let sizes = seen
            .iter()
            .map(|value| value.abs())
            .filter(|&size| size > 0.0);
        let unit = f64::from(sizes.fold(f32::MAX, f32::min));
        let warp = |value: f32| {
            (f64::from(value.abs()) / unit)
                .ln_1p()
                .copysign(f64::from(value))
        };
        let unwarp = |warped: f64| (warped.abs().exp_m1() * unit).copysign(warped) as f32;
        let (low, span, last) = (warp(lowest), warp(highest) - warp(lowest), seen.len() - 1);

        let mut values: Vec<_> = (0..=STEPS).map(|step| seen[step * last / STEPS]).collect();
        if last > STEPS {
            values.extend((1..STEPS).map(|step| unwarp(low + span * step as f64 / STEPS as f64)));
            values.sort_unstable_by(f32::total_cmp);
        }
        values.dedup();
        let code = |&value: &f32| {
            let by_rank = seen.partition_point(|&other| other < value) as f32 / last as f32;
            let by_size = ((warp(value) - low) / span) as f32;
            f32::from(TOP) * (RANK_SHARE * by_rank + (1.0 - RANK_SHARE) * by_size).clamp(0.0, 1.0)
        };
        Self {
            codes: values.iter().map(code).collect(),
            values,
        }
    }

    pub(super) fn to_stored(&self) -> stored::Scale {
        stored::Scale {
            values: self.values.clone(),
            codes: self.codes.clone(),
        }
    }

    pub(super) fn from_stored(stored::Scale { values, codes }: stored::Scale) -> Option<Self> {
        let is_valid = values.len() == codes.len() && values.iter().all(|value| value.is_finite());
        is_valid.then_some(Self { values, codes })
    }

    /// How many distinct values the column was seen to have, if they are few.
    pub(super) fn levels(&self) -> usize {
        self.values.len()
    }

    /// Whether a value lies beyond the training range by more than `ranges` times that range. There
    /// is no answer if it is missing or the column was constant.
    pub(super) fn is_out_of_range(&self, value: f32, ranges: f32) -> Option<bool> {
        let [low, .., high] = self.values[..] else {
            return None;
        };
        let reach = ranges * (high - low);
        value
            .is_finite()
            .then_some(value < low - reach || value > high + reach)
    }

    #[inline]
    pub(super) fn code(&self, value: f32, top: u8) -> u8 {
        let (Some(&low), Some(&high), true) =
            (self.values.first(), self.values.last(), value.is_finite())
        else {
            return MISSING;
        };
        if value <= low {
            return 0;
        }
        if value >= high {
            return top;
        }
        let upper = self.values.partition_point(|&knot| knot < value);
        let (from, to) = (self.values[upper - 1], self.values[upper]);
        let along = ((value - from) / (to - from)).min(1.0);
        (self.codes[upper - 1] + along * (self.codes[upper] - self.codes[upper - 1]) + 0.5) as u8
    }
}
