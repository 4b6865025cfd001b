//! Days on which little or nothing is collected: those of a calendar, and those that recur yearly.

use std::collections::{BTreeMap, BTreeSet};

use crate::days::{weekday, weekday_weights};
use crate::panel::add_up;
use crate::stats::{mean, median};
use crate::{Calendar, Days, Frequency, Panel, Period, Series};

/// A day is closed if its total is at most this share of the usual one.
const CLOSED_SHARE: f64 = 0.25;
/// A day whose usual total is smaller cannot show a closure.
const BUSY_COUNT: f64 = 5.0;
/// The earlier periods, or same weekdays, that show what is usual.
const REFERENCE: usize = 6;
/// A closure recurs if chance would repeat it in so many years less often than this.
const SIGNIFICANCE: f64 = 0.001;

/// How a holiday is fixed in the year.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rule {
    /// A month and a day.
    Date(i8, i8),
    /// A month, a weekday, and the number of such weekdays earlier in the month.
    Weekday(i8, usize, i8),
    /// A month, and the weekday that is its last such.
    LastWeekday(i8, usize),
}

fn rules(day: Period) -> impl Iterator<Item = Rule> {
    let (month, weekday) = (day.month(), weekday(day));
    let last = (day.day() + 7 > day.days_in_month()).then_some(Rule::LastWeekday(month, weekday));
    [
        Rule::Date(month, day.day()),
        Rule::Weekday(month, weekday, (day.day() - 1) / 7),
    ]
    .into_iter()
    .chain(last)
}

/// The closed days of a panel, as known at an origin.
pub(crate) struct Closures {
    /// For each counted day and a year beyond, whether it is closed; empty if none is.
    days: Vec<bool>,
    /// For each period and a year beyond, the closed days' usual share of it; empty if none is.
    shares: Vec<f64>,
    /// The number of counted days before the origin, or with the running period, all of them.
    known_days: usize,
}

impl Closures {
    pub fn new(panel: &Panel, origin: usize) -> Self {
        let mut closed: BTreeSet<Period> = panel.holidays.iter().copied().collect();
        let (mut recurring, mut weights, mut known_days) = (BTreeSet::new(), [1.0; 7], 0);
        if let Some(days) = panel.counted_days() {
            known_days = match origin == panel.complete() {
                true => days.count,
                false => days
                    .of_period(&panel.calendar, origin)
                    .start
                    .min(days.count),
            };
            let parts = panel
                .series
                .iter()
                .map(|series| &panel.day_counts(series)[..known_days]);
            let totals = add_up(parts);
            weights = weekday_weights(days, &totals);
            recurring = learn(days, &totals, &mut closed);
        }
        if closed.is_empty() {
            return Self {
                days: Vec::new(),
                shares: Vec::new(),
                known_days,
            };
        }
        let is_closed =
            |day: Period| closed.contains(&day) || rules(day).any(|rule| recurring.contains(&rule));
        let share = |period: usize| {
            let days = Calendar::new(Frequency::Day, panel.calendar.period(period));
            let length = days.offset(panel.calendar.period(period + 1)) as usize;
            let days = (0..length).map(|day| days.period(day));
            let weight = |day: Period| weights[weekday(day)];
            days.clone()
                .filter(|&day| is_closed(day))
                .map(weight)
                .sum::<f64>()
                / days.map(weight).sum::<f64>().max(1e-9)
        };
        let ahead = |days: Days| {
            (0..days.count + Frequency::Day.year()).map(move |day| days.calendar().period(day))
        };
        Self {
            days: panel
                .counted_days()
                .into_iter()
                .flat_map(ahead)
                .map(is_closed)
                .collect(),
            shares: (0..=origin + panel.calendar.frequency.longest_horizon())
                .map(share)
                .collect(),
            known_days,
        }
    }

    /// Whether one of the counted days, or of those after them, is closed.
    pub fn is_closed(&self, day: usize) -> bool {
        self.days.get(day) == Some(&true)
    }

    /// The closed days' usual share of a period.
    pub fn share(&self, period: usize) -> f64 {
        self.shares.get(period).copied().unwrap_or(0.0)
    }

    /// The share of its count that a series loses on a closed day: by least squares against the
    /// open days or periods before each closed one, and all of it where nothing shows otherwise.
    pub fn depth(&self, panel: &Panel, series: &Series, origin: usize) -> f64 {
        if self.shares.is_empty() {
            return 0.0;
        }
        let (counts, stride, share): (_, _, &dyn Fn(usize) -> f64) = match panel.counted_days() {
            Some(_) => (&panel.day_counts(series)[..self.known_days], 7, &|day| {
                f64::from(self.is_closed(day))
            }),
            None => (&series.counts[..origin], 1, &|period| self.share(period)),
        };
        let (mut lost, mut exposed) = (1e-9, 1e-9);
        for (time, count) in counts
            .iter()
            .enumerate()
            .filter(|&(time, _)| share(time) > 0.0)
        {
            let open = (0..time + 1)
                .rev()
                .step_by(stride)
                .filter(|&earlier| share(earlier) == 0.0);
            let usual = mean(open.filter_map(|earlier| counts[earlier]).take(REFERENCE));
            if let Some(count) = count {
                lost += share(time) * (usual - count.min(2.0 * usual));
                exposed += share(time).powi(2) * usual;
            }
        }
        // Without days, one working day of five may be more than its seventh of a week.
        (lost / exposed).clamp(0.0, if stride == 1 { 1.4 } else { 1.0 })
    }
}

/// The rules under which closures recur. Each past run of closed days that holds such a day is a
/// closure as a whole, and is added to `closed`.
fn learn(days: Days, totals: &[Option<f64>], closed: &mut BTreeSet<Period>) -> BTreeSet<Rule> {
    if totals.len() < Frequency::Day.year() {
        return BTreeSet::new();
    }
    // The days that are usually busy, each with whether it was closed.
    let judge = |day: usize| {
        let earlier = (0..=day).rev().step_by(7).skip(1);
        let usual = median(
            earlier
                .filter_map(|earlier| totals[earlier])
                .take(REFERENCE),
        );
        let total = totals[day].filter(|_| usual >= BUSY_COUNT)?;
        Some((days.calendar().period(day), total <= CLOSED_SHARE * usual))
    };
    let busy: Vec<(Period, bool)> = (0..totals.len()).filter_map(judge).collect();
    let rate = mean(busy.iter().map(|&(_, is_closed)| f64::from(is_closed)));
    // Per rule, the years in which its day was closed, and those in which it was open.
    let mut years: BTreeMap<Rule, (i32, i32)> = BTreeMap::new();
    for &(day, is_closed) in &busy {
        for rule in rules(day) {
            let (closed, open) = years.entry(rule).or_default();
            *(if is_closed { closed } else { open }) += 1;
        }
    }
    let is_mostly_closed = |rule: &Rule| years[rule].0 > 2 * years[rule].1;
    let chance = |rule: Rule| match years[&rule] {
        (closed @ 2.., open) if is_mostly_closed(&rule) => {
            f64::from(closed + open).powi(open) * rate.powi(closed)
        }
        _ => 1.0,
    };
    let recurs = |rule: &Rule| chance(*rule) < SIGNIFICANCE;
    let mut recurring = BTreeSet::new();
    for run in busy
        .chunk_by(|one, next| one.1 == next.1)
        .filter(|run| run[0].1)
    {
        let in_run = || run.iter().flat_map(|&(day, _)| rules(day));
        let by_date = || in_run().filter(|rule| matches!(rule, Rule::Date(..)));
        // A long closure is fixed by its dates, though some of them fell on a weekend in one year.
        if by_date().map(chance).product::<f64>() < SIGNIFICANCE {
            recurring.extend(by_date().filter(is_mostly_closed));
        } else if in_run().any(|rule| recurs(&rule)) {
            recurring.extend(in_run().filter(recurs));
        } else {
            continue;
        }
        closed.extend(run.iter().map(|&(day, _)| day));
    }
    recurring
}
