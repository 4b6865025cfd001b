//! Runs a method at an origin, which gives each series a distribution for each period ahead.

use malcast_progress::{Cancelled, Progress};
use rayon::prelude::*;

use crate::distribution::Distribution;
use crate::factors::{self, Aligned, FactorEffect};
use crate::models::{self, Setup, Smoothing, filled};
use crate::prepare::{LogSeries, PanelAtOrigin, season, without_spikes};
use crate::quantiles::{MEDIAN, NORMAL, Quantiles};
use crate::stats::between;
use crate::{Method, Settings, blend};

/// The largest bound, as a multiple of a series' largest count.
const MAX_GROWTH: f64 = 100.0;
/// For each quantile, how much of a closure's effect it leaves out: a closure may not take place.
const CLOSURE_UNCERTAINTY: Quantiles = [0.0, 0.0, 0.0, 0.05, 0.5];

/// One series' forecast from an origin.
pub(crate) struct Prediction {
    /// One per period ahead.
    pub periods: Vec<Distribution>,
    /// The share of an error that lasts into later periods; 0 unless totals were asked for.
    pub gain: f64,
    pub model: String,
    pub factors: Vec<String>,
    /// The periods with a value, from the series' first count above zero.
    pub observed: usize,
}

impl Settings {
    /// Each series' forecast from what is known; none for a series without any value.
    pub(crate) fn predict(
        &self,
        known: &PanelAtOrigin,
        progress: &Progress,
    ) -> Result<Vec<Option<Prediction>>, Cancelled> {
        let series = &known.panel.series;
        let all_series: Vec<LogSeries> = series
            .par_iter()
            .map(|series| LogSeries::new(known, series, self.horizon))
            .collect();
        let (places, mut all_series): (Vec<usize>, Vec<LogSeries>) = {
            let mut begun: Vec<_> = all_series
                .into_iter()
                .enumerate()
                .filter(|(_, log_series)| !log_series.logs.is_empty())
                .collect();
            // Sums over series then come out the same in whatever order a file lists them.
            begun.sort_by_key(|&(place, _)| &series[place].name);
            begun.into_iter().unzip()
        };
        if self.method.adjusts_season() {
            season::add_effects(&mut all_series, known.panel.calendar.frequency);
        }
        let factors = self.factors.iter().filter(|_| self.method.takes_factors());
        let factors: Vec<Aligned> = factors
            .filter_map(|factor| factor.align(known, self.horizon))
            .collect();
        let factor_effects: Vec<FactorEffect> = all_series
            .par_iter_mut()
            .map(|log_series| factors::add_effects(log_series, &factors, known.origin))
            .collect();
        let fitted = self.run(&all_series, known, progress)?;

        let described = (places
            .par_iter()
            .zip(&all_series)
            .zip(factor_effects)
            .zip(fitted))
        .map(
            |(((&place, log_series), factor_effect), (steps_ahead, model))| {
                let is_whole = series[place].counts[..known.origin]
                    .iter()
                    .flatten()
                    .all(|count| count.fract() == 0.0);
                Prediction {
                    periods: distributions(&steps_ahead, log_series, &factor_effect, is_whole),
                    gain: if self.cumulative {
                        level_gain(log_series)
                    } else {
                        0.0
                    },
                    model,
                    factors: factor_effect.terms,
                    observed: log_series.observed(),
                }
            },
        );
        let mut predictions: Vec<Option<Prediction>> = series.iter().map(|_| None).collect();
        for (&place, prediction) in places.iter().zip(described.collect::<Vec<_>>()) {
            predictions[place] = Some(prediction);
        }
        Ok(predictions)
    }

    /// Each series' quantiles, less its effects, with the description of its model.
    fn run(
        &self,
        all_series: &[LogSeries],
        known: &PanelAtOrigin,
        progress: &Progress,
    ) -> Result<Vec<(Vec<Quantiles>, String)>, Cancelled> {
        if let Method::Blend | Method::Pooled = self.method {
            let steps_ahead = blend::forecast(
                all_series,
                self.horizon,
                self.method == Method::Blend,
                self.seed,
                progress,
            )?;
            return Ok(steps_ahead
                .into_iter()
                .map(|steps_ahead| (steps_ahead, self.method.name().into()))
                .collect());
        }
        let setup = Setup {
            frequency: known.panel.calendar.frequency,
            grid: &self.grid,
            seed: self.seed,
            progress,
        };
        let forecast = |log_series| {
            let fitted = models::forecast(self.method, log_series, self.horizon, &setup)?;
            progress.advance(1).map(|()| fitted)
        };
        all_series.par_iter().map(forecast).collect()
    }
}

fn level_gain(series: &LogSeries) -> f64 {
    let values = filled(&without_spikes(&series.adjusted()));
    // The level and its gain are both estimates, which ties errors closer than the fit shows.
    (0.02 + 1.25 * Smoothing::fit_level(&values).level_gain()).min(1.0)
}

/// Puts seasonality, factors and closures back into a method's quantiles.
fn distributions(
    steps_ahead: &[Quantiles],
    series: &LogSeries,
    factor_effect: &FactorEffect,
    is_whole: bool,
) -> Vec<Distribution> {
    let ceiling = series.logs.iter().copied().fold(0.0, f64::max) + MAX_GROWTH.ln();
    let distribution = |(step, quantiles): (usize, &Quantiles)| {
        let mut quantiles = *quantiles;
        quantiles.sort_by(f64::total_cmp);
        let deviation = factor_effect
            .variances
            .get(step)
            .map_or(0.0, |variance| variance.sqrt());
        let median = quantiles[MEDIAN] + series.effects[series.logs.len() + step];
        let log = |level: usize| {
            let spread = (quantiles[level] - quantiles[MEDIAN]).hypot(deviation * NORMAL[level]);
            let log = (median + spread.copysign(NORMAL[level])).min(ceiling);
            match series.open[step] {
                1.0 => log,
                open => (between(open, 1.0, CLOSURE_UNCERTAINTY[level]) * log.exp_m1()).ln_1p(),
            }
        };
        Distribution::new(std::array::from_fn(log), ceiling, is_whole)
    };
    steps_ahead.iter().enumerate().map(distribution).collect()
}
