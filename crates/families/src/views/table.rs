//! A row of a table of features. No file gives it, and its columns are used as they are.

use malcast_samples::Wanted;

use super::Extractor;
use crate::Feature;

pub(super) struct Table;

impl Extractor for Table {
    fn version(&self) -> u32 {
        1
    }

    fn features(&self) -> &'static [Feature] {
        &[]
    }

    fn source(&self) -> Wanted {
        Wanted::empty()
    }
}
