//! EMBER, MOTIF, BODMAS and SOREL, as their publishers ship them.
//!
//! The publishers' extractors made the lines in `published/` from harmless programs: a packed one,
//! an ELF file, and one whose line was then given exports and odd names. Their vectorisers made
//! `vectors.npz` and `version-3.libsvm` from those lines.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use malcast_families::tables::{FeatureTable, TableOptions, read_features};
use serde_json::{Value, json};

use super::corpus::noise;
use super::names::learned;
use crate::sandbox::{Run, Sandbox};

const FAMILIES: [&str; 3] = ["alder", "birch", "cedar"];

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/it/families/published")
        .join(name)
}

fn read(path: &Path) -> FeatureTable {
    read_features(path, &TableOptions::default()).unwrap()
}

fn hash(row: usize) -> String {
    format!("{row:064x}")
}

/// Lines that are described by these fields. Their sizes tell `row % 3`.
fn lines(
    version: u8,
    rows: impl Iterator<Item = usize>,
    fields: impl Fn(usize) -> Value,
) -> String {
    let text = fs::read_to_string(fixture(&format!("version-{version}.jsonl"))).unwrap();
    let first: Value = serde_json::from_str(text.lines().next().unwrap()).unwrap();
    let line = |row| {
        let mut record = first.clone();
        record["sha256"] = hash(row).into();
        record["general"]["size"] = (row % 3 * 10_000 + row).into();
        record["strings"]["numstrings"] = noise("strings", row, 1)[0].into();
        for (key, value) in fields(row).as_object().unwrap() {
            record[key] = value.clone();
        }
        format!("{record}\n")
    };
    rows.map(line).collect()
}

/// Of every six rows one is benign, one is malware of no family, and one is unlabelled.
fn ember_2018(rows: impl Iterator<Item = usize>) -> String {
    lines(2, rows, |row| {
        let labels = [
            (1, "alder"),
            (1, "birch"),
            (0, ""),
            (1, "alder"),
            (1, ""),
            (-1, "cedar"),
        ];
        let (label, family) = labels[row % 6];
        json!({"appeared": format!("2018-{:02}", 1 + row / 6 % 12), "label": label, "avclass": family})
    })
}

const EMBER_2018: &str = "alder 24, benign 12, birch 12";

#[test]
fn version_2_gives_the_publishers_vectors_under_the_names_that_bodmas_has() {
    let [ours, theirs] = ["version-2.jsonl", "vectors.npz"].map(|name| read(&fixture(name)));
    assert_eq!((ours.columns.len(), &ours.ids), (2381, &theirs.ids));
    for (ours, theirs) in ours.columns.iter().zip(&theirs.columns) {
        assert_eq!(ours, theirs);
    }
}

#[test]
fn version_1_is_version_2_without_data_directories() {
    let text = fs::read_to_string(fixture("version-2.jsonl")).unwrap();
    let sandbox = Sandbox::new();
    let ours = read(&sandbox.write("a.jsonl", text.replace("datadirectories", "other")));
    assert!(ours.columns == read(&fixture("vectors.npz")).columns[..2351]);
}

#[test]
fn version_3_gives_the_publishers_vectors_but_for_hashed_warnings() {
    let [ours, theirs] = ["version-3.jsonl", "version-3.libsvm"].map(|name| read(&fixture(name)));
    assert_eq!(ours.columns.len(), 2568);
    let mut warnings = 0.0;
    for (index, column) in (1..).zip(&ours.columns) {
        let theirs = theirs
            .columns
            .iter()
            .find(|it| it.name == index.to_string());
        let expected = theirs.map_or(vec![0.0; 3], |it| it.values.to_vec());
        match column.name.starts_with("ember3.pefilewarnings.texts") {
            true => warnings += column.values[0],
            false => assert_eq!(column.values.to_vec(), expected, "{}", column.name),
        }
    }
    assert_eq!(warnings, 4.0);
}

#[test]
fn a_set_is_one_file_several_a_folder_an_archive_or_a_pipe() {
    let sandbox = Sandbox::new();
    let all = sandbox.write("all.jsonl", ember_2018(0..72));
    sandbox.write("set/train_features_0.jsonl", ember_2018(0..40));
    sandbox.write("set/test_features.jsonl", ember_2018(40..72));
    sandbox.write("set/ember_model_2018.txt", "tree\n");
    let archive = File::create(sandbox.path("ember_dataset_2018_2.tar.bz2")).unwrap();
    let mut archive = tar::Builder::new(archive);
    archive
        .append_dir_all("ember2018", sandbox.path("set"))
        .unwrap();
    archive.finish().unwrap();
    for paths in [
        "all.jsonl",
        "set",
        "set/train_features_0.jsonl set/test_features.jsonl",
        "ember_dataset_2018_2.tar.bz2",
        "all.jsonl --labels set",
        "all.jsonl --labels all.jsonl",
    ] {
        assert_eq!(learned(&sandbox, paths), EMBER_2018, "{paths}");
    }
    sandbox.refuse(
        "train all.jsonl set/ember_model_2018.txt -o model",
        "2 paths",
    );
    let arguments = ["train", "-", "--preset", "paper", "-o", "piped"];
    let piped = Run::of(
        sandbox
            .command()
            .args(arguments)
            .stdin(File::open(all).unwrap()),
    );
    let named = sandbox.succeed("train all.jsonl --preset paper -o model");
    for run in [piped, named] {
        assert!(run.stderr.contains("skipped: 24"), "{run:?}");
    }
}

#[test]
fn every_row_is_classified_and_clustered() {
    let sandbox = Sandbox::new();
    sandbox.write("old.jsonl", ember_2018(0..72));
    sandbox.write("new/a.jsonl", ember_2018(72..75));
    sandbox.write("new/b.jsonl", ember_2018(75..78));
    sandbox.succeed("train old.jsonl --learner c45 -o model");
    let verdicts = sandbox.succeed("classify model new --format csv").rows();
    let guesses = Vec::from_iter(verdicts.iter().map(|row| &row["guess"]));
    assert_eq!(
        guesses,
        ["alder", "birch", "benign", "alder", "birch", "benign"]
    );
    assert_eq!(verdicts[5]["sample"], hash(77));
    assert_eq!(sandbox.succeed("cluster new --format csv").rows().len(), 6);
    let other = lines(3, 0..1, |_| json!({}));
    sandbox.write("2024.jsonl", other);
    sandbox.refuse("classify model 2024.jsonl", "none of the model's columns");
}

#[test]
fn months_and_epoch_seconds_split_a_set_in_time() {
    let sandbox = Sandbox::new();
    sandbox.write("2018.jsonl", ember_2018(0..72));
    let of_2024 = |row: usize| {
        let family = [Some("alder"), Some("birch"), None][row % 3];
        // A row for each day from 2024-01-01.
        let date = 1_704_067_200 + 86_400 * row;
        json!({"first_submission_date": date, "label": u8::from(family.is_some()), "family": family, "group": ["apt"]})
    };
    sandbox.write("2024.jsonl", lines(3, 0..40, of_2024));
    for (arguments, tested) in [
        ("2018.jsonl --cutoff 2018-11-01", 8),
        ("2024.jsonl --cutoff 2024-02-01", 9),
    ] {
        let run = sandbox.succeed(&format!("evaluate {arguments} --learner c45 --format json"));
        let result = &run.json()["results"][0];
        assert_eq!(result["accuracy"], 1.0, "{run:?}");
        assert_eq!(run.json()["split"]["tested"], tested, "{run:?}");
    }
}

#[test]
fn motif_s_label_0_is_a_family_and_its_lines_label_its_files() {
    let sandbox = Sandbox::new();
    let fields = |row: usize| json!({"md5": &hash(row)[32..], "reported_family": FAMILIES[row % 3], "label": row % 3, "appeared": null});
    sandbox.write("files/motif_dataset.jsonl", lines(2, 0..12, fields));
    assert_eq!(learned(&sandbox, "files"), "alder 4, birch 4, cedar 4");
    for row in 0..9 {
        let name = format!("files/MOTIF_{}", &hash(row)[32..]);
        sandbox.write(&name, noise("motif", row, 300));
    }
    let found = learned(&sandbox, "files --labels files/motif_dataset.jsonl");
    assert_eq!(found, "alder 3, birch 3, cedar 3");
}

#[test]
fn another_field_or_table_can_give_the_families() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", ember_2018(0..12));
    let found = |more: &str| learned(&sandbox, &format!("a.jsonl {more}"));
    assert_eq!(found("--label-column label"), "benign 2, malicious 8");
    assert_eq!(found("--label-column avclass"), "alder 4, birch 2, cedar 2");
    let labels = (0..6).map(|row| format!("{},{}\n", hash(row), FAMILIES[row % 2]));
    sandbox.write("some.csv", String::from_iter(labels));
    assert_eq!(found("--labels some.csv"), "alder 3, birch 3");
    sandbox.refuse("train a.jsonl --label-column kind -o m", "no field `kind`");
    sandbox.write(
        "2017.jsonl",
        lines(2, 0..6, |row| json!({"label": row % 2})),
    );
    sandbox.refuse("train 2017.jsonl -o m", "--label-column label");
}

#[test]
fn rows_keep_their_order_across_batches() {
    let sandbox = Sandbox::new();
    let table = read(&sandbox.write("a.jsonl", ember_2018(0..1000)));
    assert_eq!(table.ids, Vec::from_iter((0..1000).map(hash)));
    let size = table
        .columns
        .iter()
        .find(|it| it.name == "ember2.general.size");
    let expected = (0..1000).map(|row| (row % 3 * 10_000 + row) as f32);
    assert_eq!(size.unwrap().values.to_vec(), Vec::from_iter(expected));
}

#[test]
fn a_damaged_line_is_named_with_its_file_and_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("set/a.jsonl", ember_2018(0..6));
    let line = ember_2018(6..7);
    let with = |old, new| line.replacen(old, new, 1);
    for (damaged, cause) in [
        (line[..900].to_owned(), "this is not a whole JSON record"),
        ("{\"a\": 1}".to_owned(), "there is no field `byteentropy`"),
        (
            with("\"vsize\"", "\"v\""),
            "in `general`, there is no field `vsize`",
        ),
        (
            with("\"histogram\":[", "\"histogram\":[1,"),
            "in `histogram`, `histogram` has 257",
        ),
        (
            with("\"size\":6,", "\"size\":\"6\","),
            "in `general`, a value of `size` is not a number",
        ),
        (
            with("\"size\":6,", "\"size\":1e60,"),
            "a number is too large",
        ),
        (with("\"label\":1", "\"label\":7"), "`label` is `7`"),
        (with("2018-02", "soon"), "`soon` in `appeared`"),
        (lines(3, 0..1, |_| json!({})), "this has feature version 3"),
    ] {
        sandbox.write("set/b.jsonl", format!("{line}\n{damaged}"));
        sandbox.refuse("train set -o model", &format!("b.jsonl, line 3: {cause}"));
    }
    sandbox.write("first.jsonl", format!("{}\n{line}", &line[..50]));
    sandbox.refuse("train first.jsonl -o model", "first.jsonl, line 1");
    sandbox.write("cut.jsonl.gz", b"\x1f\x8b\x08\0\0\0\0\0\0\x03\xab\x56");
    sandbox.refuse("train cut.jsonl.gz -o model", "damaged");
}

#[test]
fn bodmas_takes_hashes_dates_and_families_from_its_metadata() {
    let sandbox = Sandbox::new();
    sandbox.write("set/bodmas.npz", fs::read(fixture("vectors.npz")).unwrap());
    sandbox.refuse("train set/bodmas.npz -o model", "bodmas_metadata.csv");
    let metadata = fs::read_to_string(fixture("vectors_metadata.csv")).unwrap();
    sandbox.write("set/bodmas_metadata.csv", &metadata);
    assert_eq!(learned(&sandbox, "set"), "alder 1, benign 1");
    let run = sandbox.run("features set -o set/bodmas_metadata.csv --force");
    let kept = fs::read_to_string(sandbox.path("set/bodmas_metadata.csv")).unwrap();
    assert_eq!((run.status, &kept), (2, &metadata));
    let options = malcast::families::CorpusOptions::default().table_options();
    let dates = read_features(&sandbox.path("set"), &options)
        .unwrap()
        .first_seen;
    assert_eq!(dates[2].unwrap().to_string(), "2020-03-15T08:46:39Z");

    let lines = Vec::from_iter(metadata.lines());
    for (order, cause) in [
        (&[0, 1, 2][..], "its shape is [3, 2381]"),
        (&[0, 2, 1, 3], "in row 2, `y` is benign"),
    ] {
        let lines = Vec::from_iter(order.iter().map(|&line| lines[line]));
        sandbox.write("set/bodmas_metadata.csv", lines.join("\n"));
        sandbox.refuse("train set -o model", cause);
    }
}

#[test]
fn sorel_s_database_is_refused_with_the_way_to_convert_it() {
    let sandbox = Sandbox::new();
    sandbox.write("sorel/meta.db", "SQLite format 3");
    sandbox.write("sorel/ember_features/data.mdb", [0; 16]);
    for path in ["sorel", "sorel/meta.db", "sorel/ember_features/data.mdb"] {
        sandbox.refuse(&format!("evaluate {path}"), "docs/datasets.md");
    }
}
