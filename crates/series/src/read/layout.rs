//! Which columns of a table hold periods, names and values.

use std::collections::HashSet;

use malcast_table::{
    Error, Reader, Row, Table, WrittenDate, is_missing, is_number, is_total, same_name,
};

use super::export::Export;
use super::numbered::named_period;

const PERIOD_NAMES: [&str; 16] = [
    "ds",
    "period",
    "date",
    "week",
    "month",
    "day",
    "week start",
    "week starting",
    "week of",
    "timestamp",
    "time",
    "datetime",
    "week ending",
    "quarter",
    "year",
    "hour",
];
/// These name a column of series whatever it holds.
const CERTAIN_SERIES_NAMES: [&str; 3] = ["unique_id", "series", "family"];
/// These do so only if it holds text, since a wide table may have a series called `malware`.
const SERIES_NAMES: [&str; 9] = [
    "name",
    "factor",
    "label",
    "signature",
    "malware",
    "tag",
    "type",
    "variable",
    "id",
];
const VALUE_NAMES: [&str; 12] = [
    "y",
    "count",
    "counts",
    "value",
    "sightings",
    "samples",
    "n",
    "total",
    "detections",
    "hits",
    "volume",
    "number",
];
/// The row numbers that data frames write.
const INDEX_NAMES: [&str; 3] = ["", "unnamed 0", "index"];
/// The cells that show what a column holds.
const SAMPLED_CELLS: usize = 50;

/// The column names that tell a header from the titles above it.
pub fn column_names() -> Vec<&'static str> {
    [
        &PERIOD_NAMES[..],
        &CERTAIN_SERIES_NAMES,
        &SERIES_NAMES,
        &VALUE_NAMES,
    ]
    .concat()
}

/// The shape of a table. The numbers are those of columns.
pub(super) enum Layout {
    /// A row for each series and period.
    Long {
        period: usize,
        series: usize,
        value: usize,
    },
    /// A row for each period, and a column for each series.
    Wide { period: usize, values: Vec<usize> },
    /// A row for each series, and a column for each period.
    Sideways { series: usize, periods: Vec<usize> },
}

/// Whether a column's name says that it holds values, and not of what.
pub(super) fn is_value_name(name: &str) -> bool {
    VALUE_NAMES.iter().any(|known| same_name(name, known))
}

/// Whether a column's name says that it holds periods.
pub(super) fn is_period_name(name: &str) -> bool {
    PERIOD_NAMES.iter().any(|known| same_name(name, known)) || named_period(name).is_some()
}

/// Whether a column only numbers the rows.
fn is_index(table: &Table, column: usize) -> bool {
    let name = table.header.get(column);
    INDEX_NAMES.iter().any(|index| same_name(name, index)) && (column == 0 || name.is_empty())
}

/// Whether `counts` wrote a table, or it has three columns, one of them numbers under a word such as `count`.
pub fn is_plainly_counts(mut reader: Reader) -> bool {
    if Export::of(reader.header()).is_some() {
        return true;
    }
    let mut row = Row::default();
    let is_counts = |(name, cell): (&str, &str)| {
        is_number(cell) && name.split(|c: char| !c.is_alphabetic()).any(is_value_name)
    };
    matches!(reader.read_row(&mut row), Ok(true))
        && reader.header().cells().len() == 3
        && reader.header().cells().zip(row.cells()).any(is_counts)
}

impl Layout {
    /// The layout, and the named columns that it leaves out although they might be series.
    pub fn of(table: &Table) -> Result<(Self, Vec<usize>), Error> {
        if table.rows.is_empty() {
            return Err(Error::of(
                &table.name,
                "there is a header, but no rows under it",
            ));
        }
        let name = |column: usize| table.header.get(column);
        let columns = 0..table.header.cells().len();
        let is_dated = |&column: &usize| WrittenDate::parse(name(column)).is_some();
        let dated: Vec<usize> = columns.clone().filter(is_dated).collect();
        let has_dates =
            |&column: &usize| mostly(table, column, |cell| WrittenDate::parse(cell).is_some());
        let is_text = |&column: &usize| mostly(table, column, |cell| !is_number(cell));
        let named = PERIOD_NAMES.iter().filter_map(|name| table.column(&[name]));
        let others = columns
            .clone()
            .filter(|&column| is_period_name(name(column)));
        let named: Vec<usize> = named.chain(others).collect();
        let period = (named.iter().copied().find(has_dates))
            .or_else(|| columns.clone().filter(is_text).find(has_dates))
            .or(named.first().copied());
        let Some(period) = period else {
            let series = table
                .column(&CERTAIN_SERIES_NAMES)
                .or(columns.clone().find(is_text))
                .unwrap_or(0);
            if dated.len() < 2 || dated.contains(&series) {
                return Err(table.lacks("periods", &PERIOD_NAMES[..6]));
            }
            // A column between the periods is one too: its name then gets the error that it deserves.
            let periods = (dated[0]..=dated[dated.len() - 1])
                .filter(|&column| column != series && !name(column).is_empty());
            return Ok((
                Self::Sideways {
                    series,
                    periods: periods.collect(),
                },
                Vec::new(),
            ));
        };
        if is_dated(&period) {
            return Err(Error::at(
                &table.name,
                table.header.line(),
                "the header is missing; add a first line that names the columns, such as series,period,count",
            ));
        }
        let is_aside = |column: usize| {
            is_index(table, column) || same_name(name(column), "partial") || named.contains(&column)
        };
        let others = columns.filter(|&column| column != period && !is_aside(column));
        let (texts, numbers): (Vec<usize>, Vec<usize>) = others.partition(is_text);
        let named_series = || {
            SERIES_NAMES
                .iter()
                .filter_map(|name| table.column(&[name]))
                .find(|column| texts.contains(column))
        };
        let series = table.column(&CERTAIN_SERIES_NAMES).or_else(named_series);
        let value = table
            .column(&VALUE_NAMES)
            .filter(|column| numbers.contains(column));
        let periods =
            HashSet::<&str>::from_iter(table.rows.iter().map(|row| row.get(period))).len();
        // Where periods repeat, the first column of text tells their rows apart.
        let has_one_value =
            numbers.len() <= 1 || value.is_some_and(|column| !is_total(name(column)));
        let unnamed = texts
            .first()
            .copied()
            .filter(|_| periods < table.rows.len() && has_one_value);
        match series.or(unnamed) {
            Some(series) => {
                let numbers: Vec<usize> = numbers
                    .into_iter()
                    .filter(|&column| column != series)
                    .collect();
                let only = (numbers.len() == 1).then(|| numbers[0]);
                let value = table
                    .column(&VALUE_NAMES)
                    .or(only)
                    .ok_or_else(|| table.lacks("counts", &VALUE_NAMES[..4]))?;
                Ok((
                    Self::Long {
                        period,
                        series,
                        value,
                    },
                    Vec::new(),
                ))
            }
            None if numbers.is_empty() => {
                let value = table
                    .column(&VALUE_NAMES)
                    .ok_or_else(|| table.lacks("counts", &VALUE_NAMES[..4]))?;
                Ok((
                    Self::Wide {
                        period,
                        values: vec![value],
                    },
                    Vec::new(),
                ))
            }
            None => {
                // Beside a count, numbers such as ports split the periods and are no series.
                let split = value.filter(|_| has_one_value && 2 * periods <= table.rows.len());
                let has_hours = table
                    .column(&["hour", "time"])
                    .is_some_and(|column| column != period);
                let values = split
                    .filter(|_| !has_hours)
                    .map_or(numbers, |value| vec![value]);
                let ignored = texts.into_iter().filter(|_| periods == table.rows.len());
                Ok((Self::Wide { period, values }, ignored.collect()))
            }
        }
    }

    /// The columns by which a series' count in a period may be split over several rows.
    pub fn splitting_columns(&self, table: &Table) -> Vec<usize> {
        let taken = match self {
            Self::Long {
                period,
                series,
                value,
            } => vec![*period, *series, *value],
            Self::Wide { period, values } => [&[*period], &values[..]].concat(),
            Self::Sideways { .. } => return Vec::new(),
        };
        let taken: HashSet<usize> = taken
            .into_iter()
            .chain(table.column(&["partial"]))
            .collect();
        let columns = 0..table.header.cells().len();
        columns
            .filter(|column| !taken.contains(column) && !is_index(table, *column))
            .collect()
    }
}

/// Whether a column holds numbers with a sign or word beside them, as `$40` or `12 kg`.
pub(super) fn has_units(table: &Table, column: usize) -> bool {
    mostly(table, column, |cell| {
        let figure = cell.trim_start_matches(|c: char| !c.is_alphanumeric());
        is_number(figure.trim_end_matches(|c: char| !c.is_numeric()))
            && WrittenDate::parse(cell).is_none()
    })
}

/// Whether most of a column's first values pass a test.
fn mostly(table: &Table, column: usize, test: impl Fn(&str) -> bool) -> bool {
    let cells = table
        .rows
        .iter()
        .map(|row| row.get(column))
        .filter(|cell| !is_missing(cell));
    let verdicts: Vec<bool> = cells.take(SAMPLED_CELLS).map(test).collect();
    2 * verdicts.iter().filter(|&&passes| passes).count() > verdicts.len()
}
