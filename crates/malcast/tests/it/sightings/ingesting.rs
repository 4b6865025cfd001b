use super::*;

#[test]
fn the_summary_counts_records_and_names_the_unreadable_line() {
    let sandbox = Sandbox::new();
    sandbox.write("old.csv", export(1, [(0, 1, "n/a"), (0, 2, "Mirai")]));
    sandbox.write(
        "new.csv",
        export(2, [(0, 1, "Heodo"), (0, 2, "Mirai"), (1, 3, "n/a")])
            + "\"never\", \"x\", \"y\", \"z\"\n",
    );
    sandbox.succeed("ingest old.csv");
    let run = sandbox.run("ingest new.csv");
    assert!(
        run.stdout
            .contains("1 new, 1 already known, 1 updated, 1 unreadable"),
        "{run:?}"
    );
    assert!(
        run.status == 1 && run.stderr.contains("new.csv, line 6: `never`"),
        "{run:?}"
    );
    assert_eq!(
        series(&sandbox, "--by family"),
        ["Emotet: 1*", "Mirai: 1*", "unlabelled: 1*"]
    );
}

#[test]
fn a_table_beats_a_feed_which_beats_engines_which_beat_a_model() {
    let sandbox = Sandbox::new();
    let scans = r#"{"A": {"result": "Trojan.Voted.a"}, "B": {"result": "W32/Voted"}}"#;
    sandbox.write(
        "in/mine.csv",
        format!("MD5,Family\n{},Mine\n", md5(1).to_uppercase()),
    );
    sandbox.write("in/feed.csv", export(1, [(0, 1, "Fed")]));
    sandbox.write(
        "in/reports.json",
        format!(
            r#"{{"md5": "{}", "sha256": "{}", "first_seen": "{}", "scans": {scans}}}"#,
            md5(1),
            sha256(1),
            day(0)
        ),
    );
    sandbox.write(
        "in/out.csv",
        format!(
            "sample,sha256,family,guess,probability,novelty\na.exe,{},Guessed,Guessed,0.9,0\n",
            sha256(1)
        ),
    );
    sandbox.succeed("ingest in --seen 2024-01-02");
    for (source, family) in [
        ("mine", "Mine"),
        ("malwarebazaar", "Fed"),
        ("virustotal", "Voted"),
        ("verdicts", "Guessed"),
    ] {
        assert_eq!(series(&sandbox, "--by family"), [format!("{family}: 1*")]);
        sandbox.succeed(&format!("forget {source}"));
    }
    sandbox.refuse("forget mine", "the sources are: none");
}

#[test]
fn a_forgotten_source_cannot_be_read_from_the_file() {
    let sandbox = Sandbox::new();
    let rows =
        (0..2000).map(|row| format!("{},http://example.com/private/{row},Private\n", day(0)));
    sandbox.write(
        "private.csv",
        "date,url,family\n".to_owned() + &rows.collect::<String>(),
    );
    sandbox.write("feed.csv", daily(0..7));
    sandbox.succeed("ingest private.csv feed.csv");
    let holds_it = || {
        let bytes = std::fs::read(sandbox.path("default.db")).unwrap();
        String::from_utf8_lossy(&bytes).contains("rivate")
    };
    assert!(holds_it());
    sandbox.succeed("forget private");
    assert!(!holds_it());
}

#[test]
fn one_bad_file_does_not_stop_the_rest_and_none_good_does_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("good.csv", daily(0..7));
    sandbox.write("notes.csv", "what,why\na,b\n");
    sandbox.refuse("ingest notes.csv", "--date-column");
    sandbox.refuse("counts", "empty");
    let run = sandbox.run("ingest notes.csv absent.csv good.csv");
    assert!(
        run.status == 1 && run.stderr.contains("absent.csv") && run.stderr.contains("notes.csv"),
        "{run:?}"
    );
    assert_eq!(series(&sandbox, ""), ["all: 7 0*"]);
    sandbox.refuse("ingest good.csv --db notes.csv", "not a malcast store");
    sandbox.refuse("counts --db absent.db", "no store here");
}

#[test]
fn rows_without_hashes_count_each_but_not_again() {
    let sandbox = Sandbox::new();
    sandbox.write("log.csv", "date,name\n2024-01-01,Backdoor.Alets.B\n2024-01-01,Backdoor.Alets.B\n2024-01-08,Downloader.Ponik\n");
    sandbox.succeed("ingest log.csv log.csv");
    sandbox.succeed("ingest log.csv --source LOG");
    assert_eq!(
        series(&sandbox, "--by type"),
        ["backdoor: 2 0*", "downloader: 0 1*"]
    );
}

/// A table without hashes, with a row for each of these days.
fn log(days: impl IntoIterator<Item = i64>) -> String {
    let rows = days.into_iter().map(|seen| day(seen) + ",Mirai\n");
    "date,family\n".to_owned() + &rows.collect::<String>()
}

#[test]
fn copies_of_a_table_without_hashes_merge_and_another_of_its_name_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("early/log.csv", log([0, 1, 3]));
    sandbox.write("grown/log.csv", log([0, 1, 1, 3, 3, 5]));
    sandbox.write("rolled/log.csv", log([3, 5, 6, 7]));
    sandbox.write("other/log.csv", log([0, 2, 6, 7]));
    sandbox.succeed("ingest early grown rolled early");
    sandbox.refuse("ingest other", "rename this file or give --source");
    assert_eq!(series(&sandbox, ""), ["all: 7 1*"]);
    sandbox.succeed("ingest other --source other");
    assert_eq!(series(&sandbox, ""), ["all: 10 2*"]);
}

#[test]
fn a_mistyped_year_in_the_past_adds_no_zeros() {
    let sandbox = Sandbox::new();
    sandbox.write("log.csv", log([-364].into_iter().chain(0..15)));
    let run = sandbox.succeed("ingest log.csv");
    assert!(run.stderr.contains("check the years"), "{run:?}");
    let expected = format!("all: 1* {}7 7 1*", "- ".repeat(51));
    assert_eq!(series(&sandbox, ""), [expected]);
}

#[test]
fn a_store_is_never_taken_for_a_source() {
    let sandbox = Sandbox::new();
    sandbox.write("in/feed.csv", daily(0..7));
    for _ in 0..2 {
        let run = sandbox.succeed("ingest in --db in/a.db");
        assert!(run.stdout.contains("The store is in/a.db."), "{run:?}");
    }
    for command in ["ingest in/feed.csv", "counts", "forecast"] {
        sandbox.refuse(&format!("{command} in/a.db"), "--db");
    }
    assert!(!sandbox.path("default.db").exists());
}
