//! Forecasts against the distribution that made the series.

use std::f64::consts::TAU;

use malcast_forecast::{BacktestPlan, Frequency, Method, Panel, Settings, backtest, diagnose};
use malcast_progress::Progress;

use crate::simulate::{Simulator, panel, quick, run, weekly};

/// The mean distance, in logarithms, between the medians and the true means of eight series.
fn miss(
    method: Method,
    frequency: Frequency,
    periods: usize,
    horizon: usize,
    mean: impl Fn(f64) -> f64,
) -> f64 {
    let mut simulator = Simulator::new(1);
    let series: Vec<_> = (0..8).map(|_| simulator.counts(periods, &mean)).collect();
    let forecast = run(
        &panel(frequency, &series),
        &Settings {
            method,
            horizon,
            ..Settings::default()
        },
    );
    let steps = forecast
        .series
        .iter()
        .flat_map(|series| series.steps.iter().enumerate());
    let misses =
        steps.map(|(index, step)| (step.forecast / mean((periods + index) as f64)).ln().abs());
    misses.sum::<f64>() / (8 * horizon) as f64
}

#[test]
fn the_default_follows_weekends() {
    let mean = |day: f64| if day % 7.0 < 5.0 { 200.0 } else { 40.0 };
    assert!(miss(Method::Blend, Frequency::Day, 140, 14, mean) < 0.13);
}

#[test]
fn the_default_follows_a_yearly_wave_for_a_year() {
    let mean = |week: f64| 100.0 * (0.8 * (TAU * week / 52.18).sin()).exp();
    assert!(miss(Method::Blend, Frequency::Week, 220, 52, mean) < 0.15);
}

#[test]
fn the_default_follows_a_trend() {
    let mean = |month: f64| 20.0 * (0.06 * month).exp();
    assert!(miss(Method::Blend, Frequency::Month, 72, 12, mean) < 0.2);
}

#[test]
fn the_default_follows_a_shift_of_level() {
    let mean = |week: f64| if week < 94.0 { 30.0 } else { 300.0 };
    assert!(miss(Method::Blend, Frequency::Week, 100, 4, mean) < 0.3);
}

#[test]
fn every_fitted_method_finds_a_steady_level_better_than_naive() {
    let naive = miss(Method::Naive, Frequency::Week, 120, 4, |_| 100.0);
    for method in [
        Method::Blend,
        Method::Pooled,
        Method::Smoothing,
        Method::Autoregression,
        Method::Hybrid,
        Method::Select,
    ] {
        let miss = miss(method, Frequency::Week, 120, 4, |_| 100.0);
        assert!(miss < 0.7 * naive, "{method:?}: {miss} against {naive}");
    }
}

#[test]
fn the_baselines_repeat_the_past() {
    let days = panel(Frequency::Day, &[(1..=10).map(f64::from).collect()]);
    let medians = |method| {
        run(&days, &quick(method, 3)).series[0]
            .steps
            .iter()
            .map(|step| step.forecast)
            .collect::<Vec<_>>()
    };
    assert_eq!(medians(Method::Naive), [10.0; 3]);
    assert_eq!(medians(Method::SeasonalNaive), [4.0, 5.0, 6.0]);
}

fn walks(count: usize, periods: usize) -> Panel {
    let mut simulator = Simulator::new(2);
    let walk = |_| {
        let mut level: f64 = 7.0;
        let step = |_| {
            level += 0.1 * simulator.normal();
            simulator.count(level.exp())
        };
        (0..periods).map(step).collect()
    };
    weekly(&(0..count).map(walk).collect::<Vec<_>>())
}

#[test]
fn intervals_hold_what_they_promise_near_and_far() {
    for horizon in [4, 40] {
        let plan = BacktestPlan {
            methods: vec![Method::Blend, Method::Smoothing],
            origins: 3,
            step: Some(10),
        };
        let result = backtest(
            &walks(60, 200),
            &quick(Method::Blend, horizon),
            &plan,
            &Progress::default(),
        )
        .unwrap();
        for score in result.results.iter().map(|result| result.score) {
            assert_eq!(score.cases, 60 * 3 * horizon);
            assert!(
                (0.73..0.87).contains(&score.cover_80) && (0.91..0.99).contains(&score.cover_95),
                "{horizon}: {score:?}"
            );
        }
    }
}

#[test]
fn a_backtest_scores_naive_as_by_hand() {
    let counts = weekly(&[vec![5.0, 5.0, 5.0, 5.0, 5.0, 5.0, 5.0, 10.0, 30.0, 20.0]]);
    let plan = BacktestPlan {
        methods: vec![Method::Naive],
        ..BacktestPlan::default()
    };
    let result = backtest(
        &counts,
        &quick(Method::Naive, 1),
        &plan,
        &Progress::default(),
    )
    .unwrap();
    let score = result.results[0].score;
    assert_eq!(
        (score.cases, score.mae, score.rmse, score.skill),
        (2, 15.0, 250f64.sqrt(), 0.0)
    );
    assert!((score.smape - (1.0 + 0.4) / 2.0).abs() < 1e-12);
}

#[test]
fn a_diagnosis_tells_seasonality_from_noise() {
    let mut simulator = Simulator::new(3);
    let seasonal = simulator.counts(200, |day| if day % 7.0 < 5.0 { 400.0 } else { 100.0 });
    let series: Vec<_> = std::iter::once(seasonal)
        .chain((0..20).map(|_| simulator.counts(200, |_| 50.0)))
        .collect();
    let diagnoses = diagnose(&panel(Frequency::Day, &series), &Progress::default()).unwrap();
    assert_eq!(diagnoses[0].predictable, Some(true));
    assert!(
        diagnoses[0].verdict.contains("weekly seasonality")
            && (3.0..5.5).contains(&diagnoses[0].seasonality[0].swing)
    );
    assert!(diagnoses[0].autocorrelation[6] > 0.6);
    assert!(
        diagnoses[1..]
            .iter()
            .all(|noise| noise.predictable == Some(false))
    );
}

#[test]
fn a_few_periods_give_the_networks_little_say() {
    let days = panel(
        Frequency::Day,
        &[[57, 71, 46, 47, 45, 55, 34, 51, 32, 31]
            .map(f64::from)
            .to_vec()],
    );
    let next = run(&days, &quick(Method::Blend, 1)).series[0].steps[0].forecast;
    // The smoothers alone give 38, by a twin in NumPy, and the networks alone 32.
    assert!((37.0..=39.0).contains(&next), "{next}");
}
