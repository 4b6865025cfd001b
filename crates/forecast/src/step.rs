//! What is reported of one period's distribution.

use serde::{Deserialize, Serialize};

use crate::distribution::Distribution;
use crate::quantiles::Quantiles;
use crate::{Period, Settings};

/// A central prediction interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// Its level, in percent.
    pub level: f64,
    /// Its lower end.
    pub lo: f64,
    /// Its upper end.
    pub hi: f64,
}

/// What is expected in one period, or in all up to it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The period.
    pub period: Period,
    /// The median.
    pub forecast: f64,
    /// The lower end of the 80% interval.
    pub lo_80: f64,
    /// Its upper end.
    pub hi_80: f64,
    /// The lower end of the 95% interval.
    pub lo_95: f64,
    /// Its upper end.
    pub hi_95: f64,
    /// The further intervals that were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub intervals: Vec<Interval>,
    /// The chance of exceeding the count that was asked about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chance: Option<f64>,
}

impl Step {
    pub(crate) fn new(period: Period, distribution: &Distribution, settings: &Settings) -> Self {
        let [lo_95, lo_80, forecast, hi_80, hi_95] = distribution.quantiles();
        let interval = |&level: &f64| {
            let (lo, hi) = distribution.interval(level);
            Interval { level, lo, hi }
        };
        Self {
            period,
            forecast,
            lo_80,
            hi_80,
            lo_95,
            hi_95,
            intervals: settings.levels.iter().map(interval).collect(),
            chance: settings
                .above
                .map(|count| (1e4 * distribution.chance_above(count)).round() / 1e4),
        }
    }

    /// The five bounds in rising order.
    pub(crate) fn quantiles(&self) -> Quantiles {
        [
            self.lo_95,
            self.lo_80,
            self.forecast,
            self.hi_80,
            self.hi_95,
        ]
    }
}
