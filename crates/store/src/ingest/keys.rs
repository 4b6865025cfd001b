//! Rows that have the same value in the column of `--key-column` are one event.

use foldhash::HashMap;
use malcast_feeds::{ColumnRole, Seconds};
use rusqlite::Connection;
use xxhash_rust::xxh3::xxh3_128;

use super::copies::Merged;
use crate::blocks::{Edit, Edits, StoredEvent, blocks_of};
use crate::error::Fault;

/// The latest row so far of one key.
#[derive(Clone, Copy)]
struct Latest {
    /// How far its file reaches, its import and its time: the greatest is the latest.
    rank: (Seconds, i64, Seconds),
    block: usize,
    index: usize,
    event: StoredEvent,
    first_seen: Seconds,
}

/// Keeps the latest row of each key in the source, at the time of its earliest.
pub(super) fn keep_one_row_each(
    connection: &Connection,
    import: i64,
    merged: &mut Merged,
) -> Result<(), Fault> {
    let blocks = blocks_of(connection, merged.source)?;
    let (mut keys, mut edits) = (HashMap::<u128, Latest>::default(), Edits::default());
    for (number, block) in blocks.iter().enumerate() {
        let mut columns = block.columns(connection)?;
        columns.retain(|column| column.role == ColumnRole::Key as i64);
        let Some(column) = columns.first() else {
            continue;
        };
        let select = "SELECT last FROM import WHERE id = ?";
        let reach = connection.query_row(select, [block.import], |row| row.get(0))?;
        let events = block.events(connection)?;
        block.each_cell(connection, column, |index, key| {
            let event = events[index];
            let mut row = Latest {
                rank: (reach, block.import, event.seen),
                block: number,
                index,
                event,
                first_seen: event.seen,
            };
            let latest = keys.entry(xxh3_128(key.as_bytes())).or_insert(row);
            if (latest.block, latest.index) == (number, index) {
                return;
            }
            let differs = (event.label, event.count) != (latest.event.label, latest.event.count);
            let is_change = differs && row.rank >= latest.rank && latest.rank.1 != import;
            if row.rank >= latest.rank {
                std::mem::swap(latest, &mut row);
            }
            if row.first_seen != 0 && (row.first_seen < latest.first_seen || latest.first_seen == 0)
            {
                latest.first_seen = row.first_seen;
            }
            edits.add(&blocks[row.block], row.index, Edit::Remove);
            *(if is_change {
                &mut merged.updated
            } else {
                &mut merged.known
            }) += 1;
        })?;
    }
    for row in keys.values().filter(|row| row.first_seen != row.event.seen) {
        let event = StoredEvent {
            seen: row.first_seen,
            ..row.event
        };
        edits.add(&blocks[row.block], row.index, Edit::Replace(event));
    }
    edits.apply(connection)
}
