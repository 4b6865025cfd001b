//! `--since` hides the past, and models still learn from it.

use super::*;

#[test]
fn since_hides_the_past_and_makes_no_family_new() {
    let sandbox = Sandbox::new();
    let steady = (0..175).map(|seen| (seen, "Mirai"));
    let bursts = [(30, "Alder"), (170, "Alder"), (170, "Birch"), (65, "Cedar")];
    let rows = steady.chain(bursts.into_iter().flat_map(|burst| [burst; 5]));
    let rows = rows.map(|(seen, family)| format!("{},{family}\n", day(seen)));
    sandbox.write(
        "log.csv",
        "date,family\n".to_owned() + &rows.collect::<String>(),
    );
    let new = |flags: &str| -> Vec<String> {
        let command = format!(
            "alerts log.csv --by family --last 20 --as-of {} --only new",
            day(175)
        );
        let rows = sandbox
            .succeed(&format!("{command} --format csv {flags}"))
            .rows();
        let mut names: Vec<_> = rows.iter().map(|row| row["series"].clone()).collect();
        names.sort();
        names.dedup();
        names
    };
    assert!(new("").contains(&"Cedar".to_owned()));
    assert_eq!(new(&format!("--since {}", day(98))), ["Birch"]);
}

/// Thirty whole weeks of Mirai, less often from week 20 on, and Alder in the fifth week alone.
fn with_a_past() -> Sandbox {
    let sandbox = Sandbox::new();
    let row = |seen: i64| {
        let family = if seen == 30 { "Alder" } else { "Mirai" };
        let count = seen % 5 + if seen < 140 { 20 } else { 8 };
        format!("{},{family},a,{count}\n", day(seen))
    };
    sandbox.write(
        "log.csv",
        "date,family,host,count\n".to_owned() + &(0..=210).map(row).collect::<String>(),
    );
    sandbox.succeed("ingest log.csv");
    sandbox
}

#[test]
fn since_changes_no_forecast_and_an_outage_keeps_the_past_out_of_it() {
    let sandbox = with_a_past();
    let forecast = |flags: &str| {
        sandbox
            .succeed(&format!("forecast --by family --format json {flags}"))
            .json()
    };
    let (whole, shown) = (forecast(""), forecast(&format!("--since {}", day(182))));
    assert_eq!(
        shown["periods"],
        serde_json::json!([182, 189, 196, 203].map(day))
    );
    let series = shown["series"].as_array().unwrap();
    assert_eq!(
        (series.len(), &whole["series"][2]["series"]),
        (2, &"Alder".into())
    );
    for (shown, whole) in series.iter().zip(whole["series"].as_array().unwrap()) {
        assert_eq!(shown["steps"], whole["steps"]);
        assert_eq!(
            shown["history"].as_array().unwrap()[..],
            whole["history"].as_array().unwrap()[26..]
        );
    }
    let cut = forecast(&format!("--outage {}..{}", day(0), day(181)));
    assert!(
        cut["series"][0]["note"]
            .as_str()
            .unwrap()
            .contains("4 weeks")
    );
    sandbox.refuse(
        &format!("forecast --since {}", day(300)),
        "after the last period",
    );
}

#[test]
fn since_chooses_the_periods_that_are_scored_and_described() {
    let sandbox = with_a_past();
    let json = |command: &str| sandbox.succeed(&format!("{command} --format json")).json();
    let since = format!("--since {}", day(182));
    let backtest = "backtest --method blend --horizon 1";
    assert_eq!(
        json(&format!("{backtest} {since}")),
        json(&format!("{backtest} --origins 4"))
    );
    let (whole, shown) = (&json("diagnose")[0], &json(&format!("diagnose {since}"))[0]);
    assert_eq!(
        (&shown["periods"], &shown["first"]),
        (&4.into(), &day(182).into())
    );
    assert!(whole["gain"].is_number() && shown["gain"] == whole["gain"]);
}
