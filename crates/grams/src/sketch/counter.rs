//! A count for every bucket, stored as planes of bits: adding a sample is a few vector operations.

use serde::{Deserialize, Serialize};

use crate::scan::Filter;

/// Each byte's bits, one to a byte.
static SPREAD: [u64; 256] = {
    let mut table = [0; 256];
    let mut byte = 1;
    while byte < 256 {
        table[byte] = table[byte / 2] << 8 | (byte as u64 & 1);
        byte += 1;
    }
    table
};

/// A carry-save counter: each of the one or two planes of `levels[l]` adds `2^l` to its buckets.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Counter {
    levels: Vec<Vec<Filter>>,
    pub samples: u32,
}

impl Counter {
    /// Adds one sample's buckets. May give back an empty plane for reuse.
    pub fn add(&mut self, plane: Filter) -> Option<Filter> {
        self.samples += 1;
        self.push(0, plane)
    }

    pub fn merge(&mut self, other: Self) {
        self.samples += other.samples;
        for (level, planes) in other.levels.into_iter().enumerate() {
            for plane in planes {
                self.push(level, plane);
            }
        }
    }

    fn push(&mut self, level: usize, mut plane: Filter) -> Option<Filter> {
        if self.levels.len() <= level {
            self.levels.resize(level + 1, Vec::new());
        }
        let [sum, carry] = &mut self.levels[level][..] else {
            self.levels[level].push(plane);
            return None;
        };
        for ((a, b), c) in sum
            .bytes
            .iter_mut()
            .zip(&mut carry.bytes)
            .zip(&mut plane.bytes)
        {
            (*a, *b, *c) = (*a ^ *b ^ *c, *a & *b | (*a ^ *b) & *c, 0);
        }
        let carry = self.levels[level].pop()?;
        self.push(level + 1, carry);
        Some(plane)
    }

    /// Leaves one plane on each level: the binary digits of the counts.
    pub fn normalise(&mut self) {
        let digits = (u32::BITS - self.samples.leading_zeros()) as usize;
        for level in 0..digits {
            if let Some([plane, _]) = self.levels.get(level).map(Vec::as_slice) {
                self.push(level, Filter::empty(plane.bits()));
            }
        }
        self.levels.truncate(digits);
    }

    /// Writes the counts of the buckets from `start`, a multiple of 8, of a normalised counter.
    pub fn unpack(&self, start: usize, counts: &mut [u32]) {
        counts.fill(0);
        let mut octets = vec![0u64; counts.len() / 8];
        for (group, levels) in self.levels.chunks(8).enumerate() {
            octets.fill(0);
            for (level, planes) in levels.iter().enumerate() {
                for plane in planes {
                    for (octet, &byte) in octets.iter_mut().zip(&plane.bytes[start / 8..]) {
                        *octet |= SPREAD[usize::from(byte)] << level;
                    }
                }
            }
            for (counts, octet) in counts.chunks_exact_mut(8).zip(&octets) {
                for (count, digits) in counts.iter_mut().zip(octet.to_le_bytes()) {
                    *count |= u32::from(digits) << (8 * group);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;

    #[test]
    fn merged_counters_hold_the_sums_of_their_planes() {
        let mut random = Pcg64Mcg::seed_from_u64(2);
        for samples in [0, 1, 2, 3, 4, 7, 8, 255, 256, 1000] {
            let mut parts = [Counter::default(), Counter::default()];
            let mut expected = [0; 64];
            for _ in 0..samples {
                let mut plane = Filter::empty(6);
                for bucket in (0..64).filter(|&bucket| random.random_ratio(bucket as u32, 63)) {
                    plane.insert(bucket);
                    expected[bucket] += 1;
                }
                parts[usize::from(expected[32] % 3 == 0)].add(plane);
            }
            let [mut sum, mut other] = parts;
            other.normalise();
            sum.merge(other);
            sum.normalise();
            let mut counts = [0; 64];
            sum.unpack(0, &mut counts);
            assert_eq!(counts, expected);
        }
    }
}
