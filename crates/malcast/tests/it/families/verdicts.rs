use std::fs;

use super::corpus::{FAMILIES, MARK_OFFSET, assert_guessed, binary, column, filled, noise};
use crate::sandbox::Sandbox;

fn trained(flags: &str) -> Sandbox {
    let sandbox = filled("bin", binary);
    sandbox.succeed(&format!("train samples -o model {flags}"));
    sandbox
}

#[test]
fn both_presets_name_new_samples_in_the_order_given() {
    for flags in ["", "--preset paper"] {
        let sandbox = trained(flags);
        assert_guessed(&sandbox.succeed("classify model queue --format csv"), 9);
        sandbox.write("abc", "abc");
        let run = sandbox
            .succeed("classify model queue/Cedar-12.bin abc queue/Alder-13.bin --format csv");
        assert!(
            run.stdout
                .starts_with("sample,sha256,family,guess,probability,novelty,")
        );
        let rows = run.rows();
        assert_eq!(
            rows.iter().map(|row| &row["sample"]).collect::<Vec<_>>(),
            ["queue/Cedar-12.bin", "abc", "queue/Alder-13.bin"]
        );
        // The example of FIPS 180-2.
        assert_eq!(
            rows[1]["sha256"],
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
        );
        let novelty: Vec<f64> = rows
            .iter()
            .map(|row| row["novelty"].parse().unwrap())
            .collect();
        assert!(
            novelty[1] > novelty[0].max(novelty[2]),
            "{flags}: {novelty:?}"
        );
    }
}

#[test]
fn unseen_families_are_unknown_with_a_reason_and_a_guess() {
    let sandbox = trained("");
    sandbox.write("odd/random", noise("random", 0, 50_000));
    sandbox.write("odd/empty", "");
    sandbox.write(
        "odd/text",
        "Dear reader, nothing here is a program.\n".repeat(40),
    );
    sandbox.write("odd/unseen", binary("Dogwood", 0));
    let run = sandbox.succeed("classify model odd --format csv");
    assert!(
        column(&run, "family")
            .values()
            .all(|family| family == "unknown"),
        "{run:?}"
    );
    assert!(
        column(&run, "guess")
            .values()
            .all(|guess| FAMILIES.contains(&guess.as_str()))
    );
    assert_eq!(column(&run, "reason")["empty"], "empty");
    assert_eq!(column(&run, "reason")["unseen"], "unlike-every-family");

    let named = column(
        &sandbox.succeed("classify model queue --format csv"),
        "family",
    );
    assert!(
        named
            .iter()
            .filter(|(name, family)| name.starts_with(*family))
            .count()
            >= 8,
        "{named:?}"
    );
    let forced = column(
        &sandbox.succeed("classify model odd --refuse 0 --format csv"),
        "family",
    );
    assert_eq!(
        forced
            .iter()
            .filter(|(_, family)| *family == "unknown")
            .map(|(name, _)| name)
            .collect::<Vec<_>>(),
        ["empty"]
    );
}

#[test]
fn the_unknown_samples_can_be_handed_on_as_a_list() {
    let sandbox = trained("");
    sandbox.write("odd/a, b", binary("Dogwood", 0));
    let unknown =
        sandbox.succeed("classify model odd samples/Alder/Alder-0.bin --only unknown --format csv");
    assert_eq!(
        column(&unknown, "family").into_keys().collect::<Vec<_>>(),
        ["a, b"]
    );
    let explained = sandbox.succeed("classify model odd --explain --format csv");
    sandbox.write("unknown.csv", &explained.stdout);
    assert_eq!(
        sandbox
            .succeed("classify model --files-from unknown.csv --format csv")
            .stdout,
        unknown.stdout
    );
    sandbox.refuse("classify model queue --only Elm", "no such family");
}

#[test]
fn evidence_stands_at_its_offset_and_is_never_library_code() {
    let sandbox = Sandbox::new();
    let library = noise("library", 0, 2000);
    for number in 0..12 {
        sandbox.write(
            &format!("samples/Alder/{number}"),
            [binary("Alder", number), library.clone()].concat(),
        );
        sandbox.write(&format!("samples/Birch/{number}"), binary("Birch", number));
        let shared = if number % 3 == 0 { &library[..] } else { &[] };
        sandbox.write(
            &format!("good/{number}"),
            [&binary("Office", number), shared].concat(),
        );
    }
    let own = binary("Alder", 20);
    sandbox.write("new", [&own[..], &library].concat());
    sandbox.write("harmless", binary("Office", 20));
    sandbox.succeed("train samples --benign good -o model");
    let verdicts = sandbox
        .succeed("classify model new harmless --explain --format json")
        .json();
    assert_eq!(
        [&verdicts[0]["family"], &verdicts[1]["family"]],
        ["Alder", "benign"]
    );
    assert_eq!(verdicts[0]["nearest"]["family"], "Alder");

    let located: Vec<_> = verdicts[0]["evidence"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|item| item["offset"].is_u64())
        .collect();
    assert!(!located.is_empty(), "{verdicts}");
    for item in located {
        let (kind, name) = item["feature"].as_str().unwrap().split_once(':').unwrap();
        let bytes = if kind == "bytes" {
            hex::decode(name).unwrap()
        } else {
            name.into()
        };
        let offset = item["offset"].as_u64().unwrap() as usize;
        assert!((MARK_OFFSET - 2..own.len()).contains(&offset), "{item}");
        assert!(
            own[offset..]
                .iter()
                .chain(&library)
                .zip(&bytes)
                .all(|(one, other)| one == other),
            "{item}"
        );
    }
}

#[test]
fn one_sample_is_enough_to_guess_each_of_many_families() {
    let sandbox = Sandbox::new();
    for family in (100..140).map(|number| format!("F{number}")) {
        sandbox.write(&format!("samples/{family}/only"), binary(&family, 0));
        sandbox.write(&format!("queue/{family}"), binary(&family, 1));
    }
    sandbox.succeed("train samples -o model");
    assert_guessed(&sandbox.succeed("classify model queue --format csv"), 40);
}

#[test]
fn the_model_is_the_same_on_any_number_of_threads() {
    let sandbox = trained("--threads 1");
    sandbox.succeed("train samples -o again --threads 3");
    assert!(fs::read(sandbox.path("model")).unwrap() == fs::read(sandbox.path("again")).unwrap());
}

#[test]
fn inspect_tells_families_sizes_and_views() {
    let summary = trained("").succeed("inspect model --format json").json();
    assert_eq!(
        summary["families"][1],
        serde_json::json!({"family": "Birch", "samples": 12, "views": ["bytes"]})
    );
    assert_eq!(summary["samples"], 36);
    assert_eq!(summary["estimated_accuracy"], 1.0);
}

#[test]
fn near_copies_in_training_do_not_make_new_variants_unknown() {
    let sandbox = filled("bin", binary);
    let named = || {
        sandbox.succeed("train samples -o model");
        sandbox
            .succeed("classify model queue --only known --format csv")
            .rows()
            .len()
    };
    let without_copies = named();
    for (family, number) in FAMILIES
        .iter()
        .flat_map(|family| (0..12).map(move |number| (family, number)))
    {
        let copy = [binary(family, number), noise("tail", number, 4)].concat();
        sandbox.write(&format!("samples/{family}/copy-{number}"), copy);
    }
    assert!(without_copies >= 8 && named() >= 8);
}
