//! What kind of series each one is, and whether there is anything in it to forecast.

use malcast_progress::Progress;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::delay::Completed;
use crate::forecast::largest_first;
use crate::models::{Model, Smoothing, filled};
use crate::prepare::{LogSeries, PanelAtOrigin, season, without_spikes};
use crate::stats::{autocorrelations, mean, t_statistic};
use crate::summary::logs;
use crate::{Error, Frequency, Panel, Series, Summary, blend};

/// The steps ahead on which forecasts are compared.
const STEPS: usize = 4;
/// The most origins at which they are, and the periods between those.
const ORIGINS: usize = 48;
const STRIDE: usize = 2;
/// The fewest origins that give a verdict, and the fewest periods before one.
const MIN_ORIGINS: usize = 6;
const MIN_HISTORY: usize = 12;
/// A gain counts from this size, and from this t statistic. Neighbouring origins share half of
/// their periods, so that the statistic has to be well above the usual 2.
const MIN_GAIN: f64 = 0.05;
const MIN_T: f64 = 2.7;

/// A seasonal pattern in a series.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Seasonality {
    /// `weekly` or `yearly`.
    pub cycle: String,
    /// The count at its peak over that at its trough; 1 if no seasonal pattern stands out from the noise.
    pub swing: f64,
}

/// One series, described.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// Its statistics and variance ratios.
    #[serde(flatten)]
    pub summary: Summary,
    /// The autocorrelations of `log(1 + count)` from lag 1 on; none for a constant series.
    pub autocorrelation: Vec<f64>,
    /// Each cycle that the series is long enough to show.
    pub seasonality: Vec<Seasonality>,
    /// The share of its recent level's error that the series' own models save in a backtest.
    pub gain: Option<f64>,
    /// Whether that gain is more than chance; `None` if the series is too short to tell.
    pub predictable: Option<bool>,
    /// The answer in one sentence.
    pub verdict: String,
    /// What the series count, such as `events`, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counted: Option<String>,
}

/// Describes each series that has a value, largest first.
pub fn diagnose(panel: &Panel, progress: &Progress) -> Result<Vec<Diagnosis>, Error> {
    panel.check()?;
    let panel = &*Completed::new(panel).panel;
    let known = PanelAtOrigin::new(panel, panel.complete());
    progress.stage("Diagnosing", panel.series.len() as u64);
    let diagnoses = largest_first(&known).into_par_iter().map(|place| {
        let diagnosis = diagnose_series(panel, &known, &panel.series[place]);
        progress.advance(1).map(|()| diagnosis)
    });
    Ok(diagnoses
        .collect::<Result<Vec<_>, _>>()?
        .into_iter()
        .flatten()
        .collect())
}

fn diagnose_series(panel: &Panel, known: &PanelAtOrigin, series: &Series) -> Option<Diagnosis> {
    let (summary, counts) = Summary::new(known, series).filter(|_| !panel.hides(series))?;
    let frequency = summary.frequency;
    let mut log_series = LogSeries::new(known, series, 0);
    let (gain, predictable) = compare_with_level(&log_series, frequency).unzip();
    let seasonality: Vec<Seasonality> = season::swings(&mut log_series, frequency)
        .map(|(cycle, swing)| Seasonality {
            cycle: cycle.into(),
            swing,
        })
        .collect();
    let autocorrelation = autocorrelations(
        &logs(&counts),
        frequency.season().max(14).min(counts.len() / 2),
    );
    let season = seasonality
        .iter()
        .filter(|season| season.swing > 1.0)
        .max_by(|a, b| a.swing.total_cmp(&b.swing));
    let verdict = match (gain, predictable) {
        _ if summary.periods >= MIN_HISTORY && summary.deviation == 0.0 => {
            "No: the series is constant.".into()
        }
        (Some(gain), Some(true)) => {
            let cause = season.map_or("trend or fading bursts".into(), |season| {
                format!("{} seasonality", season.cycle)
            });
            format!(
                "Yes: modelling its {cause} lowers the error by {:.0}%.",
                100.0 * gain
            )
        }
        (Some(gain), _) if gain >= MIN_GAIN => format!(
            "Perhaps: a model lowered the error by {:.0}% in a backtest, but that may be chance.",
            100.0 * gain
        ),
        (Some(_), _) => {
            "No: no model was clearly better than its recent level in a backtest.".into()
        }
        (None, _) => format!(
            "Too early to say: it has only {} of history.",
            frequency.count(log_series.observed())
        ),
    };
    Some(Diagnosis {
        counted: panel.counted.clone(),
        summary,
        autocorrelation,
        seasonality,
        gain,
        predictable,
        verdict,
    })
}

/// Backtests the series' own models against its smoothed level: the gain, and whether it counts.
fn compare_with_level(log_series: &LogSeries, frequency: Frequency) -> Option<(f64, bool)> {
    let origins = (MIN_HISTORY..=log_series.logs.len().checked_sub(STEPS)?)
        .rev()
        .step_by(STRIDE)
        .take(ORIGINS);
    let (mut level_errors, mut savings) = (Vec::new(), Vec::new());
    for origin in origins {
        let actuals = &log_series.logs[origin..origin + STEPS];
        if actuals.iter().all(|actual| actual.is_nan()) {
            continue;
        }
        let error = |path: Vec<f64>| {
            mean(
                actuals
                    .iter()
                    .zip(path)
                    .map(|(actual, median)| (actual - median.max(0.0)).abs())
                    .filter(|error| !error.is_nan()),
            )
        };
        let mut past = LogSeries {
            logs: log_series.logs[..origin].to_vec(),
            effects: vec![0.0; origin + STEPS],
            open: Vec::new(),
        };
        let values = filled(&without_spikes(&past.logs));
        let level_error = error(Smoothing::fit_level(&values).path(&values, STEPS));
        season::add_effects(std::slice::from_mut(&mut past), frequency);
        level_errors.push(level_error);
        savings.push(level_error - error(blend::own_medians(&past)));
    }
    let gain = mean(savings.iter().copied()) / mean(level_errors).max(1e-3);
    (savings.len() >= MIN_ORIGINS)
        .then(|| (gain, gain >= MIN_GAIN && t_statistic(&savings) >= MIN_T))
}
