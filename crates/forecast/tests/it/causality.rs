//! Nothing after an origin reaches a forecast made there, and nothing but the input matters.

use malcast_forecast::{BacktestPlan, Factor, Method, Panel, Settings, Step, backtest};
use malcast_progress::Progress;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::simulate::{Simulator, quick, run, weekly};

const ORIGIN: usize = 110;
const HORIZON: usize = 5;

/// Counts that a factor drives, and that factor. The two last periods before the origin are silent,
/// so that what follows decides whether they are an outage.
fn world(seed: u64, future: &[f64]) -> (Panel, Factor) {
    let mut simulator = Simulator::new(seed);
    let mut drive: Vec<f64> = (0..ORIGIN).map(|_| simulator.normal()).collect();
    let mut series: Vec<Vec<f64>> = (0..3)
        .map(|_| {
            simulator.counts(ORIGIN, |week| {
                60.0 * drive[(week as usize).saturating_sub(1)].exp()
            })
        })
        .collect();
    for (counts, future) in series.iter_mut().zip(future.chunks(HORIZON)) {
        counts[ORIGIN - 2..].fill(if seed.is_multiple_of(2) { 0.0 } else { 50.0 });
        counts.extend(future);
    }
    drive.extend(&future[3 * HORIZON..]);
    let panel = weekly(&series);
    let values = drive
        .iter()
        .enumerate()
        .map(|(week, &value)| (panel.calendar.period(week), value))
        .collect();
    (
        panel,
        Factor {
            name: "drive".into(),
            known_ahead: false,
            values,
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_backtest_forecasts_as_if_the_future_did_not_exist(seed in 0..1000u64, future in prop::collection::vec(0.0..1e5, 4 * HORIZON)) {
        let (whole, factor) = world(seed, &future);
        let mut past = whole.clone();
        past.periods = ORIGIN;
        past.series.iter_mut().for_each(|series| series.counts.truncate(ORIGIN));
        let past_factor = Factor { values: factor.values[..ORIGIN].to_vec(), ..factor.clone() };
        for method in Method::ALL {
            let given = |factor: &Factor| Settings { factors: vec![factor.clone()], ..quick(method, HORIZON) };
            let plan = BacktestPlan { methods: vec![method], origins: 1, step: None };
            let tested = backtest(&whole, &given(&factor), &plan, &Progress::default()).unwrap();
            let blind = run(&past, &given(&past_factor));
            prop_assert_eq!(&run(&past, &given(&factor)), &blind);
            prop_assert!(method != Method::Blend || blind.series.iter().any(|series| !series.factors.is_empty()));
            for series in &blind.series {
                let record = tested.series.iter().find(|record| record.series == series.series).unwrap();
                let steps: Vec<Step> = record.last.iter().map(|checked| checked.step.clone()).collect();
                prop_assert_eq!(&steps, &series.steps);
            }
        }
    }
}

#[test]
fn threads_order_and_a_longer_horizon_change_nothing() {
    let mut simulator = Simulator::new(4);
    let panel = weekly(
        &(1..12)
            .map(|size| simulator.counts(120, |_| 30.0 * f64::from(size)))
            .collect::<Vec<_>>(),
    );
    let mut reversed = panel.clone();
    reversed.series.reverse();
    let on = |threads: usize| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
    };
    for method in [Method::Blend, Method::Hybrid] {
        let short = on(1).install(|| run(&panel, &quick(method, 6)));
        let long = on(3).install(|| run(&reversed, &quick(method, 30)));
        for (short, long) in short.series.iter().zip(&long.series) {
            assert_eq!(short.steps, long.steps[..6]);
        }
    }
}
