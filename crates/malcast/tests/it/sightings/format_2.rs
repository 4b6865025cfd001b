//! `format-2.db` holds the files of `format-2/` and a recorded forecast, which between them use
//! every table that format 2 added. It is never made again: a change that fails here is a new format.

use super::{Sandbox, query, series};
use crate::sandbox::Run;

fn frozen() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("default.db", include_bytes!("format-2.db"));
    sandbox
}

#[test]
fn a_store_of_format_2_gives_the_counts_of_its_files() {
    let sandbox = frozen();
    for (flags, expected) in [
        ("--by site", &["HQ: 2 4 1 1*", "Lab: 1 0 0 3*"][..]),
        ("--count hosts", &["all: 2 1 1 2*"]),
        (
            "--by family --timezone UTC",
            &["Mirai: 0* 4 0 0 4*", "Emotet: 2* 1 0 1 0*"],
        ),
        (
            "--source malwarebazaar --by reporter",
            &["sensor: 2 0 0*", "partner: 0 1 0*"],
        ),
    ] {
        assert_eq!(series(&sandbox, flags), expected, "{flags}");
    }
}

#[test]
fn a_store_of_format_2_knows_its_own_files_again_and_keeps_its_forecast() {
    let sandbox = frozen();
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/sightings/format-2");
    for (file, flags, known) in [
        ("av.csv", &["--key-column", "event"][..], 6),
        ("threats.csv", &[], 3),
    ] {
        let file = format!("{folder}/{file}");
        let run = Run::of(sandbox.command().args(["ingest", &file]).args(flags));
        let expected = format!("0 new, {known} already known, 0 updated");
        assert!(run.stdout.contains(&expected), "{run:?}");
    }
    let recorded = "SELECT issued, period, CAST(hi_80 AS INTEGER) FROM forecast ORDER BY period";
    assert_eq!(
        query(&sandbox, recorded),
        ["2024-01-29|2024-01-29|9", "2024-01-29|2024-02-05|11"]
    );
}
