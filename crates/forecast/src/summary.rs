//! A series in a few numbers.

use serde::{Deserialize, Serialize};

use crate::prepare::PanelAtOrigin;
use crate::stats::{mean, quantile, sorted};
use crate::variance_ratio::variance_ratios;
use crate::{Frequency, Period, Series, VarianceRatio};

/// The statistics of a series' complete periods that are shown, from its first value to its last.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// Its name.
    pub series: String,
    /// The period that `mean` and the others are per.
    pub frequency: Frequency,
    /// Its first period with a value.
    pub first: Period,
    /// Its last.
    pub last: Period,
    /// The periods with a value.
    pub periods: usize,
    /// The periods between them without one.
    pub missing: usize,
    /// The sum of its counts.
    pub total: f64,
    /// Their mean.
    pub mean: f64,
    /// Their median.
    pub median: f64,
    /// Their sample standard deviation.
    pub deviation: f64,
    /// The largest.
    pub max: f64,
    /// The share of them that are zero.
    pub zeros: f64,
    /// The tests for a random walk of the counts; missing ones are passed over.
    pub variance_ratio: Vec<VarianceRatio>,
}

impl Summary {
    /// The summary of a series, with its counts from `first` to `last`, if it has any.
    pub(crate) fn new(known: &PanelAtOrigin, series: &Series) -> Option<(Self, Vec<Option<f64>>)> {
        let mut all = known.counts(series);
        all.iter_mut()
            .take(known.panel.hidden())
            .for_each(|count| *count = None);
        let (first, last) = (
            all.iter().position(Option::is_some)?,
            all.iter().rposition(Option::is_some)?,
        );
        let counts: Vec<f64> = all.iter().flatten().copied().collect();
        let rising = sorted(counts.iter().copied());
        let centre = mean(counts.iter().copied());
        let squares: f64 = counts.iter().map(|count| (count - centre).powi(2)).sum();
        let calendar = known.panel.calendar;
        let summary = Self {
            series: series.name.clone(),
            frequency: calendar.frequency,
            first: calendar.period(first),
            last: calendar.period(last),
            periods: counts.len(),
            missing: last + 1 - first - counts.len(),
            total: counts.iter().sum(),
            mean: centre,
            median: quantile(&rising, 0.5),
            deviation: (squares / (counts.len() - 1).max(1) as f64).sqrt(),
            max: quantile(&rising, 1.0),
            zeros: mean(counts.iter().map(|&count| f64::from(count == 0.0))),
            variance_ratio: variance_ratios(&counts),
        };
        Some((summary, all[first..=last].to_vec()))
    }
}

/// `log(1 + count)`, with NaN for a missing count.
pub(crate) fn logs(counts: &[Option<f64>]) -> Vec<f64> {
    counts
        .iter()
        .map(|count| count.map_or(f64::NAN, f64::ln_1p))
        .collect()
}
