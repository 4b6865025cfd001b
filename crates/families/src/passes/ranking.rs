//! Choosing the best grams: the gram kernel's passes, over samples as sequences.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use malcast_grams::{Corpus, Grams, Job, Labels, Limits, Partial, Piece, Plan, Query, Ranked};
use malcast_grams::{ReadError, Source};
use malcast_progress::Progress;
use malcast_samples::Handle;
use serde::{Deserialize, Serialize};

use super::{Failures, Task, Threads, Workers};
use crate::features::{GramAlphabet, Occurrences, Vocabulary};
use crate::reading::{Reading, Request};
use crate::views::word_key;
use crate::{Error, View};

/// A choice of grams to make.
pub(crate) struct Ranking {
    pub(crate) items: Items,
    /// The length of a gram; keys are ranked one by one.
    pub(crate) n: usize,
    /// The lists to make.
    pub(crate) query: Query,
}

/// What a sample is a sequence of.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Items {
    Bytes,
    Tokens(View, Arc<Vocabulary>),
    /// Keys of its strings or imports.
    Words(View),
    /// Keys of the patterns that are one token longer than a prefix.
    Extensions {
        tokens: PatternTokens,
        alphabet: usize,
        prefixes: Vec<Vec<u32>>,
    },
}

/// What sequential patterns are made of.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum PatternTokens {
    OfView(View, Arc<Vocabulary>),
    ByteGrams(Arc<GramAlphabet>),
}

impl PatternTokens {
    /// The key of the pattern that a prefix, given by its index, makes with one more token.
    ///
    /// Of equally good patterns, those of the lowest keys are chosen. Byte grams often tie, so their
    /// keys go through the prefixes in turn; else all of a family's patterns would need one gram.
    fn key(&self, prefix: usize, token: u32, alphabet: usize) -> u64 {
        let token = token as usize;
        let (upper, lower) = match self {
            Self::OfView(..) => (prefix, token),
            Self::ByteGrams(_) => ((token + alphabet - prefix % alphabet) % alphabet, prefix),
        };
        (upper as u64) << 32 | lower as u64
    }

    /// The prefix's index and the token behind a key.
    pub(crate) fn extension(&self, key: u64, alphabet: usize) -> (usize, u32) {
        let (upper, lower) = ((key >> 32) as usize, key as u32 as usize);
        match self {
            Self::OfView(..) => (upper, lower as u32),
            Self::ByteGrams(_) => (lower, ((upper + lower) % alphabet) as u32),
        }
    }
}

impl dyn Workers + '_ {
    /// As [`Ranking::run`], within the usual limits.
    pub(crate) fn rank(
        &self,
        ranking: &Ranking,
        tasks: &[Task],
        progress: &Progress,
    ) -> Result<Vec<Ranked<Vec<u64>>>, Error> {
        ranking.run(self, tasks, &Limits::default(), progress)
    }
}

impl Ranking {
    /// The best grams of the tasks' samples. A byte, a token or a key is one item of a gram.
    ///
    /// [`Error::Unreadable`] holds all the samples that fail in a pass, by their index.
    pub(crate) fn run(
        &self,
        workers: &dyn Workers,
        tasks: &[Task],
        limits: &Limits,
        progress: &Progress,
    ) -> Result<Vec<Ranked<Vec<u64>>>, Error> {
        let (n, items) = (self.n, &self.items);
        let grams = match items {
            Items::Bytes => Grams::Bytes { n },
            Items::Tokens(_, names) => Grams::Tokens {
                n,
                vocabulary: names.len() as u32,
            },
            Items::Words(_) | Items::Extensions { .. } => Grams::Keys,
        };
        let labels = Labels::new(tasks.iter().map(|task| task.class).collect());
        let size = |index: usize| items.size_hint(&tasks[index].handle);
        let mut job = Job::new(grams, &labels, &self.query, &size, limits)?;
        while let Some(plan) = job.plan() {
            let task = |id: usize| Task {
                id,
                ..tasks[id].clone()
            };
            let tasks = Vec::from_iter(plan.samples().into_iter().map(task));
            progress.stage(plan.name(), tasks.len() as u64);
            let count = Count {
                plan: plan.clone(),
                items: items.clone(),
                limits: limits.clone(),
            };
            let counts = workers.count(&count, &tasks, progress)?;
            if !counts.failures.is_empty() {
                return Err(Error::Unreadable(counts.failures));
            }
            job.advance(counts.partial, limits, progress)?;
        }
        let unpack = |key: u128| match grams {
            Grams::Bytes { .. } => grams.bytes(key).into_iter().map(u64::from).collect(),
            Grams::Tokens { .. } => grams.tokens(key).into_iter().map(u64::from).collect(),
            Grams::Keys => vec![key as u64],
        };
        Ok(job
            .finish()?
            .into_iter()
            .map(|entry| entry.map(unpack))
            .collect())
    }
}

impl Items {
    fn size_hint(&self, handle: &Handle) -> Option<u64> {
        match self {
            Self::Bytes => handle.size_hint(),
            Self::Tokens(..) => handle.size_hint().map(|bytes| bytes / 4),
            Self::Words(_) | Self::Extensions { .. } => None,
        }
    }
}

/// One pass of the gram kernel.
#[derive(Debug, Serialize, Deserialize)]
pub struct Count {
    plan: Plan,
    items: Items,
    /// Those of each worker.
    limits: Limits,
}

/// What a [`Count`] finds in some samples. It holds only if none of them failed.
#[derive(Debug, Serialize, Deserialize)]
pub struct Counts {
    partial: Partial,
    failures: Failures,
}

impl Count {
    /// The counts of the samples of both. The order of merging changes nothing.
    pub fn merge(&self, mut one: Counts, other: Counts) -> Result<Counts, Error> {
        one.partial.merge(other.partial, &self.limits)?;
        one.failures.extend(other.failures);
        Ok(one)
    }

    /// Divides counts into shares of the gram space, each of which has a gram only once.
    pub fn split(&self, mut counts: Counts, shares: usize) -> Result<Vec<Counts>, Error> {
        let share = |partial| Counts {
            partial,
            failures: std::mem::take(&mut counts.failures),
        };
        Ok(self
            .plan
            .split(counts.partial, shares)?
            .into_iter()
            .map(share)
            .collect())
    }

    /// Keeps only the best grams of a share to which every sample has been added.
    pub fn reduce(&self, counts: Counts) -> Result<Counts, Error> {
        let partial = self
            .plan
            .reduce(counts.partial, &self.limits, &Progress::default())?;
        Ok(Counts { partial, ..counts })
    }

    pub(super) fn run(
        &self,
        tasks: &[Task],
        threads: &Threads,
        progress: &Progress,
    ) -> Result<Counts, Error> {
        let sequences = Sequences {
            count: self,
            handles: tasks.iter().map(|task| (task.id, &task.handle)).collect(),
            threads,
            failures: Mutex::default(),
        };
        let source = match self.items {
            Items::Bytes => Source::Bytes(&sequences),
            Items::Tokens(..) => Source::Tokens(&sequences),
            Items::Words(_) | Items::Extensions { .. } => Source::Keys(&sequences),
        };
        let ids = Vec::from_iter(tasks.iter().map(|task| task.id));
        let partial = self.plan.map(source, &ids, &self.limits, progress)?;
        let failures = sequences
            .failures
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        Ok(Counts { partial, failures })
    }
}

/// Samples as the kernel reads them. It notes those that fail and goes on, to find them all.
struct Sequences<'a> {
    count: &'a Count,
    handles: HashMap<usize, &'a Handle>,
    threads: &'a Threads,
    failures: Mutex<Failures>,
}

impl Sequences<'_> {
    fn fail(&self, id: usize, error: Error) {
        let mut failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
        failures.insert(id, error.of_sample(self.handles[&id].name()));
    }

    /// A sample that fails is read as an empty one.
    fn load(&self, id: usize, view: View) -> Reading {
        let request = match self.count.items {
            Items::Words(_) => Request::loading(view.extractor().wanted_for_words()),
            Items::Extensions {
                tokens: PatternTokens::ByteGrams(_),
                ..
            } => Request {
                holds_bytes: true,
                ..Request::of(&[view])
            },
            _ => Request::loading(view.extractor().wanted()),
        };
        let reading = self
            .threads
            .read(self.handles[&id], request, self.count.limits.memory);
        reading
            .map_err(|error| self.fail(id, error))
            .unwrap_or_default()
    }
}

impl Corpus<u8> for Sequences<'_> {
    fn read(&self, id: usize, sink: &mut dyn FnMut(Piece<'_, u8>)) -> Result<(), ReadError> {
        let streamed = self.handles[&id].stream_bytes(&mut |piece| match piece {
            malcast_samples::Piece::Bytes(bytes) => sink(Piece::Items(bytes)),
            malcast_samples::Piece::Gap { .. } => sink(Piece::Break),
        });
        streamed.unwrap_or_else(|error| self.fail(id, error.into()));
        Ok(())
    }

    fn size_hint(&self, id: usize) -> Option<u64> {
        self.count.items.size_hint(self.handles[&id])
    }
}

impl Corpus<u32> for Sequences<'_> {
    fn read(&self, id: usize, sink: &mut dyn FnMut(Piece<'_, u32>)) -> Result<(), ReadError> {
        if let Items::Tokens(view, vocabulary) = &self.count.items {
            sink(Piece::Items(
                &vocabulary.translate(&self.load(id, *view), *view),
            ));
        }
        Ok(())
    }

    fn size_hint(&self, id: usize) -> Option<u64> {
        self.count.items.size_hint(self.handles[&id])
    }
}

impl Corpus<u64> for Sequences<'_> {
    fn read(&self, id: usize, sink: &mut dyn FnMut(Piece<'_, u64>)) -> Result<(), ReadError> {
        let mut keys = Vec::new();
        match &self.count.items {
            Items::Words(view) => {
                let reading = self.load(id, *view);
                keys.extend(reading.words(*view).map(|(word, _)| word_key(word)));
            }
            Items::Extensions {
                tokens,
                alphabet,
                prefixes,
            } => {
                let sequence = match tokens {
                    PatternTokens::OfView(view, vocabulary) => {
                        vocabulary.translate(&self.load(id, *view), *view)
                    }
                    PatternTokens::ByteGrams(grams) => {
                        let held = self.load(id, View::Bytes).held;
                        grams.find(&held).map(|(gram, _)| gram).collect()
                    }
                };
                let occurrences = Occurrences::new(&sequence, *alphabet);
                for (index, prefix) in prefixes.iter().enumerate() {
                    let key = |token| tokens.key(index, token, *alphabet);
                    keys.extend(occurrences.extensions(prefix).map(key));
                }
            }
            Items::Bytes | Items::Tokens(..) => {}
        }
        sink(Piece::Items(&keys));
        Ok(())
    }
}
