//! The blend and its components, which read a row as one-byte codes.

use serde::{Deserialize, Serialize};

use super::constants::TERMS;
use super::learners::{Svm, Tree};

/// The blend, or one of its components alone.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Blend {
    /// Each lane of a row of codes has a column and that column's scale.
    pub lanes: Vec<(usize, Scale)>,
    pub neighbours: Option<NeighbourIndex>,
    pub merged: FoldModel,
    /// The log of each class's number of groups.
    pub log_sizes: Vec<f32>,
    /// Whether each class had rows.
    pub is_present: Vec<bool>,
    /// Whether the trees and the SVM were trained on each class.
    pub is_trained: Vec<bool>,
    /// The stacker of the trained classes.
    pub trained: Option<Stacker>,
    /// The stacker of the other classes, which uses external similarity alone.
    pub external: Option<Stacker>,
    /// A row whose external similarity is no higher is an outlier.
    pub min_similarity: Option<f32>,
    /// Evenly spaced quantiles of the novelty of known classes.
    pub novelties: Vec<f32>,
}

/// The knots of a piecewise linear map from values to codes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Scale {
    pub values: Vec<f32>,
    pub codes: Vec<f32>,
}

/// The training rows that are kept for nearest-neighbour search.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NeighbourIndex {
    /// The lanes that are compared.
    pub lanes: Vec<usize>,
    /// Each row's index in the training matrix, in class order.
    pub rows: Vec<u32>,
    pub class_sizes: Vec<usize>,
    /// By row, and then by lane.
    #[serde(with = "serde_bytes")]
    pub codes: Vec<u8>,
    /// Each row in [`COARSE_WIDTH`](super::COARSE_WIDTH) codes.
    #[serde(with = "serde_bytes")]
    pub coarse: Vec<u8>,
    pub has_gaps: bool,
}

/// The trees and the SVM of all folds, merged.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FoldModel {
    /// How many of the merged fits saw each class.
    pub fit_counts: Vec<u8>,
    pub forest: Vec<Tree>,
    /// In the order of their classes.
    pub boosted: Vec<Tree>,
    pub svm: Option<(CodeScaling, Svm)>,
}

/// The input of the blend's SVM: each code, or its lane's mean if it is missing, times `scale`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CodeScaling {
    #[serde(with = "serde_bytes")]
    pub means: Vec<u8>,
    pub scale: f32,
}

/// The weights that turn the components' scores into probabilities and a novelty.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Stacker {
    pub class_weights: [f32; TERMS],
    pub novelty_weights: [f32; TERMS],
    /// The weighted sum of novelty terms at the threshold.
    pub cutoff: f32,
    /// So much of that sum is one unit of novelty.
    pub spread: f32,
}
