//! Runs of bytes: a shared 8-gram, grown to all that its holders share around it.

use std::collections::BTreeMap;
use std::ops::Range;

use malcast_samples::Piece;
use serde::{Deserialize, Serialize};

pub(crate) const GRAM: usize = 8;
/// A run reaches at most so far before and after its 8-gram.
const REACH: usize = 124;
/// Content is looked for in so many of a sample's first bytes.
pub(crate) const MOST_HELD: usize = 64 << 20;

/// The first bytes of a sample. A *position* is an index into them.
#[derive(Default)]
pub(crate) struct HeldBytes {
    bytes: Vec<u8>,
    /// Each position at which the sample goes on after a gap, and its offset there.
    resumes: Vec<(usize, u64)>,
    beyond: u64,
}

impl HeldBytes {
    pub(crate) fn with_room(size: u64) -> Self {
        Self {
            bytes: Vec::with_capacity(size.min(MOST_HELD as u64) as usize),
            ..Self::default()
        }
    }

    pub(crate) fn push(&mut self, piece: Piece<'_>) {
        let room = MOST_HELD - self.bytes.len();
        match piece {
            Piece::Bytes(bytes) => {
                self.bytes
                    .extend_from_slice(&bytes[..room.min(bytes.len())]);
                self.beyond += bytes.len().saturating_sub(room) as u64;
            }
            Piece::Gap { resume } if room > 0 => self.resumes.push((self.bytes.len(), resume)),
            Piece::Gap { .. } => {}
        }
    }

    /// The share of the sample that is held.
    pub(super) fn share(&self) -> f32 {
        1.0 - self.beyond as f32 / (self.bytes.len() as f32 + self.beyond as f32).max(1.0)
    }

    /// The stretches without a gap, each with its position and its offset.
    pub(crate) fn stretches(&self) -> impl Iterator<Item = (usize, u64, &[u8])> {
        let pieces = (0..=self.resumes.len()).map(|piece| self.piece(piece));
        pieces.map(|(range, offset)| (range.start, offset, &self.bytes[range]))
    }

    fn piece(&self, piece: usize) -> (Range<usize>, u64) {
        let (start, offset) = piece.checked_sub(1).map_or((0, 0), |it| self.resumes[it]);
        let end = self.resumes.get(piece).map_or(self.bytes.len(), |it| it.0);
        (start..end, offset)
    }

    /// The run around the 8-gram at a position, and that 8-gram's offset.
    pub(super) fn around(&self, position: usize, reach: usize) -> (Run, u64) {
        let (piece, offset) = self.piece(self.resumes.partition_point(|it| it.0 <= position));
        let start = position.saturating_sub(reach.min(REACH)).max(piece.start);
        let end = (position + GRAM + reach.min(REACH)).min(piece.end);
        let run = Run {
            before: position - start,
            bytes: self.bytes[start..end].to_vec(),
        };
        (run, offset.wrapping_add((position - piece.start) as u64))
    }
}

/// An 8-gram with some bytes on each side.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Run {
    /// How many of the bytes come before the 8-gram.
    pub(super) before: usize,
    pub(super) bytes: Vec<u8>,
}

impl Run {
    /// Cuts it down to what another run around the same 8-gram has too.
    pub(super) fn intersect(&mut self, other: &Self) {
        let (ours, theirs) = (
            self.bytes.split_at(self.before),
            other.bytes.split_at(other.before),
        );
        let is_same = |(one, other): &(&u8, &u8)| one == other;
        let before = (ours.0.iter().rev().zip(theirs.0.iter().rev())).take_while(is_same);
        let from_gram = ours.1.iter().zip(theirs.1).take_while(is_same).count();
        let before = before.count();
        self.bytes.truncate(self.before + from_gram);
        self.bytes.drain(..self.before - before);
        self.before = before;
    }
}

/// For some keys of 8-grams, the run that all their holders share.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Runs(pub(super) BTreeMap<u64, Run>);

impl Runs {
    /// Adds a sample's runs around those of its keys that are among the ascending `wanted`.
    pub(crate) fn add(&mut self, held: &HeldBytes, mut keys: Vec<(u64, usize)>, wanted: &[u64]) {
        keys.retain(|(key, _)| wanted.binary_search(key).is_ok());
        keys.sort_unstable();
        keys.dedup_by_key(|(key, _)| *key);
        let runs = keys
            .into_iter()
            .map(|(key, at)| (key, held.around(at, REACH).0));
        self.merge(Self(runs.collect()));
    }

    /// Ascending.
    pub(crate) fn keys(&self) -> impl Iterator<Item = u64> {
        self.0.keys().copied()
    }

    pub(crate) fn holds(&self, key: u64) -> bool {
        self.0.contains_key(&key)
    }

    pub(crate) fn retain(&mut self, keeps: impl Fn(u64) -> bool) {
        self.0.retain(|&key, _| keeps(key));
    }

    pub(crate) fn merge(&mut self, other: Self) {
        for (key, run) in other.0 {
            self.0
                .entry(key)
                .and_modify(|own| own.intersect(&run))
                .or_insert(run);
        }
    }
}
