//! Models of format 2. They are never written again: a change that fails here needs a new version
//! of the format or of a section, and code that still opens these.
//!
//! They were trained on changed copies of the inert queues of format 1, which they classify.

use std::path::Path;

use serde_json::{Value, json};

use super::format_1::{assert_holds, fixture};
use crate::sandbox::{Run, Sandbox};

const MODELS: [(&str, &str); 9] = [
    ("files", "queue"),
    ("boosted-j48", "queue"),
    ("byte-study", "queue"),
    ("elf", "elf"),
    ("dotnet", "dotnet"),
    ("reports", "reports"),
    ("table", "rows.csv"),
    ("naive-bayes", "rows.csv"),
    ("bagged-svm", "rows.csv"),
];

/// A sandbox that has the model as `m.model`, and the answers that it gave.
fn frozen(name: &str) -> (Sandbox, Value) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/families/format-2");
    let mut file = malcast_table::open_one(&folder.join(format!("{name}.model.gz"))).unwrap();
    let (sandbox, mut model) = (Sandbox::new(), Vec::new());
    file.reader.read_to_end(&mut model).unwrap();
    sandbox.write("m.model", model);
    let answers = std::fs::read(folder.join(format!("{name}.json"))).unwrap();
    (sandbox, serde_json::from_slice(&answers).unwrap())
}

fn verdicts(sandbox: &Sandbox, model: &str, queue: &str) -> Value {
    let flags = ["classify", model, "--probabilities", "--format", "json"];
    Run::of(sandbox.command().args(flags).arg(fixture(queue))).json()
}

#[test]
fn models_of_format_2_open_and_give_the_verdicts_that_they_gave() {
    for (name, queue) in MODELS {
        let (sandbox, expected) = frozen(name);
        let found = json!({
            "summary": sandbox.succeed("inspect m.model --format json").json(),
            "verdicts": verdicts(&sandbox, "m.model", queue),
        });
        assert_holds(&found, &expected, name);
    }
}

#[test]
fn models_of_format_2_are_trained_again_from_the_samples_that_they_keep() {
    let guesses = |sandbox: &Sandbox, model, queue| {
        let verdicts = verdicts(sandbox, model, queue);
        [0, 1, 2].map(|index| verdicts[index]["guess"].as_str().unwrap().to_owned())
    };
    for name in ["elf", "dotnet", "reports"] {
        let (sandbox, _) = frozen(name);
        sandbox.succeed("update m.model --remove benign --rename Alder=Aspen -o next.model");
        let [first, second, third] = guesses(&sandbox, "next.model", name);
        assert_eq!([first, second], ["Aspen", "Birch"], "{name}");
        assert_ne!(third, "benign", "{name}");
    }
    let (sandbox, _) = frozen("table");
    sandbox.succeed("update m.model --remove C-family -o next.model");
    let expected = ["A-family", "A-family", "B-family"];
    assert_eq!(guesses(&sandbox, "next.model", "rows.csv"), expected);
}
