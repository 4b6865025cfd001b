//! The daily counts behind a panel's periods, and how they fall on weekdays.

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::stats::{mean, tail};
use crate::{Calendar, Frequency, Panel, Period, Series};

/// The most days that are kept: three years, which show a yearly closure thrice.
const MAX_DAYS: usize = 1120;
/// The most daily values over all series, and the fewest days that this limit leaves.
const MAX_VALUES: usize = 10_000_000;
const MIN_DAYS: usize = 120;
/// The latest weeks, which show a weekly pattern, and the fewest that can.
const PROFILE_WEEKS: usize = 26;
const MIN_PROFILE_WEEKS: usize = 2;

/// Consecutive days on which counting is over.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Days {
    /// The first of them.
    pub first: Period,
    /// Their number.
    pub count: usize,
}

impl Days {
    pub(crate) fn calendar(self) -> Calendar {
        Calendar::new(Frequency::Day, self.first)
    }

    /// The numbers of a period's days, from the first day on. They may run past the last.
    pub(crate) fn of_period(self, calendar: &Calendar, period: usize) -> Range<usize> {
        let start = |period| self.calendar().index(calendar.period(period)).unwrap_or(0);
        start(period)..start(period + 1)
    }

    /// The weekday of a day, from 0 for Monday.
    pub(crate) fn weekday(self, day: usize) -> usize {
        (weekday(self.first) + day) % 7
    }
}

/// From 0 for Monday.
pub(crate) fn weekday(day: Period) -> usize {
    day.weekday().to_monday_zero_offset() as usize
}

impl Panel {
    /// Keeps the latest daily counts of each series. `counts` names a series' counts on `days`.
    pub fn set_days<'a>(
        &mut self,
        days: Days,
        counts: impl IntoIterator<Item = (&'a str, &'a [Option<f64>])>,
    ) {
        let counts: HashMap<_, _> = counts.into_iter().collect();
        let kept = self.days_kept().min(days.count);
        for series in &mut self.series {
            let counts = counts
                .get(series.name.as_str())
                .copied()
                .unwrap_or_default();
            let count = |day: usize| counts.get(day).copied().flatten();
            series.days = (days.count - kept..days.count).map(count).collect();
        }
        let first = days.calendar().period(days.count - kept);
        self.days = Some(Days { first, count: kept });
    }

    /// The most days that [`set_days`](Self::set_days) keeps.
    pub fn days_kept(&self) -> usize {
        (MAX_VALUES / self.series.len().max(1)).clamp(MIN_DAYS, MAX_DAYS)
    }

    /// The days whose counts are known: the periods themselves, or the days behind them.
    pub(crate) fn counted_days(&self) -> Option<Days> {
        match self.calendar.frequency {
            Frequency::Day => Some(Days {
                first: self.calendar.first,
                count: self.complete(),
            }),
            _ => self.days,
        }
    }

    /// A series' counts on the [`counted_days`](Self::counted_days).
    pub(crate) fn day_counts<'a>(&self, series: &'a Series) -> &'a [Option<f64>] {
        match self.calendar.frequency {
            Frequency::Day => &series.counts[..self.complete()],
            _ => &series.days,
        }
    }
}

/// Each weekday's usual count over that of the mean day, from Monday on. `counts` begin on the
/// first of `days`. Square roots keep a burst from ruling its week, and the pattern is shrunk
/// toward none as far as noise explains it (James and Stein).
pub(crate) fn weekday_weights(days: Days, counts: &[Option<f64>]) -> [f64; 7] {
    let shape = |week: &[Option<f64>]| {
        let roots: Vec<f64> = week
            .iter()
            .map(|count| count.map(f64::sqrt))
            .collect::<Option<_>>()?;
        let level = mean(roots.iter().copied());
        (level > 0.0).then(|| std::array::from_fn(|day| roots[day] / level))
    };
    let weeks: Vec<[f64; 7]> = tail(counts, 7 * PROFILE_WEEKS)
        .rchunks_exact(7)
        .filter_map(shape)
        .collect();
    if weeks.len() < MIN_PROFILE_WEEKS {
        return [1.0; 7];
    }
    let means: [f64; 7] = std::array::from_fn(|day| mean(weeks.iter().map(|week| week[day])));
    let deviations = weeks.iter().flat_map(|week| {
        week.iter()
            .zip(&means)
            .map(|(one, mean)| (one - mean).powi(2))
    });
    let noise = mean(deviations) / (weeks.len() - 1) as f64;
    let signal = means.iter().map(|mean| (mean - 1.0).powi(2)).sum::<f64>() / 7.0;
    let kept = (1.0 - noise / signal.max(1e-9)).max(0.0);
    let mut weights = means.map(|mean| (1.0 + kept * (mean - 1.0)).powi(2).max(1e-3));
    weights.rotate_right(days.weekday(counts.len()));
    let usual = mean(weights);
    weights.map(|weight| weight / usual)
}
