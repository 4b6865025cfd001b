//! Runs sorted into partitions of the gram space.

use serde::{Deserialize, Serialize};

use super::runs::{HEADER, Run, runs};
use crate::key::Key;

/// A partitioning of keys into `2^bits` partitions, by the bits of their hash after the first `used`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Partitioning {
    pub used: u32,
    pub bits: u32,
}

impl Partitioning {
    pub const MAX_BITS: u32 = 8;

    pub fn partitions(self) -> usize {
        1 << self.bits
    }

    #[inline]
    fn of(self, key: impl Key) -> u8 {
        (key.mix() << self.used >> (64 - self.bits)) as u8
    }
}

/// The runs of each partition, one partition after another.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct PartitionedRuns {
    #[serde(with = "serde_bytes")]
    pub(super) bytes: Vec<u8>,
    pub(super) ends: Vec<usize>,
}

/// Where a partition is being written.
#[derive(Clone, Copy, Default)]
struct Cursor {
    next: usize,
    header: usize,
    /// One more than the number of the run that is open; 0 before the first.
    run: usize,
}

impl PartitionedRuns {
    /// A counting sort of the entries of `input`'s runs.
    pub(super) fn scatter<K: Key>(input: &[u8], partitioning: Partitioning) -> Self {
        let length = input.len();
        let input: Vec<Run<'_>> = runs(input).collect();
        let mut buckets = Vec::with_capacity(length / K::BYTES);
        for run in &input {
            run.extend_with_keys(&mut buckets, |key: K| partitioning.of(key));
        }
        let with_buckets = || {
            let mut rest = &buckets[..];
            (1..).zip(&input).map(move |(number, run)| {
                let buckets;
                (buckets, rest) = rest.split_at(run.len::<K>());
                (number, run, buckets)
            })
        };

        let mut cursors = [Cursor::default(); 1 << Partitioning::MAX_BITS];
        for (number, run, buckets) in with_buckets() {
            let stride = run.stride::<K>();
            for &bucket in buckets {
                let cursor = &mut cursors[usize::from(bucket)];
                cursor.next += stride + HEADER * usize::from(cursor.run != number);
                cursor.run = number;
            }
        }
        let mut ends = Vec::with_capacity(partitioning.partitions());
        let mut next = 0;
        for cursor in &mut cursors[..partitioning.partitions()] {
            next += std::mem::replace(
                cursor,
                Cursor {
                    next,
                    header: 0,
                    run: 0,
                },
            )
            .next;
            ends.push(next);
        }

        let mut bytes = vec![0; next];
        let close = |cursor: &Cursor, bytes: &mut [u8]| {
            if let Some(run) = input.get(cursor.run.wrapping_sub(1)) {
                let length = cursor.next - cursor.header - HEADER;
                Run::write_header(
                    run.sample,
                    run.weighted,
                    length,
                    &mut bytes[cursor.header..],
                );
            }
        };
        let output = &mut bytes[..];
        for (number, run, buckets) in with_buckets() {
            let (stride, weighted) = (run.stride::<K>(), run.weighted);
            for (entry, &bucket) in run.entries.chunks_exact(stride).zip(buckets) {
                let cursor = &mut cursors[usize::from(bucket)];
                if cursor.run != number {
                    close(cursor, output);
                    *cursor = Cursor {
                        next: cursor.next + HEADER,
                        header: cursor.next,
                        run: number,
                    };
                }
                let start = cursor.next;
                cursor.next += stride;
                K::read(entry).write(&mut output[start..]);
                if weighted {
                    u32::read(&entry[K::BYTES..]).write(&mut output[start + K::BYTES..]);
                }
            }
        }
        cursors.iter().for_each(|cursor| close(cursor, output));
        Self { bytes, ends }
    }

    /// Appends the next partition.
    pub fn push(&mut self, runs: &[u8]) {
        self.bytes.extend_from_slice(runs);
        self.ends.push(self.bytes.len());
    }

    pub(super) fn partition(&self, partition: usize) -> &[u8] {
        let start = partition
            .checked_sub(1)
            .map_or(0, |before| self.ends[before]);
        &self.bytes[start..self.ends[partition]]
    }

    pub(super) fn memory(&self) -> usize {
        self.bytes.capacity() + size_of_val(&self.ends[..])
    }
}
