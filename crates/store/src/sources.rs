//! The sources of a store.

use malcast_feeds::{Seconds, Zone, file_stem};
use malcast_progress::Progress;
use rusqlite::Connection;
use serde::Serialize;

use crate::error::Fault;
use crate::row::get;
use crate::{Error, Store};

/// The sources that a message lists.
const LISTED: usize = 40;

/// A source of sightings or events.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    pub(crate) id: i64,
    pub name: String,
    /// Whether its rows are events, which are counted however often their subjects recur.
    pub is_log: bool,
    /// Whether `--source` gave its name.
    pub(crate) is_given: bool,
    /// Whether it holds rows of a user's table.
    pub(crate) has_events: bool,
    /// The zone of its times that were written without one.
    pub(crate) zone: Option<Zone>,
    /// From when on it is known which of its rows came late; `None` if none did.
    pub(crate) delays_from: Option<Seconds>,
}

/// What a store holds of one source.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct SourceSummary {
    pub source: String,
    /// `feed`, `log`, `table`, or `labels` for a source without dates.
    pub kind: String,
    /// Its distinct pairs of a sample or indicator and a label.
    pub sightings: u64,
    /// The rows of a user's table.
    pub rows: u64,
    pub first_day: Option<String>,
    pub last_day: Option<String>,
    pub files: u64,
    pub last_ingested: Option<String>,
    pub timezone: Option<String>,
    /// The names that `--by` and `--where` can take.
    pub columns: Vec<String>,
}

impl Store {
    /// Every source, in the order of their names.
    pub fn sources(&self, progress: &Progress) -> Result<Vec<SourceSummary>, Error> {
        self.read(progress, summaries)
    }
}

fn summaries(connection: &Connection) -> Result<Vec<SourceSummary>, Fault> {
    let mut select = connection.prepare(
        "SELECT sources.*, source.id, ifnull(counted.sightings, 0), (
             SELECT ifnull(sum(size), 0) FROM event_block JOIN import ON import.id = import
             WHERE import.source = source.id
         )
         FROM sources JOIN source ON source.name = sources.source
         LEFT JOIN (SELECT source, count(*) AS sightings FROM sighting GROUP BY source) AS counted
             ON counted.source = source.id
         ORDER BY source.name",
    )?;
    let summary = |row: &rusqlite::Row<'_>| {
        let number = |column| get::<i64>(row, column).map(i64::unsigned_abs);
        Ok(SourceSummary {
            source: get(row, 0)?,
            kind: get(row, 1)?,
            first_day: get(row, 2)?,
            last_day: get(row, 3)?,
            files: number(4)?,
            last_ingested: get(row, 5)?,
            timezone: get(row, 6)?,
            columns: column_names(connection, get(row, 7)?)?,
            sightings: number(8)?,
            rows: number(9)?,
        })
    };
    select.query_and_then([], summary)?.collect()
}

/// The names of a source's columns, each once.
pub(crate) fn column_names(connection: &Connection, source: i64) -> Result<Vec<String>, Fault> {
    let mut select = connection.prepare_cached(
        "SELECT value FROM column_names, json_each(names) WHERE source = ?1
         UNION
         SELECT event_column.name FROM import
         JOIN event_block ON event_block.import = import.id
         JOIN event_column ON block = event_block.id
         WHERE source = ?1 AND role != 0",
    )?;
    select
        .query_and_then([source], |row| get(row, 0))?
        .collect()
}

/// Every source, in the order of their names.
pub(crate) fn sources(connection: &Connection) -> Result<Vec<Source>, Fault> {
    let mut select = connection.prepare_cached(
        "SELECT id, name, ifnull(log, 0), ifnull(given, 0), timezone, delays_from, EXISTS (
             SELECT 1 FROM import JOIN event_block ON import = import.id WHERE source = source.id
         )
         FROM source ORDER BY name",
    )?;
    let source = |row: &rusqlite::Row<'_>| {
        let zone = get::<Option<String>>(row, 4)?.map(|name| name.parse());
        Ok(Source {
            id: get(row, 0)?,
            name: get(row, 1)?,
            is_log: get(row, 2)?,
            is_given: get(row, 3)?,
            zone: zone.transpose().map_err(Fault::damaged)?,
            delays_from: get(row, 5)?,
            has_events: get(row, 6)?,
        })
    };
    select.query_and_then([], source)?.collect()
}

/// The index of the source with this name, or of the one whose only file had it.
pub(crate) fn find_source(
    connection: &Connection,
    sources: &[Source],
    name: &str,
) -> Result<usize, Fault> {
    let is_name = |other: &str| other.eq_ignore_ascii_case(name);
    if let Some(index) = sources.iter().position(|source| is_name(&source.name)) {
        return Ok(index);
    }
    let mut select = connection.prepare("SELECT DISTINCT file FROM import WHERE source = ?")?;
    for (index, source) in sources.iter().enumerate() {
        let files = select.query_and_then([source.id], |row| get(row, 0))?;
        let files: Vec<String> = files.collect::<Result<_, _>>()?;
        if source.has_events && files.iter().all(|file| is_name(file_stem(file))) {
            return Ok(index);
        }
    }
    let names = sources.iter().take(LISTED);
    let names: Vec<_> = names.map(|source| source.name.as_str()).collect();
    let names = match names[..] {
        [] => "none".to_owned(),
        _ => names.join(", "),
    };
    Err(Fault::Other(format!(
        "no source is called `{name}`; the sources are: {names}"
    )))
}

/// Moves all that one source said to another, and removes it. None of its sightings has an id below
/// `first_sighting`.
pub(crate) fn merge(
    connection: &Connection,
    from: i64,
    into: i64,
    first_sighting: i64,
) -> Result<(), Fault> {
    connection.execute(
        "UPDATE sighting SET source = ?2 WHERE source = ?1 AND id >= ?3",
        (from, into, first_sighting),
    )?;
    for statement in [
        "UPDATE import SET source = ?2 WHERE source = ?1",
        "UPDATE OR REPLACE span SET source = ?2 WHERE source = ?1",
        "UPDATE source SET (log, timezone, delays_from) = (
             SELECT max(log), max(timezone), min(delays_from) FROM source WHERE id IN (?1, ?2)
         ) WHERE id = ?2",
        "DELETE FROM source WHERE id = ?1 AND id != ?2",
    ] {
        connection.execute(statement, (from, into))?;
    }
    Ok(())
}
