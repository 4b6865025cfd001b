//! The rows of users' tables, stored by column in blocks of a few thousand.
//!
//! A block's column is one JSON list. A million rows are then a few thousand inserts, a count reads
//! only the columns that it needs, and SQLite's `json_each` still shows every row.

use std::borrow::Cow;
use std::collections::BTreeMap;

use malcast_feeds::{EventColumn, Kind, Seconds};
use rusqlite::Connection;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::error::Fault;
use crate::row::{get, numbered};

/// The `role` of the columns that malcast derives from a row. The others are `ColumnRole`s.
const DERIVED: i64 = 0;
/// The derived columns, each with the value that it has where a block lacks it.
const FIELDS: [(&str, i64); 7] = [
    ("seen", 0),
    ("label", 0),
    ("count", 1),
    ("subject", 0),
    ("kind", 0),
    ("local", 0),
    ("reported", 0),
];

/// What malcast derives from one row. A time or a subject that the row lacks is 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct StoredEvent {
    pub seen: Seconds,
    pub label: i64,
    pub count: u32,
    /// The `lookup` key of its strongest hash, or of its indicator.
    pub subject: i64,
    pub kind: Kind,
    pub is_local: bool,
    pub reported: Seconds,
}

impl StoredEvent {
    fn numbers(&self) -> [i64; FIELDS.len()] {
        [
            self.seen,
            self.label,
            self.count.into(),
            self.subject,
            self.kind as i64,
            self.is_local.into(),
            self.reported,
        ]
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Block {
    pub id: i64,
    pub import: i64,
    pub size: usize,
    pub first: Seconds,
    pub last: Seconds,
}

/// A column of a block, as the user's table had it.
#[derive(Debug, Clone)]
pub(crate) struct BlockColumn {
    id: i64,
    pub role: i64,
    pub name: String,
}

/// A cell's text, which is borrowed unless JSON had to escape some of it.
#[derive(Deserialize)]
pub(crate) struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// The blocks of a source, in the order in which they were written.
pub(crate) fn blocks_of(connection: &Connection, source: i64) -> Result<Vec<Block>, Fault> {
    let mut select = connection.prepare_cached(
        "SELECT event_block.* FROM import JOIN event_block ON import = import.id
         WHERE source = ? ORDER BY event_block.id",
    )?;
    let block = |row: &rusqlite::Row<'_>| {
        Ok(Block {
            id: get(row, 0)?,
            import: get(row, 1)?,
            size: get::<u16>(row, 2)?.into(),
            first: get(row, 3)?,
            last: get(row, 4)?,
        })
    };
    select.query_and_then([source], block)?.collect()
}

/// Stores some rows as a new block of an import.
pub(crate) fn write(
    connection: &Connection,
    import: i64,
    events: &[StoredEvent],
    columns: &[EventColumn],
) -> Result<(), Fault> {
    let times = || events.iter().map(|event| event.seen);
    connection
        .prepare_cached("INSERT INTO event_block VALUES (NULL, ?, ?, ?, ?)")?
        .execute((import, events.len() as i64, times().min(), times().max()))?;
    let block = connection.last_insert_rowid();
    write_events(connection, block, events)?;
    columns.iter().try_for_each(|column| {
        write_column(
            connection,
            block,
            column.role as i64,
            &column.name,
            &column.cells,
        )
    })
}

fn write_events(connection: &Connection, block: i64, events: &[StoredEvent]) -> Result<(), Fault> {
    for (field, (name, usual)) in FIELDS.into_iter().enumerate() {
        let numbers: Vec<_> = events.iter().map(|event| event.numbers()[field]).collect();
        if numbers.iter().any(|number| *number != usual) {
            let cells = serde_json::to_string(&numbers).map_err(Fault::damaged)?;
            write_column(connection, block, DERIVED, name, &cells)?;
        }
    }
    Ok(())
}

fn write_column(
    connection: &Connection,
    block: i64,
    role: i64,
    name: &str,
    cells: &str,
) -> Result<(), Fault> {
    connection
        .prepare_cached("INSERT OR FAIL INTO event_column VALUES (NULL, ?, ?, ?, ?)")?
        .execute((block, role, name, cells))?;
    Ok(())
}

impl Block {
    pub fn events(&self, connection: &Connection) -> Result<Vec<StoredEvent>, Fault> {
        self.read_events(connection, true)
    }

    /// Subjects take the longest to read, and are 0 unless they are wanted.
    pub fn read_events(
        &self,
        connection: &Connection,
        wants_subjects: bool,
    ) -> Result<Vec<StoredEvent>, Fault> {
        let mut select = connection.prepare_cached(
            "SELECT cells FROM event_column WHERE block = ? AND role = ? AND name = ?",
        )?;
        let mut fields: [Vec<i64>; FIELDS.len()] = Default::default();
        for (numbers, (name, usual)) in fields.iter_mut().zip(FIELDS) {
            let mut found = select.query((self.id, DERIVED, name))?;
            let is_wanted = wants_subjects || name != "subject";
            *numbers = match if is_wanted { found.next()? } else { None } {
                Some(row) => self.parse(row.get_ref(0)?.as_str()?)?,
                None => vec![usual; self.size],
            };
        }
        let [seen, label, count, subject, kind, local, reported] = &fields;
        let mut events = Vec::with_capacity(self.size);
        for at in 0..self.size {
            events.push(StoredEvent {
                seen: seen[at],
                label: label[at],
                count: count[at].try_into().map_err(Fault::damaged)?,
                subject: subject[at],
                kind: numbered(&Kind::ALL, kind[at])?,
                is_local: local[at] != 0,
                reported: reported[at],
            });
        }
        Ok(events)
    }

    /// The table's own columns, in their order.
    pub fn columns(&self, connection: &Connection) -> Result<Vec<BlockColumn>, Fault> {
        let mut select = connection.prepare_cached(
            "SELECT id, role, name FROM event_column WHERE block = ? AND role != ? ORDER BY id",
        )?;
        let column = |row: &rusqlite::Row<'_>| {
            Ok(BlockColumn {
                id: get(row, 0)?,
                role: get(row, 1)?,
                name: get(row, 2)?,
            })
        };
        select.query_and_then((self.id, DERIVED), column)?.collect()
    }

    /// Gives each cell of a column that is not empty, with its row's index.
    pub fn each_cell(
        &self,
        connection: &Connection,
        column: &BlockColumn,
        mut take: impl FnMut(usize, &str),
    ) -> Result<(), Fault> {
        let cells = column.read(connection)?;
        let cells: Vec<Text<'_>> = self.parse(&cells)?;
        let filled = cells
            .iter()
            .enumerate()
            .filter(|(_, cell)| !cell.0.is_empty());
        filled.for_each(|(index, cell)| take(index, &cell.0));
        Ok(())
    }

    fn parse<'a, T: Deserialize<'a>>(&self, cells: &'a str) -> Result<Vec<T>, Fault> {
        let cells: Vec<T> = serde_json::from_str(cells).map_err(Fault::damaged)?;
        match cells.len() == self.size {
            true => Ok(cells),
            false => Err(Fault::damaged("a column of events has the wrong length")),
        }
    }

    fn rewrite(&self, connection: &Connection, edits: &[Option<Edit>]) -> Result<(), Fault> {
        let is_kept = |index: usize| !matches!(edits[index], Some(Edit::Remove));
        let (mut events, mut columns) = (Vec::new(), Vec::new());
        if (0..self.size).any(is_kept) {
            let stored = self.events(connection)?.into_iter().zip(edits);
            events.extend(stored.filter_map(|(event, edit)| match edit {
                None => Some(event),
                Some(Edit::Replace(changed)) => Some(*changed),
                Some(Edit::Remove) => None,
            }));
            for column in self.columns(connection)? {
                let cells = column.read(connection)?;
                let cells = self.parse::<&RawValue>(&cells)?.into_iter().enumerate();
                let kept: Vec<_> = cells
                    .filter(|(at, _)| is_kept(*at))
                    .map(|(_, cell)| cell)
                    .collect();
                columns.push((
                    column,
                    serde_json::to_string(&kept).map_err(Fault::damaged)?,
                ));
            }
        }
        connection.execute("DELETE FROM event_column WHERE block = ?", [self.id])?;
        if events.is_empty() {
            connection.execute("DELETE FROM event_block WHERE id = ?", [self.id])?;
            return Ok(());
        }
        let times = || events.iter().map(|event| event.seen);
        connection.execute(
            "UPDATE event_block SET size = ?, first = ?, last = ? WHERE id = ?",
            (events.len() as i64, times().min(), times().max(), self.id),
        )?;
        write_events(connection, self.id, &events)?;
        columns.iter().try_for_each(|(column, cells)| {
            write_column(connection, self.id, column.role, &column.name, cells)
        })
    }
}

impl BlockColumn {
    fn read(&self, connection: &Connection) -> Result<String, Fault> {
        let mut select =
            connection.prepare_cached("SELECT cells FROM event_column WHERE id = ?")?;
        Ok(select.query_row([self.id], |row| row.get(0))?)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Edit {
    Remove,
    Replace(StoredEvent),
}

/// Changes to stored rows, gathered so that each block is rewritten once.
#[derive(Default)]
pub(crate) struct Edits(BTreeMap<i64, (Block, Vec<Option<Edit>>)>);

impl Edits {
    /// A row that is removed stays removed.
    pub fn add(&mut self, block: &Block, index: usize, edit: Edit) {
        let fresh = || (*block, vec![None; block.size]);
        let slot = &mut self.0.entry(block.id).or_insert_with(fresh).1[index];
        if !matches!(slot, Some(Edit::Remove)) {
            *slot = Some(edit);
        }
    }

    pub fn apply(self, connection: &Connection) -> Result<(), Fault> {
        (self.0.values()).try_for_each(|(block, edits)| block.rewrite(connection, edits))
    }
}
