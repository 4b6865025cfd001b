//! One pass over what a query counts.

use foldhash::HashMap;
use malcast_feeds::{DAY, Namer, Seconds, Zone};
use malcast_progress::Progress;
use rusqlite::Connection;

use super::columns::Columns;
use super::items::Item;
use super::resolved_labels::ResolvedLabels;
use crate::error::Fault;
use crate::sources::{find_source, sources};
use crate::{Count, Query, Source};

/// Takes each item, with the texts of its values.
pub(super) type Take<'t, 'a> = dyn FnMut(Item<'a>, &Columns) + 't;

pub(super) struct Scan<'a> {
    pub connection: &'a Connection,
    pub namer: &'a Namer,
    pub progress: &'a Progress,
    pub resolved_labels: ResolvedLabels,
    /// Never [`Count::Auto`].
    pub count: Count,
    pub zone: Option<Zone>,
    pub sources: Vec<Source>,
    /// For each source, whether it is counted.
    pub is_counted: Vec<bool>,
    /// The chosen sources that have no events, where events are counted.
    pub left_out: Vec<usize>,
    /// Whether each item has to know where it is stored.
    pub is_for_listing: bool,
    indices: HashMap<i64, usize>,
}

impl<'a> Scan<'a> {
    pub fn new(
        connection: &'a Connection,
        query: &Query<'_>,
        namer: &'a Namer,
        progress: &'a Progress,
    ) -> Result<Self, Fault> {
        let sources = sources(connection)?;
        let mut is_chosen = vec![query.sources.is_empty(); sources.len()];
        for name in query.sources {
            is_chosen[find_source(connection, &sources, name)?] = true;
        }
        let chosen = || (0..sources.len()).filter(|&index| is_chosen[index]);
        let has_log = chosen().any(|index| sources[index].is_log);
        let count = match query.count {
            Count::Auto if has_log => Count::Events,
            Count::Auto => Count::Sightings,
            count => count,
        };
        let can_count = |source: &Source| {
            !count.is_of_events()
                || if has_log {
                    source.is_log
                } else {
                    source.has_events
                }
        };
        let (counted, left_out): (Vec<_>, Vec<_>) =
            chosen().partition(|&index| can_count(&sources[index]));
        if counted.is_empty() && count.is_of_events() {
            return Err(Fault::Usage(format!(
                "--count {} needs a log or a table of your own, and a feed has only sightings; a table that an earlier malcast stored has to be ingested again",
                count.name()
            )));
        }
        let mut zones = counted
            .iter()
            .filter_map(|&index| sources[index].zone.as_ref());
        let usual_zone = zones
            .next()
            .filter(|first| zones.all(|zone| zone == *first));
        progress.stage("counting", 0);
        Ok(Self {
            connection,
            namer,
            progress,
            resolved_labels: ResolvedLabels::read(connection, namer, progress)?,
            count,
            zone: query.zone.or(usual_zone).cloned(),
            is_counted: (0..sources.len())
                .map(|index| counted.binary_search(&index).is_ok())
                .collect(),
            left_out,
            is_for_listing: false,
            indices: (sources.iter().map(|source| source.id).zip(0..)).collect(),
            sources,
        })
    }

    /// The sources that are counted, each with its index.
    pub fn counted(&self) -> impl Iterator<Item = (usize, &Source)> {
        let sources = self.sources.iter().enumerate();
        sources.filter(|(index, _)| self.is_counted[*index])
    }

    pub fn columns(&self, query: &Query<'_>) -> Result<Columns, Fault> {
        // Any source that knows a subject may supply a column for it.
        let can_lend =
            |(index, _): &(usize, &Source)| !self.count.is_of_events() || self.is_counted[*index];
        let sources = self.sources.iter().enumerate().filter(can_lend);
        Columns::find(
            self.connection,
            query,
            self.count,
            sources.map(|(_, source)| source),
        )
    }

    pub fn each<'s>(&'s self, columns: &mut Columns, take: &mut Take<'_, 's>) -> Result<(), Fault> {
        if self.count.is_of_events() {
            return self.each_event(columns, take);
        }
        let first_rows = self.each_row_without_subject(columns, take)?;
        self.each_subject(&first_rows, columns, take)
    }

    /// The index of the source with this id.
    pub fn source(&self, id: i64) -> Result<usize, Fault> {
        let index = self.indices.get(&id).copied();
        index.ok_or_else(|| Fault::damaged("a sighting's source is missing"))
    }

    /// A source's time on the clock of the query's zone. A time that was written without a zone is
    /// of the zone that the source was ingested with, or else of the query's. A bare date stays.
    #[inline]
    pub fn clock(&self, source: usize, time: Seconds, is_local: Option<bool>) -> Seconds {
        let Some(zone) = &self.zone else {
            return time;
        };
        let is_midnight = time % DAY == 0;
        match (is_local.unwrap_or(is_midnight), &self.sources[source].zone) {
            (false, _) => zone.to_local(time),
            (true, Some(own)) if !is_midnight && own != zone => zone.to_local(own.to_utc(time)),
            (true, _) => time,
        }
    }
}
