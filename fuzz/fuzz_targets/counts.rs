//! A file of counts or of factors.
#![no_main]

use std::io::Cursor;

use malcast_series::{ReadOptions, column_names, read_counts, read_factors};
use malcast_table::{Reader, Table};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = Box::new(Cursor::new(bytes.to_vec()));
    let Ok(table) = Reader::new("counts", file, &column_names()).and_then(Table::read) else {
        return;
    };
    _ = read_factors(&table, None, &mut Vec::new());
    if let Ok(panel) = read_counts(&table, &ReadOptions::default(), &mut Vec::new()) {
        for series in &panel.series {
            assert_eq!(series.counts.len(), panel.periods);
            assert!(series.counts.iter().flatten().all(|count| *count >= 0.0));
        }
    }
});
