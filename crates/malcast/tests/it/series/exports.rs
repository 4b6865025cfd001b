//! The CSV that `counts` writes, as the input of the other commands.

use std::fmt::Write;

use jiff::ToSpan;
use jiff::civil::date;

use crate::sandbox::Sandbox;

/// Thirty weeks of URLs, of which the last two still wait for names, and two samples.
fn late_labels() -> String {
    let mut text = String::from("date,ioc,family\n");
    for day in 0..210_i64 {
        let seen = date(2024, 1, 1) + day.days();
        for index in 0..17 {
            let family = match index {
                _ if day >= 196 => "",
                0..7 => "Emotet",
                7..14 => "Mirai",
                14..16 => "Total",
                _ => "",
            };
            writeln!(text, "{seen},http://h{day}-{index}.example/x,{family}").unwrap();
        }
    }
    text + &format!("2024-02-07,{:064x},Emotet\n2024-02-21,{:064x},\n", 1, 2)
}

#[track_caller]
fn assert_export_stands_in(sandbox: &Sandbox, sightings: &str) {
    let export = sandbox.succeed(&format!("counts {sightings} --format csv"));
    sandbox.write("export.csv", export.stdout);
    for command in ["alerts --last 3", "forecast"] {
        let of = |input: &str| {
            let mut result = sandbox
                .succeed(&format!("{command} {input} --format json"))
                .json();
            // An export by week lacks the days, by which the running week is forecast.
            for series in result["series"].as_array_mut().into_iter().flatten() {
                for key in ["steps", "change", "change_on_year"] {
                    series[key].take();
                }
            }
            for key in ["drivers", "last_day"] {
                result[key].take();
            }
            result
        };
        assert_eq!(of("export.csv"), of(sightings), "{command} {sightings}");
    }
}

#[test]
fn late_labels_raise_no_alert_from_the_export_either() {
    let sandbox = Sandbox::new();
    sandbox.write("feed.csv", late_labels());
    for choice in [
        "",
        "--by family",
        "--by family --name Emotet",
        "--by family --kind all",
    ] {
        assert_export_stands_in(&sandbox, &format!("feed.csv {choice}"));
    }
    let alerts = sandbox
        .succeed("alerts export.csv --last 2 --format csv")
        .rows();
    assert_eq!(alerts, []);
}

#[test]
fn the_export_keeps_outages_and_the_sources_that_join() {
    let sandbox = Sandbox::new();
    let feed = |source: &str, days: std::ops::Range<i64>| {
        let row = |day: i64| {
            let seen = date(2024, 1, 1) + day.days();
            format!("{seen},http://{source}{day}.example/,{source}ling\n")
        };
        let rows: String = days.map(row).collect();
        sandbox.write("feed.csv", format!("date,url,family\n{rows}"));
        sandbox.succeed(&format!("ingest feed.csv --source {source} --db store.db"));
    };
    feed("old", 3..60);
    feed("old", 100..200);
    feed("young", 140..200);
    assert_export_stands_in(&sandbox, "--db store.db --by family");
    let forecast = sandbox.succeed("forecast export.csv --format json").json();
    assert_eq!(forecast["breaks"][0]["source"], "young");
}
