//! Weighs the smoothers by their records on a series, which also show how large its errors are.

use std::array::from_fn;

use super::Band;
use super::smoothers::{PerSmoother, Projection, State, is_trend};
use crate::quantiles::{GROWTH, SHORT, UNKNOWN_ERROR, least_error_after};

/// The weight of a trend before any evidence, where that of a level is 1.
const TREND_PRIOR: f32 = 0.3;
/// The share of their weight that errors keep each period, in the recent, medium and long records.
const DISCOUNTS: [f32; 3] = [0.75, 0.93, 0.985];

/// Each smoother's mean absolute error, with older errors discounted.
#[derive(Clone, Copy, Default)]
struct MeanError {
    sums: PerSmoother,
    weight: f32,
}

impl MeanError {
    #[inline(always)]
    fn add(&mut self, errors: &PerSmoother, discount: f32) {
        self.sums = from_fn(|i| discount * self.sums[i] + errors[i] + 1e-20);
        self.weight = discount * self.weight + 1.0;
    }

    /// The mean error under `weights`, drawn toward a prior that is worth so many errors.
    fn error(&self, weights: &PerSmoother, prior: f32, worth: f32) -> f32 {
        (weigh(&self.sums, weights) + worth * prior) / (self.weight + worth)
    }
}

fn weigh(values: &PerSmoother, weights: &PerSmoother) -> f32 {
    values
        .iter()
        .zip(weights)
        .map(|(value, weight)| value * weight)
        .sum()
}

/// The smoothers' records at one horizon, over three lengths of memory.
#[derive(Clone, Copy, Default)]
struct ErrorHistory {
    recent: MeanError,
    medium: MeanError,
    long: MeanError,
}

/// What to expect of the errors at a horizon before seeing any.
#[derive(Clone, Copy)]
struct Prior {
    /// Their mean size in the long run.
    error: f32,
    /// The number of errors that this belief is worth.
    worth: f32,
    /// Their size now, over that of the long run.
    volatility: f32,
}

impl ErrorHistory {
    /// Laplace likelihoods of the smoothers, tempered since errors `steps` ahead overlap.
    fn weights(&self, steps: usize) -> PerSmoother {
        let evidence = 0.5 * self.long.weight / (steps as f32).powf(0.7);
        let sums = self.long.sums.map(|sum| sum + 0.1);
        let best = sums.iter().copied().fold(f32::INFINITY, f32::min);
        let prior = |i: usize| {
            if is_trend(i) { TREND_PRIOR } else { 1.0 }
        };
        let weights: PerSmoother = from_fn(|i| prior(i) * (best / sums[i]).powf(evidence));
        let total: f32 = weights.iter().sum();
        weights.map(|weight| weight / total)
    }

    /// Each record is drawn toward the next longer one, and the longest toward the prior.
    fn combine(&self, steps: usize, prior: Prior, least: f32) -> Combination {
        let weights = self.weights(steps);
        let long_error = self
            .long
            .error(&weights, prior.error, prior.worth)
            .max(least);
        let medium = self
            .medium
            .error(&weights, long_error * prior.volatility, 3.0 * steps as f32);
        let recent_error = self.recent.error(&weights, medium, steps as f32).max(least);
        let error = (0.75 * medium + 0.25 * recent_error).max(least);
        Combination {
            weights,
            error,
            recent_error,
            long_error,
        }
    }
}

/// Follows the smoothers' records through a series, at each horizon from 1 to a band's last.
pub(super) struct SmootherWeights<'a> {
    band: &'a Band,
    values: &'a [f64],
    states: &'a [State],
    /// One per knot of the band.
    records: Vec<ErrorHistory>,
    /// The first period that is not in the records yet.
    next: usize,
}

/// The smoothers' combination at one knot.
#[derive(Clone, Copy)]
pub(super) struct Combination {
    weights: PerSmoother,
    /// The mean absolute error to expect.
    pub error: f32,
    /// That of the last few periods.
    pub recent_error: f32,
    /// That of the long run.
    pub long_error: f32,
}

impl Combination {
    /// The weighted mean of the smoothers' forecasts.
    pub fn forecast(&self, state: &State, projection: &Projection) -> f32 {
        weigh(&state.forecasts(projection), &self.weights)
    }
}

impl<'a> SmootherWeights<'a> {
    pub fn new(band: &'a Band, values: &'a [f64], states: &'a [State]) -> Self {
        Self {
            band,
            values,
            states,
            records: vec![ErrorHistory::default(); band.knots.len()],
            next: 0,
        }
    }

    /// The combinations at the band's first and last horizons once period `time` is known. Times
    /// have to come in rising order.
    pub fn combinations(&mut self, time: usize) -> [Combination; 2] {
        self.update(time);
        let seen = self.values[..=time]
            .iter()
            .filter(|value| !value.is_nan())
            .take(SHORT)
            .count();
        let least = least_error_after(seen, f64::from(self.states[time].level())) as f32;
        let unknown = Prior {
            error: UNKNOWN_ERROR as f32,
            worth: 1.0,
            volatility: 1.0,
        };
        let mut combinations = [self.records[0].combine(1, unknown, least); 2];
        let mut growth = GROWTH as f32;
        // Each horizon has fewer errors to go by than the one before, and so leans on that one.
        for (records, knots) in self.records[1..].iter().zip(self.band.knots.windows(2)) {
            let (near, stretch) = (combinations[1], knots[1] as f32 / knots[0] as f32);
            let prior = Prior {
                error: near.long_error * stretch.powf(growth),
                worth: 2.0 * knots[1] as f32,
                volatility: near.error / near.long_error,
            };
            let far = records.combine(knots[1], prior, least);
            // Where a level wanders, errors grow ever more like those of a random walk.
            growth =
                (2.0 * (far.long_error / near.long_error).log(stretch)).clamp(GROWTH as f32, 0.5);
            combinations = [near, far];
        }
        combinations
    }

    fn update(&mut self, time: usize) {
        for ((records, &steps), projection) in self
            .records
            .iter_mut()
            .zip(self.band.knots)
            .zip(&self.band.knot_projections)
        {
            // Errors far ahead overlap, so that it takes more of them to learn as much.
            let discounts = DISCOUNTS
                .map(|discount| 1.0 - (1.0 - discount) / (steps as f32 / 4.0).max(1.0).sqrt());
            for target in self.next.max(steps)..=time {
                let value = self.values[target] as f32;
                if !value.is_nan() {
                    let errors = self.states[target - steps]
                        .forecasts(projection)
                        .map(|forecast| (value - forecast).abs());
                    records.recent.add(&errors, discounts[0]);
                    records.medium.add(&errors, discounts[1]);
                    records.long.add(&errors, discounts[2]);
                }
            }
        }
        self.next = time + 1;
    }
}
