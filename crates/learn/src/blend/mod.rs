//! The default learner: a stacked ensemble, weighted and calibrated on out-of-fold scores.
//!
//! Its *components* score each class of a row. A *stacker* turns their scores into probabilities,
//! and its novelty model into an open-set score. To fit that model, cross-validation also holds out
//! whole classes, which are called *hidden*.

mod class_scores;
mod components;
mod cross_validation;
mod effort;
mod fit;
mod fold_fitter;
mod fold_model;
mod fold_plan;
mod logit;
mod model;
mod novelty;
mod priors;
mod quantiles;
mod report;
mod stacker;
mod top_classes;

pub(crate) use components::Components;
pub(crate) use fit::fit;
pub(crate) use model::Blend;
pub use report::{HeldOut, Report, Suspect};
