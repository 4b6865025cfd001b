//! Adds up runs: for each key, how many samples of each family hold it.

use super::interner::Interner;
use super::runs::{Run, append_keys, append_run, runs};
use crate::Error;
use crate::Labels;
use crate::key::Key;
use crate::rank::{CountTable, RowCount};

/// What is known of a key while a column is added up.
#[derive(Clone, Copy, Default)]
struct Sum {
    /// One more than the last sample whose plain run held it.
    last: u32,
    samples: u32,
}

/// Makes count tables, reusing its memory.
#[derive(Default)]
pub(super) struct Tabulator<K> {
    rows: Interner<K>,
    /// By row.
    sums: Vec<Sum>,
    /// The key, and then the row, of each entry of the sorted runs.
    entry_keys: Vec<K>,
    entry_rows: Vec<u32>,
    /// The rows that the current column has.
    touched: Vec<u32>,
    pub table: CountTable,
    /// For each column of the table, one of the samples that went into it.
    samples: Vec<u32>,
}

impl<K: Key> Tabulator<K> {
    /// Replaces the table with that of `bytes`, which holds all that its samples have of its keys.
    pub fn tabulate(&mut self, bytes: &[u8], labels: &Labels) -> Result<(), Error> {
        let mut sorted = Vec::new();
        for run in runs(bytes) {
            let sample = run.sample as usize;
            let Some(family) = labels.of(sample) else {
                return Err(Error::Unlabelled(sample));
            };
            sorted.push((family, run));
        }
        sorted.sort_by_key(|(family, run)| (*family, run.sample));

        self.entry_keys.clear();
        for (_, run) in &sorted {
            run.extend_with_keys(&mut self.entry_keys, |key: K| key);
        }
        self.rows.number(&self.entry_keys, &mut self.entry_rows);
        self.table.clear();
        self.table
            .keys
            .extend(self.rows.keys.iter().map(|&key| key.into()));
        self.sums.clear();
        self.sums.resize(self.rows.keys.len(), Sum::default());
        self.touched.resize(self.rows.keys.len() + 1, 0);
        self.samples.clear();
        let mut start = 0;
        for column in sorted.chunk_by(|a, b| a.0 == b.0) {
            start = self.add_column(column, start);
        }
        Ok(())
    }

    /// Adds the runs of one family, whose entries begin at `start`, and tells where they end.
    fn add_column(&mut self, column: &[(usize, Run<'_>)], mut start: usize) -> usize {
        let (sums, touched) = (&mut self.sums[..], &mut self.touched[..]);
        let mut count = 0;
        for (_, run) in column {
            let rows = &self.entry_rows[start..start + run.len::<K>()];
            start += rows.len();
            let (weighted, sample) = (run.weighted, run.sample + 1);
            for (index, &row) in rows.iter().enumerate() {
                let sum = &mut sums[row as usize];
                touched[count] = row;
                count += usize::from(sum.samples == 0);
                sum.samples += if weighted {
                    run.weight::<K>(index)
                } else {
                    u32::from(std::mem::replace(&mut sum.last, sample) != sample)
                };
            }
        }
        let held = |&row: &u32| RowCount {
            row,
            samples: std::mem::take(&mut sums[row as usize].samples),
        };
        self.table.entries.extend(touched[..count].iter().map(held));
        let (family, run) = column[0];
        self.table.close_column(family);
        self.samples.push(run.sample);
        start
    }

    /// How often the last runs repeated their keys, at least 1: a guide to the next ones.
    pub fn entries_per_key(&self) -> usize {
        (self.entry_keys.len() / self.rows.keys.len().max(1)).max(1)
    }

    /// The table as runs. Each column goes under one of its samples, which has no other runs left.
    pub fn to_runs(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let key = |held: &RowCount| self.rows.keys[held.row as usize];
        for ((_, column), &sample) in self.table.columns().zip(&self.samples) {
            append_run(&mut bytes, sample, false, |bytes| {
                let single = column.iter().filter(|held| held.samples == 1);
                append_keys(bytes, &single.map(key).collect::<Vec<_>>());
            });
            append_run(&mut bytes, sample, true, |bytes| {
                for held in column.iter().filter(|held| held.samples > 1) {
                    append_keys(bytes, &[key(held)]);
                    bytes.extend(held.samples.to_le_bytes());
                }
            });
        }
        bytes
    }
}
