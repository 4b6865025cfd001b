//! The episodes that have been reported, so that a scheduled job reports each once.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Alert, Alerts};
use crate::{Calendar, Frequency, Panel, Period};

/// An episode is told again when a period is so many times as severe as the one that was told.
const MUCH_WORSE: f64 = 3.0;
/// The same for the period that was told, whose excess grows anyway while it is running.
const MUCH_WORSE_WITHIN: f64 = 10.0;
/// The most periods that a run examines because no earlier run did.
const MAX_CATCH_UP: i64 = 14;

/// Alerts of one series, in one direction, in periods that touch.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Episode {
    id: String,
    series: String,
    is_rise: bool,
    since: Period,
    last: Period,
    /// The period that was last told, with its severity then and the highest since.
    told: Period,
    told_severity: f64,
    peak_severity: f64,
}

/// What earlier runs have examined and told.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AlertState {
    /// The length of their periods.
    pub frequency: Frequency,
    /// The last period that they examined.
    examined: Option<Period>,
    episodes: Vec<Episode>,
}

/// The excess of a rise, and the factor by which a fall lies below its forecast.
fn severity(alert: &Alert) -> f64 {
    match alert.kind.is_rise() {
        true => alert.excess,
        false => (alert.expected + 1.0) / (alert.count + 1.0),
    }
}

impl AlertState {
    /// The state before the first run.
    pub fn new(frequency: Frequency) -> Self {
        Self {
            frequency,
            examined: None,
            episodes: Vec::new(),
        }
    }

    /// The complete periods of a panel that no run has finished with, which a missed run leaves.
    pub fn periods_due(&self, panel: &Panel) -> usize {
        let due = |examined| panel.complete() as i64 - panel.calendar.offset(examined);
        self.examined
            .map_or(0, |examined| due(examined).clamp(0, MAX_CATCH_UP) as usize)
    }

    /// Keeps the most severe alert of each episode that is new or much worse, and notes it as told.
    pub fn keep_unreported(&mut self, alerts: &mut Alerts) {
        let mut order: Vec<usize> = (0..alerts.alerts.len()).collect();
        order.sort_by_key(|&at| alerts.alerts[at].period);
        // For each episode of this run, its most severe alert.
        let mut worst = BTreeMap::new();
        for at in order {
            let episode = self.join(&mut alerts.alerts[at]);
            let held: &mut usize = worst.entry(episode).or_insert(at);
            if severity(&alerts.alerts[at]) > severity(&alerts.alerts[*held]) {
                *held = at;
            }
        }
        let mut unreported = Vec::new();
        for (&episode, &at) in &worst {
            let (episode, alert) = (&mut self.episodes[episode], &alerts.alerts[at]);
            let now = severity(alert);
            let bar = match alert.period == episode.told {
                true => MUCH_WORSE_WITHIN * episode.told_severity,
                false => MUCH_WORSE * episode.peak_severity,
            };
            if episode.told_severity == 0.0 || now > bar {
                (episode.told, episode.told_severity, episode.peak_severity) =
                    (alert.period, now, now);
                unreported.push(at);
            }
        }
        unreported.sort_unstable();
        alerts.told_before = Some(worst.len() - unreported.len());
        alerts.alerts = unreported
            .into_iter()
            .map(|at| alerts.alerts[at].clone())
            .collect();

        self.examined = self.examined.max(Some(alerts.last));
        let calendar = Calendar::new(self.frequency, alerts.first);
        self.episodes
            .retain(|episode| calendar.offset(episode.last) >= -(self.frequency.year() as i64));
    }

    /// The place of the episode that an alert continues or begins. The alert takes its id.
    fn join(&mut self, alert: &mut Alert) -> usize {
        let apart = |from: Period, to: Period| Calendar::new(self.frequency, from).offset(to);
        let continued = self.episodes.iter().position(|episode| {
            (episode.is_rise, &episode.series) == (alert.kind.is_rise(), &alert.series)
                && apart(episode.last, alert.since) <= 1
                && apart(alert.period, episode.since) <= 1
        });
        let place = continued.unwrap_or_else(|| {
            self.episodes.push(Episode {
                id: alert.id.clone(),
                series: alert.series.clone(),
                is_rise: alert.kind.is_rise(),
                since: alert.since,
                last: alert.period,
                told: alert.period,
                told_severity: 0.0,
                peak_severity: 0.0,
            });
            self.episodes.len() - 1
        });
        let episode = &mut self.episodes[place];
        (episode.since, episode.last) = (
            episode.since.min(alert.since),
            episode.last.max(alert.period),
        );
        if alert.period == episode.told {
            episode.peak_severity = episode.peak_severity.max(severity(alert));
        }
        (alert.id, alert.since) = (episode.id.clone(), episode.since);
        place
    }
}
