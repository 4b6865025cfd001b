//! The count of the next few days together, from a series' daily counts.
//!
//! The expected count is the days' exposure times a smoothed rate. Its errors are those of the same
//! estimate from each earlier day, weighted toward the recent days that expected about as much.

use crate::distribution::mix;
use crate::quantiles::{LEVELS, MEDIAN, Quantiles, SHAPE, least_error};
use crate::stats::{between, tail};

/// The half-lives, in days, of the smoothed rates. The estimate is their geometric mean.
const HALF_LIVES: [f64; 4] = [1.0, 4.0, 16.0, 64.0];
/// The most days to look back, and the days that the rates need before their errors count.
const MAX_DAYS: usize = 730;
const WARM_UP: usize = 7;
/// The age in days at which an error has half the weight.
const ERROR_HALF_LIFE: f64 = 120.0;
/// The width of the kernel on the logarithm of the expected count, and the least weight it gives.
const BANDWIDTH: f64 = 0.5;
const LEAST_WEIGHT: f64 = 0.02;
/// The share of a difference in that logarithm that carries over to the outcome.
const CARRY_OVER: f64 = 0.9;

/// A past day's count, and its exposure: its usual count over that of the mean day.
pub(super) type Day = Option<(f64, f64)>;

/// The quantiles of `log(1 + count)` of the `ahead` days after `past`, whose exposures add up to
/// `exposure`. `None` if the past is too short.
pub(super) fn quantiles(past: &[Day], ahead: usize, exposure: f64) -> Option<Quantiles> {
    let past = tail(past, MAX_DAYS);
    let rates = smoothed_rates(past);
    let expect = |day: usize, exposure: f64| {
        rates[day]
            .iter()
            .map(|rate| 1.0 + rate * exposure)
            .product::<f64>()
            .ln()
            / HALF_LIVES.len() as f64
    };
    let expected = expect(past.len().checked_sub(1)?, exposure);
    let outcome = |day: usize| {
        let add = |sum: (f64, f64), day: &Day| day.map(|day| (sum.0 + day.0, sum.1 + day.1));
        let (count, exposure) = past[day + 1..][..ahead].iter().try_fold((0.0, 0.0), add)?;
        let distance = expected - expect(day, exposure);
        let recency = (-((past.len() - day) as f64) / ERROR_HALF_LIFE).exp2();
        let likeness = (-0.5 * (distance / BANDWIDTH).powi(2)).exp() + LEAST_WEIGHT;
        Some((count.ln_1p() + CARRY_OVER * distance, recency * likeness))
    };
    let mut outcomes: Vec<(f64, f64)> = (WARM_UP..past.len().saturating_sub(ahead))
        .filter_map(outcome)
        .collect();
    if outcomes.len() < WARM_UP + 2 * ahead {
        return None;
    }
    outcomes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let sum = |term: &dyn Fn(f64, f64) -> f64| {
        outcomes
            .iter()
            .map(|&(log, weight)| term(log, weight))
            .sum::<f64>()
    };
    let total = sum(&|_, weight| weight);
    let own = LEVELS.map(|level| weighted_quantile(&outcomes, level * total));
    let centre = own[MEDIAN];
    let error =
        (sum(&|log, weight| weight * (log - centre).abs()) / total).max(least_error(centre));
    // Outcomes overlap, and few independent ones understate the spread.
    let independent = total * total / sum(&|_, weight| weight * weight) / ahead as f64;
    let widening = 1.0 + 1.5 / independent.max(1.5);
    let smooth = mix(own, SHAPE.map(|shape| centre + error * shape), 0.5);
    Some(smooth.map(|log| between(centre, log, widening)))
}

/// The count of a mean day after each day. Square roots are smoothed, so that a burst fades fast.
fn smoothed_rates(past: &[Day]) -> Vec<[f64; 4]> {
    let discounts = HALF_LIVES.map(|half_life| (-1.0 / half_life).exp2());
    let mut sums = [(0.0, 0.0); 4];
    let step = |day: &Day| {
        let (count, exposure) = day.unwrap_or_default();
        // Time passes with exposure, so a weekend or a closure forgets nothing.
        for (sum, discount) in sums.iter_mut().zip(discounts).filter(|_| exposure > 0.05) {
            *sum = (
                discount * sum.0 + (count * exposure).sqrt(),
                discount * sum.1 + exposure,
            );
        }
        sums.map(|(roots, exposure)| (roots / f64::max(exposure, 1e-9)).powi(2))
    };
    past.iter().map(step).collect()
}

/// The value at which the weights of sorted values add up to `weight`.
fn weighted_quantile(sorted: &[(f64, f64)], weight: f64) -> f64 {
    let mut sum = 0.0;
    let reached = sorted.iter().find(|(_, more)| {
        sum += more;
        sum >= weight
    });
    reached.unwrap_or(&sorted[sorted.len() - 1]).0
}
