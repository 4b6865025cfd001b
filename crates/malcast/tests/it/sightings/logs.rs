//! An organisation's own logs: events, hosts, any column, nested exports and time zones.

use serde_json::json;

use super::*;

/// A folder with the files of `logs/`. The expected counts of them come from Python's `csv`.
pub(super) fn with_logs() -> Sandbox {
    let sandbox = Sandbox::new();
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/sightings/logs");
    for entry in walkdir::WalkDir::new(folder) {
        let path = entry.unwrap().into_path();
        if let (true, Ok(name)) = (path.is_file(), path.strip_prefix(folder)) {
            sandbox.write(name.to_str().unwrap(), std::fs::read(&path).unwrap());
        }
    }
    sandbox
}

const DETECTIONS: &str = "\
time,family,md5,Host,site,country
2024-01-01 08:10:00,Emotet,b0000000000000000000000000000001,pc1,HQ,NA
2024-01-01 09:10:00,Heodo,b0000000000000000000000000000001,PC1,HQ,de
2024-01-02 08:10:00,Emotet,b0000000000000000000000000000001,pc2,Lab,DE
2024-01-03 08:10:00,Mirai,-,pc2,,DE
2024-01-08 08:10:00,Emotet,b0000000000000000000000000000001,pc1,Lab,DE
2024-01-08 08:20:00,clean,b0000000000000000000000000000002,pc3,Lab,DE
";

#[test]
fn one_known_hash_on_400_hosts_is_a_surge() {
    let sandbox = with_logs();
    sandbox.succeed("ingest outbreak.csv");
    let rows = sandbox
        .succeed("alerts --by family --as-of 2026-11-30 --format csv")
        .rows();
    let surge = rows.iter().find(|row| row["series"] == "Emotet").unwrap();
    assert_eq!(
        (&*surge["kind"], &*surge["period"]),
        ("surge", "2026-11-23")
    );
}

#[test]
fn a_hosts_address_is_no_indicator() {
    let sandbox = with_logs();
    let run = sandbox.succeed("ingest host-address.csv");
    assert!(run.stdout.contains("host: ip"), "{run:?}");
    assert_eq!(
        series(&sandbox, "--every month"),
        ["all: 300* 315 319 315*"]
    );
}

#[test]
fn a_count_column_is_added_up() {
    let sandbox = with_logs();
    sandbox.succeed("ingest event-count.csv");
    assert_eq!(series(&sandbox, "--until 2026-08-23"), ["all: 70 70 73"]);
    assert_eq!(
        series(
            &sandbox,
            "event-count.csv --until 2026-08-23 --count-column none"
        ),
        ["all: 7 7 7"]
    );
    for flags in ["", "--by site", "--count events"] {
        let rows = sandbox
            .succeed(&format!(
                "forecast event-count.csv {flags} --horizon 2 --format csv"
            ))
            .rows();
        let forecast: f64 = rows.last().unwrap()["forecast"].parse().unwrap();
        let is_daily = flags.is_empty();
        assert!(
            (60.0..80.0).contains(&(forecast * if is_daily { 7.0 } else { 1.0 })),
            "{rows:?}"
        );
    }
    sandbox.write(
        "odd.csv",
        "date;family;n\n2024-01-01;A;1,200\n2024-01-01;B;3.0\n2024-01-02;A;-1\n2024-01-02;B;\n",
    );
    let run = sandbox.run("counts odd.csv --format csv");
    assert_eq!((run.status, &*run.rows()[0]["count"]), (1, "1204"));
    assert!(run.stderr.contains("1 rows have no count"), "{run:?}");
    assert!(
        run.stderr.contains("line 4: `-1` is not a count"),
        "{run:?}"
    );
}

#[test]
fn a_columns_values_stand_as_they_are() {
    let sandbox = with_logs();
    assert_eq!(
        series(&sandbox, "file-type.csv --by file_type"),
        ["exe: 2*", "dll: 1*", "elf: 1*"]
    );
    assert_eq!(
        series(&sandbox, "signs.csv --by family"),
        ["1: 2* 0*", "'-1: 1* 0*", "0: 0* 1*"]
    );
    sandbox.write("av.csv", DETECTIONS);
    assert_eq!(
        series(&sandbox, "av.csv --by COUNTRY"),
        ["DE: 2 1*", "NA: 1 0*", "de: 1 0*"]
    );
}

#[test]
fn a_log_counts_events_hosts_or_first_sightings_and_says_which() {
    let sandbox = Sandbox::new();
    sandbox.write("av.csv", DETECTIONS);
    let file = &sandbox.succeed("ingest av.csv --format json").json()[0];
    assert_eq!(
        (&file["counted"], &file["new"], &file["skipped"]),
        (&json!("events"), &json!(5), &json!(1))
    );
    assert_eq!(
        file["columns"][3],
        json!({"role": "host", "column": "Host"})
    );
    for (count, counted, expected) in [
        ("", "events", ["Emotet: 3 1*", "Mirai: 1 0*"]),
        ("--count hosts", "hosts", ["Emotet: 2 1*", "Mirai: 1 0*"]),
        (
            "--count sightings",
            "sightings",
            ["Emotet: 1 0*", "Mirai: 1 0*"],
        ),
    ] {
        assert_eq!(series(&sandbox, &format!("--by family {count}")), expected);
        let rows = sandbox
            .succeed(&format!("counts --format csv {count}"))
            .rows();
        assert_eq!(rows[0]["counted"], counted);
    }
    let options = malcast::sightings::SeriesOptions {
        db: Some(sandbox.path("default.db")),
        by: malcast::sightings::By::Family,
        count: malcast::sightings::Count::Hosts,
        ..Default::default()
    };
    let panel = malcast::sightings::panel(None, &options, None, &Default::default());
    // pc2 has both families, and is one host of the total.
    assert_eq!(
        panel.unwrap().value.series[0].counts,
        [Some(2.0), Some(1.0)]
    );
}

#[test]
fn conditions_choose_rows_and_a_mistyped_one_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("av.csv", DETECTIONS);
    sandbox.succeed("ingest av.csv");
    for (flags, expected) in [
        ("--where site=HQ", "all: 2 0*"),
        ("--where site=HQ --where Site=Lab", "all: 3 1*"),
        ("--where site=Lab --where host=pc1", "all: 0 1*"),
        ("--where site=", "all: 1 0*"),
        ("--where family=heodo --where country=DE", "all: 1 1*"),
        ("--where site=HQ --count sightings", "all: 1 0*"),
    ] {
        assert_eq!(series(&sandbox, flags), [expected], "{flags}");
    }
    sandbox.refuse("forecast --where site=hq", "the values are: HQ, Lab");
    sandbox.refuse("counts --by sector", "Host, country, family, md5, site");
    sandbox.refuse("counts --where site!=HQ", "like site=HQ");
}

#[test]
fn a_feed_keeps_its_other_columns_and_labels_a_logs_hashes() {
    let sandbox = Sandbox::new();
    let feed = |kind| {
        let rows = format!(
            "2024-01-01,{},{},ann,{kind},Mirai\n2024-01-02,{},n/a,bob,elf,n/a\n",
            sha256(1),
            md5(1),
            sha256(2)
        );
        "# first_seen_utc,sha256_hash,md5_hash,reporter,file_type_guess,signature\n".to_owned()
            + &rows
    };
    sandbox.write("first.csv", feed("exe"));
    sandbox.write(
        "later.csv",
        format!("# Last updated: 2024-01-03 00:00:00 UTC #\n{}", feed("dll")),
    );
    sandbox.succeed("ingest later.csv first.csv");
    assert_eq!(
        series(&sandbox, "--by file_type_guess"),
        ["dll: 1*", "elf: 1*"]
    );
    assert_eq!(
        series(&sandbox, "--by family --where reporter=ann"),
        ["Mirai: 1*"]
    );
    sandbox.refuse("counts --count events", "needs a log");

    sandbox.write(
        "edr.csv",
        format!(
            "date,host,md5\n2024-01-02,a,{0}\n2024-01-02,b,{0}\n",
            md5(1)
        ),
    );
    sandbox.succeed("ingest edr.csv");
    assert_eq!(series(&sandbox, "--by family"), ["Mirai: 2*"]);
    assert!(
        sandbox
            .succeed("counts")
            .stderr
            .contains("not the sightings of malwarebazaar")
    );
}

#[test]
fn rows_with_one_key_are_one_event_at_its_earliest_time_with_its_latest_label() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "cases_0102.csv",
        "date,ticket,family\n2024-01-01,7,unknown\n2024-01-02,7,Mirai\n2024-01-02,8,Mirai\n",
    );
    sandbox.write(
        "cases_0109.csv",
        "date,ticket,family\n2024-01-08,7,Emotet\n2024-01-09,9,Mirai\n",
    );
    for files in [
        "cases_0102.csv cases_0109.csv",
        "cases_0109.csv cases_0102.csv cases_0102.csv",
    ] {
        let flags = format!("{files} --key-column ticket --by family");
        assert_eq!(series(&sandbox, &flags), ["Mirai: 1 1*", "Emotet: 1 0*"]);
    }
}

#[test]
fn days_begin_in_the_given_zone_and_a_written_zone_is_honoured() {
    let sandbox = Sandbox::new();
    let day_in = |flags: &str| {
        let rows = sandbox
            .succeed(&format!("counts --every day --format csv {flags}"))
            .rows();
        rows.iter().find(|row| row["count"] == "1").unwrap()["period"][8..].to_owned()
    };
    for (header, cells, in_utc, in_new_york) in [
        ("time", "2024-07-02T02:00:00Z", "02", "01"),
        ("time", "2024-07-02T00:00:00Z", "02", "01"),
        ("time", "2024-07-02T08:00:00+09:00", "01", "01"),
        ("time", "2024-07-02 02:00:00", "02", "02"),
        ("date", "2024-07-02", "02", "02"),
        ("date (UTC)", "2024-07-02", "02", "02"),
        ("Time [UTC]", "2024-07-02 02:00:00", "02", "01"),
        ("time (Europe/Berlin)", "2024-07-02 01:30:00", "01", "01"),
        (
            "time,timezone",
            "2024-07-02 08:00:00,Asia/Tokyo",
            "01",
            "01",
        ),
    ] {
        for rest in [
            "host\n{},A,pc1".to_owned(),
            format!("md5\n{{}},A,{}", md5(1)),
        ] {
            sandbox.write(
                "log.csv",
                format!("{header},family,{}\n", rest.replace("{}", cells)),
            );
            let found = (
                day_in("log.csv"),
                day_in("log.csv --timezone America/New_York"),
            );
            assert_eq!(
                found,
                (in_utc.into(), in_new_york.into()),
                "{header}: {cells}"
            );
        }
    }
    sandbox.write("log.csv", "time,family,host\n2024-07-02 08:00:00,A,pc1\n");
    sandbox.succeed("ingest log.csv");
    sandbox.succeed("ingest log.csv --timezone Asia/Tokyo");
    assert_eq!(
        (day_in(""), day_in("--timezone UTC")),
        ("02".into(), "01".into())
    );
    sandbox.refuse("counts --timezone Mars", "like Europe/Berlin");
}

#[test]
fn a_date_column_is_found_by_its_content_under_a_commented_header_too() {
    let sandbox = Sandbox::new();
    for header in ["size,Zeitpunkt,family", "# Export\n#\n# size,wann,family"] {
        sandbox.write(
            "log.csv",
            format!("{header}\n45000,2024-01-01 08:00,A\n45001,2024-01-08 08:00,A\n"),
        );
        assert_eq!(series(&sandbox, "log.csv"), ["all: 1 1*"], "{header}");
    }
    sandbox.write("two.csv", "von,bis,family\n2024-01-01,2024-01-08,A\n");
    sandbox.refuse("counts two.csv", "both `von` and `bis`");
}

#[test]
fn a_value_past_the_limit_is_not_kept_but_its_row_counts() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "log.csv",
        format!(
            "date,family,note\n2024-01-01,A,{}\n2024-01-01,A,\"a \"\"b\"\"\"\n",
            "x".repeat(1025)
        ),
    );
    assert!(
        sandbox
            .succeed("ingest log.csv")
            .stderr
            .contains("1 values are longer than 1024 bytes")
    );
    assert_eq!(
        series(&sandbox, "--by note"),
        ["a \"b\": 1*", "unlabelled: 1*"]
    );
}

#[test]
fn the_rows_behind_a_count_and_the_sources_are_listed() {
    let sandbox = Sandbox::new();
    sandbox.write("av.csv", DETECTIONS);
    sandbox.write("feed.csv", daily(0..14));
    sandbox.succeed("ingest av.csv feed.csv");
    let listed = |flags: &str, columns: &[&str]| -> Vec<String> {
        let rows = sandbox
            .succeed(&format!("sightings --format csv {flags}"))
            .rows();
        let cells = rows
            .iter()
            .map(|row| columns.iter().map(|name| &*row[*name]).collect::<Vec<_>>());
        cells.map(|cells| cells.join("|")).collect()
    };
    assert_eq!(
        listed(
            "--series heodo --period 2024-01-04",
            &["time", "label", "Host"]
        ),
        [
            "2024-01-01 08:10:00|Emotet|pc1",
            "2024-01-01 09:10:00|Heodo|PC1",
            "2024-01-02 08:10:00|Emotet|pc2"
        ]
    );
    assert_eq!(
        listed("--by site --series unlabelled", &["family", "subject"]),
        ["Mirai|"]
    );
    assert_eq!(
        listed(
            "--source malwarebazaar --every day --period 2024-01-06",
            &["subject", "signature"]
        ),
        [format!("{}|Mirai", sha256(5))]
    );
    assert_eq!(
        listed(
            "--sources",
            &["source", "kind", "sightings", "rows", "last_day"]
        ),
        [
            "av|log|2|6|2024-01-08",
            "malwarebazaar|feed|14|0|2024-01-15"
        ]
    );
}

#[test]
fn the_views_show_rows_in_plain_words() {
    let sandbox = Sandbox::new();
    sandbox.write("av.csv", DETECTIONS);
    sandbox.write("feed.csv", daily(3..4));
    sandbox.succeed("ingest av.csv feed.csv");
    let events = "SELECT time, label, host, count, json_extract(columns, '$.site') FROM events ORDER BY time LIMIT 1 OFFSET 2";
    assert_eq!(
        query(&sandbox, events),
        ["2024-01-02 08:10:00|Emotet|pc2|1|Lab"]
    );
    let sightings = "SELECT first_seen, kind, md5, label, columns FROM sightings WHERE source = 'malwarebazaar'";
    assert_eq!(
        query(&sandbox, sightings),
        [format!(
            r#"2024-01-04 00:30:00|sample|{}|Mirai|{{"signature":"Mirai"}}"#,
            md5(3)
        )]
    );
}

#[test]
fn every_result_says_what_it_counts() {
    let sandbox = with_logs();
    sandbox.succeed("ingest outbreak.csv");
    for command in [
        "forecast",
        "alerts --as-of 2026-11-30",
        "backtest",
        "diagnose",
    ] {
        let flags = "--count hosts --where family=Emotet --timezone +01:00";
        let rows = sandbox
            .succeed(&format!("{command} {flags} --format csv"))
            .rows();
        assert_eq!(rows[0]["counted"], "hosts", "{command}");
        let shown = sandbox.succeed(command).stdout;
        assert!(shown.contains("The series count events."), "{shown}");
    }
    sandbox.succeed("report -o page.html --since 2026-09-01");
    let page = std::fs::read_to_string(sandbox.path("page.html")).unwrap();
    assert!(page.contains("Events per week") && !page.contains("2026-08-24"));
}

#[test]
fn monthly_counts_stay_months_when_they_are_chosen_or_grouped_by_a_column() {
    let sandbox = Sandbox::new();
    let month = |month| {
        format!(
            "2024-{month:02},Emotet,DE,100\n2024-{month:02},Emotet,NA,20\n2024-{month:02},Mirai,DE,3\n"
        )
    };
    sandbox.write(
        "split.csv",
        "month,family,country,count\n".to_owned() + &(1..=12).map(month).collect::<String>(),
    );
    let next = |flags: &str| {
        let run = sandbox.succeed(&format!(
            "forecast split.csv --horizon 1 --format csv {flags}"
        ));
        let rows = run.rows().into_iter();
        Vec::from_iter(
            rows.map(|row| format!("{} {} {}", row["series"], row["period"], row["forecast"])),
        )
    };
    assert_eq!(
        next("--by country"),
        ["DE 2025-01-01 103", "NA 2025-01-01 20"]
    );
    assert_eq!(next("--where country=NA"), ["Emotet 2025-01-01 20"]);
    assert_eq!(
        next("--by family --where country=NA --where country=DE"),
        next("")
    );
    sandbox.refuse("forecast split.csv --where country=FR", "no row has");
}

#[test]
fn malwarebazaars_file_type_has_one_name_in_its_export_and_its_api() {
    let sandbox = Sandbox::new();
    let header = "first_seen_utc,sha256_hash,md5_hash,file_type_guess,signature";
    sandbox.write(
        "feed.csv",
        format!(
            "{header}\n{} 00:30:00,{},{},exe,Mirai\n",
            day(1),
            sha256(1),
            md5(1)
        ),
    );
    assert_eq!(series(&sandbox, "feed.csv --by file_type"), ["exe: 1*"]);
}

#[test]
fn a_log_without_rows_has_nothing_to_count_by_any_column() {
    let sandbox = Sandbox::new();
    sandbox.write("log.csv", "time,host,site,threat\n");
    for flags in ["--by site", "--where site=HQ"] {
        let run = sandbox.succeed(&format!("counts log.csv {flags}"));
        assert!(run.stderr.contains("no dated sighting"), "{run:?}");
    }
}
