//! Features in a table as people save it.

use std::io::{self, Write};

use malcast_learn::Values;
use malcast_names::family_name;
use malcast_table::{Error, Quantity, Row, Table, guard_formula, is_missing, is_number};

use super::columns::{Roles, TableOptions, is_nameless, text};
use super::features::{FeatureColumn, FeatureRow, FeatureTable, Layout};
use super::text::{read_flag, write_value};

enum Cells {
    Numbers,
    Flags,
    Text,
}

/// `index` may have a row for each of the table's, with its id in case no column has that.
pub(super) fn read(
    table: &Table,
    index: &[Row],
    options: &TableOptions,
) -> Result<FeatureTable, Error> {
    let (roles, header) = (
        Roles::of(table, options)?,
        Vec::from_iter(table.header.cells()),
    );
    let mut features = FeatureTable {
        name: table.name.clone(),
        choice: roles.describe(&header, options),
        ..FeatureTable::default()
    };
    for (at, row) in table.rows.iter().enumerate() {
        let id = match roles.keys.first() {
            Some(&column) => text(row, Some(column)),
            None => index.get(at).and_then(|labels| text(labels, Some(0))),
        };
        let family = roles.family.and_then(|family| family_name(row.get(family)));
        features.push_row(id, family);
        features.groups[at] = text(row, roles.group);
    }
    features.first_seen = roles.dates(table, options.dates)?;

    let is_feature = |&(column, name): &(usize, &str)| !is_nameless(name) && !roles.has(column);
    let (mut kept, mut numeric) = (Vec::new(), Vec::new());
    for (column, name) in header.into_iter().enumerate().filter(is_feature) {
        match (cells_of(table, column), roles.spare.contains(&column)) {
            (Cells::Text, true) => {}
            (Cells::Text, _) | (_, true) => features.ignored.push(name.to_owned()),
            (Cells::Flags, _) => kept.push((name, column, false)),
            (Cells::Numbers, _) => {
                kept.push((name, column, true));
                numeric.push(column);
            }
        }
    }
    let numbers = read_numbers(table, &numeric)?;
    let mut numbers = numbers.into_iter();
    for (name, column, is_numeric) in kept {
        let mut values = is_numeric
            .then(|| numbers.next())
            .flatten()
            .unwrap_or_else(|| {
                let flag = |row: &Row| read_flag(row.get(column)).unwrap_or(f32::NAN);
                table.rows.iter().map(flag).collect()
            });
        values.shrink_to_fit();
        if let Some(row) = values.to_vec().iter().position(|value| value.is_infinite()) {
            return Err(table.fault(&table.rows[row], column, "is too large for a feature"));
        }
        features.columns.push(FeatureColumn {
            name: name.to_owned(),
            values,
        });
    }
    Ok(features)
}

/// The room is counted first, since thousands of lists that grow together leave much memory unused.
fn read_numbers(table: &Table, columns: &[usize]) -> Result<Vec<Values>, Error> {
    let mut counts = vec![0; columns.len()];
    for row in &table.rows {
        for (count, &column) in counts.iter_mut().zip(columns) {
            *count += usize::from(row.get(column) != "0");
        }
    }
    let with_room = |count| Values::with_capacity(table.rows.len(), count);
    let mut numbers = Vec::from_iter(counts.into_iter().map(with_room));
    table.for_each_number(columns, Quantity::Measures, |index, number| {
        numbers[index].push(number as f32)
    })?;
    Ok(numbers)
}

/// A column that is mostly numbers is one of numbers, so that a slip in it is reported.
fn cells_of(table: &Table, column: usize) -> Cells {
    const EVIDENCE: usize = 200;
    let cells = || {
        table
            .rows
            .iter()
            .map(|row| row.get(column))
            .filter(|cell| !is_missing(cell))
    };
    let (numbers, others): (Vec<_>, Vec<_>) =
        cells().take(EVIDENCE).partition(|cell| is_number(cell));
    if !others.is_empty() && cells().all(|cell| read_flag(cell).is_some()) {
        Cells::Flags
    } else if numbers.len() >= others.len() {
        Cells::Numbers
    } else {
        Cells::Text
    }
}

pub(super) fn write(
    out: &mut dyn Write,
    layout: Layout<'_>,
    rows: &mut dyn Iterator<Item = FeatureRow<'_>>,
) -> io::Result<()> {
    let mut out = csv::Writer::from_writer(out);
    let names = layout.columns.iter().map(|column| &column.name[..]);
    out.write_record(
        ["id", "family"]
            .into_iter()
            .chain(names)
            .map(|name| guard_formula(name).into_owned()),
    )?;
    let mut cell = Vec::new();
    for row in rows {
        for text in [row.id, row.family.unwrap_or_default()] {
            out.write_field(&*guard_formula(text))?;
        }
        for value in row.values {
            cell.clear();
            write_value(&mut cell, value, "")?;
            out.write_field(&cell)?;
        }
        out.write_record(None::<&[u8]>)?;
    }
    out.flush()
}
