//! The files, keys, mutexes, commands and functions in the summary of a sandbox report.

use malcast_samples::{Sample, Wanted};

use super::extractor::{Extractor, Words};
use crate::Feature;

pub(super) struct Summary;

impl Extractor for Summary {
    fn version(&self) -> u32 {
        1
    }

    fn features(&self) -> &'static [Feature] {
        &[Feature::Strings, Feature::Sketches]
    }

    fn source(&self) -> Wanted {
        Wanted::SUMMARY
    }

    fn words<'a>(&self, sample: &'a Sample) -> Words<'a> {
        Box::new(sample.summary.iter().flatten().map(|item| (&**item, None)))
    }
}
