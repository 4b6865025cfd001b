//! Counts above the forecast: surges and arrivals.

use malcast_progress::Cancelled;

use super::{Detector, Finding};
use crate::alerts::RUN;
use crate::alerts::forecasts::MIN_HISTORY;
use crate::distribution::Distribution;
use crate::quantiles::NORMAL;
use crate::running::Running;
use crate::stats::mean;
use crate::{AlertKind, Frequency};

/// A count of so many times the median is a surge at a milder level. Noise around a steady level
/// hardly ever gets that far, and a bursty series would otherwise never raise an alert.
const LARGE_RATIO: f64 = 2.5;
const LARGE_LEVEL: f64 = 0.02;
/// So is a count of so many times the recent mean, if the forecast gave such a rise less than this
/// chance: the series is not in the habit of it.
const JUMP_RATIO: f64 = 3.0;
const JUMP_LEVEL: f64 = 0.07;
/// The periods of that mean.
const RECENT: usize = 8;

/// The periods of silence after which a count is a return.
fn dormancy(frequency: Frequency) -> usize {
    match frequency {
        Frequency::Day => 28,
        Frequency::Week => 8,
        _ => (frequency.year() / 2).max(3),
    }
}

impl Detector<'_> {
    /// The first count ever, or after a long silence that is no habit. One that starts small is
    /// reported in the period in which it has added up to enough.
    pub(super) fn arrival(&self, place: usize, period: usize) -> Option<Finding> {
        let series = &self.seen.series[place];
        let count = |period: usize| self.count(place, period);
        let is_active = |period: &usize| count(*period) > Some(0.0);
        let since = (period.saturating_sub(RUN - 1)..=period).find(is_active)?;
        let zeros = |from: usize, to: usize| {
            (from..to)
                .filter(|&period| count(period) == Some(0.0))
                .count()
        };
        let kind = match (0..since).rfind(is_active) {
            None if since >= MIN_HISTORY => AlertKind::New,
            Some(last) if zeros(last, since) >= dormancy(self.seen.calendar.frequency) => {
                let active: Vec<usize> = (0..=last).filter(is_active).collect();
                let is_usual_gap = active
                    .windows(2)
                    .any(|pair| 2 * zeros(pair[0], pair[1]) > zeros(last, since));
                (!is_usual_gap).then_some(AlertKind::Returned)?
            }
            _ => return None,
        };
        let earlier: f64 = (since..period).filter_map(count).sum();
        let is_reported = earlier > 0.0 && earlier >= self.min_size(place, kind);
        // Samples without a name are no family that could arrive.
        (!is_reported && !series.is_unlabelled() && self.is_comparable(place, since, period))
            .then_some(Finding {
                kind,
                since,
                expected: 0.0,
                excess: earlier + count(period)?,
                p: None,
            })
    }

    pub(super) fn surge(
        &mut self,
        place: usize,
        period: usize,
    ) -> Result<Option<Finding>, Cancelled> {
        let (known, series) = (self.known, &self.known.panel.series[place]);
        // Samples that have no label yet inflate this series, which is not a real surge.
        if series.is_unlabelled() && known.provisional.get(period).is_none_or(|&mark| mark) {
            return Ok(None);
        }
        let first = period.saturating_sub(RUN - 1);
        let mut counts: Vec<Option<f64>> = (first..=period)
            .map(|period| self.count(place, period))
            .collect();
        // A running period is judged by the count that it will reach with a chance of 90%.
        if period == known.origin
            && let Some(prediction) = self.forecasts.from(period, place)?
        {
            let running = Running::new(known, series, &self.seen.series[place], prediction, true);
            counts[period - first] = Some(running.distribution.at(NORMAL[1]));
        }
        let (level, scale) = (self.level, self.scale);
        let is_rare = |chance: f64, level: f64| chance < (scale * level).min(0.25);
        let tail_chance = |since: usize, forecast: &Distribution, count: f64| {
            let open = (0..since).rev().filter(|&period| !known.is_closed(period));
            let recent = mean(
                open.filter_map(|period| known.count(series, period))
                    .take(RECENT),
            );
            let (p, jump) = (
                forecast.chance_at_least(count),
                JUMP_RATIO * recent.max(forecast.median()),
            );
            let is_large = count >= LARGE_RATIO * forecast.median() && is_rare(p, LARGE_LEVEL);
            let is_jump = count >= jump && is_rare(forecast.chance_at_least(jump), JUMP_LEVEL);
            (p < level || is_large || is_jump).then_some(p)
        };
        match self.run(
            place,
            period,
            AlertKind::Surge,
            &|period| counts[period - first],
            &tail_chance,
        )? {
            None if counts.len() == RUN && self.is_comparable(place, first, period) => {
                self.slow_surge(place, first, &counts)
            }
            found => Ok(found),
        }
    }

    /// Counts that all lie above the 80% interval from before them, and together are too many.
    fn slow_surge(
        &mut self,
        place: usize,
        since: usize,
        counts: &[Option<f64>],
    ) -> Result<Option<Finding>, Cancelled> {
        let Some(prediction) = self.forecasts.from(since, place)? else {
            return Ok(None);
        };
        let is_high = |(forecast, &count): (&Distribution, &Option<f64>)| {
            count > Some(forecast.at(NORMAL[3]))
        };
        if !prediction.periods.iter().zip(counts).all(is_high) {
            return Ok(None);
        }
        let total = self
            .innovations
            .totals(&prediction.periods, prediction.gain)[RUN - 1];
        let p = total.chance_at_least(counts.iter().flatten().sum());
        let expected = prediction.periods[RUN - 1].median();
        let excess = counts[RUN - 1].unwrap_or(0.0) - expected;
        Ok((p < self.level).then_some(Finding {
            kind: AlertKind::Surge,
            since,
            expected,
            excess,
            p: Some(p),
        }))
    }
}
