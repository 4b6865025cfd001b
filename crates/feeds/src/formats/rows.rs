//! Rows of a table, or flattened JSON records, become sightings and events.

use std::sync::Arc;

use foldhash::HashMap;
use malcast_names::is_benign;
use malcast_table::{Row, quoted, read_count};

use super::ReadOptions;
use super::abuse_ch::ONLINE_WINDOW;
use super::cells::{Fault, cell, is_totals, subject, unquoted};
use super::collector::Collector;
use super::layout::Layout;
use super::times::{Times, Undecided, latest_reading};
use crate::{
    Authority, Details, Error, Event, Kind, Label, MAX_VALUE_BYTES, Naming, Seconds, Sighting, Tlsh,
};

/// Feeds repeat a few thousand labels; past this many the cache starts afresh.
const MAX_LABELS: usize = 1 << 16;
const BENIGN_ROWS: &str = "rows labelled as benign";

/// A row's time and reported time.
#[derive(Clone, Copy)]
struct Dated {
    seen: Option<Seconds>,
    is_local: bool,
    reported: Option<Seconds>,
}

#[derive(Default)]
pub(super) struct Rows {
    times: Times,
    /// Rows whose dates fit both orders, until one fits only one.
    waiting: Vec<(Arc<Layout>, Row)>,
    /// Each label, and whether it is benign, by the cells that it is made of.
    labels: HashMap<String, (Arc<Label>, bool)>,
    label_cells: String,
    /// Whether every URL is online, in a list that says.
    all_online: Option<bool>,
}

impl Rows {
    pub fn new(options: &ReadOptions) -> Self {
        Self {
            times: Times::new(options.date_order, options),
            ..Self::default()
        }
    }

    pub fn add(
        &mut self,
        layout: &Arc<Layout>,
        row: &Row,
        collector: &mut Collector<'_>,
    ) -> Result<(), Error> {
        if let Some(status) = cell(row, layout.status) {
            *self.all_online.get_or_insert(true) &= status == "online";
        }
        let dated = self.date(layout, row);
        if !self.waiting.is_empty() && self.times.order().is_some() {
            for (layout, row) in std::mem::take(&mut self.waiting) {
                self.add(&layout, &row, collector)?;
            }
        }
        let fault = match dated {
            Ok(dated) => match self.emit(layout, row, dated, collector) {
                Ok(pushed) => return pushed,
                Err(fault) => fault,
            },
            Err(Undecided::Unreadable(cause)) => Fault::Unreadable(cause),
            Err(Undecided::Ambiguous) => {
                self.waiting.push((layout.clone(), row.clone()));
                return Ok(());
            }
            Err(Undecided::Contradiction(cause)) => {
                return Err(Error::at(collector.name, row.line(), cause));
            }
        };
        match fault {
            Fault::Unreadable(_) if is_totals(row) => collector.skip("rows of totals"),
            Fault::Unreadable(cause) => collector.refuse(row.line(), cause),
            Fault::Skipped(reason) => collector.skip(reason),
        }
        Ok(())
    }

    fn date(&mut self, layout: &Layout, row: &Row) -> Result<Dated, Undecided> {
        let seen = self.times.read(layout, row, layout.date)?;
        let reported = match self.times.read(layout, row, layout.reported) {
            // The row still counts without it.
            Err(Undecided::Unreadable(_)) => None,
            reported => reported?,
        };
        Ok(Dated {
            seen: seen.map(|(time, _)| time),
            is_local: seen.is_none_or(|(_, is_local)| is_local),
            reported: reported.map(|(time, _)| time),
        })
    }

    /// Hands the row to the collector, whose own result is the inner one.
    fn emit(
        &mut self,
        layout: &Layout,
        row: &Row,
        dated: Dated,
        collector: &mut Collector<'_>,
    ) -> Result<Result<(), Error>, Fault> {
        let (label, is_benign) = self.label(layout, row);
        if is_benign && layout.is_published() {
            return Err(Fault::Skipped(BENIGN_ROWS));
        }
        let subject = match subject(layout, row) {
            // An event happened, whatever its hash column holds.
            Err(_) if layout.is_log() => None,
            subject => subject?,
        };
        let lacks_date = dated.seen.is_none() && layout.date.is_some();
        if subject.is_none() && (layout.is_published() || lacks_date) {
            return Err(Fault::Unreadable(
                "the row has no hash or indicator, or its date is missing".into(),
            ));
        }
        if let (Some(seen), Some(_), Some(origin)) =
            (dated.seen, layout.last_seen, &mut collector.origin)
        {
            let last = cell(row, layout.last_seen).map_or(0, latest_reading);
            origin.opens = Some(seen.max(last).min(origin.opens.unwrap_or(Seconds::MAX)));
        }
        let sighting = |subject, details| Sighting {
            subject,
            seen: dated.seen,
            stated: 0,
            label: label.clone(),
            tlsh: cell(row, layout.tlsh).and_then(Tlsh::parse),
            details,
        };
        let values = || layout.kept.iter().map(|kept| unquoted(row.get(kept.index)));
        if let (true, Some(subject)) = (layout.is_published(), &subject) {
            let details = collector.details(layout.kept_names.clone(), values());
            return Ok(collector.push(row.line(), sighting(subject.clone(), details)));
        }
        let count = cell(row, layout.count);
        collector.reading.without_count += u64::from(layout.count.is_some() && count.is_none());
        let count = count.map_or(Ok(1), |text| {
            let cause = || {
                format!(
                    "{} is not a count; write a whole number such as 1234",
                    quoted(text)
                )
            };
            read_count(text).ok_or_else(|| Fault::Unreadable(cause()))
        })?;
        let details = Details {
            is_local: Some(dated.is_local),
            reported: dated.reported,
            columns: None,
        };
        // A benign row is kept as an event that is not counted, so that it can correct a copy.
        let sighting = (subject.clone().filter(|_| !is_benign)).map(|one| sighting(one, details));
        if is_benign {
            collector.skip(BENIGN_ROWS);
        }
        if row.text_len() > MAX_VALUE_BYTES {
            let long = values().filter(|value| value.len() > MAX_VALUE_BYTES);
            collector.reading.long_values += long.count() as u64;
        }
        let event = Event {
            seen: dated.seen,
            is_local: dated.is_local,
            reported: dated.reported,
            subject,
            label,
            count,
        };
        Ok(collector.push_event(layout, row, event, sighting))
    }

    fn label(&mut self, layout: &Layout, row: &Row) -> (Arc<Label>, bool) {
        let cells = layout.label_columns().map(|column| cell(row, column));
        self.label_cells.clear();
        self.label_cells.push(char::from(layout.authority as u8));
        for cell in cells {
            self.label_cells.push_str(cell.unwrap_or_default());
            self.label_cells.push('\0');
        }
        if let Some(label) = self.labels.get(&self.label_cells) {
            return label.clone();
        }
        let [name, tags, malware_type, variant, severity] = cells;
        let naming = name.map(|name| match layout.authority {
            Authority::Model => Naming::Family(name.to_owned()),
            _ => Naming::Name(name.to_owned()),
        });
        let split = |tags: &str| {
            tags.split([',', ';', '|', '#'])
                .map(str::trim)
                .filter(|tag| !tag.is_empty())
                .map(str::to_owned)
                .collect()
        };
        let label = Arc::new(Label {
            authority: layout.authority,
            naming: naming.or(tags.map(|tags| Naming::Tags(split(tags)))),
            // In lists of indicators, `type` is the indicator's.
            malware_type: malware_type
                .filter(|text| text.parse::<Kind>().is_err())
                .map(str::to_owned),
            variant: variant.map(str::to_owned),
            severity: severity.map(str::to_owned),
        });
        if self.labels.len() == MAX_LABELS {
            self.labels.clear();
        }
        let entry = (label, name.is_some_and(is_benign));
        self.labels.insert(self.label_cells.clone(), entry.clone());
        entry
    }

    pub fn finish(mut self, collector: &mut Collector<'_>) -> Result<(), Error> {
        if let (None, Some(order)) = (self.times.order(), collector.options.usual_date_order) {
            self.times = Times::new(Some(order), collector.options);
            for (layout, row) in std::mem::take(&mut self.waiting) {
                self.add(&layout, &row, collector)?;
            }
        }
        if let Some((layout, row)) = self.waiting.first() {
            return Err(Error::AmbiguousDates(malcast_table::Error::at(
                collector.name,
                row.line(),
                format!(
                    "{} fits both day first and month first, as every date here does; give --date-order day-first or --date-order month-first",
                    quoted(cell(row, layout.date).unwrap_or_default())
                ),
            )));
        }
        collector.reading.date_order = self.times.order();
        if let (Some(true), Some(origin)) = (self.all_online, &mut collector.origin) {
            origin.window = Some(ONLINE_WINDOW);
        }
        Ok(())
    }
}
