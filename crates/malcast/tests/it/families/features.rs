use std::collections::BTreeMap;
use std::fs;

use super::corpus::{assert_guessed, binary, filled, trace};
use crate::sandbox::Sandbox;

fn rows(sandbox: &Sandbox, file: &str) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_path(sandbox.path(file))
        .unwrap()
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

#[test]
fn the_papers_columns_say_which_of_500_grams_each_file_holds() {
    let sandbox = filled("bin", binary);
    sandbox.succeed("features samples --preset paper -o all.csv");
    let rows = rows(&sandbox, "all.csv");
    assert_eq!((rows.len(), rows[0].len()), (36, 502));
    for row in rows.iter().step_by(7) {
        let bytes = fs::read(sandbox.path(&row["id"])).unwrap();
        for (gram, value) in row.iter().filter_map(|(name, value)| {
            Some((hex::decode(name.strip_prefix("bytes:")?).unwrap(), value))
        }) {
            assert_eq!(value == "1", bytes.windows(4).any(|window| window == gram));
        }
    }
}

#[test]
fn a_models_columns_are_those_that_it_was_trained_on() {
    let sandbox = filled("trace", trace);
    sandbox.succeed("train samples -o model");
    sandbox.succeed("features samples -o chosen.csv");
    sandbox.succeed("features samples --model model -o applied.csv");
    assert!(rows(&sandbox, "chosen.csv") == rows(&sandbox, "applied.csv"));
}

#[test]
fn training_and_test_files_match_in_every_format() {
    let sandbox = filled("bin", binary);
    sandbox.succeed("train samples --preset paper -o model");
    for format in ["csv", "arff"] {
        sandbox.succeed(&format!("features samples --model model -o train.{format}"));
        sandbox.succeed(&format!("features queue --model model -o test.{format}"));
        sandbox.succeed(&format!("train train.{format} --preset paper -o second"));
        let guesses = sandbox.succeed(&format!("classify second test.{format} --format csv"));
        if format == "csv" {
            assert_guessed(&guesses, 9);
        }
        let direct = sandbox.succeed("classify model queue --format csv").rows();
        assert!(
            guesses
                .rows()
                .iter()
                .map(|row| &row["guess"])
                .eq(direct.iter().map(|row| &row["guess"]))
        );
    }
    sandbox.refuse(
        "features samples -o table.txt",
        "use .arff, .libsvm or .csv",
    );
}

#[test]
fn a_row_of_no_family_comes_back_from_libsvm_as_none() {
    let sandbox = filled("bin", binary);
    sandbox.succeed("train samples --preset paper -o model");
    sandbox.write("samples/loose", binary("Elm", 0));
    sandbox.succeed("features samples --model model -o all.libsvm");
    let families = sandbox
        .succeed("train all.libsvm -o again --format csv")
        .rows();
    assert_eq!(
        Vec::from_iter(families.iter().map(|row| &row["family"])),
        ["1", "2", "3"]
    );
}

#[test]
fn accuracy_is_not_estimated_on_columns_that_were_chosen_by_the_labels() {
    let sandbox = filled("bin", binary);
    for file in ["all.csv", "all.arff", "all.libsvm"] {
        sandbox.succeed(&format!("features samples --preset paper -k 20 -o {file}"));
        sandbox.refuse(&format!("evaluate {file} --learner j48"), "--test");
        sandbox.succeed(&format!("evaluate {file} --learner j48 --test {file}"));
        for command in [&format!("train {file} -o model"), "inspect model"] {
            let summary = sandbox.succeed(&format!("{command} --format json")).json();
            assert!(summary["estimated_accuracy"].is_null(), "{file}: {summary}");
        }
        sandbox.succeed(&format!(
            "features samples --features byte-counts -o plain-{file}"
        ));
        sandbox.succeed(&format!("evaluate plain-{file} --learner j48"));
    }
}

#[test]
fn families_of_two_samples_get_columns_of_their_own() {
    let sandbox = Sandbox::new();
    for (family, text) in [("Alder", "quick brown fox"), ("Birch", "lazy spotted dog")] {
        for copy in 0..2 {
            sandbox.write(
                &format!("few/{family}/{copy}.bin"),
                format!("{text}\0{copy}"),
            );
        }
    }
    sandbox.succeed("features few -o few.csv");
    for row in rows(&sandbox, "few.csv") {
        assert_eq!(
            row["string:quick brown fox"] == "1",
            row["family"] == "Alder"
        );
    }
}
