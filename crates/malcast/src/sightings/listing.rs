//! The rows behind a count, and the sources of the store.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::civil::Date;
use malcast_feeds::Kind;
use malcast_forecast::{Calendar, Frequency, TOTAL};
use malcast_series::{series_name, start_of};
use malcast_store::{By, Listed, OwnCells, SourceSummary, Tally};
use malcast_table::quoted;
use serde::Serialize;

use super::ingest::find_inputs;
use super::select::{Request, why_empty};
use super::summary::Ingestion;
use super::{CountsOptions, SeriesOptions};
use crate::render::{write_csv, write_csv_rows};
use crate::{Cell, Context, Outcome, Result, Table, Tabular, row};

const COLUMNS: [&str; 8] = [
    "series", "time", "source", "kind", "subject", "family", "label", "count",
];
/// The rows that people see; the other formats have all.
const SHOWN_ROWS: usize = 100;
/// So many rows are turned into CSV at once.
const WRITTEN_ROWS: usize = 4096;

/// What [`sightings`] lists.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct SightingsOptions {
    /// List only this series. Without --by, give the name of a family
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub series: Option<String>,
    /// List only the period that contains this day
    #[cfg_attr(feature = "cli", arg(long, value_name = "DATE"))]
    pub period: Option<Date>,
    /// List the store's sources, with their dates and columns
    #[cfg_attr(feature = "cli", arg(long, conflicts_with_all = ["series", "period"]))]
    pub sources: bool,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub counts: CountsOptions,
}

/// What [`sightings`] found.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Sightings {
    Rows(Vec<SightingRow>),
    Sources(Vec<SourceSummary>),
}

/// A sample or indicator at its first sighting, or a row of a log.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SightingRow {
    pub series: String,
    /// As `2024-01-31 18:30:00`, in the zone in which days are counted.
    pub time: String,
    pub source: String,
    pub kind: Option<Kind>,
    /// Its strongest hash, or its indicator.
    pub subject: Option<String>,
    pub family: Option<String>,
    /// The name that its source gave it, as written.
    pub label: Option<String>,
    /// What the row adds to a count of events or sightings.
    pub count: u32,
    /// The source's other columns that have a value.
    pub columns: OwnCells,
}

impl SightingRow {
    fn new(listed: Listed, series: String) -> Self {
        let time = Timestamp::from_second(listed.time).unwrap_or_default();
        let (kind, subject) = listed.subject.unzip();
        Self {
            series,
            time: time.strftime("%F %T").to_string(),
            source: listed.source,
            kind,
            subject,
            family: listed.family,
            label: listed.label,
            count: listed.count,
            columns: listed.columns,
        }
    }

    fn cells(&self) -> Vec<Cell> {
        row![
            &self.series,
            &self.time,
            &self.source,
            self.kind.map(Kind::name),
            self.subject.as_ref(),
            self.family.as_ref(),
            self.label.as_ref(),
            self.count
        ]
    }
}

fn own_columns(rows: &[SightingRow]) -> BTreeSet<&str> {
    let mut names = BTreeSet::new();
    names.extend(rows.iter().flat_map(|row| row.columns.names()));
    names
}

/// The sources' `own` columns come last. One that is named like malcast's gets `column:` before it.
fn table_of(rows: &[SightingRow], own: &BTreeSet<&str>) -> Table {
    let heading = |name: &&str| match COLUMNS.contains(name) {
        true => format!("column:{name}"),
        false => (*name).to_owned(),
    };
    let cells = |row: &SightingRow| {
        let values = own.iter().map(|name| row.columns.get(name).into());
        row.cells().into_iter().chain(values).collect()
    };
    let columns = COLUMNS.map(String::from).into_iter();
    Table::new(
        columns.chain(own.iter().map(heading)),
        rows.iter().map(cells),
    )
}

impl Tabular for Sightings {
    fn table(&self) -> Table {
        let sources = match self {
            Self::Rows(rows) => return table_of(rows, &own_columns(rows)),
            Self::Sources(sources) => sources,
        };
        let columns = [
            "source",
            "kind",
            "sightings",
            "rows",
            "first_day",
            "last_day",
            "files",
            "last_ingested",
            "timezone",
            "columns",
        ];
        let cells = |one: &SourceSummary| {
            row![
                &one.source,
                &one.kind,
                one.sightings,
                one.rows,
                one.first_day.as_ref(),
                one.last_day.as_ref(),
                one.files,
                one.last_ingested.as_ref(),
                one.timezone.as_ref(),
                one.columns.join(", ")
            ]
        };
        Table::new(columns, sources.iter().map(cells))
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self::Rows(rows) = self else {
            return write_csv(out, &self.table());
        };
        let own = own_columns(rows);
        let mut tables = rows.chunks(WRITTEN_ROWS).map(|rows| table_of(rows, &own));
        write_csv(out, &tables.next().unwrap_or_else(|| self.table()))?;
        tables.try_for_each(|table| write_csv_rows(out, &table))
    }

    fn display(&self) -> Vec<Table> {
        let Self::Rows(rows) = self else {
            return vec![self.table()];
        };
        let shown = &rows[..rows.len().min(SHOWN_ROWS)];
        let mut table = table_of(shown, &own_columns(shown));
        for cell in table.rows.iter_mut().flatten() {
            // A terminal would make a link of a live address.
            if let Cell::Text(text) = cell {
                *text = text.replace("://", "[://]").replace("www.", "www[.]");
            }
        }
        let total: u64 = rows.iter().map(|row| u64::from(row.count)).sum();
        table = table.noting(format!("{} rows, which count as {total}.", rows.len()));
        if rows.len() > SHOWN_ROWS {
            table = table.noting(format!(
                "These are the first {SHOWN_ROWS}; --format csv gives all."
            ));
        }
        vec![table]
    }
}

/// Lists what [`counts`](super::counts) counts in a series and period, in order of time, or else
/// the sources. It reads the files, or the store if none is given.
pub fn sightings(
    files: &[PathBuf],
    options: &SightingsOptions,
    context: &Context,
) -> Result<Outcome<Sightings>> {
    let mut outcome = Outcome::new(Ingestion::default());
    let inputs = match files {
        [] => Vec::new(),
        _ => find_inputs(files, &mut outcome, context)?,
    };
    let (wanted, chosen) = narrowed(options);
    let mut request = outcome.absorb(Request::new(
        inputs,
        &chosen,
        options.counts.as_of,
        context,
    )?);
    if options.sources {
        let sources = request.store.sources(&context.progress)?;
        return Ok(outcome.map(|_| Sightings::Sources(sources)));
    }
    if let Some(day) = options.period {
        let calendar = Calendar::around(chosen.every.unwrap_or(Frequency::Week), day);
        let [start, end] = [0, 1].map(|period| start_of(calendar.period(period)));
        request.time = request.time.start.max(start)..request.time.end.min(end);
    }
    let names = |tally: &Tally| -> Vec<String> {
        let names = tally.series.iter();
        names
            .map(|name| series_name(&chosen.by, name.as_deref()).0)
            .collect()
    };
    let family = wanted
        .and_then(|name| request.namer.family(name))
        .filter(|_| chosen.by == By::Family);
    let is_wanted = |name: &String| {
        let is_alias = || {
            family.as_ref().is_some_and(|wanted| {
                request
                    .namer
                    .family(name)
                    .is_some_and(|family| family.key == wanted.key)
            })
        };
        wanted.is_none_or(|wanted| wanted == name || is_alias())
    };
    let choose = |tally: &Tally| names(tally).iter().map(is_wanted).collect();
    let (tally, listed) = request.ask(|query| {
        request
            .store
            .list(query, &request.namer, &context.progress, choose)
    })?;
    let names = names(&tally);
    let selection = outcome.absorb(request.selection(tally)?);
    if listed.is_empty() {
        outcome
            .warnings
            .push(match (wanted, &names[..], options.period) {
                (Some(wanted), [_, ..], _) => {
                    let names = malcast_series::listed(&names);
                    format!(
                        "there is nothing in the series {}; the others are {names}",
                        quoted(wanted)
                    )
                }
                (.., Some(day)) => format!("there is nothing in the period of {day}"),
                _ => why_empty(&selection, &chosen),
            });
    }
    let row = |listed: Listed| {
        let series = names[listed.series as usize].clone();
        SightingRow::new(listed, series)
    };
    Ok(outcome.map(|_| Sightings::Rows(listed.into_iter().map(row).collect())))
}

/// The series' name without the kind that `counts` may put after it, as in `Mirai (url)`, and the
/// options that its name implies.
fn narrowed(options: &SightingsOptions) -> (Option<&str>, SeriesOptions) {
    let (mut name, mut chosen) = (options.series.as_deref(), options.counts.series.clone());
    for kind in Kind::ALL.map(Kind::name) {
        if let Some(rest) = name.and_then(|name| name.strip_suffix(&format!(" ({kind})"))) {
            (name, chosen.kind) = (Some(rest), vec![kind.to_owned()]);
        }
    }
    let name = name.filter(|name| *name != TOTAL);
    if name.is_some() && chosen.by == By::All {
        chosen.by = By::Family;
    }
    (name, chosen)
}
