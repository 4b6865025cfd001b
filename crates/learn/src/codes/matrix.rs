//! The codes of the training rows, by row and by block.

use rayon::prelude::*;

use crate::constants::DEFAULTS;
use crate::stored::{MISSING, WIDTH};

/// The code of a column's largest value in training. Prediction uses the model's own.
pub(crate) const TOP: u8 = DEFAULTS.top_code;

/// One row's codes for one block of columns.
pub(crate) type CodeBlock = [u8; WIDTH];

/// The mean and variance of one lane's codes, where they are not missing.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Moments {
    pub(crate) mean: f32,
    pub(crate) variance: f32,
}

/// The codes of all training rows.
pub(crate) struct Codes {
    by_row: Vec<u8>,
    /// The blocks that are not constant: by block, then by row.
    blocks: Vec<Vec<CodeBlock>>,
    moments: Vec<Moments>,
    varying: usize,
    rows: usize,
    has_gaps: bool,
}

impl Codes {
    pub(super) fn new(by_row: Vec<u8>, rows: usize, varying: usize) -> Self {
        let all_blocks = by_row.len() / rows / WIDTH;
        // Allocated on this thread, which can reuse the memory that reading a table has freed.
        let mut blocks = vec![vec![[0; WIDTH]; rows]; all_blocks];
        blocks
            .par_iter_mut()
            .enumerate()
            .for_each(|(index, block)| {
                let of_rows = by_row.as_chunks().0[index..].iter().step_by(all_blocks);
                block
                    .iter_mut()
                    .zip(of_rows)
                    .for_each(|(to, from)| *to = *from);
            });
        let moments = blocks
            .par_iter()
            .flat_map_iter(|block| moments(block))
            .collect();
        blocks.truncate(varying.div_ceil(WIDTH));
        Self {
            has_gaps: by_row.contains(&MISSING),
            by_row,
            blocks,
            moments,
            varying,
            rows,
        }
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    /// The number of leading lanes that are not constant.
    pub(crate) fn varying(&self) -> usize {
        self.varying
    }

    pub(crate) fn has_gaps(&self) -> bool {
        self.has_gaps
    }

    /// The blocks that hold those lanes.
    pub(crate) fn blocks(&self) -> &[Vec<CodeBlock>] {
        &self.blocks
    }

    /// By lane.
    pub(crate) fn moments(&self) -> &[Moments] {
        &self.moments
    }

    pub(crate) fn by_row(&self) -> &[u8] {
        &self.by_row
    }

    pub(crate) fn row(&self, row: usize) -> &[u8] {
        &self.by_row[row * self.moments.len()..][..self.moments.len()]
    }
}

/// From a few thousand of the rows.
fn moments(block: &[CodeBlock]) -> [Moments; WIDTH] {
    let [mut counts, mut sums, mut squares] = [[0_u32; WIDTH]; 3];
    for codes in block.iter().step_by(block.len().div_ceil(8192)) {
        for lane in 0..WIDTH {
            let known = u32::from(codes[lane] != MISSING);
            let code = known * u32::from(codes[lane]);
            counts[lane] += known;
            sums[lane] += code;
            squares[lane] += code * code;
        }
    }
    std::array::from_fn(|lane| {
        let count = counts[lane].max(1) as f32;
        let mean = sums[lane] as f32 / count;
        Moments {
            mean,
            variance: (squares[lane] as f32 / count - mean * mean).max(0.0),
        }
    })
}

/// Codes as the row of numbers that trees and the SVM read.
pub(crate) fn as_row(codes: &[u8]) -> Vec<f32> {
    codes
        .iter()
        .map(|&code| {
            if code == MISSING {
                f32::NAN
            } else {
                f32::from(code)
            }
        })
        .collect()
}

/// Copies these rows of a block side by side. A loop that does nothing else has many cache misses
/// under way at once, which makes it worth the copy.
#[inline(always)]
pub(crate) fn gather(
    block: &[CodeBlock],
    rows: impl Iterator<Item = u32>,
    gathered: &mut Vec<CodeBlock>,
) {
    gathered.clear();
    gathered.extend(rows.map(|row| block[row as usize]));
}
