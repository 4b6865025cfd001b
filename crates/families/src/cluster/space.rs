//! What clustering needs to know of samples, whatever they are.

use malcast_progress::{Cancelled, Progress};

use super::links::Linking;
use crate::Match;

/// Samples, numbered from 0, that are more or less alike.
pub(super) trait Space: Sync {
    /// Which of its similarities make a link.
    fn linking(&self) -> Linking;

    /// From 0, nothing in common, to 1, the same.
    fn similarity(&self, a: usize, b: usize) -> f32;

    /// The same, where what is rare counts no more than what is common.
    fn plain_similarity(&self, a: usize, b: usize) -> f32 {
        self.similarity(a, b)
    }

    /// For each of some samples, given ascending, up to `count` others among them that are most like it, best first.
    fn nearest(
        &self,
        among: &[usize],
        count: usize,
        progress: &Progress,
    ) -> Result<Vec<Vec<Match>>, Cancelled>;

    /// The candidates, but for the sample itself, with their similarities to it.
    fn matches(&self, sample: usize, candidates: &[usize]) -> Vec<Match> {
        let others = candidates.iter().filter(|&&other| other != sample);
        let mut matches = Vec::with_capacity(candidates.len());
        matches.extend(others.map(|&other| Match {
            sample: other,
            similarity: self.similarity(sample, other),
        }));
        matches
    }
}

/// Keeps the best matches, each sample once, best first.
pub(super) fn keep_best(matches: &mut Vec<Match>, count: usize) {
    matches.sort_unstable_by(|a, b| {
        b.similarity
            .total_cmp(&a.similarity)
            .then(a.sample.cmp(&b.sample))
    });
    matches.dedup_by_key(|found| found.sample);
    matches.truncate(count);
    matches.shrink_to_fit();
}

/// At most `count` of the samples, spread evenly over the list.
pub(super) fn spread(samples: &[usize], count: usize) -> Vec<usize> {
    let count = count.min(samples.len());
    (0..count)
        .map(|step| samples[step * samples.len() / count])
        .collect()
}
