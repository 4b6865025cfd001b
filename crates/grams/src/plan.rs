//! What one pass over the samples does.

use serde::{Deserialize, Serialize};

use crate::Labels;
use crate::key::Key;
use crate::rank::Priority;
use crate::scan::{Filter, FirstByte};
use crate::sketch::Layout;
use crate::{Grams, Query};

/// One pass of a [`Job`](crate::Job): all that a worker needs besides the samples.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Plan {
    /// Counts from 1.
    pub(crate) number: u32,
    pub(crate) grams: Grams,
    pub(crate) query: Query,
    pub(crate) labels: Labels,
    /// The gram space has `2^partition_bits` partitions.
    pub(crate) partition_bits: u32,
    pub(crate) step: Step,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Step {
    Sketch(Layout),
    Count(Count),
}

/// Counts the grams of a range that pass a filter. Grams other than of bytes always pass.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Count {
    pub filter: Filter,
    pub first_byte: FirstByte,
    /// For each list, what earlier passes have shown a gram has to beat.
    pub floors: Vec<Option<Priority>>,
}

impl Plan {
    /// The samples that this pass reads, in the best order: batches of neighbours in this list
    /// give the smallest partials.
    pub fn samples(&self) -> Vec<usize> {
        let mut samples: Vec<usize> = self
            .labels
            .samples()
            .filter(|&sample| self.reads(sample))
            .collect();
        samples.sort_by_key(|&sample| self.labels.of(sample));
        samples
    }

    /// Whether this pass reads a sample.
    pub fn reads(&self, sample: usize) -> bool {
        self.labels.of(sample).is_some()
            && match &self.step {
                Step::Sketch(layout) => layout.reads(sample),
                Step::Count(_) => true,
            }
    }

    /// What the pass does, for a progress bar.
    pub fn name(&self) -> &'static str {
        match self.step {
            Step::Sketch(_) => "Sketching grams",
            Step::Count(_) => "Counting grams",
        }
    }

    pub(crate) fn partitions(&self) -> usize {
        1 << self.partition_bits
    }

    /// Checksums are added up, which shows whether a partial holds each sample of this pass once.
    pub(crate) fn checksum(&self, sample: usize) -> u64 {
        (u64::from(self.number) << 32 | sample as u64).mix().mix()
    }

    pub(crate) fn full_checksum(&self) -> u64 {
        let read = self.labels.samples().filter(|&sample| self.reads(sample));
        read.fold(0, |sum, sample| sum.wrapping_add(self.checksum(sample)))
    }
}
