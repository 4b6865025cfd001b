//! The best `k` of the keys offered so far.

use std::cmp::{Ordering, Reverse};

use serde::{Deserialize, Serialize};

/// What orders a list. The better is the greater: a higher score, then a smaller key.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Priority {
    pub score: u64,
    pub key: u128,
}

impl Ord for Priority {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.score.cmp(&other.score).then(other.key.cmp(&self.key))
    }
}

impl PartialOrd for Priority {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub priority: Priority,
    pub samples: u32,
    pub in_family: u32,
    pub gain: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct TopK {
    k: usize,
    /// A priority that `k` keys are known to reach, here or elsewhere.
    floor: Option<Priority>,
    entries: Vec<Entry>,
}

impl TopK {
    pub fn new(k: usize, floor: Option<Priority>) -> Self {
        Self {
            k,
            floor,
            entries: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn floor(&self) -> Option<Priority> {
        self.floor
    }

    /// The least score that can still enter.
    pub fn least_score(&self) -> u64 {
        self.floor.map_or(0, |floor| floor.score)
    }

    #[inline]
    pub fn offer(&mut self, entry: Entry) {
        if Some(entry.priority) >= self.floor {
            self.entries.push(entry);
            if self.entries.len() > self.k.saturating_add(self.k / 2) {
                self.trim();
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        other
            .entries
            .into_iter()
            .for_each(|entry| self.offer(entry));
    }

    /// Keeps the best `k`, and raises the floor to the last of them.
    pub fn trim(&mut self) {
        if (1..=self.entries.len()).contains(&self.k) {
            let (_, last, _) = self
                .entries
                .select_nth_unstable_by_key(self.k - 1, |entry| Reverse(entry.priority));
            self.floor = self.floor.max(Some(last.priority));
        }
        self.entries.truncate(self.k);
    }

    pub fn into_sorted(mut self) -> Vec<Entry> {
        self.trim();
        self.entries
            .sort_unstable_by_key(|entry| Reverse(entry.priority));
        self.entries
    }
}
