//! How an updated model differs from the one before.

use std::sync::Arc;

use malcast_progress::Progress;
use rayon::prelude::*;
use serde::Serialize;

use crate::{Corpus, Error, Judging, Model, Workers};

/// One thing that an update changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Change {
    pub change: ChangeKind,
    /// None where a whole family changed its name.
    pub sample: Option<String>,
    /// The family, or for [`ChangeKind::Verdict`] the verdict.
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    Added,
    Relabelled,
    Removed,
    Renamed,
    Merged,
    /// An earlier training sample gets another verdict than it did, and not its own family.
    Verdict,
}

impl ChangeKind {
    /// The name that it is serialised under.
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Relabelled => "relabelled",
            Self::Removed => "removed",
            Self::Renamed => "renamed",
            Self::Merged => "merged",
            Self::Verdict => "verdict",
        }
    }
}

impl Model {
    /// The default verdicts on some members of a corpus.
    pub(super) fn verdicts_on(
        &self,
        corpus: &Corpus,
        members: &[usize],
        progress: &Progress,
    ) -> Result<Vec<String>, Error> {
        let measured = self
            .vectorizer()
            .measure_members(corpus, members, progress)?;
        let batches = measured.par_chunks(self.batch_size(members.len()));
        let verdicts = batches.flat_map_iter(|batch| self.judge(batch, &Judging::default()));
        Ok(verdicts.map(|verdict| verdict.family).collect())
    }

    /// The default verdicts on some of its own training samples.
    pub(super) fn own_verdicts(
        &self,
        samples: &[usize],
        workers: Arc<dyn Workers>,
        progress: &Progress,
    ) -> Result<Vec<String>, Error> {
        if samples.is_empty() {
            return Ok(Vec::new());
        }
        let corpus = Corpus::of_collection(super::Collection::of(self)?, workers)?;
        self.verdicts_on(&corpus, samples, progress)
    }
}
