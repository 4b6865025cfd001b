//! The instructions of native or .NET code, a disassembly or a trace.

use malcast_samples::{Sample, Tokens, Wanted};

use super::Extractor;
use crate::Feature;

pub(super) struct Opcodes;

impl Extractor for Opcodes {
    fn version(&self) -> u32 {
        1
    }

    fn features(&self) -> &'static [Feature] {
        use Feature::*;
        &[Opcodes, TokenCounts, Markov, Patterns, Sketches]
    }

    fn source(&self) -> Wanted {
        Wanted::OPCODES
    }

    fn tokens<'a>(&self, sample: &'a Sample) -> Option<&'a Tokens> {
        sample.opcodes.as_ref()
    }
}
