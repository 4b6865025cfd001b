//! The bytes and strings of any file or hex listing.

use malcast_samples::{Sample, Wanted};

use super::extractor::{Extractor, Numbers, Words};
use crate::reading::Reading;
use crate::{Feature, Sketch};

pub(super) struct Bytes;

impl Extractor for Bytes {
    fn version(&self) -> u32 {
        1
    }

    fn features(&self) -> &'static [Feature] {
        use Feature::*;
        &[
            Bytes,
            ByteCounts,
            Strings,
            Structure,
            Sketches,
            ByteMarkov,
            BytePatterns,
        ]
    }

    fn source(&self) -> Wanted {
        Wanted::BYTES
    }

    fn wanted_for_words(&self) -> Wanted {
        Wanted::STRINGS
    }

    fn wanted_for_numbers(&self) -> Wanted {
        Wanted::STRUCTURE
    }

    fn words<'a>(&self, sample: &'a Sample) -> Words<'a> {
        let strings = sample.strings.iter().flat_map(|strings| strings.iter());
        let trimmed = strings.map(|found| (found.text.trim_ascii(), Some(found.offset)));
        Box::new(trimmed.filter(|(text, _)| !text.is_empty()))
    }

    fn numbers<'a>(&self, sample: &'a Sample) -> Numbers<'a> {
        Box::new(sample.structure.iter().flat_map(|all| all.of_bytes()))
    }

    fn is_in(&self, reading: &Reading) -> bool {
        reading.has_bytes
    }

    /// The sketch was made as the bytes passed.
    fn sketch(&self, reading: &Reading, _: usize) -> Sketch {
        reading.byte_sketch.clone()
    }
}
