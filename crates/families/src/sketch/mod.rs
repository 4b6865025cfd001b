//! MinHash sketches of whole samples, and finding the most alike among many.
//!
//! A sketch holds the lowest hashes of a sample's grams. Two sketches are compared over the range
//! of hashes that both cover, by cosine, each hash weighted by its rarity.

mod index;
mod search;
mod sketcher;

use serde::{Deserialize, Serialize};

pub(crate) use index::SearchLimits;
pub use index::SketchIndex;
pub use search::Match;
pub(crate) use sketcher::{Sketcher, key_hash};

/// About how many hashes the sketches of one corpus hold together.
const HASHES_PER_CORPUS: usize = 1 << 21;
const FEWEST_HASHES: usize = 128;
const MOST_HASHES: usize = 4096;

/// Every hash up to a limit of one sample's grams.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sketch {
    /// Ascending and distinct.
    hashes: Vec<u32>,
    /// Of higher hashes nothing is known.
    limit: u32,
}

impl Sketch {
    /// Whether the sample has no gram at all.
    pub fn is_empty(&self) -> bool {
        self.hashes.is_empty()
    }

    /// Its hashes, ascending.
    pub(crate) fn hashes(&self) -> &[u32] {
        &self.hashes
    }

    /// The sketch that the same sample has at a smaller size.
    pub(crate) fn shortened(&self, size: usize) -> Self {
        Self {
            hashes: self.hashes.iter().copied().take(size).collect(),
            limit: self.hashes.get(size).map_or(self.limit, |next| next - 1),
        }
    }

    /// How many of its hashes lie in the range that the other covers too.
    pub(crate) fn covered_by(&self, other: &Self) -> usize {
        self.hashes.partition_point(|&hash| hash <= other.limit)
    }

    /// The total weight of the hashes that both have; `weight` is given an index in this one's.
    pub(crate) fn shared(&self, other: &Self, weight: impl Fn(usize) -> f32) -> f32 {
        let (mut ours, mut theirs, mut shared) = (0, 0, 0.0);
        while let (Some(own), Some(hash)) = (self.hashes.get(ours), other.hashes.get(theirs)) {
            shared += weight(ours) * f32::from(own == hash);
            ours += usize::from(own <= hash);
            theirs += usize::from(hash <= own);
        }
        shared
    }

    /// How many hashes each sketch keeps in a corpus of so many samples.
    pub(crate) fn size_for(samples: usize) -> usize {
        (HASHES_PER_CORPUS / samples.max(1)).clamp(FEWEST_HASHES, MOST_HASHES)
    }
}
