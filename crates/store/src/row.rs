//! A row of the `sighting` table, and the keys by which it is found.

use malcast_feeds::{Hashes, Kind, Label, Seconds, Subject, Tlsh};
use rusqlite::Connection;
use rusqlite::types::{FromSql, FromSqlError, ValueRef};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::error::Fault;

/// Every column but `kin`, in the order that [`Row`] reads and binds them.
pub(crate) const COLUMNS: &str = "id, source, kind, seen, label, stated, sha256, sha1, md5, value, tlsh, local, reported, column_names, column_values";
pub(crate) const WIDTH: usize = 15;
/// Rows in one `INSERT`. The copies of more would not fit in SQLite's lookaside memory.
const ROWS_AT_ONCE: usize = 16;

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

    /// Its values for [`COLUMNS`].
    #[inline(always)]
    fn values(&self) -> [ValueRef<'_>; WIDTH] {
        use ValueRef::{Blob, Integer, Null, Text};
        let ([sha256, sha1, md5], value) = match &self.subject {
            Subject::Hashed(hashes) => (hashes.slots(), None),
            Subject::Named(_, value) => ([None; 3], Some(value.as_bytes())),
        };
        let columns = self.columns.as_ref();
        [
            Integer(self.id),
            Integer(self.source),
            Integer(self.subject.kind() as i64),
            self.seen.map_or(Null, Integer),
            Integer(self.label),
            Integer(self.stated),
            sha256.map_or(Null, Blob),
            sha1.map_or(Null, Blob),
            md5.map_or(Null, Blob),
            value.map_or(Null, Text),
            self.tlsh.as_ref().map_or(Null, |tlsh| Blob(&tlsh.0)),
            self.is_local
                .map_or(Null, |is_local| Integer(is_local.into())),
            self.reported.map_or(Null, Integer),
            columns.map_or(Null, |(names, _)| Integer(*names)),
            columns.map_or(Null, |(_, values)| Text(values.as_bytes())),
        ]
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

/// Appends rows whose ids follow the last one's. SQLite gives them those ids itself, which spares
/// it a search for each. Columns that no row has are left out.
pub(crate) fn insert(connection: &Connection, rows: &[Row]) -> Result<(), Fault> {
    let mut is_filled = [false; WIDTH];
    for row in rows {
        for (is_filled, value) in is_filled.iter_mut().zip(row.values()) {
            *is_filled |= !matches!(value, ValueRef::Null);
        }
    }
    let columns = COLUMNS.split(", ").enumerate().skip(1);
    let (columns, names): (Vec<_>, Vec<_>) = columns.filter(|(at, _)| is_filled[*at]).unzip();
    let (many, rest) = rows.split_at(rows.len() - rows.len() % ROWS_AT_ONCE);
    for (rows, at_once) in [(many, ROWS_AT_ONCE), (rest, 1)] {
        let Some(last) = rows.last() else { continue };
        let values = format!("({})", vec!["?"; columns.len()].join(","));
        // Without `OR FAIL`, SQLite keeps a journal for each statement.
        let mut insert = connection.prepare_cached(&format!(
            "INSERT OR FAIL INTO sighting ({}) VALUES {}",
            names.join(","),
            vec![values; at_once].join(",")
        ))?;
        for chunk in rows.chunks(at_once) {
            for (index, row) in chunk.iter().enumerate() {
                let values = row.values();
                for (parameter, &column) in (index * columns.len() + 1..).zip(&columns) {
                    insert.raw_bind_parameter(parameter, values[column])?;
                }
            }
            insert.raw_execute()?;
        }
        if connection.last_insert_rowid() != last.id {
            return Err(Fault::damaged("new sightings do not follow the last one"));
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
