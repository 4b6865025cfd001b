//! Finds a few byte grams by testing only every second position.
//!
//! A gram of four bytes or more has a 3-gram at its first byte and another at its second. One of
//! the two starts at an odd position, so it is enough to look for those 3-grams there.

use super::{Filter, Positions, byte_gram, hash_bytes};

const BUCKETS: usize = 1 << 16;
/// With more grams, too many positions would pass by chance.
const MOST_GRAMS: usize = BUCKETS / 32;
const BLOCK: usize = 64;

/// A byte for each bucket of 3-grams, since that is tested faster than a bit.
#[derive(Debug, Clone)]
pub struct StrideFilter(Box<[u8; BUCKETS]>);

impl StrideFilter {
    /// `None` if the grams are too short or too many for it.
    pub(crate) fn new(grams: &[&[u8]]) -> Option<Self> {
        let mut table = Box::new([0; BUCKETS]);
        for gram in grams {
            let [a, b, c, d] = *gram.first_chunk()?;
            table[bucket([a, b, c, 0])] = 1;
            table[bucket([b, c, d, 0])] = 1;
        }
        (grams.len() <= MOST_GRAMS).then_some(Self(table))
    }

    /// Writes where the tile's `n`-grams pass both this and `filter`, ascending, and counts the
    /// positions. A gram's later occurrences may be left out.
    pub(crate) fn run(
        &self,
        tile: &[u8],
        n: usize,
        filter: &Filter,
        positions: &mut Positions,
    ) -> usize {
        let test = |position: usize, positions: &mut Positions, found: usize| {
            positions[found] = position as u32;
            let hash = hash_bytes(byte_gram(tile, position, n));
            found + usize::from(filter.has(filter.bucket(hash)))
        };
        let (mut start, mut found, mut previous) = (0, 0, &[][..]);
        while let Some(grams) = tile.get(start..start + BLOCK + n - 1)
            && let Some(block) = grams.first_chunk()
        {
            // Padding repeats the block before it.
            let is_new = previous.first_chunk::<8>() != grams.first_chunk() || previous != grams;
            let mut mask = if is_new { self.mask(block) } else { 0 };
            while mask != 0 {
                let first = start + 2 * mask.trailing_zeros() as usize;
                found = test(first, positions, found);
                found = test(first + 1, positions, found);
                mask &= mask - 1;
            }
            (start, previous) = (start + BLOCK, grams);
        }
        (start..tile.len() + 1 - n).fold(found, |found, it| test(it, positions, found))
    }

    /// Bit `i` says whether a gram may start at `2 * i` or at the position after it.
    #[inline]
    fn mask(&self, block: &[u8; BLOCK + 3]) -> u32 {
        let passes = |pair: usize| {
            let bytes = block[2 * pair + 1..].first_chunk().copied();
            u32::from(self.0[bucket(bytes.unwrap_or_default())])
        };
        // Four short sums, so that no addition waits long for the one before it.
        let octet = |first: usize| (first..first + 8).rfold(0, |sum, it| 2 * sum + passes(it));
        octet(0) | octet(8) << 8 | octet(16) << 16 | octet(24) << 24
    }
}

/// The fourth byte makes no difference: the factor shifts it out.
#[inline(always)]
fn bucket(bytes: [u8; 4]) -> usize {
    (u32::from_le_bytes(bytes).wrapping_mul(0x3779_b100) >> 16) as usize
}
