//! The codes, laid out for boosting.

use rayon::prelude::*;

use crate::codes::{CodeBlock, Codes, TOP, WIDTH};

/// What all fits on one matrix share.
pub(crate) struct BoostingData<'a> {
    pub(super) codes: &'a Codes,
    /// The codes by lane, then by row.
    pub(super) lanes: Vec<Vec<u8>>,
    /// Whether each block holds nothing but 0 and `TOP`.
    pub(super) is_boolean: Vec<bool>,
}

impl<'a> BoostingData<'a> {
    pub(crate) fn new(codes: &'a Codes) -> Self {
        let blocks = codes.blocks();
        let lanes = blocks.par_iter().flat_map_iter(|block| {
            (0..WIDTH).map(|lane| block.iter().map(|codes| codes[lane % WIDTH]).collect())
        });
        let is_boolean = |block: &Vec<CodeBlock>| {
            block
                .as_flattened()
                .iter()
                .all(|&code| code == 0 || code == TOP)
        };
        Self {
            codes,
            lanes: lanes.collect(),
            is_boolean: blocks.iter().map(is_boolean).collect(),
        }
    }
}
