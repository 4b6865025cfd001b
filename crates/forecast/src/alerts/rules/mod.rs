//! When a series' count in one period is an alert.

mod falls;
mod rises;

use malcast_progress::Cancelled;

use super::forecasts::Forecasts;
use super::{Alert, AlertKind, AlertOptions, RUN};
use crate::delay::Completed;
use crate::distribution::Distribution;
use crate::prepare::PanelAtOrigin;
use crate::totals::Innovations;
use crate::{Panel, Series};

/// However few series there are, the significance level of each is at most this by default.
const MAX_LEVEL: f64 = 0.002;
/// By default, the least excess or shortfall worth an alert, and the least count of an arrival.
const MIN_EXCESS: f64 = 10.0;
const MIN_ARRIVAL: f64 = 3.0;
/// The periods from a break on that raise no alert.
const AFTER_BREAK: usize = 2;
/// The longest silence, in open days, that can still become `stopped`. Of longer periods, it is a run.
pub(super) const MAX_SILENCE: usize = 7;
/// A period is judged by its estimate once this share of its rows has arrived.
pub(super) const MIN_REPORTED: f64 = 0.4;

/// An alert before its size is weighed.
struct Finding {
    kind: AlertKind,
    since: usize,
    expected: f64,
    /// The count less the expected one. Of a silence or an arrival, the sum since it began.
    excess: f64,
    p: Option<f64>,
}

/// Judges the periods of a panel by its forecasts.
pub(super) struct Detector<'a> {
    /// The counts without the late rows that are expected.
    seen: &'a Panel,
    completed: &'a Completed<'a>,
    known: &'a PanelAtOrigin<'a>,
    pub forecasts: Forecasts<'a>,
    innovations: Innovations,
    /// The significance level of one series in one period.
    level: f64,
    /// The factor on the default levels.
    scale: f64,
    min_excess: Option<f64>,
}

impl<'a> Detector<'a> {
    pub fn new(
        seen: &'a Panel,
        completed: &'a Completed<'a>,
        known: &'a PanelAtOrigin<'a>,
        forecasts: Forecasts<'a>,
        options: &AlertOptions,
    ) -> Self {
        // Bonferroni's share, among the series that had a count in the last year.
        let year = seen.periods.saturating_sub(seen.calendar.frequency.year());
        let is_active =
            |series: &&Series| series.counts[year..].iter().any(|&count| count > Some(0.0));
        let share =
            options.false_alerts / seen.series.iter().filter(is_active).count().max(1) as f64;
        let scale = options.false_alerts / AlertOptions::default().false_alerts;
        Self {
            seen,
            completed,
            known,
            forecasts,
            innovations: Innovations::new(RUN, options.seed),
            level: share.min(MAX_LEVEL * scale).min(0.25),
            scale,
            min_excess: options.min_excess,
        }
    }

    /// The alert of a series in a period, if any, and whether it is large enough to act on.
    pub fn examine(
        &mut self,
        place: usize,
        period: usize,
    ) -> Result<Option<(Alert, bool)>, Cancelled> {
        let Some(count) = self
            .count(place, period)
            .filter(|_| self.is_comparable(place, period, period))
        else {
            return Ok(None);
        };
        let finding = match self.arrival(place, period) {
            _ if count == 0.0 => self.stop(place, period)?,
            Some(arrival) => Some(arrival),
            None => match self.surge(place, period)? {
                None => self.drop(place, period)?,
                surge => surge,
            },
        };
        let (series, calendar) = (&self.seen.series[place], self.seen.calendar);
        Ok(finding.map(|finding| {
            let is_large = finding.excess.abs() >= self.min_size(place, finding.kind);
            let alert = Alert {
                series: series.name.clone(),
                period: calendar.period(period),
                count,
                expected: finding.expected,
                kind: finding.kind,
                since: calendar.period(finding.since),
                p: finding.p,
                partial: self.is_partial(period),
                excess: (1e4 * finding.excess).round() / 1e4,
                id: String::new(),
                provisional: self.completed.reported(calendar.period(period)) < 1.0,
            };
            (alert, is_large)
        }))
    }

    fn min_size(&self, place: usize, kind: AlertKind) -> f64 {
        // Rates and scores have no natural unit.
        let is_whole = self.seen.series[place]
            .counts
            .iter()
            .flatten()
            .all(|count| count.fract() == 0.0);
        self.min_excess.unwrap_or(match kind {
            _ if !is_whole => 0.0,
            AlertKind::New | AlertKind::Returned => MIN_ARRIVAL,
            AlertKind::Surge | AlertKind::Drop | AlertKind::Stopped => MIN_EXCESS,
        })
    }

    /// Whether a period is running, or so little of it is reported that only its count so far tells.
    fn is_partial(&self, period: usize) -> bool {
        period >= self.known.origin
            || self.completed.reported(self.seen.calendar.period(period)) < MIN_REPORTED
    }

    /// Whether a low count in a period can be an alert, and is no matter of collection.
    fn can_be_low(&self, period: usize) -> bool {
        !self.is_partial(period) && !self.known.provisional[period] && !self.known.is_closed(period)
    }

    fn count(&self, place: usize, period: usize) -> Option<f64> {
        let panel = if self.is_partial(period) {
            self.seen
        } else {
            self.known.panel
        };
        panel.series[place].counts[period]
            .filter(|_| period >= self.known.origin || !self.known.is_lost(period))
    }

    /// Whether no source has joined or left between a forecast's origin and a period.
    fn is_comparable(&self, place: usize, origin: usize, period: usize) -> bool {
        let mut breaks = self.known.breaks(&self.seen.series[place]);
        breaks.all(|(start, _)| start > period || start + AFTER_BREAK <= origin)
    }

    /// The run of periods up to this one whose counts are all extreme under the forecast from
    /// before the first of them. `tail_chance` takes that origin, and says how extreme a count is.
    fn run(
        &mut self,
        place: usize,
        period: usize,
        kind: AlertKind,
        counts: &dyn Fn(usize) -> Option<f64>,
        tail_chance: &impl Fn(usize, &Distribution, f64) -> Option<f64>,
    ) -> Result<Option<Finding>, Cancelled> {
        for since in period.saturating_sub(RUN - 1)..=period {
            let counts: Option<Vec<f64>> = (since..=period).map(counts).collect();
            let Some(counts) = counts.filter(|_| self.is_comparable(place, since, period)) else {
                continue;
            };
            let Some(prediction) = self.forecasts.from(since, place)? else {
                continue;
            };
            let chances = prediction
                .periods
                .iter()
                .zip(&counts)
                .map(|(forecast, &count)| tail_chance(since, forecast, count));
            if let Some(chances) = chances.collect::<Option<Vec<f64>>>() {
                let expected = prediction.periods[period - since].median();
                return Ok(Some(Finding {
                    kind,
                    since,
                    expected,
                    excess: counts[period - since] - expected,
                    p: chances.last().copied(),
                }));
            }
        }
        Ok(None)
    }
}
