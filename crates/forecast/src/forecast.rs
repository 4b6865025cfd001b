//! The forecast of a whole panel.

use malcast_progress::{Cancelled, Progress};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::comparison::drivers;
use crate::delay::{Completed, still_to_come};
use crate::distribution::mix;
use crate::predict::Prediction;
use crate::prepare::PanelAtOrigin;
use crate::quantiles::SHORT;
use crate::running::Running;
use crate::stats::tail;
use crate::totals::Innovations;
use crate::{
    Break, Comparison, Driver, Error, Frequency, Freshness, LatePeriod, Method, Outage, Panel,
    Period, Role, Series, Settings, Step, TrackRecord,
};

/// The latest periods whose counts rank series by size.
const SIZE_PERIODS: usize = 12;

/// One series' past and future.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SeriesForecast {
    /// Its name.
    pub series: String,
    /// The model that was fitted, such as `blend` or `3-4-1 relu Adamax`.
    pub model: String,
    /// The factors that act on it, as `name (lag 2)`.
    pub factors: Vec<String>,
    /// Why its forecast deserves more doubt than usual.
    pub note: Option<String>,
    /// Its count so far in the last complete period.
    pub last: Option<f64>,
    /// Its forecast beside its recent level and last year's.
    #[serde(flatten)]
    pub comparison: Comparison,
    /// Its count so far in the partial period.
    pub partial: Option<f64>,
    /// One per period ahead; the first is the partial period, if there is one.
    pub steps: Vec<Step>,
    /// How its recorded forecasts have done, if any can be checked.
    pub track_record: Option<TrackRecord>,
    /// The estimated final counts of the past periods whose rows are still arriving.
    pub estimates: Vec<Step>,
    /// One per complete period; `None` is missing, as in an outage.
    pub history: Vec<Option<f64>>,
    /// What it is to the other series.
    #[serde(default)]
    pub role: Role,
}

/// Forecasts for all series, largest first, with the history that they rest on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Forecast {
    /// The length of a period.
    pub frequency: Frequency,
    /// The method.
    pub method: Method,
    /// The periods ahead.
    pub horizon: usize,
    /// Whether each step is the sum of the periods up to its own.
    pub cumulative: bool,
    /// Whether a table of the steps has the series' `estimates` before them.
    #[serde(skip)]
    pub lists_estimates: bool,
    /// The count that each step's `chance` is of exceeding.
    pub above: Option<f64>,
    /// Where the counts end.
    #[serde(flatten)]
    pub freshness: Freshness,
    /// The series that account for most of the change, largest first.
    pub drivers: Vec<Driver>,
    /// The series.
    pub series: Vec<SeriesForecast>,
    /// The series that have no value in any complete period, and so no forecast.
    pub skipped: Vec<String>,
    /// The period that is still running, which was left out of the fit.
    pub partial: Option<Period>,
    /// Periods whose counts will still rise, since samples wait for names or rows arrive late.
    pub provisional: Vec<Period>,
    /// The periods whose rows arrive late.
    pub late: Vec<LatePeriod>,
    /// The periods ahead that hold a closed day.
    pub closures: Vec<Period>,
    /// Declared and detected gaps in collection.
    pub outages: Vec<Outage>,
    /// Where sources joined or left.
    pub breaks: Vec<Break>,
    /// The complete periods.
    pub periods: Vec<Period>,
    /// What the series count, such as `events`, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counted: Option<String>,
}

impl Forecast {
    /// The provisional periods whose samples wait for names, and whose rows are not late.
    pub fn waiting_for_names(&self) -> impl DoubleEndedIterator<Item = Period> {
        let is_late = |period: &Period| self.late.iter().any(|late| late.period == *period);
        self.provisional
            .iter()
            .copied()
            .filter(move |period| !is_late(period))
    }

    /// The series that stands for the others: the total, or else the largest.
    pub fn main_series(&self) -> Option<&SeriesForecast> {
        let total = self.series.iter().find(|series| series.role == Role::Total);
        total.or(self.series.first())
    }

    /// The step that is compared with the past: the first period, or the total of all.
    pub fn headline(&self) -> usize {
        if self.cumulative { self.horizon - 1 } else { 0 }
    }
}

/// Forecasts every series for the periods after the last complete one.
pub fn forecast(
    panel: &Panel,
    settings: &Settings,
    progress: &Progress,
) -> Result<Forecast, Error> {
    settings.check(panel)?;
    let completed = Completed::new(panel);
    let known = PanelAtOrigin::new(&completed.panel, panel.complete());
    progress.stage("Forecasting", panel.series.len() as u64);
    let mut predictions = settings.predict(&known, progress)?;
    use_running_period(&known, panel, settings, &mut predictions, progress)?;
    if settings.cumulative {
        let innovations = Innovations::new(settings.horizon, settings.seed);
        predictions
            .par_iter_mut()
            .flatten()
            .try_for_each(|prediction| {
                prediction.periods = innovations.totals(&prediction.periods, prediction.gain);
                progress.check()
            })?;
    }
    let (mut series, mut skipped) = (Vec::new(), Vec::new());
    for place in largest_first(&known) {
        let seen = &panel.series[place];
        match predictions[place].take() {
            _ if panel.hides(seen) => {}
            Some(prediction) => series.push(describe(
                &known, &completed, place, seen, prediction, settings,
            )),
            None => skipped.push(seen.name.clone()),
        }
    }
    let period = |period: usize| panel.calendar.period(period);
    let ahead = known.origin..known.origin + settings.horizon;
    // The last complete period stays, since the forecast is shown beside it.
    let hidden = panel.hidden().min(known.origin.saturating_sub(1));
    for series in &mut series {
        series.history.drain(..hidden);
    }
    let (mut breaks, mut outages) = (panel.breaks.clone(), known.outages.clone());
    breaks.retain(|event| event.period >= period(hidden));
    outages.retain(|outage| outage.last >= period(hidden));
    let mut forecast = Forecast {
        counted: panel.counted.clone(),
        frequency: panel.calendar.frequency,
        method: settings.method,
        horizon: settings.horizon,
        cumulative: settings.cumulative,
        lists_estimates: false,
        above: settings.above,
        freshness: Freshness::of(panel),
        drivers: Vec::new(),
        series,
        skipped,
        partial: panel.partial.then(|| period(known.origin)),
        provisional: completed.provisional(&known),
        late: completed.late.clone(),
        closures: ahead
            .filter(|&period| known.closures.share(period) > 0.0)
            .map(period)
            .collect(),
        breaks,
        periods: (hidden..known.origin).map(period).collect(),
        outages,
    };
    if !panel.mixes_kinds() {
        forecast.drivers = drivers(&forecast.series, forecast.headline());
    }
    Ok(forecast)
}

/// Updates the first period by what has been counted of it. The later ones move toward a forecast
/// that takes its estimate for its count, by the share of it that has passed.
fn use_running_period(
    known: &PanelAtOrigin,
    seen: &Panel,
    settings: &Settings,
    predictions: &mut [Option<Prediction>],
    progress: &Progress,
) -> Result<(), Cancelled> {
    let panel = known.panel;
    if !panel.partial {
        return Ok(());
    }
    let update = |((prediction, series), seen): ((&mut Option<Prediction>, &Series), &Series)| {
        let prediction = prediction.as_mut()?;
        let by_days = settings.method == Method::Blend && prediction.factors.is_empty();
        let running = Running::new(known, series, seen, prediction, by_days);
        prediction.periods[0] = running.distribution;
        Some(running).filter(|running| running.passed > 0.01)
    };
    let running: Vec<Option<Running>> = predictions
        .par_iter_mut()
        .zip(&panel.series)
        .zip(&seen.series)
        .map(update)
        .collect();
    if settings.horizon == 1 || running.iter().all(Option::is_none) {
        return Ok(());
    }
    let mut finished = Panel {
        partial: false,
        ..panel.clone()
    };
    for (series, running) in finished.series.iter_mut().zip(&running) {
        series.counts[known.origin] = running.map(|running| running.distribution.median());
    }
    let later = Settings {
        horizon: settings.horizon - 1,
        cumulative: false,
        ..settings.clone()
    };
    let later = later.predict(
        &PanelAtOrigin::new(&finished, finished.periods),
        &progress.muted(),
    )?;
    for ((prediction, later), running) in predictions.iter_mut().zip(later).zip(running) {
        if let (Some(prediction), Some(later), Some(running)) = (prediction, later, running) {
            let share = running.passed;
            for (period, later) in prediction.periods[1..].iter_mut().zip(later.periods) {
                *period = period.with(0.0, mix(period.logs(), later.logs(), share));
            }
        }
    }
    Ok(())
}

/// The places of a panel's series: by their latest counts, then by all their counts, then by name.
pub(crate) fn largest_first(known: &PanelAtOrigin) -> Vec<usize> {
    let series = &known.panel.series;
    let size = |series: &Series| {
        let counts = &series.counts[..known.origin];
        [tail(counts, SIZE_PERIODS), counts].map(|counts| counts.iter().flatten().sum::<f64>())
    };
    let sizes: Vec<[f64; 2]> = series.iter().map(size).collect();
    let mut places: Vec<usize> = (0..series.len()).collect();
    places.sort_by(|&a, &b| {
        let by_size = sizes[b][0]
            .total_cmp(&sizes[a][0])
            .then(sizes[b][1].total_cmp(&sizes[a][1]));
        by_size.then_with(|| series[a].name.cmp(&series[b].name))
    });
    places
}

fn describe(
    known: &PanelAtOrigin,
    completed: &Completed,
    place: usize,
    seen: &Series,
    prediction: Prediction,
    settings: &Settings,
) -> SeriesForecast {
    let calendar = known.panel.calendar;
    let (history, estimated) = (known.counts(seen), known.counts(&known.panel.series[place]));
    let step = |(period, distribution)| Step::new(calendar.period(period), distribution, settings);
    let steps: Vec<Step> = (known.origin..)
        .zip(&prediction.periods)
        .map(step)
        .collect();
    let estimate = |late: &LatePeriod| {
        let period = calendar.index(late.period)?;
        let (count, estimate) = history.get(period)?.zip(estimated[period])?;
        let distribution =
            prediction.periods[0].with(count, still_to_come(count, estimate).map(f64::ln_1p));
        Some(Step::new(late.period, &distribution, settings))
    };
    let summed = if settings.cumulative {
        settings.horizon
    } else {
        1
    };
    let short = || {
        format!(
            "short history ({}), so the interval is wide",
            calendar.frequency.count(prediction.observed)
        )
    };
    SeriesForecast {
        series: seen.name.clone(),
        note: (prediction.observed < SHORT).then(short),
        last: history.last().copied().flatten(),
        comparison: Comparison::new(
            &estimated,
            calendar.frequency,
            summed,
            steps[summed - 1].forecast,
        ),
        partial: seen.counts.get(known.origin).copied().flatten(),
        steps,
        estimates: completed.late.iter().filter_map(estimate).collect(),
        history,
        role: seen.role,
        track_record: None,
        model: prediction.model,
        factors: prediction.factors,
    }
}
