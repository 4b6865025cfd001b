//! Which other samples can test a family's strings: those that were built the same way.

use std::collections::BTreeMap;

use foldhash::HashMap;
use malcast_samples::Platform;

use super::samples::Sample;
use crate::CorpusSample;

/// A sample is tested if so many other families or benign files are of its kind.
const FEWEST_RIVALS: usize = 2;

/// A kind of sample: its platform, and whether it is packed.
pub(super) type Build<'a> = (&'a Platform, bool);

pub(super) fn build_of(sample: &CorpusSample) -> Build<'_> {
    (&sample.platform, sample.is_packed)
}

/// Whether what can be read of such a sample may be all stub or runtime.
pub(super) fn is_hidden((platform, is_packed): Build<'_>) -> bool {
    is_packed || platform.has_runtime
}

/// How many samples of each kind each family has. Benign ones have no family.
pub(super) struct Peers<'a>(HashMap<Build<'a>, BTreeMap<Option<usize>, usize>>);

impl<'a> Peers<'a> {
    pub(super) fn of(samples: &[Sample<'a>]) -> Self {
        let mut counts = HashMap::<_, BTreeMap<_, _>>::default();
        for sample in samples {
            let families = counts.entry(build_of(sample.member)).or_default();
            *families.entry(sample.family).or_default() += 1;
        }
        Self(counts)
    }

    /// How many samples of this kind are not of this family.
    pub(super) fn count(&self, family: usize, build: Build<'a>) -> usize {
        let others = self.0[&build].iter().filter(|it| *it.0 != Some(family));
        others.map(|it| it.1).sum()
    }

    /// Whether a kind that a family has is tested by the other samples.
    pub(super) fn test(&self, build: Build<'a>) -> bool {
        let families = &self.0[&build];
        let benign = families.get(&None).copied().unwrap_or_default();
        families.range(Some(0)..).take(FEWEST_RIVALS + 1).count() + benign > FEWEST_RIVALS
    }
}
