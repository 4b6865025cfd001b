//! Explanatory series.

use malcast_forecast::{BacktestPlan, Factor, FactorVerdict, Method, Settings, backtest};
use malcast_progress::Progress;

use crate::simulate::{Simulator, quick, run, weekly};

/// The verdict on a factor, and the terms in use, where counts follow it two weeks later.
fn judge(effect: f64) -> (FactorVerdict, Vec<String>) {
    let mut simulator = Simulator::new(5);
    let drive: Vec<f64> = (0..150).map(|_| simulator.normal()).collect();
    let mean = |week: f64| 80.0 * (effect * drive[(week as usize).saturating_sub(2)]).exp();
    let panel = weekly(&[simulator.counts(150, mean), simulator.counts(150, mean)]);
    let values = drive
        .iter()
        .enumerate()
        .map(|(week, &value)| (panel.calendar.period(week), value))
        .collect();
    let settings = Settings {
        factors: vec![Factor {
            name: "exploits".into(),
            known_ahead: false,
            values,
        }],
        ..quick(Method::Blend, 4)
    };
    let plan = BacktestPlan {
        methods: vec![Method::Blend],
        origins: 20,
        step: None,
    };
    let result = backtest(&panel, &settings, &plan, &Progress::default()).unwrap();
    // Three and four weeks ahead the factor is not known yet, and the intervals have to say so.
    assert!(
        result
            .results
            .iter()
            .all(|result| result.score.cover_95 > 0.88)
    );
    (
        result.factors.unwrap(),
        run(&panel, &settings).series.remove(0).factors,
    )
}

#[test]
fn a_leading_factor_is_found_and_helps() {
    let (verdict, terms) = judge(0.8);
    assert!(verdict.helped && verdict.gain > 0.2, "{verdict:?}");
    assert_eq!(terms, ["exploits (lag 2)"]);
}

#[test]
fn an_unrelated_factor_is_left_out() {
    let (verdict, terms) = judge(0.0);
    assert!(
        !verdict.helped && verdict.gain.abs() < 0.01 && terms.is_empty(),
        "{verdict:?}"
    );
}

#[test]
fn a_campaign_that_is_known_ahead_counts_ahead() {
    let is_on = |week: usize| week % 11 == 3 || week.is_multiple_of(17);
    let counts =
        Simulator::new(6).counts(100, |week| if is_on(week as usize) { 400.0 } else { 80.0 });
    let panel = weekly(&[counts]);
    let values: Vec<_> = (0..104)
        .map(|week| (panel.calendar.period(week), f64::from(is_on(week))))
        .collect();
    let is_raised = |known_ahead: bool| {
        let factors = vec![Factor {
            name: "campaign".into(),
            values: values.clone(),
            known_ahead,
        }];
        let forecast = run(
            &panel,
            &Settings {
                factors,
                ..quick(Method::Blend, 4)
            },
        );
        forecast.series[0]
            .steps
            .iter()
            .map(|step| step.forecast > 250.0)
            .collect::<Vec<_>>()
    };
    assert_eq!(is_raised(true), [false, false, true, false]);
    assert_eq!(is_raised(false), [false; 4]);
}
