//! The lists that a query asks for, and what it takes to enter each.

use super::TopK;
use super::gain::{Gain, SCORE_PER_BIT};
use crate::Labels;
use crate::{Query, Rank, Ranked, Scope};

/// One list of the answer. `family` is an index into [`Labels::families`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct List {
    pub family: Option<usize>,
}

/// A gram reaches a score only if so many samples of the list's family hold it (of all families,
/// for an overall list), or so many of the others. Gain is convex in the counts, so it is highest
/// when one of the two is 0 (Morishita and Sese, 2000).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct MinCounts {
    pub inside: u32,
    pub outside: u32,
}

impl MinCounts {
    /// The score is out of reach.
    pub const UNREACHABLE: Self = Self {
        inside: u32::MAX,
        outside: u32::MAX,
    };

    /// The counts that meet either of the two.
    pub fn or(self, other: Self) -> Self {
        Self {
            inside: self.inside.min(other.inside),
            outside: self.outside.min(other.outside),
        }
    }
}

/// Every list of a job: one overall, or one for each family.
pub(crate) struct Lists<'a> {
    pub labels: &'a Labels,
    pub query: Query,
    pub lists: Vec<List>,
    pub(super) gain: Gain,
    entropy: u64,
}

impl<'a> Lists<'a> {
    pub fn new(labels: &'a Labels, query: Query) -> Self {
        let families = match query.scope {
            Scope::Overall => vec![None],
            _ => (0..labels.sizes.len()).map(Some).collect(),
        };
        let gain = Gain::new(labels.sizes.iter().sum());
        Self {
            labels,
            query,
            lists: families.into_iter().map(|family| List { family }).collect(),
            entropy: gain.entropy(&labels.sizes),
            gain,
        }
    }

    /// The number of samples that a list is about.
    pub fn size(&self, list: List) -> u32 {
        list.family
            .map_or(self.gain.samples(), |family| self.labels.sizes[family])
    }

    /// The highest overall gain of a gram in at most `total` samples: the entropy of its presence.
    pub fn most_gain(&self, total: u32) -> u64 {
        let gain = &self.gain;
        gain.score(0, total.min(gain.samples() / 2))
            .min(self.entropy)
    }

    pub fn needs(&self, list: List, score: u64) -> MinCounts {
        let gain = &self.gain;
        let size = self.size(list);
        let rest = gain.samples() - size;
        if self.query.scope == Scope::Markers && rest == 0 {
            return MinCounts::UNREACHABLE;
        }
        let inside = least(size, |count| match (self.query.rank, list.family) {
            (Rank::Frequency, _) => u64::from(count) >= score,
            (Rank::Gain, None) => self.most_gain(count) >= score,
            (Rank::Gain, Some(_)) => gain.against_rest(count, 0, size) >= score,
        });
        let outside = match (self.query.rank, self.query.scope) {
            (Rank::Gain, Scope::PerFamily) => {
                least(rest, |count| gain.against_rest(0, count, size) >= score)
            }
            _ => u32::MAX,
        };
        MinCounts { inside, outside }
    }

    /// The answer: the lists one after another.
    pub fn selection(&self, tops: Vec<TopK>) -> Vec<Ranked<u128>> {
        let ranked = |(list, top): (&List, TopK)| {
            let family = list.family.map(|family| self.labels.families[family]);
            top.into_sorted().into_iter().map(move |entry| Ranked {
                gram: entry.priority.key,
                family,
                samples: entry.samples,
                in_family: entry.in_family,
                gain: entry.gain as f64 / SCORE_PER_BIT,
            })
        };
        self.lists.iter().zip(tops).flat_map(ranked).collect()
    }
}

/// The least count from 1 to `most` that is `enough`, or `u32::MAX`.
fn least(most: u32, enough: impl Fn(u32) -> bool) -> u32 {
    let (mut low, mut high) = (1, most + 1);
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if enough(middle) {
            (low, middle)
        } else {
            (middle + 1, high)
        };
    }
    if low > most { u32::MAX } else { low }
}
