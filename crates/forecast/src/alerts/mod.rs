//! Series whose latest counts depart from their forecasts.

mod forecasts;
mod rules;
mod state;

use std::collections::HashMap;

use malcast_progress::Progress;
use serde::{Deserialize, Serialize};

use crate::delay::Completed;
use crate::prepare::PanelAtOrigin;
use crate::{Error, Frequency, Freshness, Outage, Panel, Period};
use forecasts::{Forecasts, MIN_HISTORY};
use rules::{Detector, MAX_SILENCE, MIN_REPORTED};
pub use state::AlertState;

/// The most periods in a row that one forecast judges. After them, a new level is the normal one.
const RUN: usize = 3;

/// What happened.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum AlertKind {
    /// The count is far above the forecast
    Surge,
    /// The series has its first count ever
    New,
    /// The series has a count after a long silence
    Returned,
    /// The count has been zero for longer than chance explains
    Stopped,
    /// The count is far below the forecast
    Drop,
}

impl AlertKind {
    /// Every kind.
    pub const ALL: [Self; 5] = [
        Self::Surge,
        Self::New,
        Self::Returned,
        Self::Stopped,
        Self::Drop,
    ];

    /// Its name in output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Surge => "surge",
            Self::New => "new",
            Self::Returned => "returned",
            Self::Stopped => "stopped",
            Self::Drop => "drop",
        }
    }

    /// Whether the count is higher than expected.
    pub fn is_rise(self) -> bool {
        !matches!(self, Self::Stopped | Self::Drop)
    }
}

/// A series' departure from its forecast in one period.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Alert {
    /// The series' name.
    pub series: String,
    /// The period.
    pub period: Period,
    /// Its count.
    pub count: f64,
    /// The median that was forecast for the whole period.
    pub expected: f64,
    /// What happened.
    pub kind: AlertKind,
    /// The first period of the episode.
    pub since: Period,
    /// The chance of such a count, or of so long a silence, under the forecast.
    pub p: Option<f64>,
    /// Whether counting goes on, so that the count can only rise.
    pub partial: bool,
    /// The count less the expected one. A running period counts as what it will very likely reach,
    /// and a silence or an arrival is summed since it began.
    pub excess: f64,
    /// The episode's name, which all its alerts share.
    pub id: String,
    /// Whether the period's rows are still arriving. Unless it is partial, `count` is an estimate.
    pub provisional: bool,
}

/// Which periods to examine, and which alerts to give.
#[derive(Debug, Clone, PartialEq)]
pub struct AlertOptions {
    /// The latest complete periods to examine. A partial one is examined too.
    pub last: usize,
    /// The false alerts to accept in a period, over all steady series together.
    pub false_alerts: f64,
    /// The least excess or shortfall that is reported. By default 10, and 3 for an arrival.
    pub min_excess: Option<f64>,
    /// The kinds that are reported.
    pub kinds: Vec<AlertKind>,
    /// Seeds the forecasts.
    pub seed: u64,
}

impl Default for AlertOptions {
    fn default() -> Self {
        Self {
            last: 1,
            false_alerts: 0.3,
            min_excess: None,
            kinds: AlertKind::ALL.to_vec(),
            seed: 0,
        }
    }
}

impl AlertOptions {
    fn check(&self) -> Result<(), Error> {
        if self.last == 0 {
            return Err(Error::setting("last", 0, "1 or more"));
        }
        if !(self.false_alerts > 0.0 && self.false_alerts.is_finite()) {
            return Err(Error::setting("false-alerts", self.false_alerts, "above 0"));
        }
        match self
            .min_excess
            .filter(|excess| !(0.0..f64::INFINITY).contains(excess))
        {
            Some(excess) => Err(Error::setting("min-excess", excess, "a count, from 0 up")),
            None => Ok(()),
        }
    }
}

/// The alerts of a panel.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Alerts {
    /// The length of a period.
    pub frequency: Frequency,
    /// The first period examined.
    pub first: Period,
    /// The last.
    pub last: Period,
    /// The number of series in the input.
    pub series: usize,
    /// The alerts, by the size of their excess or shortfall.
    pub alerts: Vec<Alert>,
    /// The number of alerts that were left out as too small.
    pub too_small: usize,
    /// The number of episodes that were left out as told before; `None` without a state.
    pub told_before: Option<usize>,
    /// The series with a recent count but too little history to tell a surge, drop or stop.
    pub too_short: Vec<String>,
    /// Whether the input as a whole is too short to tell.
    pub all_too_short: bool,
    /// Where the counts end.
    #[serde(flatten)]
    pub freshness: Freshness,
    /// Periods whose counts will still rise, since samples wait for names or rows arrive late.
    pub provisional: Vec<Period>,
    /// Declared and detected gaps in collection.
    pub outages: Vec<Outage>,
    /// What the series count, such as `events`, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counted: Option<String>,
}

/// Finds the series that surge, drop, are new, have returned or have stopped. A panel without a
/// total gets one, which is reported where no single series accounts for most of its departure.
pub fn alerts(panel: &Panel, options: &AlertOptions, progress: &Progress) -> Result<Alerts, Error> {
    panel.check()?;
    options.check()?;
    let mut found = examine(panel, options, progress)?;
    if let Some(total) = panel.total() {
        let mut of_total = examine(&total, options, &progress.muted())?.alerts;
        of_total.retain(|total| {
            !found
                .alerts
                .iter()
                .any(|part| part.period == total.period && part.excess / total.excess > 0.5)
        });
        found.alerts.extend(of_total);
    }
    found
        .alerts
        .retain(|alert| options.kinds.contains(&alert.kind));
    found.alerts.sort_by(|a, b| {
        let by_size = b.excess.abs().total_cmp(&a.excess.abs());
        by_size
            .then(b.period.cmp(&a.period))
            .then_with(|| a.series.cmp(&b.series))
    });
    Ok(found)
}

/// The alerts of the panel's own series, in order of time.
fn examine(panel: &Panel, options: &AlertOptions, progress: &Progress) -> Result<Alerts, Error> {
    let completed = Completed::new(panel);
    let known = PanelAtOrigin::new(&completed.panel, panel.complete());
    let period = |period: usize| panel.calendar.period(period);
    let is_reported = |&index: &usize| completed.reported(period(index)) >= MIN_REPORTED;
    let reported = (0..known.origin)
        .rfind(is_reported)
        .map_or(0, |last| last + 1);
    let first = reported.saturating_sub(options.last);
    // An outage shows only once it is over, but no forecast may take it for a silence.
    let history = Panel {
        outages: known.outages.clone(),
        ..known.panel.clone()
    };
    let forecasts = Forecasts::new(&history, options.seed, progress);
    let mut detector = Detector::new(panel, &completed, &known, forecasts, options);
    progress.stage("Looking for alerts", (panel.periods - first) as u64);

    let (mut alerts, mut too_small) = (Vec::<Alert>::new(), 0);
    // For each series with an alert in the period before, its place among the alerts.
    let mut before: HashMap<usize, usize> = HashMap::new();
    for index in first..panel.periods {
        let mut now = HashMap::new();
        for place in 0..panel.series.len() {
            match detector.examine(place, index)? {
                Some((mut alert, true)) => {
                    let earlier = before.get(&place).map(|&at| &alerts[at]);
                    match earlier.filter(|earlier| earlier.kind.is_rise() == alert.kind.is_rise()) {
                        Some(earlier) => {
                            (alert.since, alert.id) = (earlier.since, earlier.id.clone())
                        }
                        None => {
                            alert.id =
                                format!("{}/{}/{}", alert.kind.name(), alert.since, alert.series)
                        }
                    }
                    now.insert(place, alerts.len());
                    alerts.push(alert);
                }
                Some((alert, false)) => {
                    too_small += usize::from(options.kinds.contains(&alert.kind))
                }
                None => {}
            }
        }
        before = now;
        detector
            .forecasts
            .forget_before(index.saturating_sub(2 * MAX_SILENCE));
        progress.advance(1)?;
    }
    let (last, mut too_short) = (panel.periods - 1, Vec::new());
    for (place, series) in panel.series.iter().enumerate() {
        if series.counts[first..]
            .iter()
            .any(|&count| count > Some(0.0))
            && detector.forecasts.of(last, place)?.is_none()
        {
            too_short.push(series.name.clone());
        }
    }
    Ok(Alerts {
        counted: panel.counted.clone(),
        frequency: panel.calendar.frequency,
        first: period(first),
        last: period(last),
        series: panel.series.len(),
        alerts,
        too_small,
        told_before: None,
        all_too_short: last < MIN_HISTORY || too_short.len() == panel.series.len(),
        too_short,
        freshness: Freshness::of(panel),
        provisional: completed.provisional(&known),
        outages: known.outages.clone(),
    })
}
