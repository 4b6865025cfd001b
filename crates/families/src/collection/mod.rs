//! What a model keeps of its training samples, so that it can be fitted again without their files.
//!
//! - `record`: one sample, as a model's features describe it
//! - `kept`: the records in the model's file
//! - `join`: the records of two models together
//! - `update`: adding, relabelling and removing records
//! - `renewal`: the model of the changed records
//! - `changes`: how that model differs from the one before

mod changes;
mod join;
mod kept;
mod record;
mod renewal;
mod update;

use std::sync::Arc;

use malcast_progress::Progress;
use malcast_samples::Handle;

pub use changes::{Change, ChangeKind};
pub(crate) use kept::postings;
pub(crate) use record::{Record, ViewRecord};
pub use update::Update;

use crate::content::{ContentIndex, Runs, Sampling, grow_runs};
use crate::features::ViewFeatures;
use crate::{Error, FamilyId, Task, View, Workers};

/// Training samples without their files. The features are those of the model that they came from.
#[derive(Debug, Clone)]
pub(crate) struct Collection {
    pub(crate) unwraps: bool,
    pub(crate) views: Vec<CollectionView>,
    pub(crate) records: Vec<Record>,
}

/// How the samples that have one view are described.
#[derive(Debug, Clone)]
pub(crate) struct CollectionView {
    pub(crate) features: Arc<ViewFeatures>,
    pub(crate) sketch_size: Option<usize>,
    /// For each kind of key, which are taken, and the runs that all their holders share.
    pub(crate) content: Vec<(Sampling, Runs)>,
}

impl Collection {
    pub(crate) fn view(&self, view: View) -> Option<&CollectionView> {
        self.views.iter().find(|it| it.features.view == view)
    }

    /// The runs of an index of some records. Only the records that still have a file can start one.
    pub(crate) fn runs(
        &self,
        index: &ContentIndex,
        records: &[usize],
        benign: Option<FamilyId>,
        workers: &dyn Workers,
        progress: &Progress,
    ) -> Result<Runs, Error> {
        let sampling = index.sampling;
        let kept = self
            .view(sampling.view)
            .into_iter()
            .flat_map(|it| &it.content);
        let mut runs = Runs::default();
        (kept.filter(|it| it.0.kind == sampling.kind)).for_each(|it| runs.merge(it.1.clone()));
        runs.retain(|key| index.holds(key));

        let records = || records.iter().map(|&it| &self.records[it]);
        let files: Vec<&Handle> = records().filter_map(|it| it.file.as_ref()).collect();
        if !files.is_empty() {
            let without_file = records().filter(|it| it.file.is_none());
            let mut wanted = held_by_none(index.commonest(benign), without_file, sampling);
            wanted.extend(runs.keys());
            wanted.sort_unstable();
            let tasks = Vec::from_iter(files.into_iter().enumerate().map(Task::new));
            runs.merge(grow_runs(sampling, wanted, &tasks, workers, progress)?);
        }
        Ok(runs)
    }
}

/// Those of some ascending keys that none of the records holds.
fn held_by_none<'a>(
    keys: Vec<u64>,
    records: impl Iterator<Item = &'a Record>,
    sampling: Sampling,
) -> Vec<u64> {
    let mut is_held = vec![false; keys.len()];
    let held = records.flat_map(|record| record.keys(sampling));
    (held.filter_map(|key| keys.binary_search(key).ok())).for_each(|at| is_held[at] = true);
    let free = keys.into_iter().zip(is_held).filter(|it| !it.1);
    free.map(|it| it.0).collect()
}
