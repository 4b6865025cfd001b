//! Feeds, recognised by their content and streamed as sightings.

mod abuse_ch;
mod cells;
mod collector;
mod column_names;
mod embedded_label;
mod extent;
mod header;
mod json;
mod layout;
mod log_columns;
mod misp;
mod named_samples;
mod nested;
mod records;
mod replies;
mod rows;
mod search_results;
mod stix;
mod table_file;
mod times;
mod tree;
mod virustotal;

use std::collections::BTreeMap;

use malcast_progress::{Cancelled, Progress};
use malcast_source::{Stream, peek};
use malcast_table::{DateOrder, Reader};

use crate::{Error, Events, Kind, Seconds, Sighting, Span, Zone};
use collector::Collector;
use table_file::read_table;

pub use collector::plausible_dates;
pub use named_samples::{NamedSample, NamedSamples};
pub use nested::unwrapped_path;
pub use stix::StixObjects;
pub use table_file::{Content, recognise};

/// Enough of a file to tell JSON from a table.
const HEAD_BYTES: u64 = 1024;

/// What the user says of a file, where its content does not.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    /// The source's name, in place of the feed's or the file's.
    pub source: Option<String>,
    pub date_column: Option<String>,
    pub label_column: Option<String>,
    /// The column of hashes or other indicators.
    pub hash_column: Option<String>,
    pub host_column: Option<String>,
    /// The column that says how many events a row stands for; `none` if no column does.
    pub count_column: Option<String>,
    /// The column whose equal values make rows one event.
    pub key_column: Option<String>,
    pub date_order: Option<DateOrder>,
    /// The order that other files of the same table show, for a file that does not show its own.
    pub usual_date_order: Option<DateOrder>,
    /// The zone of a table's times that are written without one.
    pub timezone: Option<Zone>,
    /// Use this date for sightings that have none.
    pub seen: Option<Seconds>,
    /// The start and end of the window that a service was asked for.
    pub window: Option<(Seconds, Seconds)>,
    /// What earlier files of the same command said in STIX; clones of the options share it.
    pub stix: StixObjects,
}

/// Some records of one source.
#[derive(Debug, Clone, Default)]
pub struct Batch {
    pub source: String,
    /// Whether the source is a user's table that has its name from its file.
    pub is_named_by_file: bool,
    /// Whether the source is a log, in which the same sightings recur.
    pub is_log: bool,
    pub sightings: Vec<Sighting>,
    /// The values of their other columns. One text passes between threads faster than one for each.
    pub column_values: String,
    /// Every row, if the source is a user's table.
    pub events: Events,
}

/// Takes each batch as it is read, and may stop the reading.
pub type Sink<'a> = dyn FnMut(Batch) -> Result<(), Cancelled> + 'a;

/// What a file turned out to be, once it is read.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    pub file: String,
    pub source: String,
    pub format: &'static str,
    /// The time for which the file is complete for each of its `kinds`.
    pub span: Option<Span>,
    pub kinds: Vec<Kind>,
    /// Sightings from before the span, which a feed that drops old entries still lists.
    pub has_older_entries: bool,
    /// A table's runs of days with rows.
    pub runs: Vec<Span>,
    /// Whether a table's times were written without a zone.
    pub is_local: Option<bool>,
    /// The zone that was given for such times.
    pub timezone: Option<Zone>,
    /// The order of day and month, if it was given or a date showed it.
    pub date_order: Option<DateOrder>,
    /// Whether its rows are events: it has a column of hosts, users, counts or keys.
    pub is_log: bool,
    /// Whether a column says when its rows became known.
    pub has_reported: bool,
    /// What each column was taken for, and its name.
    pub columns: Vec<(&'static str, String)>,
    /// Whether it has more columns than are kept.
    pub has_lost_columns: bool,
    /// Values that are too long to be kept.
    pub long_values: u64,
    /// Rows that have no value in the count column, and count as one event each.
    pub without_count: u64,
    /// Records that are no sightings of malware: clean files, revoked indicators, e-mail addresses.
    pub skipped: u64,
    /// How many were skipped for each reason.
    pub skip_reasons: BTreeMap<&'static str, u64>,
    /// Sightings with no date.
    pub undated: u64,
    /// Reports that have no first sighting, and are dated by their scan.
    pub dated_by_scan: u64,
    /// Sightings dated more than a day ahead of the clock.
    pub in_future: u64,
    /// How many records could not be read.
    pub unreadable: u64,
    /// The line and cause of the first thousand of them.
    pub faults: Vec<(u64, String)>,
}

/// Reads a feed of any known format into `sink`. After an error, what the sink got is not whole.
pub fn read(
    stream: Stream,
    options: &ReadOptions,
    progress: &Progress,
    sink: &mut Sink<'_>,
) -> Result<Reading, Error> {
    let Stream { name, mut reader } = stream;
    let head = peek(&mut reader, HEAD_BYTES).map_err(|cause| Error::io(&name, cause))?;
    let is_json = json::starts(&head);
    if let Some(end) = head.iter().position(|byte| *byte == b'\n')
        && !is_json
        && json::starts(&head[end..])
    {
        return Err(Error::at(
            &name,
            1,
            "JSON starts on the next line; remove this one",
        ));
    }
    let mut collector = Collector::new(&name, options, progress, sink);
    if is_json {
        json::read(reader, &mut collector)?;
    } else {
        read_table(
            Reader::new(&name, reader, &layout::expected(options))?,
            &mut collector,
        )?;
    }
    collector.finish()
}

#[cfg(test)]
mod tests;
