//! A row of the `sighting` table, and the keys by which it is found.

use malcast_feeds::{Hashes, Kind, Label, Seconds, Subject, Tlsh};
use rusqlite::types::{FromSql, FromSqlError};
use rusqlite::{Connection, Statement};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::error::Fault;

/// Every column but `kin`, in the order that [`Row`] reads and binds them.
pub(crate) const COLUMNS: &str = "id, source, kind, seen, label, stated, sha256, sha1, md5, value, tlsh, local, reported, column_names, column_values";
pub(crate) const WIDTH: usize = 15;
/// Rows in one `INSERT`.
const ROWS_AT_ONCE: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Row {
    pub id: i64,
    pub source: i64,
    pub subject: Subject,
    pub seen: Option<Seconds>,
    pub label: i64,
    pub stated: Seconds,
    pub tlsh: Option<Tlsh>,
    pub is_local: Option<bool>,
    pub reported: Option<Seconds>,
    /// The id of the names of a feed's other columns, and their values as a JSON list.
    pub columns: Option<(i64, String)>,
}

#[inline]
pub(crate) fn get<T: FromSql>(row: &rusqlite::Row<'_>, column: usize) -> Result<T, Fault> {
    Ok(T::column_result(row.get_ref(column)?)?)
}

/// The variant that a column's number stands for.
pub(crate) fn numbered<T: Copy>(all: &[T], number: i64) -> Result<T, Fault> {
    let found = usize::try_from(number)
        .ok()
        .and_then(|place| all.get(place));
    Ok(*found.ok_or(FromSqlError::OutOfRange(number))?)
}

impl Row {
    pub fn read(row: &rusqlite::Row<'_>) -> Result<Self, Fault> {
        let subject = match get(row, 9)? {
            Some(value) => Subject::Named(numbered(&Kind::ALL, get(row, 2)?)?, value),
            None => Subject::Hashed(Hashes {
                sha256: get(row, 6)?,
                sha1: get(row, 7)?,
                md5: get(row, 8)?,
            }),
        };
        Ok(Self {
            id: get(row, 0)?,
            source: get(row, 1)?,
            subject,
            seen: get(row, 3)?,
            label: get(row, 4)?,
            stated: get(row, 5)?,
            tlsh: get::<Option<_>>(row, 10)?.map(Tlsh),
            is_local: get(row, 11)?,
            reported: get(row, 12)?,
            columns: get::<Option<_>>(row, 13)?.zip(get(row, 14)?),
        })
    }

    /// Binds the [`WIDTH`] parameters that follow the first `before`.
    fn bind(&self, statement: &mut Statement<'_>, before: usize) -> rusqlite::Result<()> {
        let ([sha256, sha1, md5], value) = match &self.subject {
            Subject::Hashed(hashes) => (hashes.slots(), None),
            Subject::Named(_, value) => ([None; 3], Some(value.as_str())),
        };
        statement.raw_bind_parameter(before + 1, self.id)?;
        statement.raw_bind_parameter(before + 2, self.source)?;
        statement.raw_bind_parameter(before + 3, self.subject.kind() as i64)?;
        statement.raw_bind_parameter(before + 4, self.seen)?;
        statement.raw_bind_parameter(before + 5, self.label)?;
        statement.raw_bind_parameter(before + 6, self.stated)?;
        statement.raw_bind_parameter(before + 7, sha256)?;
        statement.raw_bind_parameter(before + 8, sha1)?;
        statement.raw_bind_parameter(before + 9, md5)?;
        statement.raw_bind_parameter(before + 10, value)?;
        statement.raw_bind_parameter(before + 11, self.tlsh.as_ref().map(|tlsh| &tlsh.0[..]))?;
        statement.raw_bind_parameter(before + 12, self.is_local)?;
        statement.raw_bind_parameter(before + 13, self.reported)?;
        let (names, values) = self
            .columns
            .as_ref()
            .map(|(id, values)| (id, values))
            .unzip();
        statement.raw_bind_parameter(before + 14, names)?;
        statement.raw_bind_parameter(before + 15, values)
    }

    /// Rows with equal statements are kept as one.
    pub fn statement(&self) -> (i64, i64, &Subject) {
        (self.source, self.label, &self.subject)
    }

    /// Takes in a repeat of its statement, in a way that no order of repeats changes. True if
    /// that changed it.
    pub fn absorb(&mut self, repeat: &Self) -> bool {
        let state = |row: &Self| (row.seen, row.stated, row.tlsh, row.reported);
        let before = state(self);
        let has_later_columns =
            repeat.columns != self.columns && repeat.columns_rank() > self.columns_rank();
        if has_later_columns {
            self.columns.clone_from(&repeat.columns);
        }
        if repeat
            .seen
            .is_some_and(|seen| self.seen.is_none_or(|own| seen < own))
        {
            (self.seen, self.is_local) = (repeat.seen, repeat.is_local);
        }
        self.stated = self.stated.max(repeat.stated);
        self.tlsh = self.tlsh.max(repeat.tlsh);
        self.reported = self.reported.min(repeat.reported);
        has_later_columns || before != state(self)
    }

    fn columns_rank(&self) -> Option<(Seconds, &str)> {
        let (_, values) = self.columns.as_ref()?;
        Some((self.stated, values))
    }

    /// Writes back what [`Row::absorb`] may change.
    pub fn save(&self, connection: &Connection) -> Result<(), Fault> {
        let mut update = connection.prepare_cached(
            "UPDATE sighting SET (seen, stated, tlsh, local, reported, column_names, column_values)
             = (?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
        )?;
        let (names, values) = self
            .columns
            .as_ref()
            .map(|(id, values)| (id, values))
            .unzip();
        let tlsh = self.tlsh.map(|tlsh| tlsh.0);
        update.execute((
            self.seen,
            self.stated,
            tlsh,
            self.is_local,
            self.reported,
            names,
            values,
            self.id,
        ))?;
        Ok(())
    }
}

pub(crate) fn insert(connection: &Connection, rows: &[Row]) -> Result<(), Fault> {
    let (many, rest) = rows.split_at(rows.len() - rows.len() % ROWS_AT_ONCE);
    for (rows, at_once) in [(many, ROWS_AT_ONCE), (rest, 1)] {
        if rows.is_empty() {
            continue;
        }
        let values = vec![format!("({})", ["?"; WIDTH].join(",")); at_once].join(",");
        // Without `OR FAIL`, SQLite keeps a journal for each statement.
        let mut insert = connection.prepare_cached(&format!(
            "INSERT OR FAIL INTO sighting ({COLUMNS}) VALUES {values}"
        ))?;
        for chunk in rows.chunks(at_once) {
            for (index, row) in chunk.iter().enumerate() {
                row.bind(&mut insert, index * WIDTH)?;
            }
            insert.raw_execute()?;
        }
    }
    Ok(())
}

pub(crate) fn read_label(connection: &Connection, id: i64) -> Result<Label, Fault> {
    let body: String = connection
        .prepare_cached("SELECT body FROM label WHERE id = ?")?
        .query_row([id], |row| row.get(0))?;
    serde_json::from_str(&body).map_err(Fault::damaged)
}

/// The first of a subject's [`keys`].
pub(crate) fn key(subject: &Subject) -> i64 {
    keys(subject).next().unwrap_or_default()
}

/// A digest of each name of the subject, strongest first. Rows that share one may be of one
/// subject; [`identity`](crate::identity) decides from the full values.
pub(crate) fn keys(subject: &Subject) -> impl Iterator<Item = i64> {
    let names = match subject {
        Subject::Hashed(hashes) => hashes.slots(),
        Subject::Named(_, value) => [Some(value.as_bytes()), None, None],
    };
    let seed = subject.kind() as u64;
    // 56 bits fill the eight bytes in which SQLite writes such a key.
    names
        .into_iter()
        .flatten()
        .map(move |name| (xxh3_64_with_seed(name, seed) >> 8) as i64)
}
