//! Removes a source from the store.

use std::ops::RangeInclusive;

use rusqlite::Connection;

use crate::blocks::blocks_of;
use crate::error::Fault;
use crate::row::{self, COLUMNS, Row, get};
use crate::sources::{find_source, sources};
use crate::{Error, Writer};

impl Writer<'_> {
    /// Removes all that a source said, and gives the number of its sightings. Each row of a table
    /// that has no hash or indicator is one.
    pub fn forget(&mut self, source: &str) -> Result<u64, Error> {
        self.remove(source).map_err(|fault| fault.of(self.name))
    }

    fn remove(&self, name: &str) -> Result<u64, Fault> {
        let (connection, sources) = (&*self.connection, sources(self.connection)?);
        let source = sources[find_source(connection, &sources, name)?].id;
        let mut select = connection
            .prepare("SELECT DISTINCT kin FROM sighting WHERE kin IS NOT NULL AND source = ?")?;
        let kins: Vec<i64> = select
            .query_map([source], |row| row.get(0))?
            .collect::<Result<_, _>>()?;
        // By runs, since SQLite would probe a temporary index for each key, which is slow once
        // that outgrows its cache.
        let ids = self.runs("SELECT id, source FROM sighting ORDER BY id", |of| {
            of == source
        })?;
        let is_leaving = |id| {
            let run = ids.partition_point(|run| *run.end() < id);
            ids.get(run).is_some_and(|run| run.contains(&id))
        };
        let keys = self.runs("SELECT key, sighting FROM lookup ORDER BY key", is_leaving)?;
        self.delete("DELETE FROM lookup WHERE key BETWEEN ? AND ?", &keys)?;
        let mut sightings = self.delete("DELETE FROM sighting WHERE id BETWEEN ? AND ?", &ids)?;
        for kin in kins {
            self.progress.check()?;
            mend(connection, kin)?;
        }
        for block in blocks_of(connection, source)? {
            self.progress.check()?;
            let events = block.events(connection)?;
            sightings += events.iter().filter(|event| event.subject == 0).count() as u64;
            connection.execute("DELETE FROM event_column WHERE block = ?", [block.id])?;
            connection.execute("DELETE FROM event_block WHERE id = ?", [block.id])?;
        }
        for table in ["span", "import", "column_names"] {
            connection.execute(&format!("DELETE FROM {table} WHERE source = ?"), [source])?;
        }
        connection.execute("DELETE FROM source WHERE id = ?", [source])?;
        connection.execute(
            "DELETE FROM label WHERE id NOT IN (SELECT label FROM sighting) AND id NOT IN (
                 SELECT value FROM event_column, json_each(cells) WHERE role = 0 AND name = 'label'
             )",
            [],
        )?;
        Ok(sightings)
    }

    /// The ranges of a query's first column within which every row's second passes the test.
    fn runs(
        &self,
        query: &str,
        test: impl Fn(i64) -> bool,
    ) -> Result<Vec<RangeInclusive<i64>>, Fault> {
        let mut select = self.connection.prepare(query)?;
        let mut rows = select.query([])?;
        let (mut runs, mut is_running) = (Vec::<RangeInclusive<i64>>::new(), false);
        while let Some(row) = rows.next()? {
            self.progress.check()?;
            let (key, passes) = (get(row, 0)?, test(get(row, 1)?));
            match runs.last_mut() {
                Some(run) if passes && is_running => *run = *run.start()..=key,
                _ => runs.extend(passes.then_some(key..=key)),
            }
            is_running = passes;
        }
        Ok(runs)
    }

    /// Runs a statement on each range, and counts the rows that it removes.
    fn delete(&self, statement: &str, runs: &[RangeInclusive<i64>]) -> Result<u64, Fault> {
        let mut delete = self.connection.prepare(statement)?;
        let mut rows = 0;
        for run in runs {
            self.progress.check()?;
            rows += delete.execute((run.start(), run.end()))? as u64;
        }
        Ok(rows)
    }
}

/// Removes one row of `sighting`.
pub(crate) fn remove_sighting(connection: &Connection, row: &Row) -> Result<(), Fault> {
    let kin: Option<i64> = connection
        .prepare_cached("DELETE FROM sighting WHERE id = ? RETURNING kin")?
        .query_row([row.id], |row| row.get(0))?;
    let mut delete =
        connection.prepare_cached("DELETE FROM lookup WHERE key = ? AND sighting = ?")?;
    row::keys(&row.subject).try_for_each(|key| delete.execute((key, row.id)).map(drop))?;
    kin.map_or(Ok(()), |kin| mend(connection, kin))
}

/// Lets the rows that are left of a kin be found again. They stay one kin even if nothing ties
/// them now, which does no harm: identity is decided from their hashes.
fn mend(connection: &Connection, kin: i64) -> Result<(), Fault> {
    let mut select = connection.prepare_cached(&format!(
        "SELECT {COLUMNS} FROM sighting WHERE kin = ? ORDER BY id"
    ))?;
    let rows: Vec<_> = select
        .query_and_then([kin], Row::read)?
        .collect::<Result<_, _>>()?;
    let mut insert = connection.prepare_cached("INSERT OR IGNORE INTO lookup VALUES (?, ?)")?;
    for row in &rows {
        row::keys(&row.subject).try_for_each(|key| insert.execute((key, row.id)).map(drop))?;
    }
    let first = rows
        .first()
        .filter(|_| rows.len() > 1)
        .map(|first| first.id);
    connection
        .prepare_cached("UPDATE sighting SET kin = ? WHERE kin = ?")?
        .execute((first, kin))?;
    Ok(())
}
