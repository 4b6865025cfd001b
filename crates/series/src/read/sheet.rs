//! A table's values, set out by series and period.

use std::collections::{BTreeSet, HashMap};

use malcast_forecast::{Panel, TOTAL};
use malcast_names::family_key;
use malcast_table::{Error, Quantity, Table};

use super::ReadOptions;
use super::layout::{Layout, has_units, is_value_name};
use super::numbered::spelled_out;
use super::periods::{Periods, Place, marked_periods};
use super::sums::Parts;
use crate::{Result, listed};

/// Named values, one per period.
type Named = (String, Vec<Option<f64>>);

pub(super) struct Sheet {
    /// The periods, still without series.
    pub panel: Panel,
    pub series: Vec<Named>,
    /// The period of each row; empty where periods are columns.
    pub row_periods: Vec<usize>,
    /// The periods that the table marks as partial, or has only some hours of.
    pub partial: BTreeSet<usize>,
}

impl Sheet {
    pub fn read(
        table: &Table,
        quantity: Quantity,
        options: &ReadOptions,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let table = &*spelled_out(table);
        let (layout, ignored) = Layout::of(table)?;
        let (layout, is_chosen) = options.choice.apply(table, layout)?;
        // A factor that is written with its unit, as `12%`, is refused, and not passed over as text.
        if quantity == Quantity::Measures {
            let figures = ignored
                .iter()
                .copied()
                .filter(|&column| has_units(table, column));
            table.numbers(&figures.collect::<Vec<_>>(), quantity)?;
        }
        if !ignored.is_empty() {
            let names = listed(ignored.iter().map(|&column| table.header.get(column)));
            warnings.push(format!(
                "{}: skipped the columns that contain text: {names}",
                table.name
            ));
        }
        let periods = Periods::read(table, &layout, options)?;
        let parts = Parts {
            table,
            periods: &periods,
            columns: layout.splitting_columns(table),
            is_chosen,
            quantity,
        };
        let series = match &layout {
            Layout::Long { series, value, .. } => {
                let values = values(table, &[*value], quantity)?.remove(0);
                let long = long(&parts, *series, &values)?;
                join_spellings(long, warnings)
            }
            Layout::Wide {
                values: columns, ..
            } => {
                let name = |&column: &usize| match table.header.get(column) {
                    name if quantity == Quantity::Counts
                        && columns.len() == 1
                        && is_value_name(name) =>
                    {
                        Ok(TOTAL)
                    }
                    _ => name_at(table, (&table.header, column)),
                };
                let names = columns
                    .iter()
                    .map(name)
                    .collect::<std::result::Result<Vec<_>, _>>()?;
                let places = columns.iter().map(|&column| (&table.header, column));
                wide(
                    &parts,
                    places.zip(names).zip(values(table, columns, quantity)?),
                )?
            }
            Layout::Sideways {
                series,
                periods: columns,
            } => {
                let by_period = values(table, columns, quantity)?;
                let of_row = |(index, row)| {
                    let values = by_period.iter().map(|values| values[index]).collect();
                    Ok((((row, *series), name_at(table, (row, *series))?), values))
                };
                let rows = table
                    .rows
                    .iter()
                    .enumerate()
                    .map(of_row)
                    .collect::<std::result::Result<Vec<_>, Error>>()?;
                wide(&parts, rows.into_iter())?
            }
        };
        let series = series
            .into_iter()
            .map(|series| filled(series, quantity))
            .collect();
        let row_periods = match layout {
            Layout::Sideways { .. } => Vec::new(),
            _ => periods.numbers,
        };
        let mut partial = marked_periods(table, &row_periods, "partial")?;
        partial.extend(periods.cut_short);
        Ok(Self {
            panel: periods.panel,
            series,
            partial,
            row_periods,
        })
    }
}

/// The numbers of some columns; NaN is missing.
fn values(table: &Table, columns: &[usize], quantity: Quantity) -> Result<Vec<Vec<f64>>> {
    let values = table.numbers(columns, quantity)?;
    for (values, &column) in values
        .iter()
        .zip(columns)
        .filter(|_| quantity == Quantity::Counts)
    {
        if let Some(index) = values.iter().position(|&value| value < 0.0) {
            let cause = "is negative; a count is zero or more, and a missing one is an empty cell";
            return Err(table.fault(&table.rows[index], column, cause).into());
        }
    }
    Ok(values)
}

fn name_at<'a>(table: &Table, (row, column): Place<'a>) -> std::result::Result<&'a str, Error> {
    match row.get(column) {
        "" => Err(Error::at(
            &table.name,
            row.line(),
            "the series has no name; give each row one",
        )),
        name => Ok(name),
    }
}

/// Each series' values by period: none where it has no row, and NaN for an empty cell.
fn long(parts: &Parts, column: usize, values: &[f64]) -> Result<Vec<Named>> {
    let mut places: HashMap<&str, usize> = HashMap::new();
    let mut rows: Vec<(&str, Vec<usize>)> = Vec::new();
    let all = parts.table.rows.iter().enumerate();
    for (index, row) in all.filter(|(index, _)| parts.is_chosen[*index]) {
        let name = name_at(parts.table, (row, column))?;
        let place = *places.entry(name).or_insert_with(|| {
            rows.push((name, Vec::new()));
            rows.len() - 1
        });
        rows[place].1.push(index);
    }
    parts.periods.panel.check_room(rows.len())?;
    let add_up = |(name, rows): (&str, Vec<usize>)| {
        let counted = parts.counted(&format!("`{name}`"), rows)?;
        Ok((name.to_owned(), parts.sums(&counted, values)))
    };
    rows.into_iter().map(add_up).collect()
}

/// Joins series whose names differ only in case, width or punctuation and that never share a
/// period: one was typed two ways. The spelling with more rows stays.
fn join_spellings(series: Vec<Named>, warnings: &mut Vec<String>) -> Vec<Named> {
    let mut places: HashMap<String, usize> = HashMap::new();
    let mut joined: Vec<Named> = Vec::new();
    let mut notes = Vec::new();
    for mut other in series {
        let key = Some(family_key(&other.0)).filter(|key| !key.is_empty());
        let place = *places
            .entry(key.unwrap_or_else(|| other.0.clone()))
            .or_insert(joined.len());
        let is_apart = |kept: &&mut Named| {
            kept.1
                .iter()
                .zip(&other.1)
                .all(|(a, b)| a.is_none() || b.is_none())
        };
        let Some(kept) = joined.get_mut(place).filter(is_apart) else {
            joined.push(other);
            continue;
        };
        if other.1.iter().flatten().count() > kept.1.iter().flatten().count() {
            std::mem::swap(kept, &mut other);
        }
        kept.1
            .iter_mut()
            .zip(other.1)
            .for_each(|(kept, other)| *kept = kept.or(other));
        notes.push(format!("`{}` as `{}`", other.0, kept.0));
    }
    if !notes.is_empty() {
        warnings.push(format!("read {}", listed(notes)));
    }
    joined
}

/// From a series' first row on, a period with no row is zero and an empty cell is missing. Only
/// what is counted can be zero for want of a row: a price has no row at weekends, and is not zero.
fn filled((name, mut values): Named, quantity: Quantity) -> Named {
    let is_measured = |value: &f64| *value < 0.0 || value.fract() > 0.0;
    let is_counted = quantity == Quantity::Counts || !values.iter().flatten().any(is_measured);
    for value in values.iter_mut().skip_while(|value| value.is_none()) {
        *value = value
            .or(is_counted.then_some(0.0))
            .filter(|value| !value.is_nan());
    }
    (name, values)
}

/// Series that each have a value for every cell of `periods`.
fn wide<'a>(
    parts: &Parts,
    series: impl ExactSizeIterator<Item = ((Place<'a>, &'a str), Vec<f64>)>,
) -> Result<Vec<Named>> {
    let (table, periods) = (parts.table, parts.periods);
    periods.panel.check_room(series.len())?;
    // Where periods are columns, cells are no rows, and all are chosen.
    let cells =
        (0..periods.numbers.len()).filter(|&cell| parts.is_chosen.get(cell) != Some(&false));
    let counted = parts.counted("the table", cells.collect())?;
    let mut names = BTreeSet::new();
    let spread = |(((row, _), name), values): ((Place, &'a str), Vec<f64>)| {
        if !names.insert(name) {
            return Err(Error::at(
                &table.name,
                row.line(),
                format!("two series are called `{name}`; rename one, or add them up"),
            )
            .into());
        }
        Ok((name.to_owned(), parts.sums(&counted, &values)))
    };
    series.map(spread).collect()
}
