//! Pairs of samples that are nearly the same, found without comparing all pairs.
//!
//! A sketch's hashes are dealt into bands, and the lowest few of each band are its key. Two samples
//! that overlap by `J` share a key with a chance of about `J^4`, so those at 0.8 share none of
//! sixteen once in 5,000 times. Only samples that stand together under a key are compared.

use rayon::prelude::*;

use crate::{Sketch, View};

const BANDS: usize = 16;
const HASHES_PER_KEY: usize = 4;
/// Under each key, a sample is compared with so many of those after it.
const REACH: usize = 2;

/// Gives a sample's sketch of a view, if it has the view.
pub(super) type Sketches<'a> = dyn Fn(usize, View) -> Option<&'a Sketch> + Sync + 'a;

/// Two samples, and the Jaccard index of their grams.
pub(super) struct Pair {
    pub(super) samples: [usize; 2],
    pub(super) overlap: f32,
}

/// Enough of the pairs that overlap by `least` or more to connect the samples of all such pairs.
pub(super) fn find(samples: &[usize], sketches: &Sketches<'_>, least: f32) -> Vec<Pair> {
    // Two samples are compared on the first of these that both have.
    let mut views = View::ALL.to_vec();
    views.sort_by_key(|view| view.extractor().is_summary());
    let mut candidates = Vec::new();
    for &view in &views {
        let keyed = |&sample: &usize| Some((keys(sketches(sample, view)?), sample as u32));
        let keyed: Vec<_> = samples.par_iter().filter_map(keyed).collect();
        candidates.par_extend(
            (0..BANDS)
                .into_par_iter()
                .flat_map_iter(|band| neighbours(&keyed, band)),
        );
    }
    candidates.par_sort_unstable();
    candidates.dedup();
    let compare = |samples: [u32; 2]| {
        let samples @ [a, b] = samples.map(|sample| sample as usize);
        let overlap = views
            .iter()
            .find_map(|&view| Some(overlap(sketches(a, view)?, sketches(b, view)?)))?;
        (overlap >= least).then_some(Pair { samples, overlap })
    };
    candidates.into_par_iter().filter_map(compare).collect()
}

/// The Jaccard index, over the hashes that both sketches cover.
fn overlap(a: &Sketch, b: &Sketch) -> f32 {
    let shared = a.shared(b, |_| 1.0);
    shared / ((a.covered_by(b) + b.covered_by(a)) as f32 - shared).max(1.0)
}

/// Each band's key; 0 for a band without hashes.
fn keys(sketch: &Sketch) -> [u32; BANDS] {
    let (mut keys, mut taken) = ([0u32; BANDS], [0; BANDS]);
    for &hash in sketch.hashes() {
        let band = (hash ^ hash >> 11) as usize % BANDS;
        if taken[band] < HASHES_PER_KEY {
            keys[band] = keys[band].rotate_left(13).wrapping_add(hash);
            taken[band] += 1;
        }
    }
    keys
}

/// Under one key the samples stand in the order of their other keys, so the closest are adjacent.
fn neighbours(keyed: &[([u32; BANDS], u32)], band: usize) -> Vec<[u32; 2]> {
    let mut order: Vec<_> = keyed
        .iter()
        .copied()
        .filter(|(keys, _)| keys[band] != 0)
        .collect();
    order
        .iter_mut()
        .for_each(|(keys, _)| keys.rotate_left(band));
    order.sort_unstable();
    let mut pairs = Vec::new();
    for (index, (keys, sample)) in order.iter().enumerate() {
        let next = order[index + 1..]
            .iter()
            .take(REACH)
            .take_while(|(others, _)| others[0] == keys[0]);
        pairs.extend(next.map(|&(_, other)| [other.min(*sample), other.max(*sample)]));
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sets::DisjointSets;
    use crate::sketch::Sketcher;

    /// Any two share 600 of their 1,000 keys; copies of one original share 970.
    fn sketch(original: u64, copy: u64) -> Sketch {
        let mut sketcher = Sketcher::new(128);
        let parts = [
            (0, 600),
            (1 + original, 370),
            (10_000 + 3 * original + copy, 30),
        ];
        for (part, keys) in parts {
            (0..keys).for_each(|key: u64| {
                sketcher.push_key(xxhash_rust::xxh3::xxh3_64(
                    &(part << 32 | key).to_le_bytes(),
                ))
            });
        }
        sketcher.finish()
    }

    #[test]
    fn copies_are_found_in_a_crowd_that_shares_most_of_its_grams() {
        let sketches: Vec<Sketch> = (0..1500)
            .map(|sample| sketch(sample % 500, sample / 500))
            .collect();
        let samples: Vec<usize> = (0..sketches.len()).collect();
        let mut sets = DisjointSets::new(samples.len());
        for pair in find(
            &samples,
            &|sample, view| (view == View::Bytes).then(|| &sketches[sample]),
            0.8,
        ) {
            sets.join(pair.samples[0], pair.samples[1]);
        }
        assert_eq!(
            sets.numbers(),
            (0..1500).map(|sample| sample % 500).collect::<Vec<u32>>()
        );
    }
}
