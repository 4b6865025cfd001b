use std::io::Cursor;

use malcast_table::{Error, Reader, Table};

use super::FeatureFormat::{Arff, Csv, Libsvm};
use super::*;

fn options() -> TableOptions {
    TableOptions {
        dates: Dates::Read(None),
        ..TableOptions::default()
    }
}

fn features(format: FeatureFormat, text: impl Into<Vec<u8>>) -> Result<FeatureTable, Error> {
    format.read("t", Box::new(Cursor::new(text.into())), &options())
}

fn labels(text: &'static str) -> Result<Vec<Label>, LabelsError> {
    let reader = Reader::new("t", Box::new(text.as_bytes()), &options().expected())?;
    Ok(labels::labels_of(Table::read(reader)?, &options())?.0)
}

/// Each column as text, since NaN equals nothing.
fn shown(table: &FeatureTable) -> Vec<String> {
    let show = |column: &FeatureColumn| format!("{} {:?}", column.name, column.values);
    table.columns.iter().map(show).collect()
}

#[test]
fn a_label_has_every_key_of_its_row_and_no_pseudo_family() {
    let read = labels("Samples of May\n\nMD5;File Name;Family;First seen\nab;a.exe;Emotet;31.01.2024\ncd;;Unknown RAT;\n").unwrap();
    assert_eq!(read[0].keys, ["a.exe", "ab"]);
    assert_eq!(
        read[0].first_seen.unwrap().to_string(),
        "2024-01-31T00:00:00Z"
    );
    assert_eq!((read[1].keys.len(), &read[1].family), (1, &None));
}

#[test]
fn two_columns_without_a_header_lose_no_row() {
    let read = labels("a.exe,Emotet\nb.exe,3.0\n").unwrap();
    let families: Vec<_> = read.iter().map(|label| label.family.as_deref()).collect();
    assert_eq!(families, [Some("Emotet"), Some("3")]);
}

#[test]
fn labels_without_families_are_refused_with_the_columns_found() {
    let error = labels("id,colour,size\na,red,1\n").unwrap_err().to_string();
    assert!(
        error.contains("families") && error.contains("colour"),
        "{error}"
    );
}

#[test]
fn dates_indexes_and_text_are_never_features() {
    let text = ",id,family,first_seen,note,size,signed\n0,a,X,20240131,hi,1.5,TRUE\n1,b,Y,20240201,ho,,FALSE\n";
    let table = features(Csv, text).unwrap();
    assert_eq!(shown(&table), ["size [1.5, NaN]", "signed [1.0, 0.0]"]);
    assert_eq!(table.ignored, ["note"]);
}

#[test]
fn a_slip_among_numbers_names_its_line() {
    let error = features(Csv, "id,family,size\na,X,1\nb,X,2\nc,Y,about 3\n").unwrap_err();
    assert!(error.to_string().contains("line 4: `about 3`"), "{error}");
}

#[test]
fn sparse_and_dense_arff_rows_mean_the_same() {
    let header = "% note\n@RELATION r\n@attribute 'a b' real\n@attribute sky {sun, 'rain, hail'}\n@attribute kind {X,Y}\n@data\n";
    let dense = features(
        Arff,
        format!("{header}0,sun,X\n?, 'rain, hail', Y, {{2}}\n"),
    )
    .unwrap();
    let sparse = features(
        Arff,
        format!("{header}{{}}\n{{0 ?, 1 \"rain, hail\", 2 Y}}\n"),
    )
    .unwrap();
    for table in [dense, sparse] {
        assert_eq!(
            shown(&table),
            [
                "a b [0.0, NaN]",
                "sky=sun [1.0, 0.0]",
                "sky=rain, hail [0.0, 1.0]"
            ]
        );
        assert_eq!(table.families, [Some("X".into()), Some("Y".into())]);
    }
}

#[test]
fn written_tables_read_back_whatever_the_names() {
    let heading = |name: &str, boolean| Heading {
        name: name.into(),
        boolean,
    };
    let columns = [heading("it's \"a\", b", true), heading("=1+1", false)];
    let families = ["=cmd|x".to_owned(), "a'b\\ {c}%".to_owned()];
    let rows = [
        FeatureRow {
            id: "-x, y",
            family: Some(&families[0]),
            values: vec![1.0, -0.25],
        },
        FeatureRow {
            id: "two\nlines",
            family: Some(&families[1]),
            values: vec![0.0, f32::NAN],
        },
    ];
    for format in [Csv, Arff, Libsvm] {
        let (mut text, layout) = (
            Vec::new(),
            Layout {
                columns: &columns,
                families: &families,
                is_chosen: false,
            },
        );
        format
            .write(&mut text, layout, &mut rows.iter().cloned())
            .unwrap();
        let table = features(format, text).unwrap();
        if format == Libsvm {
            assert_eq!(shown(&table), ["1 [1.0, 0.0]", "2 [-0.25, 0.0]"]);
            assert_eq!(table.families, [Some("1".into()), Some("2".into())]);
        } else {
            assert_eq!(
                shown(&table),
                ["it's \"a\", b [1.0, 0.0]", "=1+1 [-0.25, NaN]"]
            );
            assert_eq!(table.ids, ["-x, y", "two\nlines"]);
            assert_eq!(table.families, families.clone().map(Some));
        }
    }
}

#[test]
fn a_file_of_another_format_is_refused_by_name() {
    for (format, name) in [(Arff, "not ARFF"), (Libsvm, "not LIBSVM")] {
        let error = features(format, "id family size\n")
            .unwrap_err()
            .to_string();
        assert!(error.contains(name), "{error}");
    }
}

/// Ten thousand rows, each with a column of its own, and two columns that many rows share.
fn wide_libsvm() -> String {
    let row = |row| format!("{} {}:{row} {}:1\n", row % 3 + 1, row % 2 + 1, row + 10);
    (0..10_000).map(row).collect()
}

#[test]
fn a_wide_sparse_table_keeps_its_fullest_columns() {
    let table = features(Libsvm, wide_libsvm()).unwrap();
    let names = Vec::from_iter(table.columns.iter().map(|column| &*column.name));
    assert_eq!((names, table.rare_columns), (vec!["1", "2"], 10_000));
    assert_eq!(table.columns[0].values.to_vec()[9997..], [0.0, 9998.0, 0.0]);
}

#[test]
fn a_wide_sparse_table_keeps_the_columns_of_a_model_however_rare() {
    let mut options = options();
    options.features.insert("15".to_owned());
    let table = Libsvm
        .read("t", Box::new(Cursor::new(wide_libsvm())), &options)
        .unwrap();
    assert_eq!((table.columns.len(), table.rare_columns), (1, 0));
    assert_eq!(table.columns[0].values.to_vec()[4..7], [0.0, 1.0, 0.0]);
}

#[test]
fn a_sparse_arff_past_the_limit_is_refused_before_it_is_laid_out() {
    let attributes = (0..40_000).map(|column| format!("@attribute a{column} real\n"));
    let rows = (0..40_000).map(|row| format!("{{{row} 1}}\n"));
    let text: String = attributes
        .chain(["@data\n".to_owned()])
        .chain(rows)
        .collect();
    assert!(
        features(Arff, text)
            .unwrap_err()
            .to_string()
            .contains("over the limit")
    );
}
