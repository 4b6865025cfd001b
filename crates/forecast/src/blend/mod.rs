//! The default forecast: each series' own smoothers, corrected by a network pooled over all.

mod base;
mod ensemble;
mod pooled;
mod shifts;
mod smoothers;
mod weights;

use malcast_progress::{Cancelled, Progress};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use crate::prepare::LogSeries;
use crate::quantiles::{GROWTH, Quantiles};
use base::{BaseForecast, Smoothed};
use ensemble::NetworkEnsemble;
use pooled::{Example, Outcome, TRAINED_HORIZONS};
use smoothers::Projection;

/// The horizons at which smoothers are judged. Each pair bounds a band with a network of its own,
/// so that asking for a longer horizon changes no nearer forecast.
const KNOTS: [usize; 5] = [1, 4, 16, 64, 366];
/// The most examples that a network learns from; past that, they are sampled.
const MAX_EXAMPLES: usize = 16_000;
/// The most by which a leap in the last period multiplies a bound.
const MAX_WIDENING: f64 = 3.0;
/// The age, in periods, at which an example has half the weight of the latest.
const HALF_WEIGHT_AGE: f32 = 50.0;

/// The horizons between two knots.
struct Band {
    /// All knots up to the band's last.
    knots: &'static [usize],
    knot_projections: Vec<Projection>,
    first: usize,
    last: usize,
    /// One per horizon from `first` to `last`.
    projections: Vec<Projection>,
}

impl Band {
    fn new(index: usize) -> Self {
        let (knots, first, last) = (&KNOTS[..index + 2], KNOTS[index], KNOTS[index + 1]);
        Self {
            knots,
            knot_projections: knots.iter().map(|&steps| Projection::new(steps)).collect(),
            first,
            last,
            projections: (first..=last).map(Projection::new).collect(),
        }
    }

    fn projection(&self, steps: usize) -> &Projection {
        &self.projections[steps - self.first]
    }

    /// A horizon's place in the band, from 0 to 1 on a logarithmic scale.
    fn share(&self, steps: usize) -> f32 {
        (steps as f32 / self.first as f32).ln() / (self.last as f32 / self.first as f32).ln()
    }

    fn middle(&self) -> usize {
        (self.first * self.last).isqrt()
    }

    /// The horizons at which the network learns.
    fn trained_horizons(&self) -> [usize; TRAINED_HORIZONS] {
        std::array::from_fn(|index| {
            self.first + index * (self.last - self.first) / (TRAINED_HORIZONS - 1)
        })
    }
}

/// Each series' quantiles, less its effects. With `is_blended`, the network gets only the share that
/// it earned on periods that it did not see.
pub(crate) fn forecast(
    all_series: &[LogSeries],
    horizon: usize,
    is_blended: bool,
    seed: u64,
    progress: &Progress,
) -> Result<Vec<Vec<Quantiles>>, Cancelled> {
    let mut steps_ahead = vec![Vec::with_capacity(horizon); all_series.len()];
    let available: usize = all_series
        .iter()
        .map(|log_series| log_series.logs.len())
        .sum();
    let sampled = (MAX_EXAMPLES as f64 / available as f64).min(1.0);
    for index in (0..KNOTS.len() - 1).filter(|&index| index == 0 || KNOTS[index] < horizon) {
        let band = Band::new(index);
        let reviewed = all_series.par_iter().map(|log_series| {
            progress
                .check()
                .map(|()| base_and_examples(log_series, &band, sampled, seed))
        });
        let (bases, examples): (Vec<_>, Vec<_>) = reviewed.collect::<Result<_, _>>()?;
        let examples: Vec<Example> = examples.into_iter().flatten().collect();
        let mut ensemble = NetworkEnsemble::train(&examples, &band, sampled as f32, seed);
        if !is_blended {
            ensemble.share = 1.0;
        }
        let series = steps_ahead.par_iter_mut().zip(bases).zip(all_series);
        series.for_each(|((steps_ahead, base), log_series)| {
            let quantiles = ensemble.quantiles(&base.features);
            let quantiles = |steps: usize| {
                let (median, error) = base.at(&band, steps);
                let error =
                    f64::from(error) * (1.0 + log_series.gap() as f64 / steps as f64).powf(GROWTH);
                quantiles
                    .at(band.share(steps))
                    .map(|quantile| f64::from(median) + error * f64::from(quantile))
            };
            extend(steps_ahead, &band, horizon, quantiles);
        });
    }
    steps_ahead
        .iter_mut()
        .zip(all_series)
        .for_each(|(steps_ahead, log_series)| widen_after_outlier(steps_ahead, log_series));
    progress.advance(all_series.len() as u64)?;
    Ok(steps_ahead)
}

/// A series' own medians for the next four periods, without the pooled network.
pub(crate) fn own_medians(log_series: &LogSeries) -> Vec<f64> {
    let band = Band::new(0);
    let (base, _) = base_and_examples(log_series, &band, 0.0, 0);
    let effects = &log_series.effects[log_series.logs.len()..];
    (1..=band.last)
        .zip(effects)
        .map(|(steps, effect)| f64::from(base.at(&band, steps).0) + effect)
        .collect()
}

/// A series' base forecast from its last value, and that share of its past as examples.
fn base_and_examples(
    log_series: &LogSeries,
    band: &Band,
    sampled: f64,
    seed: u64,
) -> (BaseForecast, Vec<Example>) {
    let smoothed = Smoothed::new(log_series);
    let mut weights = smoothed.weights(band);
    let length = log_series.logs.len();
    // Seeded by the values, so that neither a series' name nor its place changes the sample.
    let total: f64 = log_series.logs.iter().filter(|log| !log.is_nan()).sum();
    let mut random = Pcg64Mcg::seed_from_u64(seed ^ total.to_bits());
    let mut examples = Vec::new();
    for time in 2..length.saturating_sub(band.first) {
        if log_series.logs[time].is_nan() || random.random::<f64>() >= sampled {
            continue;
        }
        let age = length - 1 - time;
        let base = smoothed.base(band, &mut weights, time);
        let outcome = |steps: usize| {
            let Some(&log) = log_series
                .logs
                .get(time + steps)
                .filter(|log| !log.is_nan())
            else {
                return Outcome::default();
            };
            let (median, error) = base.at(band, steps);
            let floor = (-log_series.effects[time + steps] as f32 - median) / error;
            let weight = error.sqrt() / (1.0 + age as f32 / HALF_WEIGHT_AGE);
            Outcome {
                actual: floor + log as f32 / error,
                floor,
                share: band.share(steps),
                weight,
            }
        };
        examples.push(Example {
            features: base.features,
            outcomes: band.trained_horizons().map(outcome),
            age,
        });
    }
    (smoothed.base(band, &mut weights, length - 1), examples)
}

/// One period cannot tell a spike from a new level. So if the last value lies outside the next
/// 95% interval, every such interval is stretched toward it, and every 80% interval half as far.
fn widen_after_outlier(steps_ahead: &mut [Quantiles], log_series: &LogSeries) {
    let last = log_series.logs.len() - 1;
    let value = log_series.logs[last] - log_series.effects[last];
    // A missing value is NaN, and so lies beyond nothing.
    let [down, up] = [steps_ahead[0][0] - value, value - steps_ahead[0][4]].map(|beyond| {
        if beyond > 0.0 {
            beyond.min(MAX_WIDENING.ln())
        } else {
            0.0
        }
    });
    for quantiles in steps_ahead {
        let stretches = [-down, -0.5 * down, 0.0, 0.5 * up, up];
        quantiles
            .iter_mut()
            .zip(stretches)
            .for_each(|(quantile, stretch)| *quantile += stretch);
    }
}

/// Adds a band's quantiles, easing over from where the band before it ended.
fn extend(
    steps_ahead: &mut Vec<Quantiles>,
    band: &Band,
    horizon: usize,
    quantiles: impl Fn(usize) -> Quantiles,
) {
    let start = quantiles(band.first);
    let before = steps_ahead.last().copied().unwrap_or(start);
    for steps in steps_ahead.len() + 1..=band.last.min(horizon) {
        let (own, rest) = (quantiles(steps), 1.0 - f64::from(band.share(steps)));
        steps_ahead.push(std::array::from_fn(|level| {
            own[level] + rest * (before[level] - start[level])
        }));
    }
}
