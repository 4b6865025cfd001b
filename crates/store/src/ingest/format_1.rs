//! Format 1 kept a table's rows without a hash in `sighting`, under made-up names. They stay there
//! until another file of that table comes, which has to be matched with them.

use malcast_feeds::{CollectionMode, DAY, Kind};
use rusqlite::Connection;

use crate::Source;
use crate::blocks::{self, StoredEvent};
use crate::error::Fault;
use crate::forget::remove_sighting;
use crate::row::{COLUMNS, Row};

const BLOCK_ROWS: usize = 4096;

/// Whether a source holds a user's table, of either format.
pub(super) fn is_table(connection: &Connection, source: &Source) -> Result<bool, Fault> {
    let mut select =
        connection.prepare_cached("SELECT 1 FROM span WHERE source = ? AND gathering = ?")?;
    Ok(source.has_events || select.exists((source.id, CollectionMode::Table as i64))?)
}

/// Turns such rows of a source into events, if no file but that of `import` has come to it since.
pub(super) fn convert_rows(connection: &Connection, source: i64, import: i64) -> Result<(), Fault> {
    let mut is_due = connection.prepare_cached(
        "SELECT 1 FROM span WHERE source = ?1
         AND NOT EXISTS (SELECT 1 FROM import WHERE source = ?1 AND id != ?2)",
    )?;
    if !is_due.exists((source, import))? {
        return Ok(());
    }
    let mut select = connection.prepare(&format!(
        "SELECT {COLUMNS} FROM sighting WHERE source = ? AND kind = ? AND value NOT NULL
         ORDER BY seen, value, stated DESC, id DESC"
    ))?;
    let rows = select.query_and_then((source, Kind::Sample as i64), Row::read)?;
    let mut rows: Vec<Row> = rows.collect::<Result<_, _>>()?;
    rows.iter()
        .try_for_each(|row| remove_sighting(connection, row))?;
    rows.dedup_by(|row, before| row.subject == before.subject);
    let event = |row: &Row| StoredEvent {
        seen: row.seen.unwrap_or(0),
        label: row.label,
        count: 1,
        subject: 0,
        kind: Kind::Sample,
        is_local: row.seen.unwrap_or(0) % DAY == 0,
        reported: 0,
    };
    let events: Vec<_> = rows.iter().map(event).collect();
    let (first, last) = (
        events.first().map(|one| one.seen),
        events.last().map(|one| one.seen),
    );
    connection.execute(
        "INSERT INTO import SELECT NULL, id, name, '', 0, ?, ? FROM source WHERE id = ?",
        (first, last, source),
    )?;
    let converted = connection.last_insert_rowid();
    (events.chunks(BLOCK_ROWS))
        .try_for_each(|events| blocks::write(connection, converted, events, &[]))
}
