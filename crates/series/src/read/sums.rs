//! The rows of one series and period add up: hours make a day, and countries their total.

use std::collections::HashMap;

use malcast_table::{Quantity, Table};

use super::periods::Periods;
use super::roles::is_total_name;
use crate::Result;

/// What tells apart the rows that fall in one period.
pub(super) struct Parts<'a> {
    pub table: &'a Table,
    pub periods: &'a Periods<'a>,
    /// The columns by which a count may be split.
    pub columns: Vec<usize>,
    /// For each row, whether it counts.
    pub is_chosen: Vec<bool>,
    pub quantity: Quantity,
}

impl Parts<'_> {
    /// The cells that count, of those that belong to one series, each by its index in `periods`.
    /// Fails if two are alike in time and in every splitting column. Measures are never added up.
    pub fn counted(&self, series: &str, mut cells: Vec<usize>) -> Result<Vec<usize>> {
        let period = |&cell: &usize| self.periods.numbers[cell];
        cells.sort_by_key(period);
        let mut counted = Vec::with_capacity(cells.len());
        for cells in cells.chunk_by(|one, other| period(one) == period(other)) {
            if let [only] = cells {
                counted.push(*only);
                continue;
            }
            let splits = |cell: usize| {
                self.columns
                    .iter()
                    .map(move |&column| self.table.rows[cell].get(column))
            };
            let mut seen = HashMap::new();
            for &cell in cells {
                let key = (self.quantity == Quantity::Counts)
                    .then(|| (self.periods.times[cell], Vec::from_iter(splits(cell))));
                if let Some(first) = seen.insert(key, cell) {
                    return Err(self
                        .periods
                        .repeated(self.table, series, first, cell)
                        .into());
                }
            }
            // A row for `all` countries stands for the others, and is not added to them.
            let totals =
                |cell: &&usize| splits(**cell).filter(|split| is_total_name(split)).count();
            let most = cells.iter().map(|cell| totals(&cell)).max();
            counted.extend(cells.iter().filter(|cell| Some(totals(cell)) == most));
        }
        Ok(counted)
    }

    /// The sum of these cells' values in each period: none where it has no cell, and NaN where
    /// one is empty.
    pub fn sums(&self, cells: &[usize], values: &[f64]) -> Vec<Option<f64>> {
        let mut sums = vec![None; self.periods.panel.periods];
        for &cell in cells {
            *sums[self.periods.numbers[cell]].get_or_insert(0.0) += values[cell];
        }
        sums
    }
}
