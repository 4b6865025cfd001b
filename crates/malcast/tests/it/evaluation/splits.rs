//! Splits in time, separate test sets, and splits that cannot be made.

use super::{number, variant, write_families};
use crate::sandbox::Sandbox;

/// Two families, a sample of each a day for 20 days, which swap their looks on the 17th.
fn drifting() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut labels = String::from("file,family,first_seen\n");
    for (day, family) in (1..=20).flat_map(|day| [(day, 0), (day, 1)]) {
        sandbox.write(
            &format!("samples/{family}-{day}.bin"),
            variant(family ^ usize::from(day > 16), day),
        );
        labels += &format!("{family}-{day}.bin,F{family},2024-03-{day:02}\n");
    }
    sandbox.write("labels.csv", labels);
    sandbox
}

#[test]
fn a_split_in_time_learns_nothing_from_the_future() {
    let run = drifting()
        .succeed("evaluate samples --labels labels.csv --split time --format json")
        .json();
    assert_eq!(run["split"]["cutoff"], "2024-03-17T00:00:00Z");
    assert_eq!(
        [&run["results"][0]["samples"], &run["results"][0]["errors"]],
        [8, 8]
    );
}

#[test]
fn a_cutoff_moves_the_split() {
    let sandbox = drifting();
    let run = sandbox
        .succeed("evaluate samples --labels labels.csv --cutoff 2024-03-11 --format json")
        .json();
    assert_eq!(
        [&run["results"][0]["samples"], &run["results"][0]["errors"]],
        [20, 8]
    );
    for day in ["2024-03-01", "2025-01-01"] {
        sandbox.refuse(
            &format!("evaluate samples --labels labels.csv --cutoff {day}"),
            "from 2024-03-01 to 2024-03-20",
        );
    }
}

#[test]
fn a_test_set_counts_its_repeats_and_its_new_families() {
    let sandbox = Sandbox::new();
    write_families(&sandbox, "train", 0..3, 0..10);
    write_families(&sandbox, "test", 1..4, 9..13);
    sandbox.write("test/F1/wrong.bin", variant(2, 99));
    let run = sandbox
        .succeed("evaluate train --test test --format json")
        .json();
    assert_eq!(
        ["tested", "repeats", "of_new_families"].map(|count| &run["split"][count]),
        [9, 2, 4]
    );
    let result = &run["results"][0];
    assert_eq!(number(&result["accuracy"]), 8.0 / 9.0);
    assert_eq!(number(&result["accuracy_without_repeats"]), 6.0 / 7.0);
    assert_eq!(result["unseen"]["families"][0]["family"], "F3");
    assert_eq!(number(&result["unseen"]["caught"]), 1.0);
}

#[test]
fn a_test_table_is_matched_by_column_name() {
    let sandbox = Sandbox::new();
    let rows = |rows: std::ops::Range<usize>, cells: fn(usize, usize) -> String| -> String {
        rows.map(|row| {
            format!(
                "r{row},F{},{}\n",
                row % 2,
                cells(1000 * (row % 2) + row, 1000 * (1 - row % 2) + row)
            )
        })
        .collect()
    };
    sandbox.write(
        "train.csv",
        format!("id,family,a,b\n{}", rows(0..40, |a, b| format!("{a},{b}"))),
    );
    sandbox.write(
        "test.csv",
        format!("id,family,b,a\n{}", rows(38..50, |a, b| format!("{b},{a}"))),
    );
    let run = sandbox
        .succeed("evaluate train.csv --test test.csv --learner svm --format json")
        .json();
    assert_eq!(
        [
            &run["split"]["tested"],
            &run["split"]["repeats"],
            &run["results"][0]["errors"]
        ],
        [12, 2, 0]
    );
}

#[test]
fn a_family_of_one_sample_is_left_out_of_the_accuracy() {
    let sandbox = Sandbox::new();
    write_families(&sandbox, "samples", 0..2, 0..3);
    write_families(&sandbox, "samples", 2..3, 0..1);
    let run = sandbox.succeed("evaluate samples --folds 1000 --format json");
    assert_eq!(
        ["folds", "tested", "of_new_families"].map(|count| run.json()["split"][count].clone()),
        [7, 6, 1]
    );
    assert!(run.stderr.contains("1 (F2)"), "{}", run.stderr);
}

#[test]
fn a_split_that_cannot_be_made_says_why() {
    let sandbox = Sandbox::new();
    write_families(&sandbox, "samples", 0..2, 0..4);
    write_families(&sandbox, "singles", 0..5, 0..1);
    write_families(&sandbox, "one", 0..1, 0..5);
    write_families(&sandbox, "others", 5..7, 0..2);
    sandbox.write("table.csv", "id,family,x\na,F0,1\nb,F1,2\n");
    for (arguments, cause) in [
        ("samples --split time", "first_seen"),
        ("samples --folds 1", "from 2 to 1000"),
        ("samples --folds 3 --test others", "choose one"),
        ("samples --test others", "under the same name"),
        ("samples --test table.csv", "both tables or both files"),
        ("samples --unseen", "three families"),
        ("samples --compare nothing", "choose among"),
        (
            "samples --compare markov,patterns",
            "have the chosen features",
        ),
        ("samples --near-copies 90", "0.7 to 1"),
        ("table.csv --compare markov", "used as they are"),
        ("singles", "needs two samples"),
        ("one", "two families"),
    ] {
        sandbox.refuse(&format!("evaluate {arguments}"), cause);
    }
}
