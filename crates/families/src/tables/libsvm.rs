//! LIBSVM's sparse format: `class index:value ...`, indexes from 1.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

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
    let mut columns: BTreeMap<u32, Vec<(usize, f32)>> = BTreeMap::new();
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
        let row = table.push_row(
            None,
            class.and_then(|class| family_name(class.trim_start_matches('+'))),
        );
        let first = words.peek().copied().unwrap_or_default();
        table.is_marked_chosen |= first.ends_with(SIGNED_CHOSEN);
        is_signed |= first.ends_with(SIGNED) || table.is_marked_chosen;
        for word in words {
            let (index, value) = read_pair(word).map_err(|cause| Error::at(name, number, cause))?;
            columns.entry(index).or_default().push((row, value));
        }
        table.check_size(columns.len())?;
    }
    for family in &mut table.families {
        family.take_if(|class| is_signed && class == "0");
    }
    for (index, cells) in columns {
        let mut values = vec![0.0; table.ids.len()];
        for (row, value) in cells {
            values[row] = value;
        }
        table.columns.push(FeatureColumn {
            name: index.to_string(),
            values,
        });
    }
    Ok(table)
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
