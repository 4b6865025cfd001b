//! The sightings and events behind a count.

use std::collections::BTreeMap;

use malcast_feeds::{Kind, Label, Namer, Seconds, Subject};
use malcast_progress::Progress;
use rusqlite::Connection;

use super::columns::stored_names;
use super::items::{Item, Record};
use super::scan::Scan;
use super::tally::each_counted;
use crate::blocks::blocks_of;
use crate::error::Fault;
use crate::row::{self, COLUMNS, Row};
use crate::{Error, Query, Store, Tally};

/// One sample or indicator at its first sighting, or one row of a log.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Listed {
    /// On the clock of the tally's zone.
    pub time: Seconds,
    pub source: String,
    /// Its strongest hash or its indicator, with the kind.
    pub subject: Option<(Kind, String)>,
    pub family: Option<String>,
    /// The name that its source gave it, as written.
    pub label: Option<String>,
    pub count: u32,
    /// The source's other columns that have a value.
    pub columns: BTreeMap<String, String>,
    /// An index in [`Tally::series`].
    pub series: u32,
}

impl Store {
    /// What a query counts, in order of time, within the series that `choose` marks. The tally has
    /// no counts.
    pub fn list(
        &self,
        query: &Query<'_>,
        namer: &Namer,
        progress: &Progress,
        choose: impl FnOnce(&Tally) -> Vec<bool>,
    ) -> Result<(Tally, Vec<Listed>), Error> {
        self.read(progress, |connection| {
            let mut scan = Scan::new(connection, query, namer, progress)?;
            scan.is_for_listing = true;
            let mut found = Vec::new();
            let tally = each_counted(&scan, query, &mut |item, series, _| {
                found.push((*item, series))
            })?;
            let is_chosen = choose(&tally);
            found.retain(|(_, series)| is_chosen[*series as usize]);
            found.sort_unstable_by_key(|(item, _)| item.record);
            let mut listed = describe(&scan, &found)?;
            listed.sort();
            Ok((tally, listed))
        })
    }
}

/// The items are in the order of their records.
fn describe(scan: &Scan<'_>, found: &[(Item<'_>, u32)]) -> Result<Vec<Listed>, Fault> {
    let (connection, mut listed) = (scan.connection, Vec::with_capacity(found.len()));
    let mut blocks = BTreeMap::new();
    for (_, source) in scan.counted() {
        blocks.extend(
            blocks_of(connection, source.id)?
                .into_iter()
                .map(|block| (block.id, block)),
        );
    }
    let are_of_one_block = |one: &(Item<'_>, u32), next: &(Item<'_>, u32)| matches!((one.0.record, next.0.record), (Record::Event(a, _), Record::Event(b, _)) if a == b);
    for group in found.chunk_by(are_of_one_block) {
        scan.progress.check()?;
        let (mut events, mut cells) = (Vec::new(), Vec::new());
        if let Record::Event(id, _) = group[0].0.record {
            events = blocks[&id].events(connection)?;
            cells.resize(events.len(), BTreeMap::new());
            for column in blocks[&id].columns(connection)? {
                blocks[&id].each_cell(connection, &column, |index, cell| {
                    cells[index].insert(column.name.clone(), cell.to_owned());
                })?;
            }
        }
        for (item, series) in group {
            let (row, label, columns) = match item.record {
                Record::Event(_, index) => {
                    let event = events[index as usize];
                    let condition = "id = (SELECT sighting FROM lookup WHERE key = ?)";
                    let row = find_row(connection, condition, event.subject)?;
                    (row, event.label, std::mem::take(&mut cells[index as usize]))
                }
                Record::Sighting(id) => {
                    let row = find_row(connection, "id = ?", id)?;
                    let row = row.ok_or_else(|| Fault::damaged("a sighting is missing"))?;
                    let (label, columns) = (row.label, feed_columns(connection, &row)?);
                    (Some(row), label, columns)
                }
            };
            listed.push(Listed {
                time: item.seen.unwrap_or_default(),
                source: scan.sources[item.source].name.clone(),
                subject: row.and_then(|row| spelled(row.subject)),
                family: item.family.map(|family| family.name.clone()),
                label: Label::text(&row::read_label(connection, label)?),
                count: item.weight,
                columns,
                series: *series,
            });
        }
    }
    Ok(listed)
}

fn find_row(connection: &Connection, condition: &str, key: i64) -> Result<Option<Row>, Fault> {
    let select = format!("SELECT {COLUMNS} FROM sighting WHERE {condition}");
    let mut select = connection.prepare_cached(&select)?;
    select.query_and_then([key], Row::read)?.next().transpose()
}

fn feed_columns(connection: &Connection, row: &Row) -> Result<BTreeMap<String, String>, Fault> {
    let Some((names, values)) = &row.columns else {
        return Ok(BTreeMap::new());
    };
    let values: Vec<String> = serde_json::from_str(values).map_err(Fault::damaged)?;
    let columns = stored_names(connection, *names)?.into_iter().zip(values);
    Ok(columns.filter(|(_, value)| !value.is_empty()).collect())
}

fn spelled(subject: Subject) -> Option<(Kind, String)> {
    match subject {
        Subject::Hashed(hashes) => Some((Kind::Sample, hashes.to_hex().into_iter().next()?)),
        // Format 1 made up such a name for a row without a hash.
        Subject::Named(Kind::Sample, _) => None,
        Subject::Named(kind, value) => Some((kind, value)),
    }
}
