//! What a learner learns from.

use foldhash::{HashMap, HashMapExt};

use crate::{Error, Matrix};

/// An external neighbour of a row: the nearest training row of a class, by a similarity that the
/// caller computes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Neighbour {
    /// The class of that training row.
    pub class: u32,
    /// From 0, nothing in common, to 1, the same.
    pub similarity: f32,
}

/// Labelled rows. Every slice has one item for each row of the matrix.
#[derive(Debug, Clone, Copy)]
pub struct Training<'a> {
    /// The features.
    pub matrix: &'a Matrix,
    /// Each row's class, below `classes`.
    pub labels: &'a [u32],
    /// The number of classes; some may have no rows.
    pub classes: usize,
    /// Rows of one group stay in one fold, to prevent leakage.
    pub groups: Option<&'a [u32]>,
    /// How much each row counts beside the others; above zero. Neighbours are found without them.
    pub weights: Option<&'a [f32]>,
    /// When each row was first seen, in any unit.
    pub dates: Option<&'a [Option<i64>]>,
    /// Each row's nearest few classes, the nearest first, found without the rows of its own group.
    pub neighbours: Option<&'a [Vec<Neighbour>]>,
}

impl<'a> Training<'a> {
    /// Rows with labels and nothing more.
    pub fn new(matrix: &'a Matrix, labels: &'a [u32], classes: usize) -> Self {
        Self {
            matrix,
            labels,
            classes,
            groups: None,
            weights: None,
            dates: None,
            neighbours: None,
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let lengths = [
            Some(self.labels.len()),
            self.groups.map(<[_]>::len),
            self.weights.map(<[_]>::len),
            self.dates.map(<[_]>::len),
            self.neighbours.map(<[_]>::len),
        ];
        let rows = self.matrix.len();
        assert!(
            lengths.iter().flatten().all(|&length| length == rows),
            "one item for each row"
        );
        match self
            .rows_by_class()
            .iter()
            .filter(|rows| !rows.is_empty())
            .count()
        {
            found @ (0 | 1) => Err(Error::TooFewClasses(found)),
            _ => Ok(()),
        }
    }

    /// Each row's weight, scaled so that their mean is 1.
    pub(crate) fn scaled_weights(&self) -> Vec<f32> {
        let Some(weights) = self.weights else {
            return vec![1.0; self.labels.len()];
        };
        let mean = weights.iter().map(|&it| f64::from(it)).sum::<f64>() / weights.len() as f64;
        Vec::from_iter(weights.iter().map(|&it| (f64::from(it) / mean) as f32))
    }

    /// Without groups, each row is its own.
    pub(crate) fn group(&self, row: usize) -> usize {
        self.groups.map_or(row, |groups| groups[row] as usize)
    }

    /// For each row, the first with the same label and values.
    pub(crate) fn originals(&self) -> Vec<usize> {
        let mut firsts = HashMap::with_capacity(self.labels.len());
        let original = |(row, &label): (usize, &u32)| {
            let numbers: Vec<_> = self
                .matrix
                .numbers(row)
                .iter()
                .map(|value| value.to_bits())
                .collect();
            *firsts
                .entry((label, self.matrix.bits(row), self.matrix.gaps(row), numbers))
                .or_insert(row)
        };
        self.labels.iter().enumerate().map(original).collect()
    }

    pub(crate) fn rows_by_class(&self) -> Vec<Vec<usize>> {
        let mut rows = vec![Vec::new(); self.classes];
        for (row, &label) in self.labels.iter().enumerate() {
            rows[label as usize].push(row);
        }
        rows
    }
}
