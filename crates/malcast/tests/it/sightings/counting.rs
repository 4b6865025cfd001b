use super::*;

#[test]
fn the_first_and_the_running_period_are_partial() {
    let sandbox = Sandbox::new();
    sandbox.write("feed.csv", daily(2..16));
    assert_eq!(series(&sandbox, "feed.csv"), ["all: 5* 7 2*"]);
    assert_eq!(
        series(&sandbox, "feed.csv --as-of 2024-01-29"),
        ["all: 5* 7 2 0 0*"]
    );
    assert_eq!(
        series(&sandbox, "feed.csv --as-of 2024-01-14"),
        ["all: 5* 7*"]
    );
    assert_eq!(
        series(&sandbox, "feed.csv --since 2024-01-08 --until 2024-01-14"),
        ["all: 7"]
    );
    assert_eq!(series(&sandbox, "feed.csv --every month"), ["all: 14*"]);
    let rows = sandbox.succeed("counts feed.csv --format json").json();
    assert_eq!(
        rows[1],
        serde_json::json!({"series": "all", "period": "2024-01-08", "count": 7, "partial": false,
            "role": "total", "kind": "sample", "provisional": false, "joined": null, "left": null, "counted": "sightings"})
    );
}

#[test]
fn a_gap_between_exports_is_missing_until_it_is_filled() {
    let sandbox = Sandbox::new();
    sandbox.write("early.csv", daily(0..9));
    sandbox.write("late.csv", daily(21..28));
    sandbox.write("between.csv", daily(9..21));
    assert!(
        sandbox
            .succeed("ingest early.csv late.csv")
            .stderr
            .contains("2024-01-10 00:00 to 2024-01-22 00:00")
    );
    assert_eq!(series(&sandbox, ""), ["all: 7 2* - 7 0*"]);
    sandbox.succeed("ingest between.csv");
    assert_eq!(series(&sandbox, ""), ["all: 7 7 7 7 0*"]);
}

#[test]
fn tables_that_follow_one_another_are_no_break() {
    let sandbox = Sandbox::new();
    for (name, days) in [("first.csv", 0..10), ("second.csv", 10..22)] {
        sandbox.write(
            name,
            days.fold("date,family\n".to_owned(), |text, seen| {
                text + &day(seen) + ",A\n"
            }),
        );
    }
    assert_eq!(series(&sandbox, "first.csv second.csv"), ["all: 7 7 7 1*"]);
    assert_eq!(sandbox.succeed("counts first.csv second.csv").stderr, "");
}

#[test]
fn the_silence_between_sparse_tables_is_no_gap() {
    let sandbox = Sandbox::new();
    sandbox.write("first.csv", "date,family\n2024-01-01,A\n2024-01-20,A\n");
    sandbox.write("second.csv", "date,family\n2024-02-10,A\n2024-03-02,A\n");
    assert_eq!(
        series(&sandbox, "first.csv second.csv --every month"),
        ["all: 2 1 1*"]
    );
}

#[test]
fn one_days_import_beside_a_feed_is_no_break() {
    let sandbox = Sandbox::new();
    sandbox.write("feed.csv", daily(0..42));
    for (samples, expected) in [(1, "all: 7 7 7 7 8 7 0*"), (20, "all: 7 7 7 7 27* 7 0*")] {
        let rows = (0..samples).map(|sample| format!("{},{}\n", day(30), md5(100 + sample)));
        sandbox.write(
            "case.csv",
            "date,md5\n".to_owned() + &rows.collect::<String>(),
        );
        assert_eq!(series(&sandbox, "feed.csv case.csv"), [expected]);
        assert_eq!(sandbox.succeed("counts feed.csv case.csv").stderr, "");
    }
}

#[test]
fn a_feed_file_is_forecast_by_family_with_its_total() {
    let sandbox = Sandbox::new();
    sandbox.write("feed.csv", daily(0..72));
    let rows = sandbox
        .succeed("forecast feed.csv --by family --horizon 1 --format csv")
        .rows();
    let mut forecasts: Vec<_> = rows
        .iter()
        .map(|row| {
            (
                row["series"].as_str(),
                row["period"].as_str(),
                row["forecast"].parse::<f64>().unwrap().round(),
            )
        })
        .collect();
    forecasts.sort_by(|one, other| other.0.cmp(one.0));
    assert_eq!(
        forecasts,
        [("all", "2024-03-11", 7.0), ("Mirai", "2024-03-11", 7.0)]
    );
}

#[test]
fn kinds_are_added_up_only_on_request() {
    let sandbox = Sandbox::new();
    sandbox.write("iocs.csv", format!("date,type,value\n{0},md5,{1}\n{0},url,hxxp://example[.]com/a\n{0},url,http://example.com/b\n", day(0), md5(1)));
    assert_eq!(
        series(&sandbox, "iocs.csv"),
        ["all (sample): 1*", "all (url): 2*"]
    );
    assert_eq!(series(&sandbox, "iocs.csv --kind url"), ["all: 2*"]);
    assert_eq!(series(&sandbox, "iocs.csv --kind all"), ["all: 3*"]);
}

#[test]
fn new_aliases_and_severities_apply_to_old_rows() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "feed.csv",
        export(
            1,
            [
                (0, 1, "OddBot"),
                (0, 2, "Oddling"),
                (0, 3, "Ransom:Win32/Locky.A"),
                (0, 4, "Heodo"),
            ],
        ),
    );
    sandbox.write(
        "mine.csv",
        format!("date,md5,severity\n{},{},Critical\n", day(3), md5(3)),
    );
    sandbox.write("aliases.txt", "oddbot Oddling\n");
    sandbox.write("levels.csv", "type,severity\nbanking,urgent\n");
    sandbox.succeed("ingest feed.csv mine.csv");
    assert_eq!(
        series(
            &sandbox,
            "--by family --aliases aliases.txt --name oddbot,ransomware"
        ),
        ["Oddling: 2*", "Locky: 1*"]
    );
    assert_eq!(
        series(&sandbox, "--by severity"),
        ["critical: 1*", "high: 1*", "unlabelled: 2*"]
    );
    assert_eq!(
        series(&sandbox, "--by severity --severities levels.csv"),
        ["critical: 1*", "urgent: 1*", "unlabelled: 2*"]
    );
    assert_eq!(series(&sandbox, "--by source"), ["malwarebazaar: 4*"]);
    assert_eq!(series(&sandbox, "--by family --source mine"), ["Locky: 1*"]);
    sandbox.refuse("counts --source nobody", "malwarebazaar, mine");
}

#[test]
fn a_variant_is_new_by_its_name_or_else_by_a_far_tlsh() {
    let sandbox = Sandbox::new();
    let tlsh = |body: &str| format!("T1001122{body:0<64}");
    let rows = [
        (0, "Backdoor.Alets.A", String::new()),
        (7, "Backdoor.Alets.A", String::new()),
        (7, "Backdoor.Alets.B", String::new()),
        (0, "Mirai", tlsh("")),
        (7, "Mirai", tlsh("1")),
        (14, "Mirai", tlsh(&"F".repeat(64))),
        (14, "Mirai", String::new()),
    ];
    let lines = rows.iter().zip(1..).map(|((seen, name, tlsh), sample)| {
        format!("{},{},{name},{tlsh}\n", day(*seen), md5(sample))
    });
    sandbox.write(
        "log.csv",
        "date,md5,detection,tlsh\n".to_owned() + &lines.collect::<String>(),
    );
    assert_eq!(
        series(&sandbox, "log.csv --by family --count variants"),
        ["Alets: 1 1 0*", "Mirai: 1 0 1*"]
    );
    assert_eq!(
        series(&sandbox, "log.csv --count variants --since 2024-01-08"),
        ["all: 1 1*"]
    );
    assert!(
        sandbox
            .succeed("counts log.csv --count variants")
            .stderr
            .contains("neither a named variant nor a TLSH")
    );
}

#[test]
fn one_engine_can_replace_the_vote() {
    let sandbox = Sandbox::new();
    let scans = r#"{"A": {"result": "Trojan.Zbot"}, "B": {"result": "W32/Zeus"}, "Symantec": {"result": "Backdoor.Alets.B"}}"#;
    sandbox.write(
        "vt.json",
        format!(
            r#"{{"md5": "{}", "first_seen": "{}", "scans": {scans}}}"#,
            md5(1),
            day(0)
        ),
    );
    assert_eq!(series(&sandbox, "vt.json --by family"), ["Zbot: 1*"]);
    assert_eq!(
        series(&sandbox, "vt.json --by family --engine symantec"),
        ["Alets: 1*"]
    );
    sandbox.refuse("counts vt.json --engine Symantek", "Symantek");
}

#[test]
fn a_filter_that_leaves_nothing_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("feed.csv", daily(0..14));
    sandbox.refuse(
        "forecast feed.csv --name Mirrai",
        "`Mirrai` matches no family or type of the selected sightings; the names are: Mirai, botnet",
    );
    sandbox.refuse("forecast feed.csv --kind url", "matches --kind");
    let run = sandbox.succeed("counts feed.csv --name mirai,Botnet,Heodo");
    assert!(run.stderr.contains("--name `Heodo` matches no"), "{run:?}");
}

#[test]
fn counts_are_not_taken_as_of_a_day_that_is_years_ahead() {
    let sandbox = Sandbox::new();
    sandbox.write("feed.csv", daily(0..7));
    sandbox.refuse("counts feed.csv --as-of 9999-12-31", "years in the future");
}

#[test]
fn a_few_new_days_after_a_long_gap_leave_the_forecast_stale() {
    let sandbox = Sandbox::new();
    sandbox.write("old.csv", daily(0..70));
    sandbox.write("new.csv", daily(211..214));
    let stale = |file: &str, today| {
        sandbox.succeed(&format!("ingest {file}"));
        let flags = format!("forecast --as-of {} --format json", day(today));
        sandbox.succeed(&flags).json()["stale"].clone()
    };
    assert_eq!(stale("old.csv", 70), false);
    assert_eq!(stale("new.csv", 214), true);
}
