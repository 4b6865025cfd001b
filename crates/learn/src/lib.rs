//! Feature matrices, learners, ensembles, calibration and metrics.
//!
//! A [`Learner`] fits a [`Model`] to a [`Training`] set. The types in [`stored`] save and load it.

mod bit_counts;
mod blend;
mod boosting;
mod c45;
mod codes;
mod constants;
mod ensemble;
mod error;
mod extra_trees;
mod folds;
mod lanes;
mod learner;
mod matrix;
mod metrics;
mod model;
mod naive_bayes;
mod neighbours;
mod prediction;
mod random;
mod scores;
mod shape;
pub mod stored;
mod svm;
mod training;
mod tree;
mod values;

pub use blend::{HeldOut, Report, Suspect};
pub use ensemble::Base;
pub use error::Error;
pub use folds::stratified_folds;
pub use learner::{Fitted, Learner};
pub use matrix::{Column, Kind, Matrix};
pub use metrics::{CalibrationBin, ClassMetrics, Confusion, Metrics, Roc, auroc, wilson_interval};
pub use model::Model;
pub use neighbours::manhattan;
pub use prediction::{Contribution, Nearest, Prediction, Query, batch_size};
pub use stored::WIDTH;
pub use training::{Neighbour, Training};
pub use values::Values;
