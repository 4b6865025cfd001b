//! Rows that arrive late.

use std::collections::BTreeMap;

use malcast_forecast::{
    AlertKind, AlertOptions, Calendar, Frequency, Method, Panel, Reported, alerts,
};
use malcast_progress::Progress;

use crate::simulate::{Simulator, quick, run, weeks_of_days};

const DAYS: usize = 7 * 30;

/// The weeks as known on the last day, and the true count of the last week. `known` gives the day
/// on which a row of some day becomes known.
fn observe(
    seed: u64,
    mean: impl Fn(f64) -> f64,
    known: impl Fn(usize, &mut Simulator) -> usize,
) -> (Panel, f64) {
    let mut simulator = Simulator::new(seed);
    let truth = simulator.counts(DAYS, mean);
    let (mut seen, mut arrivals) = (vec![0.0; DAYS], BTreeMap::new());
    for (day, &count) in truth.iter().enumerate() {
        for known in (0..count as usize)
            .map(|_| known(day, &mut simulator))
            .filter(|&known| known < DAYS)
        {
            seen[day] += 1.0;
            *arrivals.entry((day, known)).or_insert(0.0) += 1.0;
        }
    }
    let mut panel = weeks_of_days(&[seen]);
    let days = Calendar::new(Frequency::Day, panel.calendar.first);
    let report = |((day, known), count)| Reported {
        day: days.period(day),
        known: days.period(known),
        count,
    };
    panel.reports = arrivals.into_iter().map(report).collect();
    (panel, truth[DAYS - 7..].iter().sum())
}

/// A geometric delay with a mean of four days.
fn four_days_late(day: usize, simulator: &mut Simulator) -> usize {
    day + simulator.uniform().log(0.8) as usize
}

#[test]
fn with_rows_four_days_late_the_last_week_is_estimated_without_bias() {
    let means: [&dyn Fn(f64) -> f64; 3] = [
        &|_| 30.0,
        &|day| if day % 7.0 < 5.0 { 40.0 } else { 4.0 },
        &|day| 2.0 + (day / 50.0).exp(),
    ];
    for mean in means {
        let (mut seen, mut estimated, mut true_total, mut held) = (0.0, 0.0, 0.0, 0);
        for seed in 0..40 {
            let (panel, truth) = observe(seed, mean, four_days_late);
            let forecast = run(&panel, &quick(Method::Naive, 1));
            let estimate = forecast.series[0].estimates.last().unwrap();
            assert_eq!(Some(&estimate.period), forecast.periods.last());
            assert!(forecast.provisional.contains(&estimate.period));
            seen += forecast.series[0].last.unwrap();
            estimated += estimate.forecast;
            true_total += truth;
            held += usize::from((estimate.lo_95..=estimate.hi_95).contains(&truth));
        }
        println!(
            "seen {:.3}, estimated {:.3}",
            seen / true_total,
            estimated / true_total
        );
        assert!(
            seen < 0.75 * true_total && (estimated / true_total - 1.0).abs() < 0.05 && held >= 35,
            "{estimated} for {true_total}, {held}"
        );
    }
}

#[test]
fn weekly_batches_and_a_backfill_are_no_delay() {
    let sunday = |day: usize, _: &mut Simulator| day / 7 * 7 + 6;
    let backfill = |day: usize, simulator: &mut Simulator| {
        if simulator.uniform() < 0.5 {
            day.max(180)
        } else {
            day
        }
    };
    for (panel, _) in [observe(1, |_| 30.0, sunday), observe(2, |_| 30.0, backfill)] {
        assert_eq!(run(&panel, &quick(Method::Naive, 1)).late, []);
    }
}

#[test]
fn late_rows_are_no_drop_and_hide_none() {
    let kinds = |last_week: f64| {
        let (panel, _) = observe(
            3,
            |day| {
                if day < DAYS as f64 - 7.0 {
                    100.0
                } else {
                    last_week
                }
            },
            four_days_late,
        );
        let found = alerts(&panel, &AlertOptions::default(), &Progress::default()).unwrap();
        found
            .alerts
            .iter()
            .map(|alert| (alert.kind, alert.provisional))
            .collect::<Vec<_>>()
    };
    assert_eq!(kinds(100.0), []);
    assert_eq!(kinds(5.0), [(AlertKind::Drop, true)]);
}
