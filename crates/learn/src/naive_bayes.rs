//! Naive Bayes as Weka has it: Laplace's rule for booleans and classes, and for numbers a normal
//! curve over values rounded to the column's precision. A missing value is ignored.

use std::f64::consts::FRAC_1_SQRT_2;

use crate::bit_counts::BitCounts;
use crate::constants::Constants;
use crate::lanes::{self, Lanes};
use crate::shape::Shape;
use crate::{Matrix, matrix, scores, stored};

#[derive(Debug, Clone, Copy)]
struct Normal {
    mean: f64,
    deviation: f64,
    precision: f64,
}

impl Normal {
    fn fit(values: impl Iterator<Item = (f32, f32)> + Clone, precision: f64) -> Self {
        let known = values.filter(|(value, _)| !value.is_nan());
        let known = known.map(|(value, weight)| (round(value, precision), f64::from(weight)));
        let total = known
            .clone()
            .map(|(_, weight)| weight)
            .sum::<f64>()
            .max(f64::MIN_POSITIVE);
        let mean = known
            .clone()
            .map(|(value, weight)| value * weight)
            .sum::<f64>()
            / total;
        let variance = known
            .map(|(value, weight)| (value - mean).powi(2) * weight)
            .sum::<f64>()
            / total;
        Self {
            mean,
            deviation: variance.sqrt().max(precision / 6.0),
            precision,
        }
    }

    fn log_likelihood(&self, value: f32, constants: &Constants) -> f32 {
        if !value.is_finite() {
            return 0.0;
        }
        let distance = (round(value, self.precision) - self.mean).abs();
        let tail = |from: f64| libm::erfc(from / self.deviation * FRAC_1_SQRT_2) / 2.0;
        let mass = tail(distance - self.precision / 2.0) - tail(distance + self.precision / 2.0);
        mass.max(constants.min_likelihood).ln() as f32
    }
}

fn round(value: f32, precision: f64) -> f64 {
    (f64::from(value) / precision).round_ties_even() * precision
}

/// Each numeric column's precision: the mean step between its distinct values.
pub(crate) fn precisions(matrix: &Matrix) -> Vec<f64> {
    let precision = |&column: &usize| {
        let values = (0..matrix.len()).map(|row| matrix.value(row, column));
        let mut values: Vec<_> = values.filter(|value| !value.is_nan()).collect();
        values.sort_unstable_by(f32::total_cmp);
        values.dedup();
        match values[..] {
            [low, .., high] => (f64::from(high) - f64::from(low)) / (values.len() - 1) as f64,
            _ => 0.01,
        }
    };
    matrix.numeric_columns().iter().map(precision).collect()
}

/// The distribution of each column within one class.
#[derive(Debug, Clone)]
struct ClassDistribution {
    /// The log of the class's weight, and of the chance that all booleans are zero.
    base: f32,
    log_odds: Vec<Lanes>,
    log_zero: Vec<Lanes>,
    normals: Vec<Normal>,
}

impl ClassDistribution {
    fn fit(matrix: &Matrix, rows: &[usize], weights: &[f32], precisions: &[f64]) -> Self {
        let mut counts = BitCounts::new(matrix);
        counts.recount(rows.iter().map(|&row| (row, weights[row])));
        let counts = || {
            counts
                .ones()
                .iter()
                .zip(counts.known())
                .take(matrix.boolean_columns().len())
        };
        let zeros = |ones: f32, known: f32| (known - ones).max(0.0) + 1.0;
        let log_odds = lanes::pad(
            counts().map(|(&ones, &known)| lanes::ln((ones + 1.0) / zeros(ones, known))),
        );
        let log_zero = lanes::pad(
            counts().map(|(&ones, &known)| lanes::ln(zeros(ones, known) / (known + 2.0))),
        );
        let normal = |(slot, &precision): (usize, &f64)| {
            Normal::fit(
                rows.iter()
                    .map(|&row| (matrix.number(row, slot), weights[row])),
                precision,
            )
        };
        let weight: f32 = rows.iter().map(|&row| weights[row]).sum();
        let prior = if rows.is_empty() {
            f32::MIN
        } else {
            weight.ln_1p()
        };
        Self {
            base: prior + log_zero.as_flattened().iter().sum::<f32>(),
            log_odds,
            log_zero,
            normals: precisions.iter().enumerate().map(normal).collect(),
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct NaiveBayes {
    boolean_columns: Vec<usize>,
    numeric_columns: Vec<usize>,
    classes: Vec<ClassDistribution>,
}

impl NaiveBayes {
    pub(crate) fn fit(
        matrix: &Matrix,
        rows_by_class: &[Vec<usize>],
        weights: &[f32],
        precisions: &[f64],
    ) -> Self {
        let distribution =
            |rows: &Vec<usize>| ClassDistribution::fit(matrix, rows, weights, precisions);
        Self {
            boolean_columns: matrix.boolean_columns().to_vec(),
            numeric_columns: matrix.numeric_columns().to_vec(),
            classes: rows_by_class.iter().map(distribution).collect(),
        }
    }

    pub(crate) fn to_stored(&self) -> stored::NaiveBayes {
        let normal = |normal: &Normal| stored::Normal {
            mean: normal.mean,
            deviation: normal.deviation,
            precision: normal.precision,
        };
        let class = |class: &ClassDistribution| stored::ClassDistribution {
            base: class.base,
            log_odds: class.log_odds.clone(),
            log_zero: class.log_zero.clone(),
            normals: class.normals.iter().map(normal).collect(),
        };
        stored::NaiveBayes {
            boolean_columns: self.boolean_columns.clone(),
            numeric_columns: self.numeric_columns.clone(),
            classes: self.classes.iter().map(class).collect(),
        }
    }

    pub(crate) fn from_stored(bayes: stored::NaiveBayes, shape: Shape) -> Option<Self> {
        let normal = |normal: stored::Normal| Normal {
            mean: normal.mean,
            deviation: normal.deviation,
            precision: normal.precision,
        };
        let class = |class: stored::ClassDistribution| ClassDistribution {
            base: class.base,
            log_odds: class.log_odds,
            log_zero: class.log_zero,
            normals: class.normals.into_iter().map(normal).collect(),
        };
        let mut columns = bayes.boolean_columns.iter().chain(&bayes.numeric_columns);
        let is_valid =
            bayes.classes.len() == shape.classes && columns.all(|&column| column < shape.columns);
        is_valid.then(|| Self {
            boolean_columns: bayes.boolean_columns,
            numeric_columns: bayes.numeric_columns,
            classes: bayes.classes.into_iter().map(class).collect(),
        })
    }

    pub(crate) fn probabilities(&self, row: &[f32], constants: &Constants) -> Vec<f32> {
        let (bits, gaps): (Vec<_>, Vec<_>) = matrix::pack(row, &self.boolean_columns).unzip();
        let numbers: Vec<_> = self
            .numeric_columns
            .iter()
            .map(|&column| row[column])
            .collect();
        let mut scores = log_joint(&self.classes, &bits, Some(&gaps), &numbers, constants);
        scores::softmax(&mut scores, constants.softmax_range);
        scores
    }

    /// The likeliest class of a training row.
    pub(crate) fn guess(&self, matrix: &Matrix, row: usize, constants: &Constants) -> usize {
        scores::best(&log_joint(
            &self.classes,
            matrix.bits(row),
            matrix.gaps(row),
            &matrix.numbers(row),
            constants,
        ))
    }

    /// Adds the log-odds that each column contributes to `class` against `rival`, times `scale`.
    pub(crate) fn explain(
        &self,
        row: &[f32],
        [class, rival]: [usize; 2],
        scale: f32,
        constants: &Constants,
        by_column: &mut [f32],
    ) {
        for (distribution, scale) in [
            (&self.classes[class], scale),
            (&self.classes[rival], -scale),
        ] {
            let logs = distribution
                .log_zero
                .as_flattened()
                .iter()
                .zip(distribution.log_odds.as_flattened());
            for (&column, (zero, odds)) in self.boolean_columns.iter().zip(logs) {
                if row[column].is_finite() {
                    by_column[column] +=
                        scale * (zero + if row[column] == 0.0 { 0.0 } else { *odds });
                }
            }
            for (&column, normal) in self.numeric_columns.iter().zip(&distribution.normals) {
                by_column[column] += scale * normal.log_likelihood(row[column], constants);
            }
        }
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn log_joint(
    classes: &[ClassDistribution],
    bits: &[u8],
    gaps: Option<&[u8]>,
    numbers: &[f32],
    constants: &Constants,
) -> Vec<f32> {
    let mut scores = Vec::with_capacity(classes.len());
    for distribution in classes {
        let mut score = distribution.base + lanes::dot_bits(&distribution.log_odds, bits);
        if let Some(gaps) = gaps {
            score -= lanes::dot_bits(&distribution.log_zero, gaps);
        }
        for (normal, &value) in distribution.normals.iter().zip(numbers) {
            score += normal.log_likelihood(value, constants);
        }
        scores.push(score);
    }
    scores
}
