use super::corpus::{FAMILIES, assert_guessed, column};
use crate::sandbox::Sandbox;

fn trained() -> Sandbox {
    let sandbox = Sandbox::new();
    let row = |row: usize| {
        let family = row % 3;
        format!(
            "r{row},{},2024-01-{:02},{},{},{}\n",
            FAMILIES[family],
            1 + row / 3,
            100 * family + row,
            u8::from(family == 1),
            row % 7
        )
    };
    sandbox.write(
        "table.csv",
        format!(
            "id,family,first_seen,size,signed,noise\n{}",
            (0..60).map(row).collect::<String>()
        ),
    );
    let summary = sandbox
        .succeed("train table.csv -o model --format json")
        .json();
    assert_eq!(summary["views"][0]["columns"], 3, "the date is no feature");
    sandbox
}

#[test]
fn columns_are_matched_by_name() {
    let sandbox = trained();
    sandbox.write(
        "new.csv",
        "Noise;extra;SIGNED;id;size\n1;5;0;Alder;30\n2;5;1;Birch;130\n3;5;0;Cedar;230\n",
    );
    let run = sandbox.succeed("classify model new.csv --format csv");
    assert_guessed(&run, 3);
    assert_eq!(run.stderr, "");
}

#[test]
fn missing_columns_are_named_and_a_table_without_any_is_refused() {
    let sandbox = trained();
    sandbox.write("some.csv", "id,size,signed\nBirch,130,1\n");
    assert!(
        sandbox
            .succeed("classify model some.csv")
            .stderr
            .contains("1 (noise)")
    );
    sandbox.write("other.csv", "id,height\nx,1\n");
    sandbox.refuse("classify model other.csv", "none of the model's columns");
}

#[test]
fn a_row_far_outside_the_training_rows_is_unknown() {
    let sandbox = trained();
    sandbox.write(
        "new.csv",
        "id,size,signed,noise\nnear,230,0,3\nfar,230000,0,3\n",
    );
    let families = column(
        &sandbox.succeed("classify model new.csv --format csv"),
        "family",
    );
    assert_eq!([&families["near"], &families["far"]], ["Cedar", "unknown"]);
}

#[test]
fn a_second_column_of_labels_is_no_feature_in_any_format() {
    let sandbox = Sandbox::new();
    let rows: String = (0..20)
        .map(|row| format!("{row},{},{}\n", row % 2, FAMILIES[row % 2]))
        .collect();
    let attributes = "@attribute size real\n@attribute label real\n@attribute family {Alder,Birch}";
    sandbox.write(
        "t.arff",
        format!("@relation t\n{attributes}\n@data\n{rows}"),
    );
    sandbox.write("t.csv", format!("size,family_id,family\n{rows}"));
    for table in ["t.arff", "t.csv"] {
        let run = sandbox.succeed(&format!("train {table} -o model --format json"));
        assert_eq!(run.json()["views"][0]["columns"], 1, "{table}");
        assert!(run.stderr.contains("not used as features: 1"), "{run:?}");
    }
}
