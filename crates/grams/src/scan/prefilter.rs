//! Finds the byte grams of a tile that pass a filter.

use serde::{Deserialize, Serialize};

use super::{Filter, Positions, RepeatFilter};

/// Lets the CPU's vector unit start on a tile. Gives how many grams it looked at, and how many
/// numbers it wrote.
macro_rules! vectors {
    ($function:ident($($argument:expr),*)) => {
        match () {
            #[cfg(target_arch = "x86_64")]
            () if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt") => {
                // SAFETY: the CPU has both features.
                unsafe { super::avx2::$function($($argument),*) }
            }
            () => (0, 0),
        }
    };
}

/// The factors of a gram's low and high four bytes in its hash.
pub(super) const FACTORS: [u32; 2] = [0x9e37_79b1, 0x85eb_ca77];

/// The hash that puts a byte gram in a bucket.
#[inline]
pub(crate) fn hash_bytes(gram: u64) -> u32 {
    (gram as u32)
        .wrapping_mul(FACTORS[0])
        .wrapping_add(((gram >> 32) as u32).wrapping_mul(FACTORS[1]))
}

/// The `n` bytes at `position`, as a big-endian number.
#[inline]
pub(crate) fn byte_gram(tile: &[u8], position: usize, n: usize) -> u64 {
    match tile.get(position..position + 8) {
        Some(eight) => u64::from_be_bytes(eight.try_into().expect("eight bytes")) >> (64 - 8 * n),
        None => last_byte_gram(&tile[position..position + n]),
    }
}

#[cold]
fn last_byte_gram(gram: &[u8]) -> u64 {
    gram.iter().fold(0, |key, &byte| key << 8 | u64::from(byte))
}

/// The hashes of a tile's grams. A gram's later occurrences may be left out.
pub(crate) fn hash_tile<'h>(tile: &[u8], n: usize, hashes: &'h mut Positions) -> &'h [u32] {
    let (start, mut count) = vectors!(hash_tile(tile, n, hashes));
    for position in start..tile.len() + 1 - n {
        hashes[count] = hash_bytes(byte_gram(tile, position, n));
        count += 1;
    }
    &hashes[..count]
}

/// A range of byte grams, by their first byte. Those that begin with a zero win every tie against
/// the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum FirstByte {
    Any,
    Zero,
    NotZero,
}

/// What a gram's hash has to pass.
#[derive(Clone, Copy)]
pub(crate) enum HashTest<'a> {
    Filter(&'a Filter),
    RepeatFilter(&'a RepeatFilter),
}

/// Which grams are wanted.
#[derive(Clone, Copy)]
pub(crate) struct Prefilter<'a> {
    pub n: usize,
    pub test: HashTest<'a>,
    pub first_byte: FirstByte,
}

impl Prefilter<'_> {
    /// Where the wanted grams start, ascending. A gram's later occurrences may be left out.
    pub fn run<'p>(&self, tile: &[u8], positions: &'p mut Positions) -> &'p [u32] {
        let (start, found) = vectors!(prefilter(self, tile, positions));
        let found = self.run_from(start, tile, positions, found);
        &positions[..found]
    }

    fn run_from(
        &self,
        start: usize,
        tile: &[u8],
        positions: &mut Positions,
        mut found: usize,
    ) -> usize {
        for position in start..tile.len() + 1 - self.n {
            let hash = hash_bytes(byte_gram(tile, position, self.n));
            let passes = match self.test {
                HashTest::Filter(filter) => filter.has(filter.bucket(hash)),
                HashTest::RepeatFilter(repeats) => repeats.passes(hash),
            };
            let in_range = self.first_byte == FirstByte::Any
                || (tile[position] == 0) == (self.first_byte == FirstByte::Zero);
            positions[found] = position as u32;
            found += usize::from(passes & in_range);
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;
    use crate::scan::TILE;

    fn padded_tile(random: &mut Pcg64Mcg) -> Vec<u8> {
        let noise = [0.02, 0.5, 1.0][random.random_range(0..3)];
        let length = random.random_range(8..300);
        (0..length)
            .map(|_| {
                if random.random_bool(noise) {
                    random.random()
                } else {
                    0
                }
            })
            .collect()
    }

    fn half_full(bits: u32, random: &mut Pcg64Mcg) -> Filter {
        let mut filter = Filter::empty(bits);
        random.fill(&mut filter.bytes[..]);
        filter
    }

    /// The first position of each gram that passes, which vector and portable code agree on.
    fn firsts(prefilter: Prefilter<'_>, tile: &[u8]) -> BTreeMap<u64, u32> {
        let by_gram = |positions: &[u32]| -> BTreeMap<_, _> {
            positions
                .iter()
                .rev()
                .map(|&position| (byte_gram(tile, position as usize, prefilter.n), position))
                .collect()
        };
        let mut positions = [0; TILE + 8];
        let found = prefilter.run_from(0, tile, &mut positions, 0);
        let portable = by_gram(&positions[..found]);
        assert_eq!(by_gram(prefilter.run(tile, &mut positions)), portable);
        portable
    }

    #[test]
    fn vector_and_portable_code_find_the_same_grams() {
        let random = &mut Pcg64Mcg::seed_from_u64(1);
        for case in 0..960 {
            let (n, first_byte) = (
                case % 8 + 1,
                [FirstByte::Any, FirstByte::Zero, FirstByte::NotZero][case % 3],
            );
            let (tile, filter) = (padded_tile(random), half_full(6 + case as u32 % 7, random));
            firsts(
                Prefilter {
                    n,
                    test: HashTest::Filter(&filter),
                    first_byte,
                },
                &tile,
            );
            let hashes =
                (0..=tile.len() - n).map(|position| hash_bytes(byte_gram(&tile, position, n)));
            let mut found = [0; TILE + 8];
            let found = hash_tile(&tile, n, &mut found).iter().copied();
            assert_eq!(BTreeSet::from_iter(found), BTreeSet::from_iter(hashes));
        }
    }

    #[test]
    fn a_repeat_filter_passes_what_its_filter_does_but_for_the_gram_it_remembers() {
        let random = &mut Pcg64Mcg::seed_from_u64(2);
        for bits in [6, 21, 22] {
            let filter = half_full(bits, random);
            let mut repeats = RepeatFilter::new(&filter);
            for case in 0..60 {
                let (n, first_byte, tile) = (case % 4 + 1, FirstByte::Any, padded_tile(random));
                let mut expected = firsts(
                    Prefilter {
                        n,
                        test: HashTest::Filter(&filter),
                        first_byte,
                    },
                    &tile,
                );
                repeats.reset();
                repeats.remember(expected.pop_last().into_iter().map(|(gram, _)| gram));
                assert_eq!(
                    firsts(
                        Prefilter {
                            n,
                            test: HashTest::RepeatFilter(&repeats),
                            first_byte
                        },
                        &tile
                    ),
                    expected
                );
            }
        }
    }
}
