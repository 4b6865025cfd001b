//! `format-1.db` holds the files of `format-1/`, which between them use every column, kind,
//! gathering and key of a label. It is never made again: a change that fails here is a new format.

use super::{Sandbox, query, series};
use crate::sandbox::Run;

pub(super) fn frozen() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("default.db", include_bytes!("format-1.db"));
    sandbox
}

fn ingest_its_sources(sandbox: &Sandbox) -> Run {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/sightings/format-1");
    Run::of(sandbox.command().args(["ingest", folder]))
}

#[test]
fn a_store_of_format_1_gives_the_same_counts_and_is_not_changed_by_reading() {
    let sandbox = frozen();
    assert_same_counts(&sandbox);
    sandbox.succeed("sightings --sources");
    sandbox.succeed("sightings --series Emotet");
    let bytes = std::fs::read(sandbox.path("default.db")).unwrap();
    assert_eq!(bytes, include_bytes!("format-1.db"));
}

#[test]
fn the_migration_keeps_every_row_and_count() {
    let sandbox = frozen();
    let before = rows_of_format_1(&sandbox);
    sandbox.write("other.csv", "date,family\n2024-01-01,Other\n");
    sandbox.succeed("ingest other.csv");
    sandbox.succeed("forget other");
    assert_eq!(query(&sandbox, "PRAGMA user_version"), ["2"]);
    assert_eq!(rows_of_format_1(&sandbox), before);
    assert_same_counts(&sandbox);
    assert_eq!(query(&sandbox, "SELECT count(*) FROM sightings"), ["13"]);
}

#[test]
fn a_later_copy_of_a_table_in_a_store_of_format_1_adds_only_its_new_rows() {
    let sandbox = frozen();
    let rows = "2024-01-04,Backdoor.Alets.B,a\n2024-01-04,Backdoor.Alets.B,b\n2024-01-05,Backdoor.Alets.B,a\n";
    sandbox.write("log_0105.csv", format!("date,detection,host\n{rows}"));
    let run = sandbox.succeed("ingest log_0105.csv");
    assert!(run.stdout.contains("1 new, 2 already known"), "{run:?}");
    assert_eq!(series(&sandbox, "--by host"), ["a: 2*", "b: 1*"]);
}

#[test]
fn a_file_that_format_1_named_by_its_date_is_known_again() {
    let sandbox = frozen();
    query(
        &sandbox,
        "UPDATE source SET name = '2024-01' WHERE name = 'log'",
    );
    sandbox.write("av/2024-01.csv", include_bytes!("format-1/Log.csv"));
    sandbox.succeed("ingest av");
    assert_eq!(
        series(&sandbox, "--name Alets --by source"),
        ["av: 2* 0* 0*"]
    );
}

/// Every documented column of format 1.
pub(super) fn rows_of_format_1(sandbox: &Sandbox) -> [Vec<String>; 5] {
    [
        "id, kin, source, kind, seen, label, stated, sha256, sha1, md5, value, tlsh FROM sighting",
        "id, body FROM label",
        "id, name FROM source",
        "source, kind, first, last, gathering FROM span",
        "key, sighting FROM lookup",
    ]
    .map(|columns| query(sandbox, &format!("SELECT {columns} ORDER BY 1, 2")))
}

fn assert_same_counts(sandbox: &Sandbox) {
    for (flags, expected) in [
        (
            "--by family --kind sample",
            &[
                "Emotet: 1* 2* 0*",
                "Alets: 2* 0* 0*",
                "Guessed: 0* 1* 0*",
                "Oddling: 1* 0* 0*",
                "Zbot: 0* 1* 0*",
            ][..],
        ),
        ("--by family --kind url", &["Mozi: 1*"]),
        ("--kind domain", &["all: 1* 0*"]),
        ("--kind address", &["all: 0* 1*"]),
        ("--source malwarebazaar", &["all: 2 3 0*"]),
        ("--source virustotal --by family --engine B", &["Zbot: 1*"]),
        (
            "--source malwarebazaar --by severity",
            &["high: 1 2 0*", "critical: 1 0 0*", "unlabelled: 0 1 0*"],
        ),
        (
            "--source malwarebazaar --by type --name oddling",
            &["worm: 1 0 0*"],
        ),
        (
            "--source malwarebazaar --by family --count variants",
            &["Emotet: 1 1 0*", "Oddling: 1 0 0*"],
        ),
    ] {
        assert_eq!(series(sandbox, flags), expected, "{flags}");
    }
}

/// Any other key, label id or spelling of a value would add rows, which `forget` counts.
#[test]
fn a_store_of_format_1_knows_its_own_sources_again() {
    let sandbox = frozen();
    let run = ingest_its_sources(&sandbox);
    assert!(
        run.stdout.contains("0 new, 13 already known, 0 updated"),
        "{run:?}"
    );
    for (source, sightings) in [
        ("malwarebazaar", 5),
        ("mine", 3),
        ("log", 2),
        ("urlhaus", 1),
        ("virustotal", 1),
        ("verdicts", 1),
    ] {
        let forgotten = sandbox
            .succeed(&format!("forget {source} --format json"))
            .json();
        assert_eq!(forgotten["sightings"], sightings, "{source}");
    }
}
