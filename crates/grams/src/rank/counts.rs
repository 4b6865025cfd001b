//! Counts ready to be ranked.

/// How many samples of a column hold the key of a row.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RowCount {
    pub row: u32,
    pub samples: u32,
}

/// A sparse table with a row for each key and a column for each family, stored column by column.
#[derive(Debug, Default)]
pub(crate) struct CountTable {
    pub keys: Vec<u128>,
    pub entries: Vec<RowCount>,
    /// Each column's family, ascending, and the end of its entries.
    columns: Vec<(usize, usize)>,
}

impl CountTable {
    pub fn clear(&mut self) {
        self.keys.clear();
        self.entries.clear();
        self.columns.clear();
    }

    /// Makes the entries added since the last column the column of `family`.
    pub fn close_column(&mut self, family: usize) {
        self.columns.push((family, self.entries.len()));
    }

    pub fn columns(&self) -> impl Iterator<Item = (usize, &[RowCount])> {
        self.columns.iter().scan(0, |start, &(family, end)| {
            Some((family, &self.entries[std::mem::replace(start, end)..end]))
        })
    }

    /// Drops the keys that fewer than `least` samples hold.
    pub fn drop_rare(&mut self, least: u32) {
        if least <= 1 {
            return;
        }
        let mut rows = vec![0; self.keys.len()];
        for held in &self.entries {
            rows[held.row as usize] += held.samples;
        }
        let mut kept = 0;
        for (old, row) in rows.iter_mut().enumerate() {
            let keep = *row >= least;
            self.keys[kept] = self.keys[old];
            *row = if keep { kept as u32 } else { u32::MAX };
            kept += usize::from(keep);
        }
        self.keys.truncate(kept);
        let (mut start, mut kept) = (0, 0);
        for (_, end) in &mut self.columns {
            for old in std::mem::replace(&mut start, *end)..*end {
                let RowCount { row, samples } = self.entries[old];
                let row = rows[row as usize];
                self.entries[kept] = RowCount { row, samples };
                kept += usize::from(row != u32::MAX);
            }
            *end = kept;
        }
        self.entries.truncate(kept);
    }
}
