//! Sequential patterns on bytes. Any file of some size has every few single bytes in order, so a
//! pattern's items are chosen grams, and a sample is the sequence in which those occur in it.

use std::sync::{Arc, OnceLock};

use aho_corasick::AhoCorasick;
use serde::{Deserialize, Serialize};

use super::Occurrences;
use super::token_counts::COUNTED_TOKENS;
use crate::content::HeldBytes;

/// Byte grams that serve as tokens, each numbered by its index.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct GramAlphabet {
    pub(super) grams: Vec<Vec<u8>>,
    #[serde(skip)]
    finder: OnceLock<AhoCorasick>,
}

impl GramAlphabet {
    pub(super) fn new(grams: Vec<Vec<u8>>) -> Self {
        Self {
            grams,
            finder: OnceLock::new(),
        }
    }

    /// The grams in a sample, from left to right and without overlaps, each with its offset.
    pub(crate) fn find<'a>(&'a self, held: &'a HeldBytes) -> impl Iterator<Item = (u32, u64)> {
        let build = || AhoCorasick::new(&self.grams).expect("a few short grams");
        let finder = self.finder.get_or_init(build);
        held.stretches().flat_map(move |(_, offset, bytes)| {
            let found = finder.find_iter(bytes);
            found.map(move |it| {
                (
                    it.pattern().as_u32(),
                    offset.wrapping_add(it.start() as u64),
                )
            })
        })
    }
}

/// Chosen patterns of the grams of an alphabet.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct BytePatterns {
    pub(super) alphabet: Arc<GramAlphabet>,
    pub(super) patterns: Vec<Vec<u32>>,
}

impl BytePatterns {
    /// The index of each pattern that a sample has, and the offset at which it starts.
    pub(super) fn find(&self, held: &HeldBytes) -> impl Iterator<Item = (usize, Option<u64>)> {
        let mut first_offsets = vec![None; self.alphabet.grams.len()];
        let tokens = Vec::from_iter(self.alphabet.find(held).map(|(gram, offset)| {
            first_offsets[gram as usize].get_or_insert(offset);
            gram
        }));
        let occurrences = Occurrences::new(&tokens, first_offsets.len());
        let start = |(index, pattern): (usize, &Vec<u32>)| {
            let gram = tokens[occurrences.find(pattern)?];
            Some((index, first_offsets[gram as usize]))
        };
        Vec::from_iter(self.patterns.iter().enumerate().filter_map(start)).into_iter()
    }

    /// Each gram of a pattern in hex.
    pub(super) fn spell(&self, pattern: &[u32]) -> Vec<String> {
        let gram = |&gram: &u32| self.alphabet.grams.get(gram as usize);
        pattern.iter().filter_map(gram).map(hex::encode).collect()
    }

    pub(super) fn is_sound(&self) -> bool {
        let is_gram = |gram: &Vec<u8>| (1..=malcast_grams::MAX_N).contains(&gram.len());
        self.alphabet.grams.len() <= COUNTED_TOKENS && self.alphabet.grams.iter().all(is_gram)
    }
}

#[cfg(test)]
mod tests {
    use malcast_samples::Piece;

    use super::*;

    #[test]
    fn a_pattern_spans_a_gap_and_a_gram_does_not() {
        let grams = [b"open", b"read", b"exit"].map(Vec::from).into();
        let patterns = BytePatterns {
            alphabet: Arc::new(GramAlphabet::new(grams)),
            patterns: vec![vec![1, 0], vec![0, 1], vec![0, 2], vec![1, 1]],
        };
        let mut held = HeldBytes::default();
        held.push(Piece::Bytes(b"..open..ex"));
        held.push(Piece::Gap { resume: 0x100 });
        held.push(Piece::Bytes(b"it.read.read"));
        assert_eq!(
            Vec::from_iter(patterns.find(&held)),
            [(1, Some(2)), (3, Some(0x103))]
        );
    }
}
