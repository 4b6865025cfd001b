//! Exponential smoothing with additive errors: ETS(A,N,N) or the damped ETS(A,Ad,N), by AICc.

use super::Model;
use crate::stats::mean;

const LEVEL_GAINS: [f64; 14] = [
    0.01, 0.03, 0.06, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85, 1.0,
];
/// As shares of the level's gain.
const SLOPE_SHARES: [f64; 3] = [0.02, 0.1, 0.3];
const DAMPINGS: [f64; 2] = [0.9, 0.98];

/// With `e` the error one period ahead: `slope = damping * slope + slope_gain * e` and
/// `level += damping * slope + level_gain * e`.
#[derive(Clone, Copy)]
pub(crate) struct Smoothing {
    level_gain: f64,
    slope_gain: f64,
    damping: f64,
}

/// A smoother part of the way through a series.
#[derive(Clone, Copy)]
struct Run {
    smoothing: Smoothing,
    level: f64,
    slope: f64,
    /// The sum of its squared errors.
    squares: f64,
}

impl Run {
    #[inline]
    fn add(&mut self, value: f64) {
        self.slope *= self.smoothing.damping;
        let error = value - self.level - self.slope;
        self.level += self.slope + self.smoothing.level_gain * error;
        self.slope += self.smoothing.slope_gain * error;
        self.squares += error * error;
    }

    fn aicc(&self, count: f64) -> f64 {
        let parameters = if self.smoothing.slope_gain > 0.0 {
            6.0
        } else {
            3.0
        };
        count * (self.squares + 1e-12).ln()
            + 2.0 * parameters * count / (count - parameters - 1.0).max(0.5)
    }

    fn path(mut self, horizon: usize) -> Vec<f64> {
        let step = |_| {
            self.slope *= self.smoothing.damping;
            self.level += self.slope;
            self.level
        };
        (0..horizon).map(step).collect()
    }
}

impl Smoothing {
    /// The best smoother, with or without a trend.
    pub fn fit(values: &[f64]) -> Self {
        let trends = LEVEL_GAINS.into_iter().flat_map(|level_gain| {
            SLOPE_SHARES.into_iter().flat_map(move |share| {
                DAMPINGS.map(|damping| Self {
                    level_gain,
                    slope_gain: share * level_gain,
                    damping,
                })
            })
        });
        Self::best(Self::levels().chain(trends), values)
    }

    /// The best smoother without a trend: the series' recent level.
    pub fn fit_level(values: &[f64]) -> Self {
        Self::best(Self::levels(), values)
    }

    /// The share of an error by which the level moves.
    pub fn level_gain(&self) -> f64 {
        self.level_gain
    }

    fn levels() -> impl Iterator<Item = Self> {
        LEVEL_GAINS.into_iter().map(|level_gain| Self {
            level_gain,
            slope_gain: 0.0,
            damping: 0.0,
        })
    }

    /// The candidates run side by side, since each step of one has to wait for the step before.
    fn best(candidates: impl Iterator<Item = Self>, values: &[f64]) -> Self {
        let mut runs: Vec<Run> = candidates
            .map(|candidate| candidate.start(values))
            .collect();
        for &value in values {
            runs.iter_mut().for_each(|run| run.add(value));
        }
        let scored = runs
            .iter()
            .map(|run| (run.aicc(values.len() as f64), run.smoothing));
        scored
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .expect("there are candidates")
            .1
    }

    fn memory(&self) -> usize {
        (1.0 / self.level_gain).round() as usize
    }

    /// The level starts as the mean of as many values as it remembers.
    fn start(self, values: &[f64]) -> Run {
        Run {
            smoothing: self,
            level: mean(values.iter().copied().take(self.memory())),
            slope: 0.0,
            squares: 0.0,
        }
    }

    fn run(self, values: &[f64]) -> Run {
        let mut run = self.start(values);
        values.iter().for_each(|&value| run.add(value));
        run
    }
}

impl Model for Smoothing {
    fn describe(&self) -> String {
        let trend = if self.slope_gain > 0.0 { "Ad" } else { "N" };
        format!("ETS(A,{trend},N), alpha {}", self.level_gain)
    }

    fn path(&self, past: &[f64], horizon: usize) -> Vec<f64> {
        self.run(past).path(horizon)
    }

    /// Once the start is settled, each origin's run is the one before and one more value.
    fn paths(&self, values: &[f64], first: usize, horizon: usize) -> Vec<Vec<f64>> {
        let mut run = self.run(&values[..first - 1]);
        let path = |origin: usize| {
            if origin <= self.memory() {
                run = self.run(&values[..origin]);
            } else {
                run.add(values[origin - 1]);
            }
            run.path(horizon.min(values.len() - origin))
        };
        (first..values.len()).map(path).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_in_one_pass_equal_those_from_each_origin() {
        let values: Vec<f64> = (0..40).map(|time| f64::from(time * time % 17)).collect();
        let smoothing = Smoothing {
            level_gain: 0.1,
            slope_gain: 0.03,
            damping: 0.9,
        };
        for first in [1, 10, 11, 25] {
            let each =
                (first..40).map(|origin| smoothing.path(&values[..origin], 4.min(40 - origin)));
            assert_eq!(smoothing.paths(&values, first, 4), each.collect::<Vec<_>>());
        }
    }
}
