//! What a model file holds of a learner.

use serde::{Deserialize, Serialize};

use super::blend::Blend;
use super::constants::Constants;
use super::learners::Ensemble;

/// A [`crate::Model`], with all that its predictions depend on.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Model {
    pub classes: usize,
    pub columns: usize,
    pub constants: Constants,
    pub predictor: Predictor,
}

/// The fitted part of a model.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Predictor {
    Ensemble(Ensemble),
    Blend(Box<Blend>),
}

/// A [`crate::Report`], without its suspects.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Report {
    pub accuracy: Option<f64>,
    pub refused: Option<f64>,
    pub caught: Option<f64>,
    pub weights: Vec<(String, f64)>,
}

/// A [`crate::Learner`], by its name.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Learner(pub String);

/// A [`crate::Kind`] of column.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Kind {
    Boolean,
    Numeric,
}
