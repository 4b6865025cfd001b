//! What to evaluate, and how.

use jiff::Timestamp;
use malcast_learn::Learner;

use crate::{Corpus, Recipe};

/// What to evaluate, and how.
#[derive(Clone)]
pub struct Plan<'a> {
    /// Each is tried with each learner.
    pub features: Vec<FeatureSet>,
    pub learners: Vec<Learner>,
    /// Whether to train and test only on the samples that give every one of the feature sets.
    pub same_samples: bool,
    pub split: Split<'a>,
    /// Samples whose grams overlap by this much (their Jaccard index) are near-duplicates. From 1 on,
    /// none are.
    pub near_copies: f32,
    /// Whether to run further rounds, each of which hides some families from training.
    pub unseen: bool,
    /// The share of known families' samples to call unknown, in place of each model's own choice.
    pub refusal: Option<f64>,
    /// The share of names that has to be right, in place of 0.9.
    pub precision: Option<f64>,
    pub seed: u64,
}

/// Features to compare with others.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FeatureSet {
    /// What the results call it.
    pub name: String,
    pub recipe: Recipe,
    /// Whether it is passed over without a warning if the samples do not give it.
    pub is_optional: bool,
}

/// How test samples are kept from training.
#[derive(Clone, Copy)]
pub enum Split<'a> {
    /// So many stratified folds, at least two.
    Folds(usize),
    /// Tests the samples first seen from this moment on, or else the newest fifth.
    Time(Option<Timestamp>),
    /// Tests these samples.
    TestSet(&'a Corpus),
}

impl<'a> Split<'a> {
    pub(super) fn test_set(self) -> Option<&'a Corpus> {
        match self {
            Self::TestSet(corpus) => Some(corpus),
            _ => None,
        }
    }
}
