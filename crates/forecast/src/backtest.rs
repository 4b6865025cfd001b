//! Compares methods on periods that they did not see.

use malcast_progress::Progress;
use serde::{Deserialize, Serialize};

use crate::delay::Completed;
use crate::forecast::largest_first;
use crate::prepare::PanelAtOrigin;
use crate::quantiles::{MEDIAN, Quantiles, interval_score};
use crate::stats::{smape_term, t_statistic, tail};
use crate::{Error, Frequency, Method, Panel, Period, Settings, Step};

/// The fewest periods before an origin.
const MIN_HISTORY: usize = 8;
/// A series is scored if it had a count in so many periods before the origin. Forecasting zero
/// for a dead series is no skill, and would flatter every figure.
const ACTIVE_PERIODS: usize = 12;
const MAX_ORIGINS: usize = 1000;

/// Which methods to compare, and from where.
#[derive(Debug, Clone, PartialEq)]
pub struct BacktestPlan {
    /// The methods. The first is the one reported per series; naive is always added.
    pub methods: Vec<Method>,
    /// The most origins.
    pub origins: usize,
    /// The periods between origins. By default up to 4, or 3 days.
    pub step: Option<usize>,
}

impl Default for BacktestPlan {
    fn default() -> Self {
        Self {
            methods: Method::ALL.to_vec(),
            origins: 12,
            step: None,
        }
    }
}

/// Errors over many forecasts.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// The forecasts scored: one per series, origin and step.
    pub cases: usize,
    /// The weighted interval score of `log(1 + count)`. Lower is better.
    pub wis: f64,
    /// The median's mean absolute error, in counts.
    pub mae: f64,
    /// Its root mean squared error, in counts.
    pub rmse: f64,
    /// Its symmetric mean absolute error, from 0 to 2.
    pub smape: f64,
    /// The share of outcomes in the 80% interval.
    pub cover_80: f64,
    /// The share in the 95% interval.
    pub cover_95: f64,
    /// 1 less `wis` over the naive forecast's: above 0 beats it.
    pub skill: f64,
}

/// One method's errors over all series.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MethodScore {
    /// The method.
    pub method: Method,
    /// Whether it was given the factors.
    pub factors: bool,
    /// Its errors.
    #[serde(flatten)]
    pub score: Score,
}

/// A forecast beside what happened.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Checked {
    /// The forecast.
    #[serde(flatten)]
    pub step: Step,
    /// The count that came.
    pub actual: Option<f64>,
}

/// The first method's record on one series.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SeriesScore {
    /// The series' name.
    pub series: String,
    /// The errors.
    #[serde(flatten)]
    pub score: Score,
    /// The forecast from the latest origin; empty if the series was not scored there.
    pub last: Vec<Checked>,
}

/// What factors did for the first method that uses them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FactorVerdict {
    /// The share of the interval score that they took off; negative if they added to it.
    pub gain: f64,
    /// Whether the gain is at least 1%, and twice its standard error over the origins.
    pub helped: bool,
    /// The same in words.
    pub verdict: String,
}

/// The result of a backtest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Backtest {
    /// The length of a period.
    pub frequency: Frequency,
    /// The periods ahead of each origin.
    pub horizon: usize,
    /// The first unseen period of each round, in order.
    pub origins: Vec<Period>,
    /// The methods, best first.
    pub results: Vec<MethodScore>,
    /// Whether factors helped, if any were given.
    pub factors: Option<FactorVerdict>,
    /// The method that `series` describes.
    pub method: Method,
    /// Its record on each series that was scored, largest first.
    pub series: Vec<SeriesScore>,
    /// What the series count, such as `events`, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counted: Option<String>,
}

/// Sums of errors.
#[derive(Clone, Copy, Default)]
struct Tally {
    cases: usize,
    /// The sums behind `wis`, `mae`, `rmse`, `smape`, `cover_80` and `cover_95`.
    sums: [f64; 6],
}

impl Tally {
    fn add(&mut self, quantiles: &Quantiles, actual: f64) {
        let error = actual - quantiles[MEDIAN];
        let covers = |low: usize, high: usize| {
            f64::from((quantiles[low]..=quantiles[high]).contains(&actual))
        };
        let wis = interval_score(&quantiles.map(f64::ln_1p), actual.ln_1p());
        let terms = [
            wis,
            error.abs(),
            error * error,
            smape_term(actual, quantiles[MEDIAN]),
            covers(1, 3),
            covers(0, 4),
        ];
        self.sums
            .iter_mut()
            .zip(terms)
            .for_each(|(sum, term)| *sum += term);
        self.cases += 1;
    }

    /// The share of another's interval score that this one saves.
    fn gain_over(&self, other: &Self) -> f64 {
        if other.sums[0] > 0.0 {
            1.0 - self.sums[0] / other.sums[0]
        } else {
            0.0
        }
    }

    fn score(&self, naive: &Self) -> Score {
        let [wis, mae, squares, smape, cover_80, cover_95] =
            self.sums.map(|sum| sum / self.cases as f64);
        Score {
            cases: self.cases,
            wis,
            mae,
            rmse: squares.sqrt(),
            smape,
            cover_80,
            cover_95,
            skill: self.gain_over(naive),
        }
    }
}

/// One method, with or without factors, and its errors so far.
struct Candidate {
    settings: Settings,
    total: Tally,
    by_series: Vec<Tally>,
    /// The sum of interval scores from each origin.
    by_origin: Vec<f64>,
    latest: Vec<Vec<Checked>>,
}

impl Candidate {
    fn new(settings: Settings, series: usize) -> Self {
        Self {
            settings,
            total: Tally::default(),
            by_series: vec![Tally::default(); series],
            by_origin: Vec::new(),
            latest: Vec::new(),
        }
    }

    fn has_factors(&self) -> bool {
        !self.settings.factors.is_empty()
    }

    /// Forecasts from what was `known`, and scores against `truth`.
    fn evaluate(
        &mut self,
        known: &PanelAtOrigin,
        truth: &PanelAtOrigin,
        progress: &Progress,
    ) -> Result<(), Error> {
        let predictions = self.settings.predict(known, &progress.muted())?;
        let before = self.total.sums[0];
        self.latest = vec![Vec::new(); predictions.len()];
        for (place, (series, prediction)) in known.panel.series.iter().zip(predictions).enumerate()
        {
            let recent = tail(&series.counts[..known.origin], ACTIVE_PERIODS);
            let Some(prediction) =
                prediction.filter(|_| recent.iter().flatten().any(|&count| count > 0.0))
            else {
                continue;
            };
            for (period, distribution) in (known.origin..truth.origin).zip(&prediction.periods) {
                let step = Step::new(
                    known.panel.calendar.period(period),
                    distribution,
                    &self.settings,
                );
                let actual = truth.count(series, period);
                if let Some(actual) = actual {
                    self.total.add(&step.quantiles(), actual);
                    self.by_series[place].add(&step.quantiles(), actual);
                }
                self.latest[place].push(Checked { step, actual });
            }
        }
        self.by_origin.push(self.total.sums[0] - before);
        Ok(progress.advance(1)?)
    }
}

/// Forecasts from a run of past origins with each method of the plan, and scores the results.
/// The method of `settings` is not used.
pub fn backtest(
    panel: &Panel,
    settings: &Settings,
    plan: &BacktestPlan,
    progress: &Progress,
) -> Result<Backtest, Error> {
    settings.check(panel)?;
    let panel = &*Completed::new(panel).panel;
    let origins = origins(panel, settings.horizon, plan)?;
    let mut candidates = candidates(settings, plan, panel.series.len());
    let truth = PanelAtOrigin::new(panel, panel.complete());
    progress.stage("Backtesting", (origins.len() * candidates.len()) as u64);
    for &origin in &origins {
        let known = PanelAtOrigin::new(panel, origin);
        candidates
            .iter_mut()
            .try_for_each(|candidate| candidate.evaluate(&known, &truth, progress))?;
    }
    let naive = candidates
        .iter()
        .find(|candidate| candidate.settings.method == Method::Naive)
        .expect("naive always enters");
    if naive.total.cases == 0 {
        return Err(Error::NothingToScore);
    }
    let result = |candidate: &Candidate| MethodScore {
        method: candidate.settings.method,
        factors: candidate.has_factors(),
        score: candidate.total.score(&naive.total),
    };
    let mut results: Vec<MethodScore> = candidates.iter().map(result).collect();
    results.sort_by(|a, b| a.score.wis.total_cmp(&b.score.wis));
    let first = &candidates[0];
    let scored = largest_first(&truth)
        .into_iter()
        .filter(|&place| first.by_series[place].cases > 0 && !panel.hides(&panel.series[place]));
    let record = |place: usize| SeriesScore {
        series: panel.series[place].name.clone(),
        score: first.by_series[place].score(&naive.by_series[place]),
        last: first.latest[place].clone(),
    };
    Ok(Backtest {
        counted: panel.counted.clone(),
        frequency: panel.calendar.frequency,
        horizon: settings.horizon,
        origins: origins
            .iter()
            .map(|&origin| panel.calendar.period(origin))
            .collect(),
        results,
        factors: candidates
            .windows(2)
            .find(|pair| pair[0].has_factors())
            .map(|pair| compare_factors(&pair[0], &pair[1])),
        method: first.settings.method,
        series: scored.map(record).collect(),
    })
}

/// Evenly spaced origins, the last a horizon before the end, none in the first third or hidden.
fn origins(panel: &Panel, horizon: usize, plan: &BacktestPlan) -> Result<Vec<usize>, Error> {
    // Three days apart, origins fall on every weekday in turn.
    let usual = if panel.calendar.frequency == Frequency::Day {
        3
    } else {
        horizon.min(4)
    };
    let step = plan.step.unwrap_or(usual);
    Error::check_range("origins", plan.origins, MAX_ORIGINS)?;
    Error::check_range("step", step, MAX_ORIGINS)?;
    let periods = panel.complete();
    if periods < MIN_HISTORY + horizon {
        let unit = panel.calendar.frequency;
        return Err(Error::TooShort {
            job: "a backtest at this horizon",
            needed: unit.count(MIN_HISTORY + horizon),
            found: periods,
        });
    }
    let last = periods - horizon;
    if panel.hidden() > last {
        return Err(Error::TooShort {
            job: "a backtest of the shown periods alone",
            needed: panel.calendar.frequency.count(horizon),
            found: periods - panel.hidden(),
        });
    }
    let first = (periods / 3).clamp(MIN_HISTORY, last).max(panel.hidden());
    let mut origins: Vec<usize> = (first..=last)
        .rev()
        .step_by(step)
        .take(plan.origins)
        .collect();
    origins.reverse();
    Ok(origins)
}

/// Each method once, and before that once with the factors if it uses them.
fn candidates(settings: &Settings, plan: &BacktestPlan, series: usize) -> Vec<Candidate> {
    let mut candidates: Vec<Candidate> = Vec::new();
    for &method in plan.methods.iter().chain(&[Method::Naive]) {
        if candidates
            .iter()
            .any(|candidate| candidate.settings.method == method)
        {
            continue;
        }
        let given = Settings {
            method,
            ..settings.clone()
        };
        let plain = Settings {
            factors: Vec::new(),
            ..given.clone()
        };
        if method.takes_factors() && !settings.factors.is_empty() {
            candidates.push(Candidate::new(given, series));
        }
        candidates.push(Candidate::new(plain, series));
    }
    candidates
}

fn compare_factors(with: &Candidate, without: &Candidate) -> FactorVerdict {
    let gain = with.total.gain_over(&without.total);
    let savings: Vec<f64> = without
        .by_origin
        .iter()
        .zip(&with.by_origin)
        .map(|(without, with)| without - with)
        .collect();
    let helped = gain >= 0.01 && t_statistic(&savings) >= 2.0;
    let (method, percent) = (with.settings.method.name(), 100.0 * gain.abs());
    let verdict = match gain {
        _ if helped => format!(
            "The factors helped: they lowered the interval score of {method} by {percent:.1}%."
        ),
        0.0 => "The factors did not help: none explained any series, so none was used.".into(),
        0.0.. => format!(
            "The factors did not clearly help: they lowered the interval score of {method} by {percent:.1}%, which may be chance."
        ),
        _ => format!(
            "The factors did not help: they raised the interval score of {method} by {percent:.1}%."
        ),
    };
    FactorVerdict {
        gain,
        helped,
        verdict,
    }
}
