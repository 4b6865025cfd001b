//! Calendars of the days on which little or nothing is collected.

use jiff::ToSpan;
use jiff::civil::Date;
use malcast_table::{DateOrder, Error, Table, WrittenDate};

use crate::Result;

/// The most days of one closure.
const MAX_DAYS: i32 = 366;

/// The days of a table's first column of dates, through those of a column `end` if it has one.
pub fn listed_days(table: &Table, order: Option<DateOrder>) -> Result<Vec<Date>> {
    let is_date = |cell: &str| WrittenDate::parse(cell).is_some();
    // A plain list has no header.
    let header = Some(&table.header).filter(|header| header.cells().any(is_date));
    let table = table.with_rows(header.into_iter().chain(&table.rows).cloned().collect());
    let end = table.column(&["end", "end date", "last", "to", "until"]);
    let dates = |column: &usize| {
        table
            .rows
            .iter()
            .filter(|row| is_date(row.get(*column)))
            .count()
    };
    let columns = (0..table.header.cells().len())
        .rev()
        .filter(|&column| Some(column) != end);
    let Some(start) = columns.max_by_key(dates).filter(|column| dates(column) > 0) else {
        return Err(Error::of(&table.name, "has no column of dates; list one day a row").into());
    };
    let (firsts, lasts) = (
        table.dates(start, order)?,
        table.dates(end.unwrap_or(start), order)?,
    );
    let mut days = Vec::new();
    for ((row, first), last) in table.rows.iter().zip(firsts).zip(lasts) {
        let first = first
            .ok_or_else(|| table.fault(row, start, "is no date"))?
            .written_day();
        let last = last.map_or(first, |last| last.written_day());
        days.extend(span(first, last).map_err(|cause| Error::at(&table.name, row.line(), cause))?);
    }
    Ok(days)
}

/// The days of the events in an iCalendar file (RFC 5545).
pub fn icalendar_days(name: &str, text: &str) -> Result<Vec<Date>> {
    let (mut days, mut event) = (Vec::new(), None);
    for (number, line) in (1..).zip(text.lines()) {
        let fault = |cause: &str| Error::at(name, number, cause);
        let property = line
            .split([';', ':'])
            .next()
            .unwrap_or_default()
            .to_ascii_uppercase();
        let value = line.rsplit(':').next().unwrap_or_default().trim();
        let day = || {
            Date::strptime("%Y%m%d", value.get(..8).unwrap_or(value))
                .map_err(|_| fault("holds no date"))
        };
        match (property.as_str(), &mut event) {
            ("BEGIN", None) if value == "VEVENT" => event = Some((None, None)),
            ("DTSTART", Some((first, _))) => *first = Some(day()?),
            // An event ends before its end, so one that ends at midnight leaves that day out.
            ("DTEND", Some((_, last))) => {
                let is_midnight = value[value.len().min(8)..]
                    .chars()
                    .all(|c| !matches!(c, '1'..='9'));
                *last = Some(day()?.saturating_sub(i32::from(is_midnight).days()));
            }
            ("RRULE" | "RDATE" | "DURATION", Some(_)) => {
                return Err(fault(&format!("{property} is not read; give each event a DTSTART and a DTEND, or list the days in a table")).into());
            }
            ("END", Some((first, last))) if value == "VEVENT" => {
                let first: Date = first.ok_or_else(|| fault("the event has no DTSTART"))?;
                days.extend(span(first, last.unwrap_or(first).max(first)).map_err(fault)?);
                event = None;
            }
            _ => {}
        }
    }
    Ok(days)
}

fn span(first: Date, last: Date) -> std::result::Result<impl Iterator<Item = Date>, &'static str> {
    match (last - first).get_days() {
        length @ 0..MAX_DAYS => Ok(first.series(1.day()).take(length as usize + 1)),
        _ => Err("a closure has to end on or after its first day, and within a year"),
    }
}
