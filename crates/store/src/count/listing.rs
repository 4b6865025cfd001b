//! The sightings and events behind a count.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use malcast_feeds::{Kind, Label, Namer, Seconds, Subject};
use malcast_progress::Progress;
use rusqlite::Connection;
use serde::{Serialize, Serializer};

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
    pub columns: OwnCells,
    /// An index in [`Tally::series`].
    pub series: u32,
}

/// A row's cells in its source's own columns, in the order of their names. It is a map in JSON, but
/// far smaller than one in memory.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct OwnCells {
    /// Each column's name, and where its cell ends in `text`.
    ends: Box<[(Arc<str>, usize)]>,
    text: Box<str>,
}

impl OwnCells {
    fn new(cells: BTreeMap<Arc<str>, String>) -> Self {
        let mut text = String::with_capacity(cells.values().map(String::len).sum());
        let append = |(name, cell): (_, String)| {
            text.push_str(&cell);
            (name, text.len())
        };
        Self {
            ends: cells.into_iter().map(append).collect(),
            text: text.into(),
        }
    }

    /// The names of the columns.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.ends.iter().map(|(name, _)| &**name)
    }

    /// The cell in a column.
    pub fn get(&self, name: &str) -> Option<&str> {
        let index = self.ends.binary_search_by(|(own, _)| (**own).cmp(name));
        index.ok().map(|index| self.cell(index))
    }

    fn cell(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before].1);
        &self.text[start..self.ends[index].1]
    }
}

impl Serialize for OwnCells {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(
            self.names()
                .zip((0..self.ends.len()).map(|it| self.cell(it))),
        )
    }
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
            listed.sort_unstable();
            Ok((tally, listed))
        })
    }
}

/// The items are in the order of their records.
fn describe(scan: &Scan<'_>, found: &[(Item<'_>, u32)]) -> Result<Vec<Listed>, Fault> {
    let (connection, mut listed) = (scan.connection, Vec::with_capacity(found.len()));
    let (mut blocks, mut names, mut labels) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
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
                let name = Arc::<str>::from(&*column.name);
                blocks[&id].each_cell(connection, &column, |index, cell| {
                    cells[index].insert(name.clone(), cell.to_owned());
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
                    let (label, columns) = (row.label, feed_columns(connection, &row, &mut names)?);
                    (Some(row), label, columns)
                }
            };
            let label = cached(&mut labels, label, || {
                Ok(Label::text(&row::read_label(connection, label)?))
            })?;
            listed.push(Listed {
                time: item.seen.unwrap_or_default(),
                source: scan.sources[item.source].name.clone(),
                subject: row.and_then(|row| spelled(row.subject)),
                family: item.family.map(|family| family.name.clone()),
                label: label.clone(),
                count: item.weight,
                columns: OwnCells::new(columns),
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

/// `known` has the lists of names that have been read.
fn feed_columns(
    connection: &Connection,
    row: &Row,
    known: &mut BTreeMap<i64, Vec<Arc<str>>>,
) -> Result<BTreeMap<Arc<str>, String>, Fault> {
    let Some((id, values)) = &row.columns else {
        return Ok(BTreeMap::new());
    };
    let names = cached(known, *id, || {
        Ok(stored_names(connection, *id)?
            .into_iter()
            .map(Arc::from)
            .collect())
    })?;
    let values: Vec<String> = serde_json::from_str(values).map_err(Fault::damaged)?;
    let columns = names.iter().cloned().zip(values);
    Ok(columns.filter(|(_, value)| !value.is_empty()).collect())
}

fn cached<T>(
    known: &mut BTreeMap<i64, T>,
    id: i64,
    read: impl FnOnce() -> Result<T, Fault>,
) -> Result<&T, Fault> {
    Ok(match known.entry(id) {
        Entry::Occupied(entry) => entry.into_mut(),
        Entry::Vacant(entry) => entry.insert(read()?),
    })
}

fn spelled(subject: Subject) -> Option<(Kind, String)> {
    match subject {
        Subject::Hashed(hashes) => Some((Kind::Sample, hashes.to_hex().into_iter().next()?)),
        // Format 1 made up such a name for a row without a hash.
        Subject::Named(Kind::Sample, _) => None,
        Subject::Named(kind, value) => Some((kind, value)),
    }
}
