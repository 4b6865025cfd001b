//! How many of a rule's strings each sample holds, and how many make a match.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use malcast_progress::Progress;
use rayon::prelude::*;

use super::cover::MOST_STRINGS;
use super::grow::Pattern;
use super::samples::{DRAFTS, FOLDS, RuleSamples};
use super::windows::Finder;
use super::{Hits, NoRule};
use crate::Error;

/// A rule keeps so many of its first strings. Those are the most widely held, and the later ones
/// may be a rare variant's or a library's.
const LENGTHS: [usize; 3] = [8, 16, MOST_STRINGS];
/// One or two strings may be in a file by chance.
const LOWEST: usize = 3;
/// A sound rule matches at least this share of its family's samples that were set aside.
const LEAST_COVERAGE: f64 = 0.25;
/// It matches at most this share of the other samples that were set aside, or one of them.
const MOST_FALSE_HITS: f64 = 0.02;

/// For each number of strings from 1 up, how many samples hold exactly so many.
pub(super) struct Histogram {
    own: [AtomicUsize; MOST_STRINGS + 1],
    others: [AtomicUsize; MOST_STRINGS + 1],
    samples: usize,
    other_samples: usize,
}

impl Histogram {
    fn new(samples: usize, other_samples: usize) -> Self {
        let zeros = || std::array::from_fn(|_| AtomicUsize::new(0));
        Self {
            own: zeros(),
            others: zeros(),
            samples,
            other_samples,
        }
    }

    pub(super) fn at(&self, threshold: usize) -> Hits {
        let reaching = |counts: &[AtomicUsize]| {
            counts[threshold..]
                .iter()
                .map(|count| count.load(Relaxed))
                .sum()
        };
        Hits {
            matched: reaching(&self.own),
            samples: self.samples,
            false_hits: reaching(&self.others),
            other_samples: self.other_samples,
        }
    }
}

/// One family's histograms for the first so many strings: of its rule, and of the trial that each
/// sample was set aside from.
pub(super) struct Counts {
    pub(super) strings: usize,
    pub(super) all: Histogram,
    pub(super) set_aside: Histogram,
}

impl Counts {
    /// Sound before unsound, and then by F1 on the samples set aside.
    fn merit(&self, threshold: usize) -> f64 {
        let hits = self.set_aside.at(threshold);
        let f1 = 2.0 * hits.matched as f64 / (hits.matched + hits.false_hits + hits.samples) as f64;
        f64::from(u8::from(check_soundness(hits).is_ok())) + f1
    }

    /// Of the thresholds with the most merit, the one in the middle.
    ///
    /// It asks for no more than half of the strings, since new variants lose some, and for no
    /// more than the rule's own samples hold. `None` if those hold too few for any threshold.
    fn threshold(&self) -> Option<usize> {
        let reachable = self.all.at(LOWEST).matched;
        let is_reached = |&threshold: &usize| {
            let promised = self.set_aside.at(threshold).matched.min(reachable);
            self.all.at(threshold).matched >= promised.max(1)
        };
        let mut possible: Vec<usize> = (LOWEST..=(self.strings / 2).max(LOWEST))
            .filter(is_reached)
            .collect();
        let best = possible
            .iter()
            .map(|&threshold| self.merit(threshold))
            .fold(0.0, f64::max);
        possible.retain(|&threshold| self.merit(threshold) == best);
        possible.get(possible.len().saturating_sub(1) / 2).copied()
    }
}

/// The length of rule, and its threshold, with the most merit; of equals, the longest.
pub(super) fn best(lengths: &[Counts]) -> Option<(&Counts, usize)> {
    let choices = lengths
        .iter()
        .filter_map(|counts| Some((counts, counts.threshold()?)));
    choices.max_by(|(one, at), (other, other_at)| one.merit(*at).total_cmp(&other.merit(*other_at)))
}

pub(super) fn check_soundness(set_aside: Hits) -> Result<(), NoRule> {
    if set_aside.coverage() < LEAST_COVERAGE {
        return Err(NoRule::LowCoverage(set_aside));
    }
    if set_aside.false_hits as f64 > (MOST_FALSE_HITS * set_aside.other_samples as f64).max(1.0) {
        return Err(NoRule::FalseHits(set_aside));
    }
    Ok(())
}

/// Looks for every string of every draft in every sample.
pub(super) fn count(
    input: &RuleSamples,
    drafts: &[[Vec<Pattern>; DRAFTS]],
    progress: &Progress,
) -> Result<Vec<[Counts; LENGTHS.len()]>, Error> {
    let mut strings = Vec::new();
    for (family, drafts) in drafts.iter().enumerate() {
        for (draft, patterns) in drafts.iter().enumerate() {
            let item =
                |(index, pattern): (usize, &'_ Pattern)| (pattern.window, (family, draft, index));
            strings.extend(patterns.iter().enumerate().map(item));
        }
    }
    let finder = Finder::new(strings.into_iter());
    let counts = input.families.iter().zip(drafts).map(|(family, drafts)| {
        let histogram = || Histogram::new(family.size, input.samples.len() - family.size);
        LENGTHS.map(|length| Counts {
            strings: length.min(drafts[FOLDS].len()),
            all: histogram(),
            set_aside: histogram(),
        })
    });
    let counts: Vec<_> = counts.collect();

    progress.stage("Testing rules", input.samples.len() as u64);
    input.samples.par_iter().try_for_each(|sample| {
        let mut held = BTreeMap::<(usize, usize), u64>::new();
        for handle in sample.file.iter().chain([sample.handle]) {
            finder.scan(handle, |occurrence, strings| {
                for &(family, draft, index) in strings {
                    if [sample.fold, FOLDS].contains(&draft)
                        && drafts[family][draft][index].is_at(occurrence)
                    {
                        *held.entry((family, draft)).or_default() |= 1 << index;
                    }
                }
            })?;
        }
        for ((family, draft), strings) in held {
            for (counts, length) in counts[family].iter().zip(LENGTHS) {
                let histogram = if draft == FOLDS {
                    &counts.all
                } else {
                    &counts.set_aside
                };
                let side = if sample.family == Some(family) {
                    &histogram.own
                } else {
                    &histogram.others
                };
                side[(strings % (1 << length)).count_ones() as usize].fetch_add(1, Relaxed);
            }
        }
        Ok::<_, Error>(progress.advance(1)?)
    })?;
    Ok(counts)
}
