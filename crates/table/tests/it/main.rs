mod columnar;
mod dates;
mod numbers;
mod saving;

use std::io::Cursor;

use malcast_table::{Error, Reader, Table};

fn read(bytes: impl Into<Vec<u8>>) -> Result<Table, Error> {
    let input = Box::new(Cursor::new(bytes.into()));
    Table::read(Reader::new("t.csv", input, &["name", "day", "count"])?)
}

/// The header, then the rows.
fn cells(table: &Table) -> Vec<Vec<&str>> {
    let rows = std::iter::once(&table.header).chain(&table.rows);
    rows.map(|row| row.cells().collect()).collect()
}
