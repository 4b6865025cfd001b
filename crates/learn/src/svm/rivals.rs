//! The rows that a class's hyperplane is fitted against, where all the others would be too many.

use rand::seq::index;
use rayon::prelude::*;

use super::CodedRows;
use crate::manhattan;
use crate::random::Random;

/// So many of the nearest classes are noted for each class.
const NEAR_CLASSES: usize = 32;

/// For each class, the classes whose mean rows are nearest to its own, the nearest first.
pub(crate) struct Rivals(Vec<Vec<usize>>);

impl Rivals {
    pub(crate) fn new(coded: &CodedRows<'_>, rows_by_class: &[&[usize]]) -> Self {
        let means: Vec<_> = (rows_by_class.par_iter())
            .map(|rows| (!rows.is_empty()).then(|| coded.mean(rows)))
            .collect();
        let nearest = |(class, mean): (usize, &Option<Vec<u8>>)| {
            let Some(mean) = mean else { return Vec::new() };
            let mut others: Vec<_> = (means.iter().enumerate())
                .filter(|&(other, _)| other != class)
                .filter_map(|(other, its)| Some((manhattan(mean, its.as_ref()?), other)))
                .collect();
            if others.len() > NEAR_CLASSES {
                others.select_nth_unstable(NEAR_CLASSES);
                others.truncate(NEAR_CLASSES);
            }
            others.sort_unstable();
            others.iter().map(|&(_, other)| other).collect()
        };
        Self(means.par_iter().enumerate().map(nearest).collect())
    }

    /// Draws `count` of all `rows` at random, and up to half as many from the nearest classes, whose
    /// rows are the likeliest support vectors. Rows of `class` are left out.
    pub(crate) fn draw(
        &self,
        class: usize,
        count: usize,
        rows: &[u32],
        rows_by_class: &[Vec<usize>],
        random: &mut Random,
    ) -> Vec<usize> {
        // No one class may take more than a quarter of the room for near ones.
        let near = self.0[class].iter().flat_map(|&other| {
            let rows = &rows_by_class[other];
            rows.iter().step_by((8 * rows.len()).div_ceil(count).max(1))
        });
        let any = index::sample(random, rows.len(), count).into_iter();
        let mut drawn: Vec<_> = (near.take(count / 2).copied())
            .chain(any.map(|index| rows[index] as usize))
            .filter(|row| rows_by_class[class].binary_search(row).is_err())
            .collect();
        drawn.sort_unstable();
        drawn.dedup();
        drawn
    }
}
