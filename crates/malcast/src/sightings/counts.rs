//! Sightings per period.

use std::io::{self, Write};
use std::path::PathBuf;

use jiff::civil::Date;
use malcast_forecast::{Break, Change, Frequency, Role};
use malcast_series::{Grid, GridSeries, day_of};
use malcast_store::{Count, Covered};
use malcast_table::guard_formula;
use serde::{Serialize, Serializer};

use super::SeriesOptions;
use super::ingest::find_inputs;
use super::select::{select, why_empty};
use super::summary::Ingestion;
use crate::render::write_csv;
use crate::{Cell, Context, Outcome, Result, Table, Tabular, row};

const COLUMNS: [&str; 10] = [
    "series",
    "period",
    "count",
    "partial",
    "role",
    "kind",
    "provisional",
    "joined",
    "left",
    "counted",
];
/// The periods that people see of several series; the other formats have all.
const SHOWN_PERIODS: usize = 6;

/// What [`counts`] counts.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct CountsOptions {
    #[cfg_attr(feature = "cli", command(flatten))]
    pub series: SeriesOptions,
    /// Count as on this day, which is still running [default: the export's time, else the last sighting]
    #[cfg_attr(feature = "cli", arg(long, value_name = "DATE"))]
    pub as_of: Option<Date>,
}

/// Series of counts. It serialises as its [rows](Counts::rows).
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Counts(Vec<Block>);

/// Series over the same periods.
#[derive(Debug, Clone, PartialEq)]
struct Block {
    periods: Vec<(Date, Covered)>,
    kind: Option<&'static str>,
    counted: Count,
    /// The zone in which days begin, if not UTC.
    zone: Option<String>,
    series: Vec<GridSeries>,
    /// What follows each name where there are several blocks, such as ` (url)`.
    suffix: String,
    provisional: Vec<Date>,
    breaks: Vec<Break>,
}

/// One period of one series.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CountRow<'a> {
    pub series: &'a str,
    /// Its first day.
    pub period: Date,
    /// `None` where nothing was collected.
    pub count: Option<u64>,
    /// Whether collection covered less than the whole period.
    pub partial: bool,
    /// What the series is to the others.
    pub role: Role,
    /// The kind of indicator, unless several are added up.
    pub kind: Option<&'a str>,
    /// Where only some names are counted: whether the period's samples still wait for names.
    pub provisional: bool,
    /// The sources of the series that join in this period.
    pub joined: Option<String>,
    /// The sources of the series that leave in this period.
    pub left: Option<String>,
    /// `sightings`, `events`, `variants` or `hosts`.
    pub counted: Count,
}

impl Block {
    fn rows<'a>(&'a self, series: &'a GridSeries) -> impl Iterator<Item = CountRow<'a>> {
        self.periods
            .iter()
            .zip(&series.counts)
            .map(move |(&(period, covered), &count)| CountRow {
                series: &series.name,
                period,
                count: (count > 0 || covered != Covered::Not).then_some(count),
                partial: covered != Covered::Wholly,
                role: series.role,
                kind: self.kind,
                provisional: self.provisional.contains(&period),
                joined: self.sources(series, period, Change::Joined),
                left: self.sources(series, period, Change::Left),
                counted: self.counted,
            })
    }

    /// The sources of a series that join, or that leave, in a period.
    fn sources(&self, series: &GridSeries, period: Date, change: Change) -> Option<String> {
        self.breaks.first()?;
        let name = series.name.strip_suffix(&self.suffix)?;
        let touches = |event: &&Break| {
            (event.period, event.change) == (period, change)
                && event.series.iter().any(|fed| fed == name)
        };
        let sources: Vec<_> = self
            .breaks
            .iter()
            .filter(touches)
            .map(|event| &event.source[..])
            .collect();
        (!sources.is_empty()).then(|| sources.join(", "))
    }

    fn what_is_counted(&self) -> String {
        let what = match self.counted {
            Count::Events => "events, however often a sample or host recurs",
            Count::Hosts => "distinct hosts in each period",
            Count::Variants => "new variants",
            Count::Sightings | Count::Auto => "first sightings, each sample or indicator once",
        };
        match &self.zone {
            None => format!("These are {what}."),
            Some(zone) => format!("These are {what}. Days are those of {zone}."),
        }
    }

    /// A row for each period of a lone series; else a row for each series, with its last periods.
    fn display(&self) -> Table {
        if let [only] = &self.series[..] {
            let rows = self
                .rows(only)
                .map(|row| row![row.period, row.count, row.partial.then_some("partial")]);
            return Table::new(["period", "count", ""], rows)
                .titled(&only.name)
                .noting(self.what_is_counted());
        }
        let skipped = self.periods.len().saturating_sub(SHOWN_PERIODS);
        let shown = &self.periods[skipped..];
        let heading = |(period, covered): &(Date, Covered)| {
            format!(
                "{period}{}",
                if *covered == Covered::Wholly { "" } else { "*" }
            )
        };
        let cells = |series: &GridSeries| {
            let recent = self
                .rows(series)
                .skip(skipped)
                .map(|row| Cell::from(row.count));
            // A host that comes in two periods is one host, so their sum says nothing.
            let total = (self.counted != Count::Hosts).then(|| series.counts.iter().sum::<u64>());
            row![&series.name, total]
                .into_iter()
                .chain(recent)
                .collect()
        };
        let columns = ["series".to_owned(), "total".to_owned()]
            .into_iter()
            .chain(shown.iter().map(heading));
        let mut table =
            Table::new(columns, self.series.iter().map(cells)).noting(self.what_is_counted());
        if shown.iter().any(|(_, covered)| *covered != Covered::Wholly) {
            table = table.noting("* A partial period.");
        }
        if skipped > 0 {
            table = table.noting(format!(
                "Totals are from {}; --format csv gives every period.",
                self.periods[0].0
            ));
        }
        table
    }
}

impl Counts {
    /// Every period of every series, the largest series first.
    pub fn rows(&self) -> impl Iterator<Item = CountRow<'_>> {
        self.0
            .iter()
            .flat_map(|block| block.series.iter().flat_map(|series| block.rows(series)))
    }
}

impl Serialize for Counts {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows())
    }
}

impl CountRow<'_> {
    fn cells(self) -> Vec<Cell> {
        row![
            self.series,
            self.period,
            self.count,
            self.partial,
            self.role.name(),
            self.kind,
            self.provisional,
            self.joined,
            self.left,
            self.counted.name()
        ]
    }
}

impl Tabular for Counts {
    fn table(&self) -> Table {
        Table::new(COLUMNS, self.rows().map(CountRow::cells))
    }

    /// Making the cells of many series would take longer than counting them, so rows that need no
    /// quotes are written as they come.
    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let is_plain = |text: &str| {
            guard_formula(text) == text && !text.contains([',', ';', '"', '\t', '\r', '\n'])
        };
        let is_block_plain = |block: &Block| {
            block.breaks.is_empty() && block.series.iter().all(|series| is_plain(&series.name))
        };
        if !self.0.iter().all(is_block_plain) {
            return write_csv(out, &self.table());
        }
        writeln!(out, "{}", COLUMNS.join(","))?;
        let (mut text, mut digits) = (String::new(), itoa::Buffer::new());
        for block in &self.0 {
            let days: Vec<_> = block
                .periods
                .iter()
                .map(|(day, _)| format!(",{day},"))
                .collect();
            for series in &block.series {
                let about = format!(
                    ",{},{},",
                    series.role.name(),
                    block.kind.unwrap_or_default()
                );
                let end = format!(",,,{}\n", block.counted.name());
                let word = |flag| if flag { "true" } else { "false" };
                text.clear();
                for (row, day) in block.rows(series).zip(&days) {
                    let count = row.count.map_or("", |count| digits.format(count));
                    text.extend([
                        row.series,
                        day,
                        count,
                        ",",
                        word(row.partial),
                        &about,
                        word(row.provisional),
                        &end,
                    ]);
                }
                out.write_all(text.as_bytes())?;
            }
        }
        Ok(())
    }

    fn display(&self) -> Vec<Table> {
        self.0.iter().map(Block::display).collect()
    }
}

/// Counts the sightings or events in files, or in the store if no file is given. Unless `--kind` adds
/// them up, each kind of indicator has series of its own, named like `Mirai (url)`.
pub fn counts(
    files: &[PathBuf],
    options: &CountsOptions,
    context: &Context,
) -> Result<Outcome<Counts>> {
    let mut outcome = Outcome::new(Ingestion::default());
    let inputs = if files.is_empty() {
        Vec::new()
    } else {
        find_inputs(files, &mut outcome, context)?
    };
    let chosen = outcome.absorb(select(inputs, &options.series, options.as_of, context)?);
    let groups = match chosen.kinds.is_empty() {
        true => chosen
            .kinds_present()
            .into_iter()
            .map(|(kind, _)| vec![kind])
            .collect(),
        false => vec![chosen.kinds.clone()],
    };
    let mut blocks = Vec::new();
    for kinds in &groups {
        let Some(mut grid) = Grid::new(
            &chosen,
            kinds,
            options.series.every.unwrap_or(Frequency::Week),
        )?
        else {
            continue;
        };
        outcome.warnings.extend(grid.handovers().map(|(_, handover)| {
            let (source, day) = (&chosen.tally.sources[handover.source].name, day_of(handover.time));
            let change = if handover.joins { "joins" } else { "leaves" };
            format!("the source {source} {change} on {day}, so counts before and after do not compare; --source chooses among sources")
        }));
        let suffix = match groups.len() {
            1 => String::new(),
            _ => format!(" ({})", kinds[0].name()),
        };
        grid.series
            .iter_mut()
            .for_each(|series| series.name += &suffix);
        let periods = grid
            .covered
            .iter()
            .enumerate()
            .map(|(period, covered)| (grid.calendar.period(period), *covered));
        blocks.push(Block {
            periods: periods.collect(),
            kind: grid.kind,
            counted: chosen.tally.counted,
            zone: chosen.tally.zone.as_ref().map(ToString::to_string),
            series: grid.series,
            suffix,
            provisional: grid.provisional,
            breaks: grid.breaks,
        });
    }
    if blocks.is_empty() {
        outcome.warnings.push(why_empty(&chosen, &options.series));
    }
    Ok(outcome.map(|_| Counts(blocks)))
}
