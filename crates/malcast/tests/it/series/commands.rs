//! The commands' flags and output.

use super::{around, long, number, rows, week, with_counts};

fn two_series() -> String {
    long(&[("small", around(20.0, 60)), ("large", around(2000.0, 60))])
}

#[test]
fn a_forecast_has_its_columns_and_puts_the_largest_first() {
    let sandbox = with_counts(&two_series());
    let run = sandbox.succeed("forecast counts.csv --horizon 3 --format csv");
    assert!(
        run.stdout
            .starts_with("series,period,forecast,lo_80,hi_80,lo_95,hi_95\nlarge,")
    );
    assert_eq!(run.rows().len(), 6);
    let shown = sandbox.succeed("forecast counts.csv --top 1").stdout;
    assert!(
        shown.contains("large")
            && shown.contains('█')
            && shown.contains("change")
            && !shown.contains("\nsmall"),
        "{shown}"
    );
    sandbox.refuse("forecast counts.csv --horizon 54", "from 1 to 53 weeks");
}

#[test]
fn flags_pin_the_network() {
    let sandbox = with_counts(&two_series());
    let pinned =
        "counts.csv --preset paper --lags 3 --hidden 4 --activation relu --optimiser adamax";
    assert_eq!(
        sandbox
            .succeed(&format!("forecast {pinned} --format json"))
            .json()["series"][0]["model"],
        "3-4-1 relu Adamax"
    );
    let shown = sandbox.succeed(&format!("backtest {pinned}")).stdout;
    for part in [
        "mean per week",
        "Variance ratios",
        "3-4-1 relu Adamax",
        "scaled SMAPE",
        "naive RMSE",
    ] {
        assert!(shown.contains(part), "{part}\n{shown}");
    }
    sandbox.refuse(
        "forecast counts.csv --lags 9",
        "lags is 9, but has to be from 1 to 8",
    );
    sandbox.refuse(
        "forecast counts.csv --lags 2 --method naive",
        "--method network",
    );
}

#[test]
fn a_backtest_ranks_every_method() {
    let results = rows(&two_series(), "backtest --origins 3 --epochs 20");
    assert_eq!(results.len(), 9);
    assert!(results.is_sorted_by_key(|row| number(row, "wis")));
    assert!(
        results
            .iter()
            .all(|row| row["cases"] == "24" && (row["method"] != "naive" || row["skill"] == "0"))
    );
    with_counts(&long(&[("a", vec![1.0; 5])]))
        .refuse("backtest counts.csv", "needs 12 weeks of history");
}

#[test]
fn a_backtest_says_that_a_campaign_flag_helped() {
    let is_on = |time: usize| time * time % 17 < 5;
    let counts = around(50.0, 120)
        .into_iter()
        .enumerate()
        .map(|(time, count)| {
            if time > 0 && is_on(time - 1) {
                6.0 * count
            } else {
                count
            }
        });
    let sandbox = with_counts(&long(&[("a", counts.collect())]));
    let flags: String = (0..120)
        .map(|time| format!("{},{}\n", week(time), u8::from(is_on(time))))
        .collect();
    sandbox.write("factors.csv", format!("week,campaign\n{flags}"));
    let shown = sandbox
        .succeed(
            "backtest counts.csv --factors factors.csv --method blend --horizon 1 --origins 30",
        )
        .stdout;
    assert!(
        shown.contains("blend + factors") && shown.contains("The factors helped"),
        "{shown}"
    );
    assert!(
        sandbox
            .succeed("forecast counts.csv --factors factors.csv")
            .stdout
            .contains("campaign (lag 1)")
    );
}

#[test]
fn a_diagnosis_is_a_list_with_totals_and_variance_ratios() {
    let counts = [
        3, 7, 4, 12, 9, 15, 6, 8, 21, 13, 10, 5, 17, 25, 11, 14, 9, 30, 22, 16,
    ]
    .map(f64::from);
    let found = with_counts(&long(&[("a", counts.to_vec())]))
        .succeed("diagnose counts.csv --format json")
        .json();
    assert_eq!(
        (found[0]["total"].as_f64(), found[0]["mean"].as_f64()),
        (Some(257.0), Some(12.85))
    );
    assert!((found[0]["variance_ratio"][1]["p"].as_f64().unwrap() - 0.0273060176).abs() < 1e-9);
}

#[test]
fn fail_on_alert_gives_status_3_only_with_an_alert() {
    let status = |last: f64| {
        with_counts(&long(&[("a", [around(50.0, 40), vec![last]].concat())]))
            .run("alerts counts.csv --fail-on-alert --format csv")
    };
    assert_eq!(status(50.0).status, 0);
    let surge = status(500.0);
    assert_eq!(surge.status, 3);
    assert!(
        surge
            .stdout
            .starts_with("series,period,count,expected,kind")
    );
    assert!((45.0..55.0).contains(&number(&surge.rows()[0], "expected")));
}
