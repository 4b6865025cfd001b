//! The periods that a table's dates name.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use malcast_forecast::{Calendar, Frequency, Panel};
use malcast_table::{Error, Moment, Row, Table};

use super::ReadOptions;
use super::frequency::{self, CalendarError};
use super::layout::Layout;
use super::numbered::named_period;
use crate::Result;

/// A cell: its row and its column.
pub(super) type Place<'a> = (&'a Row, usize);

/// The cells that name periods, and the number of the period that each names.
pub(super) struct Periods<'a> {
    places: Vec<Place<'a>>,
    pub numbers: Vec<usize>,
    /// The instant that each names, which tells the hours of a day apart.
    pub times: Vec<Timestamp>,
    /// The first and last day, where their hours begin late or end early.
    pub cut_short: BTreeSet<usize>,
    pub panel: Panel,
}

impl<'a> Periods<'a> {
    pub fn read(table: &'a Table, layout: &Layout, options: &ReadOptions) -> Result<Self> {
        let (places, moments): (Vec<Place>, _) = match layout {
            Layout::Long { period, .. } | Layout::Wide { period, .. } => (
                table.rows.iter().map(|row| (row, *period)).collect(),
                table.dates(*period, options.order)?,
            ),
            Layout::Sideways { periods, .. } => (
                periods
                    .iter()
                    .map(|&column| (&table.header, column))
                    .collect(),
                table.header_dates(periods, options.order)?,
            ),
        };
        let present = |(moment, &(row, column)): (Option<Moment>, &Place)| {
            moment.ok_or_else(|| {
                table.fault(
                    row,
                    column,
                    "is not a date; give the row its period, or remove it",
                )
            })
        };
        let moments = moments
            .into_iter()
            .zip(&places)
            .map(present)
            .collect::<std::result::Result<Vec<_>, _>>()?;
        let days = days(&moments);
        let mut distinct = Vec::from_iter(HashSet::<Date>::from_iter(days.iter().copied()));
        distinct.sort_unstable();
        let named = named_period(table.header.get(places[0].1));
        let calendar: Calendar =
            frequency::calendar(&distinct, named, options.every).map_err(|error| match error {
                CalendarError::All(cause) => Error::of(&table.name, cause),
                CalendarError::Date(day, cause) => {
                    let (row, column) =
                        places[days.iter().position(|&other| other == day).unwrap_or(0)];
                    table.fault(row, column, &cause)
                }
            })?;
        let numbers: Vec<usize> = days
            .iter()
            .map(|&day| calendar.offset(day) as usize)
            .collect();
        let panel = Panel::new(calendar, numbers.iter().max().map_or(0, |last| last + 1));
        Ok(Self {
            places,
            times: moments.iter().map(|moment| moment.timestamp()).collect(),
            cut_short: cut_short(&moments, &numbers, &panel),
            numbers,
            panel,
        })
    }

    /// The error for a period that a series has in two cells.
    pub fn repeated(&self, table: &Table, series: &str, first: usize, second: usize) -> Error {
        let ((row, column), line) = (self.places[second], self.places[first].0.line());
        table.fault(row, column, &format!("repeats a period that {series} already has in line {line}; add the two up, or remove one"))
    }
}

/// Of days that are given by the hour: the first if it begins later than most, and the last if
/// it ends earlier.
fn cut_short(moments: &[Moment], numbers: &[usize], panel: &Panel) -> BTreeSet<usize> {
    let mut days: BTreeMap<usize, (Time, Time)> = BTreeMap::new();
    for (moment, &day) in moments.iter().zip(numbers) {
        let time = moment.local().time();
        let (start, end) = days.entry(day).or_insert((time, time));
        (*start, *end) = (time.min(*start), time.max(*end));
    }
    let (mut starts, mut ends): (Vec<Time>, Vec<Time>) = days.values().copied().unzip();
    starts.sort_unstable();
    ends.sort_unstable();
    let (start, end) = (starts[(days.len() - 1) / 2], ends[days.len() / 2]);
    let last = panel.periods - 1;
    let is_hourly = panel.calendar.frequency == Frequency::Day && start < end;
    let ends = [(0, days[&0].0 > start), (last, days[&last].1 < end)];
    let short = ends
        .into_iter()
        .filter(|(_, is_short)| is_hourly && *is_short);
    short.map(|(day, _)| day).collect()
}

/// The days that label periods. Midnights written in UTC fall to 23:00 the day before where
/// daylight saving moves a zone off UTC; those are moved back.
fn days(moments: &[Moment]) -> Vec<Date> {
    const LATE: i64 = 23 * 3600;
    let clock = |moment: &Moment| moment.timestamp().as_second().rem_euclid(86_400);
    let is_midnight = |moment: &Moment| clock(moment) == 0;
    let is_late =
        |moment: &Moment| clock(moment) == LATE && moment.utc_day() == moment.written_day();
    let is_shifted = moments.iter().any(is_late)
        && moments.iter().any(is_midnight)
        && moments
            .iter()
            .all(|moment| is_midnight(moment) || is_late(moment));
    let day = |moment: &Moment| match moment.written_day() {
        day if is_shifted && is_late(moment) => day.tomorrow().unwrap_or(day),
        day => day,
    };
    moments.iter().map(day).collect()
}

/// The periods of the rows that are true in a column, such as `partial`, if the table has it.
pub(super) fn marked_periods(
    table: &Table,
    row_periods: &[usize],
    name: &str,
) -> Result<BTreeSet<usize>> {
    let mut marked = BTreeSet::new();
    let Some(column) = table.column(&[name]) else {
        return Ok(marked);
    };
    for (row, &period) in table.rows.iter().zip(row_periods) {
        match row.get(column).to_ascii_lowercase().as_str() {
            "true" | "yes" | "y" | "t" | "1" | "1.0" => _ = marked.insert(period),
            "false" | "no" | "n" | "f" | "0" | "0.0" | "" => {}
            _ => return Err(table.fault(row, column, "is neither true nor false").into()),
        }
    }
    Ok(marked)
}
