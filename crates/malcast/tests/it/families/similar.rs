//! `similar`, and what verdicts say of duplicates and of their model.

use super::corpus::{binary, column, filled, noise};

#[test]
fn the_sample_that_shares_most_comes_first_and_then_its_family() {
    let sandbox = filled("bin", binary);
    sandbox.succeed("train samples -o model");
    sandbox.write("near", [binary("Birch", 7), noise("more", 0, 50)].concat());
    let rows = sandbox
        .succeed("similar model near --top 4 --format csv")
        .rows();
    assert_eq!(rows[0]["match"], "Birch/Birch-7.bin");
    assert_eq!(
        Vec::from_iter(rows.iter().map(|it| &it["rank"])),
        ["1", "2", "3", "4"]
    );
    assert!(rows.iter().all(|it| it["family"] == "Birch"));
    let similarities = rows
        .iter()
        .map(|it| it["similarity"].parse::<f32>().unwrap());
    assert!(similarities.rev().is_sorted());

    sandbox.refuse("similar model near --top 0", "from 1 to");
    sandbox.succeed("train samples --preset paper -o paper");
    sandbox.refuse("similar paper near", "no MinHash sketches");
}

#[test]
fn verdicts_mark_duplicates_and_carry_the_identity_that_train_printed() {
    let sandbox = filled("bin", binary);
    let trained = sandbox
        .succeed("train samples -o model --format json")
        .json();
    sandbox.write("queue/copy", binary("Birch", 13));
    let run = sandbox.succeed("classify model queue --format csv");
    let mut duplicates = column(&run, "duplicate_of");
    duplicates.retain(|_, first| !first.is_empty());
    assert_eq!(
        Vec::from_iter(duplicates),
        [("copy".into(), "queue/Birch-13.bin".into())]
    );

    let file = std::fs::read(sandbox.path("model")).unwrap();
    let checksum = format!(
        "{:08x}",
        u32::from_le_bytes(file[12..16].try_into().unwrap())
    );
    assert_eq!(trained["model"], checksum);
    assert!(column(&run, "model").values().all(|it| *it == checksum));
}
