//! The learners, by name.

use std::fmt;
use std::str::FromStr;

use malcast_progress::Progress;
use serde::{Deserialize, Serialize};

use crate::blend::{self, Components};
use crate::constants::DEFAULTS;
use crate::ensemble::{Base, EnsembleFitter};
use crate::model::Predictor;
use crate::{Error, Model, Report, Training, stored};

/// The outcome of fitting.
#[derive(Debug, Clone)]
pub struct Fitted {
    /// What was learned.
    pub model: Model,
    /// Out-of-fold estimates. The study's nine learners make none.
    pub report: Option<Report>,
}

/// A way to learn classes from rows. In results and options it is serialised as its name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Learner {
    /// Boosted trees, extra trees, neighbours and the SVM, stacked on their out-of-fold scores.
    #[default]
    Blend,
    /// Gradient-boosted trees alone.
    GradientBoosting,
    /// Extremely randomised trees alone.
    ExtraTrees,
    /// Nearest neighbours alone.
    NearestNeighbours,
    /// One learner of the study.
    Plain(Base),
    /// Ten rounds of AdaBoost.M1.
    Boosted(Base),
    /// Ten rounds of bagging.
    Bagged(Base),
}

const NAMES: [(&str, Learner); 13] = [
    ("blend", Learner::Blend),
    ("gradient-boosting", Learner::GradientBoosting),
    ("extra-trees", Learner::ExtraTrees),
    ("nearest-neighbours", Learner::NearestNeighbours),
    ("j48", Learner::Plain(Base::C45)),
    ("boosted-j48", Learner::Boosted(Base::C45)),
    ("bagged-j48", Learner::Bagged(Base::C45)),
    ("naive-bayes", Learner::Plain(Base::NaiveBayes)),
    ("boosted-naive-bayes", Learner::Boosted(Base::NaiveBayes)),
    ("bagged-naive-bayes", Learner::Bagged(Base::NaiveBayes)),
    ("svm", Learner::SVM),
    ("boosted-svm", Learner::Boosted(Base::Svm)),
    ("bagged-svm", Learner::Bagged(Base::Svm)),
];

impl Learner {
    /// The study's best learner.
    pub const SVM: Self = Self::Plain(Base::Svm);

    /// The study's nine learners.
    pub const PAPER: [Self; 9] = [
        Self::Plain(Base::C45),
        Self::Boosted(Base::C45),
        Self::Bagged(Base::C45),
        Self::Plain(Base::NaiveBayes),
        Self::Boosted(Base::NaiveBayes),
        Self::Bagged(Base::NaiveBayes),
        Self::Plain(Base::Svm),
        Self::Boosted(Base::Svm),
        Self::Bagged(Base::Svm),
    ];

    /// Every learner's name.
    pub fn names() -> Vec<&'static str> {
        NAMES.iter().map(|&(name, _)| name).collect()
    }

    /// Learns from `training`. The same seed gives the same model on any number of threads.
    ///
    /// # Panics
    /// If the parts of `training` differ in length, or a label is not below its `classes`.
    pub fn fit(
        self,
        training: &Training<'_>,
        seed: u64,
        progress: &Progress,
    ) -> Result<Fitted, Error> {
        training.check()?;
        let fitter = |base| EnsembleFitter::new(base, training, &DEFAULTS, seed, progress);
        let published = |ensemble| (Predictor::Ensemble(ensemble), None);
        let blended = |components| {
            let (blend, report) = blend::fit(components, training, &DEFAULTS, seed, progress)?;
            Ok::<_, Error>((Predictor::Blend(Box::new(blend)), Some(report)))
        };
        let (predictor, report) = match self {
            Self::Blend => blended(Components::ALL)?,
            Self::GradientBoosting => blended(Components::BOOSTING)?,
            Self::ExtraTrees => blended(Components::FOREST)?,
            Self::NearestNeighbours => blended(Components::NEIGHBOURS)?,
            Self::Plain(base) => published(fitter(base).plain()?),
            Self::Boosted(base) => published(fitter(base).boosted()?),
            Self::Bagged(base) => published(fitter(base).bagged()?),
        };
        Ok(Fitted {
            model: Model::new(training, DEFAULTS, predictor),
            report,
        })
    }
}

impl FromStr for Learner {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let wanted = text.trim().to_lowercase().replace(['_', ' '], "-");
        let wanted = wanted
            .replace("c4.5", "j48")
            .replace("c45", "j48")
            .replace("bors", "bours");
        let found = NAMES.iter().find(|(name, _)| *name == wanted);
        found
            .map(|&(_, learner)| learner)
            .ok_or_else(|| Error::UnknownLearner {
                name: text.to_owned(),
                known: Self::names(),
            })
    }
}

impl fmt::Display for Learner {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, _) = NAMES
            .iter()
            .find(|(_, learner)| learner == self)
            .ok_or(fmt::Error)?;
        formatter.pad(name)
    }
}

impl TryFrom<String> for Learner {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Learner> for String {
    fn from(learner: Learner) -> Self {
        learner.to_string()
    }
}

impl From<Learner> for stored::Learner {
    fn from(learner: Learner) -> Self {
        Self(learner.to_string())
    }
}

impl TryFrom<stored::Learner> for Learner {
    type Error = Error;

    fn try_from(stored::Learner(name): stored::Learner) -> Result<Self, Error> {
        name.parse()
    }
}
