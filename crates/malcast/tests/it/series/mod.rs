//! Forecasts, backtests, diagnostics and alerts.

mod alerts;
mod commands;
mod count_series;
mod exports;
mod files;
mod questions;
mod report;

use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::{Date, date};

use crate::sandbox::Sandbox;

type Record = BTreeMap<String, String>;

/// The Monday so many weeks into 2023.
fn week(index: usize) -> Date {
    date(2023, 1, 2) + (index as i64).weeks()
}

/// Counts that wobble by a tenth around a level, without a pattern.
fn around(level: f64, periods: usize) -> Vec<f64> {
    let wobble = |time: usize| ((time * time * 7919 + level as usize) % 101) as f64 / 500.0 - 0.1;
    (0..periods)
        .map(|time| (level * (1.0 + wobble(time))).round())
        .collect()
}

/// A long weekly file. NaN is an empty cell.
fn long(series: &[(&str, Vec<f64>)]) -> String {
    let mut text = String::from("unique_id,ds,y\n");
    for (name, counts) in series {
        for (index, count) in counts.iter().enumerate() {
            text += &format!("{name},{},{count}\n", week(index)).replace("NaN", "");
        }
    }
    text
}

fn with_counts(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("counts.csv", text);
    sandbox
}

/// The rows of a command on a file of counts.
#[track_caller]
fn rows(text: &str, command: &str) -> Vec<Record> {
    with_counts(text)
        .succeed(&format!("{command} counts.csv --format csv"))
        .rows()
}

/// The first row of a series.
#[track_caller]
fn first<'a>(rows: &'a [Record], series: &str) -> &'a Record {
    rows.iter().find(|row| row["series"] == series).unwrap()
}

fn number(row: &Record, column: &str) -> f64 {
    row[column].parse().unwrap()
}
