//! Trees, naive Bayes, SVMs, and ensembles of them.

use serde::{Deserialize, Serialize};

/// One of the study's nine learners.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Ensemble {
    Averaged(Vec<BaseModel>),
    /// Each model has the weight of its vote.
    Voting(Vec<(BaseModel, f32)>),
}

/// One member of an ensemble.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum BaseModel {
    C45(Tree),
    NaiveBayes(NaiveBayes),
    Svm(Scaling, Svm),
}

/// A decision tree, whose root is its first node.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// Each is a class and what is added to its score.
    pub votes: Vec<(u32, f32)>,
}

/// A split, or a leaf. A leaf is its own left child, with column 0 and the threshold `f32::MAX`.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Node {
    pub column: u32,
    /// Values up to this go left.
    pub threshold: f32,
    /// The share of a row with a missing value that goes left.
    pub left_share: f32,
    /// The right child follows the left.
    pub left: u32,
    pub first_vote: u32,
    pub votes: u32,
}

/// A naive Bayes model, with a distribution for each class.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NaiveBayes {
    pub boolean_columns: Vec<usize>,
    pub numeric_columns: Vec<usize>,
    pub classes: Vec<ClassDistribution>,
}

/// The distribution of each column within one class.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ClassDistribution {
    /// The log of the class's weight times the chance that all booleans are zero.
    pub base: f32,
    /// By boolean column, in groups of eight.
    pub log_odds: Vec<[f32; 8]>,
    /// The log of the chance of a zero, laid out likewise.
    pub log_zero: Vec<[f32; 8]>,
    /// By numeric column.
    pub normals: Vec<Normal>,
}

/// A normal distribution of values that are rounded to `precision`.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Normal {
    pub mean: f64,
    pub deviation: f64,
    pub precision: f64,
}

/// The input of the study's SVM: the booleans, padded to a multiple of eight, and then the numbers.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Scaling {
    pub booleans: Vec<ColumnRange>,
    pub numerics: Vec<ColumnRange>,
}

/// A value becomes `(value - low) * scale`, or `mean` if it is missing.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct ColumnRange {
    pub column: u32,
    pub low: f32,
    pub scale: f32,
    pub mean: f32,
}

/// A multiclass linear SVM.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Svm {
    /// By class.
    pub is_trained: Vec<bool>,
    pub binaries: Vec<BinarySvm>,
}

/// A hyperplane with `class` on its positive side, and `rival` or else all other classes opposite.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BinarySvm {
    pub class: usize,
    pub rival: Option<usize>,
    pub weights: Vec<[f32; 8]>,
    pub bias: f32,
}
