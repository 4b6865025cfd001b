//! Content that is known to be common, so that sharing it makes no family.

use malcast_progress::Progress;
use malcast_samples::Handle;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::sketched::{read_all, samplings};
use crate::content::{KeySample, Sampling};
use crate::passes::Job;
use crate::{Error, Model, Pass, Task, Threads, Warnings, Workers};

/// Content that clustering leaves out. The default has none.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Background(Vec<CommonKeys>);

/// All the common keys of one kind, up to its sampling's limit.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct CommonKeys {
    sampling: Sampling,
    /// Ascending.
    keys: Vec<u64>,
}

impl Background {
    /// Adds all that some clean files hold. Those that cannot be read are left out.
    pub fn add_files(
        &mut self,
        handles: &[Handle],
        progress: &Progress,
    ) -> Result<Warnings, Error> {
        let (files, unreadable) = read_all(handles, &Self::default(), progress)?;
        for sampling in samplings() {
            let having = files
                .iter()
                .filter(|it| it.1.views.contains(&sampling.view));
            let tasks = Vec::from_iter(having.map(|it| it.0).enumerate().map(Task::new));
            let capacity = KeySample::capacity(tasks.len());
            progress.stage("Reading the background", tasks.len() as u64);
            let pass = Pass(Job::Keys(sampling, capacity));
            let keys = Threads::new(0).run(&pass, &tasks, progress)?.keys;
            let (sampling, entries) = keys.finish(sampling, capacity);
            self.add(sampling, entries.into_iter().map(|it| it.0).collect());
        }
        Ok(Warnings {
            unreadable,
            ..Warnings::default()
        })
    }

    /// Adds what a model's benign files hold, and what several of its families do. Only a model that
    /// can be updated knows the latter.
    pub fn add_model(&mut self, model: &Model) {
        let vectorizer = model.vectorizer();
        for (view, part) in vectorizer.parts.iter().enumerate() {
            for (kind, index) in part.content.iter().enumerate() {
                let benign = vectorizer.benign().map(|benign| index.keys_of(benign));
                let mut keys = benign.unwrap_or_default();
                let all = model.training_keys(view, kind);
                keys.extend(all.filter(|&key| !index.holds(key)));
                self.add(index.sampling, keys);
            }
        }
    }

    /// Whether it has no content.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn add(&mut self, sampling: Sampling, mut keys: Vec<u64>) {
        keys.par_sort_unstable();
        keys.dedup();
        self.0
            .extend((!keys.is_empty()).then_some(CommonKeys { sampling, keys }));
    }

    /// Takes no keys of which it is unknown whether they are common.
    pub(crate) fn narrowed(&self, sampling: Sampling) -> Sampling {
        let limits = self.of(sampling).map(|it| it.sampling.limit);
        Sampling {
            limit: limits.fold(sampling.limit, u64::min),
            ..sampling
        }
    }

    pub(crate) fn holds(&self, sampling: Sampling, key: u64) -> bool {
        self.of(sampling)
            .any(|it| it.keys.binary_search(&key).is_ok())
    }

    fn of(&self, sampling: Sampling) -> impl Iterator<Item = &CommonKeys> {
        let kind = |sampling: Sampling| (sampling.view, sampling.kind);
        (self.0.iter()).filter(move |it| kind(it.sampling) == kind(sampling))
    }
}
