//! The columns that a query names, and the values that are met in them.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use malcast_feeds::ColumnRole;
use malcast_table::{quoted, same_name};
use rusqlite::Connection;

use crate::blocks::{Block, BlockColumn, Text};
use crate::error::Fault;
use crate::row::get;
use crate::sources::column_names;
use crate::{By, Count, Query, Source};

/// The most columns that one query reads.
const MAX_WANTED: usize = 8;
/// The columns that a message lists.
const LISTED: usize = 60;

/// An item's value in each wanted column, as its number in [`Columns`]; 0 is no value.
pub(super) type Values = [u32; MAX_WANTED];

#[derive(Debug, PartialEq, Eq)]
enum Wanted {
    /// The column as each source spells it.
    Named(Vec<String>),
    /// Whichever column names a log's hosts.
    Hosts,
    /// The same without case, for telling hosts apart.
    DistinctHosts,
}

#[derive(Default)]
pub(super) struct Columns {
    wanted: Vec<Wanted>,
    /// The index in `wanted` of each name in the query.
    indices: HashMap<String, usize>,
    pub hosts: Option<usize>,
    numbers: HashMap<Arc<str>, u32>,
    /// The values from number 1 on.
    texts: Vec<Arc<str>>,
    /// For each of a feed's lists of names, where it has each wanted column.
    positions: HashMap<i64, Vec<Option<usize>>>,
}

impl Columns {
    /// Finds the query's columns among those of the sources that are counted.
    pub fn find<'s>(
        connection: &Connection,
        query: &Query<'_>,
        count: Count,
        sources: impl Iterator<Item = &'s Source>,
    ) -> Result<Self, Fault> {
        let conditions = query.conditions.iter().map(|condition| &condition.column);
        let names = [&query.by].into_iter().chain(conditions);
        let mut names = names
            .filter_map(|by| match by {
                By::Column(name) => Some(name),
                _ => None,
            })
            .peekable();
        let (mut columns, mut present) = (Self::default(), BTreeSet::new());
        for source in sources.filter(|_| names.peek().is_some()) {
            present.extend(column_names(connection, source.id)?);
        }
        for name in names {
            let wanted = match resolve(name, &present) {
                Err(_) if same_name(name, "host") && has_hosts(connection)? => Wanted::Hosts,
                // A file without rows leaves no names of columns.
                Err(_) if !has_rows(connection)? => Wanted::Named(Vec::new()),
                found => Wanted::Named(found?),
            };
            let index = columns.want(wanted)?;
            columns.indices.insert(name.clone(), index);
        }
        if count == Count::Hosts {
            if !has_hosts(connection)? {
                return Err(Fault::Usage("no log has a column of hosts or users; name one with --host-column when it is read".into()));
            }
            columns.hosts = Some(columns.want(Wanted::DistinctHosts)?);
        }
        Ok(columns)
    }

    fn want(&mut self, wanted: Wanted) -> Result<usize, Fault> {
        if let Some(index) = self.wanted.iter().position(|other| *other == wanted) {
            return Ok(index);
        }
        if self.wanted.len() == MAX_WANTED {
            let cause =
                format!("--by, --where and --count hosts can use {MAX_WANTED} columns at most");
            return Err(Fault::Usage(cause));
        }
        self.wanted.push(wanted);
        Ok(self.wanted.len() - 1)
    }

    pub fn is_empty(&self) -> bool {
        self.wanted.is_empty()
    }

    /// Where in [`Values`] a column of the query is.
    pub fn index(&self, name: &str) -> usize {
        self.indices[name]
    }

    pub fn text(&self, number: u32) -> Option<&str> {
        Some(&self.texts[(number as usize).checked_sub(1)?])
    }

    fn number(&mut self, text: &str) -> u32 {
        if let Some(number) = self.numbers.get(text) {
            return *number;
        }
        let text: Arc<str> = text.into();
        self.texts.push(text.clone());
        self.numbers.insert(text, self.texts.len() as u32);
        self.texts.len() as u32
    }

    /// The values of each row of a block; nothing if no column is wanted.
    pub fn of_block(
        &mut self,
        connection: &Connection,
        block: &Block,
    ) -> Result<Vec<Values>, Fault> {
        if self.is_empty() {
            return Ok(Vec::new());
        }
        let mut rows = vec![Values::default(); block.size];
        let columns = block.columns(connection)?;
        let mut found = Vec::new();
        for (index, wanted) in self.wanted.iter().enumerate() {
            let fits = |column: &&BlockColumn| match wanted {
                Wanted::Named(names) => names.contains(&column.name),
                Wanted::Hosts | Wanted::DistinctHosts => column.role == ColumnRole::Host as i64,
            };
            let ignores_case = *wanted == Wanted::DistinctHosts;
            found.extend(
                columns
                    .iter()
                    .filter(fits)
                    .map(|column| (index, ignores_case, column)),
            );
        }
        for (index, ignores_case, column) in found {
            block.each_cell(connection, column, |row, cell| {
                rows[row][index] = match ignores_case {
                    true if malcast_table::is_missing(cell) => 0,
                    true => self.number(&cell.to_lowercase()),
                    false => self.number(cell),
                };
            })?;
        }
        Ok(rows)
    }

    /// The values of a feed's row, from the id of its names and the JSON list of its values.
    pub fn of_sighting(
        &mut self,
        connection: &Connection,
        (names, cells): &(i64, String),
    ) -> Result<Values, Fault> {
        if !self.positions.contains_key(names) {
            let present = stored_names(connection, *names)?;
            let position = |wanted: &Wanted| match wanted {
                Wanted::Named(names) => present.iter().position(|name| names.contains(name)),
                Wanted::Hosts | Wanted::DistinctHosts => None,
            };
            let positions = self.wanted.iter().map(position).collect();
            self.positions.insert(*names, positions);
        }
        let cells: Vec<Text<'_>> = serde_json::from_str(cells).map_err(Fault::damaged)?;
        let mut values = Values::default();
        for (index, value) in values.iter_mut().enumerate().take(self.wanted.len()) {
            let cell = self.positions[names][index].and_then(|position| cells.get(position));
            *value = cell
                .filter(|cell| !cell.0.is_empty())
                .map_or(0, |cell| self.number(&cell.0));
        }
        Ok(values)
    }
}

/// A feed's list of column names.
pub(super) fn stored_names(connection: &Connection, id: i64) -> Result<Vec<String>, Fault> {
    let mut select = connection.prepare_cached("SELECT names FROM column_names WHERE id = ?")?;
    let names = select
        .query_and_then([id], |row| get::<String>(row, 0))?
        .next();
    let names =
        names.unwrap_or_else(|| Err(Fault::damaged("the names of some columns are missing")))?;
    serde_json::from_str(&names).map_err(Fault::damaged)
}

fn has_rows(connection: &Connection) -> Result<bool, Fault> {
    let any = "SELECT 1 FROM sighting UNION ALL SELECT 1 FROM event_block";
    Ok(connection.prepare_cached(any)?.exists([])?)
}

fn has_hosts(connection: &Connection) -> Result<bool, Fault> {
    let mut select = connection.prepare_cached("SELECT 1 FROM event_column WHERE role = ?")?;
    Ok(select.exists([ColumnRole::Host as i64])?)
}

/// The columns that a name means: those with that name, else the one nested field that ends in it.
fn resolve(name: &str, present: &BTreeSet<String>) -> Result<Vec<String>, Fault> {
    let having = |test: &dyn Fn(&str) -> bool| -> Vec<String> {
        present
            .iter()
            .filter(|column| test(column))
            .cloned()
            .collect()
    };
    // MalwareBazaar's export has `file_type_guess` where its API has `file_type`.
    let named = |name: &str| {
        having(&|column| same_name(column, name) || column.strip_suffix("_guess") == Some(name))
    };
    let is_end = |column: &str| {
        let mut dots = column.match_indices('.');
        dots.any(|(at, _)| same_name(&column[at + 1..], name))
    };
    let found = [named(name), named(malcast_feeds::unwrapped_path(name))];
    if let Some(found) = found.into_iter().find(|found| !found.is_empty()) {
        return Ok(found);
    }
    let nested = having(&is_end);
    let (cause, offered) = match nested.len() {
        1 => return Ok(nested),
        0 => ("no column is called", Vec::from_iter(present)),
        _ => ("several columns end in", Vec::from_iter(&nested)),
    };
    let offered = offered.into_iter().take(LISTED).map(String::as_str);
    let offered: Vec<_> = ["family", "type", "severity", "source"]
        .into_iter()
        .chain(offered)
        .collect();
    Err(Fault::Usage(format!(
        "{cause} {}; --by and --where can take: {}",
        quoted(name),
        offered.join(", ")
    )))
}
