//! Training, classifying, explaining and evaluating malware families.
//!
//! A [`Corpus`] is labelled samples, read once. A [`Dataset`] is any subset of it, described by
//! the features that a [`Recipe`] selects on that subset alone. Fitting a learner to a dataset
//! gives a [`Model`], which gives each sample a [`Verdict`].
//!
//! - `corpus`: samples, and the families that folders or labels give them
//! - `passes`: all reading of samples, as passes that threads or a cluster can run
//! - `views`: one file for each [`View`] of a sample
//! - `top_grams`: the best n-grams of a corpus
//! - `features`: choosing features, and computing them for training and classifying alike
//! - `content`: what the samples of one family hold and those of no other
//! - `sketch`: the similarity of whole samples
//! - `leakage`: the samples that stay in one fold, to prevent leakage
//! - `model`: a learner for each view, and their pooled verdict
//! - `collection`: what a model keeps of its samples, and an [`Update`] of them
//! - `file`: the model file
//! - [`evaluate`]: figures on samples that a model has not seen
//! - [`cluster`]: candidate families among unlabelled samples
//! - [`compare`]: what two samples share
//! - [`rules`]: a YARA rule for each family
//! - [`tables`]: tables of labels and of features

pub mod cluster;
pub mod compare;
pub mod evaluate;
pub mod rules;
pub mod tables;

mod collection;
mod content;
mod corpus;
mod dataset;
mod error;
mod evidence;
mod family_id;
mod features;
mod file;
mod leakage;
mod model;
mod passes;
mod reading;
mod recipe;
mod sets;
mod sketch;
mod top_grams;
mod verdict;
mod views;

pub use collection::{Change, ChangeKind, Update};
pub use corpus::{Corpus, CorpusSample, LabelIndex, Labelled, Warnings, family_folders};
pub use dataset::Dataset;
pub use error::Error;
pub use evidence::{Content, Evidence, Holders};
pub use family_id::FamilyId;
pub use features::{Measured, TrainingSample, Vectorizer};
pub use malcast_names::{BENIGN, UNKNOWN};
pub use model::{
    Estimate, FamilySummary, Model, SimilarSample, Summary, Suspect, VerdictOptions, ViewSummary,
};
pub use passes::{Count, Counts, Failures, Partial, Pass, Task, Threads, Workers};
pub use recipe::{Feature, Recipe, Selection};
pub use sketch::{Match, Sketch, SketchIndex};
pub use top_grams::{GramList, GramSearch};
pub use verdict::{NearestSample, PartVerdict, Reason, RunnerUp, Verdict};
pub use views::View;
