//! The API calls of a trace or a sandbox report.

use malcast_samples::{Sample, Tokens, Wanted};

use super::Extractor;
use crate::Feature;

pub(super) struct Calls;

impl Extractor for Calls {
    fn version(&self) -> u32 {
        1
    }

    fn features(&self) -> &'static [Feature] {
        use Feature::*;
        &[Calls, TokenCounts, Markov, Patterns, Sketches]
    }

    fn source(&self) -> Wanted {
        Wanted::CALLS
    }

    fn tokens<'a>(&self, sample: &'a Sample) -> Option<&'a Tokens> {
        sample.calls.as_ref()
    }
}
