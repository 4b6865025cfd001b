//! Grams as integers, which sort as the grams do.

use std::hash::Hash;

use serde::{Deserialize, Serialize};

use crate::{Error, MAX_N};

/// What is counted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grams {
    /// Runs of `n` bytes.
    Bytes {
        /// The length of a gram.
        n: usize,
    },
    /// Runs of `n` tokens.
    Tokens {
        /// The length of a gram.
        n: usize,
        /// Every token is a number below this one, or [`BREAK`](crate::BREAK).
        vocabulary: u32,
    },
    /// Single 64-bit keys.
    Keys,
}

impl Grams {
    /// The bytes that a key of [`Job::finish`](crate::Job::finish) stands for.
    pub fn bytes(self, key: u128) -> Vec<u8> {
        self.items(key).map(|item| item as u8).collect()
    }

    /// The tokens that a key of [`Job::finish`](crate::Job::finish) stands for.
    pub fn tokens(self, key: u128) -> Vec<u32> {
        self.items(key).map(|item| item as u32).collect()
    }

    fn items(self, key: u128) -> impl Iterator<Item = u128> {
        let bits = self.item_bits();
        (0..self.n())
            .rev()
            .map(move |index| key >> (index * bits) & ((1 << bits) - 1))
    }

    pub(crate) fn n(self) -> usize {
        match self {
            Self::Bytes { n } | Self::Tokens { n, .. } => n,
            Self::Keys => 1,
        }
    }

    pub(crate) fn item_bits(self) -> usize {
        match self {
            Self::Bytes { .. } => 8,
            Self::Tokens { vocabulary, .. } => (vocabulary.max(2) - 1).ilog2() as usize + 1,
            Self::Keys => 64,
        }
    }

    pub(crate) fn key_bits(self) -> usize {
        self.n() * self.item_bits()
    }

    pub(crate) fn check(self) -> Result<(), Error> {
        match self {
            _ if !(1..=MAX_N).contains(&self.n()) => Err(Error::Length(self.n())),
            Self::Tokens { n, vocabulary } if self.key_bits() > 128 => Err(Error::Vocabulary {
                n,
                vocabulary,
                longest: 128 / self.item_bits(),
            }),
            _ => Ok(()),
        }
    }
}

/// An integer wide enough for the grams of a job.
pub(crate) trait Key:
    Copy + Default + Eq + Hash + Into<u128> + Send + Sync + 'static
{
    const BYTES: usize = size_of::<Self>();

    /// The low bits of `wide`.
    fn narrow(wide: u128) -> Self;
    /// Shifts `item` in at the low end, and drops what leaves `mask`.
    fn roll(self, bits: usize, item: u32, mask: Self) -> Self;
    fn read(bytes: &[u8]) -> Self;
    fn write(self, bytes: &mut [u8]);

    /// A hash whose high bits are the best. It is the same on every machine, and 0 for key 0.
    #[inline]
    fn mix(self) -> u64 {
        let wide: u128 = self.into();
        let (high, low) = ((wide >> 64) as u64, wide as u64);
        let folded = low.wrapping_add(high.wrapping_mul(0xc2b2_ae3d_27d4_eb4f));
        (folded ^ folded >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93)
    }
}

macro_rules! impl_key {
    ($($integer:ty),*) => {$(
        impl Key for $integer {
            #[inline]
            fn narrow(wide: u128) -> Self {
                wide as Self
            }

            #[inline]
            fn roll(self, bits: usize, item: u32, mask: Self) -> Self {
                (self.wrapping_shl(bits as u32) & mask) | Self::from(item)
            }

            #[inline]
            fn read(bytes: &[u8]) -> Self {
                Self::from_le_bytes(*bytes.first_chunk().expect("a whole key"))
            }

            #[inline]
            fn write(self, bytes: &mut [u8]) {
                bytes[..Self::BYTES].copy_from_slice(&self.to_le_bytes());
            }
        }
    )*};
}
impl_key!(u32, u64, u128);

/// Calls a function that is generic over [`Key`] with the narrowest key that holds the grams.
macro_rules! with_key {
    ($grams:expr, $function:ident($($argument:expr),* $(,)?)) => {
        match $grams.key_bits() {
            ..=32 => $function::<u32>($($argument),*),
            33..=64 => $function::<u64>($($argument),*),
            _ => $function::<u128>($($argument),*),
        }
    };
}
pub(crate) use with_key;
