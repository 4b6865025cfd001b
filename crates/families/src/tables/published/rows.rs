//! A table of features that is built row by row, and is never held dense.

use std::io;

use malcast_progress::Progress;
use malcast_table::Error;
use rayon::prelude::*;

use crate::tables::{FeatureColumn, FeatureTable, Label, Values};

/// Threads move so many rows into the columns at once, each into so many columns.
const ROWS_AT_ONCE: usize = 128;
const COLUMNS_AT_ONCE: usize = u32::BITS as usize;

/// Tells from a row's label whether its features are needed.
pub type Wanted<'a> = dyn Fn(&Label) -> bool + Sync + 'a;

/// The values of a row that are not zero.
pub(super) struct SparseRow {
    values: Vec<f32>,
    /// For each chunk of columns: a bit for each such value, and the index of the first.
    chunks: Vec<(u32, usize)>,
}

pub(super) struct Rows {
    table: FeatureTable,
    /// The last rows, which are not in the columns yet.
    pending: Vec<SparseRow>,
}

impl SparseRow {
    pub(super) fn new(dense: &[f32]) -> Result<Self, String> {
        let (mut count, mut is_too_large) = (0, false);
        let describe = |chunk: &[f32]| {
            let mut mask = 0;
            for (bit, &value) in chunk.iter().enumerate() {
                mask |= u32::from(value != 0.0) << bit;
                is_too_large |= value.is_infinite();
            }
            let start = count;
            count += mask.count_ones() as usize;
            (mask, start)
        };
        let chunks = Vec::from_iter(dense.chunks(COLUMNS_AT_ONCE).map(describe));
        if is_too_large {
            return Err("a number is too large for a feature".to_owned());
        }
        let mut values = Vec::with_capacity(count);
        for (chunk, &(mask, _)) in dense.chunks(COLUMNS_AT_ONCE).zip(&chunks) {
            values.extend(bits(mask).map(|bit| chunk[bit]));
        }
        Ok(Self { values, chunks })
    }
}

/// The positions of the ones, ascending.
fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then_some(mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}

impl Rows {
    pub(super) fn new(name: &str) -> Self {
        let table = FeatureTable {
            name: name.to_owned(),
            has_fixed_columns: true,
            ..FeatureTable::default()
        };
        let pending = Vec::new();
        Self { table, pending }
    }

    /// Comes before the first row.
    pub(super) fn set_columns(&mut self, names: Vec<String>) {
        let column = |name| FeatureColumn {
            name,
            values: Values::default(),
        };
        self.table.columns = names.into_iter().map(column).collect();
    }

    /// Adds a row with a value for each column, or notes one that is skipped.
    pub(super) fn push(&mut self, label: Label, values: Option<SparseRow>) {
        let table = &mut self.table;
        let number = table.ids.len() + table.skipped.len() + 1;
        let id = label.keys.into_iter().next();
        let id = id.unwrap_or_else(|| number.to_string());
        let Some(values) = values else {
            return table.skipped.push(id);
        };
        let row = table.push_row(Some(id), label.family);
        (table.first_seen[row], table.groups[row]) = (label.first_seen, label.group);
        self.pending.push(values);
        if self.pending.len() == ROWS_AT_ONCE {
            self.fill_columns();
        }
    }

    pub(super) fn finish(mut self) -> Result<FeatureTable, Error> {
        self.fill_columns();
        let mut table = self.table;
        for column in &mut table.columns {
            column.values.pad(table.ids.len());
            column.values.shrink_to_fit();
        }
        if table.ids.is_empty() && table.skipped.is_empty() {
            return Err(Error::of(&table.name, "the table has no rows"));
        }
        Ok(table)
    }

    fn fill_columns(&mut self) {
        let first = self.table.ids.len() - self.pending.len();
        let chunks = self.table.columns.par_chunks_mut(COLUMNS_AT_ONCE);
        chunks.enumerate().for_each(|(chunk, columns)| {
            for (row, sparse) in (first..).zip(&self.pending) {
                let (mask, start) = sparse.chunks[chunk];
                for (bit, &value) in bits(mask).zip(&sparse.values[start..]) {
                    columns[bit].values.set_last(row, value);
                }
            }
        });
        self.pending.clear();
    }
}

/// Counts rows that were read, and fails once the job is cancelled.
pub(super) fn advance(progress: &Progress, name: &str, rows: usize) -> Result<(), Error> {
    (progress.advance(rows as u64)).map_err(|cause| Error::io(name, io::Error::other(cause)))
}
