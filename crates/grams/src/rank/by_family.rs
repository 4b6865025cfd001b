//! Counts, looked up by family.

use std::cmp::Reverse;

use super::{CountTable, RowCount};

/// A count table with its totals.
pub(super) struct FamilyCounts<'a> {
    pub keys: &'a [u128],
    /// For each row, how many samples hold it.
    pub totals: Vec<u32>,
    columns: Vec<&'a [RowCount]>,
}

impl<'a> FamilyCounts<'a> {
    pub fn new(table: &'a CountTable, families: usize) -> Self {
        let mut totals = vec![0; table.keys.len()];
        for held in &table.entries {
            totals[held.row as usize] += held.samples;
        }
        let mut columns = vec![&[][..]; families];
        for (family, column) in table.columns() {
            columns[family] = column;
        }
        Self {
            keys: &table.keys,
            totals,
            columns,
        }
    }

    pub fn column(&self, family: usize) -> &[RowCount] {
        self.columns[family]
    }
}

/// The rows that may enter a family's list by their absence from it.
pub(super) struct CommonRows {
    /// Commonest first, then by key: for any family that lacks them, that is best first.
    rows: Vec<u32>,
    /// For each row, the last family found to hold it.
    holder: Vec<usize>,
}

impl CommonRows {
    pub fn new(counts: &FamilyCounts<'_>, needs: impl Iterator<Item = u32>) -> Self {
        let least = needs.min().unwrap_or(u32::MAX);
        let mut rows: Vec<u32> = (0..counts.keys.len() as u32)
            .filter(|&row| counts.totals[row as usize] >= least)
            .collect();
        rows.sort_unstable_by_key(|&row| {
            (
                Reverse(counts.totals[row as usize]),
                counts.keys[row as usize],
            )
        });
        let holder = vec![
            usize::MAX;
            if rows.is_empty() {
                0
            } else {
                counts.keys.len()
            }
        ];
        Self { rows, holder }
    }

    /// The rows in at least `least` samples, none of `family`, but at most `k` of each total.
    pub fn absent_from(
        &mut self,
        counts: &FamilyCounts<'_>,
        family: usize,
        least: u32,
        k: usize,
    ) -> Vec<RowCount> {
        let total = |row: u32| counts.totals[row as usize];
        let mut rows = &self.rows[..self.rows.partition_point(|&row| total(row) >= least)];
        if !rows.is_empty() {
            for held in counts.column(family) {
                self.holder[held.row as usize] = family;
            }
        }
        let mut absent = Vec::new();
        while let Some(&first) = rows.first() {
            let tied;
            (tied, rows) = rows.split_at(rows.partition_point(|&row| total(row) == total(first)));
            let lacking = tied
                .iter()
                .filter(|&&row| self.holder[row as usize] != family);
            absent.extend(lacking.take(k).map(|&row| RowCount { row, samples: 0 }));
        }
        absent
    }
}
