//! Tables: telling what one holds from its start, and reading its rows.

use std::sync::Arc;

use malcast_table::{Preview, Reader, Row, is_missing, is_number};

use super::collector::Collector;
use super::embedded_label::EmbeddedLabel;
use super::layout::{self, Layout};
use super::rows::Rows;
use super::{ReadOptions, abuse_ch, json, misp};
use crate::Error;

/// The rows whose values show what a column holds.
const FIRST_ROWS: usize = 200;

pub(super) fn read_table(mut table: Reader, collector: &mut Collector<'_>) -> Result<(), Error> {
    if misp::is_export(table.header()) {
        return misp::read_export(table, collector);
    }
    if misp::is_hash_index(table.header()) {
        misp::skip_hash_index(collector);
        return Ok(());
    }
    let (name, options) = (collector.name, collector.options);
    let mut first_rows = Vec::new();
    read_first_rows(&mut table, &mut first_rows)?;
    let (layout, embedded) = match find_layout(table.header(), &first_rows, options) {
        Ok(found) => found,
        Err(_) if first_rows.is_empty() && lacks_only_dates(table.header(), options) => {
            return Ok(());
        }
        Err(cause) => return Err(Error::at(name, table.header().line(), cause)),
    };
    let is_declared = [
        &options.label_column,
        &options.hash_column,
        &options.count_column,
    ];
    if let Some(row) = first_rows.first().filter(|row| is_figures(row, &layout))
        && is_declared.iter().all(|flag| flag.is_none())
    {
        let cause = "the numbers make this a table of counts, which `malcast forecast` reads; if each row is one sighting, give --label-column";
        return Err(Error::at(name, row.line(), cause));
    }
    collector.identify_by(&layout, table.notes(), false);
    collector.exported_at(abuse_ch::export_time(table.notes()));
    let (layout, mut rows) = (Arc::new(layout), Rows::new(options));
    let mut add = |table: &Reader, row: &Row| match table.check_width(row) {
        Err(malcast_table::Error::Row { line, cause, .. }) => {
            collector.refuse(line, cause);
            Ok(())
        }
        _ => match &embedded {
            Some(label) => rows.add(&layout, &label.add_to(row), collector),
            None => rows.add(&layout, row, collector),
        },
    };
    first_rows.iter().try_for_each(|row| add(&table, row))?;
    let mut row = Row::default();
    while table.read_row(&mut row)? {
        add(&table, &row)?;
    }
    // Exports that were joined into one file each bring a banner.
    collector.exported_at(abuse_ch::export_time(table.notes()));
    rows.finish(collector)
}

/// A table without a column of labels may have them within cells of JSON.
fn find_layout(
    header: &Row,
    first_rows: &[Row],
    options: &ReadOptions,
) -> Result<(Layout, Option<EmbeddedLabel>), String> {
    let layout = Layout::find(header, first_rows, options);
    let has_label = layout.as_ref().is_ok_and(|layout| layout.label.is_some());
    match (!has_label)
        .then(|| EmbeddedLabel::find(header, first_rows))
        .flatten()
    {
        Some(label) => {
            let rows: Vec<_> = first_rows.iter().map(|row| label.add_to(row)).collect();
            Ok((
                Layout::find(&label.add_to_header(header), &rows, options)?,
                Some(label),
            ))
        }
        None => Ok((layout?, None)),
    }
}

/// The file of a day without events has no values that could show its column of dates.
fn lacks_only_dates(header: &Row, options: &ReadOptions) -> bool {
    let dated = ReadOptions {
        seen: Some(0),
        ..options.clone()
    };
    Layout::find(header, &[], &dated).is_ok()
}

fn read_first_rows(table: &mut Reader, rows: &mut Vec<Row>) -> Result<(), Error> {
    let (mut row, mut cells) = (Row::default(), 0);
    while rows.len() < FIRST_ROWS
        && cells < FIRST_ROWS * crate::MAX_COLUMNS
        && table.read_row(&mut row)?
    {
        cells += row.cells().len();
        rows.push(row.clone());
    }
    Ok(())
}

/// What a file holds, as far as its start shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// JSON, a feed's export or malcast's verdicts.
    Feed,
    /// Some other table of dated sightings.
    Sightings,
    /// A log without hashes whose rows have counts, so that it can be read as counts too.
    Counted,
    /// Anything else, such as counts or plain labels.
    Other,
}

/// Tells what a file holds from its start.
pub fn recognise(start: &Preview, options: &ReadOptions) -> Content {
    if json::starts(&start.bytes) {
        return Content::Feed;
    }
    let Ok(mut table) = start.table(&layout::expected(options)) else {
        return Content::Other;
    };
    if misp::is_export(table.header()) {
        return Content::Feed;
    }
    // The head may end within a quoted cell.
    let mut rows = Vec::new();
    read_first_rows(&mut table, &mut rows).ok();
    match find_layout(table.header(), &rows, options).map(|(layout, _)| layout) {
        Ok(layout) if layout.is_published() => Content::Feed,
        Ok(layout) if layout.date.is_none() => Content::Other,
        Ok(layout) if layout.count.is_some() && !layout.has_subject() => Content::Counted,
        Ok(layout) if !rows.first().is_some_and(|row| is_figures(row, &layout)) => {
            Content::Sightings
        }
        _ => Content::Other,
    }
}

/// Whether a row is a date and numbers: a table of counts may have columns called `malware` or `url`.
fn is_figures(row: &Row, layout: &Layout) -> bool {
    let mut values = row
        .cells()
        .enumerate()
        .filter(|&(column, cell)| Some(column) != layout.date && !is_missing(cell))
        .peekable();
    values.peek().is_some() && values.all(|(_, cell)| cell.len() < 32 && is_number(cell))
}
