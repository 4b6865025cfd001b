//! EMBER's lines of raw features, and NumPy's arrays: `y`, and then `X`.
#![no_main]

use std::io::Cursor;

use malcast_families::tables::{Dates, FeatureFormat, Label, TableOptions, read_arrays};
use malcast_source::Stream;

const NUMPY: &[u8] = b"\x93NUMPY";

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let stream = |bytes: &[u8]| Stream {
        name: "input".to_owned(),
        reader: Box::new(Cursor::new(bytes.to_vec())),
    };
    let table = match data.windows(NUMPY.len()).rposition(|start| start == NUMPY) {
        Some(start) => {
            let (arrays, labels) = ([&data[start..], data].map(stream), vec![Label::default()]);
            read_arrays("input", arrays, labels, &|_| true, &Default::default())
        }
        None => {
            let options = TableOptions {
                dates: Dates::Read(None),
                ..TableOptions::default()
            };
            FeatureFormat::Csv.read("input", stream(data).reader, &options)
        }
    };
    if let Ok(table) = table {
        for column in &table.columns {
            assert_eq!(column.values.len(), table.ids.len());
        }
    }
});
