//! The size of a sketch, and which samples go into it.

use serde::{Deserialize, Serialize};

use crate::Labels;
use crate::scan::Filter;
use crate::{Limits, Query, Rank, Scope};

/// With fewer samples nearly every bucket ties, and a sketch rules nothing out.
const MIN_SAMPLES: usize = 4;
/// With more families, their best grams together fill most buckets.
const MAX_ROWS: usize = 128;
/// Buckets for each byte of an average sample, so that even a packed one leaves most empty.
const BUCKETS_PER_BYTE: u64 = 4;
/// Buckets for each gram to be listed.
const BUCKETS_PER_GRAM: u64 = 64;
/// At most one sample in so many of a row is left unread.
const SKIP_ONE_IN: u32 = 4;
/// A large corpus has many common grams, however small its samples are.
const CORPUS_BYTES_PER_BUCKET: u64 = 256;
const MAX_BITS: u32 = 27;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Layout {
    /// There are `2^bits` buckets.
    pub bits: u32,
    /// Whether each family has its own row.
    pub by_family: bool,
    /// The samples that are not read but taken to hold every gram, ascending.
    skipped: Vec<usize>,
}

impl Layout {
    /// The layout for samples of these sizes, unless a sketch is unlikely to pay.
    pub fn choose(labels: &Labels, sizes: &[u64], query: &Query, limits: &Limits) -> Option<Self> {
        let samples = labels.samples().len();
        let overall = query.scope == Scope::Overall;
        let by_family =
            labels.families.len() <= MAX_ROWS && !(overall && query.rank == Rank::Frequency);
        if samples < MIN_SAMPLES || !(overall || by_family) {
            return None;
        }
        let mut layout = Self {
            bits: 0,
            by_family,
            skipped: Vec::new(),
        };
        layout.skip_largest(labels, sizes);

        let bytes: u64 = labels
            .samples()
            .filter(|&sample| layout.reads(sample))
            .map(|sample| sizes[sample])
            .sum();
        let mean = bytes / (samples - layout.skipped.len()) as u64;
        let lists = if overall {
            1
        } else {
            labels.families.len() as u64
        };
        let for_lists = (query.k as u64).saturating_mul(lists * BUCKETS_PER_GRAM);
        let least = (bytes / CORPUS_BYTES_PER_BUCKET).clamp(1 << 18, 1 << 20);
        let for_rank = match (query.rank, overall) {
            (Rank::Frequency, true) => 0,
            // A gram can have a high gain in few samples, so chance has to be rarer still.
            (Rank::Gain, true) => (mean * 32).min(1 << 22),
            // Every gram that a whole family shares survives, and others should not hide behind it.
            (_, false) => (mean * 32).min(1 << 23),
        };
        let wanted = (mean * BUCKETS_PER_BYTE)
            .max(for_lists)
            .max(for_rank)
            .clamp(least, 1 << MAX_BITS);

        let planes_of = |size: u32| 2 * (size.max(1).ilog2() as usize + 1);
        let rows = layout.row_sizes(labels);
        let largest = rows.iter().copied().max()?;
        let planes = rows.into_iter().map(planes_of).sum::<usize>()
            + planes_of(largest) * rayon::current_num_threads();
        let fitting = (limits.memory / 4 / planes)
            .saturating_mul(8)
            .max(1 << Filter::MIN_BITS);
        layout.bits = wanted.next_power_of_two().ilog2().min(fitting.ilog2());
        Some(layout)
    }

    /// The largest samples cost the most to read and fill the most buckets, so leaving a few out
    /// saves much time and loosens the bounds little.
    fn skip_largest(&mut self, labels: &Labels, sizes: &[u64]) {
        let mut samples: Vec<usize> = labels.samples().collect();
        let mean = samples.iter().map(|&sample| sizes[sample]).sum::<u64>() / samples.len() as u64;
        samples.sort_by_key(|&sample| std::cmp::Reverse(sizes[sample]));
        let mut allowed: Vec<u32> = self
            .row_sizes(labels)
            .iter()
            .map(|size| size / SKIP_ONE_IN)
            .collect();
        for sample in samples
            .into_iter()
            .take_while(|&sample| sizes[sample] > mean)
        {
            let allowed = &mut allowed[self.row(labels, sample)];
            if *allowed > 0 {
                *allowed -= 1;
                self.skipped.push(sample);
            }
        }
        self.skipped.sort_unstable();
    }

    pub fn reads(&self, sample: usize) -> bool {
        self.skipped.binary_search(&sample).is_err()
    }

    pub(super) fn row(&self, labels: &Labels, sample: usize) -> usize {
        labels.of(sample).filter(|_| self.by_family).unwrap_or(0)
    }

    /// How many samples each row stands for, read or not.
    pub(super) fn row_sizes(&self, labels: &Labels) -> Vec<u32> {
        if self.by_family {
            labels.sizes.clone()
        } else {
            vec![labels.sizes.iter().sum()]
        }
    }
}
