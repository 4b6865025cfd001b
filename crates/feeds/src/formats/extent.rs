//! The days on which a file has rows.

use foldhash::HashMap;

use crate::{DAY, Seconds};

/// Some rows: how many, and the first and last of their times.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub count: u64,
    pub first: Seconds,
    pub last: Seconds,
}

impl Extent {
    fn join(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            first: self.first.min(other.first),
            last: self.last.max(other.last),
        }
    }
}

/// Rows by day.
#[derive(Default)]
pub(super) struct Dates(HashMap<i64, Extent>);

impl Dates {
    pub fn add(&mut self, date: Seconds) {
        self.join(Extent {
            count: 1,
            first: date,
            last: date,
        });
    }

    fn join(&mut self, extent: Extent) {
        let day = self.0.entry(extent.first.div_euclid(DAY));
        day.and_modify(|all| *all = all.join(extent))
            .or_insert(extent);
    }

    pub fn count(&self) -> u64 {
        self.0.values().map(|day| day.count).sum()
    }

    /// Takes in the dates that lie ahead of the clock, if they are so many that the clock is wrong.
    pub fn allow_for(&mut self, future: Self) {
        if future.count() > self.count() {
            future.0.into_values().for_each(|day| self.join(day));
        }
    }

    pub fn extent(&self) -> Option<Extent> {
        self.0.values().copied().reduce(Extent::join)
    }

    /// Each run of consecutive days that have rows, in order.
    pub fn runs(&self) -> Vec<Extent> {
        let mut days: Vec<_> = self.0.iter().collect();
        days.sort_unstable_by_key(|(day, _)| **day);
        let runs = days.chunk_by(|one, next| one.0 + 1 == *next.0);
        runs.filter_map(|run| run.iter().map(|(_, day)| **day).reduce(Extent::join))
            .collect()
    }
}
