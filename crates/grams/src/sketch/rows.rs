//! The counts of a sketch: a row of buckets for each family, or one for all.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::counter::Counter;

/// How many buckets are unpacked at once.
pub(super) const STRIP: usize = 1024;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sketch {
    rows: BTreeMap<usize, Counter>,
}

impl Sketch {
    pub(super) fn add(&mut self, row: usize, counter: Counter) {
        self.rows.entry(row).or_default().merge(counter);
    }

    pub fn merge(&mut self, other: Self) {
        other
            .rows
            .into_iter()
            .for_each(|(row, counter)| self.add(row, counter));
    }

    /// Makes the sketch as small as it can be, and ready to read.
    pub fn normalise(&mut self) {
        self.rows.values_mut().for_each(Counter::normalise);
    }

    /// How many samples went into a row.
    pub(super) fn samples(&self, row: usize) -> u32 {
        self.rows.get(&row).map_or(0, |counter| counter.samples)
    }

    /// Writes a row's counts of the buckets from `start`.
    pub(super) fn unpack(&self, row: usize, start: usize, counts: &mut [u32]) {
        match self.rows.get(&row) {
            Some(counter) => counter.unpack(start, counts),
            None => counts.fill(0),
        }
    }
}
