//! What was known at an origin, and which of its counts are artefacts of collection.

use std::ops::Range;

use super::closures::Closures;
use crate::stats::{median, tail};
use crate::{Break, Frequency, Outage, Panel, Period, Series};

/// A series is busy if it had a count in each reference period, and typically this many.
const BUSY_COUNT: f64 = 5.0;
/// So many busy series falling silent together are no coincidence.
const SEVERAL: usize = 2;
/// The periods before a silence that show which series were busy.
const REFERENCE: usize = 6;
/// The fewest reference periods that can show it.
const LEAST_REFERENCE: usize = 3;
/// The periods after a silence within which a busy series has to resume.
const RESUMING: usize = 3;
/// The periods whose share of unlabelled samples is the usual one.
const USUAL_SHARE_PERIODS: usize = 26;
/// The least rise in that share that is unusual.
const UNUSUAL_RISE: f64 = 0.1;

/// A panel as it stood at an origin. Models read counts only through this, which ends there.
pub(crate) struct PanelAtOrigin<'a> {
    pub panel: &'a Panel,
    /// The first period that is not known.
    pub origin: usize,
    /// Declared and detected outages, in order.
    pub outages: Vec<Outage>,
    /// Per known period, whether its samples still wait for names.
    pub provisional: Vec<bool>,
    /// The days on which little or nothing is collected.
    pub closures: Closures,
    /// Per known period, whether it lies in an outage.
    lost: Vec<bool>,
}

impl<'a> PanelAtOrigin<'a> {
    /// Reviews the periods before `origin`.
    pub fn new(panel: &'a Panel, origin: usize) -> Self {
        let mut known = Self {
            panel,
            origin,
            outages: Vec::new(),
            provisional: vec![false; origin],
            closures: Closures::new(panel, origin),
            lost: vec![false; origin],
        };
        for outage in &panel.outages {
            known.lose(*outage);
        }
        known.detect_outages();
        known.outages.sort_by_key(|outage| outage.first);
        known.mark_provisional();
        known
    }

    /// A series' count in a known period, unless it is missing.
    pub fn count(&self, series: &Series, period: usize) -> Option<f64> {
        series.counts[period].filter(|_| !self.lost[period])
    }

    /// A series' counts in all known periods.
    pub fn counts(&self, series: &Series) -> Vec<Option<f64>> {
        (0..self.origin)
            .map(|period| self.count(series, period))
            .collect()
    }

    /// Whether a known period lies in an outage.
    pub fn is_lost(&self, period: usize) -> bool {
        self.lost[period]
    }

    /// Whether closed days take most of a period.
    pub fn is_closed(&self, period: usize) -> bool {
        self.closures.share(period) > 0.5
    }

    /// The breaks up to the origin that touch a series, each with the number of its period.
    pub fn breaks(&self, series: &Series) -> impl Iterator<Item = (usize, &'a Break)> {
        self.panel.breaks.iter().filter_map(|change| {
            let period = self.panel.calendar.index(change.period)?;
            let touches = change.series.is_empty() || change.series.contains(&series.name);
            (touches && period <= self.origin).then_some((period, change))
        })
    }

    /// The provisional periods, by name.
    pub fn provisional_periods(&self) -> Vec<Period> {
        let marked = (0..self.origin).filter(|&period| self.provisional[period]);
        marked
            .map(|period| self.panel.calendar.period(period))
            .collect()
    }

    fn lose(&mut self, outage: Outage) {
        let clamped = |offset: i64| offset.clamp(0, self.origin as i64) as usize;
        let first = clamped(self.panel.calendar.offset(outage.first));
        let end = clamped(self.panel.calendar.offset(outage.last) + 1);
        if first < end {
            self.lost[first..end].fill(true);
            self.outages.push(outage);
        }
    }

    fn detect_outages(&mut self) {
        let mut period = 0;
        while period < self.origin {
            let Some((silence, resumes)) = self.silence_from(period) else {
                period += 1;
                continue;
            };
            // Silence that lasts to the end may be real.
            if resumes {
                self.lose(Outage {
                    first: self.panel.calendar.period(silence.start),
                    last: self.panel.calendar.period(silence.end - 1),
                    detected: true,
                });
            }
            period = silence.end;
        }
    }

    /// The run of periods from `first` in which all that were busy, and they several, are silent
    /// and no other series takes their place; and whether one of them resumes after it.
    fn silence_from(&self, first: usize) -> Option<(Range<usize>, bool)> {
        if self.lost[first] || self.is_closed(first) {
            return None;
        }
        // A day is compared with the same weekday, so that quiet weekends are no outage.
        let stride = match self.panel.calendar.frequency {
            Frequency::Day => 7,
            _ => 1,
        };
        let earlier = (0..=first).rev().step_by(stride).skip(1);
        let reference: Vec<usize> = earlier
            .filter(|&period| !self.lost[period] && !self.is_closed(period))
            .take(REFERENCE)
            .collect();
        if reference.len() < LEAST_REFERENCE {
            return None;
        }
        let is_silent =
            |series: &Series, period: usize| series.counts[period].unwrap_or(0.0) == 0.0;
        let mut busy = Vec::new();
        for series in &self.panel.series {
            let counts = reference
                .iter()
                .map(|&period| series.counts[period].unwrap_or(0.0));
            if counts.clone().all(|count| count > 0.0) && median(counts) >= BUSY_COUNT {
                if !is_silent(series, first) {
                    return None;
                }
                busy.push(series);
            }
        }
        if busy.iter().filter(|series| !series.is_total()).count() < SEVERAL {
            return None;
        }
        let resumes = |period: usize| busy.iter().any(|series| !is_silent(series, period));
        let is_alive = |&period: &usize| {
            let is_large = |series: &Series| series.counts[period] >= Some(BUSY_COUNT);
            resumes(period) || self.panel.series.iter().any(is_large)
        };
        let end = (first..self.origin).find(is_alive).unwrap_or(self.origin);
        (end > first).then(|| (first..end, (end..self.origin).take(RESUMING).any(resumes)))
    }

    fn mark_provisional(&mut self) {
        let declared = self.panel.provisional.iter();
        for period in declared.filter_map(|&period| self.panel.calendar.index(period)) {
            if let Some(mark) = self.provisional.get_mut(period) {
                *mark = true;
            }
        }
        let panel = self.panel;
        if !panel.series.iter().any(Series::is_unlabelled) {
            return;
        }
        let mut shares = Vec::new();
        for period in 0..self.origin {
            let sum = |is_part: fn(&Series) -> bool| -> f64 {
                let parts = panel.series.iter().filter(|series| is_part(series));
                parts.filter_map(|series| self.count(series, period)).sum()
            };
            let total = sum(|series| !series.is_total());
            if total > 0.0 {
                let share = sum(Series::is_unlabelled) / total;
                self.provisional[period] |= is_unusual_share(share, &shares);
                shares.push(share);
            }
        }
    }
}

/// Whether a period's share of unlabelled samples lies three robust standard deviations above
/// those of the periods before it, and well above.
pub fn is_unusual_share(share: f64, earlier: &[f64]) -> bool {
    let earlier = tail(earlier, USUAL_SHARE_PERIODS);
    let usual = median(earlier.iter().copied());
    let deviation = 1.4826 * median(earlier.iter().map(|share| (share - usual).abs()));
    earlier.len() >= LEAST_REFERENCE && share - usual > UNUSUAL_RISE.max(3.0 * deviation)
}
