//! A series' base forecast at some period, from its own past alone, and features for the pooled network.

use super::Band;
use super::smoothers::{SHOWN, State, smooth};
use super::weights::{Combination, SmootherWeights};
use crate::prepare::{LogSeries, without_spikes};
use crate::stats::{mean, quantile, sorted, tail};

/// The number of features.
pub(super) const FEATURES: usize = 28;
/// The lengths of the two windows whose quantiles are features.
const WINDOWS: [usize; 2] = [10, 40];
/// No feature goes further from zero than this.
const FEATURE_LIMIT: f32 = 4.0;

/// A series with the smoothers run over it.
pub(super) struct Smoothed<'a> {
    pub log_series: &'a LogSeries,
    values: Vec<f64>,
    states: Vec<State>,
}

/// A series' own view ahead from one period.
pub(super) struct BaseForecast {
    state: State,
    combinations: [Combination; 2],
    pub features: [f32; FEATURES],
}

impl BaseForecast {
    /// The median, less effects, and the mean absolute error `steps` ahead.
    pub fn at(&self, band: &Band, steps: usize) -> (f32, f32) {
        let [near, far] = &self.combinations;
        let (share, projection) = (band.share(steps), band.projection(steps));
        let mix = |near: f32, far: f32| near + share * (far - near);
        (
            mix(
                near.forecast(&self.state, projection),
                far.forecast(&self.state, projection),
            ),
            mix(near.error, far.error),
        )
    }
}

impl<'a> Smoothed<'a> {
    pub fn new(log_series: &'a LogSeries) -> Self {
        let values = without_spikes(&log_series.adjusted());
        let states = smooth(&values);
        Self {
            log_series,
            values,
            states,
        }
    }

    pub fn weights<'b>(&'b self, band: &'b Band) -> SmootherWeights<'b> {
        SmootherWeights::new(band, &self.values, &self.states)
    }

    /// The base forecast once period `time` is known. Its features are of similar size, and most are
    /// distances from the forecast in units of its expected error.
    pub fn base(&self, band: &Band, weights: &mut SmootherWeights, time: usize) -> BaseForecast {
        let mut base = BaseForecast {
            state: self.states[time],
            combinations: weights.combinations(time),
            features: [0.0; FEATURES],
        };
        let (centre, error) = base.at(band, band.middle());
        let height = (centre + self.log_series.effects[time] as f32).max(0.0);
        let mut features = Vec::with_capacity(FEATURES);

        let forecasts = base.state.forecasts(band.projection(band.middle()));
        features.extend(SHOWN.map(|smoother| (forecasts[smoother] - centre) / error));
        add_windows(&mut features, &self.values[..=time], |value| {
            (value as f32 - centre) / error
        });
        let [near, far] = &base.combinations;
        let errors = [
            near.recent_error,
            near.long_error,
            far.recent_error,
            far.error,
        ];
        features.extend(errors.map(|other| 2.0 * (other / error).ln()));
        features.extend([
            0.5 * error.ln(),
            0.25 * height,
            2.0 * (-0.5 * height / error).exp(),
        ]);
        add_activity(&mut features, &self.log_series.logs[..=time], |log| {
            (log as f32 - height) / error
        });
        // The series' youth, and a constant for the biases.
        features.extend([3.0 / (time as f32 + 1.0).sqrt(), 1.0]);

        base.features = std::array::from_fn(|i| features[i].clamp(-FEATURE_LIMIT, FEATURE_LIMIT));
        base
    }
}

/// The last two values, and how the quantiles of recent windows differ from the usual.
fn add_windows(features: &mut Vec<f32>, values: &[f64], standard: impl Fn(f64) -> f32) {
    let present = values.iter().rev().filter(|value| !value.is_nan());
    let latest: Vec<f64> = present.take(WINDOWS[1]).copied().collect();
    features.extend([0, 1].map(|back| 0.5 * standard(latest[back.min(latest.len() - 1)])));
    for length in WINDOWS {
        let window = sorted(latest.iter().copied().take(length));
        let levels = [(0.05, -1.7), (0.5, 0.0), (0.95, 1.7)];
        features.extend(levels.map(|(level, usual)| standard(quantile(&window, level)) - usual));
    }
}

/// How often a series has been silent of late, and how large it is when it is not.
fn add_activity(features: &mut Vec<f32>, logs: &[f64], standard: impl Fn(f64) -> f32) {
    let silence = |length: usize| mean(tail(logs, length).iter().map(|&log| f64::from(log == 0.0)));
    features.extend([1, 4, 16].map(|length| 1.5 * silence(length) as f32));
    let active = logs.iter().rev().copied().filter(|&log| log > 0.0);
    features.extend([3, 12].map(|length| standard(mean(active.clone().take(length)))));
}
