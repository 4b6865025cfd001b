//! Columns are chosen by content as well as name, and none gives the family away.

use super::corpus::{FAMILIES, binary, filled, noise};
use super::names::{learned, with_fixtures};
use crate::sandbox::Sandbox;

#[test]
fn names_of_families_win_over_a_column_of_numbers() {
    let sandbox = with_fixtures();
    let ember = learned(&sandbox, "samples --labels ember-style.csv");
    assert_eq!(ember, "alder 3, birch 3, cedar 3");
    let motif = learned(&sandbox, "samples --labels motif-style.jsonl");
    assert_eq!(motif, "alder 4, birch 4, cedar 4");
    let run = sandbox.succeed("train samples --labels ember-style.csv --preset paper -o model");
    assert!(run.stderr.contains("`avclass` as the family"), "{run:?}");
    let records = std::fs::read_to_string(sandbox.path("motif-style.jsonl")).unwrap();
    sandbox.write("damaged.jsonl", records.replacen(": 0}", ": NaN}", 1));
    sandbox.refuse("train samples --labels damaged.jsonl -o model", "line 1");
}

#[test]
fn a_sha_column_and_a_hash_inside_a_name_join() {
    let sandbox = with_fixtures();
    for table in ["sha-column", "md5-in-name"] {
        let found = learned(&sandbox, &format!("keys/samples --labels keys/{table}.csv"));
        assert_eq!(found, "alder 4, birch 4, cedar 4", "{table}");
    }
}

/// A table of 90 rows, sorted by family, with two measures and one more column.
fn table(name: &str, value: impl Fn(usize) -> usize) -> String {
    let row = |row: usize| {
        let [size, depth] = ["size", "depth"].map(|seed| noise(seed, row, 1)[0]);
        format!(
            "r{row},{},{size},{depth},{}\n",
            FAMILIES[row / 30],
            value(row)
        )
    };
    format!(
        "id,family,size,depth,{name}\n{}",
        String::from_iter((0..90).map(row))
    )
}

fn is_learned(name: &str, value: impl Fn(usize) -> usize) -> bool {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", table(name, value));
    let run = sandbox.succeed("train t.csv --learner j48 -o model --format json");
    let is_learned = run.json()["views"][0]["columns"] == 3;
    assert_eq!(is_learned, !run.stderr.contains(name), "{run:?}");
    is_learned
}

#[test]
fn a_column_that_numbers_the_rows_or_encodes_the_label_is_left_out_and_named() {
    assert!(!is_learned("index", |row| row * row));
    assert!(!is_learned("lfd", |row| row + 1));
    assert!(!is_learned("kept", |row| 3 * row + row % 2));
    assert!(!is_learned("shuffled", |row| row * 7 % 90));
    assert!(!is_learned("cat", |row| [7, 2, 4][row / 30]));
    assert!(!is_learned("family_Birch", |row| usize::from(
        row / 30 == 1
    )));
}

#[test]
fn a_feature_is_learned_whatever_its_name_and_however_well_it_tells() {
    assert!(is_learned("timestamp", |row| 1_500_000_000 + row % 17 * 86_400));
    assert!(is_learned("signature", |row| row % 2));
    assert!(is_learned("file", |row| row % 5));
    assert!(is_learned("mutex", |row| usize::from(row / 30 == 1)));
    assert!(is_learned("length", |row| 4096 * row + row % 7));
}

#[test]
fn flags_name_the_columns_wherever_a_table_is_read() {
    let sandbox = Sandbox::new();
    let text = table("built", |row| 20_240_101 + row % 28);
    sandbox.write("t.csv", text.replace("id,family", "key,kind"));
    let flags = "--id-column key --label-column kind --date-column built";
    assert_eq!(
        learned(&sandbox, &format!("t.csv {flags}")),
        "Alder 30, Birch 30, Cedar 30"
    );
    sandbox.succeed(&format!(
        "evaluate t.csv --learner j48 --split time {flags}"
    ));
    for command in ["classify model", "cluster"] {
        let run = sandbox.succeed(&format!("{command} t.csv {flags} --format csv"));
        assert_eq!((&*run.rows()[0]["sample"], &*run.stderr), ("r0", ""));
    }
    sandbox.refuse(
        "train t.csv -o model --label-column sort",
        "no column `sort`",
    );
    sandbox.refuse("train t.csv -o model", "--label-column");
}

#[test]
fn a_flag_that_would_do_nothing_is_an_error() {
    let sandbox = filled("bin", binary);
    sandbox.write("t.csv", table("width", |row| row % 5));
    for (arguments, cause) in [
        ("train samples -o model --label-column a", "reads none"),
        (
            "train samples -o model --date-order day-first",
            "reads none",
        ),
        ("train samples -o model --engine eset", "reads none"),
        ("cluster samples --id-column a", "reads none"),
        ("train t.csv -o model -k 5", "used as they are"),
        (
            "features t.csv -o out.csv --features bytes",
            "used as they are",
        ),
    ] {
        sandbox.refuse(arguments, cause);
    }
}
