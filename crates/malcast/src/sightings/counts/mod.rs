//! The `counts` command: sightings or events per period.

mod rows;
mod tables;

use std::path::PathBuf;

use jiff::civil::Date;
use malcast_forecast::Frequency;
use malcast_series::{Grid, day_of};

use super::SeriesOptions;
use super::ingest::find_inputs;
use super::select::{select, why_empty};
use super::summary::Ingestion;
use crate::{Context, Outcome, Result};
use rows::Block;
pub use rows::{CountRow, Counts};

/// What [`counts`] counts.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct CountsOptions {
    #[cfg_attr(feature = "cli", command(flatten))]
    pub series: SeriesOptions,
    /// Treat this day as today, so that its period is partial [default: the time of the export, or of the last sighting]
    #[cfg_attr(feature = "cli", arg(long, value_name = "DATE"))]
    pub as_of: Option<Date>,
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
        outcome.warnings.extend(grid.source_changes().map(|(_, source_change)| {
            let (source, day) = (&chosen.tally.sources[source_change.source].name, day_of(source_change.time));
            let change = if source_change.joins { "joins" } else { "leaves" };
            format!("the source {source} {change} on {day}, so counts before and after are not comparable; use --source to select sources")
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
