//! The period that is still running: its count so far, plus a forecast of the days that are left.

mod remainder;

use crate::days::weekday_weights;
use crate::delay::still_to_come;
use crate::distribution::{Distribution, mix};
use crate::predict::Prediction;
use crate::prepare::PanelAtOrigin;
use crate::quantiles::{MEDIAN, NORMAL, Quantiles};
use crate::stats::between;
use crate::{Calendar, Days, Frequency, Outage, Series};

/// The weight of the whole period's forecast beside that of the days, before any has passed.
const PERIOD_WEIGHT: f64 = 0.5;

/// The forecast of the period after the complete ones, given what has been counted of it.
#[derive(Clone, Copy)]
pub(crate) struct Running {
    pub distribution: Distribution,
    /// The usual share of the period that has passed; 0 if that is not known.
    pub passed: f64,
}

/// The days of the period that have been counted.
struct ElapsedDays {
    count: f64,
    /// Their usual share of the period.
    share: f64,
    /// The quantiles of the other days' count that the daily counts give.
    remainder: Option<Quantiles>,
}

impl Running {
    /// `series` includes the late rows that are expected, and `seen` is the same without them.
    /// `by_days` allows the daily counts to forecast the rest, beside the `prediction`.
    pub fn new(
        known: &PanelAtOrigin,
        series: &Series,
        seen: &Series,
        prediction: &Prediction,
        by_days: bool,
    ) -> Self {
        let (panel, whole) = (known.panel, prediction.periods[0]);
        let so_far = |series: &Series| series.counts.get(known.origin).copied().flatten();
        let passed = match panel.days {
            Some(days) => counted_days(known, days, series, by_days),
            None => days_before_as_of(known)
                .zip(so_far(series))
                .map(|(share, count)| ElapsedDays {
                    count,
                    share,
                    remainder: None,
                }),
        };
        let (estimate, seen) = (so_far(series).unwrap_or(0.0), so_far(seen).unwrap_or(0.0));
        let Some(passed) = passed else {
            return Self {
                distribution: whole.given_at_least(seen),
                passed: 0.0,
            };
        };
        let scaled = scale(&whole, &passed);
        let weight = PERIOD_WEIGHT * (1.0 - passed.share);
        let rest = passed
            .remainder
            .map_or(scaled, |remainder| mix(remainder, scaled, weight));
        let late = still_to_come(seen, estimate);
        let to_come = std::array::from_fn(|level| (rest[level].exp() + late[level]).ln());
        // A day that is itself still running is among those left, but has a count already.
        let distribution = whole
            .with(passed.count - (estimate - seen), to_come)
            .given_at_least(seen);
        Self {
            distribution,
            passed: passed.share,
        }
    }
}

/// The share of a partial period that lies before the day on which the counts were taken.
fn days_before_as_of(known: &PanelAtOrigin) -> Option<f64> {
    let calendar = known.panel.calendar;
    let days = Calendar::new(Frequency::Day, calendar.period(known.origin));
    let (passed, all) = (
        days.offset(known.panel.as_of?),
        days.offset(calendar.period(known.origin + 1)),
    );
    (1..all)
        .contains(&passed)
        .then(|| passed as f64 / all as f64)
}

/// What the daily counts say of the period, unless one of its days is missing.
fn counted_days(
    known: &PanelAtOrigin,
    days: Days,
    series: &Series,
    by_days: bool,
) -> Option<ElapsedDays> {
    let calendar = known.panel.calendar;
    let start = calendar.period(known.origin);
    let is_lost = |outage: &Outage| (outage.first..=outage.last).contains(&start);
    if days.first > start || known.panel.outages.iter().any(is_lost) {
        return None;
    }
    let period = days.of_period(&calendar, known.origin);
    let count = series
        .days
        .get(period.start..)?
        .iter()
        .copied()
        .sum::<Option<f64>>()?;
    let ahead = period
        .end
        .checked_sub(days.count)
        .filter(|&ahead| ahead > 0)?;

    let depth = known.closures.depth(known.panel, series, known.origin);
    let is_open = |day: usize| !known.closures.is_closed(day);
    let open: Vec<_> = (0..days.count)
        .map(|day| series.days[day].filter(|_| is_open(day)))
        .collect();
    let weights = weekday_weights(days, &open);
    let exposure =
        |day: usize| weights[days.weekday(day)] * if is_open(day) { 1.0 } else { 1.0 - depth };
    let left: f64 = (days.count..period.end).map(exposure).sum();
    let share = 1.0 - left / period.map(exposure).sum::<f64>().max(1e-9);

    // The days before a series began, or before its sources changed, say nothing of its level.
    let after_breaks = known
        .breaks(series)
        .map(|(period, _)| days.of_period(&calendar, period).end);
    let first = after_breaks.fold(
        series
            .days
            .iter()
            .take_while(|&&count| count <= Some(0.0))
            .count(),
        usize::max,
    );
    let mut past: Vec<_> = (0..days.count)
        .map(|day| series.days[day].map(|count| (count, exposure(day))))
        .collect();
    for period in (0..known.origin).filter(|&period| known.is_lost(period)) {
        let lost = days.of_period(&calendar, period);
        past[lost].fill(None);
    }
    let past = past.get(first..).filter(|_| by_days);
    Some(ElapsedDays {
        count,
        share,
        remainder: past.and_then(|past| remainder::quantiles(past, ahead, left)),
    })
}

/// The quantiles of the rest of a period, from its forecast as a whole. The rate so far gets the
/// weight of the share that has passed, and a shorter rest is relatively less certain.
fn scale(whole: &Distribution, passed: &ElapsedDays) -> Quantiles {
    let (logs, left) = (whole.logs(), 1.0 - passed.share);
    if passed.share < 0.01 {
        return logs;
    }
    let centre = between(
        logs[MEDIAN],
        (passed.count / passed.share).ln_1p(),
        passed.share,
    );
    // Where the two rates disagree, either may be the one that lasts.
    let disagreement = 0.5 * (centre - logs[MEDIAN]).abs();
    let widening = left.max(0.1).powf(-0.3);
    std::array::from_fn(|level| {
        let spread = (widening * (logs[level] - logs[MEDIAN])).hypot(disagreement * NORMAL[level]);
        let log = centre + spread.copysign(NORMAL[level]);
        (left * log.exp_m1()).ln_1p()
    })
}
