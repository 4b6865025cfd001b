//! The rows of a user's table, each of which is one event or more.

use std::sync::Arc;

use foldhash::HashMap;

use crate::details::JsonList;
use crate::{Label, MAX_COLUMNS, Seconds, Subject};

/// One row of a user's table. Unlike sightings, two events with the same subject stay two.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    pub seen: Option<Seconds>,
    /// Whether the time was written without a zone, and is kept as if it were UTC.
    pub is_local: bool,
    /// When the row became known, if a column says so.
    pub reported: Option<Seconds>,
    pub subject: Option<Subject>,
    pub label: Arc<Label>,
    /// How many events the row stands for.
    pub count: u32,
}

/// What a column says of an event.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ColumnRole {
    /// Anything that tells one event from another, such as a site or a path.
    Attribute = 1,
    /// The host on which it happened, or else the user.
    Host = 2,
    /// Its identity: rows with the same key are one event.
    Key = 3,
    /// What may differ between two exports of one event, such as its label or its row's number.
    Annotation = 4,
}

/// One column of some events.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EventColumn {
    pub name: Arc<str>,
    pub role: ColumnRole,
    /// A JSON list with one text for each event.
    pub cells: String,
}

/// Consecutive rows of one table, with their columns as they were written.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Events {
    pub rows: Vec<Event>,
    pub columns: Vec<EventColumn>,
}

/// A column of a header that is kept.
#[derive(Debug, Clone)]
pub(crate) struct KeptColumn {
    /// Its index in the row.
    pub index: usize,
    pub name: Arc<str>,
    pub role: ColumnRole,
}

/// A row's columns, and the index among all columns that each goes to.
type Targets = (Arc<[KeptColumn]>, Vec<Option<usize>>);

/// Collects [`Events`]. JSON records differ in their keys, so the columns are the union of all.
#[derive(Default)]
pub(crate) struct EventsBuilder {
    rows: Vec<Event>,
    columns: Vec<(Arc<str>, ColumnRole, JsonList)>,
    indices: HashMap<(Arc<str>, ColumnRole), usize>,
    /// Those of the last row.
    last: Option<Targets>,
    /// Whether a column was left out for the limit on their number.
    pub has_lost_columns: bool,
}

impl EventsBuilder {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn push<'a>(
        &mut self,
        event: Event,
        kept: &Arc<[KeptColumn]>,
        cell: impl Fn(usize) -> &'a str,
    ) {
        let targets = match self.last.take() {
            Some(last) if Arc::ptr_eq(&last.0, kept) => last,
            _ => (
                kept.clone(),
                kept.iter().map(|column| self.index_of(column)).collect(),
            ),
        };
        for (column, target) in kept.iter().zip(&targets.1) {
            let Some(target) = *target else { continue };
            let cells = &mut self.columns[target].2;
            cells.pad_to(self.rows.len());
            // Of two columns with one name, the first is kept.
            if cells.len == self.rows.len() {
                cells.push(cell(column.index));
            }
        }
        self.last = Some(targets);
        self.rows.push(event);
    }

    fn index_of(&mut self, column: &KeptColumn) -> Option<usize> {
        let key = (column.name.clone(), column.role);
        if !self.indices.contains_key(&key) {
            if self.columns.len() >= MAX_COLUMNS && !column.role.is_needed() {
                self.has_lost_columns = true;
                return None;
            }
            self.indices.insert(key.clone(), self.columns.len());
            self.columns
                .push((column.name.clone(), column.role, JsonList::default()));
        }
        self.indices.get(&key).copied()
    }

    /// The events since the last call.
    pub fn take(&mut self) -> Events {
        let room = self.rows.len();
        let rows = std::mem::replace(&mut self.rows, Vec::with_capacity(room));
        let used = self.columns.iter_mut().filter(|(.., cells)| cells.len > 0);
        let columns = used.map(|(name, role, cells)| {
            cells.pad_to(rows.len());
            EventColumn {
                name: name.clone(),
                role: *role,
                cells: cells.take(),
            }
        });
        Events {
            columns: columns.collect(),
            rows,
        }
    }
}

impl ColumnRole {
    /// Whether counts would be wrong without such a column.
    fn is_needed(self) -> bool {
        matches!(self, Self::Host | Self::Key)
    }
}
