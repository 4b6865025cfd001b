//! Predictions sample by sample, and the differences between results.

use std::collections::BTreeMap;

use super::{noise, number, variant, write_families};
use crate::sandbox::Sandbox;

fn read_rows(sandbox: &Sandbox, file: &str) -> Vec<BTreeMap<String, String>> {
    let mut reader = csv::Reader::from_path(sandbox.path(file)).unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}

#[test]
fn the_predictions_give_the_accuracy_of_each_result() {
    let sandbox = Sandbox::new();
    write_families(&sandbox, "samples", 0..3, 0..10);
    sandbox.write("samples/F0/copy.bin", variant(0, 3));
    sandbox.write("samples/F0/misfiled.bin", variant(1, 99));
    sandbox.write("samples/Lone/lone.bin", variant(7, 0));
    let run = sandbox
        .succeed("evaluate samples --learner j48,blend --unseen --predictions p.csv --format json");
    assert!(!run.stdout.contains("copy.bin"));
    let (evaluation, rows) = (run.json(), read_rows(&sandbox, "p.csv"));
    assert_eq!(rows.len(), 2 * 33);
    for (result, rows) in evaluation["results"]
        .as_array()
        .unwrap()
        .iter()
        .zip(rows.chunks(33))
    {
        assert!(rows.iter().all(|row| result["learner"] == row["learner"]));
        let known = rows.iter().filter(|row| row["known_family"] == "true");
        let wrong = known.clone().filter(|row| row["guess"] != row["label"]);
        assert_eq!(
            [&result["samples"], &result["errors"]],
            [known.count(), wrong.count()]
        );
    }
    let of_blend = |name| {
        rows.iter()
            .rfind(|row| row["sample"].ends_with(name))
            .unwrap()
    };
    for column in ["fold", "set", "sha256"] {
        assert_eq!(of_blend("copy.bin")[column], of_blend("0-3.bin")[column]);
    }
    let lone = of_blend("lone.bin");
    assert_eq!(
        [&lone["verdict"], &lone["known_family"]],
        ["unknown", "false"]
    );
    assert_eq!(of_blend("misfiled.bin")["guess"], "F1");
}

#[test]
fn predictions_replace_only_earlier_predictions_and_are_no_sample() {
    let sandbox = Sandbox::new();
    write_families(&sandbox, "samples", 0..2, 0..5);
    sandbox.write("samples/F0/a;b.bin", variant(0, 9));
    let evaluate = "evaluate samples --learner svm --predictions";
    for _ in 0..2 {
        sandbox.succeed(&format!(
            "{evaluate} samples/F0/p.csv --html samples/F1/p.html"
        ));
        assert_eq!(read_rows(&sandbox, "samples/F0/p.csv").len(), 11);
    }
    sandbox.write("labels.csv", "sample,label,fold\na,F0,0\n");
    sandbox.refuse(
        &format!("{evaluate} labels.csv"),
        "is not a table of predictions",
    );
    sandbox.refuse(
        &format!("{evaluate} samples/F0/0-0.bin --force"),
        "among the samples",
    );
    sandbox.refuse(&format!("{evaluate} both --html ./both"), "name two files");
    sandbox.succeed(&format!("{evaluate} labels.csv --force"));
}

/// Traces that say nothing of their family.
fn write_traces(sandbox: &Sandbox, numbers: std::ops::Range<usize>) {
    let calls = [
        "NtOpenFile",
        "NtClose",
        "RegOpenKeyExA",
        "LdrLoadDll",
        "NtReadFile",
        "connect",
    ];
    for sample in numbers {
        let trace = noise(sample, 300)
            .into_iter()
            .map(|byte| calls[usize::from(byte) % 6]);
        let path = format!("samples/F{}/{sample}.trace", sample % 2);
        sandbox.write(&path, Vec::from_iter(trace).join(" "));
    }
}

#[test]
fn results_that_share_no_sample_are_not_compared() {
    let sandbox = Sandbox::new();
    write_families(&sandbox, "samples", 0..2, 0..5);
    write_traces(&sandbox, 0..10);
    let evaluate = "evaluate samples --compare bytes,calls --learner svm --near-copies 1";
    let evaluation = sandbox.succeed(&format!("{evaluate} --format json")).json();
    assert_eq!(evaluation["results"].as_array().unwrap().len(), 2);
    assert_eq!(evaluation["differences"], serde_json::json!([]));
    sandbox.refuse(
        &format!("{evaluate} --same-samples"),
        "have every feature set",
    );
}

#[test]
fn feature_sets_are_compared_on_the_samples_that_give_both() {
    let sandbox = Sandbox::new();
    write_families(&sandbox, "samples", 0..2, 0..5);
    write_traces(&sandbox, 0..12);
    let evaluate = "evaluate samples --compare bytes+calls,calls,imports --learner svm --near-copies 1 --format json";
    for (flag, tested) in [("", [22, 22, 12, 12]), ("--same-samples", [12; 4])] {
        let evaluation = sandbox.succeed(&format!("{evaluate} {flag}")).json();
        let counted = ["split", "results/0", "results/1", "differences/0"].map(|part| {
            evaluation
                .pointer(&format!("/{part}/samples"))
                .unwrap()
                .clone()
        });
        assert_eq!(counted, tested, "{flag}");
    }
}

#[test]
fn a_real_difference_is_significant_and_none_is_not() {
    let sandbox = Sandbox::new();
    write_families(&sandbox, "samples", 0..3, 0..20);
    let evaluate = "evaluate samples --compare bytes,structure --learner svm,naive-bayes";
    let evaluation = sandbox.succeed(&format!("{evaluate} --format json")).json();
    let differences = evaluation["differences"].as_array().unwrap();
    assert_eq!(differences.len(), 6);
    for it in differences {
        let [one, other] =
            [0, 1].map(|side| &evaluation["results"][number(&it["results"][side]) as usize]);
        let expected = number(&one["accuracy"]) - number(&other["accuracy"]);
        assert!((number(&it["difference"]) - expected).abs() < 1e-12, "{it}");
        assert_eq!(
            it["significant"],
            one["features"] != other["features"],
            "{it}"
        );
    }

    let shown = sandbox
        .succeed(&format!("{evaluate} --html page.html"))
        .stdout;
    let has_row = |start: &str, end: &str| {
        let is_row = |line: &str| line.starts_with(start) && line.ends_with(end);
        shown.lines().any(is_row)
    };
    assert!(
        has_row("svm on structure", "yes") && has_row("naive-bayes on bytes", "no"),
        "{shown}"
    );
    assert!(has_row("svm on bytes", "100.0%  100.0%  100.0%"), "{shown}");
    let page = std::fs::read_to_string(sandbox.path("page.html")).unwrap();
    for title in [
        "Points ahead",
        "Accuracy on each family: structure",
        "Risk and coverage",
    ] {
        assert!(page.contains(title), "{title}");
    }
}

#[test]
fn byte_patterns_see_an_order_that_grams_do_not() {
    let sandbox = Sandbox::new();
    for sample in 0..60 {
        // Each third of the samples has marks of its own. A family is an order of the marks.
        let (third, family) = (sample / 20, sample % 2);
        let marks = [family, 1 - family].map(|mark| noise(1000 + 2 * third + mark, 4));
        let filler = |part: usize| noise(2000 + 3 * sample + part, 100);
        let parts = [
            filler(0),
            marks[0].clone(),
            filler(1),
            marks[1].clone(),
            filler(2),
        ];
        sandbox.write(
            &format!("samples/F{}/{sample}.bin", 2 * third + family),
            parts.concat(),
        );
    }
    let evaluate = "evaluate samples --compare bytes,byte-patterns --learner svm --format csv";
    let rows = sandbox.succeed(evaluate).rows();
    let [grams, patterns] = [0, 1].map(|row| rows[row]["accuracy"].parse::<f64>().unwrap());
    assert!(grams < 0.7 && patterns > 0.95, "{grams} {patterns}");

    sandbox.succeed("train samples --features byte-patterns --learner svm -o model");
    let verdicts = sandbox
        .succeed("classify model samples/F3 --format csv")
        .rows();
    assert_eq!(
        Vec::from_iter(verdicts.iter().map(|it| &it["guess"])),
        ["F3"; 10]
    );
}
