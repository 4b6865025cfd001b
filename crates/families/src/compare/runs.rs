//! The runs that two sequences share: each shared key, grown as far as both go on alike.

use std::ops::Range;

/// A key that the second sequence repeats is grown at so many of its places.
const CANDIDATES: usize = 16;

/// Items without a gap, which are all of a runtime or all not.
pub(super) struct Stretch<'a, T> {
    /// That of its first item, as the keys count them.
    pub(super) position: usize,
    pub(super) offset: u64,
    pub(super) items: &'a [T],
    pub(super) is_runtime: bool,
}

/// The bytes or tokens of a sample.
pub(super) struct Sequence<'a, T> {
    /// By position.
    pub(super) stretches: Vec<Stretch<'a, T>>,
    /// Each with its position, in that order.
    pub(super) keys: Vec<(u64, usize)>,
}

/// Items that both sequences have in a row.
pub(super) struct SharedRun<'a, T> {
    pub(super) items: &'a [T],
    pub(super) positions: Range<usize>,
    pub(super) offsets: [u64; 2],
    pub(super) is_runtime: bool,
}

impl<'a, T: PartialEq> Sequence<'a, T> {
    /// The keys that start at these positions.
    pub(super) fn keys_at(&self, positions: Range<usize>) -> impl Iterator<Item = u64> {
        let first = self.keys.partition_point(|it| it.1 < positions.start);
        let keys = self.keys[first..].iter();
        keys.take_while(move |it| it.1 < positions.end)
            .map(|it| it.0)
    }

    /// The runs of at least this length that the other has too. They do not overlap in this one.
    pub(super) fn shared_runs(
        &self,
        mut other: Sequence<'_, T>,
        shortest: usize,
    ) -> Vec<SharedRun<'a, T>> {
        other.keys.sort_unstable();
        let (mut runs, mut covered) = (Vec::new(), 0);
        for &(key, position) in &self.keys {
            if position < covered {
                continue;
            }
            let same = other.keys[other.keys.partition_point(|it| it.0 < key)..].iter();
            let same = same.take_while(|it| it.0 == key).take(CANDIDATES);
            let grown = same.filter_map(|it| self.grow(position, covered, &other, it.1));
            let best = grown
                .filter(|run| run.items.len() >= shortest)
                .min_by_key(|run| (usize::MAX - run.items.len(), run.is_runtime));
            if let Some(run) = best {
                covered = run.positions.end;
                runs.push(run);
            }
        }
        runs
    }

    /// The run through a position of each, which reaches back no further than `floor` in this one.
    fn grow(
        &self,
        position: usize,
        floor: usize,
        other: &Sequence<'_, T>,
        other_position: usize,
    ) -> Option<SharedRun<'a, T>> {
        let ((ours, at), (theirs, other_at)) = (self.find(position)?, other.find(other_position)?);
        let (own, others) = (ours.items.split_at(at), theirs.items.split_at(other_at));
        let is_same = |(one, other): &(&T, &T)| one == other;
        let back = own.0.iter().rev().zip(others.0.iter().rev());
        let before = back.take(position - floor).take_while(is_same).count();
        let after = own.1.iter().zip(others.1).take_while(is_same).count();
        (after > 0).then(|| SharedRun {
            items: &ours.items[at - before..at + after],
            positions: position - before..position + after,
            offsets: [
                ours.offset.wrapping_add((at - before) as u64),
                theirs.offset.wrapping_add((other_at - before) as u64),
            ],
            is_runtime: ours.is_runtime || theirs.is_runtime,
        })
    }

    /// The stretch that holds a position, and the index in it.
    fn find(&self, position: usize) -> Option<(&Stretch<'a, T>, usize)> {
        let next = self.stretches.partition_point(|it| it.position <= position);
        let stretch = &self.stretches[next.checked_sub(1)?];
        let index = position - stretch.position;
        (index < stretch.items.len()).then_some((stretch, index))
    }
}
