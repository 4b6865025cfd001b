//! The running period, totals and chances, against what then happens.

use malcast_forecast::{Method, Settings, Step};

use crate::simulate::{Simulator, quick, run, weekly, weeks_of_days};

fn office(day: f64) -> f64 {
    if day % 7.0 < 5.0 { 100.0 } else { 5.0 }
}

/// The shares of the outcomes within the 80% and the 95% intervals.
fn coverage<'a>(cases: impl Iterator<Item = (&'a Step, f64)>) -> (f64, f64) {
    let (mut held, mut count) = ((0.0, 0.0), 0.0);
    for (step, actual) in cases {
        held.0 += f64::from((step.lo_80..=step.hi_80).contains(&actual));
        held.1 += f64::from((step.lo_95..=step.hi_95).contains(&actual));
        count += 1.0;
    }
    (held.0 / count, held.1 / count)
}

#[test]
fn on_saturday_an_office_week_is_all_but_over() {
    let mut days = Simulator::new(1).counts(7 * 30 + 5, office);
    days[7 * 30..].fill(60.0);
    for method in [Method::Blend, Method::Smoothing] {
        let step =
            run(&weeks_of_days(&[days.clone()]), &quick(method, 1)).series[0].steps[0].clone();
        assert!(
            step.lo_95 >= 300.0 && (303.0..315.0).contains(&step.forecast) && step.hi_95 < 335.0,
            "{step:?}"
        );
    }
}

#[test]
fn the_running_week_has_calibrated_intervals_on_each_day() {
    let mut simulator = Simulator::new(2);
    let whole: Vec<_> = (0..200).map(|_| simulator.counts(7 * 40, office)).collect();
    for passed in [1, 4] {
        let seen: Vec<_> = whole
            .iter()
            .map(|days| days[..7 * 39 + passed].to_vec())
            .collect();
        let forecast = run(&weeks_of_days(&seen), &quick(Method::Blend, 1));
        let cases = forecast.series.iter().zip(&whole);
        let (of_80, of_95) =
            coverage(cases.map(|(series, days)| (&series.steps[0], days[7 * 39..].iter().sum())));
        assert!(
            (0.74..0.9).contains(&of_80) && of_95 > 0.92,
            "{passed}: {of_80} {of_95}"
        );
    }
}

#[test]
fn a_level_that_has_risen_this_week_raises_its_rest_and_the_next_week() {
    let days = |factor: f64| {
        Simulator::new(3).counts(
            7 * 30 + 4,
            |day| if day < 210.0 { 50.0 } else { 50.0 * factor },
        )
    };
    let [steady, risen] = [1.0, 4.0].map(|factor| {
        run(&weeks_of_days(&[days(factor)]), &quick(Method::Blend, 2))
            .series
            .remove(0)
    });
    let rest = |series: &malcast_forecast::SeriesForecast| {
        series.steps[0].forecast - series.partial.unwrap()
    };
    assert!(rest(&risen) > 1.5 * rest(&steady));
    assert!(risen.steps[1].forecast > steady.steps[1].forecast);
}

#[test]
fn totals_and_chances_are_calibrated_for_steady_and_for_drifting_levels() {
    for drift in [0.0, 0.1] {
        let mut simulator = Simulator::new(4);
        let series = |_| {
            let mut level: f64 = 6.0;
            let step = |_| {
                level += drift * simulator.normal();
                simulator.count(level.exp())
            };
            (0..133).map(step).collect::<Vec<_>>()
        };
        let whole: Vec<_> = (0..300).map(series).collect();
        let seen: Vec<_> = whole.iter().map(|counts| counts[..120].to_vec()).collect();
        let settings = Settings {
            cumulative: true,
            above: Some(5400.0),
            ..quick(Method::Blend, 13)
        };
        let forecast = run(&weekly(&seen), &settings);
        let cases = || {
            (forecast.series.iter().zip(&whole))
                .map(|(series, counts)| (&series.steps[12], counts[120..].iter().sum::<f64>()))
        };
        let (of_80, of_95) = coverage(cases());
        assert!(
            (0.72..0.94).contains(&of_80) && of_95 > 0.9,
            "{drift}: {of_80} {of_95}"
        );
        let bias: f64 = cases()
            .map(|(step, actual)| step.chance.unwrap() - f64::from(actual > 5400.0))
            .sum();
        assert!(bias.abs() < 0.07 * 300.0, "{drift}: {bias}");
    }
}
