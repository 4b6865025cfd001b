//! What each pass takes from a sample, and how the results merge.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use malcast_samples::{Kind, Platform, Wanted};
use malcast_source::Unreadable;
use serde::{Deserialize, Serialize};

use super::verdicts::{SentModel, Verdicts};
use super::{Failures, Task, Threads};
use crate::cluster::{Background, SketchedFile};
use crate::collection::ViewRecord;
use crate::content::{ContentIndex, KeySample, Runs, Sampling, Shared};
use crate::corpus::Extraction;
use crate::features::{TransitionCounts, Transitions, ViewFeatures, Vocabulary};
use crate::reading::{Reading, Request};
use crate::views::word_key;
use crate::{Error, FamilyId, Match, Sketch, VerdictOptions, View};

/// Something to find out about each of some samples.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pass<'a>(pub(crate) Job<'a>);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Job<'a> {
    /// Each sample's hashes, views and sketches.
    Survey {
        views: Vec<View>,
        hashes: Wanted,
        sketch_size: usize,
    },
    /// Which of these views each sample has, and the names of all their tokens. What is parsed is
    /// kept in up to so many bytes.
    Tokens(Vec<View>, usize),
    Verdicts(SentModel<'a>, VerdictOptions),
    /// All that a model keeps of a training sample.
    Records(SentModel<'a>),
    /// So many of the most similar training samples.
    Similar(SentModel<'a>, usize),
    /// Sketches of this size of their content that is not in the background.
    Sketched(Cow<'a, Background>, usize),
    /// How many samples have each token, or each number of their structure.
    Names(View),
    /// The strings or imports behind some keys.
    Spell(View, BTreeSet<u64>),
    Transitions(View, Arc<Vocabulary>),
    Rows(Arc<ViewFeatures>),
    /// About so many of the lowest keys of their content.
    Keys(Sampling, usize),
    /// What they share around these keys.
    Runs(Sampling, Vec<u64>),
    /// What each shares with the training samples, and which family of those is benign.
    Shared(Arc<ContentIndex>, Option<FamilyId>),
}

/// What is known of a sample whatever its label.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Survey {
    pub(crate) kind: Kind,
    pub(crate) platform: Platform,
    pub(crate) is_packed: bool,
    pub(crate) extraction: Extraction,
    pub(crate) sha256: Option<[u8; 32]>,
    /// Its other hashes, and those of the file that a report is about, in hex.
    pub(crate) other_hashes: Vec<String>,
    pub(crate) sketches: Vec<(View, Sketch)>,
}

/// The result of a pass over some samples. Only the part that the pass is about is filled.
#[derive(Default, Serialize, Deserialize)]
pub struct Partial {
    pub(crate) failures: Failures,
    pub(crate) surveys: BTreeMap<usize, Survey>,
    pub(crate) token_views: BTreeMap<usize, Vec<View>>,
    pub(crate) verdicts: Verdicts,
    pub(crate) records: BTreeMap<usize, Vec<ViewRecord>>,
    pub(crate) similar: BTreeMap<usize, Vec<Match>>,
    pub(crate) sketched: BTreeMap<usize, SketchedFile>,
    pub(crate) names: BTreeMap<String, u32>,
    pub(crate) transitions: TransitionCounts,
    pub(crate) rows: BTreeMap<usize, Vec<f32>>,
    pub(crate) keys: KeySample,
    pub(crate) runs: Runs,
    pub(crate) shared: BTreeMap<usize, Shared>,
}

impl Partial {
    /// The result for the samples of both. The order of merging changes nothing.
    pub fn merge(mut self, other: Self) -> Self {
        self.failures.extend(other.failures);
        self.surveys.extend(other.surveys);
        self.token_views.extend(other.token_views);
        self.verdicts.done.extend(other.verdicts.done);
        self.records.extend(other.records);
        self.similar.extend(other.similar);
        self.sketched.extend(other.sketched);
        self.rows.extend(other.rows);
        self.keys.merge(other.keys);
        self.runs.merge(other.runs);
        self.shared.extend(other.shared);
        self.transitions.merge(other.transitions);
        for (name, samples) in other.names {
            *self.names.entry(name).or_default() += samples;
        }
        self
    }

    /// The samples that failed. With those that were read, they have to account for every task.
    pub(crate) fn take_failures(
        &mut self,
        read: usize,
        tasks: &[Task],
    ) -> Result<Vec<Unreadable>, Error> {
        if read + self.failures.len() != tasks.len() {
            return Err(Error::Workers("some samples were not read".to_owned()));
        }
        Ok(std::mem::take(&mut self.failures).into_values().collect())
    }

    fn count<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        for name in names {
            match self.names.get_mut(name) {
                Some(samples) => *samples += 1,
                None => drop(self.names.insert(name.to_owned(), 1)),
            }
        }
    }
}

impl Pass<'_> {
    /// Adds one of so many tasks. A sample's first pass notes that it cannot be read; a later one
    /// relies on what the first found, and fails.
    pub(super) fn add(
        &self,
        partial: &mut Partial,
        task: &Task,
        threads: &Threads,
        tasks: usize,
    ) -> Result<(), Error> {
        match (self.try_add(partial, task, threads, tasks), &self.0) {
            (
                Err(error),
                Job::Survey { .. }
                | Job::Sketched(..)
                | Job::Tokens(..)
                | Job::Verdicts(..)
                | Job::Similar(..),
            ) => {
                partial
                    .failures
                    .insert(task.id, error.of_sample(task.handle.name()));
                Ok(())
            }
            (added, _) => added,
        }
    }

    fn try_add(
        &self,
        partial: &mut Partial,
        task: &Task,
        threads: &Threads,
        tasks: usize,
    ) -> Result<(), Error> {
        let read = |request| threads.read(&task.handle, request, usize::MAX);
        match &self.0 {
            Job::Survey {
                views,
                hashes,
                sketch_size,
            } => {
                let reading = read(Request {
                    sketch_size: Some(*sketch_size),
                    ..Request::of(views).and(Request::loading(*hashes))
                })?;
                partial
                    .surveys
                    .insert(task.id, Survey::of(&reading, views, *sketch_size));
            }
            Job::Tokens(views, memory) => {
                let reading = threads.read(&task.handle, Request::of(views), *memory)?;
                let found = || {
                    views
                        .iter()
                        .filter_map(|&view| Some((view, reading.tokens(view)?)))
                };
                partial.count(
                    found()
                        .flat_map(|(_, tokens)| tokens.vocabulary())
                        .map(String::as_str),
                );
                partial
                    .token_views
                    .insert(task.id, found().map(|(view, _)| view).collect());
            }
            Job::Verdicts(SentModel(model), options) => {
                let measured = model.vectorizer().measure(&task.handle, options.wanted())?;
                partial.verdicts.waiting.extend([(task.id, measured)]);
                if partial.verdicts.waiting.0.len() >= model.batch_size(tasks) {
                    partial.verdicts.classify_waiting(model, options);
                }
            }
            Job::Records(SentModel(model)) => {
                let record = model.vectorizer().record(&task.handle)?;
                partial.records.insert(task.id, record);
            }
            Job::Similar(SentModel(model), top) => {
                let matches = model.vectorizer().most_similar(&task.handle, *top)?;
                partial.similar.insert(task.id, matches);
            }
            Job::Sketched(background, size) => {
                let file = SketchedFile::new(&read(SketchedFile::request())?, background, *size);
                partial.sketched.insert(task.id, file);
            }
            Job::Names(view) => {
                let reading = read(Request::loading(view.extractor().wanted_for_numbers()))?;
                match reading.tokens(*view) {
                    Some(tokens) => partial.count(tokens.vocabulary().iter().map(String::as_str)),
                    None => partial.count(reading.numbers(*view).map(|(name, _)| name)),
                }
            }
            Job::Spell(view, keys) => {
                let reading = read(Request::loading(view.extractor().wanted_for_words()))?;
                let words = reading.words(*view).map(|(word, _)| word);
                partial.count(words.filter(|word| keys.contains(&word_key(word))));
            }
            Job::Transitions(view, vocabulary) => {
                let reading = read(Transitions::request(*view))?;
                let tokens = vocabulary.translate(&reading, *view);
                let transitions = Transitions::of(*view, &reading, &tokens);
                partial.transitions.add(task.class, transitions);
            }
            Job::Keys(sampling, capacity) => {
                (partial.keys).add(task.id, &read(sampling.request())?, *sampling, *capacity);
            }
            Job::Runs(sampling, wanted) => {
                let reading = read(sampling.request())?;
                partial
                    .runs
                    .add(&reading.held, sampling.keys(&reading), wanted);
            }
            Job::Shared(index, benign) => {
                let shared = index.shared(&read(index.sampling.request())?, *benign, 0);
                partial.shared.insert(task.id, shared);
            }
            Job::Rows(features) => {
                let row = features.row(&read(features.request()?)?)?;
                partial.rows.insert(task.id, row.values);
            }
        }
        Ok(())
    }

    /// Completes one thread's result.
    pub(super) fn finish(&self, mut partial: Partial) -> Partial {
        if let Job::Verdicts(SentModel(model), options) = &self.0 {
            partial.verdicts.classify_waiting(model, options);
        }
        partial
    }
}

impl Survey {
    fn of(reading: &Reading, views: &[View], sketch_size: usize) -> Self {
        let sample = &reading.sample;
        let own = [sample.md5.map(hex::encode), sample.sha1.map(hex::encode)];
        let present = views.iter().filter(|&&view| reading.has(view));
        Self {
            kind: sample.kind,
            platform: sample.platform.clone(),
            // A listing has no headers that would tell a stub from its payload.
            is_packed: sample.packed && sample.kind.is_executable(),
            extraction: Extraction::of(sample),
            sha256: sample.sha256,
            other_hashes: own
                .into_iter()
                .flatten()
                .chain(sample.target_hashes.iter().cloned())
                .collect(),
            sketches: present
                .map(|&view| (view, reading.sketch(view, sketch_size)))
                .collect(),
        }
    }
}
