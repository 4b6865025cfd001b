//! How often a sample has each common token and pair of tokens.

use std::sync::OnceLock;

use malcast_grams::BREAK;
use serde::{Deserialize, Serialize};

use super::Vocabulary;

/// Only so many of the commonest tokens are counted, alone and in pairs.
pub(super) const COUNTED_TOKENS: usize = 400;

/// The counts of the first tokens of a vocabulary, after the sample's length and variety.
pub(super) fn singles(tokens: &[u32], counted: usize) -> Vec<f32> {
    let mut counts = vec![0u32; counted + 1];
    tokens
        .iter()
        .for_each(|&token| counts[(token as usize).min(counted)] += 1);
    counts.truncate(counted);
    let length = tokens.iter().filter(|&&token| token != BREAK).count();
    let variety = counts.iter().filter(|&&count| count > 0).count();
    [length as f32, variety as f32]
        .into_iter()
        .chain(counts.into_iter().map(|count| count as f32))
        .collect()
}

pub(super) fn single_names(vocabulary: &Vocabulary) -> Vec<String> {
    let tokens = vocabulary
        .names()
        .iter()
        .take(COUNTED_TOKENS)
        .map(|name| format!("count of {name}"));
    ["length", "different tokens"]
        .map(String::from)
        .into_iter()
        .chain(tokens)
        .collect()
}

/// Chosen pairs of tokens.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Pairs {
    pub(super) pairs: Vec<[u32; 2]>,
    /// For each cell, its pair's index, or the index after the last.
    #[serde(skip)]
    indices: OnceLock<Vec<u16>>,
}

impl Pairs {
    pub(super) fn new(mut pairs: Vec<[u32; 2]>) -> Self {
        pairs.retain(|pair| pair.iter().all(|&token| (token as usize) < COUNTED_TOKENS));
        Self {
            pairs,
            indices: OnceLock::new(),
        }
    }

    pub(super) fn counts(&self, tokens: &[u32]) -> Vec<f32> {
        let indices = self.indices.get_or_init(|| {
            let mut indices = vec![self.pairs.len() as u16; (COUNTED_TOKENS + 1).pow(2)];
            self.pairs
                .iter()
                .zip(0..=u16::MAX)
                .for_each(|(pair, index)| indices[cell(pair)] = index);
            indices
        });
        let mut counts = vec![0u32; self.pairs.len() + 1];
        tokens
            .windows(2)
            .for_each(|pair| counts[usize::from(indices[cell(pair)])] += 1);
        counts[..self.pairs.len()]
            .iter()
            .map(|&count| count as f32)
            .collect()
    }
}

#[inline]
fn cell(pair: &[u32]) -> usize {
    let [first, second] = [pair[0], pair[1]].map(|token| (token as usize).min(COUNTED_TOKENS));
    first * (COUNTED_TOKENS + 1) + second
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_and_pairs_are_counted_but_not_across_a_break() {
        let tokens = [0, 1, 0, 1, BREAK, 0, 900];
        assert_eq!(singles(&tokens, 3), [6.0, 2.0, 3.0, 2.0, 0.0]);
        assert_eq!(
            Pairs::new(vec![[0, 1], [1, 0], [1, 1]]).counts(&tokens),
            [2.0, 1.0, 0.0]
        );
    }
}
