//! Families are not invented, merged or split.

use std::path::Path;

use super::corpus::{FAMILIES, binary};
use crate::sandbox::{Run, Sandbox};

/// What `train` learns from these arguments, as "family samples, ...".
#[track_caller]
pub fn learned(sandbox: &Sandbox, arguments: &str) -> String {
    sizes(&sandbox.succeed(&format!(
        "train {arguments} --preset paper -o model --format csv"
    )))
}

fn sizes(run: &Run) -> String {
    let rows = run.rows().into_iter();
    Vec::from_iter(rows.map(|row| format!("{} {}", row["family"], row["samples"]))).join(", ")
}

/// A sandbox with a copy of the label tables among the fixtures, and their samples.
pub fn with_fixtures() -> Sandbox {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/families/label-tables");
    let sandbox = Sandbox::new();
    for file in walkdir::WalkDir::new(&root).into_iter().flatten() {
        if let Ok(content) = std::fs::read(file.path()) {
            sandbox.write(
                file.path().strip_prefix(&root).unwrap().to_str().unwrap(),
                content,
            );
        }
    }
    sandbox
}

/// Three different samples in each of these folders.
fn with_folders(folders: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (folder, number) in folders
        .iter()
        .flat_map(|folder| [0, 1, 2].map(|n| (folder, n)))
    {
        sandbox.write(&format!("{folder}/{number}.bin"), binary(folder, number));
    }
    sandbox
}

#[test]
fn a_folder_round_all_families_is_no_family() {
    let sandbox = with_folders(&["s/case 7/Alder", "s/case 7/Birch", "s/good"]);
    assert_eq!(
        learned(&sandbox, "s --benign s/good"),
        "Alder 3, Birch 3, benign 3"
    );
    let sandbox = with_folders(&["s/malware/Alder", "s/malware/Birch", "s/Cedar"]);
    assert_eq!(learned(&sandbox, "s"), "Alder 3, Birch 3, Cedar 3");
}

#[test]
fn the_parts_of_a_data_set_are_no_families() {
    for parts in [
        ["train", "test"],
        ["Training set", "val"],
        ["2023", "2024-01"],
    ] {
        let folders = parts.map(|part| ["Alder", "Birch"].map(|name| format!("s/{part}/{name}")));
        let sandbox = with_folders(&Vec::from_iter(
            folders.iter().flatten().map(String::as_str),
        ));
        assert_eq!(learned(&sandbox, "s"), "Alder 6, Birch 6");
    }
    with_folders(&["s/train", "s/test"]).refuse("train s -o model", "a folder for each family");
}

#[test]
fn folders_within_a_family_do_not_split_it() {
    let sandbox = with_folders(&["s/Alder/2023", "s/Alder/2024", "s/Alder/test", "good"]);
    assert_eq!(learned(&sandbox, "s --benign good"), "Alder 9, benign 3");
    let sandbox = with_folders(&["s/Alder/x86", "s/Alder/x64", "s/Birch/x86"]);
    assert_eq!(learned(&sandbox, "s"), "Alder 6, Birch 3");
}

#[test]
#[cfg(target_os = "linux")]
fn folder_names_in_a_code_page_stay_apart() {
    use std::os::unix::ffi::OsStrExt;
    let sandbox = with_folders(&["s/a", "s/b"]);
    for (old, new) in [("s/a", b"\xea\xee\xf2"), ("s/b", b"\xea\xe8\xf2")] {
        let new = sandbox.path("s").join(std::ffi::OsStr::from_bytes(new));
        std::fs::rename(sandbox.path(old), new).unwrap();
    }
    assert_eq!(learned(&sandbox, "s"), "<EA><E8><F2> 3, <EA><EE><F2> 3");
}

#[test]
fn clean_files_are_benign_under_any_name_and_get_no_rule() {
    let sandbox = Sandbox::new();
    for (folder, family) in ["Alder", "clean", "goodware"].into_iter().zip(FAMILIES) {
        for number in 0..9 {
            sandbox.write(&format!("s/{folder}/{number}"), binary(family, number));
        }
    }
    assert_eq!(learned(&sandbox, "s"), "Alder 9, benign 18");
    let rules = sandbox.succeed("rules s -o out.yar --format csv").rows();
    assert_eq!(
        Vec::from_iter(rules.iter().map(|row| &row["family"])),
        ["Alder"]
    );
}

#[test]
fn a_file_both_in_a_family_and_benign_is_learned_as_neither() {
    let sandbox = with_folders(&["s/Alder", "good"]);
    sandbox.write("good/slip", binary("s/Alder", 0));
    assert_eq!(learned(&sandbox, "s --benign good"), "Alder 2, benign 3");
}

#[test]
fn feeds_count_neither_a_false_positive_nor_decoration_as_a_family() {
    let sandbox = Sandbox::new();
    let labels = [
        "Alder",
        "False Positive",
        "\x1b[31mAlder\x1b[0m",
        "**Alder**",
        "1",
        "-1",
    ];
    let row = |(day, label)| format!("2024-03-0{day},{day:064},{label}\n");
    let rows = String::from_iter((1..).zip(labels).map(row));
    sandbox.write("log.csv", format!("first_seen,sha256,family\n{rows}"));
    sandbox.succeed("ingest log.csv");
    assert_eq!(counted(&sandbox, ""), "'-1 1, 1 1, Alder 3");
}

/// The sightings of each family in one month.
fn counted(sandbox: &Sandbox, arguments: &str) -> String {
    let run = sandbox.succeed(&format!(
        "counts {arguments} --by family --every month --format csv"
    ));
    let rows = run.rows().into_iter().filter(|row| row["count"] != "0");
    let mut counts = Vec::from_iter(rows.map(|row| format!("{} {}", row["series"], row["count"])));
    counts.sort();
    counts.join(", ")
}

#[test]
fn colour_codes_markdown_and_quotes_make_no_other_family() {
    let sandbox = with_folders(&["s/a", "s/b"]);
    let rows = "a/0.bin,\x1b[32mAlder\x1b[0m\na/1.bin,**Alder**\na/2.bin,'Alder'\n\
        b/0.bin,`Birch`\nb/1.bin,“Birch”\nb/2.bin,Birch\n";
    sandbox.write("labels.csv", format!("path,family\n{rows}"));
    assert_eq!(
        learned(&sandbox, "s --labels labels.csv"),
        "Alder 3, Birch 3"
    );
}

#[test]
fn aliases_apply_to_folders_labels_and_tables_of_features() {
    let sandbox = with_fixtures();
    let labelled = "aliases/samples --labels aliases/labels.csv --aliases aliases/aliases.csv";
    assert_eq!(learned(&sandbox, labelled), "Cedar 4, Emotet 8");
    let sandbox = with_folders(&["s/Emotet", "s/heodo", "s/Zeus"]);
    sandbox.write("aliases", "Heodo,Emotet\n");
    assert_eq!(learned(&sandbox, "s --aliases aliases"), "Emotet 6, Zeus 3");
    sandbox.write("t.csv", "family,size\nEmotet,1\nHeodo,2\nZeus,9\n");
    assert_eq!(
        learned(&sandbox, "t.csv --aliases aliases"),
        "Emotet 2, Zeus 1"
    );
}

#[test]
fn alias_files_may_be_reversed_end_lines_in_cr_or_hold_a_note() {
    let sandbox = with_fixtures();
    for file in ["reversed.csv", "cr.txt", "note.txt"] {
        let arguments = format!("aliases/own.csv --aliases aliases/{file}");
        assert_eq!(counted(&sandbox, &arguments), "Alder 3", "{file}");
    }
}

#[test]
fn an_alias_file_without_aliases_is_warned_of() {
    let sandbox = with_fixtures();
    for command in [
        "counts aliases/own.csv",
        "grams aliases/samples --labels aliases/labels.csv",
    ] {
        for (text, is_empty) in [
            ("", true),
            ("# later\n", true),
            ("alias,family\n", true),
            ("Heodo,Emotet\n", false),
        ] {
            sandbox.write("mine", text);
            let run = sandbox.succeed(&format!("{command} --aliases mine"));
            let is_warned = run.stderr.contains("mine: the file has no aliases");
            assert_eq!(is_warned, is_empty, "{text}: {run:?}");
        }
    }
}
