//! Why samples could not be learned from or classified.

use malcast_progress::Cancelled;
use malcast_source::{Fault, Unreadable};

use crate::{Failures, View};

/// Why a call into this crate failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to tell apart.
    #[error(
        "{0}; learning needs samples of at least two families, in a folder each or named by a table of labels"
    )]
    TooFewFamilies(String),
    /// The chosen features are of views that the samples lack.
    #[error(
        "the features {features} can be computed for fewer than two families, since the samples have {views}; choose other features"
    )]
    NoFeatures { features: String, views: String },
    /// A sample has nothing that the model can read.
    #[error(
        "{name}: it has {has}, but the model knows only {knows}; use a model trained on such samples"
    )]
    NoSharedView {
        name: String,
        has: String,
        knows: String,
    },
    /// A table has none of the model's columns.
    #[error(
        "{name}: it has none of the model's columns, such as `{example}`; columns are matched by name"
    )]
    NoSharedColumn { name: String, example: String },
    /// A table has too few of the model's columns for a verdict to be trusted.
    #[error(
        "{name}: it lacks {} of the model's {columns} columns, such as `{}`; columns are matched by name, so add them, with empty cells where they are not known",
        missing.len(),
        missing[0]
    )]
    TooFewColumns {
        name: String,
        missing: Vec<String>,
        columns: usize,
    },
    /// There are no grams to count.
    #[error("no sample that can be read has {}", .0.name())]
    NoSampleWith(View),
    /// There is nothing for a gram to tell apart.
    #[error(
        "every sample with {view} is of the single family {1}; information gain needs at least two families",
        view = .0.name()
    )]
    SingleFamily(View, String),
    /// Samples failed while their grams were counted.
    #[error("{}", .0.values().next().map_or("", |first| &first.message))]
    Unreadable(Failures),
    /// The model's file failed.
    #[error(transparent)]
    ReadModel(std::io::Error),
    /// The bytes are not a model's.
    #[error("this is not a malcast model; `malcast train` makes one")]
    NotAModel,
    /// The model's format is a later release's.
    #[error(
        "this model has format version {found}, and this malcast reads up to version {known}; upgrade malcast"
    )]
    ModelVersion { found: u32, known: u32 },
    /// A section of the model, or the extractor of one of its views, is a later release's.
    #[error("this model's part `{0}` was written by a later malcast; upgrade malcast")]
    LaterModelPart(String),
    /// The model's bytes have changed.
    #[error("this model is damaged ({0}); copy it or train it again")]
    DamagedModel(&'static str),
    /// The model does not keep its samples.
    #[error(
        "this model lacks the training data that an update needs, as all models of format 1 do; its families can be renamed, but for any other change it has to be trained once again"
    )]
    NoCollection,
    /// The model has nothing to search.
    #[error(
        "this model has no MinHash sketches of its samples to search; train one on files with the default features"
    )]
    NoSketches,
    /// A change does not fit the model.
    #[error("{0}")]
    Update(String),
    /// The samples cannot be split as an evaluation asks.
    #[error("{0}")]
    Evaluation(String),
    /// A pass did not come back from the workers.
    #[error("the workers failed: {0}")]
    Workers(String),
    #[error(transparent)]
    Samples(#[from] malcast_samples::Error),
    #[error(transparent)]
    Grams(#[from] malcast_grams::Error),
    #[error(transparent)]
    Learn(#[from] malcast_learn::Error),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl Error {
    pub(crate) const UNSOUND_MODEL: Self = Self::DamagedModel("its parts do not fit together");

    /// The sample of this name, left out for this reason.
    pub fn of_sample(self, name: &str) -> Unreadable {
        match self {
            Self::Samples(error) => error.into(),
            error => Unreadable::new(name, Fault::Unsuitable, error),
        }
    }
}
