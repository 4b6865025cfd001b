mod periods;
mod sums;

use std::io::Cursor;

use malcast_forecast::{Frequency, Panel};
use malcast_series::{ReadOptions, column_names, read_counts};
use malcast_table::{Reader, Table};

fn try_read(text: &str, every: Option<Frequency>) -> Result<Panel, String> {
    let reader = Reader::new(
        "counts.csv",
        Box::new(Cursor::new(text.to_owned())),
        &column_names(),
    );
    let options = ReadOptions {
        every,
        ..ReadOptions::default()
    };
    let table = reader.and_then(Table::read).unwrap();
    read_counts(&table, &options, &mut Vec::new()).map_err(|error| error.to_string())
}

#[track_caller]
fn read(text: &str) -> Panel {
    try_read(text, None).unwrap()
}

#[track_caller]
fn assert_refused(text: &str, every: Option<Frequency>, cause: &str) {
    let error = try_read(text, every).unwrap_err();
    assert!(error.contains(cause), "{error}");
}

/// The first series' counts; NaN is missing.
fn counts(panel: &Panel) -> String {
    let counts = panel.series[0]
        .counts
        .iter()
        .map(|count| count.unwrap_or(f64::NAN).to_string());
    counts.collect::<Vec<_>>().join(" ")
}
