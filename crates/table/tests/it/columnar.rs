//! Parquet files and frames give the cells that a file of text would.

use std::io::Cursor;
use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::*;
use malcast_table::{Frame, Reader, Table};
use parquet::arrow::ArrowWriter;

fn batch() -> RecordBatch {
    let hour = 3_600;
    let tokyo = |seconds: [i64; 2]| {
        TimestampSecondArray::from(seconds.to_vec()).with_timezone("Asia/Tokyo")
    };
    let host: ArrayRef = Arc::new(StringArray::from(vec![" pc-1 ", "Ünï"]));
    let tags = [Some(vec![Some(1), Some(2)]), None];
    let columns: [(_, ArrayRef); 8] = [
        ("day", Arc::new(tokyo([15 * hour, 39 * hour]))),
        ("time", Arc::new(tokyo([15 * hour, 16 * hour]))),
        ("size", Arc::new(Float64Array::from(vec![f64::NAN, 1234.5]))),
        (
            "signed",
            Arc::new(BooleanArray::from(vec![Some(true), None])),
        ),
        (
            "md5",
            Arc::new(BinaryArray::from(vec![&[0, 0xff][..], b"00ff"])),
        ),
        (
            "family",
            Arc::new(DictionaryArray::<Int32Type>::from_iter([
                None,
                Some("Alder"),
            ])),
        ),
        (
            "host",
            Arc::new(StructArray::try_from(vec![("name", host)]).unwrap()),
        ),
        (
            "ports",
            Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(tags)),
        ),
    ];
    RecordBatch::try_from_iter(columns).unwrap()
}

const CELLS: [&str; 3] = [
    "day|time|size|signed|md5|family|host.name|ports",
    "1970-01-02|1970-01-02T00:00:00+09||1|00ff||pc-1|1, 2",
    "1970-01-03|1970-01-02T01:00:00+09|1234.5||00ff|Alder|Ünï|",
];

fn parquet() -> Vec<u8> {
    let mut writer = ArrowWriter::try_new(Vec::new(), batch().schema(), None).unwrap();
    writer.write(&batch()).unwrap();
    writer.into_inner().unwrap()
}

fn read(bytes: Vec<u8>) -> Result<Table, malcast_table::Error> {
    Table::read(Reader::new("t.parquet", Box::new(Cursor::new(bytes)), &[])?)
}

fn cells(table: &Table) -> Vec<String> {
    let rows = [&table.header].into_iter().chain(&table.rows);
    rows.map(|row| Vec::from_iter(row.cells()).join("|"))
        .collect()
}

#[test]
fn each_type_is_spelled_as_a_file_would_have_it() {
    let frame = Frame::new("spelled", batch());
    let table = Table::open(frame.path().as_ref(), &[]).unwrap();
    assert_eq!(cells(&table), CELLS);
    assert_eq!(cells(&read(parquet()).unwrap()), CELLS);
    let second = |date: &Option<malcast_table::Moment>| date.unwrap().timestamp().as_second();
    let times = Vec::from_iter(table.dates(1, None).unwrap().iter().map(second));
    assert_eq!(times, [15 * 3_600, 16 * 3_600]);
}

#[test]
fn frames_of_one_name_stay_apart_and_last_as_long_as_they_live() {
    let (whole, first) = (
        Frame::new("twins", batch()),
        Frame::new("twins", batch().slice(0, 1)),
    );
    let rows = |path: &str| {
        Table::open(path.as_ref(), &[])
            .map(|table| table.rows.len())
            .ok()
    };
    assert_eq!((rows(whole.path()), rows(first.path())), (Some(2), Some(1)));
    let path = whole.path().to_owned();
    drop(whole);
    assert_eq!(rows(&path), None);
}

#[test]
fn a_damaged_parquet_file_is_read_or_refused_by_name() {
    let whole = parquet();
    let cut = read(whole[..whole.len() - 9].to_vec()).unwrap_err();
    assert!(cut.to_string().contains("cut short"), "{cut}");
    for (place, change) in (4..whole.len()).flat_map(|place| [(place, 1), (place, 0x7f)]) {
        let mut bytes = whole.clone();
        bytes[place] ^= change;
        if let Err(error) = read(bytes) {
            assert!(error.to_string().starts_with("t.parquet"), "{error}");
        }
    }
}
