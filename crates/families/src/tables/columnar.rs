//! Features in a Parquet file or a frame, whose numbers never become text.

use malcast_learn::Values;
use malcast_table::{Batch, Batches, Column, Error, Row, Table, quoted};
use rayon::prelude::*;

use super::columns::TableOptions;
use super::features::{FeatureColumn, FeatureTable};
use super::sheet;

/// The features of one column of numbers, or of lists of numbers.
struct Numbers {
    column: usize,
    /// For lists, one for each item. None if the lists differ in length.
    features: Option<Vec<Values>>,
    is_list: bool,
}

/// The columns that are text, or whose names may describe a sample, are read as a sheet's are.
pub(super) fn read(
    name: &str,
    header: &Row,
    mut batches: Batches,
    options: &TableOptions,
) -> Result<FeatureTable, Error> {
    let Some(first) = batches.next().transpose()? else {
        return Ok(FeatureTable::default());
    };
    let mut numeric = Vec::from_iter(first.columns.iter().enumerate().filter_map(Numbers::new));
    numeric
        .retain(|numbers| numbers.is_list || options.is_plain_feature(header.get(numbers.column)));
    let is_text = |column: &usize| {
        numeric
            .binary_search_by_key(column, |it| it.column)
            .is_err()
    };
    let text = Vec::from_iter((0..first.columns.len()).filter(is_text));

    let (mut rows, mut index) = (Vec::new(), Vec::new());
    for batch in [Ok(first)].into_iter().chain(batches) {
        let (batch, before) = (batch?, rows.len());
        rows.extend(batch.rows(text.iter().copied()));
        index.extend(batch.index().into_iter().flatten());
        let too_large = numeric.par_iter_mut().filter_map(|numbers| {
            let row = numbers.extend(&batch, before).err()?;
            Some((row, numbers.column))
        });
        if let Some((row, column)) = too_large.min() {
            let column = quoted(header.get(column));
            let cause = format!("the number in column {column} is too large for a feature");
            return Err(Error::at(name, batch.line(row), cause));
        }
    }

    let names = text.iter().map(|&column| header.get(column));
    let sheet = Table::new(name, Row::new(header.line(), names), rows);
    let mut table = sheet::read(&sheet, &index, options)?;
    let place = |feature: &FeatureColumn| header.cells().position(|name| name == feature.name);
    let mut placed = Vec::from_iter(table.columns.drain(..).map(|it| (place(&it), it)));
    for numbers in numeric {
        let name = header.get(numbers.column);
        let Some(features) = numbers.features.filter(|features| !features.is_empty()) else {
            table.ignored.push(name.to_owned());
            continue;
        };
        for (item, mut values) in features.into_iter().enumerate() {
            let name = match numbers.is_list {
                true => format!("{name}[{item}]"),
                false => name.to_owned(),
            };
            values.shrink_to_fit();
            placed.push((Some(numbers.column), FeatureColumn { name, values }));
        }
    }
    placed.sort_by_key(|(place, _)| *place);
    table.columns = placed.into_iter().map(|(_, feature)| feature).collect();
    Ok(table)
}

impl Numbers {
    fn new((column, values): (usize, &Column)) -> Option<Self> {
        let is_list = values.lists().is_some_and(|(items, _)| items.is_numeric());
        (is_list || values.is_numeric()).then(|| Self {
            column,
            features: Some(vec![Values::default(); usize::from(!is_list)]),
            is_list,
        })
    }

    /// Adds a batch that follows so many rows. The error is a row with an infinite number.
    fn extend(&mut self, batch: &Batch, before: usize) -> Result<(), usize> {
        let (Some(features), column) = (&mut self.features, &batch.columns[self.column]) else {
            return Ok(());
        };
        let push = |values: &mut Values, number: f32, row| {
            values.push(number);
            (!number.is_infinite()).then_some(()).ok_or(row)
        };
        let Some((items, lists)) = column.lists() else {
            let mut numbers = column.numbers().into_iter().flatten().enumerate();
            return numbers.try_for_each(|(row, number)| push(&mut features[0], number, row));
        };
        let mut lengths = lists
            .iter()
            .flatten()
            .map(ExactSizeIterator::len)
            .peekable();
        if let Some(&length) = lengths.peek().filter(|_| features.is_empty()) {
            *features = vec![std::iter::repeat_n(f32::NAN, before).collect(); length];
        }
        if lengths.any(|length| length != features.len()) {
            self.features = None;
            return Ok(());
        }
        let items = items.numbers().unwrap_or_default();
        for (row, list) in lists.into_iter().enumerate() {
            let list = items[list.unwrap_or_default()].iter().copied();
            for (values, number) in features
                .iter_mut()
                .zip(list.chain(std::iter::repeat(f32::NAN)))
            {
                push(values, number, row)?;
            }
        }
        Ok(())
    }
}
