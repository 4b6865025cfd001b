//! What `evaluate` reports.

use super::{number, variant, write_families};
use crate::sandbox::Sandbox;

#[test]
fn figures_agree_with_train_and_classify() {
    let sandbox = Sandbox::new();
    write_families(&sandbox, "train", 0..3, 0..10);
    write_families(&sandbox, "test", 0..3, 10..14);
    sandbox.write("test/F0/wrong.bin", variant(1, 99));
    sandbox.succeed("train train -o model");
    let verdicts = sandbox
        .succeed("classify model test --probabilities --format csv")
        .rows();
    let loss = |verdict: &std::collections::BTreeMap<String, String>| {
        -verdict[&format!("probability:{}", &verdict["sample"][5..7])]
            .parse::<f64>()
            .unwrap()
            .ln()
    };
    let log_loss = verdicts.iter().map(loss).sum::<f64>() / 13.0;

    let evaluation = sandbox
        .succeed("evaluate train --test test --format json")
        .json();
    let result = &evaluation["results"][0];
    assert!((number(&result["log_loss"]) - log_loss).abs() < 1e-5);
    assert!((number(&result["macro_f1"]) - (8.0 / 9.0 + 8.0 / 9.0 + 1.0) / 3.0).abs() < 1e-12);
    assert_eq!(
        [
            &result["families"][0]["recall"],
            &result["families"][1]["precision"]
        ],
        [0.8, 0.8]
    );
    assert_eq!(
        result["confusion"][1],
        serde_json::json!({"family": "F0", "guess": "F1", "samples": 1})
    );
}

#[test]
fn the_paper_preset_compares_nine_learners_on_grams_and_on_api_names() {
    let sandbox = Sandbox::new();
    let calls = [
        "NtOpenFile",
        "NtClose",
        "RegOpenKeyExA",
        "LdrLoadDll",
        "NtReadFile",
        "GetSystemTime",
        "CreateMutexA",
        "connect",
    ];
    for sample in 0..20 {
        let common = super::noise(sample, 300)
            .into_iter()
            .map(|byte| calls[usize::from(byte) % 6]);
        let trace: Vec<_> = common.chain([calls[6 + sample % 2]; 4]).collect();
        sandbox.write(
            &format!("samples/F{}/{sample}.trace", sample % 2),
            trace.join(" "),
        );
    }
    let rows = sandbox
        .succeed("evaluate samples --preset paper --format csv")
        .rows();
    let sets: Vec<_> = rows.iter().map(|row| row["features"].as_str()).collect();
    assert_eq!(sets, [["grams"; 9], ["api-names"; 9]].concat());
    assert!(
        rows[9..].iter().all(|row| row["accuracy"] == "1"),
        "{rows:?}"
    );
}

#[test]
fn a_comparison_goes_on_without_the_features_that_the_samples_lack() {
    let sandbox = Sandbox::new();
    write_families(&sandbox, "samples", 0..2, 0..5);
    let run =
        sandbox.succeed("evaluate samples --compare markov,bytes --learner j48,svm --format csv");
    let results: Vec<_> = run
        .rows()
        .iter()
        .map(|row| format!("{} {}", row["learner"], row["features"]))
        .collect();
    assert_eq!(results, ["j48 bytes", "svm bytes"]);
    assert!(
        run.stderr.contains("from these samples: 1 (markov)"),
        "{}",
        run.stderr
    );
}

#[test]
fn hidden_families_are_caught_unless_they_are_the_same_as_another() {
    let sandbox = Sandbox::new();
    write_families(&sandbox, "samples", 0..4, 0..12);
    (50..62).for_each(|number| {
        drop(sandbox.write(&format!("samples/Alias/{number}.bin"), variant(0, number)))
    });
    let evaluation = sandbox
        .succeed("evaluate samples --unseen --format json")
        .json();
    let unseen = &evaluation["results"][0]["unseen"];
    assert_eq!(
        [&evaluation["results"][0]["samples"], &unseen["samples"]],
        [60, 60]
    );
    let families = unseen["families"].as_array().unwrap();
    assert_eq!(
        [&families[0]["mistaken_for"], &families[1]["mistaken_for"]],
        ["F0", "Alias"]
    );
    assert!(
        families[2..].iter().all(|family| family["caught"] == 1.0),
        "{families:?}"
    );
}

#[test]
fn mislabelled_samples_are_listed_and_no_others() {
    let sandbox = Sandbox::new();
    write_families(&sandbox, "samples", 0..3, 0..20);
    write_families(&sandbox, "test", 0..3, 20..22);
    sandbox.write("samples/F0/misfiled.bin", variant(2, 99));
    sandbox.write("samples/F1/unseen.bin", variant(7, 0));
    for split in ["", "--test test"] {
        let evaluation = sandbox
            .succeed(&format!("evaluate samples {split} --format json"))
            .json();
        let [suspect] = &evaluation["suspects"].as_array().unwrap()[..] else {
            panic!("{split}: {}", evaluation["suspects"])
        };
        assert!(
            suspect["sample"]
                .as_str()
                .unwrap()
                .ends_with("misfiled.bin")
        );
        assert_eq!([&suspect["family"], &suspect["guess"]], ["F0", "F2"]);
    }
}

#[test]
fn threads_change_nothing_and_a_page_is_written() {
    let sandbox = Sandbox::new();
    write_families(&sandbox, "samples", 0..3, 0..8);
    let [one, three] = [1, 3].map(|threads| {
        sandbox
            .succeed(&format!(
                "evaluate samples --unseen --format json --html page.html --threads {threads}"
            ))
            .stdout
    });
    assert_eq!(one, three);
    assert!(
        std::fs::read_to_string(sandbox.path("page.html"))
            .unwrap()
            .contains("F2")
    );
}
