//! YARA rules. That real scanners agree with them is tested in `tests/yara` of the repository.

use std::fs;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::sandbox::Sandbox;

const RULES: &str = "rules samples --benign benign -o out.yar --format csv";

fn noise(seed: u64, length: usize) -> Vec<u8> {
    Pcg64::seed_from_u64(seed)
        .random_iter::<u8>()
        .take(length)
        .collect()
}

/// Ten sentences of letters, each after noise that is the sample's own.
fn passages(topic: u64, sample: u64) -> Vec<u8> {
    let passage = |number: u64| {
        let letters = noise(1000 * topic + number, 50)
            .into_iter()
            .map(|byte| b'a' + byte % 26);
        [
            noise(!(1000 * sample + number), 200),
            vec![0],
            letters.collect(),
            vec![0],
        ]
        .concat()
    };
    (0..10).flat_map(passage).collect()
}

const LIBRARY: u64 = 9;

/// Families A and B of six samples each, which share a library with the benign file.
fn corpus() -> Sandbox {
    let sandbox = Sandbox::new();
    for sample in 0..12 {
        let (family, topic) = [("A", 1), ("B", 2)][sample as usize / 6];
        let parts = [
            passages(topic, sample),
            vec![0xcc; 300],
            passages(LIBRARY, 100 + sample),
        ];
        sandbox.write(&format!("samples/{family}/{sample}"), parts.concat());
    }
    sandbox.write("benign/tool", passages(LIBRARY, 99));
    sandbox
}

fn strings(sandbox: &Sandbox, arguments: &str, family: usize) -> Vec<String> {
    let result = sandbox
        .succeed(&format!("{arguments} -o out.yar --format json"))
        .json();
    serde_json::from_value(result["families"][family]["rule"]["strings"].clone()).unwrap()
}

fn holds(file: &[u8], quoted: &str) -> bool {
    String::from_utf8_lossy(file).contains(quoted.trim_matches('"'))
}

#[test]
fn strings_are_whole_passages_of_the_family_and_never_its_library_or_padding() {
    let found = strings(&corpus(), "rules samples --benign benign", 0);
    assert_eq!(found.len(), 10, "{found:?}");
    for string in found {
        assert!(
            string.len() == 52 && holds(&passages(1, 77), &string),
            "{string}"
        );
    }
}

#[test]
fn benign_files_rule_strings_out_and_their_absence_is_warned_of() {
    let sandbox = corpus();
    fs::remove_dir_all(sandbox.path("samples/B")).unwrap();
    let has_library = |arguments| {
        strings(&sandbox, arguments, 0)
            .iter()
            .any(|string| holds(&passages(LIBRARY, 0), string))
    };
    assert!(has_library("rules samples"));
    assert!(!has_library("rules samples --benign benign"));
    assert!(
        sandbox
            .succeed("rules samples -o out.yar")
            .stderr
            .contains("--benign")
    );
}

#[test]
fn a_sample_unlike_its_family_counts_against_the_coverage_and_a_copy_does_not() {
    let sandbox = corpus();
    sandbox.write("samples/A/odd", noise(5, 3000));
    sandbox.write(
        "samples/A/copy",
        fs::read(sandbox.path("samples/A/0")).unwrap(),
    );
    sandbox.succeed(RULES);
    let text = fs::read_to_string(sandbox.path("out.yar")).unwrap();
    assert!(
        text.contains(" coverage = \"6 of 7\"") && text.contains("set_aside_coverage = \"6 of 7\""),
        "{text}"
    );
}

#[test]
fn a_family_without_a_sound_rule_gets_none_and_the_reason() {
    let sandbox = corpus();
    sandbox.write("benign/mislabelled", passages(2, 50));
    for sample in 0..4_u64 {
        sandbox.write(
            &format!("samples/Packed/{sample}"),
            noise(sample + 60, 3000),
        );
        sandbox.write(&format!("samples/Traced/{sample}.trace"), "push mov call");
    }
    let rows = sandbox.succeed(RULES).rows();
    let reasons = ["", "mislabelled", "share too few", "has bytes"];
    assert_eq!(rows.len(), reasons.len());
    for (row, reason) in rows.iter().zip(reasons) {
        assert!(
            row["reason"].contains(reason) && row["rule"].is_empty() != reason.is_empty(),
            "{row:?}"
        );
    }
    assert_eq!(
        fs::read_to_string(sandbox.path("out.yar"))
            .unwrap()
            .matches("\nrule ")
            .count(),
        1
    );
}

#[test]
fn pairs_of_twins_do_not_pass_for_a_family_when_each_pair_is_a_group() {
    let sandbox = Sandbox::new();
    let mut labels = String::from("id,family,group\n");
    for sample in 0..12 {
        sandbox.write(&format!("samples/s{sample}"), passages(sample / 2, sample));
        labels += &format!("s{sample},Mixed,g{}\n", sample / 2);
    }
    sandbox.write("labels.csv", labels);
    let old = sandbox.write("out.yar", "old");
    sandbox.refuse(
        "rules samples --labels labels.csv -o out.yar --force",
        "matched only 0 of its 12",
    );
    assert_eq!(fs::read_to_string(old).unwrap(), "old");
}

#[test]
fn import_names_are_no_strings_of_a_rule() {
    let sandbox = Sandbox::new();
    for sample in 0..4_u64 {
        let letters = |number| {
            noise(number, 20)
                .into_iter()
                .map(|byte| b'a' + byte % 26)
                .collect()
        };
        let entry = |number: u64| {
            [
                noise(!(100 * sample + number), 200),
                vec![0, 0x41, 1],
                letters(number),
                vec![0],
            ]
            .concat()
        };
        sandbox.write(
            &format!("samples/A/{sample}"),
            (0..20).flat_map(entry).collect::<Vec<u8>>(),
        );
    }
    sandbox.refuse("rules samples -o out.yar", "share too few");
}

#[test]
fn rules_are_the_same_on_any_number_of_threads() {
    let sandbox = corpus();
    let mut random = Pcg64::seed_from_u64(1);
    for sample in 0..80 {
        let parts = (0..3).flat_map(|_| passages(random.random_range(20..26), sample));
        sandbox.write(
            &format!("samples/Large/{sample}"),
            parts.collect::<Vec<u8>>(),
        );
    }
    let written = |threads| {
        sandbox.succeed(&format!("{RULES} --threads {threads}"));
        fs::read_to_string(sandbox.path("out.yar")).unwrap()
    };
    assert!(written(1).contains("malcast_Large"));
    assert_eq!(written(1), written(4));
}

#[test]
fn one_sample_gets_a_rule_without_a_trial_coverage() {
    let sandbox = corpus();
    let command = "rules samples/A/0 --benign benign --benign samples/B -o out.yar --format csv";
    let rows = sandbox.succeed(&format!("{command} --family Lone")).rows();
    let cells = [
        "family",
        "false_hits",
        "set_aside_coverage",
        "same_kind_samples",
    ];
    assert_eq!(cells.map(|it| &rows[0][it]), ["Lone", "0", "", "7"]);
    sandbox.refuse(&format!("{command} --family benign"), "cannot be the name");
    sandbox.write("copy", passages(LIBRARY, 99));
    sandbox.refuse("rules copy --benign benign -o out.yar", "among the benign");
}

#[test]
fn one_cluster_gets_a_rule_that_the_other_clusters_test() {
    let sandbox = corpus();
    let mut clusters = String::from("sample,cluster\n");
    for sample in 0..12 {
        let (folder, cluster) = [("A", 1), ("B", 2)][sample / 6];
        clusters += &format!("samples/{folder}/{sample},{cluster}\n");
    }
    sandbox.write("clusters.csv", clusters);
    let command = "rules samples --labels clusters.csv --benign benign";
    let of_folder = strings(&sandbox, "rules samples --benign benign", 1);
    assert_eq!(
        strings(&sandbox, &format!("{command} --family cluster-2"), 0),
        of_folder
    );
    sandbox.refuse(
        &format!("{command} --family 3 -o out.yar"),
        "such as cluster-1, cluster-2",
    );
}

#[test]
fn a_rule_says_how_many_samples_it_matches_only_unpacked() {
    let sandbox = Sandbox::new();
    let script = |sample: u64| {
        let lines = (0..30).map(|line| format!("echo {};\n", hex::encode(noise(line, 20))));
        lines.collect::<String>() + &hex::encode(noise(!sample, 2000))
    };
    sandbox.write("samples/A/plain", script(0));
    for sample in 1..3 {
        let text = format!("\u{feff}{}", script(sample));
        let wide = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        sandbox.write(&format!("samples/A/{sample}"), wide);
    }
    let run = sandbox.succeed("rules samples -o out.yar --format csv");
    assert_eq!(run.rows()[0]["only_unpacked"], "2");
    assert!(run.stderr.contains("only the unpacked content"));
    let text = fs::read_to_string(sandbox.path("out.yar")).unwrap();
    assert!(
        text.contains("only the unpacked content of 2 of its 3 samples"),
        "{text}"
    );
}
