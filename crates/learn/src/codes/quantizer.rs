//! The map from rows of values to rows of codes.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::matrix::{Codes, TOP};
use super::scale::Scale;
use crate::Matrix;
use crate::bit_counts::BitCounts;
use crate::constants::Constants;
use crate::random::Random;
use crate::shape::Shape;
use crate::stored::{self, WIDTH};

/// How many of a column's values, other than zero, shape its scale.
const SCALE_SAMPLE: usize = 512;

/// Gives each column a lane and a scale. Columns of many levels come first, then those of two,
/// then the constant ones; within each the order is random, so a block is a random sample.
#[derive(Debug, Clone)]
pub(crate) struct Quantizer {
    lanes: Vec<(usize, Scale)>,
}

impl Quantizer {
    pub(crate) fn new(matrix: &Matrix, random: &mut Random) -> Self {
        let booleans = matrix
            .boolean_columns()
            .iter()
            .copied()
            .zip(boolean_values(matrix));
        let numerics = matrix
            .numeric_columns()
            .iter()
            .copied()
            .zip(numeric_values(matrix, random));
        let seen: Vec<_> = booleans.chain(numerics).collect();
        let mut lanes: Vec<_> = seen
            .into_par_iter()
            .map(|(column, seen)| (column, Scale::new(seen)))
            .collect();
        lanes.shuffle(random);
        lanes.sort_by_key(|(_, scale)| std::cmp::Reverse(scale.levels().min(3)));
        Self { lanes }
    }

    pub(crate) fn to_stored(&self) -> Vec<(usize, stored::Scale)> {
        let lanes = self.lanes.iter();
        lanes
            .map(|(column, scale)| (*column, scale.to_stored()))
            .collect()
    }

    pub(crate) fn from_stored(lanes: Vec<(usize, stored::Scale)>, shape: Shape) -> Option<Self> {
        let lane = |(column, scale)| {
            (column < shape.columns).then_some((column, Scale::from_stored(scale)?))
        };
        let lanes = lanes.into_iter().map(lane).collect::<Option<_>>()?;
        Some(Self { lanes })
    }

    /// The length of a row of codes.
    pub(crate) fn width(&self) -> usize {
        self.lanes.len().next_multiple_of(WIDTH)
    }

    /// Each lane's column.
    pub(crate) fn columns(&self) -> impl Iterator<Item = usize> {
        self.lanes.iter().map(|&(column, _)| column)
    }

    /// Whether many of a row's values lie far outside their columns' ranges. Its codes do not show
    /// that, since they saturate.
    pub(crate) fn is_out_of_range(&self, row: &[f32], constants: &Constants) -> bool {
        let checked = self.lanes.iter().filter_map(|(column, scale)| {
            scale.is_out_of_range(row[*column], constants.outlier_ranges)
        });
        let (far, all) = checked.fold((0, 0), |(far, all), is_far| {
            (far + usize::from(is_far), all + 1)
        });
        far > 0 && far as f64 >= constants.outlier_share * all as f64
    }

    /// A row's codes, padded with zeros to whole blocks.
    pub(crate) fn encode(&self, row: &[f32], top: u8) -> Vec<u8> {
        let mut codes: Vec<_> = self
            .lanes
            .iter()
            .map(|(column, scale)| scale.code(row[*column], top))
            .collect();
        codes.resize(self.width(), 0);
        codes
    }

    pub(crate) fn encode_all(&self, matrix: &Matrix) -> Codes {
        let width = self.width();
        let mut by_row = vec![0; matrix.len() * width];
        let rows = by_row.par_chunks_mut(width.max(1)).enumerate();
        rows.for_each(|(row, codes)| codes.copy_from_slice(&self.encode(&matrix.row(row), TOP)));
        let varying = self.lanes.partition_point(|(_, scale)| scale.levels() > 1);
        Codes::new(by_row, matrix.len(), varying)
    }
}

fn boolean_values(matrix: &Matrix) -> Vec<Vec<f32>> {
    let mut counts = BitCounts::new(matrix);
    counts.recount((0..matrix.len()).map(|row| (row, 1.0)));
    let values = |(&ones, &known): (&f32, &f32)| {
        [(ones < known).then_some(0.0), (ones > 0.0).then_some(1.0)]
            .into_iter()
            .flatten()
            .collect()
    };
    counts
        .ones()
        .iter()
        .zip(counts.known())
        .map(values)
        .collect()
}

/// For each numeric column, its extremes, its nearest to zero, and a random sample of the values
/// that are not zero.
fn numeric_values(matrix: &Matrix, random: &mut Random) -> Vec<Vec<f32>> {
    let mut rows: Vec<_> = (0..matrix.len()).collect();
    rows.shuffle(random);
    let columns = matrix.numeric_columns().len();
    let [mut lows, mut highs, mut units] =
        [f32::INFINITY, f32::NEG_INFINITY, f32::INFINITY].map(|start| vec![start; columns]);
    let mut samples = vec![Vec::new(); columns];
    let mut open: Vec<_> = (0..columns).collect();
    for row in rows {
        let numbers = matrix.numbers(row);
        // Comparisons, which skip NaN and vectorise better than `min` and `max`.
        for (((low, high), unit), &value) in lows
            .iter_mut()
            .zip(&mut highs)
            .zip(&mut units)
            .zip(&numbers)
        {
            *low = if value < *low { value } else { *low };
            *high = if value > *high { value } else { *high };
            *unit = if value != 0.0 && value.abs() < unit.abs() {
                value
            } else {
                *unit
            };
        }
        open.retain(|&slot| {
            if numbers[slot].abs() > 0.0 {
                samples[slot].push(numbers[slot]);
            }
            samples[slot].len() < SCALE_SAMPLE
        });
    }
    for (((sample, low), high), unit) in samples.iter_mut().zip(lows).zip(highs).zip(units) {
        if low <= high {
            sample.extend([low, high, unit.min(high), 0.0_f32.clamp(low, high)]);
        }
    }
    samples
}
