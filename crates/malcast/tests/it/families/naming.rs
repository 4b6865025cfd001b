//! When a sample gets a name, and what is shown for it.

use std::fs;

use serde_json::Value;

use super::corpus::{binary, column, filled, noise};
use crate::sandbox::Sandbox;

/// A build that keeps one piece in eight of its family's code, in a runtime of its generation.
fn build(family: &str, generation: usize) -> Vec<u8> {
    let piece = |piece: usize| noise(family, piece + 100 * generation * (piece % 8), 64);
    let own = Vec::from_iter((0..32).flat_map(piece));
    [noise("runtime", generation, 20_000), own].concat()
}

fn few_samples() -> Sandbox {
    let sandbox = Sandbox::new();
    for family in (0..12).map(|number| format!("F{number}")) {
        sandbox.write(&format!("samples/{family}/only"), build(&family, 0));
    }
    sandbox
}

fn verdicts(sandbox: &Sandbox, arguments: &str) -> Vec<Value> {
    let run = sandbox.succeed(&format!("classify model {arguments} --format json"));
    run.json().as_array().unwrap().clone()
}

#[test]
fn a_later_build_is_named_from_one_sample_and_an_unseen_family_on_the_same_runtime_is_not() {
    let sandbox = few_samples();
    sandbox.write("queue/later", build("F3", 1));
    sandbox.write("queue/unseen", build("Other", 0));
    sandbox.write("queue/random", noise("random", 0, 30_000));
    sandbox.succeed("train samples -o model");
    let families = column(
        &sandbox.succeed("classify model queue --format csv"),
        "family",
    );
    assert_eq!(
        Vec::from_iter(families.values()),
        ["F3", "unknown", "unknown"]
    );
}

#[test]
fn evidence_is_a_whole_shared_run_that_no_other_family_holds() {
    let sandbox = few_samples();
    let later = build("F3", 1);
    sandbox.write("later", &later);
    sandbox.write("unseen", build("Other", 0));
    sandbox.succeed("train samples -o model");
    let brief = verdicts(&sandbox, "later unseen");
    assert!(!brief[0]["evidence"].as_array().unwrap().is_empty());
    assert_eq!(brief[1]["evidence"], Value::Array(Vec::new()));

    let explained = verdicts(&sandbox, "later --explain");
    let all = explained[0]["evidence"].as_array().unwrap().iter();
    let runs = Vec::from_iter(all.filter(|it| it["content"]["bytes"].is_string()));
    let mut longest = 0;
    for run in runs {
        let bytes = hex::decode(run["content"]["bytes"].as_str().unwrap()).unwrap();
        assert!(later[run["offset"].as_u64().unwrap() as usize..].starts_with(&bytes));
        assert_eq!(run["holders"], serde_json::json!({"samples": 1, "of": 1}));
        let holds = |family: &i32| {
            let sample = build(&format!("F{family}"), 0);
            sample.windows(bytes.len()).any(|it| it == bytes)
        };
        assert_eq!(Vec::from_iter((0..12).filter(holds)), [3]);
        longest = longest.max(bytes.len());
    }
    assert!((64..68).contains(&longest), "{longest}");
}

#[test]
fn the_content_of_two_families_is_a_conflict() {
    let sandbox = few_samples();
    sandbox.write("both", [build("F1", 0), build("F2", 0)].concat());
    sandbox.succeed("train samples -o model");
    assert_eq!(verdicts(&sandbox, "both")[0]["reason"], "conflict");
}

#[test]
fn benign_needs_most_of_the_file_and_loses_to_a_familys_evidence() {
    let sandbox = few_samples();
    let tool = noise("tool", 0, 200_000);
    sandbox.write("good/tool", &tool);
    sandbox.write(
        "queue/a-update",
        [&tool[..], &noise("new", 0, 20_000)].concat(),
    );
    sandbox.write(
        "queue/b-mostly-new",
        [&tool[..50_000], &noise("new", 0, 150_000)].concat(),
    );
    sandbox.write("queue/c-trojanised", [tool, build("F5", 0)].concat());
    sandbox.succeed("train samples --benign good -o model");
    let found = verdicts(&sandbox, "queue");
    assert_eq!(
        [&found[0]["family"], &found[1]["family"]],
        ["benign", "unknown"]
    );
    assert!(
        found[2]["family"] == "F5" || found[2]["reason"] == "conflict",
        "{}",
        found[2]
    );
}

#[test]
fn a_higher_precision_names_no_more_and_is_refused_where_it_does_nothing() {
    let sandbox = few_samples();
    sandbox.write("later", build("F3", 1));
    sandbox.write(
        "samples/F0/shared",
        [build("F0", 0), build("F1", 1)].concat(),
    );
    sandbox.succeed("train samples -o model");
    let least = |flags| {
        verdicts(&sandbox, flags)[0]["least_margin"]
            .as_f64()
            .unwrap()
    };
    assert!(least("later --precision 0.999") > least("later"));
    assert_eq!(least("later --precision 0.9"), least("later"));
    sandbox.refuse("classify model later --precision 90", "from 0.5 to 0.999");
    sandbox.refuse(
        "classify model later --precision 0.9 --refuse 0.1",
        "does nothing",
    );
}

#[test]
fn the_estimate_on_pure_noise_is_chance() {
    let sandbox = Sandbox::new();
    for number in 0..45 {
        sandbox.write(
            &format!("samples/F{}/{number}", number % 3),
            noise("noise", number, 30_000),
        );
    }
    let summary = sandbox
        .succeed("train samples -o model --format json")
        .json();
    assert!(
        summary["estimated_accuracy"].as_f64().unwrap() < 0.4,
        "{summary}"
    );
    assert_eq!(summary["estimate"]["named"], 0.0);
}

/// Three classes by the column `x`, of which two swap places in the last sixth of the rows.
fn drifting() -> Sandbox {
    let sandbox = Sandbox::new();
    let row = |row: usize| {
        let (class, jitter) = (row % 3, noise("jitter", row, 2));
        let centre = if row >= 600 && class > 0 {
            3 - class
        } else {
            class
        };
        let x = 10.0 * centre as f32 + f32::from(jitter[0]) / 100.0;
        let date = format!(
            "{}-{:02}-{:02}",
            2022 + row / 336,
            1 + row / 28 % 12,
            1 + row % 28
        );
        format!("r{row},F{class},{date},{x},{}\n", jitter[1])
    };
    let rows = String::from_iter((0..705).map(row));
    sandbox.write("table.csv", format!("id,family,first_seen,x,y\n{rows}"));
    sandbox
}

#[test]
fn with_dates_the_estimate_is_of_the_newest_samples() {
    let sandbox = drifting();
    let summary = sandbox
        .succeed("train table.csv -o model --format json")
        .json();
    assert_eq!(summary["estimate"]["is_in_time_order"], true);
    let accuracy = summary["estimated_accuracy"].as_f64().unwrap();
    assert!((accuracy - 1.0 / 3.0).abs() < 0.05, "{accuracy}");
}

#[test]
fn evaluate_gives_wrong_names_risk_and_months() {
    let found = drifting()
        .succeed("evaluate table.csv --split time --refuse 0 --format json")
        .json();
    let score = &found["results"][0];
    let months = score["months"].as_array().unwrap();
    let accuracy = |month: &Value| month["accuracy"].as_f64().unwrap();
    assert_eq!(accuracy(&months[0]), 1.0);
    assert!(accuracy(&months[months.len() - 2]) < 0.4, "{months:?}");
    let last = score["risk_coverage"].as_array().unwrap().last().unwrap();
    assert_eq!(
        [&last[0], &last[1]],
        [&Value::from(1.0), &score["error_rate"]]
    );
    assert_eq!(score["wrong_names"], score["error_rate"]);
}

#[test]
fn a_rows_evidence_stands_beside_the_familys_median() {
    let sandbox = Sandbox::new();
    let row = |row: usize| format!("r{row},F{},{}\n", row % 2, 100 * (row % 2) + row / 2);
    let rows = String::from_iter((0..62).map(row));
    sandbox.write("table.csv", format!("id,family,size\n{rows}"));
    sandbox.write("queue.csv", "id,size\nnew,112\n");
    sandbox.succeed("train table.csv -o model");
    let run = sandbox.succeed("classify model queue.csv --explain --format csv");
    assert_eq!(run.rows()[0]["evidence"], "size = 112 (usually 115)");
}

#[test]
fn a_model_of_format_1_names_only_what_is_likely_and_similar() {
    let sandbox = filled("bin", binary);
    let mut file = malcast_table::open_one(&super::format_1::fixture("reports.model.gz")).unwrap();
    std::io::copy(
        &mut file.reader,
        &mut fs::File::create(sandbox.path("model")).unwrap(),
    )
    .unwrap();
    sandbox.write(
        "report",
        fs::read(super::format_1::fixture("reports/1.json")).unwrap(),
    );
    let probability = verdicts(&sandbox, "report")[0]["probability"]
        .as_f64()
        .unwrap();
    let family = |precision: f64| {
        let found = verdicts(&sandbox, &format!("report --precision {precision}"));
        found[0]["family"].as_str().unwrap().to_owned()
    };
    assert_eq!(
        [family(probability - 0.01), family(0.999)],
        ["Alder", "unknown"]
    );
}
