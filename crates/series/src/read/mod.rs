//! Tables of counts and of factors, long or wide.

mod choice;
mod export;
mod frequency;
mod holidays;
mod layout;
mod numbered;
mod periods;
mod roles;
mod sheet;
mod sums;

use jiff::civil::Date;
use malcast_feeds::Kind;
use malcast_forecast::{Calendar, Days, Factor, Frequency, Panel, Series};
use malcast_table::{DateOrder, Quantity, Table};

use crate::{Error, Result};
pub use choice::Choice;
use export::Export;
pub use holidays::{icalendar_days, listed_days};
pub use layout::{column_names, is_plainly_counts};
use sheet::Sheet;

/// What the user says of a table.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    pub order: Option<DateOrder>,
    /// The periods wanted; shorter ones are added up to make them.
    pub every: Option<Frequency>,
    /// The day on which the counts were taken.
    pub as_of: Option<Date>,
    /// The kinds to add up, of a table that `counts` wrote; the commonest if empty.
    pub kinds: Vec<Kind>,
    /// Which rows make which series.
    pub choice: Choice,
}

/// The panel in a table of counts.
pub fn read_counts(
    table: &Table,
    options: &ReadOptions,
    warnings: &mut Vec<String>,
) -> Result<Panel> {
    let mut panel = match Export::of(&table.header) {
        Some(_) if options.choice != Choice::default() => {
            return Err(Error::Usage(format!(
                "{} was written by `counts`; give --by and --where to that command instead",
                table.name
            )));
        }
        Some(export) => export.read(table, options, warnings)?,
        None if options.kinds.is_empty() => plain_counts(table, options, warnings)?,
        None => {
            return Err(Error::Usage(format!(
                "{} is a table of counts, but --kind applies only to feeds and logs; leave it out",
                table.name
            )));
        }
    };
    if let Some(as_of) = options.as_of {
        end_at(&mut panel, as_of, &table.name, warnings)?;
        panel.as_of = Some(as_of);
    }
    match options.every {
        Some(every) if every != panel.calendar.frequency => add_up(&panel, every, &table.name),
        _ => Ok(panel),
    }
}

fn plain_counts(table: &Table, options: &ReadOptions, warnings: &mut Vec<String>) -> Result<Panel> {
    let sheet = Sheet::read(table, Quantity::Counts, options, warnings)?;
    let mut panel = sheet.panel;
    let last = panel.periods - 1;
    let today = crate::today();
    // A week that is labelled by its last day, as pandas does it, runs before its label's day.
    let is_current = matches!(last as i64 - panel.calendar.offset(today), 0 | 1);
    panel.partial = sheet.partial.contains(&last) || (is_current && options.as_of.is_none());
    for (name, mut counts) in sheet.series {
        // A period that was only partly covered, and is not the running one, says too little.
        for &period in sheet.partial.range(..last) {
            counts[period] = None;
        }
        panel.push_series(roles::named_series(name, counts))?;
    }
    Ok(panel)
}

/// Makes the period that holds `as_of` the last, and partial.
fn end_at(panel: &mut Panel, as_of: Date, file: &str, warnings: &mut Vec<String>) -> Result<()> {
    let Some(period) = panel.calendar.index(as_of) else {
        let first = panel.calendar.first;
        return Err(Error::Usage(format!(
            "--as-of {as_of} is before the first period of {file}, {first}"
        )));
    };
    let last = panel.periods - 1;
    panel.partial |= period <= last;
    if period < last {
        let later = panel.calendar.frequency.count(last - period);
        warnings.push(format!("left out {later} after --as-of {as_of}"));
        panel.periods = period + 1;
        for series in &mut panel.series {
            series.counts.truncate(period + 1);
        }
        panel.breaks.retain(|event| event.period <= as_of);
    }
    Ok(())
}

/// The sums over longer periods; weeks begin on Monday. A period with a missing part is missing.
fn add_up(parts: &Panel, every: Frequency, file: &str) -> Result<Panel> {
    let calendar = Calendar::around(every, parts.calendar.first);
    let is_boundary = |day: Date| {
        parts
            .calendar
            .index(day)
            .is_some_and(|part| parts.calendar.period(part) == day)
    };
    let found = parts.calendar.frequency;
    if found > every || found == Frequency::Week || !is_boundary(calendar.period(1)) {
        let (found, every) = (found.name(), every.name());
        return Err(Error::Usage(format!(
            "{file}: its {found}s cannot be made into {every}s; leave out --every"
        )));
    }
    let holding = |day: Date| Calendar::around(every, day).first;
    let periods = calendar.offset(parts.calendar.period(parts.periods - 1)) as usize + 1;
    let starts: Vec<i64> = (0..=periods)
        .map(|period| parts.calendar.offset(calendar.period(period)))
        .collect();
    let mut panel = Panel::new(calendar, periods);
    panel.partial = starts[periods] > parts.complete() as i64;
    panel.provisional = parts.provisional.iter().copied().map(holding).collect();
    panel.provisional.dedup();
    // Whole months tell how much of a quarter has passed.
    let end = (!parts.partial).then(|| parts.calendar.period(parts.periods));
    panel.as_of = end.or(parts.as_of);
    panel.breaks = parts.breaks.clone();
    for event in &mut panel.breaks {
        event.period = holding(event.period);
    }
    for series in &parts.series {
        let sum = |bounds: &[i64]| {
            let first = usize::try_from(bounds[0]).ok()?;
            series.counts[first..parts.periods.min(bounds[1] as usize)]
                .iter()
                .copied()
                .sum()
        };
        panel.push_series(Series {
            counts: starts.windows(2).map(sum).collect(),
            days: Vec::new(),
            ..series.clone()
        })?;
    }
    if parts.calendar.frequency == Frequency::Day {
        let days = Days {
            first: parts.calendar.first,
            count: parts.complete(),
        };
        panel.set_days(
            days,
            parts
                .series
                .iter()
                .map(|series| (&*series.name, &*series.counts)),
        );
    }
    Ok(panel)
}

/// The factors in a table. A period's value is known at the end of its last day.
pub fn read_factors(
    table: &Table,
    order: Option<DateOrder>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Factor>> {
    let options = ReadOptions {
        order,
        ..ReadOptions::default()
    };
    let sheet = Sheet::read(table, Quantity::Measures, &options, warnings)?;
    let last_day = |period: usize| {
        let next = sheet.panel.calendar.period(period + 1);
        next.saturating_sub(jiff::Span::new().days(1))
    };
    let factor = |(name, values): (String, Vec<Option<f64>>)| {
        let whole = values
            .into_iter()
            .enumerate()
            .filter(|(period, _)| !sheet.partial.contains(period));
        Factor {
            name,
            known_ahead: false,
            values: whole
                .filter_map(|(period, value)| Some((last_day(period), value?)))
                .collect(),
        }
    };
    Ok(sheet.series.into_iter().map(factor).collect())
}
