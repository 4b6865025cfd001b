//! What a model is asked about a row, and what it answers.

use crate::Neighbour;

/// A row's values, and its external neighbours.
pub type Query<'a> = (&'a [f32], &'a [Neighbour]);

/// A model's answer for one row.
#[derive(Debug, Clone, PartialEq)]
pub struct Prediction {
    /// Each class's probability, given that the row is of a known class.
    pub probabilities: Vec<f32>,
    /// The likeliest class.
    pub class: u32,
    /// Finite, and higher for a row that is less like the known classes. The study's nine
    /// learners give none.
    pub novelty: Option<f32>,
    /// The most similar training row, from the learners that keep rows.
    pub nearest: Option<Nearest>,
}

/// The training row that is most like a given one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Nearest {
    /// Its index in the training matrix.
    pub row: usize,
    /// From 0, nothing in common, to 1, the same.
    pub similarity: f32,
}

/// How much one feature supports a class.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Contribution {
    /// The feature's column.
    pub column: usize,
    /// Positive, and comparable within one explanation.
    pub weight: f32,
}

/// The number of rows to predict together, out of `rows`. Each tree and hyperplane is fetched once
/// for a batch, whose rows should stay in the cache, and every thread should get one.
pub fn batch_size(columns: usize, rows: usize) -> usize {
    const CACHED_VALUES: usize = 1 << 17;
    // Asking for the number of threads would start them.
    if rows <= 1 {
        return 1;
    }
    let share = rows.div_ceil(rayon::current_num_threads());
    (CACHED_VALUES / columns.max(1)).clamp(32, 1024).min(share)
}
