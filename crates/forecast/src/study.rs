//! The published study, "An efficient neural network model for time series forecasting of
//! malware", with the network chosen and the scaler fitted on the training part alone.

use malcast_progress::{Cancelled, Progress};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::forecast::largest_first;
use crate::models::{MIN_NETWORK_PERIODS, filled, training_part};
use crate::network::{Fitted, choose};
use crate::prepare::PanelAtOrigin;
use crate::stats::{differences, mean, smape_term};
use crate::summary::logs;
use crate::{Architecture, Calendar, Error, Frequency, Grid, Panel, Period, Summary};

/// The errors of forecasts one period ahead.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Errors {
    /// The root mean squared error.
    pub rmse: f64,
    /// The symmetric mean absolute error, from 0 to 2.
    pub smape: f64,
}

/// The errors on the training or the test part.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// The periods scored.
    pub periods: usize,
    /// The network's, on scaled differences, as the study reports them. These flatter.
    pub scaled: Errors,
    /// The network's, on counts.
    pub counts: Errors,
    /// The naive forecast's, on scaled differences.
    pub naive_scaled: Errors,
    /// The naive forecast's, on counts.
    pub naive: Errors,
}

/// One period in the study's figures.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// The period.
    pub period: Period,
    /// Its count.
    pub count: Option<f64>,
    /// The scaled difference of logarithms; none for the first period.
    pub transformed: Option<f64>,
    /// The network's forecast of the count, from the periods before.
    pub fitted: Option<f64>,
    /// Its forecast of the transformed value.
    pub fitted_transformed: Option<f64>,
}

/// The study of one series.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SeriesStudy {
    /// Its rows of the descriptive and the variance-ratio tables.
    #[serde(flatten)]
    pub summary: Summary,
    /// The chosen network.
    pub network: Architecture,
    /// The first period of the test part.
    pub test_from: Period,
    /// The errors on the first 70%.
    pub training: Part,
    /// The errors on the last 30%.
    pub test: Part,
    /// The series, the transformed series and the fitted values.
    pub points: Vec<Point>,
}

/// The study of a panel.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Study {
    /// The length of a period.
    pub frequency: Frequency,
    /// The networks trained to choose each series' own.
    pub fits: usize,
    /// The series, largest first.
    pub series: Vec<SeriesStudy>,
    /// The series too short for a network.
    pub skipped: Vec<String>,
}

/// Runs the study on each series that is long enough.
pub fn study(panel: &Panel, grid: &Grid, seed: u64, progress: &Progress) -> Result<Study, Error> {
    grid.check()?;
    panel.check()?;
    let known = PanelAtOrigin::new(panel, panel.complete());
    let (mut long, mut skipped, mut longest) = (Vec::new(), Vec::new(), 0);
    for series in largest_first(&known)
        .into_iter()
        .map(|place| &panel.series[place])
    {
        let summary = Summary::new(&known, series);
        longest = longest.max(summary.as_ref().map_or(0, |(summary, _)| summary.periods));
        match summary.filter(|(summary, _)| summary.periods >= MIN_NETWORK_PERIODS) {
            Some(summary) => long.push(summary),
            None => skipped.push(series.name.clone()),
        }
    }
    let frequency = panel.calendar.frequency;
    if long.is_empty() {
        return Err(Error::TooShort {
            job: "the study",
            needed: frequency.count(MIN_NETWORK_PERIODS),
            found: longest,
        });
    }
    progress.stage("Searching the grid", long.len() as u64);
    let studied = long
        .into_par_iter()
        .map(|(summary, counts)| study_series(summary, &counts, grid, seed, progress));
    Ok(Study {
        frequency,
        fits: grid.fits(),
        series: studied.collect::<Result<_, _>>()?,
        skipped,
    })
}

fn study_series(
    summary: Summary,
    counts: &[Option<f64>],
    grid: &Grid,
    seed: u64,
    progress: &Progress,
) -> Result<SeriesStudy, Cancelled> {
    let logs = filled(&logs(counts));
    let changes = differences(&logs);
    let split = training_part(counts.len());
    let training = &changes[..split - 1];
    let network = Fitted::new(
        training,
        choose(training, grid, seed, progress)?,
        grid,
        seed,
        progress,
    )?;
    progress.advance(1)?;

    let calendar = Calendar::new(summary.frequency, summary.first);
    let point = |time: usize| {
        let expected =
            (time > network.architecture.lags).then(|| network.next(&changes[..time - 1]));
        Point {
            period: calendar.period(time),
            count: counts[time],
            transformed: (time > 0 && counts[time].is_some())
                .then(|| network.scaler.scale(changes[time - 1])),
            fitted: expected.map(|change| (logs[time - 1] + change).exp_m1().max(0.0)),
            fitted_transformed: expected.map(|change| network.scaler.scale(change)),
        }
    };
    let points: Vec<Point> = (0..counts.len()).map(point).collect();
    let part = |times: std::ops::Range<usize>| {
        let scored: Vec<usize> = times
            .filter(|&time| counts[time].is_some() && points[time].fitted.is_some())
            .collect();
        let errors = |pair: &dyn Fn(usize) -> (Option<f64>, Option<f64>)| {
            Errors::of(
                &scored
                    .iter()
                    .map(|&time| pair(time))
                    .filter_map(|(actual, forecast)| actual.zip(forecast))
                    .collect::<Vec<_>>(),
            )
        };
        Part {
            periods: scored.len(),
            scaled: errors(&|time| (points[time].transformed, points[time].fitted_transformed)),
            counts: errors(&|time| (counts[time], points[time].fitted)),
            naive_scaled: errors(&|time| {
                (points[time].transformed, Some(network.scaler.scale(0.0)))
            }),
            naive: errors(&|time| {
                (
                    counts[time],
                    counts[..time].iter().rev().find_map(|count| *count),
                )
            }),
        }
    };
    Ok(SeriesStudy {
        summary,
        network: network.architecture,
        test_from: calendar.period(split),
        training: part(0..split),
        test: part(split..counts.len()),
        points,
    })
}

impl Errors {
    /// The errors of pairs of an actual value and its forecast.
    fn of(pairs: &[(f64, f64)]) -> Self {
        Self {
            rmse: mean(
                pairs
                    .iter()
                    .map(|(actual, forecast)| (actual - forecast).powi(2)),
            )
            .sqrt(),
            smape: mean(
                pairs
                    .iter()
                    .map(|&(actual, forecast)| smape_term(actual, forecast)),
            ),
        }
    }
}
