//! Aligned text for people.

use std::borrow::Cow;
use std::io::{self, Write};

use comfy_table::{CellAlignment, presets};

use super::{Cell, Table};

/// Whether a character would steer a terminal or reverse the text around it.
pub fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out the characters that would steer a terminal or reverse the text around them.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(steers) {
        return Cow::Borrowed(text);
    }
    let spell = |c: char| {
        if steers(c) {
            c.escape_default().to_string()
        } else {
            c.to_string()
        }
    };
    Cow::Owned(text.chars().map(spell).collect())
}

/// Writes the tables with their titles and notes, an empty line between them.
pub fn write_tables(out: &mut dyn Write, tables: &[Table]) -> io::Result<()> {
    for (index, table) in tables.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        if !table.title.is_empty() {
            writeln!(out, "{}", printable(&table.title))?;
        }
        if !table.columns.is_empty() {
            for line in grid(table).lines() {
                writeln!(out, "{}", line.trim_end())?;
            }
        }
        for note in &table.notes {
            writeln!(out, "{}", printable(note))?;
        }
    }
    Ok(())
}

fn grid(table: &Table) -> comfy_table::Table {
    let mut grid = comfy_table::Table::new();
    grid.load_style(presets::NOTHING);
    grid.set_header(table.columns.iter().map(|name| printable(name)));
    let cells = |column: usize| table.rows.iter().filter_map(move |row| row.get(column));
    let decimals: Vec<_> = (0..table.columns.len())
        .map(|column| decimals(cells(column)))
        .collect();
    for row in &table.rows {
        grid.add_row(
            row.iter()
                .zip(&decimals)
                .map(|(cell, &decimals)| show(cell, decimals)),
        );
    }
    for (index, column) in grid.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if cells(index)
            .any(|cell| matches!(cell, Cell::Whole(_) | Cell::Number(_) | Cell::Figure(_)))
        {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    grid
}

/// One number of decimals for a column, so that its points line up.
fn decimals<'a>(cells: impl Iterator<Item = &'a Cell>) -> usize {
    let fractions = cells.filter_map(|cell| match cell {
        Cell::Number(number) if number.fract() != 0.0 => Some(number.abs()),
        _ => None,
    });
    match fractions.reduce(f64::max) {
        None => 0,
        Some(100.0..) => 1,
        Some(10.0..) => 2,
        Some(_) => 3,
    }
}

fn show(cell: &Cell, decimals: usize) -> String {
    match cell {
        Cell::Empty => String::new(),
        Cell::Flag(flag) => if *flag { "yes" } else { "no" }.to_owned(),
        Cell::Whole(whole) => whole.to_string(),
        Cell::Number(number) => format!("{number:.decimals$}"),
        Cell::Text(text) | Cell::Figure(text) => printable(text).into_owned(),
        Cell::Date(date) => date.to_string(),
    }
}
