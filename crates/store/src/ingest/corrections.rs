//! After a later copy has corrected labels, a table's sightings follow its rows again.

use foldhash::{HashMap, HashSet};
use malcast_feeds::Seconds;
use rusqlite::Connection;

use crate::blocks::blocks_of;
use crate::error::Fault;
use crate::forget::remove_sighting;
use crate::row::{self, COLUMNS, Row};

/// `replaced` has, for each subject's key, the labels that some of its rows have lost.
pub(super) fn apply(
    connection: &Connection,
    source: i64,
    replaced: &HashMap<i64, HashSet<i64>>,
) -> Result<(), Fault> {
    if replaced.is_empty() {
        return Ok(());
    }
    let mut times: HashMap<(i64, i64), Vec<Seconds>> = HashMap::default();
    for block in blocks_of(connection, source)? {
        let events = block.events(connection)?.into_iter();
        for event in events.filter(|event| replaced.contains_key(&event.subject)) {
            let times = times.entry((event.subject, event.label)).or_default();
            times.push(event.seen);
        }
    }
    let mut select = connection.prepare(&format!(
        "WITH first (id) AS (SELECT sighting FROM lookup WHERE key = ?1)
         SELECT {COLUMNS} FROM sighting WHERE source = ?2 AND (
             id IN first OR kin = (SELECT kin FROM sighting WHERE id IN first)
         )"
    ))?;
    let mut subjects: Vec<_> = replaced.iter().collect();
    subjects.sort_unstable_by_key(|(key, _)| **key);
    for (&key, labels) in subjects {
        let rows = select.query_and_then((key, source), Row::read)?;
        let mut rows: Vec<Row> = rows.collect::<Result<_, _>>()?;
        rows.retain(|row| labels.contains(&row.label) && row::key(&row.subject) == key);
        for mut row in rows {
            let Some(times) = times.get(&(key, row.label)) else {
                remove_sighting(connection, &row)?;
                continue;
            };
            let dated = || times.iter().copied().filter(|time| *time != 0);
            (row.seen, row.stated) = (dated().min(), dated().max().unwrap_or(0));
            row.save(connection)?;
        }
    }
    Ok(())
}
