//! Holidays, learned and given.

use jiff::ToSpan;
use jiff::civil::{Date, Weekday, date};
use malcast_forecast::{AlertOptions, Frequency, Method, alerts};
use malcast_progress::Progress;

use crate::simulate::{Simulator, panel, quick, run, weeks_of_days};

/// An office that closes from 29 December to 3 January, and on the fourth Thursday of November.
fn is_holiday(day: Date) -> bool {
    let is_thanksgiving =
        day.weekday() == Weekday::Thursday && matches!((day.month(), day.day()), (11, 22..=28));
    is_thanksgiving || matches!((day.month(), day.day()), (12, 29..) | (1, ..=3))
}

/// Its counts before a day, none of them on weekends. It was open on the days before `first_closed`.
fn office(first_closed: Date, end: Date) -> Vec<f64> {
    let mut simulator = Simulator::new(1);
    let count = |day: Date| match day.weekday() {
        Weekday::Saturday | Weekday::Sunday => 0.0,
        _ if day >= first_closed && is_holiday(day) => 0.0,
        _ => simulator.count(200.0),
    };
    date(2018, 1, 1)
        .series(1.day())
        .take_while(|&day| day < end)
        .map(count)
        .collect()
}

fn medians(panel: &malcast_forecast::Panel, horizon: usize) -> Vec<f64> {
    let forecast = run(panel, &quick(Method::Blend, horizon));
    forecast.series[0]
        .steps
        .iter()
        .map(|step| step.forecast)
        .collect()
}

#[test]
fn after_a_closure_that_recurs_the_forecast_is_back_at_the_usual_level() {
    let days = panel(
        Frequency::Day,
        &[office(date(2019, 6, 1), date(2021, 1, 4))],
    );
    let medians = medians(&days, 4);
    assert!(
        medians.iter().all(|median| (150.0..250.0).contains(median)),
        "{medians:?}"
    );
    let options = AlertOptions {
        last: 7,
        ..AlertOptions::default()
    };
    assert_eq!(
        alerts(&days, &options, &Progress::default())
            .unwrap()
            .alerts,
        []
    );
}

#[test]
fn closures_that_recur_are_foreseen_by_date_and_by_weekday() {
    let before = |day: Date| office(date(2018, 1, 1), day);
    let is_open = |medians: Vec<f64>| {
        medians
            .iter()
            .map(|&median| median > 100.0)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        is_open(medians(
            &panel(Frequency::Day, &[before(date(2020, 11, 25))]),
            3
        )),
        [true, false, true]
    );
    // The week from 28 December 2020 is expected to have two open days: so far, the 29th has
    // always fallen on a weekend.
    let weeks = medians(&weeks_of_days(&[before(date(2020, 12, 21))]), 3);
    assert!(
        (300.0..500.0).contains(&weeks[1]) && weeks[0].min(weeks[2]) > 800.0,
        "{weeks:?}"
    );
}

#[test]
fn a_calendar_covers_a_first_closure_and_spares_a_series_that_does_not_close() {
    let counts = office(date(2018, 6, 1), date(2019, 1, 2));
    let always = Simulator::new(2).counts(counts.len(), |_| 1000.0);
    let mut days = panel(Frequency::Day, &[counts, always]);
    days.holidays = date(2018, 6, 1)
        .series(1.day())
        .take(400)
        .filter(|&day| is_holiday(day))
        .collect();
    let forecast = run(&days, &quick(Method::Blend, 3));
    let [office, always] = [0, 1].map(|place| &forecast.series[place].steps);
    assert!(
        office[1].forecast < 10.0 && office[2].forecast > 150.0 && always[1].forecast > 650.0,
        "{office:?} {always:?}"
    );
}

#[test]
fn days_that_are_low_by_chance_are_no_closure() {
    let mut simulator = Simulator::new(3);
    let count = |_| {
        if simulator.uniform() < 0.15 {
            0.0
        } else {
            simulator.count(100.0)
        }
    };
    let days = panel(Frequency::Day, &[(0..1100).map(count).collect()]);
    assert!(run(&days, &quick(Method::Naive, 366)).closures.len() <= 3);
}
