//! Gathers what the readers find: sightings and events in batches, and an account of the rest.

use std::ops::RangeInclusive;
use std::sync::Arc;

use jiff::Timestamp;
use malcast_progress::Progress;
use malcast_table::Row;

use super::cells::unquoted;
use super::extent::{Dates, Extent};
use super::layout::Layout;
use super::{Batch, ReadOptions, Reading, Sink};
use crate::details::JsonList;
use crate::event::EventsBuilder;
use crate::origin::{CollectionMode, Origin};
use crate::{Columns, DAY, Details, Error, Event, Kind, Seconds, Sighting, Span, Subject};

const BATCH: usize = 4096;
const MAX_ROLES: usize = 64;
const MAX_FAULTS: usize = 1000;
/// The start of 1980. An earlier date is a zero that stands for "none".
const EARLIEST: Seconds = 315_532_800;
/// One mistyped year would add decades of empty periods to every series.
const FURTHEST_AHEAD: Seconds = 5 * 365 * DAY;

/// The times that a sighting can have.
pub fn plausible_dates() -> RangeInclusive<Seconds> {
    EARLIEST..=Timestamp::now().as_second() + FURTHEST_AHEAD
}

pub(super) struct Collector<'a> {
    pub name: &'a str,
    pub options: &'a ReadOptions,
    pub reading: Reading,
    pub origin: Option<Origin>,
    pub exported: Option<Seconds>,
    progress: &'a Progress,
    sink: &'a mut Sink<'a>,
    batch: Vec<Sighting>,
    column_values: String,
    events: EventsBuilder,
    /// The records that were taken.
    records: u64,
    past: Dates,
    /// Those more than a day ahead of the clock.
    future: Dates,
    now: Seconds,
    plausible: RangeInclusive<Seconds>,
}

impl<'a> Collector<'a> {
    pub fn new(
        name: &'a str,
        options: &'a ReadOptions,
        progress: &'a Progress,
        sink: &'a mut Sink<'a>,
    ) -> Self {
        Self {
            name,
            options,
            reading: Reading {
                file: name.to_owned(),
                ..Reading::default()
            },
            origin: None,
            exported: options.window.map(|(_, end)| end),
            progress,
            sink,
            batch: Vec::new(),
            column_values: String::new(),
            events: EventsBuilder::default(),
            records: 0,
            past: Dates::default(),
            future: Dates::default(),
            now: Timestamp::now().as_second(),
            plausible: plausible_dates(),
        }
    }

    /// Says where the file comes from, unless an earlier record has.
    pub fn identify(&mut self, origin: impl FnOnce() -> Origin) {
        if self.origin.is_none() {
            let origin = self.origin.insert(origin());
            self.reading
                .source
                .clone_from(self.options.source.as_ref().unwrap_or(&origin.source));
            self.reading.format = origin.format;
        }
    }

    /// As [`Collector::identify`], for a table or a record with this layout.
    pub fn identify_by(&mut self, layout: &Layout, banner: &[String], is_json: bool) {
        let name = self.name;
        self.identify(|| layout.origin(name, banner, is_json));
        for role in &layout.roles {
            if !self.reading.columns.contains(role) && self.reading.columns.len() < MAX_ROLES {
                self.reading.columns.push(role.clone());
            }
        }
    }

    pub fn exported_at(&mut self, time: Option<Seconds>) {
        self.exported = self
            .exported
            .max(time.filter(|time| self.plausible.contains(time)));
    }

    pub fn refuse(&mut self, line: u64, cause: impl Into<String>) {
        self.reading.unreadable += 1;
        if self.reading.faults.len() < MAX_FAULTS {
            self.reading.faults.push((line, cause.into()));
        }
    }

    /// Counts a record that is passed over. The reason names such records, in the plural.
    pub fn skip(&mut self, reason: &'static str) {
        self.reading.skipped += 1;
        *self.reading.skip_reasons.entry(reason).or_default() += 1;
    }

    /// The other columns of the sighting that is pushed next. `names` is a JSON list.
    pub fn details<'v>(
        &mut self,
        names: Arc<str>,
        values: impl IntoIterator<Item = &'v str>,
    ) -> Details {
        let values = JsonList::append(&mut self.column_values, values);
        Details {
            columns: Some(Columns { names, values }),
            ..Details::default()
        }
    }

    pub fn push(&mut self, line: u64, mut sighting: Sighting) -> Result<(), Error> {
        sighting.seen = sighting.seen.or(self.options.seen);
        if self.accept(line, sighting.seen, sighting.subject.kind()) {
            self.add_sighting(sighting);
        } else if let Some(columns) = sighting.details.columns {
            self.column_values.truncate(columns.values.start);
        }
        self.flush_if_full()
    }

    /// Takes a row of a user's table, and its sighting if it has one.
    pub fn push_event(
        &mut self,
        layout: &Layout,
        row: &Row,
        mut event: Event,
        sighting: Option<Sighting>,
    ) -> Result<(), Error> {
        event.seen = event.seen.or(self.options.seen);
        let kind = event.subject.as_ref().map_or(Kind::Sample, Subject::kind);
        if !self.accept(row.line(), event.seen, kind) {
            return Ok(());
        }
        let reading = &mut self.reading;
        reading.is_log |= layout.is_log();
        reading.has_reported |= event.reported.is_some();
        reading.is_local = reading.is_local.or(event.seen.map(|_| event.is_local));
        if let Some(sighting) = sighting {
            self.add_sighting(Sighting {
                seen: event.seen,
                ..sighting
            });
        }
        self.events
            .push(event, &layout.kept, |column| unquoted(row.get(column)));
        self.flush_if_full()
    }

    /// Notes a record's date, or refuses the record for it.
    fn accept(&mut self, line: u64, seen: Option<Seconds>, kind: Kind) -> bool {
        match seen {
            None => self.reading.undated += 1,
            Some(seen) if !self.plausible.contains(&seen) => {
                self.refuse(
                    line,
                    "the date is before 1980, or years in the future; correct it",
                );
                return false;
            }
            Some(seen) => self.note_date(seen, kind),
        }
        self.records += 1;
        true
    }

    fn add_sighting(&mut self, mut sighting: Sighting) {
        let said = self.exported.or(sighting.seen).unwrap_or(0);
        sighting.stated = sighting.stated.max(said);
        self.batch.push(sighting);
    }

    fn note_date(&mut self, seen: Seconds, kind: Kind) {
        if seen > self.now + DAY {
            self.future.add(seen);
        } else {
            self.past.add(seen);
        }
        if !self.reading.kinds.contains(&kind) {
            self.reading.kinds.push(kind);
        }
    }

    fn waiting(&self) -> usize {
        self.batch.len().max(self.events.len())
    }

    fn is_table(&self) -> bool {
        (self.origin.as_ref()).is_some_and(|origin| origin.gathering == CollectionMode::Table)
    }

    fn flush_if_full(&mut self) -> Result<(), Error> {
        if self.waiting() < BATCH {
            Ok(())
        } else {
            self.flush()
        }
    }

    fn flush(&mut self) -> Result<(), Error> {
        self.progress.advance(self.waiting() as u64)?;
        let room = self.batch.len();
        let text = String::with_capacity(self.column_values.len() * 9 / 8);
        let batch = Batch {
            source: self.reading.source.clone(),
            is_named_by_file: self.is_table() && self.options.source.is_none(),
            is_log: self.reading.is_log,
            sightings: std::mem::replace(&mut self.batch, Vec::with_capacity(room)),
            column_values: std::mem::replace(&mut self.column_values, text),
            events: self.events.take(),
        };
        Ok((self.sink)(batch)?)
    }

    pub fn finish(mut self) -> Result<Reading, Error> {
        self.reading.faults.sort_by_key(|(line, _)| *line);
        if let (0, Some((line, cause))) = (
            self.records + self.reading.skipped,
            self.reading.faults.first(),
        ) {
            return Err(Error::at(self.name, *line, cause));
        }
        if self.waiting() > 0 {
            self.flush()?;
        }
        self.reading.kinds.sort();
        self.reading.in_future = self.future.count();
        self.past.allow_for(std::mem::take(&mut self.future));
        self.reading.has_lost_columns = self.events.has_lost_columns;
        if self.is_table() {
            let span = |run: Extent| Span {
                start: run.first,
                end: run.last,
                gathering: CollectionMode::Table,
            };
            self.reading.runs = self.past.runs().into_iter().map(span).collect();
            self.reading.timezone.clone_from(&self.options.timezone);
        }
        if let (Some(Extent { first, last, .. }), Some(mut origin)) =
            (self.past.extent(), self.origin)
        {
            let asked = self.options.window.map(|(start, _)| start);
            if asked.is_some() {
                origin.gathering = CollectionMode::Export;
            }
            let mut span = origin.span(first, last, self.exported);
            span.start = asked.unwrap_or(span.start);
            self.reading.has_older_entries = asked.is_none() && first < span.start;
            self.reading.span = Some(span);
        }
        Ok(self.reading)
    }
}
