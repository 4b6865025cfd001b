//! Sketches by hash: who holds each, and how rare it is.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::Sketch;
use crate::file::stored::{self, Packed};

/// How much work one search may do. A model keeps the limits that it was trained with.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SearchLimits {
    /// The most holders of one hash that a query visits, spread evenly over its list.
    pub(crate) visits_per_hash: usize,
    /// How many samples of the most promising class are compared in full, and of each further class.
    pub(crate) finalists: (usize, usize),
}

impl Default for SearchLimits {
    fn default() -> Self {
        Self {
            visits_per_hash: 32,
            finalists: (10, 2),
        }
    }
}

/// Sketches, ready to be searched.
#[derive(Debug, Clone, Default)]
pub struct SketchIndex {
    /// Every hash, ascending. A *key* is an index in this list.
    pub(super) hashes: Vec<u32>,
    /// Each key's squared weight.
    pub(super) weights: Vec<f32>,
    pub(super) holders: Lists,
    pub(super) keys: Lists,
    pub(super) limits: Vec<u32>,
    pub(super) sorted_limits: Vec<u32>,
    /// Each sample's sum of squared weights.
    pub(super) norms: Vec<f32>,
    pub(crate) search_limits: SearchLimits,
    /// For each sample, once it is needed, that sum over its first so many keys.
    running_norms: OnceLock<Vec<OnceLock<Box<[f32]>>>>,
    /// The logarithm of each count of samples, once it is needed.
    logs: OnceLock<Vec<f64>>,
}

/// Many ascending lists in one.
#[derive(Debug, Clone, Default)]
pub(super) struct Lists {
    ends: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    pub(super) fn get(&self, list: usize) -> &[u32] {
        let start = list.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.items[start as usize..self.ends[list] as usize]
    }

    fn is_sound(&self, lists: usize, items_below: usize) -> bool {
        self.ends.len() == lists
            && self.ends.is_sorted()
            && self
                .ends
                .last()
                .is_none_or(|&end| end as usize == self.items.len())
            && self
                .items
                .iter()
                .copied()
                .max()
                .is_none_or(|item| (item as usize) < items_below)
    }
}

impl SketchIndex {
    /// Indexes the sketches, and learns from them how rare each hash is.
    pub fn new(sketches: &[&Sketch]) -> Self {
        let entries = |(sample, sketch): (usize, &&Sketch)| -> Vec<u64> {
            sketch
                .hashes
                .iter()
                .map(|&hash| u64::from(hash) << 32 | sample as u64)
                .collect()
        };
        let mut entries: Vec<u64> = sketches.iter().enumerate().flat_map(entries).collect();
        entries.par_sort_unstable();

        let mut index = Self {
            limits: sketches.iter().map(|sketch| sketch.limit).collect(),
            ..Self::default()
        };
        index.sorted_limits = index.limits.clone();
        index.sorted_limits.sort_unstable();
        index.keys.items = vec![0; entries.len()];
        index.norms = vec![0.0; sketches.len()];
        // Each list's end starts at its beginning, and moves on as the list fills.
        let lengths = sketches.iter().map(|sketch| sketch.hashes.len() as u32);
        index.keys.ends = lengths
            .scan(0, |start, length| {
                Some(std::mem::replace(start, *start + length))
            })
            .collect();
        for holders in entries.chunk_by(|a, b| a >> 32 == b >> 32) {
            index.add((holders[0] >> 32) as u32, holders);
        }
        index
    }

    fn add(&mut self, hash: u32, holders: &[u64]) {
        let weight = self.squared_rarity(holders.len(), self.covering(hash));
        for sample in holders.iter().map(|&entry| entry as u32) {
            let end = &mut self.keys.ends[sample as usize];
            self.keys.items[*end as usize] = self.hashes.len() as u32;
            *end += 1;
            self.norms[sample as usize] += weight;
            self.holders.items.push(sample);
        }
        self.holders.ends.push(self.holders.items.len() as u32);
        self.hashes.push(hash);
        self.weights.push(weight);
    }

    /// For each hash of an indexed sample, how many sketches hold it and how many could.
    pub(crate) fn frequencies(&self, sample: usize) -> impl Iterator<Item = (usize, usize)> {
        let frequency = |&key: &u32| {
            (
                self.holders.get(key as usize).len(),
                self.covering(self.hashes[key as usize]),
            )
        };
        self.keys.get(sample).iter().map(frequency)
    }

    /// The sketch that a sample was indexed by.
    pub(crate) fn sketch(&self, sample: usize) -> Sketch {
        let keys = self.keys.get(sample).iter();
        Sketch {
            hashes: keys.map(|&key| self.hashes[key as usize]).collect(),
            limit: self.limits[sample],
        }
    }

    pub(crate) fn to_stored(&self) -> stored::SketchIndex {
        let lists = |lists: &Lists| [lists.ends.clone(), lists.items.clone()].map(Packed);
        stored::SketchIndex {
            hashes: Packed(self.hashes.clone()),
            weights: Packed(self.weights.clone()),
            holders: lists(&self.holders),
            keys: lists(&self.keys),
            limits: Packed(self.limits.clone()),
            sorted_limits: Packed(self.sorted_limits.clone()),
            norms: Packed(self.norms.clone()),
        }
    }

    /// `None` unless it is of so many samples, and can be searched.
    pub(crate) fn from_stored(
        it: stored::SketchIndex,
        search_limits: SearchLimits,
        samples: usize,
    ) -> Option<Self> {
        let lists = |[Packed(ends), Packed(items)]: [_; 2]| Lists { ends, items };
        let index = Self {
            hashes: it.hashes.0,
            weights: it.weights.0,
            holders: lists(it.holders),
            keys: lists(it.keys),
            limits: it.limits.0,
            sorted_limits: it.sorted_limits.0,
            norms: it.norms.0,
            search_limits,
            running_norms: OnceLock::new(),
            logs: OnceLock::new(),
        };
        let lengths = [
            index.limits.len(),
            index.sorted_limits.len(),
            index.norms.len(),
        ];
        let is_sound = lengths == [samples; 3]
            && index.weights.len() == index.hashes.len()
            && index.holders.is_sound(index.hashes.len(), samples)
            && index.keys.is_sound(samples, index.hashes.len());
        is_sound.then_some(index)
    }

    /// The sum of the squared weights of a sample's first `count` keys.
    pub(super) fn norm(&self, sample: usize, count: usize) -> f32 {
        let keys = self.keys.get(sample);
        if count == keys.len() {
            return self.norms[sample];
        }
        let all = self
            .running_norms
            .get_or_init(|| vec![OnceLock::new(); self.norms.len()]);
        all[sample].get_or_init(|| {
            let mut sum = 0.0;
            let before = |&key: &u32| {
                let next = sum + self.weights[key as usize];
                std::mem::replace(&mut sum, next)
            };
            keys.iter().map(before).collect()
        })[count]
    }

    /// The square of `ln((samples + 1) / holders)`, the inverse document frequency. It is above zero.
    /// Neither count exceeds the indexed samples by more than one.
    pub(super) fn squared_rarity(&self, holders: usize, samples: usize) -> f32 {
        let logs = (self.logs)
            .get_or_init(|| Vec::from_iter((0..self.limits.len() + 3).map(|it| (it as f64).ln())));
        (logs[samples + 1] - logs[holders.min(logs.len() - 1)]).powi(2) as f32
    }

    /// How many sketches would show this hash if their sample had it.
    fn covering(&self, hash: u32) -> usize {
        self.limits.len() - self.sorted_limits.partition_point(|&limit| limit < hash)
    }
}
