//! Count series as they really are.

use jiff::ToSpan;
use jiff::civil::date;

use super::{around, first, long, number, rows, week, with_counts};

#[test]
fn constant_zero_and_sparse_series_get_sensible_forecasts() {
    let sparse = (0..60).map(|time| f64::from(time % 13 == 2)).collect();
    let text = long(&[
        ("constant", vec![7.0; 60]),
        ("zero", vec![0.0; 60]),
        ("sparse", sparse),
    ]);
    for row in rows(&text, "forecast") {
        let level = if row["series"] == "constant" {
            7.0
        } else {
            0.0
        };
        assert_eq!(number(&row, "forecast"), level, "{row:?}");
        assert!(
            number(&row, "lo_95") >= 0.0 && number(&row, "hi_95") <= level + 4.0,
            "{row:?}"
        );
    }
}

#[test]
fn a_very_short_series_gets_a_wide_interval_and_a_reason() {
    let text = long(&[("old", around(100.0, 60))])
        + &format!("young,{},100\nyoung,{},100\n", week(58), week(59));
    let run = with_counts(&text).succeed("forecast counts.csv --format csv");
    assert!(
        run.stderr.contains("young: short history (2 weeks)"),
        "{run:?}"
    );
    let rows = run.rows();
    let (old, young) = (first(&rows, "old"), first(&rows, "young"));
    assert!(
        (80.0..125.0).contains(&number(young, "forecast")),
        "{young:?}"
    );
    assert!(
        number(young, "hi_95") > 200.0 && number(old, "hi_95") < 140.0,
        "{rows:?}"
    );
}

#[test]
fn a_period_with_no_row_is_zero_and_an_empty_cell_is_missing() {
    let counts = [4.0, 0.0, 8.0, f64::NAN, 0.0, 3.0, 0.0];
    let full = long(&[("a", counts.to_vec()), ("b", vec![1.0; 7])]);
    let sparse: String = full
        .lines()
        .filter(|line| !line.ends_with(",0"))
        .map(|line| format!("{line}\n"))
        .collect();
    assert_eq!(rows(&sparse, "forecast"), rows(&full, "forecast"));
    let described = rows(&sparse, "diagnose");
    let a = first(&described, "a");
    assert_eq!([number(a, "mean"), number(a, "missing")], [15.0 / 6.0, 1.0]);
}

#[test]
fn a_running_period_is_left_out_of_the_fit_and_shown_as_partial() {
    let complete = around(100.0, 40);
    let expected = rows(&long(&[("a", complete.clone())]), "forecast");
    assert_eq!(expected[0]["period"], week(40).to_string());
    let running = long(&[("a", [complete, vec![9.0]].concat())]);
    let as_of = format!("--as-of {}", week(40));
    assert_eq!(rows(&running, &format!("forecast {as_of}")), expected);
    let flag = |line: &str| format!("{line},{}\n", line.ends_with(",9"));
    let marked = format!(
        "series,period,count,partial\n{}",
        running.lines().skip(1).map(flag).collect::<String>()
    );
    assert_eq!(rows(&marked, "forecast"), expected);
    let shown = with_counts(&marked)
        .succeed("forecast counts.csv --format json")
        .json();
    assert_eq!(
        (
            shown["partial"].as_str(),
            shown["series"][0]["partial"].as_f64()
        ),
        (Some(&*expected[0]["period"]), Some(9.0))
    );
}

#[test]
fn a_running_period_is_not_forecast_below_its_count_so_far() {
    let running = long(&[("a", [around(100.0, 40), vec![900.0]].concat())]);
    let steps = rows(
        &running,
        &format!("forecast --as-of {}", week(40) + 1.day()),
    );
    assert!(number(&steps[0], "lo_95") >= 900.0);
    assert!(number(&steps[0], "hi_80") > number(&steps[0], "lo_80"));
    assert!(steps[1]["hi_95"].parse::<f64>().unwrap() < 900.0);
}

#[test]
fn the_period_that_holds_today_is_running_unless_as_of_says_otherwise() {
    // Weeks that began three days ago, so that midnight may pass during the test.
    let start = jiff::tz::Offset::UTC
        .to_datetime(jiff::Timestamp::now())
        .date()
        - 3.days();
    let text: String = (0..20)
        .map(|back: i64| format!("{},50\n", start - back.weeks()))
        .collect();
    let next = |flags: &str| {
        rows(&format!("date,count\n{text}"), &format!("forecast {flags}"))[0]["period"].clone()
    };
    assert_eq!(next(""), start.to_string());
    assert_eq!(
        next(&format!("--as-of {}", start + 1.week())),
        (start + 1.week()).to_string()
    );
}

#[test]
fn a_period_with_unusually_many_unlabelled_samples_raises_no_stopped() {
    let alerts = |unlabelled: f64| {
        let series = [
            ("a", 200.0, 0.0),
            ("b", 300.0, 300.0),
            ("unlabelled", 50.0, unlabelled),
        ];
        rows(
            &long(
                &series.map(|(name, level, last)| (name, [around(level, 40), vec![last]].concat())),
            ),
            "alerts",
        )
    };
    assert_eq!(alerts(30.0)[0]["kind"], "stopped");
    assert_eq!(alerts(250.0), []);
}

fn silent(weeks: std::ops::Range<usize>, value: f64) -> String {
    long(
        &[("a", 100.0), ("b", 40.0), ("c", 300.0)].map(|(name, level)| {
            let mut counts = around(level, 50);
            counts[weeks.clone()].fill(value);
            (name, counts)
        }),
    )
}

#[test]
fn a_shared_silence_that_ends_is_an_outage() {
    let run = with_counts(&silent(40..49, 0.0)).succeed("forecast counts.csv --format csv");
    assert!(
        run.stderr.contains(&format!(
            "outage and not as zero: {} to {}",
            week(40),
            week(48)
        )),
        "{run:?}"
    );
    assert_eq!(run.rows(), rows(&silent(40..49, f64::NAN), "forecast"));
    assert_eq!(rows(&silent(40..49, 0.0), "alerts --last 12"), []);
}

#[test]
fn silence_at_the_end_is_real_unless_declared_an_outage() {
    let text = silent(44..50, 0.0);
    assert!(number(first(&rows(&text, "forecast"), "a"), "forecast") < 5.0);
    assert_eq!(rows(&text, "alerts --last 6").len(), 3);
    let outage = format!("--outage {}..{}", week(44), week(49));
    assert!(
        number(
            first(&rows(&text, &format!("forecast {outage}")), "a"),
            "forecast"
        ) > 85.0
    );
    assert_eq!(rows(&text, &format!("alerts {outage}")), []);
}

#[test]
fn one_huge_spike_explodes_no_forecast_or_range() {
    for place in [0, 2, 30, 58, 59] {
        let mut counts = around(50.0, 60);
        counts[place] = 5e6;
        for row in rows(&long(&[("a", counts)]), "forecast --horizon 26") {
            assert!(
                (35.0..75.0).contains(&number(&row, "forecast")) && number(&row, "hi_95") < 300.0,
                "{place}: {row:?}"
            );
        }
    }
}

#[test]
fn weeks_keep_their_weekday_through_week_53_and_daylight_saving() {
    let next = |labels: &[&str]| {
        let text: String = labels.iter().map(|label| format!("{label},5\n")).collect();
        rows(&format!("ds,y\n{text}"), "forecast")[0]["period"].clone()
    };
    assert_eq!(
        next(&["2020-12-13", "2020-12-20", "2020-12-27"]),
        date(2021, 1, 3).to_string()
    );
    assert_eq!(next(&["2020-W52", "2020-W53", "2021-W01"]), "2021-01-11");
    assert_eq!(
        next(&["2024-03-25T00:00+01:00", "2024-04-01T00:00+02:00"]),
        "2024-04-08"
    );
    assert_eq!(
        next(&["2024-03-25T00:00Z", "2024-03-31T23:00Z"]),
        "2024-04-08"
    );
}

#[test]
fn a_repeated_period_or_a_negative_count_is_an_error_that_names_the_row() {
    let text = long(&[("a", vec![1.0, 2.0, 3.0])]);
    let repeated = with_counts(&format!("{text}a,{},4\n", week(1)));
    repeated.refuse(
        "forecast counts.csv",
        "line 5: `2023-01-09` in column `ds` repeats a period that `a` already has in line 3",
    );
    with_counts(&text.replace(",2\n", ",-2\n")).refuse(
        "forecast counts.csv",
        "line 3: `-2` in column `y` is negative",
    );
}

#[test]
fn a_huge_setting_is_echoed_with_an_exponent() {
    let sandbox = with_counts(&long(&[("a", around(100.0, 40))]));
    sandbox.refuse("forecast counts.csv --rate 1e300", "rate is 1e300,");
}
