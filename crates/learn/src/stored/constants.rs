//! The numbers that prediction uses and fitting does not choose.
//!
//! Each model stores its own [`Constants`]. The five `const` items describe the layout of the stored
//! data, so they can change only with a new version of the format.

use serde::{Deserialize, Serialize};

/// A row of codes is padded with zeros to a multiple of this length.
pub const WIDTH: usize = 32;
/// The code of a missing value.
pub const MISSING: u8 = u8::MAX;
/// The length of a coarse row in a nearest-neighbour index.
pub const COARSE_WIDTH: usize = 64;
/// The number of a stacker's inputs: the extra trees, the boosted trees, the SVM, the distance
/// between codes, the external similarity where it is low and where it is high, and the class's size.
pub const TERMS: usize = 7;
/// The greatest depth of a tree, which bounds every recursion.
pub const MAX_DEPTH: usize = 500;

/// The settings of prediction, novelty and explanation that a model was fitted with.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Constants {
    /// Before a softmax, each log-odds is raised to at most this far below the highest.
    pub softmax_range: f32,
    /// The least likelihood that naive Bayes gives a numeric value.
    pub min_likelihood: f64,
    /// The log-odds between two classes of a row that lies on an SVM's margin.
    pub margin_log_odds: f32,
    /// The largest log-odds that one binary SVM gives.
    pub max_svm_log_odds: f32,
    /// The largest size of a value that is scaled for the study's SVM, so that no sum overflows.
    pub max_scaled_value: f32,
    /// The code of a column's largest value.
    pub top_code: u8,
    /// How many rows of each class a nearest-neighbour search compares in full.
    pub neighbour_candidates: u8,
    /// The offset in the logarithm of each class term but the last, which keeps it finite.
    pub class_offsets: [f32; TERMS - 1],
    /// The same for the novelty terms.
    pub novelty_offsets: [f32; TERMS - 1],
    /// The novelty above which a row is of no known class, unless a refusal rate is asked for.
    pub threshold: f32,
    /// The least novelty of an outlier.
    pub outlier_novelty: f32,
    /// A value is out of range if it lies beyond its column's range by so many times that range.
    pub outlier_ranges: f32,
    /// A row is an outlier if at least this share of its values is out of range.
    pub outlier_share: f64,
    /// In an explanation, each component of the blend has at least this weight.
    pub min_explanation_weight: f32,
    /// In an explanation, the whole vote of the extra trees counts as this much log-odds.
    pub forest_log_odds: f32,
    /// In an explanation, the distance to the rival class counts as at least this.
    pub min_rival_distance: f32,
}
