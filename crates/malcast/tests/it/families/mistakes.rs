use std::fs;

use super::corpus::{binary, filled};

#[test]
fn a_missing_or_damaged_model_is_named_with_its_cause() {
    let sandbox = filled("bin", binary);
    sandbox.refuse("classify model queue", "model: no such model file");
    sandbox.refuse("classify queue/Alder-12.bin queue", "not a malcast model");
    sandbox.succeed("train samples --preset paper -o model");
    let whole = fs::read(sandbox.path("model")).unwrap();
    let changed = |at: usize| [&whole[..at], &[whole[at] ^ 2], &whole[at + 1..]].concat();
    for (bytes, cause) in [
        (whole[..5].to_vec(), "cut short"),
        (whole[..900].to_vec(), "cut short"),
        (changed(900), "checksum"),
        (changed(9), "format version 514"),
    ] {
        sandbox.write("model", bytes);
        sandbox.refuse("inspect model", cause);
    }
}

#[test]
fn samples_that_cannot_train_a_model_are_refused_and_none_appears() {
    let sandbox = filled("bin", binary);
    sandbox.write("single/Alder/one", binary("Alder", 0));
    sandbox.write("labels.csv", "id,family\nelsewhere,Alder\nnowhere,Birch\n");
    sandbox.refuse("train single -o model", "only one family, Alder");
    sandbox.refuse("train queue -o model", "make a folder for each family");
    sandbox.refuse(
        "train samples --labels labels.csv -o model",
        "no label matches",
    );
    sandbox.refuse("train absent -o model", "absent: no such file");
    sandbox.refuse("train samples -n 9 -o model", "1 to 8");
    sandbox.refuse("train samples -o absent/model", "folder does not exist");
    sandbox.refuse(
        "train samples --labels labels.csv -o labels.csv",
        "one of the inputs",
    );
    assert!(!sandbox.path("model").exists());
}

#[test]
fn a_listing_that_is_none_is_named_and_the_rest_goes_on() {
    let sandbox = filled("bin", binary);
    sandbox.write("samples/Alder/prose.bytes", "This is no listing.\n");
    let training = sandbox.run("train samples --preset paper -o model");
    let queue = sandbox.run("classify model samples/Alder absent --format csv");
    for run in [&training, &queue] {
        assert!(
            run.status == 1
                && run
                    .stderr
                    .contains("prose.bytes: cannot be read as a hex listing"),
            "{run:?}"
        );
    }
    assert!(queue.stderr.contains("absent: no such file"));
    assert_eq!(queue.rows().len(), 12);
}
