//! A filter that also drops the grams that have already passed it in this sample.

use super::{Filter, hash_bytes};

/// For grams of up to four bytes, whose hash tells them apart.
///
/// The grams worth counting are the common ones, so half of a sample passes a plain filter, nearly
/// all of it repeats. Here one load answers both questions. A hash's high bits choose a word. The
/// word's high half is 16 buckets of the filter, and its low half is the rest of the last hash that
/// came through.
pub(crate) struct RepeatFilter {
    pub(super) words: Vec<u32>,
}

impl RepeatFilter {
    /// With at least so many bits in a word's number, the rest of a hash is never [`Self::UNUSED`].
    const MIN_BITS: u32 = 17;
    pub(super) const UNUSED: u32 = 0xffff;

    /// The memory that it takes for `filter`.
    pub fn bytes(filter: &Filter) -> usize {
        4 << Self::bits_for(filter)
    }

    fn bits_for(filter: &Filter) -> u32 {
        (filter.bits() - 4).max(Self::MIN_BITS)
    }

    pub fn new(filter: &Filter) -> Self {
        let bits = Self::bits_for(filter);
        let finer = bits + 4 - filter.bits();
        let mut words = vec![Self::UNUSED; 1 << bits];
        let span = 1usize << finer;
        let ones = !(u32::MAX >> span.min(16));
        for first in filter.buckets().map(|bucket| bucket * span) {
            for word in &mut words[first / 16..][..span.div_ceil(16)] {
                *word |= ones >> (first % 16);
            }
        }
        Self { words }
    }

    /// Begins a sample.
    pub fn reset(&mut self) {
        self.words.iter_mut().for_each(|word| *word |= Self::UNUSED);
    }

    /// How many bits of a hash are left once its word is chosen.
    #[inline]
    pub(super) fn rest_bits(&self) -> u32 {
        32 - self.words.len().ilog2()
    }

    #[inline]
    pub(super) fn passes(&self, hash: u32) -> bool {
        let shift = self.rest_bits();
        let (word, rest) = (
            self.words[(hash >> shift) as usize],
            hash & ((1 << shift) - 1),
        );
        (word << (rest >> (shift - 4)) >> 31 == 1) & (word & Self::UNUSED != rest)
    }

    /// Drops these grams from now on, or until others replace them.
    #[inline]
    pub fn remember(&mut self, grams: impl Iterator<Item = u64>) {
        let shift = self.rest_bits();
        let words = &mut self.words[..];
        for hash in grams.map(hash_bytes) {
            let word = &mut words[(hash >> shift) as usize];
            *word = *word & !Self::UNUSED | hash & ((1 << shift) - 1);
        }
    }
}
