//! One file's sightings and events are written as they are read.

use std::collections::hash_map::Entry;
use std::sync::{Arc, mpsc};

use foldhash::{HashMap, HashSet};
use malcast_feeds::{Batch, ColumnRole, Columns, Events, Kind, Label, Reading, Sighting, Sink};
use malcast_progress::{Cancelled, Progress};
use rusqlite::Connection;
use xxhash_rust::xxh3::xxh3_64;

use super::link::Linker;
use super::target::{Target, find_target};
use crate::Changes;
use crate::blocks::{self, StoredEvent};
use crate::error::Fault;
use crate::row::{self, COLUMNS, Row};

const MAX_CACHED_LABELS: usize = 1 << 16;
/// A log's distinct sightings that are held in memory, so that their repeats are never written.
const MAX_RECURRING: usize = 1 << 17;

type Taken = (Result<(), Fault>, Result<Reading, malcast_feeds::Error>);

/// One file on its way in, under a savepoint.
pub(crate) struct Import<'a> {
    pub(super) connection: &'a mut Connection,
    pub(super) progress: &'a Progress,
    pub(super) target: Option<Target>,
    labels: HashMap<Arc<Label>, i64>,
    /// The labels of one batch, by their addresses.
    batch_labels: HashMap<usize, i64>,
    pub(super) benign_labels: HashSet<i64>,
    column_names: HashMap<Arc<str>, i64>,
    /// The latest of them, which is every row's in a CSV file.
    last_names: Option<(Arc<str>, i64)>,
    /// The index in `held` of each subject's key, mixed with its label.
    recurring: HashMap<i64, u32>,
    pub(super) held: Vec<Row>,
    linker: Linker,
    pub(super) first_id: i64,
    pub(super) changes: Changes,
    /// The events that are not benign: all that have a date, and those without a subject.
    pub(super) dated_events: u64,
    pub(super) events_without_subject: u64,
    pub(super) has_keys: bool,
}

impl<'a> Import<'a> {
    pub fn begin(connection: &'a mut Connection, progress: &'a Progress) -> Result<Self, Fault> {
        connection.execute_batch("SAVEPOINT import")?;
        let linker = Linker::after_last(connection)?;
        Ok(Self {
            connection,
            progress,
            target: None,
            labels: HashMap::default(),
            batch_labels: HashMap::default(),
            benign_labels: HashSet::default(),
            column_names: HashMap::default(),
            last_names: None,
            recurring: HashMap::default(),
            held: Vec::new(),
            first_id: linker.first_id,
            linker,
            changes: Changes::default(),
            dated_events: 0,
            events_without_subject: 0,
            has_keys: false,
        })
    }

    pub fn take(
        &mut self,
        read: impl FnOnce(&mut Sink<'_>) -> Result<Reading, malcast_feeds::Error>,
    ) -> Taken {
        let mut written = Ok(());
        let reading = read(&mut |batch| {
            written = self.add(&batch);
            written.as_ref().map_err(|_| Cancelled).copied()
        });
        (written, reading)
    }

    /// Writes on a second thread while this one reads. Written batches come back to be dropped
    /// here: two threads slow each other if they share an allocator's lists or a count of references.
    pub fn take_alongside(
        &mut self,
        read: impl FnOnce(&mut Sink<'_>) -> Result<Reading, malcast_feeds::Error>,
    ) -> Taken {
        std::thread::scope(|scope| {
            let (sender, batches) = mpsc::sync_channel(4);
            let (returner, written) = mpsc::channel();
            let writing = scope.spawn(move || {
                batches.into_iter().try_for_each(|batch| {
                    self.add(&batch)?;
                    _ = returner.send(batch);
                    Ok(())
                })
            });
            let reading = read(&mut move |batch| {
                written.try_iter().for_each(drop);
                sender.send(batch).map_err(|_| Cancelled)
            });
            (
                writing
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                reading,
            )
        })
    }

    fn add(&mut self, batch: &Batch) -> Result<(), Fault> {
        let target = match self.target {
            Some(target) => target,
            None => *self.target.insert(find_target(self.connection, batch)?),
        };
        self.batch_labels.clear();
        self.add_events(target.import, &batch.events)?;
        let mut rows = Vec::with_capacity(batch.sightings.len());
        for sighting in &batch.sightings {
            rows.push(self.row(target.source, sighting, &batch.column_values)?);
        }
        if batch.is_log {
            self.hold(&mut rows);
        }
        if self.held.len() >= MAX_RECURRING {
            self.recurring.clear();
            let mut held = std::mem::take(&mut self.held);
            self.add_rows(target, &mut held)?;
            held.clear();
            self.held = held;
        }
        self.add_rows(target, &mut rows)
    }

    /// Takes a log's rows into `held`, where each absorbs its repeats.
    fn hold(&mut self, rows: &mut Vec<Row>) {
        let keys = Vec::from_iter(rows.iter().map(|row| row::key(&row.subject) ^ row.label));
        // A loop of nothing but look-ups lets the processor wait for several at once.
        let find = |key| self.recurring.get(key).copied();
        let known = Vec::from_iter(keys.iter().map(find));
        for ((row, key), known) in rows.drain(..).zip(keys).zip(known) {
            let next = self.held.len() as u32;
            let first = known.or_else(|| match self.recurring.entry(key) {
                Entry::Occupied(entry) => Some(*entry.get()),
                Entry::Vacant(entry) => {
                    entry.insert(next);
                    None
                }
            });
            match first.map(|index| &mut self.held[index as usize]) {
                Some(first) if first.statement() == row.statement() => _ = first.absorb(&row),
                _ => self.held.push(row),
            }
        }
    }

    fn add_events(&mut self, import: i64, events: &Events) -> Result<(), Fault> {
        let mut stored = Vec::with_capacity(events.rows.len());
        for event in &events.rows {
            let (label, subject) = (self.label(&event.label)?, event.subject.as_ref());
            if !self.benign_labels.contains(&label) {
                self.dated_events += u64::from(event.seen.is_some());
                self.events_without_subject += u64::from(subject.is_none());
            }
            stored.push(StoredEvent {
                seen: event.seen.unwrap_or(0),
                label,
                count: event.count,
                subject: subject.map_or(0, row::key),
                kind: subject.map_or(Kind::Sample, |subject| subject.kind()),
                is_local: event.is_local,
                reported: event.reported.unwrap_or(0),
            });
        }
        self.has_keys |= (events.columns.iter()).any(|column| column.role == ColumnRole::Key);
        match stored.is_empty() {
            true => Ok(()),
            false => blocks::write(self.connection, import, &stored, &events.columns),
        }
    }

    fn row(&mut self, source: i64, sighting: &Sighting, column_values: &str) -> Result<Row, Fault> {
        let columns = match &sighting.details.columns {
            Some(Columns { names, values }) => Some((
                self.column_names(source, names)?,
                column_values[values.clone()].to_owned(),
            )),
            None => None,
        };
        Ok(Row {
            id: 0,
            source,
            subject: sighting.subject.clone(),
            seen: sighting.seen,
            label: self.label(&sighting.label)?,
            stated: sighting.stated,
            tlsh: sighting.tlsh,
            is_local: sighting.details.is_local,
            reported: sighting.details.reported,
            columns,
        })
    }

    pub(super) fn add_rows(&mut self, target: Target, rows: &mut Vec<Row>) -> Result<(), Fault> {
        for row in rows.iter_mut() {
            if target.is_known && self.repeats(row)? {
                self.changes.known += 1;
            } else {
                row.id = self.linker.add(&row.subject);
            }
        }
        rows.retain(|row| row.id != 0);
        row::insert(self.connection, rows)?;
        if self.linker.is_full() {
            self.link()?;
        }
        Ok(())
    }

    fn label(&mut self, label: &Arc<Label>) -> Result<i64, Fault> {
        let address = Arc::as_ptr(label).addr();
        if let Some(id) = self.batch_labels.get(&address) {
            return Ok(*id);
        }
        let id = self.stored_label(label)?;
        self.batch_labels.insert(address, id);
        Ok(id)
    }

    fn stored_label(&mut self, label: &Arc<Label>) -> Result<i64, Fault> {
        if let Some(id) = self.labels.get(label) {
            return Ok(*id);
        }
        let body = serde_json::to_string(label).map_err(Fault::damaged)?;
        let id = xxh3_64(body.as_bytes()) as i64;
        self.connection
            .prepare_cached("INSERT OR IGNORE INTO label VALUES (?, ?)")?
            .execute((id, &body))?;
        self.benign_labels.extend(label.is_benign().then_some(id));
        // A long label lists many engines' names, and will hardly come again.
        if body.len() < 256 && self.labels.len() < MAX_CACHED_LABELS {
            self.labels.insert(label.clone(), id);
        }
        Ok(id)
    }

    fn column_names(&mut self, source: i64, names: &Arc<str>) -> Result<i64, Fault> {
        let last = self
            .last_names
            .as_ref()
            .filter(|(last, _)| Arc::ptr_eq(last, names));
        if let Some(id) = last
            .map(|(_, id)| id)
            .or_else(|| self.column_names.get(names))
        {
            return Ok(*id);
        }
        let mut upsert = self.connection.prepare_cached(
            "INSERT INTO column_names VALUES (NULL, ?, ?)
             ON CONFLICT DO UPDATE SET source = source RETURNING id",
        )?;
        let id = upsert.query_row((source, &**names), |row| row.get(0))?;
        self.last_names = Some((names.clone(), id));
        self.column_names.insert(names.clone(), id);
        Ok(id)
    }

    /// The short way for a full export that is ingested again: whether the first row of this
    /// subject already says all this. Linking would come to the same end.
    fn repeats(&self, row: &mut Row) -> Result<bool, Fault> {
        static SELECT: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
            format!(
                "SELECT {COLUMNS} FROM sighting WHERE id = (SELECT sighting FROM lookup WHERE key = ?)"
            )
        });
        let mut select = self.connection.prepare_cached(&SELECT)?;
        let first = select
            .query([row::key(&row.subject)])?
            .next()?
            .map(Row::read)
            .transpose()?;
        let Some(mut first) =
            first.filter(|first| first.statement() == row.statement() && first.seen == row.seen)
        else {
            return Ok(false);
        };
        row.reported = row.reported.or(first.reported);
        if first.absorb(row) {
            first.save(self.connection)?;
        }
        Ok(true)
    }

    pub(super) fn link(&mut self) -> Result<(), Fault> {
        std::mem::take(&mut self.linker).link(self.connection, self.progress, &mut self.changes)?;
        self.linker = Linker::after_last(self.connection)?;
        Ok(())
    }
}
