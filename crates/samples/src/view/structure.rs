//! Named numbers that describe how a sample is laid out.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::entropy::entropy;
use crate::format::executable::range_in;

/// Sizes in bytes, entropies in bits per byte, counts and flags, by name.
///
/// Names under `bytes.` come with the bytes view. The others, such as `section..text.virtual_size`,
/// come from an executable's headers or an `.asm` listing.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Structure(BTreeMap<String, f64>);

impl Structure {
    /// Every number, by name. All are finite.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, f64)> {
        self.0.iter().map(|(name, &value)| (name.as_str(), value))
    }

    /// The numbers that any bytes have.
    pub fn of_bytes(&self) -> impl Iterator<Item = (&str, f64)> {
        self.iter().filter(|(name, _)| name.starts_with("bytes."))
    }

    /// The numbers that come from an executable's headers or an `.asm` listing.
    pub fn of_headers(&self) -> impl Iterator<Item = (&str, f64)> {
        self.iter().filter(|(name, _)| !name.starts_with("bytes."))
    }

    /// The number of this name.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.get(name).copied()
    }

    pub(crate) fn set(&mut self, name: impl Into<String>, value: f64) {
        self.0.insert(name.into(), value);
    }

    /// Adds to a number; sections of one name count together.
    pub(crate) fn add(&mut self, name: impl Into<String>, value: f64) {
        *self.0.entry(name.into()).or_default() += value;
    }
}

/// How often each byte value occurs.
pub(crate) struct Histogram(Box<[[u64; 256]; 4]>);

impl Histogram {
    pub(crate) fn new() -> Self {
        Self(Box::new([[0; 256]; 4]))
    }

    /// Counts `file` but for what is `left_out`, and gives the entropy of each of `parts`, which
    /// are slices of it. Each byte is counted once, however the parts overlap.
    pub(crate) fn add_with_parts(
        &mut self,
        file: &[u8],
        left_out: &[Range<usize>],
        parts: &[&[u8]],
    ) -> Vec<f64> {
        let range = |part: &&[u8]| {
            let range = range_in(file, part);
            [range.start, range.end]
        };
        let ranges: Vec<[usize; 2]> = parts.iter().map(range).collect();
        let cuts: BTreeSet<usize> = ranges
            .iter()
            .flatten()
            .copied()
            .chain(left_out.iter().flat_map(|it| [it.start, it.end]))
            .chain([file.len()])
            .collect();
        let mut before = BTreeMap::new();
        let mut counted = 0;
        for cut in cuts {
            if !left_out.iter().any(|it| it.contains(&counted)) {
                self.add(&file[counted..cut]);
            }
            before.insert(cut, self.counts());
            counted = cut;
        }
        let within = |[start, end]: &[usize; 2]| {
            let (start, end) = (&before[start], &before[end]);
            entropy(&std::array::from_fn(|byte| end[byte] - start[byte]))
        };
        ranges.iter().map(within).collect()
    }

    /// Four tables in turn, so that a run of one value does not wait for one counter.
    pub(crate) fn add(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks::<8>();
        for word in words {
            if *word == [0; 8] {
                self.0[0][0] += 8;
                continue;
            }
            for (index, &byte) in word.iter().enumerate() {
                self.0[index % 4][usize::from(byte)] += 1;
            }
        }
        for &byte in rest {
            self.0[0][usize::from(byte)] += 1;
        }
    }

    fn counts(&self) -> [u64; 256] {
        std::array::from_fn(|byte| self.0.iter().map(|table| table[byte]).sum())
    }

    /// Gives `structure` the numbers that any bytes have.
    pub(crate) fn describe(&self, structure: &mut Structure) {
        let counts = self.counts();
        let total = counts.iter().sum::<u64>() as f64;
        let share = |counts: &[u64]| counts.iter().sum::<u64>() as f64 / total.max(1.0);
        structure.set("bytes.size", total);
        structure.set("bytes.entropy", entropy(&counts));
        structure.set("bytes.zero_share", share(&counts[..1]));
        structure.set("bytes.printable_share", share(&counts[0x20..0x7f]));
    }
}
