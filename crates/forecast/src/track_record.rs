//! Forecasts that were really issued, beside the counts that came.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::stats::{mean, tail};
use crate::{Checked, Forecast, Period, Step};

/// The latest periods whose forecasts are listed.
const LISTED: usize = 8;

/// What was said of one series and period.
#[derive(Debug, Clone, PartialEq)]
pub struct Issued {
    /// The series' name.
    pub series: String,
    /// The day on which it was said.
    pub issued: Period,
    /// The forecast.
    pub step: Step,
}

/// How a series' issued forecasts have done.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TrackRecord {
    /// The forecasts that can be checked.
    pub cases: usize,
    /// Their medians' mean absolute error.
    pub mae: f64,
    /// The share of outcomes in the 80% interval.
    pub cover_80: f64,
    /// The share in the 95% interval.
    pub cover_95: f64,
    /// The last forecast of each of the latest periods.
    pub latest: Vec<Checked>,
}

impl Forecast {
    /// Gives each series the track record of these forecasts. One counts once its period's count is
    /// final, and only if it was issued by the period's first day: a later one had seen a part.
    pub fn add_track_records(&mut self, mut issued: Vec<Issued>) {
        issued.retain(|one| {
            one.issued <= one.step.period && !self.provisional.contains(&one.step.period)
        });
        issued.sort_by_key(|one| (one.step.period, one.issued));
        let mut by_series: HashMap<String, Vec<Step>> = HashMap::new();
        for one in issued {
            by_series.entry(one.series).or_default().push(one.step);
        }
        for series in &mut self.series {
            let outcome = |step: Step| {
                Some((
                    series.history[self.periods.binary_search(&step.period).ok()?]?,
                    step,
                ))
            };
            let steps = by_series.remove(&series.series).unwrap_or_default();
            let cases: Vec<(f64, Step)> = steps.into_iter().filter_map(outcome).collect();
            let over_cases = |term: fn(f64, &Step) -> f64| {
                mean(cases.iter().map(|(actual, step)| term(*actual, step)))
            };
            let by_period = cases.chunk_by(|one, next| one.1.period == next.1.period);
            let last: Vec<_> = by_period.filter_map(<[_]>::last).collect();
            let checked = |(actual, step): &&(f64, Step)| Checked {
                step: step.clone(),
                actual: Some(*actual),
            };
            series.track_record = (!cases.is_empty()).then(|| TrackRecord {
                cases: cases.len(),
                mae: over_cases(|actual, step| (actual - step.forecast).abs()),
                cover_80: over_cases(|actual, step| {
                    (step.lo_80..=step.hi_80).contains(&actual).into()
                }),
                cover_95: over_cases(|actual, step| {
                    (step.lo_95..=step.hi_95).contains(&actual).into()
                }),
                latest: tail(&last, LISTED).iter().map(checked).collect(),
            });
        }
    }
}
