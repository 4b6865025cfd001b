//! Reporting delay: what is still to come of the latest days.
//!
//! The chain-ladder method gives the share of a day's rows that is known at each age. It compares
//! snapshots a week apart, so rows that arrive in weekly batches or on working days are no delay.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::days::weekday_weights;
use crate::prepare::PanelAtOrigin;
use crate::quantiles::{NORMAL, Quantiles};
use crate::stats::median;
use crate::{Days, Frequency, Panel, Period};

/// The age in days at which a day counts as fully reported.
const MAX_DELAY: usize = 90;
/// The most weeks between snapshots that are compared, and the fewest that give an estimate.
const WEEKS: i64 = 13;
const MIN_WEEKS: usize = 3;
/// A week that added so many times the usual number of late rows was a backfill.
const BACKFILL: f64 = 4.0;
/// A period is provisional while more than this share of it is still to come.
const PROVISIONAL_SHARE: f64 = 0.02;
/// The days before a period whose rate is its prior, and the most rows that this prior is worth.
const PRIOR_DAYS: usize = 28;
const PRIOR_ROWS: f64 = 4.0;
/// The relative error assumed of the share that is still to come.
const SHARE_ERROR: f64 = 0.15;

/// The rows of one day that became known on another.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Reported {
    /// The day on which they happened.
    pub day: Period,
    /// The day on which they became known.
    pub known: Period,
    /// Their number, over all series.
    pub count: f64,
}

/// A period whose rows are still arriving.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct LatePeriod {
    /// The period.
    pub period: Period,
    /// The estimated share of its rows so far that has arrived.
    pub reported: f64,
}

/// A panel whose latest counts include the rows that are expected still to arrive.
pub(crate) struct Completed<'a> {
    pub panel: Cow<'a, Panel>,
    /// The periods of which much is still to come, in order.
    pub late: Vec<LatePeriod>,
}

impl<'a> Completed<'a> {
    pub fn new(panel: &'a Panel) -> Self {
        let mut completed = Self {
            panel: Cow::Borrowed(panel),
            late: Vec::new(),
        };
        let Some(days) = panel.counted_days() else {
            return completed;
        };
        let by_age = known_shares(&panel.reports, days);
        let known = |day: usize| by_age.get(days.count - 1 - day).copied().unwrap_or(1.0);
        let Some(first_day) = (0..days.count).find(|&day| known(day) < 1.0) else {
            return completed;
        };
        let first = panel
            .calendar
            .index(days.calendar().period(first_day))
            .unwrap_or(0);
        // Per period, the counts seen and estimated over all series.
        let mut sums = vec![(0.0, 0.0); panel.periods];
        for (series, filled) in panel
            .series
            .iter()
            .zip(&mut completed.panel.to_mut().series)
        {
            let counts = panel.day_counts(series);
            let settled = (0..days.count).take_while(|&day| known(day) > 0.9).count();
            let weights = weekday_weights(days, &counts[..settled]);
            // The rows seen on some days, and the number of mean days that they stand for.
            let seen = |span: std::ops::Range<usize>| {
                let present = span.filter_map(|day| {
                    Some((counts[day]?, weights[days.weekday(day)] * known(day)))
                });
                present.fold((0.0, 0.0), |sum, day| (sum.0 + day.0, sum.1 + day.1))
            };
            for (period, sum) in sums.iter_mut().enumerate().skip(first) {
                let span = days.of_period(&panel.calendar, period);
                let span = span.start.min(days.count)..span.end.min(days.count);
                let (before, before_exposure) =
                    seen(span.start.saturating_sub(PRIOR_DAYS)..span.start);
                let (rows, exposure) = seen(span.clone());
                // The posterior mean of a Poisson rate, under a gamma prior worth a day at most.
                let prior = before / before_exposure.max(1e-9);
                let worth = (PRIOR_ROWS / prior).min(1.0);
                let rate = (rows + worth * prior) / (exposure + worth);
                let mut to_come = 0.0f64;
                for day in span.filter(|&day| counts[day].is_some()) {
                    let earlier = to_come.round();
                    to_come += rate * weights[days.weekday(day)] * (1.0 - known(day));
                    if panel.calendar.frequency != Frequency::Day {
                        filled.days[day] =
                            counts[day].map(|count| count + to_come.round() - earlier);
                    }
                }
                filled.counts[period] = series.counts[period].map(|count| count + to_come.round());
                *sum = (sum.0 + rows, sum.1 + rows + to_come);
            }
        }
        let late = |(period, (rows, estimate)): (usize, (f64, f64))| {
            (rows < (1.0 - PROVISIONAL_SHARE) * estimate).then(|| LatePeriod {
                period: panel.calendar.period(period),
                reported: (1e3 * rows / estimate).round() / 1e3,
            })
        };
        completed.late = sums.into_iter().enumerate().filter_map(late).collect();
        completed
    }

    /// The periods that wait for names or for late rows, in order.
    pub fn provisional(&self, known: &PanelAtOrigin) -> Vec<Period> {
        let late = self.late.iter().map(|late| late.period);
        Vec::from_iter(BTreeSet::from_iter(late.chain(known.provisional_periods())))
    }

    /// The share of a period's rows that has arrived.
    pub fn reported(&self, period: Period) -> f64 {
        let late = self.late.iter().find(|late| late.period == period);
        late.map_or(1.0, |late| late.reported)
    }
}

/// The quantiles of the rows still to arrive, where `seen` of an estimated `estimate` have. Their
/// error is Poisson noise, that of the rate, and that of the share.
pub(crate) fn still_to_come(seen: f64, estimate: f64) -> Quantiles {
    let rows = estimate - seen;
    if rows <= 0.0 {
        return [0.0; 5];
    }
    let deviation = (1.0 / (rows + 1.0) + 1.0 / (seen + PRIOR_ROWS) + SHARE_ERROR.powi(2)).sqrt();
    NORMAL.map(|score| (rows.ln_1p() + score * deviation).exp_m1().max(0.0))
}

/// For each age in days, from 0 for the last counted day, the share of its rows that is known.
/// Empty if the reports are too few to tell.
fn known_shares(reports: &[Reported], days: Days) -> Vec<f64> {
    let number = |day: Period| days.calendar().offset(day);
    let last = days.count as i64 - 1;
    // What became known since the last counted day is as fresh as the counts are.
    let now = reports
        .iter()
        .map(|report| number(report.known))
        .fold(last, i64::max);
    let report_days: BTreeSet<i64> = reports.iter().map(|report| number(report.known)).collect();
    let Some(&first_report) = report_days.first() else {
        return Vec::new();
    };
    // Counts that end with a report are compared with those that earlier reports left.
    let snapshot = |weeks: i64| match report_days.contains(&now) {
        true => report_days.range(..=now - 7 * weeks).next_back().copied(),
        false => Some(now - 7 * weeks).filter(|&day| day >= first_report),
    };
    let mut snapshots: Vec<i64> = (0..=WEEKS).filter_map(snapshot).collect();
    snapshots.dedup();
    let develop = |pair: &[i64]| {
        let mut rows = vec![(0.0, 0.0); MAX_DELAY];
        for report in reports
            .iter()
            .filter(|report| number(report.known) <= pair[0])
        {
            let age = usize::try_from(pair[1] - (now - last) - number(report.day)).ok();
            if let Some((then, later)) = age.and_then(|age| rows.get_mut(age)) {
                *then += report.count * f64::from(number(report.known) <= pair[1]);
                *later += report.count;
            }
        }
        Development {
            days: (pair[0] - pair[1]) as usize,
            rows,
        }
    };
    let mut weeks: Vec<Development> = snapshots.windows(2).map(develop).collect();
    if weeks.len() < MIN_WEEKS {
        return Vec::new();
    }
    let usual = median(weeks.iter().map(Development::added));
    weeks.retain(|week| week.added() <= BACKFILL * usual);
    let mut shares = vec![1.0; MAX_DELAY];
    for age in (0..MAX_DELAY).rev() {
        let (mut then, mut in_the_end) = (0.0, 0.0);
        for week in &weeks {
            then += week.rows[age].0;
            in_the_end += week.rows[age].1
                / shares
                    .get(age + week.days)
                    .map_or(1.0, |share: &f64| share.max(0.01));
        }
        // An age without rows is a weekday without any, and is taken to be as the next.
        let older = shares.get(age + 1).copied().unwrap_or(1.0);
        shares[age] = if in_the_end > 0.0 {
            then / in_the_end
        } else {
            older
        };
    }
    shares
}

/// How the counts of one snapshot had grown by the next.
struct Development {
    /// The days between the two.
    days: usize,
    /// For each age at the first, the rows known at the first and at the second.
    rows: Vec<(f64, f64)>,
}

impl Development {
    fn added(&self) -> f64 {
        self.rows.iter().map(|(then, later)| later - then).sum()
    }
}
