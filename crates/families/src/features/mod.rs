//! Choosing features, and computing them for training and classifying alike.

mod byte_counts;
mod byte_patterns;
mod columns;
mod group;
mod markov;
mod measured;
mod patterns;
mod select;
mod thinning;
mod token_counts;
mod training_sample;
mod vectorizer;
mod view_features;
mod view_vectorizer;
mod vocabulary;

pub(crate) use byte_counts::ByteCounts;
pub(crate) use byte_patterns::GramAlphabet;
pub(crate) use group::FeatureVector;
pub(crate) use markov::{TransitionCounts, Transitions};
pub use measured::Measured;
pub(crate) use measured::ViewMeasure;
pub(crate) use patterns::Occurrences;
pub(crate) use select::Selector;
pub use training_sample::TrainingSample;
pub(crate) use training_sample::{row_name, sample_name};
pub use vectorizer::Vectorizer;
pub(crate) use view_features::ViewFeatures;
pub(crate) use view_vectorizer::{Sketches, ViewVectorizer, numbered};
pub(crate) use vocabulary::Vocabulary;
