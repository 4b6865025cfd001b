//! Version 1, whose models did not store their constants. Its other types are still the current ones.

use serde::{Deserialize, Serialize};

use super::constants::Constants;
use super::model;
pub use super::model::{Kind, Learner, Predictor, Report};

/// The constants of every model of version 1. They never change.
pub const CONSTANTS: Constants = Constants {
    softmax_range: 40.0,
    min_likelihood: 1e-75,
    margin_log_odds: 3.0,
    max_svm_log_odds: 40.0,
    max_scaled_value: 1e6,
    top_code: 240,
    neighbour_candidates: 16,
    class_offsets: [0.01, 1e-4, 1e-4, 0.002, 0.002, 1.02],
    novelty_offsets: [1.05, 1.0001, 1.001, 0.01, 0.002, 1.02],
    threshold: 0.5,
    outlier_novelty: 1.0,
    outlier_ranges: 3.0,
    outlier_share: 0.25,
    min_explanation_weight: 0.01,
    forest_log_odds: 4.0,
    min_rival_distance: 1e-3,
};

/// A model of version 1. Convert it into a [`stored::Model`](super::Model).
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Model {
    pub classes: usize,
    pub columns: usize,
    pub predictor: Predictor,
}

impl From<Model> for model::Model {
    fn from(old: Model) -> Self {
        Self {
            classes: old.classes,
            columns: old.columns,
            constants: CONSTANTS,
            predictor: old.predictor,
        }
    }
}
