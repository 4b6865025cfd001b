//! The training samples that a sample is most like.

use std::borrow::Cow;
use std::collections::BTreeMap;

use malcast_progress::Progress;
use malcast_samples::Handle;
use serde::Serialize;

use crate::passes::{Job, SentModel};
use crate::reading::Request;
use crate::{Error, Match, Model, Pass, Task, Vectorizer, Warnings, Workers};

/// Each view puts forward so many samples more than are asked for.
const SURPLUS: usize = 8;

/// A training sample that is like another sample.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SimilarSample {
    /// The sample that was asked about.
    pub sample: String,
    /// From 1, the most similar.
    pub rank: usize,
    /// The training sample's path below its corpus.
    #[serde(rename = "match")]
    pub name: String,
    pub family: String,
    /// From 0, nothing in common, to 1, the same.
    pub similarity: f32,
    /// That of the training sample.
    pub match_sha256: Option<String>,
}

impl Model {
    /// Up to `top` training samples for each sample, in order. One that shares nothing has none.
    pub fn similar(
        &self,
        samples: &[Handle],
        top: usize,
        workers: &dyn Workers,
        progress: &Progress,
    ) -> Result<(Vec<SimilarSample>, Warnings), Error> {
        let parts = &self.vectorizer.parts;
        if parts.iter().all(|part| part.sketches.is_none()) {
            return Err(Error::NoSketches);
        }
        let tasks = Vec::from_iter(samples.iter().enumerate().map(Task::new));
        progress.stage("Searching", tasks.len() as u64);
        let pass = Pass(Job::Similar(SentModel(Cow::Borrowed(self)), top));
        let mut partial = workers.run(&pass, &tasks, progress)?;
        let mut warnings = Warnings {
            unreadable: partial.take_failures(partial.similar.len(), &tasks)?,
            ..Warnings::default()
        };
        let alone = partial.similar.iter().filter(|it| it.1.is_empty());
        warnings.count(
            "samples that share nothing with any training sample",
            alone.map(|(&index, _)| samples[index].name()),
        );
        let mut found = Vec::new();
        for (index, matches) in partial.similar {
            found.extend((1..).zip(matches).map(|(rank, it)| {
                let known = &self.vectorizer.samples[it.sample];
                SimilarSample {
                    sample: samples[index].name().to_owned(),
                    rank,
                    name: known.name.clone(),
                    family: self.name(known.family),
                    similarity: it.similarity,
                    match_sha256: known.sha256.map(hex::encode),
                }
            }));
        }
        Ok((found, warnings))
    }
}

impl Vectorizer {
    /// The most similar training samples, over all the sample's views. The mean is of square roots,
    /// so that a view in which all similarities are high does not decide alone.
    pub(crate) fn most_similar(&self, handle: &Handle, top: usize) -> Result<Vec<Match>, Error> {
        let request = Request {
            sketch_size: self.parts.iter().find_map(|part| part.sketch_size()),
            ..Request::of(&self.views())
        };
        let reading = self.read(handle, request)?;
        let having = self.parts.iter().filter(|part| reading.has(part.view()));
        let sketches = having.filter_map(|part| {
            let sketch = reading.sketch(part.view(), part.sketch_size()?);
            Some((part, part.sketch_index()?, sketch))
        });
        let sketches = Vec::from_iter(sketches);
        if sketches.is_empty() {
            self.require_any(handle, |_| false)?;
        }
        let mut sums = BTreeMap::new();
        for (part, index, sketch) in &sketches {
            let found = index.search(sketch, top + SURPLUS, &|row| Some(row as u32));
            sums.extend(found.iter().map(|it| (part.samples[it.sample], 0.0)));
        }
        for (part, index, sketch) in &sketches {
            let row = |(sample, sum)| Some((part.samples.binary_search(sample).ok()?, sum));
            let (rows, sums): (Vec<_>, Vec<&mut f32>) = sums.iter_mut().filter_map(row).unzip();
            let similarities = index.similarities(sketch, &rows);
            (sums.into_iter().zip(similarities)).for_each(|(sum, it)| *sum += it.max(0.0).sqrt());
        }
        let mut matches = Vec::from_iter(sums.into_iter().map(|(sample, sum)| Match {
            sample: sample as usize,
            similarity: (sum / sketches.len() as f32).powi(2),
        }));
        matches.sort_by(|one, other| other.similarity.total_cmp(&one.similarity));
        matches.truncate(top);
        Ok(matches)
    }
}
