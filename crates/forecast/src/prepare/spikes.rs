//! Clips outliers, so that one spike does not distort a model.

use crate::quantiles::UNKNOWN_ERROR;
use crate::stats::median;

/// How far a value may lie from the running level, in mean deviations.
const REACH: f64 = 5.0;
/// The least leap that is ever cut back, in logarithms.
const LEAST_REACH: f64 = 0.5;
/// The first values, whose median starts the running level.
const OPENING: usize = 5;
/// The gain of the running level.
const LEVEL_GAIN: f64 = 0.3;
/// The gain of the running mean deviation from it.
const DEVIATION_GAIN: f64 = 0.07;

/// The values, with each that leaps far from the running level cut back, unless the one before
/// went as far: that is a shift of level. Past the opening, no value depends on a later one.
pub(crate) fn without_spikes(values: &[f64]) -> Vec<f64> {
    let mut level = median(
        values
            .iter()
            .copied()
            .filter(|value| !value.is_nan())
            .take(OPENING),
    );
    let mut deviation = UNKNOWN_ERROR;
    let mut previous = level;
    let mut seen = 0.0;
    let cut = |&value: &f64| {
        if value.is_nan() {
            return value;
        }
        let reach = (REACH * deviation).max(LEAST_REACH);
        let kept = value.clamp(previous.min(level - reach), previous.max(level + reach));
        seen += 1.0;
        deviation += DEVIATION_GAIN.max(1.0 / (seen + 1.0)) * ((kept - level).abs() - deviation);
        level += LEVEL_GAIN.max(1.0 / seen) * (kept - level);
        previous = value;
        kept
    };
    values.iter().map(cut).collect()
}
