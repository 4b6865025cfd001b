//! A forecast beside the recent level and last year's.

use serde::{Deserialize, Serialize};

use crate::stats::{mean, median, tail};
use crate::{Frequency, Role, SeriesForecast};

/// The most series that are named as drivers.
const DRIVERS: usize = 5;

/// What a series' headline figure is compared with: the first period, or the whole horizon's total.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The median of the latest periods; for a total, the sum of as many latest periods.
    pub recent: Option<f64>,
    /// The headline figure over that, less 1.
    pub change: Option<f64>,
    /// The level around the same time a year before; for a total, the sum of the same periods.
    pub last_year: Option<f64>,
    /// The headline figure over that, less 1.
    pub change_on_year: Option<f64>,
}

/// A series' part in the change of the total.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Driver {
    /// The series' name.
    pub series: String,
    /// Its headline figure less its recent level, as a count.
    pub difference: f64,
}

impl Comparison {
    /// Compares `figure`, which is of the `periods` after `history`.
    pub(crate) fn new(
        history: &[Option<f64>],
        frequency: Frequency,
        periods: usize,
        figure: f64,
    ) -> Self {
        // A day is compared with the same weekday, and a year of days or weeks is 52 weeks.
        let (stride, latest, year, around) = match frequency {
            Frequency::Day => (7, 4, 364, 2),
            Frequency::Week => (1, 8, 52, 2),
            Frequency::Month => (1, 6, 12, 0),
            Frequency::Quarter | Frequency::Year => (1, 4, frequency.year(), 0),
        };
        let at = |back: usize| {
            history
                .len()
                .checked_sub(back)
                .and_then(|period| history.get(period).copied().flatten())
        };
        let level = |backs: &mut dyn Iterator<Item = usize>| {
            let counts: Vec<f64> = backs.filter_map(at).collect();
            (!counts.is_empty()).then(|| median(counts))
        };
        // Missing periods are taken to be as the others, while those are most.
        let sum = |counts: &[Option<f64>]| {
            let present = counts.iter().flatten();
            (2 * present.clone().count() > periods)
                .then(|| (1e4 * periods as f64 * mean(present.copied())).round() / 1e4)
        };
        let (recent, last_year) = if periods == 1 {
            let near = year - around * stride..=year + around * stride;
            (
                level(&mut (1..=latest).map(|back| back * stride)),
                at(year).and(level(&mut near.step_by(stride))),
            )
        } else {
            let before = history
                .len()
                .checked_sub(year)
                .map(|start| &history[start..][..periods.min(year)]);
            (sum(tail(history, periods)), before.and_then(sum))
        };
        let change = |level: Option<f64>| {
            level
                .filter(|&level| level > 0.0)
                .map(|level| figure / level - 1.0)
        };
        Self {
            recent,
            change: change(recent),
            last_year,
            change_on_year: change(last_year),
        }
    }
}

/// The series whose headline figures lie furthest from their recent levels, if there are several.
pub(crate) fn drivers(series: &[SeriesForecast], headline: usize) -> Vec<Driver> {
    let driver = |series: &SeriesForecast| {
        Some(Driver {
            series: series.series.clone(),
            difference: series.steps[headline].forecast - series.comparison.recent?,
        })
    };
    let mut drivers: Vec<Driver> = series
        .iter()
        .filter(|series| series.role != Role::Total)
        .filter_map(driver)
        .collect();
    if drivers.len() < 2 {
        return Vec::new();
    }
    drivers.retain(|driver| driver.difference != 0.0);
    drivers.sort_by(|a, b| b.difference.abs().total_cmp(&a.difference.abs()));
    drivers.truncate(DRIVERS);
    drivers
}
