//! LIBSVM tables of features.
#![no_main]

use std::io::Cursor;

use malcast_families::tables::FeatureFormat;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let input = Box::new(Cursor::new(data.to_vec()));
    if let Ok(table) = FeatureFormat::Libsvm.read("input", input, &Default::default()) {
        for column in &table.columns {
            assert_eq!(column.values.len(), table.ids.len());
        }
    }
});
