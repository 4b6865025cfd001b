//! The imports and structure of an executable or a disassembly.

use malcast_samples::{Sample, Wanted};

use super::extractor::{Extractor, Numbers, Words};
use crate::{Content, Feature};

pub(super) struct Headers;

impl Extractor for Headers {
    fn version(&self) -> u32 {
        1
    }

    fn features(&self) -> &'static [Feature] {
        &[Feature::Imports, Feature::Structure, Feature::Sketches]
    }

    fn source(&self) -> Wanted {
        Wanted::IMPORTS
    }

    fn wanted(&self) -> Wanted {
        Wanted::IMPORTS | Wanted::STRUCTURE
    }

    fn words<'a>(&self, sample: &'a Sample) -> Words<'a> {
        let names = sample.imports.iter().flat_map(|imports| imports.names());
        Box::new(names.map(|name| (name, None)))
    }

    fn numbers<'a>(&self, sample: &'a Sample) -> Numbers<'a> {
        let parsed = sample.structure.iter().filter(|_| sample.imports.is_some());
        Box::new(parsed.flat_map(|all| all.of_headers()))
    }

    fn is_summary(&self) -> bool {
        true
    }

    fn word_content(&self, word: String) -> Content {
        Content::Import(word)
    }
}
