//! Finds the delimiter and the header among a table's first rows.

use std::collections::{BTreeMap, BTreeSet};

use crate::delimited::{DELIMITERS, Delimited};
use crate::{Row, WrittenDate};

/// The header must be among so many rows.
pub(crate) const HEAD_ROWS: usize = 64;
/// Titles and notes fill few cells, so the header is among the rows that fill the first so many.
const HEAD_CELLS: usize = 1 << 15;

/// Whether two column names are the same but for case, spacing and punctuation.
pub fn same_name(one: &str, other: &str) -> bool {
    match (plain_initial(one), plain_initial(other)) {
        (Some(first), Some(second)) if first != second => false,
        _ => name_letters(one).eq(name_letters(other)),
    }
}

/// The first of a name's [`name_letters`], where its first byte shows it; 0 for an empty name.
/// That settles most comparisons.
#[inline]
fn plain_initial(name: &str) -> Option<u8> {
    name.bytes().next().map_or(Some(0), |byte| {
        byte.is_ascii_alphanumeric()
            .then(|| byte.to_ascii_lowercase())
    })
}

/// What is left of a column's name without case, spacing and punctuation.
pub fn name_letters(name: &str) -> impl Iterator<Item = char> {
    let kept = name.chars().filter(|c| c.is_alphanumeric());
    kept.flat_map(char::to_lowercase)
}

/// The column names that a caller would know, as their [`name_letters`].
pub(crate) struct Expected {
    names: BTreeSet<String>,
    /// For each byte, whether a name starts with it.
    initials: [bool; 256],
    longest: usize,
}

impl Expected {
    pub fn new(names: &[&str]) -> Self {
        let names: BTreeSet<String> = names
            .iter()
            .map(|name| name_letters(name).collect())
            .collect();
        let mut initials = [false; 256];
        for name in &names {
            initials[usize::from(name.bytes().next().unwrap_or(0))] = true;
        }
        Self {
            longest: names.iter().map(String::len).max().unwrap_or(0),
            names,
            initials,
        }
    }

    /// How many of them the row has.
    pub fn found_in(&self, row: &Row) -> usize {
        let may_be =
            |cell: &&str| plain_initial(cell).is_none_or(|byte| self.initials[usize::from(byte)]);
        let (mut found, mut letters) = (BTreeSet::new(), String::new());
        for cell in row.cells().filter(may_be) {
            letters.clear();
            letters.extend(name_letters(cell).take(self.longest + 1));
            found.extend(self.names.get(&letters));
        }
        found.len()
    }
}

/// Counts a table's first rows, to tell when the header is among them.
#[derive(Default)]
pub(crate) struct Head {
    rows: usize,
    filled: usize,
}

impl Head {
    pub fn add(&mut self, row: &Row) {
        self.rows += 1;
        self.filled += row.filled();
    }

    pub fn is_whole(&self) -> bool {
        self.rows >= HEAD_ROWS || self.filled >= HEAD_CELLS
    }
}

/// The delimiter that shows the most expected names, or else splits the most rows alike. The text
/// may end anywhere, even within the first row.
pub(crate) fn find_delimiter(head: &[u8], expected: &Expected) -> u8 {
    let head = head.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let fitness = |delimiter: &u8| {
        let mut text = Delimited::new("", head.as_bytes(), *delimiter);
        let (mut row, mut names, mut widths) = (Row::default(), 0, BTreeMap::new());
        for _ in 0..HEAD_ROWS {
            let is_whole = matches!(text.read(&mut row), Ok(true));
            if row.cells().len() > 1 {
                names = names.max(expected.found_in(&row));
                *widths.entry(row.cells().len()).or_insert(0) += 1;
            }
            if !is_whole {
                break;
            }
        }
        (
            names,
            widths.into_iter().map(|(width, rows)| (rows, width)).max(),
        )
    };
    DELIMITERS
        .into_iter()
        .rev()
        .max_by_key(fitness)
        .unwrap_or(b',')
}

/// The header's place: the first row with the most expected names, or else the first that is
/// about as full as any, which titles and notes are not.
pub(crate) fn find_header(rows: &[Row], expected: &Expected) -> Option<usize> {
    let is_comment = |row: &Row| row.get(0).starts_with('#') && row.get(0).len() > 1;
    let plain = rows.iter().filter(|row| !is_comment(row));
    let fullest = plain.map(Row::filled).max().unwrap_or(0);
    // A column may lack a name: pandas writes its index so.
    let enough = (fullest - fullest / 3).max(fullest.min(2));
    let is_full = |row: &Row| row.filled() + usize::from(row.get(0).is_empty()) >= enough;
    // Among values, a familiar word is one more value, such as a series called `count`.
    let values = rows
        .iter()
        .position(|row| is_full(row) && !is_comment(row) && is_values(row));
    let fitness = |&at: &usize| {
        let (row, names) = (&rows[at], expected.found_in(&rows[at]));
        let is_plain = is_full(row) && !is_comment(row);
        let counts = names > 1 || is_plain && values.is_none_or(|first| at <= first);
        (if counts { names } else { 0 }, is_plain)
    };
    let best = (0..rows.len()).rev().max_by_key(fitness)?;
    // Where the first full row has a date, the header is the comment above it that is as wide.
    let has_date = |row: &Row| {
        row.cells()
            .any(|cell| cell.len() > 7 && WrittenDate::parse(cell).is_some())
    };
    let is_header =
        |&at: &usize| is_comment(&rows[at]) && rows[at].cells().len() == rows[best].cells().len();
    let commented = (0..best).rev().find(is_header);
    let is_data = values == Some(best) && rows[best].cells().len() > 1 && has_date(&rows[best]);
    Some(commented.filter(|_| is_data).unwrap_or(best))
}

/// Whether the row has figures, and is not a detail such as `Exported:, 2024-01-31`.
fn is_values(row: &Row) -> bool {
    let is_figure = |cell: &str| cell.starts_with(|c: char| c.is_ascii_digit());
    !row.get(0).ends_with(':') && row.cells().any(is_figure)
}
