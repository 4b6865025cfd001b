//! The similarity of a table's rows, and each row's nearest without comparing all pairs.
//!
//! Each value becomes a byte, by its rank in its column. Random trees halve the rows again and
//! again by which of two rows they are nearer to, and only rows that share a leaf are compared.

use malcast_learn::{WIDTH, manhattan};
use malcast_progress::{Cancelled, Progress};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::links::Linking;
use super::space::{Space, keep_best};
use crate::Match;
use crate::tables::FeatureTable;

const TREES: u64 = 8;
const LEAF_ROWS: usize = 96;

/// Rows as bytes. Two are as similar as `1 - distance / sum of their norms` (Bray and Curtis).
pub(super) struct RowSpace {
    width: usize,
    codes: Vec<u8>,
    /// Each row's distance from the row of zeros.
    norms: Vec<u32>,
}

impl RowSpace {
    /// These rows of a table, numbered in this order.
    pub(super) fn new(table: &FeatureTable, rows: &[usize]) -> Self {
        let columns = table.columns.par_iter().map(|column| {
            ranks(
                &rows
                    .iter()
                    .map(|&row| column.values[row])
                    .collect::<Vec<_>>(),
            )
        });
        let (columns, mut zeros): (Vec<Vec<u8>>, Vec<u8>) = columns.unzip();
        let width = zeros.len().next_multiple_of(WIDTH);

        zeros.resize(width, 0);
        let mut codes = vec![0; rows.len() * width];
        codes
            .par_chunks_mut(width.max(1))
            .enumerate()
            .for_each(|(row, codes)| {
                codes
                    .iter_mut()
                    .zip(&columns)
                    .for_each(|(code, column)| *code = column[row]);
            });
        let norms = (0..rows.len())
            .map(|row| manhattan(&codes[row * width..][..width], &zeros))
            .collect();
        Self {
            width,
            codes,
            norms,
        }
    }

    fn distance(&self, a: usize, b: usize) -> u32 {
        let row = |row: usize| &self.codes[row * self.width..][..self.width];
        manhattan(row(a), row(b))
    }

    /// Orders the rows so that each half, down to the leaves, holds rows that are alike.
    fn halve(&self, rows: &mut [usize], seed: u64) {
        if rows.len() <= LEAF_ROWS {
            return;
        }
        let mut random = Pcg64::seed_from_u64(seed);
        let poles: Vec<usize> = rows.choose_multiple(&mut random, 2).copied().collect();
        let side = |&row: &usize| {
            i64::from(self.distance(row, poles[0])) - i64::from(self.distance(row, poles[1]))
        };
        let middle = rows.len().div_ceil(LEAF_ROWS) / 2 * LEAF_ROWS;
        let sides: Vec<_> = rows.iter().map(|row| (side(row), *row)).collect();
        let median = *sides.clone().select_nth_unstable(middle).1;
        let half = |is_left| {
            sides
                .iter()
                .filter(move |&&side| (side < median) == is_left)
        };
        for (row, side) in rows.iter_mut().zip(half(true).chain(half(false))) {
            *row = side.1;
        }
        let (left, right) = rows.split_at_mut(middle);
        rayon::join(
            || self.halve(left, 2 * seed),
            || self.halve(right, 2 * seed + 1),
        );
    }
}

impl Space for RowSpace {
    fn linking(&self) -> Linking {
        Linking::Contrast
    }

    fn similarity(&self, a: usize, b: usize) -> f32 {
        let most = self.norms[a] + self.norms[b];
        (most - self.distance(a, b)) as f32 / most.max(1) as f32
    }

    fn nearest(
        &self,
        among: &[usize],
        count: usize,
        progress: &Progress,
    ) -> Result<Vec<Vec<Match>>, Cancelled> {
        let mut nearest = vec![Vec::new(); self.norms.len()];
        for tree in 0..if among.len() > LEAF_ROWS { TREES } else { 1 } {
            let mut rows = among.to_vec();
            self.halve(&mut rows, TREES + tree);
            // Leaf by leaf, so that the rows that are compared stay in the cache.
            let improve = |(leaf, lists): (&[usize], &mut [Vec<Match>])| {
                for (&row, best) in leaf.iter().zip(lists) {
                    let mut found = self.matches(row, leaf);
                    let least = best.get(count - 1).map_or(0.0, |last| last.similarity);
                    found.retain(|other| other.similarity >= least);
                    found.append(best);
                    keep_best(&mut found, count);
                    best.extend(found);
                }
            };
            let mut lists =
                Vec::from_iter(rows.iter().map(|&row| std::mem::take(&mut nearest[row])));
            (rows
                .par_chunks(LEAF_ROWS)
                .zip(lists.par_chunks_mut(LEAF_ROWS)))
            .for_each(improve);
            rows.into_iter()
                .zip(lists)
                .for_each(|(row, best)| nearest[row] = best);
            progress.advance(among.len() as u64 / TREES)?;
        }
        Ok(among
            .iter()
            .map(|&row| std::mem::take(&mut nearest[row]))
            .collect())
    }
}

/// The codes of a column's values, and that of zero. A missing value counts as the median.
fn ranks(values: &[f32]) -> (Vec<u8>, u8) {
    let mut sorted: Vec<(f32, usize)> = values
        .iter()
        .copied()
        .zip(0..)
        .filter(|(value, _)| !value.is_nan())
        .collect();
    sorted.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
    let between =
        |below: usize, through: usize| ((below + through) * 127 / sorted.len().max(1)) as u8;
    let code = |value: f32| {
        between(
            sorted.partition_point(|other| other.0 < value),
            sorted.partition_point(|other| other.0 <= value),
        )
    };
    let median = sorted.get(sorted.len() / 2).map_or(0.0, |middle| middle.0);
    let (mut codes, mut below) = (vec![code(median); values.len()], 0);
    for equals in sorted.chunk_by(|one, next| one.0 == next.0) {
        let shared = between(below, below + equals.len());
        equals.iter().for_each(|&(_, row)| codes[row] = shared);
        below += equals.len();
    }
    (codes, code(0.0))
}
