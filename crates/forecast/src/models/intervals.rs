//! Intervals from a model's own past errors, at each horizon.

use super::Model;
use crate::quantiles::{
    GROWTH, LEVELS, MEDIAN, Quantiles, SHAPE, UNKNOWN_ERROR, least_error_after,
};
use crate::stats::{between, quantile, sorted};

/// The past origins whose errors count, for each horizon.
const ORIGINS: usize = 104;
/// The errors, one step ahead, at which their own quantiles weigh as much as the usual shape.
const PRIOR_ERRORS: f64 = 60.0;
/// The most missing periods at the end over which a model is carried on.
const MAX_GAP: usize = 366;

/// The quantiles for `horizon` periods that begin `gap` periods after `values`. Errors are measured
/// against `actuals`, in which NaN is missing.
pub(super) fn from_errors(
    model: &dyn Model,
    values: &[f64],
    actuals: &[f64],
    gap: usize,
    horizon: usize,
) -> Vec<Quantiles> {
    let gap = gap.min(MAX_GAP);
    let steps = gap + horizon;
    let mut errors = vec![Vec::new(); steps];
    let first = values.len().saturating_sub(ORIGINS + steps).max(1);
    let paths = (first..values.len()).zip(model.paths(values, first, steps));
    for (origin, path) in paths.rev() {
        for ((errors, forecast), actual) in errors.iter_mut().zip(path).zip(&actuals[origin..]) {
            if errors.len() < ORIGINS && !actual.is_nan() {
                errors.push(actual - forecast);
            }
        }
    }
    let mut expected = UNKNOWN_ERROR;
    let mut steps_ahead = Vec::with_capacity(steps);
    for (index, (median, errors)) in model
        .path(values, steps)
        .into_iter()
        .zip(errors)
        .enumerate()
    {
        let step = (index + 1) as f64;
        // Errors further ahead overlap, so that it takes more of them to outweigh the prior.
        let count = errors.len() as f64 / step;
        let total = errors.iter().map(|error| error.abs()).sum::<f64>() / step;
        let size =
            ((total + expected) / (count + 1.0)).max(least_error_after(values.len(), median));
        expected = size * (1.0 + 1.0 / step).powf(GROWTH);
        let errors = sorted(errors);
        let own_share = count / (count + PRIOR_ERRORS);
        let mut quantiles: Quantiles = std::array::from_fn(|level| {
            median
                + between(
                    size * SHAPE[level],
                    quantile(&errors, LEVELS[level]),
                    own_share,
                )
        });
        quantiles[MEDIAN] = median;
        steps_ahead.push(quantiles);
    }
    steps_ahead.split_off(gap)
}
