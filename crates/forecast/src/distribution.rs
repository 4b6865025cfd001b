//! The forecast distribution of one count. Intervals, chances, totals and alerts are read from it.

use crate::quantiles::{LEVELS, MEDIAN, NORMAL, Quantiles};
use crate::stats::{between, normal_quantile, normal_tail};

/// The least distance between two quantiles, so that the distribution function has an inverse.
const LEAST_GAP: f64 = 1e-6;

/// A count so far, plus a count that is still to come.
///
/// The logarithm `log(1 + count to come)` is linear in the normal score between its five
/// quantiles, and goes on linearly beyond them. All of it that lies below zero is a count of zero.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Distribution {
    counted: f64,
    logs: Quantiles,
    /// No logarithm is larger.
    ceiling: f64,
    /// Whether the counts are whole numbers.
    is_whole: bool,
}

impl Distribution {
    pub fn new(logs: Quantiles, ceiling: f64, is_whole: bool) -> Self {
        let empty = Self {
            counted: 0.0,
            logs,
            ceiling,
            is_whole,
        };
        empty.with(0.0, logs)
    }

    /// Another distribution for the same series.
    pub fn with(&self, counted: f64, mut logs: Quantiles) -> Self {
        logs.sort_by(f64::total_cmp);
        for level in 1..logs.len() {
            logs[level] = logs[level].max(logs[level - 1] + LEAST_GAP);
        }
        Self {
            counted,
            logs,
            ..*self
        }
    }

    /// The distribution of a sum of so many periods, from its quantiles as counts.
    pub fn of_sum(&self, periods: usize, counted: f64, sums: Quantiles) -> Self {
        let ceiling = self.ceiling + (periods as f64).ln();
        Self {
            ceiling,
            ..self.with(counted, sums.map(|sum| (sum - counted).max(0.0).ln_1p()))
        }
    }

    pub fn counted(&self) -> f64 {
        self.counted
    }

    /// The quantiles of `log(1 + count to come)`.
    pub fn logs(&self) -> Quantiles {
        self.logs
    }

    /// The count at a standard normal score.
    pub fn at(&self, score: f64) -> f64 {
        self.round(self.counted + self.rest_at(score))
    }

    /// The count to come at a standard normal score, not rounded.
    fn rest_at(&self, score: f64) -> f64 {
        interpolate(&NORMAL, &self.logs, score)
            .clamp(0.0, self.ceiling)
            .exp_m1()
    }

    pub fn round(&self, count: f64) -> f64 {
        if self.is_whole {
            count.round()
        } else {
            (count * 1e4).round() / 1e4
        }
    }

    pub fn median(&self) -> f64 {
        self.at(0.0)
    }

    /// The counts at [`LEVELS`].
    pub fn quantiles(&self) -> Quantiles {
        NORMAL.map(|score| self.at(score))
    }

    /// The central prediction interval of a level in percent.
    pub fn interval(&self, level: f64) -> (f64, f64) {
        let score = normal_quantile(0.5 + level / 200.0);
        (self.at(-score), self.at(score))
    }

    /// The chance of more than `count`.
    pub fn chance_above(&self, count: f64) -> f64 {
        normal_tail(self.score(if self.is_whole {
            count.floor() + 0.5
        } else {
            count
        }))
    }

    /// The chance of `count` or more.
    pub fn chance_at_least(&self, count: f64) -> f64 {
        normal_tail(self.score(count - self.half_step()))
    }

    /// The chance of `count` or less.
    pub fn chance_at_most(&self, count: f64) -> f64 {
        normal_tail(-self.score(count + self.half_step()))
    }

    fn half_step(&self) -> f64 {
        if self.is_whole { 0.5 } else { 0.0 }
    }

    fn score(&self, count: f64) -> f64 {
        if count < self.counted {
            return f64::NEG_INFINITY;
        }
        interpolate(&self.logs, &NORMAL, (count - self.counted).ln_1p())
    }

    /// The distribution once `so_far` has been counted, at an unknown time. Counting may be nearly
    /// over, so the median and the bounds below it only rise to that count. It may as well have
    /// just begun, so the upper bounds are conditional on reaching it, with at least the room of
    /// Poisson noise.
    pub fn given_at_least(&self, so_far: f64) -> Self {
        if so_far <= self.counted {
            return *self;
        }
        let reached = self.chance_at_least(so_far);
        let to_come = |level: usize| {
            let rest = |score: f64| self.counted + self.rest_at(score) - so_far;
            if level <= MEDIAN {
                return rest(NORMAL[level]).max(0.0);
            }
            let conditional = rest(-normal_quantile(reached * (1.0 - LEVELS[level])));
            conditional.max(NORMAL[level] * (1.0 + so_far).sqrt())
        };
        self.with(so_far, std::array::from_fn(|level| to_come(level).ln_1p()))
    }
}

/// The quantiles that lie `share` of the way from some to others.
pub(crate) fn mix(from: Quantiles, to: Quantiles, share: f64) -> Quantiles {
    std::array::from_fn(|level| between(from[level], to[level], share))
}

/// The height at `x` of the line through these points, whose end segments go on.
fn interpolate(xs: &Quantiles, ys: &Quantiles, x: f64) -> f64 {
    let next = 1 + xs[1..4].iter().filter(|&&knot| knot < x).count();
    between(
        ys[next - 1],
        ys[next],
        (x - xs[next - 1]) / (xs[next] - xs[next - 1]),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `1 + count` is log-normal, with a median of 100 and a shape of 0.5.
    fn log_normal() -> Distribution {
        Distribution::new(NORMAL.map(|score| 100f64.ln() + 0.5 * score), 20.0, false)
    }

    /// The expected values are those of SciPy's `lognorm(0.5, loc=-1, scale=100)`.
    #[test]
    fn intervals_and_chances_are_those_of_the_log_normal_distribution() {
        let (low, high) = log_normal().interval(99.0);
        assert!(
            (low - 26.5845).abs() < 1e-3 && (high - 361.5219).abs() < 1e-3,
            "{low} {high}"
        );
        assert!((log_normal().chance_above(149.0) - 0.208703).abs() < 1e-6);
        let conditional = log_normal().given_at_least(149.0).quantiles();
        assert!(
            conditional[MEDIAN] == 149.0 && (conditional[3] - 275.78).abs() < 0.1,
            "{conditional:?}"
        );
    }

    #[test]
    fn a_count_past_the_whole_forecast_leaves_room_for_more() {
        let given = Distribution::new([0.0; 5], 5.0, true).given_at_least(4.0);
        let [lo_95, lo_80, _, hi_80, hi_95] = given.quantiles();
        assert!(lo_95 == 4.0 && lo_80 < hi_80 && hi_80 < hi_95);
        assert_eq!(given.chance_above(3.0), 1.0);
    }
}
