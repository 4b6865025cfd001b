//! CSV and JSON lines.

use std::fmt::Write as _;
use std::io::{self, Write};

use malcast_table::guard_formula;
use serde::Serializer;

use super::{Cell, Table};

/// Writes CSV in which no text is a formula to a spreadsheet.
pub fn write_csv(out: &mut dyn Write, table: &Table) -> io::Result<()> {
    write_records(out, Some(&table.columns), table)
}

/// As [`write_csv`] without the header, to continue a table.
pub fn write_csv_rows(out: &mut dyn Write, table: &Table) -> io::Result<()> {
    write_records(out, None, table)
}

fn write_records(out: &mut dyn Write, header: Option<&[String]>, table: &Table) -> io::Result<()> {
    // Spreadsheets of some locales split at semicolons and tabs, after which a formula could start.
    let splits = |cell: &Cell| matches!(cell, Cell::Text(text) if text.contains([';', '\t']));
    let style = match table.rows.iter().flatten().any(splits) {
        true => csv::QuoteStyle::NonNumeric,
        false => csv::QuoteStyle::Necessary,
    };
    let mut writer = csv::WriterBuilder::new()
        .quote_style(style)
        .from_writer(out);
    if let Some(names) = header {
        let names = names.iter().map(|name| guard_formula(name).into_owned());
        writer.write_record(names).map_err(into_io)?;
    }
    let mut field = String::new();
    for row in &table.rows {
        for cell in row {
            field.clear();
            match cell {
                Cell::Empty => Ok(()),
                Cell::Flag(flag) => write!(field, "{flag}"),
                Cell::Whole(whole) => write!(field, "{whole}"),
                Cell::Number(number) if *number != 0.0 && number.abs() < 1e-6 => {
                    write!(field, "{number:e}")
                }
                Cell::Number(number) => write!(field, "{}", number + 0.0),
                Cell::Date(date) => write!(field, "{date}"),
                Cell::Text(text) | Cell::Figure(text) => field.write_str(&guard_formula(text)),
            }
            .map_err(io::Error::other)?;
            writer.write_field(&field).map_err(into_io)?;
        }
        writer.write_record(None::<&[u8]>).map_err(into_io)?;
    }
    writer.flush()
}

/// Keeps the kind of an I/O error, which tells a closed pipe.
fn into_io(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// Writes each row as a JSON object on a line of its own.
pub fn write_json_lines(out: &mut dyn Write, table: &Table) -> io::Result<()> {
    for row in &table.rows {
        serde_json::Serializer::new(&mut *out).collect_map(table.columns.iter().zip(row))?;
        writeln!(out)?;
    }
    Ok(())
}
