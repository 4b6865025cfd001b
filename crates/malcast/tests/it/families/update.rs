//! `update`, against a model that is trained on the same samples at once.

use std::fs;

use super::corpus::{FAMILIES, assert_guessed, binary, column, filled, noise, trace};
use super::format_1::fixture;
use crate::sandbox::{Run, Sandbox};

/// A model of Alder and Birch in `first`, whose files are gone, with Cedar's files in `new`.
fn without_cedar<T: AsRef<[u8]>>(extension: &str, make: fn(&str, usize) -> T) -> Sandbox {
    let sandbox = filled(extension, make);
    fs::create_dir(sandbox.path("new")).unwrap();
    fs::rename(sandbox.path("samples/Cedar"), sandbox.path("new/Cedar")).unwrap();
    sandbox.succeed("train samples -o first");
    fs::remove_dir_all(sandbox.path("samples")).unwrap();
    sandbox
}

fn trained() -> Sandbox {
    let sandbox = filled("bin", binary);
    sandbox.succeed("train samples -o first");
    sandbox
}

fn sizes(sandbox: &Sandbox, model: &str) -> Vec<String> {
    let rows = sandbox
        .succeed(&format!("inspect {model} --format csv"))
        .rows();
    Vec::from_iter(
        rows.iter()
            .map(|row| format!("{} {}", row["family"], row["samples"])),
    )
}

fn changes(run: &Run) -> Vec<String> {
    let line = |row: &std::collections::BTreeMap<String, String>| {
        ["change", "sample", "before", "after"]
            .map(|it| &*row[it])
            .join(",")
    };
    run.rows().iter().map(line).collect()
}

#[track_caller]
fn assert_named(sandbox: &Sandbox, model: &str) {
    let run = sandbox.succeed(&format!("classify {model} queue --format csv"));
    let families = column(&run, "family");
    assert_eq!(families.len(), 9);
    assert!(
        families.iter().all(|(name, it)| name.starts_with(it)),
        "{families:?}"
    );
}

#[test]
fn a_family_is_added_without_the_old_files_and_has_its_evidence() {
    let sandbox = without_cedar("bin", binary);
    let run = sandbox.succeed("update first --add new -o next --format csv");
    assert_eq!(changes(&run).len(), 12);
    assert_eq!(changes(&run)[0], "added,Cedar/Cedar-0.bin,,Cedar");
    assert_named(&sandbox, "next");

    let verdicts = sandbox
        .succeed("classify next queue --explain --format json")
        .json();
    for verdict in verdicts.as_array().unwrap() {
        let (family, mut longest) = (verdict["family"].as_str().unwrap(), 0);
        for evidence in verdict["evidence"].as_array().unwrap() {
            let Some(bytes) = evidence["content"]["bytes"].as_str() else {
                continue;
            };
            let bytes = hex::decode(bytes).unwrap();
            let holds = |it: &usize| {
                binary(family, *it)
                    .windows(bytes.len())
                    .any(|it| it == bytes)
            };
            assert_eq!(
                evidence["holders"]["samples"],
                (0..12).filter(holds).count()
            );
            longest = longest.max(bytes.len());
        }
        assert!(longest >= 80, "{verdict}");
    }
}

#[test]
fn a_small_addition_keeps_the_learners_until_such_additions_are_many() {
    let sandbox = trained();
    let blend_of = |model: &str| {
        let summary = sandbox
            .succeed(&format!("inspect {model} --format json"))
            .json();
        summary["views"][0]["blend"].clone()
    };
    let marked = |number| [binary("Alder", number), noise("later", 0, 500)].concat();
    sandbox.write("one/Alder/20", marked(20));
    sandbox.write("two/Alder/21", marked(21));
    sandbox.succeed("update first --add one -o second");
    assert_eq!(blend_of("second"), blend_of("first"));
    let run = sandbox.succeed("classify second two --format csv");
    assert_eq!(run.rows()[0]["nearest"], "Alder/20");
    assert_named(&sandbox, "second");

    sandbox.succeed("update second --add two -o third");
    assert_ne!(blend_of("third"), blend_of("first"));
}

#[test]
fn traces_are_added_too() {
    let sandbox = without_cedar("txt", trace);
    sandbox.succeed("update first --add new/Cedar --family Cedar -o next");
    assert_guessed(&sandbox.succeed("classify next queue --format csv"), 9);
}

#[test]
fn an_updated_model_of_a_table_is_the_model_of_the_whole_table() {
    let sandbox = Sandbox::new();
    let rows = |families: &[usize]| {
        let row = |(family, row): (usize, usize)| {
            let [a, b] = [0, 1].map(|it| noise("row", 100 * family + row, 2)[it] as usize);
            format!(
                "r{family}-{row},{},{},{b},{}\n",
                FAMILIES[family],
                200 * family + a,
                family * (a % 2)
            )
        };
        let all = families
            .iter()
            .flat_map(|&family| (0..15).map(move |row| (family, row)));
        format!("id,family,a,b,c\n{}", String::from_iter(all.map(row)))
    };
    sandbox.write("old.csv", rows(&[0, 1]));
    sandbox.write("new.csv", rows(&[2]));
    sandbox.write("all.csv", rows(&[0, 1, 2]));
    sandbox.succeed("train old.csv -o first");
    sandbox.succeed("update first --add new.csv -o next");
    sandbox.succeed("train all.csv -o whole");
    assert!(fs::read(sandbox.path("next")).unwrap() == fs::read(sandbox.path("whole")).unwrap());

    sandbox.write("narrow.csv", "id,family,a\nx,Cedar,3\n");
    sandbox.refuse(
        "update first --add narrow.csv -o other",
        "lacks 2 of the model's 3 columns",
    );
}

#[test]
fn a_partners_model_is_joined_and_a_file_of_both_is_kept_once() {
    let sandbox = without_cedar("bin", binary);
    for number in 10..14 {
        sandbox.write(
            &format!("new/birch/{number}"),
            binary("Birch", 11 + 10 * (number - 10)),
        );
    }
    sandbox.succeed("train new -o partner");
    fs::remove_dir_all(sandbox.path("new")).unwrap();
    let run = sandbox.succeed("update first --add partner -o next");
    assert!(run.stderr.contains("has already: 1"), "{run:?}");
    assert_eq!(
        sizes(&sandbox, "next"),
        ["Alder 12", "Birch 15", "Cedar 12"]
    );
    assert_named(&sandbox, "next");
}

#[test]
fn a_new_name_changes_nothing_else() {
    let sandbox = trained();
    let run = sandbox.succeed("update first --rename alder=Yew -o next --format csv");
    assert_eq!(changes(&run), ["renamed,,Alder,Yew"]);
    let [first, next] =
        ["first", "next"].map(|it| sandbox.succeed(&format!("classify {it} queue --format csv")));
    assert_eq!(column(&first, "margin"), column(&next, "margin"));
    assert_eq!(column(&next, "family")["Alder-12.bin"], "Yew");
    assert_ne!(column(&first, "model"), column(&next, "model"));

    sandbox.succeed("update next --rename Cedar=Birch -o merged");
    assert_eq!(sizes(&sandbox, "merged"), ["Birch 24", "Yew 12"]);
}

#[test]
fn a_model_of_format_1_is_renamed_and_says_why_it_takes_no_more() {
    let sandbox = trained();
    let mut packed = malcast_table::open_one(&fixture("files.model.gz")).unwrap();
    let mut model = fs::File::create(sandbox.path("old")).unwrap();
    std::io::copy(&mut packed.reader, &mut model).unwrap();
    let before = sizes(&sandbox, "old");
    let (family, size) = before[0].split_once(' ').unwrap();
    sandbox.succeed(&format!("update old --rename {family}=Yew -o next"));
    assert_eq!(sizes(&sandbox, "next")[0], format!("Yew {size}"));
    sandbox.refuse("update old --add samples -o other", "trained once again");
}

#[test]
fn samples_are_relabelled_and_removed_by_hash_name_or_family() {
    let sandbox = trained();
    let run = sandbox.succeed("classify first samples/Alder/Alder-1.bin --format csv");
    let hash = &run.rows()[0]["sha256"];
    sandbox.write(
        "labels.csv",
        format!("id,family\n{hash},birch\nAlder-2,Birch\nAlder-3,Alder\n"),
    );
    let run = sandbox.succeed(
        "update first --labels labels.csv --remove Cedar --remove Birch/Birch-0.bin -o next --format csv",
    );
    assert_eq!(
        changes(&run)[..2],
        [1, 2].map(|it| format!("relabelled,Alder/Alder-{it}.bin,Alder,Birch"))
    );
    assert_eq!(sizes(&sandbox, "next"), ["Alder 10", "Birch 13"]);
}

#[test]
fn earlier_samples_that_lose_their_name_are_listed() {
    let sandbox = trained();
    for number in 0..12 {
        let copy = [binary("Alder", number), vec![1]].concat();
        sandbox.write(&format!("new/Aspen/{number}"), copy);
    }
    let run = sandbox.succeed("update first --add new -o next --format csv");
    let listed = run
        .rows()
        .into_iter()
        .filter(|row| row["change"] == "verdict");
    let listed = Vec::from_iter(listed.map(|row| row["sample"].clone()));
    let families = column(
        &sandbox.succeed("classify next samples --format csv"),
        "family",
    );
    let lost = families
        .iter()
        .filter(|(name, family)| !name.starts_with(*family));
    let lost = Vec::from_iter(lost.map(|(name, _)| format!("{}/{name}", &name[..5])));
    assert!(!lost.is_empty());
    assert_eq!(listed, lost);
}

#[test]
fn the_csv_of_cluster_labels_new_samples_once() {
    let sandbox = without_cedar("bin", binary);
    sandbox.write("new/stray", noise("stray", 0, 3000));
    sandbox.write(
        "clusters.csv",
        sandbox.succeed("cluster new --format csv").stdout,
    );
    sandbox.succeed("update first --add new --labels clusters.csv -o next");
    assert_eq!(
        sizes(&sandbox, "next"),
        ["Alder 12", "Birch 12", "cluster-1 12"]
    );
    sandbox.refuse(
        "update next --add new --labels clusters.csv -o again",
        "earlier clustering",
    );
    sandbox
        .succeed("update first --add new --labels clusters.csv --rename cluster-1=Cedar -o named");
    assert_named(&sandbox, "named");
}

#[test]
fn what_cannot_be_done_is_refused_and_writes_nothing() {
    let sandbox = trained();
    sandbox.write("labels.csv", "id,family\nnobody,Alder\n");
    for (flags, cause) in [
        ("", "nothing to change"),
        ("--remove Yew", "no family of this name"),
        ("--remove Alder --remove Birch", "at least two families"),
        ("--rename Yew=Alder", "no such family"),
        ("--rename Alder=unknown", "no family"),
        ("--rename Alder", "OLD=NEW"),
        ("--add queue", "--family"),
        ("--rename Alder=Yew --as raw", "--as is for the samples"),
        (
            "--rename Alder=Yew --aliases labels.csv",
            "--aliases is for",
        ),
        ("--rename Alder=Yew --id-column id", "this run reads none"),
        ("--labels labels.csv", "no label names a training sample"),
    ] {
        sandbox.refuse(&format!("update first {flags} -o next"), cause);
        assert!(!sandbox.path("next").exists());
    }
    sandbox.refuse("update first --remove Alder -o first", "one of the inputs");
}

#[test]
fn an_update_gives_the_same_bytes_on_any_number_of_threads() {
    let sandbox = without_cedar("bin", binary);
    let [one, three] = [1, 3].map(|threads| {
        sandbox.succeed(&format!(
            "update first --add new --threads {threads} -o next"
        ));
        fs::read(sandbox.path("next")).unwrap()
    });
    assert!(one == three);
}
