//! Rules out the buckets whose grams cannot reach a score.

use rayon::prelude::*;

use super::rows::STRIP;
use super::{Layout, Sketch};
use crate::Rank;
use crate::rank::{Lists, MinCounts, SCORE_PER_BIT};
use crate::scan::Filter;

/// How many shares `q` the bound on overall gain tries: 1/2, 1/4 and so on.
const SHARES: usize = 8;
/// Far more than the rounding of a sum of `f32` terms, in bits.
const MARGIN: f32 = 1e-4;

/// Tells which buckets may hold a gram that reaches, for some list, the score given for that list.
pub(crate) struct Bounds<'a> {
    sketch: &'a Sketch,
    bits: u32,
    sizes: Vec<u32>,
    /// For an overall list: so many samples, and the gain if it can be bounded.
    total: u32,
    gain: Option<GainBound>,
    /// For each family's list.
    rows: Vec<MinCounts>,
}

impl<'a> Bounds<'a> {
    pub fn new(sketch: &'a Sketch, layout: &Layout, lists: &Lists<'_>, cuts: &[u64]) -> Self {
        let sizes = layout.row_sizes(lists.labels);
        let rows = vec![MinCounts::UNREACHABLE; sizes.len()];
        let mut bounds = Self {
            sketch,
            bits: layout.bits,
            sizes,
            total: u32::MAX,
            gain: None,
            rows,
        };
        for (&list, &cut) in lists.lists.iter().zip(cuts) {
            let needs = lists.needs(list, cut);
            if let Some(family) = list.family {
                bounds.rows[family] = needs;
                continue;
            }
            bounds.total = needs.inside;
            if layout.by_family && lists.query.rank == Rank::Gain && needs != MinCounts::UNREACHABLE
            {
                bounds.gain = Some(GainBound::new(&lists.labels.sizes, cut, needs.inside));
            }
        }
        bounds
    }

    pub fn survivors(&self) -> Filter {
        let mut filter = Filter::empty(self.bits);
        let strips = filter.bytes.par_chunks_mut(STRIP / 8).enumerate();
        strips.for_each_init(Vec::new, |counts, (strip, bytes)| {
            let passed = self.test(strip * STRIP, counts);
            for (byte, passed) in bytes.iter_mut().zip(passed.chunks_exact(8)) {
                *byte = passed
                    .iter()
                    .rfold(0, |byte, &passed| byte << 1 | u8::from(passed));
            }
        });
        filter
    }

    /// For each bucket of a strip, whether it survives.
    fn test(&self, start: usize, counts: &mut Vec<u32>) -> Vec<bool> {
        let width = STRIP.min(1 << self.bits);
        counts.resize(width * self.sizes.len(), 0);
        let mut totals = vec![0; width];
        for (row, counts) in counts.chunks_exact_mut(width).enumerate() {
            self.sketch.unpack(row, start, counts);
            let unread = self.sizes[row] - self.sketch.samples(row);
            let totals = &mut totals[..width];
            for bucket in 0..width {
                counts[bucket] += unread;
                totals[bucket] += counts[bucket];
            }
        }
        let mut passed: Vec<bool> = totals.iter().map(|&total| total >= self.total).collect();
        if let Some(bound) = &self.gain {
            bound.narrow(counts, &mut passed);
        }
        for (row, &needs) in counts.chunks_exact(width).zip(&self.rows) {
            if needs != MinCounts::UNREACHABLE {
                let (passed, totals) = (&mut passed[..width], &totals[..width]);
                for bucket in 0..width {
                    let (inside, outside) = (row[bucket], totals[bucket] - row[bucket]);
                    passed[bucket] |= (inside >= needs.inside) | (outside >= needs.outside);
                }
            }
        }
        passed
    }
}

/// A bound on overall gain that is a sum over families.
///
/// For any share `q`, the gain is at most the mean over samples of `KL(p[c] || q)`, where `p[c]` is
/// the share of the sample's family that holds the gram. Each term is convex, so over the counts
/// from 0 to the bucket's it is highest at one end.
struct GainBound {
    /// By family, then by the bucket's count, then by `q`.
    terms: Vec<Vec<[f32; SHARES]>>,
    /// The same for the one `q` that rules out the most.
    first_terms: Vec<Vec<f32>>,
    cut: f32,
}

impl GainBound {
    /// No gram in fewer than `least` samples reaches `cut`.
    fn new(sizes: &[u32], cut: u64, least: u32) -> Self {
        let samples = f64::from(sizes.iter().sum::<u32>());
        let part = |p: f64, q: f64| if p > 0.0 { p * (p / q).log2() } else { 0.0 };
        let divergence = |p: f64, q: f64| part(p, q) + part(1.0 - p, 1.0 - q);
        let term = |count: u32, size: u32| {
            let share = f64::from(count) / f64::from(size.max(1));
            std::array::from_fn(|lane| {
                let q = 0.5f64.powi(lane as i32 + 1);
                (divergence(0.0, q).max(divergence(share, q)) * f64::from(size) / samples) as f32
            })
        };
        let terms: Vec<Vec<[f32; SHARES]>> = sizes
            .iter()
            .map(|&size| (0..=size).map(|count| term(count, size)).collect())
            .collect();
        let lane = ((samples / f64::from(least)).log2().round() as usize).clamp(1, SHARES) - 1;
        let first_terms = terms
            .iter()
            .map(|terms| terms.iter().map(|terms| terms[lane]).collect())
            .collect();
        Self {
            terms,
            first_terms,
            cut: (cut as f64 / SCORE_PER_BIT) as f32 - MARGIN,
        }
    }

    /// Lets pass only the buckets that may reach the cut.
    fn narrow(&self, counts: &[u32], passed: &mut [bool]) {
        let width = passed.len();
        let mut first_bounds = vec![0.0; width];
        for (terms, row) in self.first_terms.iter().zip(counts.chunks_exact(width)) {
            for (bound, &count) in first_bounds.iter_mut().zip(row) {
                *bound += terms[(count as usize).min(terms.len() - 1)];
            }
        }
        for (bucket, &bound) in first_bounds.iter().enumerate() {
            passed[bucket] = bound >= self.cut
                && passed[bucket]
                && self.allows(counts[bucket..].iter().step_by(width));
        }
    }

    fn allows<'a>(&self, counts: impl Iterator<Item = &'a u32>) -> bool {
        let mut bounds = [0.0; SHARES];
        for (terms, &count) in self.terms.iter().zip(counts) {
            let terms = &terms[(count as usize).min(terms.len() - 1)];
            bounds
                .iter_mut()
                .zip(terms)
                .for_each(|(bound, term)| *bound += term);
        }
        bounds.iter().all(|&bound| bound >= self.cut)
    }
}
