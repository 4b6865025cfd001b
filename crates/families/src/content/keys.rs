//! A sample's content as keys. Only the keys up to a limit are used, and that limit is the same
//! for all samples, so it is known exactly which training samples hold each of them.

use malcast_samples::Tokens;
use serde::{Deserialize, Serialize};

use super::runs::GRAM;
use crate::reading::{Reading, Request};
use crate::views::word_key;
use crate::{Feature, View};

/// Odd, so that different 8-grams keep different keys.
const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;
/// Keeps padding, the 8-gram of zeros, from having the lowest key of all.
const SALT: u64 = 0x5BD1_E995_C6A4_A793;
/// An 8-gram with more zeros than this is padding or a small number, unless it is UTF-16 text.
const MOST_ZEROS: usize = 2;
/// So many keys of all training samples are indexed, or more if that leaves each sample too few.
const KEYS_PER_CORPUS: usize = 1 << 21;
const KEYS_PER_SAMPLE: usize = 384;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum KeyKind {
    Bytes,
    /// Whole strings or imports.
    Words,
    Tokens,
}

/// Which keys are taken from a sample.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Sampling {
    pub(crate) view: View,
    pub(crate) kind: KeyKind,
    pub(crate) limit: u64,
}

impl Sampling {
    /// Each kind of key that these features take from a view, as densely as is ever useful.
    pub(crate) fn all(view: View, features: &[Feature]) -> impl Iterator<Item = Self> {
        let kinds = [
            (KeyKind::Bytes, &[Feature::Bytes][..], u64::MAX / 4),
            (
                KeyKind::Words,
                &[Feature::Strings, Feature::Imports],
                u64::MAX,
            ),
            (
                KeyKind::Tokens,
                &[Feature::Opcodes, Feature::Calls],
                u64::MAX,
            ),
        ];
        let is_used = move |it: &Feature| features.contains(it) && it.is_from(view);
        let used = kinds.into_iter().filter(move |it| it.1.iter().any(is_used));
        used.map(move |(kind, _, limit)| Self { view, kind, limit })
    }

    pub(crate) fn is_of_strings(self) -> bool {
        self.kind == KeyKind::Words && Feature::Strings.is_from(self.view)
    }

    pub(crate) fn request(self) -> Request<'static> {
        match self.kind {
            KeyKind::Words => Request::loading(self.view.extractor().wanted_for_words()),
            kind => Request {
                holds_bytes: kind == KeyKind::Bytes,
                ..Request::of(&[self.view])
            },
        }
    }

    /// Each key once, ascending.
    pub(crate) fn distinct_keys(self, reading: &Reading) -> Vec<u64> {
        let mut keys = Vec::from_iter(self.keys(reading).into_iter().map(|(key, _)| key));
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// Each key with its position among the held bytes, the words or the tokens, in that order.
    pub(crate) fn keys(self, reading: &Reading) -> Vec<(u64, usize)> {
        let mut keys = Vec::new();
        match self.kind {
            KeyKind::Bytes => {
                for (start, _, bytes) in reading.held.stretches() {
                    byte_keys(bytes, start, self.limit, &mut keys);
                }
            }
            KeyKind::Words => {
                let words = reading.words(self.view).map(|(word, _)| word_key(word));
                keys.extend(words.zip(0..).filter(|&(key, _)| key <= self.limit));
            }
            KeyKind::Tokens => {
                if let Some(tokens) = reading.tokens(self.view) {
                    token_keys(
                        tokens,
                        self.view.extractor().run_length(),
                        self.limit,
                        &mut keys,
                    );
                }
            }
        }
        keys
    }
}

#[multiversion::multiversion(targets(
    "x86_64+avx2+bmi1+avx512f+avx512dq+avx512vl",
    "x86_64+avx2+bmi1"
))]
fn byte_keys(bytes: &[u8], start: usize, limit: u64, keys: &mut Vec<(u64, usize)>) {
    const BLOCK: usize = 64;
    let gram = |bytes: &[u8], at: usize| bytes[at..].first_chunk().copied().unwrap_or_default();
    let key = |gram: [u8; GRAM]| (u64::from_le_bytes(gram) ^ SALT).wrapping_mul(SPREAD);
    let mut take = |at: usize| {
        let gram = gram(bytes, at);
        if key(gram) <= limit && is_informative(&gram) {
            keys.push((key(gram), start + at));
        }
    };
    let mut base = 0;
    while let Some(block) = bytes[base..].first_chunk::<{ BLOCK + GRAM - 1 }>() {
        // A mask in place of a branch for each byte, which could not be predicted. Every eighth
        // gram is a word of the block, so eight shifted copies hold them all.
        let mut masks = [0u64; BLOCK / GRAM];
        for shift in 0..GRAM {
            for (word, mask) in masks.iter_mut().enumerate() {
                let at = shift + GRAM * word;
                *mask |= u64::from(key(gram(block, at)) <= limit) << at;
            }
        }
        let mut mask = masks.iter().fold(0, |all, mask| all | mask);
        while mask != 0 {
            take(base + mask.trailing_zeros() as usize);
            mask &= mask - 1;
        }
        base += BLOCK;
    }
    (base..bytes.len().saturating_sub(GRAM - 1)).for_each(take);
}

fn is_informative(gram: &[u8; GRAM]) -> bool {
    let is_wide = |[letter, zero]: &[u8; 2]| letter.is_ascii_graphic() && *zero == 0;
    gram.iter().filter(|&&byte| byte == 0).count() <= MOST_ZEROS
        || gram.as_chunks().0.iter().all(is_wide)
}

/// A rolling hash, in which the oldest token is taken out again by its rotation.
fn token_keys(tokens: &Tokens, n: usize, limit: u64, keys: &mut Vec<(u64, usize)>) {
    const TURN: u32 = 7;
    let hashes = Vec::from_iter(tokens.vocabulary().iter().map(|name| word_key(name)));
    let mut start = 0;
    for run in tokens.ids().split(|&id| id == Tokens::BREAK) {
        let (mut state, hash) = (0u64, |at: usize| hashes[usize::from(run[at])]);
        for end in 0..run.len() {
            state = state.rotate_left(TURN) ^ hash(end);
            if let Some(first) = (end + 1).checked_sub(n) {
                let key = state.wrapping_mul(SPREAD);
                if key <= limit {
                    keys.push((key, start + first));
                }
                state ^= hash(first).rotate_left(TURN * (n as u32 - 1));
            }
        }
        start += run.len() + 1;
    }
}

/// The lowest keys of some samples, each with the id of a task that holds it. It is the same in
/// whatever order samples are added and merged.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct KeySample {
    /// The lowest key that was dropped.
    dropped: Option<u64>,
    entries: Vec<(u64, u32)>,
}

impl KeySample {
    /// How many entries are kept of so many training samples.
    pub(crate) fn capacity(samples: usize) -> usize {
        KEYS_PER_CORPUS.max(KEYS_PER_SAMPLE * samples)
    }

    pub(crate) fn add(
        &mut self,
        task: usize,
        reading: &Reading,
        sampling: Sampling,
        capacity: usize,
    ) {
        self.extend(
            task,
            &self.narrowed(sampling).distinct_keys(reading),
            capacity,
        );
    }

    /// Adds the distinct keys of one sample.
    pub(crate) fn extend(&mut self, task: usize, keys: &[u64], capacity: usize) {
        (self.entries).extend(keys.iter().map(|&key| (key, task as u32)));
        if self.entries.len() / 2 > capacity {
            self.trim(capacity);
        }
    }

    pub(crate) fn merge(&mut self, mut other: Self) {
        self.dropped = self.dropped.into_iter().chain(other.dropped).min();
        self.entries.append(&mut other.entries);
    }

    /// The sampling that gives these entries, and the entries.
    pub(crate) fn finish(
        mut self,
        sampling: Sampling,
        capacity: usize,
    ) -> (Sampling, Vec<(u64, u32)>) {
        self.trim(capacity);
        (self.narrowed(sampling), self.entries)
    }

    fn narrowed(&self, sampling: Sampling) -> Sampling {
        let limit = self
            .dropped
            .map_or(sampling.limit, |key| key.saturating_sub(1));
        Sampling { limit, ..sampling }
    }

    fn trim(&mut self, capacity: usize) {
        if self.entries.len() > capacity {
            let first = self.entries.select_nth_unstable(capacity).1.0;
            self.dropped = Some(self.dropped.map_or(first, |key| key.min(first)));
        }
        let dropped = self.dropped;
        self.entries
            .retain(|it| dropped.is_none_or(|key| it.0 < key));
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn the_keys_of_bytes_are_those_of_a_plain_scan() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        for length in 0..300 {
            let bytes = Vec::from_iter((0..length).map(|_| random.random_range(0..5u8)));
            let limit = u64::MAX >> (length % 4);
            let key = |gram| (u64::from_le_bytes(gram) ^ SALT).wrapping_mul(SPREAD);
            let grams = bytes.array_windows().zip(100..);
            let all = grams.filter(|it| is_informative(it.0));
            let all = all.map(|(&gram, position)| (key(gram), position));
            let mut found = Vec::new();
            byte_keys(&bytes, 100, limit, &mut found);
            assert_eq!(found, Vec::from_iter(all.filter(|it| it.0 <= limit)));
        }
    }
}
