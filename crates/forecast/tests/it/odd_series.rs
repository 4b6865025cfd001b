//! Series that would trip a plain model.

use malcast_forecast::{
    AlertOptions, Break, Change, Frequency, Method, Settings, alerts, diagnose,
};
use malcast_progress::Progress;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::simulate::{Simulator, panel, quick, run, weekly};

fn count() -> impl Strategy<Value = f64> {
    prop_oneof![3 => Just(0.0), 2 => Just(f64::NAN), 4 => (0..40).prop_map(f64::from), 1 => Just(1e15), 1 => 0.0..1.0]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 30, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_counts_give_finite_bounds_in_order(
        runs in prop::collection::vec((count(), 1..12usize), 1..16),
        frequency in prop::sample::select(vec![Frequency::Day, Frequency::Week, Frequency::Month]),
        break_at in 0..60usize,
    ) {
        let counts: Vec<f64> = runs.iter().flat_map(|&(count, length)| vec![count; length]).collect();
        let mut panel = panel(frequency, &[counts.clone(), counts.iter().rev().copied().collect(), vec![3.0; counts.len()]]);
        panel.partial = counts.len().is_multiple_of(3);
        panel.breaks.push(Break { period: panel.calendar.period(break_at), source: "feed".into(), change: Change::Left, series: Vec::new() });
        panel.holidays = (0..5).map(|step| panel.calendar.period(step * break_at)).collect();
for method in Method::ALL {
let settings = Settings { cumulative: method == Method::Pooled, ..quick(method, 12) };
            for step in run(&panel, &settings).series.iter().flat_map(|series| &series.steps) {
                let bounds = [0.0, step.lo_95, step.lo_80, step.forecast, step.hi_80, step.hi_95, 1e20];
                prop_assert!(bounds.is_sorted(), "{method:?}: {step:?}");
            }
        }
        let progress = Progress::default();
        prop_assert!(diagnose(&panel, &progress).unwrap().iter().all(|diagnosis| diagnosis.gain.is_none_or(f64::is_finite)));
        let found = alerts(&panel, &AlertOptions { last: 2, ..AlertOptions::default() }, &progress).unwrap();
        prop_assert!(found.alerts.iter().all(|alert| alert.expected.is_finite()));
    }
}

#[test]
fn a_source_that_joins_moves_the_forecast_but_raises_no_alert() {
    let mut simulator = Simulator::new(6);
    for since in [1, 2, 5] {
        let mut panel = weekly(&[simulator.counts(80, |week| {
            if week < f64::from(80 - since) {
                50.0
            } else {
                1000.0
            }
        })]);
        let raised = |panel: &_| {
            alerts(
                panel,
                &AlertOptions {
                    last: 5,
                    ..AlertOptions::default()
                },
                &Progress::default(),
            )
            .unwrap()
            .alerts
            .len()
        };
        assert!(raised(&panel) > 0);
        let period = panel.calendar.period(80 - since as usize);
        panel.breaks.push(Break {
            period,
            source: "feed".into(),
            change: Change::Joined,
            series: Vec::new(),
        });
        assert_eq!(raised(&panel), 0);
        let next = run(&panel, &quick(Method::Blend, 1)).series[0].steps[0].clone();
        assert!(
            (450.0..2000.0).contains(&next.forecast),
            "{since}: {next:?}"
        );
    }
}

#[test]
fn silent_weekends_are_no_outage_but_a_silent_weekday_is() {
    let mut days: Vec<f64> = (0..70)
        .map(|day| if day % 7 < 5 { 40.0 } else { 0.0 })
        .collect();
    days[58] = 0.0;
    let panel = panel(Frequency::Day, &[days.clone(), days]);
    let outages: Vec<_> = panel
        .all_outages()
        .iter()
        .map(|outage| (outage.first, outage.last))
        .collect();
    assert_eq!(
        outages,
        [(panel.calendar.period(58), panel.calendar.period(58))]
    );
}

#[test]
fn a_leap_in_the_last_period_widens_the_interval_but_hardly_moves_the_median() {
    let mut counts = Simulator::new(12).counts(100, |_| 20.0);
    counts[99] = 90.0;
    let next = run(&weekly(&[counts]), &quick(Method::Blend, 1)).series[0].steps[0].clone();
    assert!(
        next.forecast < 35.0 && (85.0..150.0).contains(&next.hi_95),
        "{next:?}"
    );
}
