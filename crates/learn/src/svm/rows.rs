//! The solver's interface to the training rows.

use crate::lanes::Lanes;

/// Training rows, as far as the solver needs them.
pub(crate) trait TrainingRows: Sync {
    /// The widest spread of projected gradients that counts as solved.
    const TOLERANCE: f32;
    /// The most passes over the examples that are still active.
    const MAX_PASSES: usize;
    /// With more classes than this, pairs are too many to store, and the SVM is one against the rest.
    const MAX_PAIRED_CLASSES: usize;

    /// The length of a weight vector.
    fn len(&self) -> usize;
    fn squared_norm(&self, row: usize) -> f32;
    fn dot(&self, weights: &[Lanes], row: usize) -> f32;
    /// `weights += scale * row`
    fn add(&self, weights: &mut [Lanes], scale: f32, row: usize);
}
