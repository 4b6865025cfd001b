//! Which samples stay in one fold, to prevent leakage: identical ones, near-duplicates and groups.

mod near_copies;
mod rows;

use std::hash::Hash;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::sets::DisjointSets;
use crate::{Corpus, CorpusSample};
use near_copies::Pair;
pub(crate) use rows::median;

/// Samples that share this much of their grams are near-duplicates, unless an evaluation says otherwise.
pub const NEAR_COPIES: f32 = 0.8;

/// Where near-duplicates would put more than this share of a family into one set, their similarity is
/// what makes the family, and too little would be left to learn it from.
const MOST_OF_A_FAMILY: f64 = 0.8;
/// In such a family, near-duplicates may differ by only these shares of what they may elsewhere.
const TOLERANCES: [f32; 5] = [0.5, 0.25, 0.1, 0.05, 0.0];

/// A labelled member of some corpus.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub(crate) corpus: &'a Corpus,
    pub(crate) index: usize,
    pub(crate) family: u32,
}

impl<'a> Subject<'a> {
    fn member(self) -> &'a CorpusSample {
        &self.corpus.members()[self.index]
    }
}

/// The subjects in sets that stay together.
pub(crate) struct LeakageGroups {
    /// Each subject's set, below `independent`.
    pub(crate) sets: Vec<u32>,
    /// Each subject's set, if only identical ones were grouped.
    pub(crate) contents: Vec<u32>,
    pub(crate) identical: usize,
    pub(crate) grouped: usize,
    pub(crate) near_copies: usize,
    pub(crate) independent: usize,
    /// The families that are nearly all near-duplicates, of which only the closest are grouped.
    pub(crate) stricter_families: Vec<usize>,
}

impl LeakageGroups {
    /// The set of each of some labelled members.
    pub(crate) fn sets_of(corpus: &Corpus, members: &[usize]) -> Vec<u32> {
        let subject = |&index: &usize| Subject {
            corpus,
            index,
            family: corpus.members()[index].family.unwrap_or_default().0,
        };
        Self::new(&Vec::from_iter(members.iter().map(subject)), NEAR_COPIES).sets
    }

    pub(crate) fn new(subjects: &[Subject<'_>], least_overlap: f32) -> Self {
        let rows = rows::row_sketches(subjects);
        let mut sets = DisjointSets::new(subjects.len());
        let content = |subject: usize| {
            (
                subjects[subject].member().sha256,
                rows.get(subject).map(|row| row.content),
            )
        };
        join_equal(
            &mut sets,
            (0..subjects.len()).map(|subject| Some(content(subject))),
        );
        let (contents, distinct) = (sets.numbers(), sets.count());
        let originals: Vec<usize> = (0..subjects.len())
            .filter(|&subject| sets.find(subject) == subject)
            .collect();

        join_equal(
            &mut sets,
            (0..subjects.len()).map(|subject| subjects[subject].member().group.as_deref()),
        );
        let (ungrouped, mut stricter_families) = (sets.count(), Vec::new());
        if least_overlap < 1.0 {
            let sketches = |subject: usize, view| {
                let sketch = subjects[subject].member().sketch(view)?;
                Some(rows.get(subject).map_or(sketch, |row| &row.sketch))
            };
            let pairs = near_copies::find(&originals, &sketches, least_overlap);
            (sets, stricter_families) = join_near_copies(&sets, &pairs, least_overlap, subjects);
        }
        Self {
            sets: sets.numbers(),
            contents,
            identical: subjects.len() - distinct,
            grouped: distinct - ungrouped,
            near_copies: ungrouped - sets.count(),
            independent: sets.count(),
            stricter_families,
        }
    }
}

fn join_equal<K: Hash + Eq>(sets: &mut DisjointSets, keys: impl Iterator<Item = Option<K>>) {
    let mut first = HashMap::default();
    for (subject, key) in keys.enumerate() {
        if let Some(key) = key {
            sets.join(subject, *first.entry(key).or_insert(subject));
        }
    }
}

/// Groups near-duplicates, ever more strictly in the families that they would dominate, which it names.
fn join_near_copies(
    given: &DisjointSets,
    pairs: &[Pair],
    least: f32,
    subjects: &[Subject<'_>],
) -> (DisjointSets, Vec<usize>) {
    let joined = |limits: &[f32]| {
        let is_close = |pair: &&Pair| {
            pair.samples
                .iter()
                .all(|&sample| pair.overlap >= limits[subjects[sample].family as usize])
        };
        let mut sets = given.clone();
        pairs
            .iter()
            .filter(is_close)
            .for_each(|pair| sets.join(pair.samples[0], pair.samples[1]));
        sets
    };
    let already_dominated = dominated(given, subjects);
    let mut limits = vec![least; already_dominated.len()];
    for tolerance in TOLERANCES {
        let stricter = if tolerance > 0.0 {
            1.0 - tolerance * (1.0 - least)
        } else {
            f32::INFINITY
        };
        for (family, is_dominated) in dominated(&joined(&limits), subjects)
            .into_iter()
            .enumerate()
        {
            if is_dominated && !already_dominated[family] {
                limits[family] = stricter;
            }
        }
    }
    let stricter_families = (0..limits.len()).filter(|&family| limits[family] > least);
    (joined(&limits), stricter_families.collect())
}

/// For each family, whether one set holds nearly all of it.
fn dominated(sets: &DisjointSets, subjects: &[Subject<'_>]) -> Vec<bool> {
    let mut assignments: Vec<(u32, u32)> = subjects
        .iter()
        .map(|subject| subject.family)
        .zip(sets.numbers())
        .collect();
    assignments.par_sort_unstable();
    let mut dominated = vec![
        false;
        assignments
            .last()
            .map_or(0, |&(family, _)| family as usize + 1)
    ];
    for family in assignments.chunk_by(|one, other| one.0 == other.0) {
        let is_most =
            |set: &[(u32, u32)]| set.len() as f64 > MOST_OF_A_FAMILY * family.len() as f64;
        dominated[family[0].0 as usize] = family.chunk_by(|one, other| one == other).any(is_most);
    }
    dominated
}
