//! The times that a file covers, and what they show beside its source's earlier files.

use std::ops::Range;

use malcast_feeds::{CollectionMode, EXPORT_SLACK, Reading, Seconds, Span};
use rusqlite::{Connection, OptionalExtension};

use crate::error::Fault;

pub(super) fn add(connection: &Connection, source: i64, reading: &Reading) -> Result<(), Fault> {
    let mut insert =
        connection.prepare_cached("INSERT OR IGNORE INTO span VALUES (?, ?, ?, ?, ?, ?)")?;
    let spans = match &reading.runs[..] {
        [] => reading.span.as_slice(),
        runs => runs,
    };
    for span in spans {
        for kind in &reading.kinds {
            let gathering = span.gathering as i64;
            insert.execute((
                source,
                *kind as i64,
                span.start,
                span.end,
                gathering,
                reading.is_local,
            ))?;
        }
    }
    Ok(())
}

/// The source's export that began no later than this one, and reaches furthest.
fn previous_export(
    connection: &Connection,
    source: i64,
    span: Span,
) -> Result<Option<Range<Seconds>>, Fault> {
    if span.gathering != CollectionMode::Export {
        return Ok(None);
    }
    let mut select = connection.prepare_cached(
        "SELECT first, last FROM span WHERE source = ? AND first <= ? AND gathering = ?
         ORDER BY last DESC LIMIT 1",
    )?;
    let wanted = (source, span.start, span.gathering as i64);
    let found = select.query_row(wanted, |row| Ok(row.get(0)?..row.get(1)?));
    Ok(found.optional()?)
}

/// The gap that a new export leaves after the source's earlier ones.
pub(super) fn gap_before(
    connection: &Connection,
    source: i64,
    span: Span,
) -> Result<Option<(Seconds, Seconds)>, Fault> {
    let reached = previous_export(connection, source, span)?.map(|before| before.end);
    let gap = reached.filter(|reached| span.start - reached > EXPORT_SLACK);
    Ok(gap.map(|reached| (reached, span.start)))
}

/// The time in which a new export's sightings came late, if the store lacks them.
pub(super) fn late_time(
    connection: &Connection,
    source: i64,
    span: Span,
) -> Result<Option<Range<Seconds>>, Fault> {
    Ok(previous_export(connection, source, span)?.filter(|before| before.end < span.end))
}
