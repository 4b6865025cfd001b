//! A list of numbers in which zeros take hardly any room.

use std::fmt;
use std::ops::Index;

const BLOCK: usize = u32::BITS as usize;

/// The numbers of a row or a column. A zero takes two bits, and any number is found in constant time.
#[derive(Clone, Default, PartialEq)]
pub struct Values {
    len: usize,
    blocks: Vec<Block>,
    non_zero: Vec<f32>,
}

#[derive(Clone, Copy, PartialEq)]
struct Block {
    /// A bit for each of its numbers that is not zero.
    mask: u32,
    /// The index of the first of them among all that are not zero.
    start: u32,
}

impl Values {
    /// An empty list with room for `len` numbers, of which so many are not zero.
    pub fn with_capacity(len: usize, non_zero: usize) -> Self {
        Self {
            len: 0,
            blocks: Vec::with_capacity(len.div_ceil(BLOCK)),
            non_zero: Vec::with_capacity(non_zero),
        }
    }

    /// How many numbers there are, zeros included.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no numbers.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Adds a number at the end.
    #[inline]
    pub fn push(&mut self, value: f32) {
        self.set_last(self.len, value);
    }

    /// Makes `value` the last number, at `index`. Zeros fill any gap before it.
    ///
    /// # Panics
    /// If there is a number after `index` already.
    #[inline]
    pub fn set_last(&mut self, index: usize, value: f32) {
        assert!(index + 1 >= self.len, "numbers are set in order");
        self.pad(index + 1);
        let (mask, bit) = (&mut self.blocks[index / BLOCK].mask, 1 << (index % BLOCK));
        if *mask & bit != 0 {
            *mask ^= bit;
            self.non_zero.pop();
        }
        if value.to_bits() != 0 {
            *mask |= bit;
            self.non_zero.push(value);
        }
    }

    /// Adds zeros until there are at least `len` numbers.
    #[inline]
    pub fn pad(&mut self, len: usize) {
        self.len = self.len.max(len);
        if self.len > self.blocks.len() * BLOCK {
            let start = u32::try_from(self.non_zero.len()).expect("fewer than 2^32 numbers");
            self.blocks
                .resize(self.len.div_ceil(BLOCK), Block { mask: 0, start });
        }
    }

    /// Gives back the room that was kept for more numbers.
    pub fn shrink_to_fit(&mut self) {
        self.blocks.shrink_to_fit();
        self.non_zero.shrink_to_fit();
    }

    /// All the numbers.
    pub fn to_vec(&self) -> Vec<f32> {
        let mut all = vec![0.0; self.len];
        for (part, block) in all.chunks_mut(BLOCK).zip(&self.blocks) {
            let mut mask = block.mask;
            for &value in &self.non_zero[block.start as usize..][..mask.count_ones() as usize] {
                part[mask.trailing_zeros() as usize] = value;
                mask &= mask - 1;
            }
        }
        all
    }
}

impl Index<usize> for Values {
    type Output = f32;

    #[inline]
    fn index(&self, index: usize) -> &f32 {
        assert!(index < self.len, "an index below the length");
        let (Block { mask, start }, bit) = (self.blocks[index / BLOCK], 1 << (index % BLOCK));
        if mask & bit == 0 {
            return &0.0;
        }
        &self.non_zero[start as usize + (mask & (bit - 1)).count_ones() as usize]
    }
}

impl FromIterator<f32> for Values {
    fn from_iter<I: IntoIterator<Item = f32>>(numbers: I) -> Self {
        let mut values = Self::default();
        numbers.into_iter().for_each(|value| values.push(value));
        values.shrink_to_fit();
        values
    }
}

impl fmt::Debug for Values {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_vec().fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn values_hold_what_a_vector_would() {
        let mut random = crate::random::stream(0, 0);
        let (mut values, mut plain) = (Values::default(), vec![0.0_f32]);
        for _ in 0..2000 {
            let index = plain.len() - 1 + [0, 1, 1, 1, 1, 2, 70][random.random_range(0..7)];
            let value = [0.0, -0.0, f32::NAN, random.random()][random.random_range(0..4)];
            values.set_last(index, value);
            plain.resize(index, 0.0);
            plain.push(value);
        }
        let bits = |all: Vec<f32>| Vec::from_iter(all.into_iter().map(f32::to_bits));
        let indexed = Vec::from_iter((0..values.len()).map(|index| values[index]));
        assert_eq!(bits(values.to_vec()), bits(plain.clone()));
        assert_eq!(bits(indexed), bits(plain));
    }
}
