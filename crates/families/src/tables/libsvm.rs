//! LIBSVM's sparse format: `class index:value ...`, indexes from 1.

use std::cmp::Reverse;
use std::io::{self, Write};

use foldhash::HashMap;
use malcast_learn::Values;
use malcast_names::family_name;
use malcast_table::Error;

use super::columns::TableOptions;
use super::features::{FeatureColumn, FeatureRow, FeatureTable, Layout};
use super::text::{Lines, read_value, write_value};

/// LIBSVM's tools take no comments, so malcast signs a row with an exponent that leaves its first
/// value as it is. In a signed file, class 0 is no family; in others it is a class like any other.
const SIGNED: &str = "e+0";
/// The same, where the columns were chosen by labels.
const SIGNED_CHOSEN: &str = "e-0";
/// How the first release ended a row of no family.
const NO_FAMILY: &str = "# unlabelled";
/// Learning takes time and memory for each cell, zero or not. A table may keep so many cells, or
/// else so many for each value that it holds.
const FREE_CELLS: usize = 1 << 26;
const CELLS_PER_VALUE: usize = 16;

pub(super) fn read(
    name: &str,
    lines: &mut Lines<'_>,
    options: &TableOptions,
) -> Result<FeatureTable, Error> {
    let named = [
        &options.id_column,
        &options.label_column,
        &options.date_column,
    ];
    if named.iter().any(|name| name.is_some()) && !options.may_lack_columns {
        return Err(Error::of(
            name,
            "a LIBSVM file has no named columns to choose from",
        ));
    }
    let mut is_signed = false;
    let mut table = FeatureTable {
        name: name.to_owned(),
        absent_is_zero: true,
        ..FeatureTable::default()
    };
    let (mut pairs, mut row_lengths) = (Vec::new(), Vec::new());
    for line in lines {
        let (number, line) = line?;
        let data = line.split('#').next().unwrap_or_default();
        let mut words = data
            .split_whitespace()
            .filter(|word| !word.starts_with("qid:"))
            .peekable();
        if words.peek().is_none() {
            continue;
        }
        let class = words
            .next_if(|word| !word.contains(':'))
            .filter(|_| !line.ends_with(NO_FAMILY));
        table.push_row(
            None,
            class.and_then(|class| family_name(class.trim_start_matches('+'))),
        );
        let first = words.peek().copied().unwrap_or_default();
        table.is_marked_chosen |= first.ends_with(SIGNED_CHOSEN);
        is_signed |= first.ends_with(SIGNED) || table.is_marked_chosen;
        let before = pairs.len();
        for word in words {
            pairs.push(read_pair(word).map_err(|cause| Error::at(name, number, cause))?);
        }
        row_lengths.push(pairs.len() - before);
    }
    for family in &mut table.families {
        family.take_if(|class| is_signed && class == "0");
    }
    let indexes;
    (indexes, table.rare_columns) = choose_columns(&pairs, table.ids.len(), options);
    table.check_size(indexes.len())?;
    let mut columns = HashMap::from_iter(indexes.iter().map(|&index| (index, Values::default())));
    let mut pairs = pairs.into_iter();
    for (row, length) in row_lengths.into_iter().enumerate() {
        for (index, value) in pairs.by_ref().take(length) {
            if let Some(values) = columns.get_mut(&index) {
                values.set_last(row, value);
            }
        }
    }
    for index in indexes {
        let (name, mut values) = (
            index.to_string(),
            columns.remove(&index).unwrap_or_default(),
        );
        values.pad(table.ids.len());
        values.shrink_to_fit();
        table.columns.push(FeatureColumn { name, values });
    }
    Ok(table)
}

/// The indexes to keep, ascending, and the number that are left out for being rare. A table of too
/// many cells keeps a model's columns, or else its fullest. Labels play no part, so nothing leaks.
fn choose_columns(pairs: &[(u32, f32)], rows: usize, options: &TableOptions) -> (Vec<u32>, usize) {
    let mut counts = HashMap::<u32, usize>::default();
    for &(index, value) in pairs {
        *counts.entry(index).or_default() += usize::from(value != 0.0);
    }
    let room = FREE_CELLS.max(CELLS_PER_VALUE * pairs.len()) / rows.max(1);
    let (mut indexes, mut rare) = (Vec::from_iter(counts.keys().copied()), 0);
    let is_wanted = |index: &u32| options.features.contains(&index.to_string());
    if indexes.len() > room && indexes.iter().any(is_wanted) {
        indexes.retain(is_wanted);
    } else if indexes.len() > room {
        indexes.retain(|index| counts[index] > 1);
        indexes.sort_by_cached_key(|&index| (Reverse(counts[&index]), index));
        indexes.truncate(room);
        rare = counts.len() - indexes.len();
    }
    indexes.sort_unstable();
    (indexes, rare)
}

fn read_pair(word: &str) -> Result<(u32, f32), String> {
    let pair = word
        .split_once(':')
        .and_then(|(index, value)| Some((index.parse().ok()?, value)));
    let (index, value) =
        pair.ok_or_else(|| format!("`{word}` is not index:value, so this is not LIBSVM"))?;
    Ok((index, read_value(value)?))
}

pub(super) fn write(
    out: &mut dyn Write,
    layout: Layout<'_>,
    rows: &mut dyn Iterator<Item = FeatureRow<'_>>,
) -> io::Result<()> {
    let classes: HashMap<_, _> = layout
        .families
        .iter()
        .map(String::as_str)
        .zip(1..)
        .collect();
    let mut line = Vec::new();
    for row in rows {
        line.clear();
        let class = row.family.and_then(|family| classes.get(family));
        write!(line, "{}", class.unwrap_or(&0))?;
        let mut signature = if layout.is_chosen {
            SIGNED_CHOSEN
        } else {
            SIGNED
        };
        // The format has no missing values: they are left out, as zeros are.
        for (index, value) in (1..).zip(row.values).filter(|(_, value)| value.abs() > 0.0) {
            write!(line, " {index}:")?;
            write_value(&mut line, value, "")?;
            line.extend(std::mem::take(&mut signature).bytes());
        }
        line.push(b'\n');
        out.write_all(&line)?;
    }
    Ok(())
}
