//! The test with the best gain ratio, among those of at least average gain.

use std::f32::consts::LN_2;

use rayon::prelude::*;

use super::cases::{Case, MIN_LEAF, by_class, weight};
use crate::bit_counts::BitCounts;
use crate::tree::Test;
use crate::{Matrix, lanes};

/// A column's best test. Gain and split entropy are in nats, times the node's weight.
#[derive(Debug, Clone, Copy)]
struct Candidate {
    column: usize,
    threshold: f32,
    gain: f32,
    split_entropy: f32,
}

pub(super) fn choose(matrix: &Matrix, cases: &[Case], classes: usize) -> Option<Test> {
    let total = weight(cases);
    let mut candidates = boolean_candidates(matrix, cases, total);
    let numeric = |&column: &usize| numeric_candidate(matrix, cases, column, classes, total);
    candidates.par_extend(
        matrix
            .numeric_columns()
            .par_iter()
            .with_min_len(16)
            .filter_map(numeric),
    );
    let mean = candidates.iter().map(|found| found.gain).sum::<f32>() / candidates.len() as f32;
    let least_gain = (mean - 1e-3 * LN_2 * total).max(1e-5 * total);
    let (mut best, mut best_ratio) = (None, 0.0);
    for found in candidates.iter().filter(|found| found.gain >= least_gain) {
        let ratio = found.gain / found.split_entropy;
        if ratio > best_ratio + 1e-6 {
            (best, best_ratio) = (Some(found), ratio);
        }
    }
    best.map(|best| Test {
        column: best.column as u32,
        threshold: best.threshold,
        left_share: 0.5,
    })
}

#[inline(always)]
fn x_ln_x(weight: f32) -> f32 {
    weight * lanes::ln(if weight > 1e-6 { weight } else { 1.0 })
}

/// The gain and split entropy of sending `left` and `right` of `total` each way. `purity` is the
/// sum over classes of `x ln x` of their two parts, less that of the two together.
#[inline(always)]
fn assess(left: f32, right: f32, total: f32, purity: f32) -> (f32, f32) {
    let (known, sides) = (left + right, x_ln_x(left) + x_ln_x(right));
    let gain = (purity - sides + x_ln_x(known)) * known / total;
    (gain, x_ln_x(total) - sides - x_ln_x(total - known))
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn boolean_candidates(matrix: &Matrix, cases: &[Case], total: f32) -> Vec<Candidate> {
    let width = matrix.packed_len() * 8;
    let [mut left, mut right, mut purity] = [(); 3].map(|()| vec![0.0; width]);
    let mut counts = BitCounts::new(matrix);
    for cases in by_class(cases) {
        counts.recount(cases.iter().map(|case| (case.row as usize, case.weight)));
        let (ones, known) = (&counts.ones()[..width], &counts.known()[..width]);
        for slot in 0..width {
            let zeros = known[slot] - ones[slot];
            left[slot] += zeros;
            right[slot] += ones[slot];
            purity[slot] += x_ln_x(zeros) + x_ln_x(ones[slot]) - x_ln_x(known[slot]);
        }
    }
    let mut assessed = vec![(0.0, 0.0); width];
    for slot in 0..width {
        assessed[slot] = assess(left[slot], right[slot], total, purity[slot]);
    }
    let mut candidates = Vec::with_capacity(width);
    for (slot, &column) in matrix.boolean_columns().iter().enumerate() {
        if left[slot].min(right[slot]) >= MIN_LEAF - 1e-4 {
            let (gain, split_entropy) = assessed[slot];
            candidates.push(Candidate {
                column,
                threshold: 0.5,
                gain,
                split_entropy,
            });
        }
    }
    candidates
}

/// The cut of greatest gain, which is then charged for the number of cuts tried (Quinlan, 1996).
fn numeric_candidate(
    matrix: &Matrix,
    cases: &[Case],
    column: usize,
    classes: usize,
    total: f32,
) -> Option<Candidate> {
    let (mut known, mut parts) = (Vec::with_capacity(cases.len()), Vec::new());
    for cases in by_class(cases) {
        let (class, first) = (parts.len() as u32, known.len());
        let valued = cases
            .iter()
            .map(|case| (matrix.value(case.row as usize, column), class, case.weight));
        known.extend(valued.filter(|(value, ..)| !value.is_nan()));
        parts.push([0.0, known[first..].iter().map(|&(.., weight)| weight).sum()]);
    }
    known.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));
    let known_weight: f32 = parts.iter().map(|part| part[1]).sum();
    let least_side = (0.1 * known_weight / classes as f32).clamp(MIN_LEAF, 25.0) - 1e-4;
    let (mut left, mut purity, mut cuts) = (0.0, 0.0_f64, 0.0_f32);
    let mut best: Option<Candidate> = None;
    for pair in known.windows(2) {
        let (threshold, class, weight) = pair[0];
        let part = &mut parts[class as usize];
        purity -= f64::from(x_ln_x(part[0])) + f64::from(x_ln_x(part[1]));
        *part = [part[0] + weight, part[1] - weight];
        purity += f64::from(x_ln_x(part[0])) + f64::from(x_ln_x(part[1]));
        left += weight;
        if threshold < pair[1].0 && left.min(known_weight - left) >= least_side {
            cuts += 1.0;
            let (gain, split_entropy) = assess(left, known_weight - left, total, purity as f32);
            if best.is_none_or(|best| gain > best.gain + 1e-6 * total) {
                let threshold = threshold.midpoint(pair[1].0).min(pair[1].0.next_down());
                best = Some(Candidate {
                    column,
                    threshold,
                    gain,
                    split_entropy,
                });
            }
        }
    }
    best.map(|best| Candidate {
        gain: best.gain - cuts.ln(),
        ..best
    })
    .filter(|best| best.gain > 0.0)
}
