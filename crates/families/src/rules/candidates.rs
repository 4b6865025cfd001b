//! The windows that a family's exemplars share, and which other samples hold them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64, AtomicUsize};

use malcast_progress::Progress;
use malcast_samples::Handle;
use rayon::prelude::*;

use super::own::OwnBytes;
use super::samples::{DRAFTS, ExemplarSet, FOLDS, Family, RuleSamples, positions};
use super::windows::{self, Finder, Window};
use crate::Error;
use crate::corpus::Extraction;

/// So many windows stand for one exemplar.
const PER_EXEMPLAR: usize = 1 << 15;
/// The candidates of one draft of all families together, and the bounds of one family's share.
const BUDGET: usize = 1 << 19;
const PER_FAMILY: [usize; 2] = [1 << 11, 1 << 15];
/// Text is two to this power times as likely as other bytes to stand for an exemplar.
const TEXT_BONUS: u32 = 3;
const FIRST_BATCH: usize = 16;
/// The low bits of [`Candidate::position`] hold a passage, and the others an exemplar.
const PASSAGE_BITS: u32 = 56;

/// A window, and what the scan of all samples finds of it. No update depends on their order.
pub(super) struct Candidate {
    pub(super) window: Window,
    /// A bit for each draft that proposed it, from its own sources alone.
    drafts: u8,
    /// A bit for each fold in which a sample of another family, or a benign one, holds it.
    foreign_folds: AtomicU8,
    first_foreign: AtomicUsize,
    holders: AtomicU64,
    position: AtomicU64,
}

impl Candidate {
    fn note_foreign(&self, sample: usize, fold: usize) {
        self.foreign_folds.fetch_or(1 << fold, Relaxed);
        self.first_foreign.fetch_min(sample, Relaxed);
    }

    fn note_holder(&self, exemplar: usize, passage: usize) {
        if self.holders.fetch_or(1 << exemplar, Relaxed) >> exemplar & 1 == 0 {
            let position = ((exemplar as u64) << PASSAGE_BITS) | passage as u64;
            self.position.fetch_min(position, Relaxed);
        }
    }

    pub(super) fn holders(&self) -> ExemplarSet {
        self.holders.load(Relaxed)
    }

    /// The passage in which it first occurs. Candidates that lie near each other have near positions.
    pub(super) fn position(&self) -> u64 {
        self.position.load(Relaxed)
    }

    /// Whether this draft proposed it, and sees no other sample that holds it.
    pub(super) fn suits(&self, draft: usize) -> bool {
        self.drafts >> draft & 1 == 1 && self.foreign_folds.load(Relaxed) & !(1 << draft) == 0
    }
}

/// One family's candidates, by [`rank`].
pub(super) struct Candidates(pub(super) Vec<Candidate>);

impl Candidates {
    /// If most of them are ruled out, the sample that is most to blame: first by the windows that
    /// few others hold, since the rest is library code.
    pub(super) fn main_obstacle(&self) -> Option<usize> {
        let proposed = || {
            self.0
                .iter()
                .filter(|candidate| candidate.drafts >> FOLDS == 1)
        };
        let ruled_out = || proposed().filter(|candidate| !candidate.suits(FOLDS));
        let mut blame = BTreeMap::<usize, (usize, usize)>::new();
        for candidate in ruled_out() {
            let (rare, all) = blame
                .entry(candidate.first_foreign.load(Relaxed))
                .or_default();
            *rare += usize::from(candidate.foreign_folds.load(Relaxed).is_power_of_two());
            *all += 1;
        }
        let (sample, _) = blame.into_iter().max_by_key(|&(_, counts)| counts)?;
        (2 * ruled_out().count() > proposed().count()).then_some(sample)
    }
}

pub(super) fn find(input: &RuleSamples, progress: &Progress) -> Result<Vec<Candidates>, Error> {
    let share = (BUDGET / input.families.len().max(1)).clamp(PER_FAMILY[0], PER_FAMILY[1]);
    let exemplars = input
        .families
        .iter()
        .map(|family| family.exemplars.len() as u64);
    progress.stage("FileMatch shared n-grams", exemplars.sum());
    let mut all = Vec::new();
    // A few families at a time, since each holds all its exemplars' windows.
    for families in input.families.chunks(2 * rayon::current_num_threads()) {
        let proposed = families
            .par_iter()
            .map(|family| propose(input, family, share, progress));
        all.extend(proposed.collect::<Result<Vec<_>, _>>()?);
    }
    look_everywhere(input, &all, progress)?;
    Ok(all)
}

/// Orders windows by chance, but the same in every sample. Text tends to come first.
fn rank(window: Window) -> u64 {
    window.hash() >> if window.is_readable() { TEXT_BONUS } else { 0 }
}

/// Of the windows of a sample that a string can grow from, those that come first by [`rank`].
fn first_windows(handle: &Handle) -> Result<Vec<(u64, Window)>, Error> {
    let cut = |kept: &mut Vec<(u64, Window)>| {
        kept.sort_unstable();
        kept.dedup();
        kept.truncate(PER_EXEMPLAR);
        kept.get(PER_EXEMPLAR - 1).map_or(u64::MAX, |last| last.0)
    };
    let (mut kept, mut bar) = (Vec::new(), u64::MAX);
    let own = OwnBytes::read(handle)?;
    windows::for_each(&own.bytes, |window, at| {
        if window.hash() >> TEXT_BONUS <= bar
            && rank(window) <= bar
            && own.passage(window, at).is_some()
        {
            kept.push((rank(window), window));
            if kept.len() == 2 * PER_EXEMPLAR {
                bar = cut(&mut kept);
            }
        }
    });
    cut(&mut kept);
    Ok(kept)
}

fn propose(
    input: &RuleSamples,
    family: &Family,
    share: usize,
    progress: &Progress,
) -> Result<Candidates, Error> {
    let read = |&sample: &usize| {
        progress.advance(1)?;
        first_windows(input.samples[sample].handle)
    };
    let lists: Vec<_> = family
        .exemplars
        .par_iter()
        .map(read)
        .collect::<Result<_, _>>()?;
    let held =
        |(position, list): (usize, Vec<_>)| list.into_iter().map(move |key| (key, 1 << position));
    let mut shared: Vec<((u64, Window), ExemplarSet)> =
        lists.into_iter().enumerate().flat_map(held).collect();
    // A stable sort merges the sorted lists.
    shared.sort_by_key(|&(key, _)| key);
    shared.dedup_by(|repeat, first| {
        let same = repeat.0 == first.0;
        first.1 |= if same { repeat.1 } else { 0 };
        same
    });

    let mut drafts = vec![0_u8; shared.len()];
    let holders: Vec<ExemplarSet> = shared.iter().map(|&(_, holders)| holders).collect();
    for draft in 0..DRAFTS {
        for index in most_shared(family, &holders, draft, share) {
            drafts[index] |= 1 << draft;
        }
    }
    let proposed = shared
        .into_iter()
        .zip(drafts)
        .filter(|&(_, drafts)| drafts != 0);
    let candidates = proposed.map(|(((_, window), _), drafts)| Candidate {
        window,
        drafts,
        foreign_folds: 0.into(),
        first_foreign: usize::MAX.into(),
        holders: 0.into(),
        position: u64::MAX.into(),
    });
    Ok(Candidates(candidates.collect()))
}

/// The most widely held windows, with room for those of each exemplar, so that a small variant is
/// not crowded out by a large one.
fn most_shared(family: &Family, holders: &[ExemplarSet], draft: usize, share: usize) -> Vec<usize> {
    let sources = family.sources[draft];
    let mut order: Vec<usize> = (0..holders.len())
        .filter(|&index| family.is_shared(holders[index], draft))
        .collect();
    order.sort_by_key(|&index| Reverse((holders[index] & sources).count_ones()));
    let mut room = [share / sources.count_ones().max(1) as usize; ExemplarSet::BITS as usize];
    order.retain(|&index| {
        let roomiest = positions(holders[index] & sources).max_by_key(|&position| room[position]);
        roomiest
            .filter(|&position| room[position] > 0)
            .map(|position| room[position] -= 1)
            .is_some()
    });
    order
}

/// Takes the samples in growing batches from all over the corpus. Library code turns up early, and
/// is then no longer looked for.
fn look_everywhere(
    input: &RuleSamples,
    all: &[Candidates],
    progress: &Progress,
) -> Result<(), Error> {
    let mut order: Vec<usize> = (0..input.samples.len()).collect();
    order.sort_by_key(|sample| sample.reverse_bits());
    progress.stage("Checking them against other files", order.len() as u64);
    let (mut rest, mut size) = (order.as_slice(), FIRST_BATCH);
    while !rest.is_empty() {
        let open = all.iter().enumerate().flat_map(|(family, candidates)| {
            let open = candidates
                .0
                .iter()
                .filter(|candidate| (0..DRAFTS).any(|draft| candidate.suits(draft)));
            open.map(move |candidate| (candidate.window, (family, candidate)))
        });
        let finder = Finder::new(open);
        let batch;
        (batch, rest) = rest.split_at(size.min(rest.len()));
        size *= 4;
        batch.par_iter().try_for_each(|&index| {
            let sample = &input.samples[index];
            let own = OwnBytes::read(sample.handle)?;
            finder.scan(&own.bytes, |window, at, candidates| {
                for &(family, candidate) in candidates {
                    if sample.family != Some(family) {
                        candidate.note_foreign(index, sample.fold);
                    } else if let Some(exemplar) = sample.exemplar
                        && let Some(passage) = own.passage(window, at)
                    {
                        candidate.note_holder(exemplar, passage);
                    }
                }
            });
            drop(own);
            // A scanner sees its stub and its runtime too.
            if sample.member.extraction != Extraction::Whole {
                let file = OwnBytes::read(&sample.handle.without_unwrapping())?;
                finder.scan(&file.bytes, |_, _, candidates| {
                    let foreign = candidates.iter().filter(|it| sample.family != Some(it.0));
                    foreign.for_each(|it| it.1.note_foreign(index, sample.fold));
                });
            }
            Ok::<_, Error>(progress.advance(1)?)
        })?;
    }
    Ok(())
}
