//! The study's nine learners: a base learner alone, under AdaBoost.M1, or bagged.

mod base;
mod fit;
mod model;

pub use base::Base;
pub(crate) use fit::EnsembleFitter;
pub(crate) use model::Ensemble;
