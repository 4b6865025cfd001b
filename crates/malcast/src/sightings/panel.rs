//! Sightings as the panel that forecasts, backtests and alerts work on.

use jiff::civil::Date;
use malcast_feeds::Content;
use malcast_forecast::{Frequency, Panel};
use malcast_series::{Choice, ReadOptions, column_names, is_plainly_counts, read_counts};
use malcast_source::Stream;
use malcast_table::{Preview, Table};

use super::SeriesOptions;
use super::inputs::Input;
use super::select::{select, why_empty};
use crate::{Context, Error, Outcome, Result};

/// Whether a file holds sightings, and not counts. A log with a count column is read as counts,
/// unless an option asks for more.
pub fn is_feed(head: &Preview, options: &SeriesOptions) -> bool {
    let start = || head.table(&column_names());
    let is_declared = options.columns.label_column.is_some();
    match malcast_feeds::recognise(head, &options.columns.reading()) {
        Content::Other => false,
        Content::Counted if is_declared || options.first_flag_for_sightings().is_some() => true,
        Content::Counted => {
            options.choice() != Choice::default() && !has_long_periods(head, options)
        }
        // A date, a family and `Samples seen` would pass for sightings, one a row, but are counts.
        Content::Feed | Content::Sightings => is_declared || !start().is_ok_and(is_plainly_counts),
    }
}

/// Whether a file begins as counts of weeks or longer periods. As a log, it would have zeros between them.
fn has_long_periods(head: &Preview, options: &SeriesOptions) -> bool {
    let mut reading = ReadOptions {
        order: options.columns.date_order,
        choice: options.choice(),
        ..ReadOptions::default()
    };
    // The first rows need not have the chosen values.
    reading.choice.conditions.clear();
    let table = head.table(&column_names()).and_then(Table::read);
    let panel = table
        .ok()
        .and_then(|table| read_counts(&table, &reading, &mut Vec::new()).ok());
    panel.is_some_and(|panel| panel.calendar.frequency > Frequency::Day)
}

/// The series of a feed file, or of the store for `None`, with their total as the series `all`.
/// Periods that were not wholly covered are missing, but for a last one that is still running.
pub fn panel(
    file: Option<Vec<Stream>>,
    options: &SeriesOptions,
    as_of: Option<Date>,
    context: &Context,
) -> Result<Outcome<Panel>> {
    let inputs = file.map(Input::Opened).into_iter().collect();
    let mut outcome = select(inputs, options, as_of, context)?;
    let panel = outcome.value.panel(options.every, &mut outcome.warnings)?;
    let panel = panel.ok_or_else(|| Error::Input(why_empty(&outcome.value, options)))?;
    Ok(outcome.map(|_| panel))
}
