//! Stored rows as the hashes by which two copies of a table are compared.

use std::collections::{BTreeMap, BTreeSet};

use malcast_feeds::ColumnRole;
use malcast_progress::Progress;
use malcast_table::name_letters;
use rusqlite::Connection;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::blocks::{Block, BlockColumn, StoredEvent};
use crate::error::Fault;

/// What an event is compared by, besides its time, label and count.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Subject,
    Host,
    Key,
    Attribute(String),
}

impl Part {
    fn of(column: &BlockColumn) -> Option<Self> {
        match column.role {
            role if role == ColumnRole::Host as i64 => Some(Self::Host),
            role if role == ColumnRole::Key as i64 => Some(Self::Key),
            role if role == ColumnRole::Attribute as i64 => {
                Some(Self::Attribute(name_letters(&column.name).collect()))
            }
            _ => None,
        }
    }
}

/// The parts that each import of these blocks has.
pub(super) fn common_parts(
    connection: &Connection,
    blocks: &[Block],
) -> Result<BTreeSet<Part>, Fault> {
    let mut by_import: BTreeMap<i64, BTreeSet<Part>> = BTreeMap::new();
    for block in blocks {
        let parts = by_import.entry(block.import).or_default();
        let columns = block.columns(connection)?;
        parts.extend(columns.iter().filter_map(Part::of));
        // Rows that come from a store of format 1 have no columns, and no subjects either.
        parts.extend((!columns.is_empty()).then_some(Part::Subject));
    }
    let common = by_import.into_values().reduce(|all, parts| &all & &parts);
    Ok(common.unwrap_or_default())
}

/// One stored row.
#[derive(Debug, Clone, Copy)]
pub(super) struct Fingerprint {
    pub event: StoredEvent,
    /// The index of its block among those that were read, and its own in the block.
    pub block: u32,
    pub index: u16,
    /// A hash of its key, or else of its host and subject; 0 if it has none of them.
    name: u64,
    /// A hash of its other columns.
    attributes: u64,
}

/// How much two rows of the same time have in common, from most to least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Match {
    Exact,
    /// They differ in their count or, if they name a host or subject, in another column.
    SameLabel,
    /// They may differ in their label too.
    SameEvent,
    /// They name no host or subject, and only their label and their time of day are the same.
    SameTime,
}

impl Fingerprint {
    pub fn has_name(&self) -> bool {
        self.name != 0
    }

    /// Rows by day or by hour have the same time by design.
    pub fn has_time_of_day(&self) -> bool {
        self.event.seen % 3600 != 0
    }

    /// Whether an equal row is more likely the same event than another one.
    pub fn is_distinctive(&self) -> bool {
        self.has_name() || self.has_time_of_day()
    }

    /// What two rows that match in this way have in common; `None` if this row cannot.
    pub fn key(&self, level: Match) -> Option<(u64, u64, i64, u32)> {
        let (name, label) = (self.name, self.event.label);
        let attributes = if self.has_name() { 0 } else { self.attributes };
        match level {
            Match::Exact => Some((name, self.attributes, label, self.event.count)),
            Match::SameLabel => Some((name, attributes, label, 0)),
            Match::SameEvent => Some((name, attributes, 0, 0)),
            Match::SameTime if self.has_name() => None,
            Match::SameTime => self.has_time_of_day().then_some((0, 0, label, 0)),
        }
    }
}

/// The rows of the blocks, in order of time.
pub(super) fn read(
    connection: &Connection,
    blocks: &[Block],
    parts: &BTreeSet<Part>,
    progress: &Progress,
) -> Result<Vec<Fingerprint>, Fault> {
    let mut all = Vec::with_capacity(blocks.iter().map(|block| block.size).sum());
    for (number, block) in (0..).zip(blocks) {
        progress.check()?;
        let start = all.len();
        let has_subjects = parts.contains(&Part::Subject);
        all.extend(
            (0..=u16::MAX)
                .zip(block.events(connection)?)
                .map(|(index, event)| Fingerprint {
                    event,
                    block: number,
                    index,
                    name: if has_subjects {
                        event.subject as u64
                    } else {
                        0
                    },
                    attributes: 0,
                }),
        );
        let rows = &mut all[start..];
        let columns = block.columns(connection)?;
        let mut compared: Vec<_> = (columns.iter())
            .filter_map(|column| {
                Some((
                    Part::of(column).filter(|part| parts.contains(part))?,
                    column,
                ))
            })
            .collect();
        // A key comes after the host, and replaces it.
        compared.sort_by(|one, other| one.0.cmp(&other.0));
        for (part, column) in compared {
            let seed = xxh3_64(format!("{part:?}").as_bytes());
            block.each_cell(connection, column, |index, cell| {
                let (row, hash) = (&mut rows[index], xxh3_64_with_seed(cell.as_bytes(), seed));
                match part {
                    Part::Key => row.name = hash,
                    Part::Attribute(_) => row.attributes = row.attributes.wrapping_add(hash),
                    Part::Host | Part::Subject => row.name = row.name.wrapping_add(hash),
                }
            })?;
        }
    }
    all.sort_by_key(|row| row.event.seen);
    Ok(all)
}
