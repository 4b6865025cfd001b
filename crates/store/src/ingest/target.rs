//! The source that a file goes to.

use malcast_feeds::{Batch, CollectionMode, beside_feed};
use rusqlite::{Connection, OptionalExtension};

use crate::error::Fault;

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub import: i64,
    pub source: i64,
    /// Whether the source had rows before.
    pub is_known: bool,
}

/// Finds or makes the source of a file, and begins its import.
pub(super) fn find_target(connection: &Connection, batch: &Batch) -> Result<Target, Fault> {
    let find = |select: &str, name: &str| -> Result<Option<i64>, Fault> {
        Ok(connection
            .query_row(select, [name], |row| row.get(0))
            .optional()?)
    };
    let feeds = format!(
        "SELECT id FROM source WHERE name = ? AND id IN (SELECT source FROM span WHERE gathering != {})",
        CollectionMode::Table as i64
    );
    let name = match batch.is_named_by_file && find(&feeds, &batch.source)?.is_some() {
        true => beside_feed(&batch.source),
        false => batch.source.clone(),
    };
    let mut known = find("SELECT id FROM source WHERE name = ?", &name)?;
    if batch.is_named_by_file && known.is_none() {
        // An earlier file of this name may have joined another source.
        known = find("SELECT source FROM import WHERE name = ?", &name)?;
    }
    let source = match known {
        Some(source) => source,
        None => {
            let insert = "INSERT INTO source (name, given) VALUES (?, nullif(?, 0))";
            connection.execute(insert, (&name, !batch.is_named_by_file))?;
            connection.last_insert_rowid()
        }
    };
    connection.execute(
        "INSERT INTO import VALUES (NULL, ?, ?, '', unixepoch(), NULL, NULL)",
        (source, &name),
    )?;
    Ok(Target {
        import: connection.last_insert_rowid(),
        source,
        is_known: known.is_some(),
    })
}
