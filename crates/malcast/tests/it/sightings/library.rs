//! What the other commands use: panels, labels and recorded verdicts.

use malcast::Context;
use malcast::sightings::{
    By, NamingOptions, RecordOptions, RecordedVerdict, SeriesOptions, feed_labels, panel, record,
};
use malcast_forecast::{Change, Panel};

use super::*;

fn stored_panel(sandbox: &Sandbox, options: SeriesOptions) -> Panel {
    let options = SeriesOptions {
        db: Some(sandbox.path("default.db")),
        ..options
    };
    panel(None, &options, None, &Context::default())
        .unwrap()
        .value
}

#[test]
fn a_panel_has_the_total_the_gap_and_the_source_that_joins() {
    let sandbox = Sandbox::new();
    sandbox.write("in/early.csv", daily(3..16));
    sandbox.write("in/late.csv", daily(21..44));
    let own = (28..44).map(|seen| format!("{},{},Oddling\n", day(seen), md5(100 + seen as u64)));
    sandbox.write(
        "in/own.csv",
        "date,md5,family\n".to_owned() + &own.collect::<String>(),
    );
    sandbox.succeed("ingest in");
    let panel = stored_panel(
        &sandbox,
        SeriesOptions {
            by: By::Family,
            ..SeriesOptions::default()
        },
    );
    assert_eq!(
        (panel.calendar.first, panel.partial),
        (date(2024, 1, 8), true)
    );
    assert_eq!(panel.series[0].name, "all");
    assert_eq!(
        panel.series[0].counts,
        [
            Some(7.0),
            None,
            Some(7.0),
            Some(14.0),
            Some(14.0),
            Some(4.0)
        ]
    );
    assert_eq!(
        (panel.outages[0].first, panel.outages.len()),
        (date(2024, 1, 15), 1)
    );
    let [joining] = &panel.breaks[..] else {
        panic!("{:?}", panel.breaks)
    };
    assert_eq!(
        (joining.period, joining.change, joining.source.as_str()),
        (date(2024, 1, 29), Change::Joined, "own")
    );
    assert_eq!(joining.series, ["Oddling", "all"]);
}

#[test]
fn a_week_that_waits_for_names_is_provisional_for_one_family_too() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "feed.csv",
        export(
            56,
            (0..56).map(|seen| (seen, seen as u64, if seen < 49 { "Mirai" } else { "n/a" })),
        ),
    );
    sandbox.succeed("ingest feed.csv");
    let panel = stored_panel(
        &sandbox,
        SeriesOptions {
            name: vec!["mirai".into()],
            ..SeriesOptions::default()
        },
    );
    assert_eq!(panel.provisional, [date(2024, 2, 19)]);
}

#[test]
fn a_verdict_is_dated_by_a_sighting_or_by_the_user_and_never_by_the_clock() {
    let sandbox = Sandbox::new();
    let verdicts =
        [(1, "Alpha"), (2, "Alpha"), (3, "benign")].map(|(sample, family)| RecordedVerdict {
            sha256: sha256(sample),
            family: family.into(),
            ..RecordedVerdict::default()
        });
    let options = RecordOptions {
        record: true,
        db: Some(sandbox.path("default.db")),
        ..RecordOptions::default()
    };
    assert!(
        record(&verdicts, &options, &Context::default())
            .unwrap()
            .warnings[0]
            .contains("--seen")
    );
    assert_eq!(series(&sandbox, ""), [""; 0]);
    sandbox.write("feed.csv", export(8, [(0, 1, "n/a")]));
    sandbox.succeed("ingest feed.csv");
    assert_eq!(series(&sandbox, "--by family"), ["Alpha: 1 0*"]);
    record(
        &verdicts,
        &RecordOptions {
            seen: Some(date(2024, 1, 8)),
            ..options
        },
        &Context::default(),
    )
    .unwrap();
    assert_eq!(series(&sandbox, "--by family"), ["Alpha: 1 1*"]);
}

#[test]
fn labels_come_from_a_feed_but_never_from_verdicts() {
    let sandbox = Sandbox::new();
    let labels = |text: String| {
        feed_labels(
            &sandbox.write("labels.csv", text),
            &NamingOptions::default(),
            &Context::default(),
        )
    };
    let found = labels(export(1, [(0, 1, "Heodo"), (0, 2, "Unknown RAT")]))
        .unwrap()
        .unwrap()
        .value;
    assert_eq!(found[0].hashes, [sha256(1), md5(1)]);
    assert_eq!(
        [found[0].family.as_deref(), found[1].family.as_deref()],
        [Some("Emotet"), None]
    );
    assert!(labels("id,family\na,B\n".into()).unwrap().is_none());
    let error = labels(format!(
        "sha256,family,guess,probability,novelty\n{},A,A,1,0\n",
        sha256(1)
    ))
    .unwrap_err();
    assert!(error.to_string().contains("own verdicts"));
}

#[test]
fn the_csv_of_counts_is_that_of_their_table() {
    use malcast::Tabular;
    let sandbox = Sandbox::new();
    let files = [
        sandbox.write("early.csv", daily(2..9)),
        sandbox.write("late.csv", export(30, [(29, 99, "n/a")])),
    ];
    let mut options = malcast::sightings::CountsOptions::default();
    options.series.by = By::Family;
    let counts = malcast::sightings::counts(&files, &options, &Context::default())
        .unwrap()
        .value;
    let (mut direct, mut of_table) = (Vec::new(), Vec::new());
    counts.write_csv(&mut direct).unwrap();
    malcast::render::write_csv(&mut of_table, &counts.table()).unwrap();
    assert_eq!(String::from_utf8(direct), String::from_utf8(of_table));
}
