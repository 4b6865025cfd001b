//! Indexing the exclusive content of training samples, and what each of them would find in an
//! index that was built without it.

use std::collections::BTreeMap;

use malcast_progress::Progress;
use rayon::prelude::*;

use super::score::Overlap;
use super::{ContentIndex, KeySample, Runs, Sampling, Shared};
use crate::passes::Job;
use crate::{Error, FamilyId, Pass, Task, Workers};

/// So many 8-grams of all families together are grown into runs, and at least so many of each.
const RUNS: usize = 8192;
const RUNS_PER_FAMILY: usize = 8;

/// What a training sample shares with the others.
#[derive(Debug, Clone, Default)]
pub(crate) struct LeftOut {
    /// Without the samples of its own group.
    pub(crate) known: Shared,
    /// Without those of its whole family.
    pub(crate) hidden: Shared,
}

/// Indexes the keys of some samples, and lists each key with each holder. `labels` has each sample's family and
/// group. There are so many `families`, of which one may be benign. The index has no runs yet.
pub(crate) fn index_content(
    sampling: Sampling,
    keys: KeySample,
    (labels, packed): (&[(u32, u32)], &[bool]),
    (families, benign): (usize, Option<FamilyId>),
) -> (ContentIndex, Vec<LeftOut>, Vec<(u64, u32)>) {
    let (sampling, mut entries) = keys.finish(sampling, KeySample::capacity(labels.len()));
    let label = |entry: &(u64, u32)| labels[entry.1 as usize];
    let place = |entry: &(u64, u32)| (label(entry), entry.1);
    entries.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| place(a).cmp(&place(b))));

    let mut index = ContentIndex::new(sampling, families);
    let mut group_sizes = BTreeMap::<(u32, u32), u32>::new();
    for &label in labels {
        index.sizes[label.0 as usize] += 1;
        *group_sizes.entry(label).or_default() += 1;
    }
    let (mut tallies, mut by_family) = (vec![HolderSums::default(); labels.len()], Vec::new());
    for holders in entries.chunk_by(|one, next| one.0 == next.0) {
        let families = holders.chunk_by(|one, next| label(one).0 == label(next).0);
        by_family.clear();
        by_family.extend(families.map(|own| (FamilyId(label(&own[0]).0), own)));
        let is_owner = |it: &&(FamilyId, _)| by_family.len() == 1 || Some(it.0) == benign;
        if let Some(&(family, own)) = by_family.iter().find(is_owner) {
            let is_packed_only = own.iter().all(|it| packed[it.1 as usize]);
            index.push(holders[0].0, family, own.len() as u32, is_packed_only);
        }
        for &(family, own) in by_family.iter().filter(|_| by_family.len() <= 2) {
            let rival = by_family
                .iter()
                .find(|it| it.0 != family)
                .map(|it| (it.0, it.1.len()));
            for group in own.chunk_by(|one, next| label(one) == label(next)) {
                for &(_, sample) in group {
                    tallies[sample as usize].count(own.len(), group.len(), rival);
                }
            }
        }
    }

    let left_out = tallies.iter().zip(labels);
    let left_out =
        left_out.map(|(tally, it)| tally.finish(&index, FamilyId(it.0), group_sizes[it]));
    let left_out = left_out.collect();
    (index, left_out, entries)
}

/// What the tasks' samples share around some ascending keys.
pub(crate) fn grow_runs(
    sampling: Sampling,
    keys: Vec<u64>,
    tasks: &[Task],
    workers: &dyn Workers,
    progress: &Progress,
) -> Result<Runs, Error> {
    progress.stage("Growing shared runs", tasks.len() as u64);
    Ok(workers
        .run(&Pass(Job::Runs(sampling, keys)), tasks, progress)?
        .runs)
}

impl ContentIndex {
    /// The keys that the most samples of each family hold, ascending.
    pub(crate) fn commonest(&self, benign: Option<FamilyId>) -> Vec<u64> {
        let entries = self.entries().iter().enumerate();
        let entries = entries.map(|(entry, &[.., family, holders])| (family, !holders, entry));
        let mut entries = Vec::from_iter(entries.filter(|it| Some(FamilyId(it.0)) != benign));
        entries.par_sort_unstable();
        let quota = (RUNS / self.sizes.len()).max(RUNS_PER_FAMILY);
        let chosen = entries
            .chunk_by(|one, next| one.0 == next.0)
            .flat_map(|it| it.iter().take(quota));
        let mut keys = Vec::from_iter(chosen.map(|it| self.key(it.2)));
        keys.sort_unstable();
        keys
    }
}

/// How many samples hold each of one training sample's keys, summed over those keys.
#[derive(Clone, Default)]
struct HolderSums {
    /// For the keys that are exclusive to its family: the samples of other groups, and of its own.
    outside: usize,
    inside: usize,
    /// For the keys that one other family holds: where no other group of its own does, and all.
    rivals: BTreeMap<FamilyId, [usize; 2]>,
}

impl HolderSums {
    fn count(&mut self, in_family: usize, in_group: usize, rival: Option<(FamilyId, usize)>) {
        if let Some((family, holders)) = rival {
            let [known, hidden] = self.rivals.entry(family).or_default();
            *known += holders * usize::from(in_family == in_group);
            *hidden += holders;
        } else {
            self.outside += in_family - in_group;
            self.inside += in_group;
        }
    }

    fn finish(&self, index: &ContentIndex, family: FamilyId, in_group: u32) -> LeftOut {
        let rivals = |side: usize| {
            let held = self.rivals.iter().filter(move |(_, sums)| sums[side] > 0);
            held.map(move |(&family, sums)| {
                let (held, size) = (sums[side] as u64, index.sizes[family.index()]);
                index
                    .scoring
                    .overlap(family, held, index.totals[family.index()] + held, size)
            })
        };
        let own = (self.outside > 0).then(|| {
            let total = index.totals[family.index()] - self.inside as u64;
            let size = index.sizes[family.index()] - in_group;
            // The core is what every training sample holds.
            Overlap {
                core_coverage: 1.0,
                ..index
                    .scoring
                    .overlap(family, self.outside as u64, total, size)
            }
        });
        let shared = |overlaps| Shared {
            overlaps,
            ..Shared::default()
        };
        LeftOut {
            known: shared(rivals(0).chain(own).collect()),
            hidden: shared(rivals(1).collect()),
        }
    }
}
