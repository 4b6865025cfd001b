use malcast_table::guard_formula;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{cells, read};

const CLEAN: &str = "name,day,count\nCafé,2024-01-01,12\n#tag,2024-01-08,3\n";
const EXPECTED: [[&str; 3]; 3] = [
    ["name", "day", "count"],
    ["Café", "2024-01-01", "12"],
    ["#tag", "2024-01-08", "3"],
];

#[test]
fn every_way_of_saving_gives_the_same_cells() {
    let utf16 = format!("\u{feff}{CLEAN}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let windows = encoding_rs::WINDOWS_1252.encode(CLEAN).0.into_owned();
    let texts = [
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\r\n\r\n"),
        CLEAN.replace('é', "e\u{301}"),
        format!("\u{feff}{CLEAN}"),
        format!("sep=,\nCounts, by name,\nExported:,2024-02-01,\n,,\n{CLEAN},,\nTotal,,15"),
        format!("```csv\n{CLEAN}```\n"),
        format!("####\n# A feed, of sorts #\n# {CLEAN}# Number of entries: 2"),
        format!("{CLEAN}name,day,count\n"),
    ];
    for bytes in texts
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16, windows])
    {
        let shown = String::from_utf8_lossy(&bytes).into_owned();
        assert_eq!(cells(&read(bytes).unwrap()), EXPECTED, "{shown}");
    }
}

#[test]
fn a_workbook_gives_the_cells_of_its_table_sheet() {
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet().write(0, 0, "Read me").unwrap();
    let sheet = book.add_worksheet();
    let as_date = rust_xlsxwriter::Format::new().set_num_format("dd/mm/yyyy");
    sheet
        .write(0, 0, "A title")
        .unwrap()
        .write_row(2, 0, EXPECTED[0])
        .unwrap();
    for (row, name, serial, count) in [(3, "Café", 45292, 12), (4, "#tag", 45299, 3)] {
        sheet
            .write(row, 0, name)
            .unwrap()
            .write(row, 2, count)
            .unwrap();
        sheet.write_with_format(row, 1, serial, &as_date).unwrap();
    }
    assert_eq!(
        cells(&read(book.save_to_buffer().unwrap()).unwrap()),
        EXPECTED
    );
}

#[test]
fn a_first_accent_far_down_is_decoded() {
    let text = format!("name,count\n{}Café,1\n", "plain,1\n".repeat(50_000));
    for bytes in [
        encoding_rs::WINDOWS_1252.encode(&text).0.into_owned(),
        text.clone().into(),
    ] {
        assert_eq!(read(bytes).unwrap().rows[50_000].get(0), "Café");
    }
}

#[test]
fn a_byte_that_is_not_utf_8_is_named_where_it_comes_too_late_to_decide_the_encoding() {
    let mut bytes =
        format!("name,count\n{}", ("a".repeat(1 << 20) + ",1\n").repeat(17)).into_bytes();
    bytes.extend(b"Caf\xe9,1\n");
    let error = read(bytes).unwrap_err().to_string();
    assert!(error.contains("line 19: this is not UTF-8"), "{error}");
}

#[test]
fn a_quote_after_a_space_still_protects_commas() {
    let table = read("# \"name\",\"count\"\n\"a,b\", \"1,2\"\n").unwrap();
    assert_eq!(cells(&table), [["name", "count"], ["a,b", "1,2"]]);
}

#[test]
fn a_header_of_unknown_names_is_found_under_a_title() {
    let table = read("Report\n\nwhen,a,b\n2024-01-01,1,2\ncount,3,4\n").unwrap();
    assert_eq!(cells(&table)[0], ["when", "a", "b"]);
}

#[test]
fn broken_tables_are_refused_with_place_and_cause() {
    for (text, cause) in [
        ("", "is empty"),
        ("name,count\na,1\n\"b,2\nc,3\n", "line 3: a quote opens"),
        ("name,count\na,1\nb,1,234\n", "line 3: 3 cells under 2"),
        ("n\0a\0m\0e\0", "UTF-16"),
        ("PK\x03\x04 and no more", "workbook"),
        ("SQLite format 3\0 and more", "a database"),
        ("MALCAST\x1a and more", "a model"),
        (&"a\x01,\x12\n".repeat(9), "not text"),
        (&("a title\n".repeat(64) + "name,count\n"), "first 64 rows"),
        (
            &format!("name\na{}", ",".repeat(3_000_000)),
            "line 2: the row is over the limit of 3000000 columns",
        ),
    ] {
        let error = read(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_header_longer_than_the_text_that_shows_the_delimiter_is_read() {
    const COLUMNS: usize = 40_000;
    let names: String = (0..COLUMNS).map(|at| format!("\"é{at}\";")).collect();
    let row = "0,5;".repeat(COLUMNS);
    let table = read(format!("A title\n{names}name\n{row}a\n{row}b\n")).unwrap();
    assert_eq!(table.column(&["name"]), Some(COLUMNS));
    assert_eq!(table.rows[1].get(COLUMNS), "b");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_the_csv_crate_writes_reads_back(rows in prop::collection::vec(prop::array::uniform2("[a=',;\"é-]([a ,;\"\n\t=']{0,6}z)?"), 1..8)) {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(["name", "count"]).unwrap();
        for row in &rows {
            writer.write_record(row.iter().map(|cell| guard_formula(cell).into_owned())).unwrap();
        }
        let table = read(writer.into_inner().unwrap()).unwrap();
        prop_assert_eq!(&cells(&table)[1..], &rows[..]);
    }

    #[test]
    fn no_bytes_make_the_reader_panic(bytes in prop::collection::vec(prop::sample::select(b"a1,;\"\r\n #\xe9\xff\xfe\0".to_vec()), 0..60)) {
        if let Ok(table) = read(bytes) {
            prop_assert!(table.rows.iter().all(|row| row.line() > table.header.line()));
        }
    }
}
