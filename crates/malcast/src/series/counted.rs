//! Results that come from sightings or events say which of them they count.

use crate::Table;

/// The table for programs, with a last column `counted`.
pub(super) fn with_column(mut table: Table, counted: Option<&String>) -> Table {
    if let Some(counted) = counted {
        table.columns.push("counted".into());
        table
            .rows
            .iter_mut()
            .for_each(|row| row.push(counted.into()));
    }
    table
}

/// The tables for people, with a note under the first.
pub(super) fn with_note(mut tables: Vec<Table>, counted: Option<&String>) -> Vec<Table> {
    if let Some((table, counted)) = tables.first_mut().zip(counted) {
        table.notes.push(format!("The series count {counted}."));
    }
    tables
}
