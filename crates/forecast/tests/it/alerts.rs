//! Alerts on series whose distribution is known.

use malcast_forecast::{Alert, AlertKind, AlertOptions, AlertState, Frequency, Panel, alerts};
use malcast_progress::Progress;

use crate::simulate::{Simulator, panel, weekly, weeks_of_days};

fn raised(panel: &Panel, last: usize) -> Vec<Alert> {
    alerts(
        panel,
        &AlertOptions {
            last,
            ..AlertOptions::default()
        },
        &Progress::default(),
    )
    .unwrap()
    .alerts
}

/// 200 means from 1 to 500, evenly spread in their logarithms.
fn means() -> impl Iterator<Item = f64> {
    (0..200).map(|index| 500f64.powf(f64::from(index) / 199.0))
}

fn steady(seed: u64) -> Vec<Vec<f64>> {
    let mut simulator = Simulator::new(seed);
    means()
        .map(|mean| simulator.counts(104, |_| mean))
        .collect()
}

#[test]
fn steady_series_raise_under_one_alert_a_period() {
    let count: usize = raised(&weekly(&steady(0)), 20).len();
    let rate = count as f64 / 20.0;
    println!("{rate} false alerts a period");
    assert!(rate < 1.0, "{rate}");
}

#[test]
fn nine_in_ten_fivefold_jumps_are_caught() {
    let (mut jumps, mut caught) = (0, 0);
    for seed in 0..3 {
        let mut series = steady(seed);
        for (counts, _) in series
            .iter_mut()
            .zip(means())
            .filter(|(_, mean)| *mean >= 20.0)
        {
            counts[103] *= 5.0;
            jumps += 1;
        }
        caught += raised(&weekly(&series), 1)
            .iter()
            .filter(|alert| alert.kind == AlertKind::Surge && alert.expected > 15.0)
            .count();
    }
    println!("{caught} of {jumps} jumps caught");
    assert!(
        caught as f64 > 0.9 * f64::from(jumps),
        "{caught} of {jumps}"
    );
}

#[test]
fn each_kind_gets_its_name() {
    let mut simulator = Simulator::new(7);
    let mut busy = |change: &dyn Fn(usize) -> f64| -> Vec<f64> {
        (0..60)
            .map(|week| (simulator.count(50.0) * change(week)).round())
            .collect()
    };
    let series = [
        busy(&|_| 1.0),
        busy(&|week| if week >= 58 { 8.0 } else { 1.0 }),
        busy(&|week| f64::from(week == 59)),
        busy(&|week| f64::from(!(30..59).contains(&week))),
        busy(&|week| f64::from(week < 59)),
        busy(&|week| f64::from(week < 20)),
        (0..60)
            .map(|week| 5.0 * f64::from(week % 12 == 11))
            .collect(),
        busy(&|week| if week >= 58 { 0.06 } else { 1.0 }),
        busy(&|week| f64::from(week < 57)),
    ];
    let panel = weekly(&series);
    let found = raised(&panel, 1);
    assert!(found.is_sorted_by_key(|alert| -alert.excess.abs()));
    let mut found: Vec<_> = found
        .into_iter()
        .map(|alert| (alert.series, alert.kind, panel.calendar.offset(alert.since)))
        .collect();
    found.sort();
    let expected = [
        ("s001", AlertKind::Surge, 58),
        ("s002", AlertKind::New, 59),
        ("s003", AlertKind::Returned, 59),
        ("s004", AlertKind::Stopped, 59),
        ("s007", AlertKind::Drop, 58),
    ];
    assert_eq!(
        found,
        expected.map(|(name, kind, since)| (name.to_owned(), kind, since))
    );
}

#[test]
fn a_busy_monday_is_usual_but_a_sunday_as_busy_is_a_surge() {
    let mut days = Simulator::new(8).counts(140, |day| if day % 7.0 < 5.0 { 300.0 } else { 30.0 });
    assert_eq!(raised(&panel(Frequency::Day, &[days.clone()]), 7), []);
    days[139] = 300.0;
    assert_eq!(
        raised(&panel(Frequency::Day, &[days]), 1)[0].kind,
        AlertKind::Surge
    );
}

#[test]
fn an_old_spike_does_not_hide_a_surge() {
    let mut counts = Simulator::new(9).counts(60, |_| 50.0);
    (counts[50], counts[59]) = (1e6, 300.0);
    assert_eq!(raised(&weekly(&[counts]), 1).len(), 1);
}

#[test]
fn a_partial_period_can_surge_but_not_stop() {
    let mut simulator = Simulator::new(10);
    let mut series = [
        simulator.counts(60, |_| 500.0),
        simulator.counts(60, |_| 50.0),
    ];
    (series[0][59], series[1][59]) = (0.0, 500.0);
    let panel = Panel {
        partial: true,
        ..weekly(&series)
    };
    let found: Vec<_> = raised(&panel, 1)
        .into_iter()
        .map(|alert| (alert.series, alert.partial))
        .collect();
    assert_eq!(found, [("s001".to_owned(), true)]);
}

#[test]
fn samples_without_a_name_are_no_new_family() {
    let arrival = [vec![0.0; 19], vec![4.0]].concat();
    let mut panel = weekly(&[vec![90.0; 20], arrival.clone(), arrival]);
    panel.series[1].role = malcast_forecast::Role::Unlabelled;
    let found: Vec<_> = raised(&panel, 1)
        .into_iter()
        .map(|alert| (alert.series, alert.kind))
        .collect();
    assert_eq!(found, [("s002".to_owned(), AlertKind::New)]);
}

#[test]
fn a_small_surge_is_left_out_unless_asked_for() {
    let panel = weekly(&[[[0.0, 1.0].repeat(30), vec![8.0]].concat()]);
    let found = |min_excess| {
        let found = alerts(
            &panel,
            &AlertOptions {
                min_excess,
                ..AlertOptions::default()
            },
            &Progress::default(),
        )
        .unwrap();
        (found.alerts.len(), found.too_small)
    };
    assert_eq!([found(None), found(Some(0.0))], [(0, 1), (1, 0)]);
}

#[test]
fn a_rise_that_is_spread_over_all_series_is_a_surge_of_the_total() {
    let mut simulator = Simulator::new(11);
    let series: Vec<_> = (0..60)
        .map(|_| simulator.counts(60, |week| if week < 59.0 { 3.0 } else { 5.0 }))
        .collect();
    let found = raised(&weekly(&series), 1);
    assert_eq!(
        (&*found[0].series, found[0].kind),
        ("all", AlertKind::Surge)
    );
}

#[test]
fn a_daily_replay_tells_an_episode_once_and_again_when_it_is_much_worse() {
    let mean = |day: f64| match day as usize / 7 {
        30 | 31 => 400.0,
        32 => 3000.0,
        _ => 50.0,
    };
    let days = Simulator::new(12).counts(7 * 34, mean);
    let (mut state, mut told) = (AlertState::new(Frequency::Week), Vec::new());
    for end in 7 * 30..=7 * 33 {
        let found = alerts(
            &weeks_of_days(&[days[..end].to_vec()]),
            &AlertOptions::default(),
            &Progress::default(),
        )
        .unwrap();
        let [mut first, mut again] = [found.clone(), found];
        state.keep_unreported(&mut first);
        state.keep_unreported(&mut again);
        assert_eq!(again.alerts, []);
        told.extend(first.alerts.into_iter().map(|alert| (end, alert)));
    }
    assert!(
        told.iter()
            .all(|(_, alert)| alert.id == "surge/2018-07-30/s000"),
        "{told:?}"
    );
    assert!(
        told[0].0 <= 7 * 30 + 2 && told.last().unwrap().0 > 7 * 32,
        "{told:?}"
    );
    assert!(
        told.windows(2)
            .all(|pair| pair[1].1.excess > 3.0 * pair[0].1.excess)
    );
}
