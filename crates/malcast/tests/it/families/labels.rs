use super::corpus::{FAMILIES, assert_guessed, binary, column, filled, listing};
use crate::sandbox::{Run, Sandbox};

fn sizes(run: &Run) -> Vec<(String, String)> {
    run.rows()
        .into_iter()
        .map(|row| (row["family"].clone(), row["samples"].clone()))
        .collect()
}

fn assert_sizes(run: &Run, expected: [usize; 3]) {
    assert_eq!(
        sizes(run),
        FAMILIES
            .map(String::from)
            .into_iter()
            .zip(expected.map(|size| size.to_string()))
            .collect::<Vec<_>>(),
        "{run:?}"
    );
}

#[test]
fn the_layout_of_big_2015_trains_as_it_comes() {
    let sandbox = Sandbox::new();
    let mut labels = String::from("\"Id\",\"Class\"\n\"absent\",1\n");
    for (class, family) in (1..).zip(FAMILIES) {
        for number in 0..6 {
            sandbox.write(
                &format!("big/train/{family}{number}.bytes"),
                listing(&binary(family, number)),
            );
            labels += &format!("\"{family}{number}\",{class}\n");
        }
    }
    sandbox.write("big/train/stray.bytes", listing(&binary("Cedar", 9)));
    sandbox.write("big/trainLabels.csv", labels);
    let run = sandbox.succeed("train big --labels big/trainLabels.csv --preset paper -o model");
    assert!(
        run.stderr
            .contains("labels that match no sample: 1 (absent)"),
        "{run:?}"
    );
    assert!(
        run.stderr.contains("which are skipped: 1 (") && run.stderr.contains("stray"),
        "{run:?}"
    );
    assert_eq!(
        column(
            &sandbox.succeed("classify model big/train/stray.bytes --format csv"),
            "family"
        )["stray.bytes"],
        "3"
    );
}

#[test]
fn labels_join_by_path_name_stem_or_hash_in_any_case() {
    let sandbox = filled("bin", binary);
    // The MD5 and SHA-1 of "abc", from RFC 1321 and FIPS 180-2, and the SHA-256 of "a".
    let mut labels = String::from(
        "id;family\n900150983CD24FB0D6963F7D28E17F72;Alder\nca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb;cedar.\n",
    );
    sandbox.write("samples/one", "abc");
    sandbox.write("samples/two", "a");
    sandbox.write(
        "samples/three",
        "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq",
    );
    labels += "84983e441c3bd26ebaae4aa1f95129e5e54670f1;Birch\n";
    for number in 0..12 {
        labels += &format!(
            "Alder\\Alder-{number}.bin;Alder\nbirch-{number}.BIN;Birch\nCedar-{number};Cedar\n"
        );
    }
    sandbox.write("labels.csv", labels);
    let run =
        sandbox.succeed("train samples --labels labels.csv --preset paper -o model --format csv");
    assert_sizes(&run, [13, 13, 13]);
    assert_eq!(run.stderr, "");
    assert_guessed(&sandbox.succeed("classify model queue --format csv"), 9);
}

#[test]
fn a_sample_with_two_labels_is_left_out_and_named() {
    let sandbox = filled("bin", binary);
    let rows: String = FAMILIES
        .iter()
        .flat_map(|family| (0..12).map(move |number| format!("{family}-{number},{family}\n")))
        .collect();
    sandbox.write("labels.csv", format!("id,family\n{rows}Alder-3,Birch\n"));
    let run =
        sandbox.succeed("train samples --labels labels.csv --preset paper -o model --format csv");
    assert_sizes(&run, [11, 12, 12]);
    assert!(
        run.stderr.contains("Alder-3.bin as Alder and Birch"),
        "{run:?}"
    );
}

#[test]
fn folders_of_no_family_are_left_out_and_a_file_in_two_is_reported() {
    let sandbox = filled("bin", binary);
    sandbox.write("samples/Unknown RAT/one", binary("Elm", 0));
    sandbox.write("samples/loose", binary("Elm", 1));
    sandbox.write("samples/Birch/2024/deep/copy", binary("Alder", 0));
    let run = sandbox.succeed("train samples --preset paper -o model --format csv");
    assert_sizes(&run, [12, 13, 12]);
    assert!(
        run.stderr.contains("which are skipped: 2") && run.stderr.contains("copy as Birch"),
        "{run:?}"
    );
}

#[test]
fn a_name_that_different_files_have_labels_none_of_them() {
    let sandbox = filled("bin", binary);
    sandbox.write("samples/misc/Alder-1.bin", binary("Cedar", 20));
    sandbox.write("samples/misc/Alder-2.bin", binary("Alder", 2));
    let row = |number: usize| format!("{0}-{1}.bin,{0}\n", FAMILIES[number % 3], number / 3);
    sandbox.write(
        "labels.csv",
        format!("id,family\n{}", String::from_iter((0..36).map(row))),
    );
    let run =
        sandbox.succeed("train samples --labels labels.csv --preset paper -o model --format csv");
    assert_sizes(&run, [12, 12, 12]);
    assert!(
        run.stderr.contains("several files have the name"),
        "{run:?}"
    );
}

#[test]
fn what_parts_the_words_of_a_name_makes_no_other_family_but_a_sign_does() {
    let sandbox = Sandbox::new();
    let names = [
        "Cobalt Strike",
        "Cobalt Strike",
        "CobaltStrike",
        "cobalt_strike",
        "-1",
        "1",
        "1-1",
        "11",
    ];
    let rows = names
        .iter()
        .enumerate()
        .map(|(size, name)| format!("{name},{size}\n"));
    sandbox.write(
        "table.csv",
        format!("family,size\n{}", String::from_iter(rows)),
    );
    let summary = sandbox
        .succeed("train table.csv -o model --format json")
        .json();
    let families = summary["families"].as_array().unwrap().iter();
    let found: Vec<_> = families
        .map(|one| one["family"].as_str().unwrap())
        .collect();
    assert_eq!(found, ["-1", "1", "1-1", "11", "Cobalt Strike"]);
}
