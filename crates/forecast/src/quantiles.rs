//! A forecast's five quantiles, on the scale of `log(1 + count)`.

/// The levels of the quantiles: the 95% and 80% intervals around the median.
pub(crate) const LEVELS: [f64; 5] = [0.025, 0.1, 0.5, 0.9, 0.975];

/// The place of the median in a [`Quantiles`].
pub(crate) const MEDIAN: usize = 2;

/// The quantiles at [`LEVELS`] of an error whose mean absolute size is 1. They lie between the
/// normal distribution's (1.61, 2.46) and Laplace's (1.61, 3.00), for counts of attacks have heavy tails.
pub(crate) const SHAPE: Quantiles = [-2.8, -1.62, 0.0, 1.62, 2.8];

/// The standard normal quantiles at [`LEVELS`].
pub(crate) const NORMAL: Quantiles = [
    -1.959_963_984_540_054,
    -1.281_551_565_544_6,
    0.0,
    1.281_551_565_544_6,
    1.959_963_984_540_054,
];

/// The mean absolute error expected of a series with no record: a factor of two.
pub(crate) const UNKNOWN_ERROR: f64 = 0.7;

/// A series with fewer values is short: its interval comes mostly from what is usual for others.
pub(crate) const SHORT: usize = 8;

/// How errors grow with the horizon until a series shows otherwise: as this power of it, which is
/// midway between noise around a level (0) and a random walk (0.5).
pub(crate) const GROWTH: f64 = 0.25;

/// One value per level of [`LEVELS`].
pub(crate) type Quantiles = [f64; 5];

/// The least error to assume at a level: a third of Poisson noise, however steady the past was.
pub(crate) fn least_error(level: f64) -> f64 {
    0.25 * (-0.5 * level.clamp(1.0, 10.0)).exp()
}

/// The same for a series of so many values: a few that happen to agree prove nothing.
pub(crate) fn least_error_after(values: usize, level: f64) -> f64 {
    least_error(level).max(UNKNOWN_ERROR * (1.0 - values as f64 / SHORT as f64))
}

/// The weighted interval score of Bracher and others (2021): twice the mean pinball loss.
pub(crate) fn interval_score(quantiles: &Quantiles, actual: f64) -> f64 {
    let pinball =
        |(bound, level): (&f64, f64)| (level - f64::from(actual < *bound)) * (actual - bound);
    0.4 * quantiles.iter().zip(LEVELS).map(pinball).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_score_equals_its_definition_by_intervals() {
        // (|y - m| / 2 + sum of alpha / 2 * interval score) / 2.5, with y above the 80% interval.
        let by_intervals = (0.5 * 2.0 + 0.1 * (2.0 + 10.0 * 1.0) + 0.025 * 6.0) / 2.5;
        let score = interval_score(&[0.0, 2.0, 3.0, 4.0, 6.0], 5.0);
        assert!((score - by_intervals).abs() < 1e-12);
    }
}
