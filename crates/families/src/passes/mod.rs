//! All reading of samples, as passes over any share of them whose results merge.
//!
//! Training, ranking grams and classifying only ever ask their [`Workers`] to run a [`Pass`] or a
//! [`Count`]. [`Threads`] does so in this process. A cluster divides the tasks, has a `Threads` run
//! each share, and merges the results in any order, which gives the very same answer.

mod pass;
mod ranking;
mod threads;
mod verdicts;

use std::collections::BTreeMap;

use malcast_progress::Progress;
use malcast_samples::Handle;
use malcast_source::Unreadable;
use serde::{Deserialize, Serialize};

pub(crate) use pass::{Job, Survey};
pub use pass::{Partial, Pass};
pub use ranking::{Count, Counts};
pub(crate) use ranking::{Items, PatternTokens, Ranking};
pub use threads::Threads;
pub(crate) use verdicts::SentModel;

use crate::Error;

/// The samples that could not be read, by the ids of their tasks.
pub type Failures = BTreeMap<usize, Unreadable>;

/// One sample's part in a pass.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Task {
    /// The key of its result in this pass.
    pub id: usize,
    /// Leads to the sample.
    pub handle: Handle,
    /// The class that it counts for.
    pub class: u32,
}

impl Task {
    /// A task for a sample whose class does not matter.
    pub(crate) fn new((id, handle): (usize, &Handle)) -> Self {
        Self {
            id,
            handle: handle.clone(),
            class: 0,
        }
    }
}

/// Whatever reads samples. Each task done is a step of the current stage.
pub trait Workers: std::fmt::Debug + Send + Sync {
    /// The merged result of a pass over all the tasks.
    fn run(&self, pass: &Pass<'_>, tasks: &[Task], progress: &Progress) -> Result<Partial, Error>;

    /// The sum of the counts of all the tasks.
    fn count(&self, count: &Count, tasks: &[Task], progress: &Progress) -> Result<Counts, Error>;
}
