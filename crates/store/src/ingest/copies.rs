//! Finds the stored table that a new file repeats or continues, so that how rows are cut into
//! files changes no count.
//!
//! A file belongs to the source of its name. It joins another source if their names differ only
//! in a number and their rows do not show two tables, or if their rows alone show one.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use malcast_feeds::{Seconds, file_stem, without_numbers};
use malcast_progress::Progress;
use rusqlite::Connection;

use super::fingerprints::{self, Fingerprint, Match, Part, common_parts};
use super::format_1;
use super::pairing::{Comparison, Extent};
use super::relation::{Names, Relation, relation};
use crate::Source;
use crate::blocks::{Block, Edit, Edits, StoredEvent, blocks_of};
use crate::error::Fault;
use crate::row::get;
use crate::sources::{self, sources};

/// A user's table whose rows have just been written.
pub(super) struct NewTable<'a> {
    pub connection: &'a Connection,
    pub progress: &'a Progress,
    pub file: &'a str,
    pub import: i64,
    pub source: i64,
    /// No sighting of that source has a lower id.
    pub first_sighting: i64,
    pub extent: Extent,
    /// Whether the summary counts a row. Those that it does not are counted as sightings.
    pub is_counted: &'a dyn Fn(&StoredEvent) -> bool,
    pub benign_labels: &'a HashSet<i64>,
}

/// What the stored rows made of a new table.
#[derive(Debug, Default)]
pub(super) struct Merged {
    /// The source that it ended in.
    pub source: i64,
    /// Its rows that the store had, and those that changed a stored row.
    pub known: u64,
    pub updated: u64,
    /// Its benign rows that correct a stored one.
    pub withdrawn: u64,
    /// For each subject, the labels that a later copy has replaced in some row.
    pub replaced: HashMap<i64, HashSet<i64>>,
    /// The time in which its new rows came late, since an earlier copy lacked them.
    pub late: Option<Range<Seconds>>,
    /// Sources that it stays apart from, although it may be a copy of them.
    pub similar: Vec<String>,
}

struct Candidate {
    source: Source,
    names: Names,
    relation: Relation,
    comparison: Comparison,
    blocks: [Vec<Block>; 2],
    rows: [Vec<Fingerprint>; 2],
    stored_extents: Vec<Extent>,
    /// Whether the file has columns that the stored rows lack.
    adds_columns: bool,
    /// Whether both have a column of keys, which alone decides what is one event.
    has_keys: bool,
}

impl NewTable<'_> {
    /// Keeps each event once. `None` if the file is another table than the one of its name, and
    /// has rows that cannot be told from that one's.
    pub fn merge(&self) -> Result<Option<Merged>, Fault> {
        let all = sources(self.connection)?;
        let own = all.iter().find(|source| source.id == self.source);
        let own = own.ok_or_else(|| Fault::damaged("a source is missing"))?;
        let mut merged = Merged {
            source: own.id,
            ..Merged::default()
        };
        let base = without_numbers(&own.name);
        let mut others = Vec::new();
        for source in all.iter().filter(|source| source.id != own.id) {
            let is_numbered = without_numbers(&source.name).eq_ignore_ascii_case(&base);
            match (own.is_given || source.is_given, is_numbered) {
                // Format 1 named a source after its file, date and all.
                (false, _)
                    if source.name.eq_ignore_ascii_case(file_stem(self.file))
                        && format_1::is_table(self.connection, source)? =>
                {
                    others.push((source, Names::Same));
                }
                (false, true) if format_1::is_table(self.connection, source)? => {
                    others.push((source, Names::Numbered));
                }
                (false, false) if source.has_events => others.push((source, Names::Unrelated)),
                _ => {}
            }
        }
        let numbered = others.iter().filter(|(_, names)| *names == Names::Numbered);
        let has_one_sibling = numbered.count() == 1;
        let mut joined = Vec::new();
        for (source, names) in [(own, Names::Same)].into_iter().chain(others) {
            let candidate = self.compare(source, names)?;
            match (names, candidate.relation) {
                (Names::Same, Relation::Similar) => return Ok(None),
                (Names::Same, _) | (_, Relation::Copy | Relation::Part) => {}
                (Names::Numbered, Relation::Apart) if has_one_sibling => {}
                (_, Relation::Similar) => {
                    merged.similar.push(source.name.clone());
                    continue;
                }
                _ => continue,
            }
            if !candidate.has_keys {
                self.remove_repeats(&candidate, &mut merged)?;
            }
            joined.push((candidate.source, candidate.names));
        }
        merged.source = self.join(&joined, &base)?;
        Ok(Some(merged))
    }

    fn compare(&self, source: &Source, names: Names) -> Result<Candidate, Fault> {
        let connection = self.connection;
        if names != Names::Unrelated {
            format_1::convert_rows(connection, source.id, self.import)?;
        }
        let mut select = connection.prepare_cached(
            "SELECT first, last FROM import WHERE source = ? AND id != ? AND first <= ? AND last >= ?",
        )?;
        let bounds = (
            source.id,
            self.import,
            self.extent.end(),
            self.extent.start(),
        );
        let extents = select.query_and_then(bounds, |row| Ok(get(row, 0)?..=get(row, 1)?))?;
        let stored_extents = extents.collect::<Result<Vec<Extent>, Fault>>()?;
        let mut candidate = Candidate {
            source: source.clone(),
            names,
            relation: Relation::Apart,
            comparison: Comparison::default(),
            blocks: Default::default(),
            rows: Default::default(),
            stored_extents,
            adds_columns: false,
            has_keys: false,
        };
        if candidate.stored_extents.is_empty() {
            return Ok(candidate);
        }
        let meets = |block: &Block, extent: &Extent| {
            block.first <= *extent.end() && *extent.start() <= block.last
        };
        let [mut new, mut stored] = [
            blocks_of(connection, self.source)?,
            blocks_of(connection, source.id)?,
        ];
        new.retain(|block| {
            let extents = &candidate.stored_extents;
            block.import == self.import && extents.iter().any(|extent| meets(block, extent))
        });
        stored.retain(|block| block.import != self.import && meets(block, &self.extent));
        let parts = [
            common_parts(connection, &new)?,
            common_parts(connection, &stored)?,
        ];
        if stored.is_empty() || names == Names::Unrelated && parts[0] != parts[1] {
            return Ok(candidate);
        }
        let shared: BTreeSet<Part> = &parts[0] & &parts[1];
        let read = |blocks| fingerprints::read(connection, blocks, &shared, self.progress);
        candidate.rows = [read(&new)?, read(&stored)?];
        candidate.blocks = [new, stored];
        candidate.has_keys = shared.contains(&Part::Key);
        candidate.adds_columns = shared.len() < parts[0].len() && shared.len() == parts[1].len();
        let [new, stored] = &candidate.rows;
        candidate.comparison =
            Comparison::new([new, stored], &self.extent, &candidate.stored_extents);
        candidate.relation = relation(names, &candidate.comparison, new);
        Ok(candidate)
    }

    /// Of two rows of one event, the one from the file that reaches further stays. If both reach
    /// as far, it is the one that was ingested later.
    fn remove_repeats(&self, candidate: &Candidate, merged: &mut Merged) -> Result<(), Fault> {
        let (mut edits, is_copy) = (Edits::default(), candidate.relation == Relation::Copy);
        let mut edit = |side: usize, row: &Fingerprint, edit| {
            edits.add(
                &candidate.blocks[side][row.block as usize],
                row.index.into(),
                edit,
            );
        };
        let mut is_paired = vec![false; candidate.rows[0].len()];
        let pairs = candidate.comparison.pairs.iter();
        for pair in pairs.filter(|pair| is_copy || pair.level == Match::Exact) {
            is_paired[pair.new as usize] = true;
            let new = &candidate.rows[0][pair.new as usize];
            let stored = &candidate.rows[1][pair.stored as usize];
            let is_change = pair.level != Match::Exact && !pair.is_outdated;
            let replaces = is_change || candidate.adds_columns && pair.level == Match::Exact;
            if replaces {
                let reported = if new.event.reported == 0 { stored } else { new }
                    .event
                    .reported;
                edit(
                    0,
                    new,
                    Edit::Replace(StoredEvent {
                        reported,
                        ..new.event
                    }),
                );
                edit(1, stored, Edit::Remove);
            } else {
                edit(0, new, Edit::Remove);
            }
            let loser = if replaces { stored.event } else { new.event };
            if loser.subject != 0 && new.event.label != stored.event.label {
                let labels = merged.replaced.entry(loser.subject).or_default();
                labels.insert(loser.label);
            }
            if self.benign_labels.contains(&new.event.label) {
                merged.withdrawn += u64::from(is_change);
            } else if (self.is_counted)(&new.event) {
                *(if is_change {
                    &mut merged.updated
                } else {
                    &mut merged.known
                }) += 1;
            }
        }
        let unpaired = || {
            let rows = candidate.rows[0].iter().zip(&is_paired);
            rows.filter(|(_, is_paired)| !**is_paired)
                .map(|(row, _)| row)
        };
        if let Some(before) = self.previous_copy(candidate).filter(|_| is_copy) {
            // The last time of that copy may merely have been cut, unless earlier rows are late too.
            let (first, last) = (before.start() + 1, *before.end());
            if unpaired().any(|row| (first..last).contains(&row.event.seen)) {
                let late = merged.late.insert(first..last + 1);
                for row in unpaired()
                    .filter(|row| late.contains(&row.event.seen) && row.event.reported == 0)
                {
                    let reported = *self.extent.end();
                    edit(
                        0,
                        row,
                        Edit::Replace(StoredEvent {
                            reported,
                            ..row.event
                        }),
                    );
                }
            }
        }
        edits.apply(self.connection)
    }

    /// The stored file that reaches furthest, if the new one reaches further still.
    fn previous_copy<'a>(&self, candidate: &'a Candidate) -> Option<&'a Extent> {
        let latest = candidate
            .stored_extents
            .iter()
            .max_by_key(|extent| extent.end());
        latest.filter(|extent| extent.end() < self.extent.end())
    }

    /// Makes the sources one; the file's own comes first. They keep the oldest's name, unless
    /// their names differ only in a number or a date.
    fn join(&self, joined: &[(Source, Names)], base: &str) -> Result<i64, Fault> {
        let ids = || joined.iter().map(|(source, _)| source.id);
        let oldest = ids().min().unwrap_or(self.source);
        for id in ids().filter(|id| *id != oldest) {
            let first_sighting = if id == self.source {
                self.first_sighting
            } else {
                0
            };
            sources::merge(self.connection, id, oldest, first_sighting)?;
        }
        let has = |names| joined[1..].iter().any(|other| other.1 == names);
        let name = match (has(Names::Numbered) && !base.is_empty(), has(Names::Same)) {
            (true, _) => base,
            (false, true) => &joined[0].0.name,
            (false, false) => return Ok(oldest),
        };
        let rename = "UPDATE OR IGNORE source SET name = ? WHERE id = ?";
        self.connection.execute(rename, (name, oldest))?;
        Ok(oldest)
    }
}
