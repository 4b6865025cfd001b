//! Models of one series at a time. Each gives medians; its intervals come from its past errors.

mod autoregression;
mod hybrid;
mod intervals;
mod naive;
mod network;
mod select;
mod smoothing;

use malcast_progress::{Cancelled, Progress};

use crate::prepare::{LogSeries, without_spikes};
use crate::quantiles::Quantiles;
use crate::{Frequency, Grid, Method};
use autoregression::Autoregression;
use hybrid::Hybrid;
use naive::Naive;
use network::Network;
pub(crate) use network::{MIN_NETWORK_PERIODS, training_part};
pub(crate) use smoothing::Smoothing;

/// A model that has been fitted.
pub(crate) trait Model {
    /// What was fitted, for people to read.
    fn describe(&self) -> String;

    /// The `horizon` values that it expects after `past`, which has one value or more.
    fn path(&self, past: &[f64], horizon: usize) -> Vec<f64>;

    /// Its path from each origin from `first` on, as far as `horizon` and the values reach.
    fn paths(&self, values: &[f64], first: usize, horizon: usize) -> Vec<Vec<f64>> {
        let path = |origin| self.path(&values[..origin], horizon.min(values.len() - origin));
        (first..values.len()).map(path).collect()
    }
}

/// What fitting needs beside the values.
pub(crate) struct Setup<'a> {
    pub frequency: Frequency,
    pub grid: &'a Grid,
    pub seed: u64,
    pub progress: &'a Progress,
}

/// Fits a method. Where the values are too few for it, smoothing stands in.
fn fit(method: Method, values: &[f64], setup: &Setup) -> Result<Box<dyn Model>, Cancelled> {
    let is_long = values.len() >= MIN_NETWORK_PERIODS;
    Ok(match method {
        Method::Naive => Box::new(Naive { season: 1 }),
        Method::SeasonalNaive => Box::new(Naive {
            season: setup.frequency.season(),
        }),
        Method::Autoregression if is_long => Box::new(Autoregression::fit(values)),
        Method::Network if is_long => Box::new(Network::fit(values, setup)?),
        Method::Hybrid if is_long => Box::new(Hybrid::fit(values, setup)?),
        Method::Select if is_long => fit(select::best_method(values, setup)?, values, setup)?,
        _ => Box::new(Smoothing::fit(values)),
    })
}

/// A series' quantiles, less its effects, and the description of the model that gave them.
pub(crate) fn forecast(
    method: Method,
    log_series: &LogSeries,
    horizon: usize,
    setup: &Setup,
) -> Result<(Vec<Quantiles>, String), Cancelled> {
    let gap = log_series.gap();
    let mut observed = log_series.adjusted();
    observed.truncate(observed.len() - gap);
    let clipped = without_spikes(&observed);
    let is_baseline = matches!(method, Method::Naive | Method::SeasonalNaive);
    let values = filled(if is_baseline { &observed } else { &clipped });
    let model = fit(method, &values, setup)?;
    let steps_ahead = intervals::from_errors(&*model, &values, &clipped, gap, horizon);
    Ok((steps_ahead, model.describe()))
}

/// The values, with each missing one taken from the one before.
pub(crate) fn filled(values: &[f64]) -> Vec<f64> {
    let mut last = 0.0;
    let carry = |&value: &f64| {
        last = if value.is_nan() { last } else { value };
        last
    };
    values.iter().map(carry).collect()
}

/// Continues a series `horizon` steps, each from the last `memory` values, its own included.
fn iterate(past: &[f64], memory: usize, horizon: usize, next: impl Fn(&[f64]) -> f64) -> Vec<f64> {
    let mut values = crate::stats::tail(past, memory).to_vec();
    let known = values.len();
    for _ in 0..horizon {
        values.push(next(&values));
    }
    values.split_off(known)
}
