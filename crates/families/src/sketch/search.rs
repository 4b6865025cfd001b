//! The most similar of many sketches, without comparing all pairs.
//!
//! Each hash lists the samples that hold it. A query visits a bounded part of each of its hashes'
//! lists, and then compares itself in full with only the most promising samples of each class.

use std::cell::RefCell;
use std::hint::select_unpredictable;

use super::{Sketch, SketchIndex};

/// An indexed sample that is like the query.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Match {
    /// Its index in the list that the index was built from.
    pub sample: usize,
    /// From 0, no gram in common, to 1, the same grams.
    pub similarity: f32,
}

/// A sketch in the terms of an index, weighted as if it were one more member.
struct Query<'a> {
    hashes: &'a [u32],
    /// The sum of the squared weights of the first so many hashes.
    norms: Vec<f32>,
    keys: Vec<u32>,
    /// Each key's squared weight in the query, and in the index.
    weights: Vec<[f32; 2]>,
    /// The keys from here on are beyond the sketch's limit.
    key_limit: u32,
}

/// A query's keys, as bits.
#[derive(Default)]
struct Marks {
    words: Vec<u64>,
    /// For each word that has a bit, the index among the keys of its first.
    firsts: Vec<u32>,
    found: Vec<u32>,
}

// These are as long as the index, so a query clears only what it has touched.
thread_local! {
    /// What the running query shares with each sample.
    static SHARED: RefCell<Vec<f32>> = RefCell::default();
    static MARKS: RefCell<Marks> = RefCell::default();
}

impl SketchIndex {
    /// The best match in each of the `classes` nearest classes, the most similar first.
    ///
    /// `class_of` gives an indexed sample's class, or `None` to pass it over. With `Some(sample)`
    /// as the class, these are simply the nearest samples.
    pub fn search(
        &self,
        sketch: &Sketch,
        classes: usize,
        class_of: &dyn Fn(usize) -> Option<u32>,
    ) -> Vec<Match> {
        self.nearest(
            &self.query(&sketch.hashes, sketch.limit, 1),
            classes,
            class_of,
        )
    }

    /// As [`search`](Self::search), around an indexed sample, which is itself passed over.
    pub fn search_around(
        &self,
        sample: usize,
        classes: usize,
        class_of: &dyn Fn(usize) -> Option<u32>,
    ) -> Vec<Match> {
        let sketch = self.sketch(sample);
        let others = |other| class_of(other).filter(|_| other != sample);
        self.nearest(
            &self.query(&sketch.hashes, sketch.limit, 0),
            classes,
            &others,
        )
    }

    /// A sketch's similarity to each of some indexed samples.
    pub(crate) fn similarities(&self, sketch: &Sketch, samples: &[usize]) -> Vec<f32> {
        let query = self.query(&sketch.hashes, sketch.limit, 1);
        MARKS.with_borrow_mut(|marks| {
            marks.set(&query.keys, self.hashes.len());
            let all = samples.iter().map(|&it| self.similarity(&query, marks, it));
            let all = all.collect();
            marks.clear(&query.keys);
            all
        })
    }

    /// Up to `count` others that seem most like an indexed sample, before any full comparison.
    pub(crate) fn promising(&self, sample: usize, count: usize) -> Vec<usize> {
        let keys = self.keys.get(sample);
        let weights: Vec<_> = keys
            .iter()
            .map(|&key| [self.weights[key as usize]; 2])
            .collect();
        self.candidates(keys, &weights)
            .filter(|&other| other != sample)
            .take(count)
            .collect()
    }

    /// `newcomers` is 1 for a sketch from outside, so that it is weighted as a member would be.
    fn query<'a>(&self, hashes: &'a [u32], limit: u32, newcomers: usize) -> Query<'a> {
        let known = &self.hashes[..self.hashes.partition_point(|&hash| hash <= limit)];
        // Each step is a loop of its own, in which the reads from memory overlap.
        let look_up = |(index, hash): (usize, &u32)| {
            let is_key = known.get(index) == Some(hash);
            is_key.then(|| {
                (
                    index as u32,
                    self.holders.get(index).len(),
                    self.weights[index],
                )
            })
        };
        let found: Vec<_> = counts_below(known, hashes)
            .into_iter()
            .zip(hashes)
            .map(look_up)
            .collect();
        let mut query = Query {
            hashes,
            norms: vec![0.0],
            keys: Vec::new(),
            weights: Vec::new(),
            key_limit: known.len() as u32,
        };
        let (mut norm, mut uncovering) = (0.0, 0);
        for (found, &hash) in found.into_iter().zip(hashes) {
            let limits = self.sorted_limits[uncovering..].iter();
            uncovering += limits.take_while(|&&limit| limit < hash).count();
            let holders = found.map_or(0, |(_, holders, _)| holders);
            let weight = self.squared_rarity(
                holders + newcomers,
                self.limits.len() - uncovering + newcomers,
            );
            norm += weight;
            query.norms.push(norm);
            if let Some((key, _, indexed)) = found {
                query.keys.push(key);
                query.weights.push([weight, indexed]);
            }
        }
        query
    }

    fn nearest(
        &self,
        query: &Query<'_>,
        classes: usize,
        class_of: &dyn Fn(usize) -> Option<u32>,
    ) -> Vec<Match> {
        let best_first = |a: &Match, b: &Match| {
            b.similarity
                .total_cmp(&a.similarity)
                .then(a.sample.cmp(&b.sample))
        };
        // A few more classes than are asked for, since the first estimate is rough.
        let finalists = self.finalists(query, 2 * classes + 4, class_of);
        let mut best: Vec<Match> = MARKS.with_borrow_mut(|marks| {
            marks.set(&query.keys, self.hashes.len());
            let mut compared = |&sample: &usize| Match {
                sample,
                similarity: self.similarity(query, marks, sample),
            };
            let best = finalists
                .iter()
                .filter_map(|list| list.iter().map(&mut compared).min_by(best_first))
                .collect();
            marks.clear(&query.keys);
            best
        });
        best.sort_unstable_by(best_first);
        best.truncate(classes);
        best
    }

    /// The most promising samples of each of the most promising classes.
    fn finalists(
        &self,
        query: &Query<'_>,
        most_classes: usize,
        class_of: &dyn Fn(usize) -> Option<u32>,
    ) -> Vec<Vec<usize>> {
        let (mut classes, mut lists) = (Vec::new(), Vec::<Vec<usize>>::new());
        for candidate in self.candidates(&query.keys, &query.weights) {
            let Some(class) = class_of(candidate) else {
                continue;
            };
            let (first, further) = self.search_limits.finalists;
            let room = |index| if index == 0 { first } else { further };
            match classes.iter().position(|&known| known == class) {
                Some(index) if lists[index].len() < room(index) => lists[index].push(candidate),
                None if classes.len() < most_classes => {
                    classes.push(class);
                    lists.push(vec![candidate]);
                }
                _ => {}
            }
        }
        lists
    }

    /// The samples met in the lists of these keys, those that seem most alike first.
    fn candidates(
        &self,
        keys: &[u32],
        weights: &[[f32; 2]],
    ) -> impl Iterator<Item = usize> + use<> {
        // All are fetched first, so that the reads from memory overlap.
        let visits = self.search_limits.visits_per_hash;
        let mut visited = Vec::with_capacity(keys.len() * visits);
        let fetch = |&key: &u32| {
            let holders = self.holders.get(key as usize);
            if holders.len() <= visits {
                visited.extend_from_slice(holders);
            } else {
                let stride = holders.len().div_ceil(visits);
                let spread = holders[key as usize % stride..].chunks(stride);
                visited.extend(spread.map(|stretch| stretch[0]));
            }
            visited.len()
        };
        let ends: Vec<usize> = keys.iter().map(fetch).collect();
        let mut met = vec![0u64; visited.len().min(self.limits.len()) + 1];
        SHARED.with_borrow_mut(|shared| {
            shared.resize(shared.len().max(self.limits.len()), 0.0);
            let (mut count, mut start) = (0, 0);
            for (end, &[weight, _]) in ends.into_iter().zip(weights) {
                // Above zero even in a damaged index, so that no sample is met twice.
                let weight = weight.max(f32::MIN_POSITIVE);
                for &sample in &visited[std::mem::replace(&mut start, end)..end] {
                    let sum = &mut shared[sample as usize];
                    met[count] = sample.into();
                    count += usize::from(sum.to_bits() == 0);
                    *sum += weight;
                }
            }
            met.truncate(count);
            // Positive floats sort as their bits do, so one integer holds the order and the sample.
            for entry in &mut met {
                let rough = std::mem::take(&mut shared[*entry as usize])
                    / self.norms[*entry as usize].sqrt();
                *entry |= u64::from(!rough.to_bits()) << 32;
            }
        });
        met.sort_unstable();
        met.into_iter().map(|entry| entry as u32 as usize)
    }

    /// The cosine over the hashes that both sketches cover.
    fn similarity(&self, query: &Query<'_>, marks: &mut Marks, sample: usize) -> f32 {
        let keys = self.keys.get(sample);
        let keys = &keys[..keys.partition_point(|&key| key < query.key_limit)];
        let [shared, as_indexed] = shared_weights(marks, keys, &query.weights);
        let unshared = (self.norm(sample, keys.len()) - as_indexed).max(0.0);
        let own_norm = query.norms[query
            .hashes
            .partition_point(|&hash| hash <= self.limits[sample])];
        (shared / (own_norm * (shared + unshared)).sqrt()).min(1.0)
    }
}

impl Marks {
    /// Marks ascending keys, out of so many.
    fn set(&mut self, keys: &[u32], out_of: usize) {
        let words = self.words.len().max(out_of.div_ceil(64));
        self.words.resize(words, 0);
        self.firsts.resize(words, 0);
        for (index, &key) in keys.iter().enumerate().rev() {
            self.words[key as usize / 64] |= 1 << (key % 64);
            self.firsts[key as usize / 64] = index as u32;
        }
    }

    fn clear(&mut self, keys: &[u32]) {
        keys.iter()
            .for_each(|&key| self.words[key as usize / 64] = 0);
    }
}

/// The sums of the weights of those keys that are marked. The weights are those of the marked.
#[multiversion::multiversion(targets("x86_64+avx2+bmi2+popcnt"))]
fn shared_weights(marks: &mut Marks, keys: &[u32], weights: &[[f32; 2]]) -> [f32; 2] {
    marks.found.resize(marks.found.len().max(keys.len()), 0);
    let (words, firsts, found) = (&marks.words[..], &marks.firsts[..], &mut marks.found[..]);
    let mut count = 0;
    for &key in keys {
        found[count] = key;
        count += (words[key as usize / 64] >> (key % 64) & 1) as usize;
    }
    let mut sums = [0.0; 2];
    for &key in &found[..count] {
        let below = words[key as usize / 64] & ((1 << (key % 64)) - 1);
        let [ours, theirs] = weights[(firsts[key as usize / 64] + below.count_ones()) as usize];
        sums = [sums[0] + ours, sums[1] + theirs];
    }
    sums
}

/// For each bound, how many of the ascending numbers are below it. The searches go in step, so that
/// none waits for memory.
fn counts_below(numbers: &[u32], bounds: &[u32]) -> Vec<usize> {
    let (mut counts, mut open) = (vec![0; bounds.len()], numbers.len());
    while open > 0 {
        let step = open.div_ceil(2);
        for (count, &bound) in counts.iter_mut().zip(bounds) {
            *count += select_unpredictable(numbers[*count + step - 1] < bound, step, 0);
        }
        open -= step;
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sketch::Sketcher;

    fn sketch(size: usize, keys: impl IntoIterator<Item = u64>) -> Sketch {
        let mut sketcher = Sketcher::new(size);
        keys.into_iter().for_each(|key| sketcher.push_key(key));
        sketcher.finish()
    }

    fn alone(sample: usize) -> Option<u32> {
        Some(sample as u32)
    }

    #[test]
    fn similarity_is_the_cosine_of_rarities() {
        let sketches = [
            sketch(9, [1, 2, 3]),
            sketch(9, [1, 2, 4]),
            sketch(9, [1, 5]),
        ];
        let found = SketchIndex::new(&sketches.each_ref()).search_around(0, 5, &alone);
        let [once, twice, thrice] = [4.0f32, 2.0, 4.0 / 3.0].map(|ratio| ratio.ln().powi(2));
        let norm = once + twice + thrice;
        let expected = [
            (twice + thrice) / norm,
            thrice / (norm * (once + thrice)).sqrt(),
        ];
        assert_eq!(
            found.iter().map(|found| found.sample).collect::<Vec<_>>(),
            [1, 2]
        );
        for (found, expected) in found.iter().zip(expected) {
            assert!(
                (found.similarity - expected).abs() < 1e-6,
                "{found:?}, not {expected}"
            );
        }
    }

    #[test]
    fn a_small_sample_inside_a_large_one_is_compared_over_the_hashes_of_both() {
        let sketches = [sketch(512, 0..40_000), sketch(512, 1_000_000..1_040_000)];
        let found =
            SketchIndex::new(&sketches.each_ref()).search(&sketch(512, 0..10_000), 2, &alone);
        let [shared, unshared] = [2.0f32, 3.0].map(|ratio| ratio.ln().powi(2));
        let expected = (shared / (shared + 3.0 * unshared)).sqrt();
        assert_eq!(found.len(), 1);
        assert!(
            (found[0].similarity - expected).abs() < 0.05,
            "{found:?}, not {expected}"
        );
    }

    #[test]
    fn searches_in_step_agree_with_counting() {
        for length in 0..40 {
            let numbers: Vec<u32> = (0..length).map(|number| number / 2 * 3).collect();
            let bounds: Vec<u32> = (0..64).collect();
            let count = |bound| numbers.iter().filter(|&number| number < bound).count();
            assert_eq!(
                counts_below(&numbers, &bounds),
                Vec::from_iter(bounds.iter().map(count))
            );
        }
    }

    #[test]
    fn a_small_class_is_found_behind_a_crowd() {
        let crowd = (0..1000).map(|own| sketch(256, (0..100).chain([1000 + own])));
        let sketches: Vec<Sketch> = crowd.chain([sketch(256, 50..150)]).collect();
        let index = SketchIndex::new(&sketches.iter().collect::<Vec<_>>());
        let found = index.search(&sketch(256, (0..101).chain([1007])), 2, &|sample| {
            Some((sample / 1000) as u32)
        });
        assert_eq!(
            found.iter().map(|found| found.sample).collect::<Vec<_>>(),
            [7, 1000]
        );
    }
}
