//! Models that the first release wrote. They are never written again: a change that fails here
//! needs a new format version, and code that still opens these.
//!
//! Their samples are generated and inert. Between them they hold every view, feature and learner.

use std::path::{Path, PathBuf};

use malcast::Context;
use malcast::families::{ClassifyOptions, Model, classify};
use serde_json::{Value, json};

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/it/families/format-1")
        .join(name)
}

/// Numbers may differ as logarithms do from one platform to the next, and fields may be added.
#[track_caller]
pub fn assert_holds(found: &Value, expected: &Value, place: &str) {
    match (found, expected) {
        (Value::Object(_), Value::Object(fields)) => {
            for (key, value) in fields {
                assert_holds(&found[key], value, &format!("{place}.{key}"));
            }
        }
        (Value::Array(items), Value::Array(others)) if items.len() == others.len() => {
            for (index, (item, other)) in items.iter().zip(others).enumerate() {
                assert_holds(item, other, &format!("{place}[{index}]"));
            }
        }
        (Value::Number(one), Value::Number(other)) => {
            let gap = one.as_f64().unwrap() - other.as_f64().unwrap();
            assert!(gap.abs() < 1e-3, "{place}: {one}, not {other}");
        }
        _ => assert_eq!(found, expected, "{place}"),
    }
}

#[test]
fn models_of_format_1_open_and_give_the_guesses_that_they_gave() {
    for (name, queue) in [
        ("files", "queue"),
        ("boosted-j48", "queue"),
        ("table", "rows.csv"),
        ("naive-bayes", "rows.csv"),
        ("bagged-svm", "rows.csv"),
        ("elf", "elf"),
        ("mach-o", "mach-o"),
        ("dotnet", "dotnet"),
        ("asm", "asm"),
        ("bytes", "bytes"),
        ("reports", "reports"),
    ] {
        let file = malcast_table::open_one(&fixture(&format!("{name}.model.gz")));
        let model = Model::read(&mut file.unwrap().reader).unwrap();
        let rewritten = Model::from_bytes(&model.to_bytes()).unwrap();
        let options = ClassifyOptions {
            probabilities: true,
            ..Default::default()
        };
        let expected = std::fs::read(fixture(&format!("{name}.json"))).unwrap();
        let mut expected: Value = serde_json::from_slice(&expected).unwrap();
        expected["summary"]
            .as_object_mut()
            .unwrap()
            .remove("format_version");
        for verdict in expected["verdicts"].as_array_mut().unwrap() {
            // A verdict may have grown safer.
            let fields = verdict.as_object_mut().unwrap();
            fields.remove("reason");
            fields.retain(|key, value| key != "family" || value == "unknown");
            if let Some(Value::String(path)) = verdict.pointer_mut("/nearest/sample") {
                let corpus = ["samples/", "home/analyst/case-7/"];
                *path = corpus
                    .iter()
                    .fold(&**path, |path, it| path.trim_start_matches(it))
                    .to_owned();
            }
        }
        for (model, version) in [(model, 1), (rewritten, 2)] {
            let judged = classify(&model, &[fixture(queue)], &options, &Context::default());
            let found = json!({ "summary": model.summary(), "verdicts": judged.unwrap().value });
            assert_holds(&found, &expected, name);
            assert_eq!(found["summary"]["format_version"], version);
        }
    }
}
