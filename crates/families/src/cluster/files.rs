//! The similarity of files, from the weighted cosines of their sketches.

use malcast_progress::{Cancelled, Progress};
use rayon::prelude::*;

use super::links::Linking;
use super::sketched::{ContentKind, SketchedFile};
use super::space::{Space, keep_best};
use crate::{Match, Sketch, SketchIndex};

/// How files are compared. Below, `h` of the `n` files hold a key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Measure {
    /// For executables, most of which is libraries and a compiler's idioms. A key weighs `1 / h`,
    /// so that what few files hold decides, however many others there are. Strings outlast a
    /// rebuild and code outlasts their encryption, so the higher of those two cosines counts, for
    /// two thirds. The other third is that of the imports or, where a file has none, of the strings.
    RareContent,
    /// For traces, listings and other files, whose variants may each be largely filler. A key
    /// weighs `ln((2n + 16) / h)`, so that what a large family shares still counts. The similarity
    /// is the mean cosine of the names and of the n-grams, as far as both files have them.
    WholeContent,
}

impl Measure {
    pub(super) fn of(file: &SketchedFile) -> Self {
        if file.is_executable {
            Self::RareContent
        } else {
            Self::WholeContent
        }
    }

    fn weight(self, holders: usize, files: usize) -> f32 {
        match self {
            Self::RareContent => 1.0 / holders as f32,
            Self::WholeContent => ((2 * files + 16) as f32 / holders as f32).ln(),
        }
    }

    /// From the cosine of each [`ContentKind`] that both files have.
    fn similarity(self, cosines: [Option<f32>; 3]) -> f32 {
        match (self, cosines) {
            (Self::RareContent, [strings, imports, grams]) => {
                let best = strings.into_iter().chain(grams).fold(0.0, f32::max);
                (2.0 * best + imports.or(strings).unwrap_or(best)) / 3.0
            }
            (Self::WholeContent, [_, names, grams]) => {
                let present = || names.into_iter().chain(grams);
                present().fold(0.0, |sum, it| sum + it) / present().count().max(1) as f32
            }
        }
    }
}

/// Some files that are compared in one way.
pub(super) struct FileSpace<'a> {
    measure: Measure,
    /// By [`ContentKind`].
    kinds: [Sketches<'a>; 3],
}

/// One kind of content of all files.
struct Sketches<'a> {
    /// None for a file that has none of it.
    weighed: Vec<Option<Weighed<'a>>>,
    whole: Lookup,
}

struct Weighed<'a> {
    sketch: &'a Sketch,
    /// The total weight of the first so many hashes.
    totals: Vec<f32>,
}

/// An index of some files' sketches.
struct Lookup {
    /// Ascending.
    samples: Vec<usize>,
    index: SketchIndex,
}

impl<'a> FileSpace<'a> {
    /// These files, numbered in this order.
    pub(super) fn new(
        measure: Measure,
        files: impl Iterator<Item = &'a SketchedFile> + Clone,
    ) -> Self {
        let of_kind = |kind: ContentKind| {
            let sketches = files.clone().map(|file| &file.sketches[kind as usize]);
            let sketches = sketches.map(|sketch| (!sketch.is_empty()).then_some(sketch));
            Sketches::new(measure, sketches.collect())
        };
        Self {
            measure,
            kinds: ContentKind::ALL.map(of_kind),
        }
    }

    pub(super) fn sketch(&self, kind: ContentKind, sample: usize) -> Option<&'a Sketch> {
        Some(self.kinds[kind as usize].weighed[sample].as_ref()?.sketch)
    }

    /// How many files hold each hash of that sketch.
    pub(super) fn holders(&self, kind: ContentKind, sample: usize) -> impl Iterator<Item = usize> {
        let frequencies = self.kinds[kind as usize].whole.frequencies(sample);
        frequencies.map(|(holders, _)| holders)
    }

    fn compare(&self, a: usize, b: usize, cosine: fn(&Weighed<'a>, &Weighed<'a>) -> f32) -> f32 {
        let of_kind =
            |it: &Sketches<'a>| Some(cosine(it.weighed[a].as_ref()?, it.weighed[b].as_ref()?));
        (self.measure).similarity(self.kinds.each_ref().map(of_kind))
    }
}

impl Space for FileSpace<'_> {
    fn linking(&self) -> Linking {
        match self.measure {
            Measure::RareContent => Linking::Majority,
            Measure::WholeContent => Linking::Contrast,
        }
    }

    fn similarity(&self, a: usize, b: usize) -> f32 {
        self.compare(a, b, Weighed::cosine)
    }

    fn plain_similarity(&self, a: usize, b: usize) -> f32 {
        self.compare(a, b, Weighed::plain_cosine)
    }

    fn nearest(
        &self,
        among: &[usize],
        count: usize,
        progress: &Progress,
    ) -> Result<Vec<Vec<Match>>, Cancelled> {
        let narrowed: Vec<Option<Lookup>> =
            self.kinds.iter().map(|kind| kind.narrowed(among)).collect();
        let nearest = |&sample: &usize| {
            let lookups = (self.kinds.iter().zip(&narrowed))
                .map(|(kind, narrowed)| narrowed.as_ref().unwrap_or(&kind.whole));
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

impl<'a> Sketches<'a> {
    fn new(measure: Measure, sketches: Vec<Option<&'a Sketch>>) -> Self {
        let whole = Lookup::new(sketches.iter().copied().enumerate());
        let weigh = |(sample, sketch): (usize, Option<&'a Sketch>)| {
            let frequencies = whole.frequencies(sample);
            let weights = frequencies.map(|(holders, files)| measure.weight(holders, files));
            Some(Weighed::new(sketch?, weights))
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
                self.weighed[sample].as_ref().map(|weighed| weighed.sketch),
            )
        };
        (among.len() < self.weighed.len()).then(|| Lookup::new(among.iter().map(sketch)))
    }
}

impl<'a> Weighed<'a> {
    fn new(sketch: &'a Sketch, weights: impl Iterator<Item = f32>) -> Self {
        let mut totals = vec![0.0];
        for weight in weights {
            totals.push(totals[totals.len() - 1] + weight);
        }
        Self { sketch, totals }
    }

    fn plain_cosine(&self, other: &Self) -> f32 {
        let (ours, theirs) = (self.sketch, other.sketch);
        let most = (ours.covered_by(theirs) * theirs.covered_by(ours)).max(1) as f32;
        ours.shared(theirs, |_| 1.0) / most.sqrt()
    }

    fn cosine(&self, other: &Self) -> f32 {
        let total = |one: &Self, other: &Self| one.totals[one.sketch.covered_by(other.sketch)];
        let shared = self.sketch.shared(other.sketch, |position| {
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

    /// For each hash of a file, how many files hold it, and how many have sketches that cover it.
    fn frequencies(&self, sample: usize) -> impl Iterator<Item = (usize, usize)> {
        let position = self.position(sample).into_iter();
        position.flat_map(|position| self.index.frequencies(position))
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
