//! The similarity of files: the mean cosine of their sketches, over the views that both have.
//!
//! A gram that `h` of `n` samples hold weighs `ln((2n + 16) / h)`. That is milder than a model's
//! weights, since a corpus may be all of one family, and then what all of it shares is what counts.

use malcast_progress::{Cancelled, Progress};
use rayon::prelude::*;

use super::space::{Space, keep_best};
use crate::{Corpus, CorpusSample, Match, Sketch, SketchIndex, View};

/// Longer sketches cost time and find the same clusters.
const SKETCH_SIZE: usize = 768;

/// FileSpace, by view.
pub(super) struct FileSpace(Vec<Sketches>);

/// One view of all files.
struct Sketches {
    /// None for a file that lacks the view.
    weighed: Vec<Option<Weighed>>,
    whole: Lookup,
}

struct Weighed {
    sketch: Sketch,
    /// The total weight of the first so many hashes.
    totals: Vec<f32>,
}

/// An index of some files' sketches.
struct Lookup {
    /// Ascending.
    samples: Vec<usize>,
    index: SketchIndex,
}

impl FileSpace {
    /// These members of a corpus, numbered in this order.
    pub(super) fn new(corpus: &Corpus, indexes: &[usize]) -> Self {
        let members: Vec<&CorpusSample> = indexes
            .iter()
            .map(|&position| &corpus.members()[position])
            .collect();
        Self(
            corpus
                .views()
                .into_iter()
                .map(|view| Sketches::new(view, &members))
                .collect(),
        )
    }

    /// A measure's mean over the views that both files have; 0 if they share none.
    fn mean(&self, a: usize, b: usize, measure: fn(&Weighed, &Weighed) -> f32) -> f32 {
        let of_view = |view: &Sketches| {
            Some(measure(
                view.weighed[a].as_ref()?,
                view.weighed[b].as_ref()?,
            ))
        };
        let (sum, views) = self
            .0
            .iter()
            .filter_map(of_view)
            .fold((0.0, 0.0f32), |(sum, views), value| {
                (sum + value, views + 1.0)
            });
        sum / views.max(1.0)
    }
}

impl Space for FileSpace {
    fn similarity(&self, a: usize, b: usize) -> f32 {
        self.mean(a, b, Weighed::cosine)
    }

    fn plain_similarity(&self, a: usize, b: usize) -> f32 {
        self.mean(a, b, Weighed::plain_cosine)
    }

    fn nearest(
        &self,
        among: &[usize],
        count: usize,
        progress: &Progress,
    ) -> Result<Vec<Vec<Match>>, Cancelled> {
        let narrowed: Vec<Option<Lookup>> =
            self.0.iter().map(|view| view.narrowed(among)).collect();
        let nearest = |&sample: &usize| {
            let lookups = (self.0.iter().zip(&narrowed))
                .map(|(view, narrowed)| narrowed.as_ref().unwrap_or(&view.whole));
            let mut candidates: Vec<usize> = lookups
                .flat_map(|lookup| lookup.promising(sample, 2 * count))
                .collect();
            candidates.sort_unstable();
            candidates.dedup();
            let mut matches = self.matches(sample, &candidates);
            keep_best(&mut matches, count);
            progress.advance(1).map(|()| matches)
        };
        among.par_iter().map(nearest).collect()
    }
}

impl Sketches {
    fn new(view: View, members: &[&CorpusSample]) -> Self {
        let shortened = |member: &&CorpusSample| Some(member.sketch(view)?.shortened(SKETCH_SIZE));
        let sketches: Vec<Option<Sketch>> = members.iter().map(shortened).collect();
        let whole = Lookup::new(sketches.iter().map(Option::as_ref).enumerate());
        let weigh = |(sample, sketch): (usize, Option<Sketch>)| {
            Some(Weighed::new(
                sketch?,
                whole.index.frequencies(whole.position(sample)?),
            ))
        };
        Self {
            weighed: sketches.into_par_iter().enumerate().map(weigh).collect(),
            whole,
        }
    }

    /// An index of these files alone, unless they are all.
    fn narrowed(&self, among: &[usize]) -> Option<Lookup> {
        let sketch = |&sample: &usize| {
            (
                sample,
                self.weighed[sample].as_ref().map(|weighed| &weighed.sketch),
            )
        };
        (among.len() < self.weighed.len()).then(|| Lookup::new(among.iter().map(sketch)))
    }
}

impl Weighed {
    fn new(sketch: Sketch, frequencies: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut totals = vec![0.0];
        for (holders, samples) in frequencies {
            let weight = ((2 * samples + 16) as f32 / holders as f32).ln();
            totals.push(totals[totals.len() - 1] + weight);
        }
        Self { sketch, totals }
    }

    fn plain_cosine(&self, other: &Self) -> f32 {
        let (ours, theirs) = (&self.sketch, &other.sketch);
        let most = (ours.covered_by(theirs) * theirs.covered_by(ours)).max(1) as f32;
        ours.shared(theirs, |_| 1.0) / most.sqrt()
    }

    fn cosine(&self, other: &Self) -> f32 {
        let total = |one: &Self, other: &Self| one.totals[one.sketch.covered_by(&other.sketch)];
        let shared = self.sketch.shared(&other.sketch, |position| {
            self.totals[position + 1] - self.totals[position]
        });
        let most = (total(self, other) * total(other, self)).sqrt();
        if shared > 0.0 {
            (shared / most).min(1.0)
        } else {
            0.0
        }
    }
}

impl Lookup {
    fn new<'a>(sketches: impl Iterator<Item = (usize, Option<&'a Sketch>)>) -> Self {
        let having = sketches.filter_map(|(sample, sketch)| Some((sample, sketch?)));
        let (samples, sketches): (Vec<_>, Vec<_>) = having.unzip();
        Self {
            samples,
            index: SketchIndex::new(&sketches),
        }
    }

    fn position(&self, sample: usize) -> Option<usize> {
        self.samples.binary_search(&sample).ok()
    }

    fn promising(&self, sample: usize, count: usize) -> impl Iterator<Item = usize> {
        let found = self
            .position(sample)
            .map(|position| self.index.promising(position, count));
        found
            .into_iter()
            .flatten()
            .map(|position| self.samples[position])
    }
}
