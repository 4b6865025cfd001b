//! Links new rows to the rows that share a hash or value with them.
//!
//! Rows are appended as they come, and their keys are sorted before they meet the `lookup` table.
//! That table is then walked once in order, where an index kept up row by row would be written at
//! random.

use foldhash::{HashMap, HashSet};
use malcast_feeds::{Authority, Subject};
use malcast_progress::Progress;
use rayon::slice::ParallelSliceMut;
use rusqlite::Connection;

use crate::error::Fault;
use crate::row::{self, COLUMNS, Row, read_label};
use crate::{Changes, identity};

/// Keys in one `INSERT`.
const KEYS_AT_ONCE: usize = 256;
/// Keys held in memory before they are linked: 768 MiB.
const MAX_KEYS: usize = 64 << 20;

/// A key, and its row's place among the new ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C, packed(4))]
struct Entry {
    key: i64,
    place: u32,
}

/// The keys of the rows that have been appended since the last linking.
#[derive(Default)]
pub(crate) struct Linker {
    pub first_id: i64,
    rows: u32,
    entries: Vec<Entry>,
}

/// Disjoint sets of new rows, and the old rows that they touch.
struct DisjointSets {
    parents: Vec<u32>,
    /// For an old row's id, a new row that shares a key with it.
    old: HashMap<i64, u32>,
}

impl DisjointSets {
    fn root(&mut self, mut place: u32) -> u32 {
        while self.parents[place as usize] != place {
            self.parents[place as usize] = self.parents[self.parents[place as usize] as usize];
            place = self.parents[place as usize];
        }
        place
    }

    fn join(&mut self, one: u32, other: u32) {
        let (one, other) = (self.root(one), self.root(other));
        self.parents[one.max(other) as usize] = one.min(other);
    }

    fn touch(&mut self, old: i64, place: u32) {
        let other = *self.old.entry(old).or_insert(place);
        self.join(place, other);
    }
}

impl Linker {
    /// For rows that will follow those in the store.
    pub fn after_last(connection: &Connection) -> Result<Self, Fault> {
        let first_id =
            connection.query_row("SELECT ifnull(max(id), 0) + 1 FROM sighting", [], |row| {
                row.get(0)
            })?;
        Ok(Self {
            first_id,
            ..Self::default()
        })
    }

    /// Notes the keys of the next row, and gives its id.
    pub fn add(&mut self, subject: &Subject) -> i64 {
        let place = self.rows;
        self.entries
            .extend(row::keys(subject).map(|key| Entry { key, place }));
        self.rows += 1;
        self.id(place)
    }

    pub fn is_full(&self) -> bool {
        self.entries.len() >= MAX_KEYS
    }

    fn id(&self, place: u32) -> i64 {
        self.first_id + i64::from(place)
    }

    /// Enters the keys, gives rows that share any a common `kin`, and drops the repeats.
    pub fn link(
        mut self,
        connection: &Connection,
        progress: &Progress,
        changes: &mut Changes,
    ) -> Result<(), Fault> {
        let mut sets = DisjointSets {
            parents: (0..self.rows).collect(),
            old: HashMap::default(),
        };
        self.entries.par_sort_unstable();
        self.entries.dedup_by(|repeat, first| {
            let is_repeat = { repeat.key } == { first.key };
            if is_repeat {
                sets.join(repeat.place, first.place);
            }
            is_repeat
        });
        self.enter_keys(connection, progress, &mut sets)?;
        self.entries = Vec::new();

        let members = self.members(connection, sets)?;
        changes.new += u64::from(self.rows)
            - members
                .iter()
                .filter(|(_, id)| *id >= self.first_id)
                .count() as u64;
        let select = format!(
            "SELECT {COLUMNS} FROM sighting WHERE id = ?1 UNION ALL SELECT {COLUMNS} FROM sighting WHERE kin = ?1 AND id != ?1"
        );
        let mut select = connection.prepare_cached(&select)?;
        for kin in members.chunk_by(|one, other| one.0 == other.0) {
            progress.check()?;
            let mut rows = Vec::new();
            for (_, id) in kin {
                select
                    .query_and_then([id], Row::read)?
                    .try_for_each(|row| row.map(|row| rows.push(row)))?;
            }
            self.account(connection, &rows, changes)?;
            merge(connection, rows)?;
        }
        Ok(())
    }

    fn enter_keys(
        &self,
        connection: &Connection,
        progress: &Progress,
        sets: &mut DisjointSets,
    ) -> Result<(), Fault> {
        let mut select = connection.prepare_cached("SELECT sighting FROM lookup WHERE key = ?")?;
        let (many, rest) = self
            .entries
            .split_at(self.entries.len() - self.entries.len() % KEYS_AT_ONCE);
        for (entries, at_once) in [(many, KEYS_AT_ONCE), (rest, 1)] {
            let mut insert = connection.prepare_cached(&format!(
                "INSERT OR IGNORE INTO lookup VALUES {}",
                vec!["(?,?)"; at_once].join(",")
            ))?;
            for chunk in entries.chunks(at_once) {
                progress.check()?;
                for (at, &Entry { key, place }) in chunk.iter().enumerate() {
                    insert.raw_bind_parameter(2 * at + 1, key)?;
                    insert.raw_bind_parameter(2 * at + 2, self.id(place))?;
                }
                if insert.raw_execute()? == at_once {
                    continue;
                }
                for &Entry { key, place } in chunk {
                    let holder: i64 = select.query_row([key], |row| row.get(0))?;
                    if holder < self.first_id {
                        sets.touch(holder, place);
                    }
                }
            }
        }
        Ok(())
    }

    /// Each set's new rows and the first rows of its old kins, as sorted (set, id). A new row
    /// that is tied to nothing is left out.
    fn members(
        &self,
        connection: &Connection,
        mut sets: DisjointSets,
    ) -> Result<Vec<(u32, i64)>, Fault> {
        let mut select =
            connection.prepare_cached("SELECT ifnull(kin, id) FROM sighting WHERE id = ?")?;
        let mut touched: Vec<_> = sets.old.drain().collect();
        touched.sort_unstable();
        for (id, place) in touched {
            sets.touch(select.query_row([id], |row| row.get(0))?, place);
        }
        let old = std::mem::take(&mut sets.old).into_iter();
        let mut members: Vec<_> = old.map(|(kin, place)| (sets.root(place), kin)).collect();
        members.extend(
            (0..self.rows)
                .map(|place| (sets.root(place), self.id(place)))
                .filter(|&(root, id)| self.id(root) != id),
        );
        let roots: HashSet<_> = members.iter().map(|(root, _)| *root).collect();
        members.extend(roots.into_iter().map(|root| (root, self.id(root))));
        members.sort_unstable();
        Ok(members)
    }

    /// Counts the new rows of a kin as new, updated or known.
    fn account(
        &self,
        connection: &Connection,
        rows: &[Row],
        changes: &mut Changes,
    ) -> Result<(), Fault> {
        for subject in identity::subjects(rows) {
            let (new, old): (Vec<&Row>, Vec<&Row>) =
                subject.iter().partition(|row| row.id >= self.first_id);
            let Some(repeats) = new.len().checked_sub(1) else {
                continue;
            };
            changes.known += repeats as u64;
            changes.conflicts += u64::from(has_conflict(connection, &subject, new[0].source)?);
            match () {
                () if old.is_empty() => changes.new += 1,
                () if is_news(connection, &new, &old)? => changes.updated += 1,
                () => changes.known += 1,
            }
        }
        Ok(())
    }
}

fn is_news(connection: &Connection, new: &[&Row], old: &[&Row]) -> Result<bool, Fault> {
    let earliest = |rows: &[&Row]| {
        rows.iter()
            .filter_map(|row| row.seen)
            .min()
            .unwrap_or(i64::MAX)
    };
    let were_apart = || {
        old.len() > 1
            && identity::subjects(&old.iter().copied().cloned().collect::<Vec<_>>()).len() > 1
    };
    if earliest(new) < earliest(old) || were_apart() {
        return Ok(true);
    }
    let held: HashSet<_> = old.iter().map(|row| row.label).collect();
    for row in new.iter().filter(|row| !held.contains(&row.label)) {
        if !read_label(connection, row.label)?.is_blank() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether a table's latest word on a subject is two names at once.
fn has_conflict(connection: &Connection, rows: &[&Row], source: i64) -> Result<bool, Fault> {
    let own = || rows.iter().filter(|row| row.source == source);
    let latest = own().map(|row| row.stated).max();
    let labels: HashSet<_> = own()
        .filter(|row| Some(row.stated) == latest)
        .map(|row| row.label)
        .collect();
    let mut names = HashSet::default();
    for &id in labels.iter().filter(|_| labels.len() > 1) {
        let label = read_label(connection, id)?;
        names.extend(label.naming.filter(|_| label.authority == Authority::Table));
    }
    Ok(names.len() > 1)
}

/// Keeps one row for each statement: the first, which is the one that `lookup` may point to.
fn merge(connection: &Connection, mut rows: Vec<Row>) -> Result<(), Fault> {
    rows.sort_by(|one, other| (one.statement(), one.id).cmp(&(other.statement(), other.id)));
    let mut kept = Vec::new();
    for same in rows.chunk_by_mut(|one, other| one.statement() == other.statement()) {
        let [first, repeats @ ..] = same else {
            continue;
        };
        let mut is_changed = false;
        for repeat in repeats {
            is_changed |= first.absorb(repeat);
            connection
                .prepare_cached("DELETE FROM sighting WHERE id = ?")?
                .execute([repeat.id])?;
        }
        if is_changed {
            first.save(connection)?;
        }
        kept.push(first.id);
    }
    if let (Some(kin), 2..) = (kept.iter().min(), kept.len()) {
        let mut update = connection
            .prepare_cached("UPDATE sighting SET kin = ?1 WHERE id = ?2 AND kin IS NOT ?1")?;
        kept.iter()
            .try_for_each(|id| update.execute((kin, id)).map(drop))?;
    }
    Ok(())
}
