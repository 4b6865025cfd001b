//! Why a learner could not be chosen, fitted or loaded.

use malcast_progress::Cancelled;

/// Why a learner could not be chosen, fitted or loaded.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// No learner has this name.
    #[error("there is no learner {name:?}; choose one of {}", known.join(", "))]
    UnknownLearner {
        /// The name that was asked for.
        name: String,
        /// The names that exist.
        known: Vec<&'static str>,
    },
    /// The rows are all of one class, or there are none.
    #[error("learning needs samples of at least two classes, and there are {0}")]
    TooFewClasses(usize),
    /// A stored model or report holds an index or a number that fitting cannot produce.
    #[error("the stored model is damaged: its parts do not fit together")]
    Inconsistent,
    /// The job was stopped.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}
