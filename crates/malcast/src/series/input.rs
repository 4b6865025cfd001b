//! From a command's input to a panel.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use jiff::civil::Date;
use malcast_forecast::{Outage, Panel};
use malcast_series::{ReadOptions, column_names, read_counts, today};
use malcast_source::Stream;
use malcast_table::{Preview, Reader, Table};

use crate::sightings::{self, SeriesOptions};
use crate::{Context, Error, Outcome, Result};

const MAX_CALENDAR_BYTES: u64 = 1 << 26;

/// Where counts come from.
#[derive(Debug, Clone, Default)]
pub enum Input {
    /// The store of sightings.
    #[default]
    Store,
    /// A file of counts, long or wide, or a feed; `-` is standard input.
    File(PathBuf),
    /// Counts in memory, which are checked as a file's are.
    Table(Table),
    /// Counts that [`load`] has already given, so that several commands can share one reading.
    Panel(Panel),
}

impl From<Option<PathBuf>> for Input {
    fn from(file: Option<PathBuf>) -> Self {
        file.map_or(Self::Store, Self::File)
    }
}

/// The days from one to another, both included: `2024-05-06..2024-06-30`, or a single day.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    /// The first day.
    pub first: Date,
    /// The last day.
    pub last: Date,
}

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        match (first.trim().parse(), last.trim().parse()) {
            (Ok(first), Ok(last)) if first <= last => Ok(Self { first, last }),
            _ => Err("give a day, or a first and a last day, like 2024-05-06..2024-06-30".into()),
        }
    }
}

/// How the input becomes series.
#[derive(Debug, Clone, Default)]
#[cfg_attr(
    feature = "cli",
    derive(clap::Args),
    command(next_help_heading = "Input")
)]
pub struct InputOptions {
    /// Treat this day as today. Its period is partial, and later periods are ignored
    #[cfg_attr(feature = "cli", arg(long, value_name = "DATE"))]
    pub as_of: Option<Date>,
    /// Treat these days as missing data, because nothing was collected; may be repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "FIRST..LAST"))]
    pub outage: Vec<Span>,
    /// A table of dates or an iCalendar file, with the past and future days on which little is collected
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub holidays: Option<PathBuf>,
    /// Which sightings become which series. Of these, counts take `every`, `by`, `conditions`, `since` and
    /// the date order.
    #[cfg_attr(feature = "cli", command(flatten))]
    pub series: SeriesOptions,
}

/// Reads the series that `forecast`, `backtest`, `diagnose`, `alerts` and `report` work on. They
/// have their past before `since`, which the results then hide.
pub fn load(input: Input, options: &InputOptions, context: &Context) -> Result<Outcome<Panel>> {
    options.series.check_since(options.as_of)?;
    let mut options = options.clone();
    let since = options.series.since.take();
    let options = &options;
    let mut outcome = match input {
        Input::Panel(panel) => return Ok(Outcome::new(panel)),
        Input::Table(table) => load_counts(&table, options)?,
        Input::File(path) => load_file(&path, options, context)?,
        Input::Store => sightings::panel(None, &options.series, options.as_of, context)?,
    };

    let panel = &mut outcome.value;
    if let Some(day) = since.filter(|&day| panel.calendar.offset(day) >= panel.periods as i64) {
        return Err(Error::Input(format!(
            "--since {day} is after the last period, which begins on {}",
            panel.calendar.period(panel.periods - 1)
        )));
    }
    panel.shown_from = since;
    outcome.value.today = Some(options.as_of.unwrap_or_else(today));
    if let Some(path) = &options.holidays {
        outcome.value.holidays = read_holidays(path, options)?;
    }
    let calendar = outcome.value.calendar;
    for span in &options.outage {
        let periods = outcome.value.periods as i64;
        let (first, last) = (
            calendar.offset(span.first).max(0),
            calendar.offset(span.last).min(periods - 1),
        );
        if first > last {
            outcome.warnings.push(format!(
                "the outage {}..{} lies outside the counts, so it has no effect",
                span.first, span.last
            ));
            continue;
        }
        let (first, last) = (
            calendar.period(first as usize),
            calendar.period(last as usize),
        );
        outcome.value.outages.push(Outage {
            first,
            last,
            detected: false,
        });
    }
    Ok(outcome)
}

fn read_holidays(path: &Path, options: &InputOptions) -> Result<Vec<Date>> {
    let mut stream = malcast_table::open_one(path)?;
    let head = Preview::of(&mut stream)?.bytes;
    let is_icalendar = String::from_utf8_lossy(&head).contains("BEGIN:VCALENDAR");
    let Stream { name, mut reader } = stream;
    if is_icalendar {
        let mut bytes = Vec::new();
        reader
            .by_ref()
            .take(MAX_CALENDAR_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(Error::file(path))?;
        if bytes.len() as u64 > MAX_CALENDAR_BYTES {
            return Err(Error::Input(format!(
                "{name} is over the limit of 64 MiB for a calendar"
            )));
        }
        return Ok(malcast_series::icalendar_days(
            &name,
            &String::from_utf8_lossy(&bytes),
        )?);
    }
    let table = Table::read(Reader::new(&name, reader, &["date", "day", "ds", "start"])?)?;
    Ok(malcast_series::listed_days(
        &table,
        options.series.columns.date_order,
    )?)
}

/// Reads a file as a feed or as counts, by what it begins with.
fn load_file(path: &Path, options: &InputOptions, context: &Context) -> Result<Outcome<Panel>> {
    if options.series.db.is_some() {
        return Err(Error::Usage("give either a file or --db, not both".into()));
    }
    sightings::refuse_store(path)?;
    let mut streams = malcast_table::open(path)?;
    // An archive of several files can only be a feed's.
    if let [stream] = &mut streams[..]
        && !sightings::is_feed(&Preview::of(stream)?, &options.series)
    {
        let Stream { name, reader } = streams.remove(0);
        let table = Table::read(Reader::new(&name, reader, &column_names())?)?;
        return load_counts(&table, options);
    }
    sightings::panel(Some(streams), &options.series, options.as_of, context)
}

fn load_counts(table: &Table, options: &InputOptions) -> Result<Outcome<Panel>> {
    let series = &options.series;
    if let Some(flag) = series.first_flag_for_sightings() {
        return Err(Error::Usage(format!(
            "{} is a table of counts, but {flag} applies only to feeds and logs; leave it out",
            table.name
        )));
    }
    let reading = ReadOptions {
        order: series.columns.date_order,
        every: series.every,
        as_of: options.as_of,
        kinds: series.kinds()?,
        choice: series.choice(),
    };
    let mut outcome = Outcome::new(());
    let panel = read_counts(table, &reading, &mut outcome.warnings)?;
    Ok(outcome.map(|()| panel))
}
