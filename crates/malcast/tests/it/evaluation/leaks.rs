//! Nothing about a test sample reaches its model.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use serde_json::Value;

use super::{noise, number, variant, write_families};
use crate::sandbox::Sandbox;

/// Four families, as many samples each, in an order that has nothing to do with their content.
fn shuffled(samples: usize) -> Vec<usize> {
    let mut labels: Vec<usize> = (0..samples).map(|sample| sample % 4).collect();
    labels.shuffle(&mut Pcg64::seed_from_u64(7));
    labels
}

fn evaluate(sandbox: &Sandbox, arguments: &str) -> Value {
    sandbox
        .succeed(&format!("evaluate {arguments} --format json"))
        .json()
}

/// Chance is 0.25, and 0.45 is over three standard errors above it for 48 samples.
#[track_caller]
fn assert_chance(evaluation: &Value) {
    for result in evaluation["results"].as_array().unwrap() {
        assert!(
            number(&result["accuracy"]) < 0.45,
            "{} scored {}",
            result["learner"],
            result["accuracy"]
        );
    }
}

#[test]
fn shuffled_labels_give_chance() {
    let sandbox = Sandbox::new();
    // Each sample holds a tenth of all 4-grams of 12 letters, so some grams fit any labels well.
    for (sample, label) in shuffled(48).into_iter().enumerate() {
        let letters = noise(sample + 100, 2000).into_iter().map(|byte| byte % 12);
        sandbox.write(
            &format!("samples/F{label}/{sample}.bin"),
            letters
                .chain(variant(sample % 3, sample))
                .collect::<Vec<_>>(),
        );
    }
    let paper = evaluate(&sandbox, "samples --preset paper");
    assert_eq!(paper["results"].as_array().unwrap().len(), 9);
    assert_chance(&paper);
    assert_chance(&evaluate(&sandbox, "samples"));

    // The same folds, with the grams chosen beforehand on all samples, show the leak.
    sandbox.succeed("features samples --preset paper -o leaky.csv");
    let table = std::fs::read_to_string(sandbox.path("leaky.csv")).unwrap();
    sandbox.write("leaky.csv", table.replace("bytes:", "gram "));
    let leaky = evaluate(&sandbox, "leaky.csv --learner svm");
    assert!(number(&leaky["results"][0]["accuracy"]) > 0.9);
}

#[test]
fn shuffled_labels_of_traces_give_chance() {
    let sandbox = Sandbox::new();
    let opcodes = [
        "mov", "push", "pop", "call", "add", "sub", "xor", "cmp", "lea", "jmp", "test", "inc",
    ];
    for (sample, label) in shuffled(48).into_iter().enumerate() {
        let trace: Vec<_> = noise(sample, 60)
            .into_iter()
            .map(|byte| opcodes[usize::from(byte) % 12])
            .collect();
        sandbox.write(&format!("samples/F{label}/{sample}.trace"), trace.join(" "));
    }
    let compared = evaluate(
        &sandbox,
        "samples --compare markov,patterns,opcodes+token-counts,all",
    );
    let sets: Vec<_> = compared["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| &result["features"])
        .collect();
    assert_eq!(sets, ["markov", "patterns", "opcodes+token-counts", "all"]);
    assert_chance(&compared);
}

#[test]
fn copies_and_near_copies_do_not_vouch_for_one_another() {
    let sandbox = Sandbox::new();
    for (original, label) in shuffled(48).into_iter().enumerate() {
        for (copy, changed) in [None, None, Some(100), Some(200)].into_iter().enumerate() {
            let mut bytes = noise(original, 1000);
            changed.into_iter().for_each(|start| {
                bytes[start..start + 20].copy_from_slice(&noise(start * 1000 + original, 20))
            });
            sandbox.write(&format!("samples/F{label}/{original}-{copy}.bin"), bytes);
        }
    }
    let kept = evaluate(&sandbox, "samples");
    let counts = ["identical", "near_copies", "independent"].map(|count| &kept["split"][count]);
    assert_eq!(counts, [48, 96, 48]);
    assert_chance(&kept);
    assert!(number(&evaluate(&sandbox, "samples --near-copies 1")["results"][0]["accuracy"]) > 0.9);
}

#[test]
fn a_group_stays_in_one_fold() {
    let sandbox = Sandbox::new();
    let mut labels = String::from("file,family,group\n");
    for (group, label) in shuffled(48).into_iter().enumerate() {
        for number in 0..3 {
            sandbox.write(
                &format!("samples/{group}-{number}.bin"),
                variant(group, number),
            );
            labels += &format!("{group}-{number}.bin,F{label},campaign {group}\n");
        }
    }
    sandbox.write("labels.csv", labels);
    let evaluation = evaluate(&sandbox, "samples --labels labels.csv");
    assert_eq!(evaluation["split"]["grouped"], 96);
    assert_chance(&evaluation);
}

#[test]
fn rows_that_differ_in_one_cell_stay_together_whatever_constants_all_rows_share() {
    let sandbox = Sandbox::new();
    let header: String = (0..230).map(|column| format!(",x{column}")).collect();
    let mut table = format!("id,family{header}\n");
    for (original, label) in shuffled(48).into_iter().enumerate() {
        for copy in 0..3 {
            let cells: String = noise(original, 29)
                .iter()
                .map(|value| format!(",{value}"))
                .collect();
            table += &format!(
                "r{original}-{copy},F{label},{copy}{cells}{}\n",
                ",5".repeat(200)
            );
        }
    }
    sandbox.write("table.csv", table);
    let evaluation = evaluate(&sandbox, "table.csv");
    assert_eq!(evaluation["split"]["independent"], 48);
    assert_chance(&evaluation);
}

#[test]
fn a_family_of_nothing_but_near_copies_is_tested_and_named_in_a_warning() {
    let sandbox = Sandbox::new();
    write_families(&sandbox, "samples", 0..2, 0..8);
    for number in 0..8 {
        sandbox.write(
            &format!("samples/Twins/{number}.bin"),
            [noise(9, 2000), noise(50 + number, 40)].concat(),
        );
    }
    let run = sandbox.succeed("evaluate samples --format json");
    assert_eq!(run.json()["split"]["tested"], 24);
    assert!(
        run.stderr.contains("near-duplicates") && run.stderr.contains("1 (Twins)"),
        "{}",
        run.stderr
    );
}
