//! The design matrix of the study's SVM: columns are scaled to the unit range, and missing values
//! are replaced by the mean.

use super::rows::TrainingRows;
use crate::bit_counts::BitCounts;
use crate::constants::Constants;
use crate::lanes::{self, Lanes};
use crate::shape::Shape;
use crate::{Matrix, stored};

/// How one column is brought into the unit range.
#[derive(Debug, Clone, Copy)]
struct ColumnRange {
    column: u32,
    low: f32,
    scale: f32,
    /// The scaled mean.
    mean: f32,
}

impl ColumnRange {
    fn apply(&self, value: f32, constants: &Constants) -> f32 {
        let limit = constants.max_scaled_value;
        let scaled = (value * self.scale - self.low * self.scale).clamp(-limit, limit);
        if value.is_finite() { scaled } else { self.mean }
    }
}

/// The ranges of the boolean columns and of the numeric ones.
#[derive(Debug, Clone)]
pub(crate) struct Scaling {
    booleans: Vec<ColumnRange>,
    numerics: Vec<ColumnRange>,
}

impl Scaling {
    fn new(matrix: &Matrix) -> Self {
        Self {
            booleans: boolean_ranges(matrix),
            numerics: numeric_ranges(matrix),
        }
    }

    pub(crate) fn to_stored(&self) -> stored::Scaling {
        let range = |range: &ColumnRange| stored::ColumnRange {
            column: range.column,
            low: range.low,
            scale: range.scale,
            mean: range.mean,
        };
        stored::Scaling {
            booleans: self.booleans.iter().map(range).collect(),
            numerics: self.numerics.iter().map(range).collect(),
        }
    }

    pub(crate) fn from_stored(scaling: stored::Scaling, shape: Shape) -> Option<Self> {
        let range = |range: stored::ColumnRange| ColumnRange {
            column: range.column,
            low: range.low,
            scale: range.scale,
            mean: range.mean,
        };
        let mut ranges = scaling.booleans.iter().chain(&scaling.numerics);
        ranges
            .all(|range| (range.column as usize) < shape.columns)
            .then(|| Self {
                booleans: scaling.booleans.into_iter().map(range).collect(),
                numerics: scaling.numerics.into_iter().map(range).collect(),
            })
    }

    /// A row in the layout of a weight vector.
    pub(crate) fn apply(&self, row: &[f32], constants: &Constants) -> Vec<Lanes> {
        let value = |range: &ColumnRange| row[range.column as usize];
        let truth = |value: f32| {
            if value.is_finite() {
                f32::from(value != 0.0)
            } else {
                value
            }
        };
        let mut scaled = lanes::pad(
            self.booleans
                .iter()
                .map(|range| range.apply(truth(value(range)), constants)),
        );
        scaled.extend(lanes::pad(
            self.numerics
                .iter()
                .map(|range| range.apply(value(range), constants)),
        ));
        scaled
    }

    /// Adds the log-odds that each column contributes along an SVM's `direction`, times `scale`.
    pub(crate) fn explain(
        &self,
        direction: &[f32],
        row: &[f32],
        scale: f32,
        constants: &Constants,
        by_column: &mut [f32],
    ) {
        let scaled = self.apply(row, constants);
        let numerics = (self.booleans.len().next_multiple_of(8)..).zip(&self.numerics);
        for (position, range) in self.booleans.iter().enumerate().chain(numerics) {
            let gap = scaled.as_flattened()[position] - range.mean;
            by_column[range.column as usize] +=
                scale * direction.get(position).unwrap_or(&0.0) * gap;
        }
    }
}

fn boolean_ranges(matrix: &Matrix) -> Vec<ColumnRange> {
    let mut counts = BitCounts::new(matrix);
    counts.recount((0..matrix.len()).map(|row| (row, 1.0)));
    let counts = counts.ones().iter().zip(counts.known());
    (matrix.boolean_columns().iter().zip(counts))
        .map(|(&column, (ones, known))| ColumnRange {
            column: column as u32,
            low: 0.0,
            scale: 1.0,
            mean: ones / known.max(1.0),
        })
        .collect()
}

fn numeric_ranges(matrix: &Matrix) -> Vec<ColumnRange> {
    let columns = matrix.numeric_columns();
    let mut summaries = vec![(f32::MAX, f32::MIN, 0.0, 0.0); columns.len()];
    for row in 0..matrix.len() {
        for ((low, high, sum, count), value) in summaries.iter_mut().zip(matrix.numbers(row)) {
            if !value.is_nan() {
                (*low, *high) = (low.min(value), high.max(value));
                *sum += f64::from(value);
                *count += 1.0;
            }
        }
    }
    let range = |(&column, (low, high, sum, count)): (&usize, (f32, f32, f64, f64))| {
        let (column, span) = (column as u32, f64::from(high) - f64::from(low));
        if span < 1e-30 {
            return ColumnRange {
                column,
                low: 0.0,
                scale: 0.0,
                mean: 0.0,
            };
        }
        let mean = ((sum / count - f64::from(low)) / span) as f32;
        ColumnRange {
            column,
            low,
            scale: span.recip() as f32,
            mean,
        }
    };
    columns.iter().zip(summaries).map(range).collect()
}

/// The training rows, ready for dot products. Booleans stay packed.
pub(crate) struct Design<'a> {
    matrix: &'a Matrix,
    pub(crate) scaling: Scaling,
    boolean_means: Vec<Lanes>,
    numbers: Vec<Lanes>,
    numbers_len: usize,
    squared_norms: Vec<f32>,
}

impl<'a> Design<'a> {
    pub(crate) fn new(matrix: &'a Matrix, constants: &Constants) -> Self {
        let scaling = Scaling::new(matrix);
        let numbers_len = scaling.numerics.len().div_ceil(8);
        let mut numbers = Vec::with_capacity(matrix.len() * numbers_len);
        for row in 0..matrix.len() {
            let values = scaling.numerics.iter().zip(matrix.numbers(row));
            numbers.extend(lanes::pad(
                values.map(|(range, value)| range.apply(value, constants)),
            ));
        }
        let mut design = Self {
            matrix,
            boolean_means: lanes::pad(scaling.booleans.iter().map(|range| range.mean)),
            scaling,
            numbers,
            numbers_len,
            squared_norms: Vec::new(),
        };
        design.squared_norms = (0..matrix.len()).map(|row| design.measure(row)).collect();
        design
    }

    fn measure(&self, row: usize) -> f32 {
        let ones: u32 = self
            .matrix
            .bits(row)
            .iter()
            .map(|byte| byte.count_ones())
            .sum();
        let square = |values: &[Lanes]| lanes::dot(values, values);
        ones as f32 + square(&self.imputed(row)) + square(self.numbers(row))
    }

    #[inline(always)]
    fn numbers(&self, row: usize) -> &[Lanes] {
        &self.numbers[row * self.numbers_len..][..self.numbers_len]
    }

    /// The means of the row's missing booleans; empty if it lacks none.
    #[inline(always)]
    fn imputed(&self, row: usize) -> Vec<Lanes> {
        let Some(gaps) = self.matrix.gaps(row) else {
            return Vec::new();
        };
        let impute = |(means, &byte): (&Lanes, &u8)| -> Lanes {
            std::array::from_fn(|lane| means[lane] * lanes::expand(byte)[lane])
        };
        self.boolean_means.iter().zip(gaps).map(impute).collect()
    }
}

impl TrainingRows for Design<'_> {
    const TOLERANCE: f32 = 0.1;
    const MAX_PASSES: usize = 300;
    const MAX_PAIRED_CLASSES: usize = 100;

    fn len(&self) -> usize {
        self.matrix.packed_len() + self.numbers_len
    }

    fn squared_norm(&self, row: usize) -> f32 {
        self.squared_norms[row]
    }

    #[inline(always)]
    fn dot(&self, weights: &[Lanes], row: usize) -> f32 {
        let (booleans, numerics) = weights.split_at(self.matrix.packed_len());
        let mut sum = lanes::dot_bits(booleans, self.matrix.bits(row));
        if self.matrix.gaps(row).is_some() {
            sum += lanes::dot(booleans, &self.imputed(row));
        }
        if self.numbers_len > 0 {
            sum += lanes::dot(numerics, self.numbers(row));
        }
        sum
    }

    #[inline(always)]
    fn add(&self, weights: &mut [Lanes], scale: f32, row: usize) {
        let (booleans, numerics) = weights.split_at_mut(self.matrix.packed_len());
        lanes::add_bits(booleans, scale, self.matrix.bits(row));
        lanes::add(booleans, scale, &self.imputed(row));
        lanes::add(numerics, scale, self.numbers(row));
    }
}
