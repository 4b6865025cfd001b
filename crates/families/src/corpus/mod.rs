//! Labelled samples, read once.

mod builder;
mod folders;
mod join;
mod kept;
mod sample;
mod warnings;

use std::collections::BTreeMap;
use std::sync::Arc;

use malcast_progress::Progress;
use malcast_samples::{Handle, Wanted};
use rayon::prelude::*;

use builder::CorpusBuilder;
pub use folders::family_folders;
pub use join::LabelIndex;
pub(crate) use sample::Extraction;
pub use sample::{CorpusSample, Labelled};
pub use warnings::Warnings;

use crate::collection::Collection;
use crate::content::{ContentIndex, KeySample, Runs, Sampling, Shared, grow_runs};
use crate::features::ViewFeatures;
use crate::passes::Job;
use crate::tables::FeatureTable;
use crate::{Error, FamilyId, Pass, Sketch, Task, View, Workers};

/// Rows are asked for so many at a time, since only their packed form is kept.
const ROWS_AT_ONCE: usize = 8192;

/// Samples with what is known of each. It holds their sketches, never their bytes.
pub struct Corpus {
    members: Vec<CorpusSample>,
    families: Vec<String>,
    sketch_size: usize,
    pub(crate) source: Source,
}

pub(crate) enum Source {
    Files(Vec<Handle>, Arc<dyn Workers>),
    Table(FeatureTable),
    /// The samples of a model, whose features are chosen already.
    Kept(Collection, Arc<dyn Workers>),
}

impl Corpus {
    /// Reads these views of the samples. `labels` names those that come without a family.
    ///
    /// Samples that cannot be read are left out. Empty and unlabelled ones are members too.
    pub fn read(
        samples: Vec<Labelled>,
        labels: Option<&LabelIndex>,
        views: &[View],
        workers: Arc<dyn Workers>,
        progress: &Progress,
    ) -> Result<(Self, Warnings), Error> {
        let hashes = Wanted::SHA256 | labels.map_or(Wanted::empty(), LabelIndex::hashes);
        let hashes = vec![hashes; samples.len()];
        Self::survey(samples, &hashes, labels, views, workers, progress)
    }

    /// Gives samples the families that [`read`](Self::read) would, and no views. Their files are
    /// not unwrapped. A sample is read
    /// only if its label may name a hash, or names another file too.
    pub fn list(
        mut samples: Vec<Labelled>,
        labels: Option<&LabelIndex>,
        workers: Arc<dyn Workers>,
        progress: &Progress,
    ) -> Result<(Self, Warnings), Error> {
        samples
            .iter_mut()
            .for_each(|it| it.handle = it.handle.without_unwrapping());
        let mut hashes = vec![Wanted::empty(); samples.len()];
        let mut namesakes = BTreeMap::<_, Vec<usize>>::new();
        for (index, sample) in samples.iter().enumerate() {
            if let (Some(labels), None) = (labels, &sample.label) {
                hashes[index] = labels.hashes();
                let row = labels.rows_of_file(&sample.handle).first().copied();
                if let Some(key) = row.zip(sample.handle.file_names().next()) {
                    namesakes.entry(key).or_default().push(index);
                }
            }
        }
        for index in namesakes
            .into_values()
            .filter(|files| files.len() > 1)
            .flatten()
        {
            hashes[index] |= Wanted::SHA256;
        }
        Self::survey(samples, &hashes, labels, &[], workers, progress)
    }

    /// Reads these views of the samples that need any hashes, and those hashes.
    fn survey(
        samples: Vec<Labelled>,
        hashes: &[Wanted],
        labels: Option<&LabelIndex>,
        views: &[View],
        workers: Arc<dyn Workers>,
        progress: &Progress,
    ) -> Result<(Self, Warnings), Error> {
        let (handles, given): (Vec<_>, Vec<_>) = samples
            .into_iter()
            .map(|sample| (sample.handle, sample.label))
            .unzip();
        let sketch_size = Sketch::size_for(handles.len());
        let to_read = handles
            .iter()
            .enumerate()
            .filter(|&(id, _)| !hashes[id].is_empty());
        let tasks = Vec::from_iter(to_read.map(Task::new));
        let pass = Pass(Job::Survey {
            views: views.to_vec(),
            hashes: hashes.iter().copied().collect(),
            sketch_size,
        });
        progress.stage("Reading samples", tasks.len() as u64);
        let mut read = workers.run(&pass, &tasks, progress)?;

        let mut builder = CorpusBuilder::new(labels);
        builder.warnings.unreadable = read.take_failures(read.surveys.len(), &tasks)?;
        for (id, label) in given.into_iter().enumerate() {
            let survey = read.surveys.remove(&id);
            if survey.is_some() || hashes[id].is_empty() {
                builder.add_file(id, &handles[id], survey, label);
            }
        }
        let (members, families, warnings) = builder.finish();
        let source = Source::Files(handles, workers);
        Ok((
            Self {
                members,
                families,
                sketch_size,
                source,
            },
            warnings,
        ))
    }

    /// The rows of a table. `labels`, if given, names them in place of its own column.
    pub fn of_table(table: FeatureTable, labels: Option<&LabelIndex>) -> (Self, Warnings) {
        let mut builder = CorpusBuilder::new(labels);
        (0..table.ids.len()).for_each(|row| builder.add_row(&table, row));
        let (members, families, warnings) = builder.finish();
        (
            Self {
                members,
                families,
                sketch_size: 0,
                source: Source::Table(table),
            },
            warnings,
        )
    }

    /// Gives each sample, by its number among those given, a weight above zero for the learners.
    pub fn weighted(mut self, weight: impl Fn(usize) -> Option<f32>) -> Self {
        (self.members.iter_mut()).for_each(|member| member.weight = weight(member.id));
        self
    }

    /// The samples, in the order given. Subsets are places in this list.
    pub fn members(&self) -> &[CorpusSample] {
        &self.members
    }

    /// A value for each sample or row that was given, from values for members. A sample that could
    /// not be read is no member, and has none.
    pub(crate) fn in_given_order<T: Clone>(
        &self,
        of_members: impl Iterator<Item = (usize, T)>,
    ) -> Vec<Option<T>> {
        let given = match &self.source {
            Source::Files(handles, _) => handles.len(),
            Source::Table(_) | Source::Kept(..) => self.members.len(),
        };
        let mut values = vec![None; given];
        of_members.for_each(|(member, value)| values[self.members[member].id] = Some(value));
        values
    }

    /// The families' names, sorted.
    pub fn families(&self) -> &[String] {
        &self.families
    }

    /// The members that can be learned from: they have a family, and are not empty.
    pub fn labelled(&self) -> Vec<usize> {
        Vec::from_iter((0..self.members.len()).filter(|&it| self.members[it].is_trainable()))
    }

    /// The views that any member has.
    pub fn views(&self) -> Vec<View> {
        let all = View::ALL.iter().copied();
        all.filter(|&view| self.members.iter().any(|member| member.has(view)))
            .collect()
    }

    /// What leads to a member's files.
    pub fn handle(&self, member: usize) -> Option<&Handle> {
        match &self.source {
            Source::Files(handles, _) => Some(&handles[self.members[member].id]),
            Source::Table(_) | Source::Kept(..) => None,
        }
    }

    /// The table, if the members are its rows.
    pub fn table(&self) -> Option<&FeatureTable> {
        match &self.source {
            Source::Files(..) | Source::Kept(..) => None,
            Source::Table(table) => Some(table),
        }
    }

    pub(crate) fn sketch_size(&self) -> usize {
        self.sketch_size
    }

    pub(crate) fn workers(&self) -> Option<&dyn Workers> {
        match &self.source {
            Source::Files(_, workers) | Source::Kept(_, workers) => Some(&**workers),
            Source::Table(_) => None,
        }
    }

    /// The lowest keys of some members, each with its holder's index in the subset.
    pub(crate) fn keys(
        &self,
        sampling: Sampling,
        subset: &[usize],
        progress: &Progress,
    ) -> Result<KeySample, Error> {
        let (capacity, mut keys) = (KeySample::capacity(subset.len()), KeySample::default());
        match &self.source {
            Source::Files(_, workers) => {
                let mut tasks = self.tasks(subset);
                (0..).zip(&mut tasks).for_each(|(id, task)| task.id = id);
                progress.stage("Finding exclusive content", tasks.len() as u64);
                let pass = Pass(Job::Keys(sampling, capacity));
                keys = workers.run(&pass, &tasks, progress)?.keys;
            }
            Source::Kept(collection, _) => {
                for (index, &member) in subset.iter().enumerate() {
                    keys.extend(index, collection.records[member].keys(sampling), capacity);
                }
            }
            Source::Table(_) => {}
        }
        Ok(keys)
    }

    /// The runs of bytes around the commonest keys in an index of some members.
    pub(crate) fn runs(
        &self,
        index: &ContentIndex,
        benign: Option<FamilyId>,
        subset: &[usize],
        progress: &Progress,
    ) -> Result<Runs, Error> {
        match &self.source {
            Source::Files(_, workers) => {
                let (keys, tasks) = (index.commonest(benign), self.tasks(subset));
                grow_runs(index.sampling, keys, &tasks, &**workers, progress)
            }
            Source::Kept(it, workers) => it.runs(index, subset, benign, &**workers, progress),
            Source::Table(_) => Ok(Runs::default()),
        }
    }

    /// A task for each member, whose class is its family.
    pub(crate) fn tasks(&self, subset: &[usize]) -> Vec<Task> {
        let task = |&place: &usize| {
            let member = &self.members[place];
            Some(Task {
                id: member.id,
                handle: self.handle(place)?.clone(),
                class: member.family.unwrap_or_default().0,
            })
        };
        subset.iter().filter_map(task).collect()
    }

    /// What each member shares with the samples of an index. They all have its view.
    pub(crate) fn shared(
        &self,
        index: &Arc<ContentIndex>,
        benign: Option<FamilyId>,
        subset: &[usize],
        progress: &Progress,
    ) -> Result<Vec<Shared>, Error> {
        let workers = match &self.source {
            Source::Files(_, workers) => workers,
            Source::Kept(collection, _) => {
                let keys = |&member: &usize| collection.records[member].keys(index.sampling);
                let keys = subset.par_iter().map(keys);
                return Ok(keys.map(|keys| index.shared_keys(keys, benign)).collect());
            }
            Source::Table(_) => return Ok(Vec::new()),
        };
        let (pass, tasks) = (Pass(Job::Shared(index.clone(), benign)), self.tasks(subset));
        let shared = workers.run(&pass, &tasks, &progress.muted())?.shared;
        let of = |task: &Task| shared.get(&task.id).cloned().unwrap_or_default();
        Ok(tasks.iter().map(of).collect())
    }

    /// Hands over the row of each member, in the subset's order. They all have the features' view.
    pub(crate) fn rows(
        &self,
        features: &Arc<ViewFeatures>,
        subset: &[usize],
        progress: &Progress,
        take: &mut dyn FnMut(Vec<f32>),
    ) -> Result<(), Error> {
        match (&self.source, features.table_columns()) {
            (Source::Table(table), Some(columns)) => {
                let matched = columns.find_in(table)?;
                subset.iter().for_each(|&row| take(matched.row(row)));
            }
            (Source::Files(_, workers), None) => {
                let (pass, width) = (Pass(Job::Rows(features.clone())), features.columns().len());
                progress.stage("Computing features", subset.len() as u64);
                for batch in subset.chunks(ROWS_AT_ONCE) {
                    let rows = if width == 0 {
                        Default::default()
                    } else {
                        workers.run(&pass, &self.tasks(batch), progress)?.rows
                    };
                    for member in batch.iter().map(|&place| &self.members[place]) {
                        let row = Some(rows.get(&member.id).cloned().unwrap_or_default())
                            .filter(|row| row.len() == width);
                        take(row.ok_or_else(|| {
                            Error::Workers(format!("{} gave no features", member.name))
                        })?);
                    }
                }
            }
            (Source::Kept(collection, _), _) => {
                let width = features.columns().len();
                let records = subset.iter().map(|&member| &collection.records[member]);
                for record in records.filter_map(|record| record.view(features.view)) {
                    take(record.row.values(width)?);
                }
            }
            _ => {}
        }
        Ok(())
    }
}
