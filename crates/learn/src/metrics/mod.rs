//! How good predictions were.

mod calibration;
mod roc;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::calibration::CalibrationBin;
pub use self::roc::{Roc, auroc};
use crate::scores;

/// Log loss counts a smaller probability as this one.
const MIN_PROBABILITY: f64 = 1e-15;

/// The figures of one class against the rest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ClassMetrics {
    /// Rows of the class.
    pub rows: usize,
    /// The share of guesses of this class that was right; 0 if there were none.
    pub precision: f64,
    /// The share of its rows that was found; 0 if there were none.
    pub recall: f64,
    /// The harmonic mean of the two.
    pub f1: f64,
    /// None if all rows or none are of the class.
    pub roc: Option<Roc>,
}

/// One cell of the confusion matrix.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Confusion {
    /// The rows' class.
    pub actual: u32,
    /// The class guessed for them.
    pub guess: u32,
    /// How many there were.
    pub rows: usize,
}

/// The figures of a set of predictions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Metrics {
    /// The number of rows.
    pub rows: usize,
    /// Rows guessed wrongly.
    pub errors: usize,
    /// The share guessed rightly.
    pub accuracy: f64,
    /// The mean F1 of the classes that have rows.
    pub macro_f1: f64,
    /// The classes' areas under the curve, weighted by their rows, as Weka reports it.
    pub auc: Option<f64>,
    /// The mean of `-ln p` of the true class.
    pub log_loss: f64,
    /// The mean gap between a guess's probability and accuracy, over `calibration`.
    pub calibration_error: f64,
    /// Ten equal bins of the guess's probability, less the empty ones.
    pub calibration: Vec<CalibrationBin>,
    /// By class.
    pub classes: Vec<ClassMetrics>,
    /// The cells that are not zero, by actual class and then by guess.
    pub confusion: Vec<Confusion>,
}

impl Metrics {
    /// Scores each row's probabilities of the `classes` classes against its label.
    pub fn new(labels: &[u32], probabilities: &[Vec<f32>], classes: usize) -> Self {
        let rows = || {
            labels
                .iter()
                .map(|&label| label as usize)
                .zip(probabilities)
        };
        let guesses: Vec<_> = probabilities.iter().map(|row| scores::best(row)).collect();
        let confusion = confusion(labels, &guesses);
        let errors = rows()
            .zip(&guesses)
            .filter(|((label, _), guess)| label != *guess)
            .count();
        let outcomes = rows()
            .zip(&guesses)
            .map(|((label, row), &guess)| (row[guess], guess == label));
        let calibration = calibration::bins(outcomes);
        let loss =
            |(label, row): (usize, &Vec<f32>)| -f64::from(row[label]).max(MIN_PROBABILITY).ln();
        let classes: Vec<_> = (0..classes)
            .into_par_iter()
            .map(|class| ClassMetrics::new(class, labels, &guesses, probabilities))
            .collect();
        let present = || classes.iter().filter(|class| class.rows > 0);
        let weighted_area =
            |class: &ClassMetrics| Some(class.roc.as_ref()?.area * class.rows as f64);
        let area: Option<f64> = present().map(weighted_area).sum();
        Self {
            rows: labels.len(),
            errors,
            accuracy: ratio(labels.len() - errors, labels.len()),
            macro_f1: present().map(|class| class.f1).sum::<f64>()
                / present().count().max(1) as f64,
            auc: area
                .filter(|_| !labels.is_empty())
                .map(|area| area / labels.len() as f64),
            log_loss: rows().map(loss).sum::<f64>() / labels.len().max(1) as f64,
            calibration_error: calibration::error(&calibration),
            calibration,
            classes,
            confusion,
        }
    }
}

impl ClassMetrics {
    fn new(class: usize, labels: &[u32], guesses: &[usize], probabilities: &[Vec<f32>]) -> Self {
        let (mut members, mut others, mut guessed, mut right) = (Vec::new(), Vec::new(), 0, 0);
        for ((&label, &guess), row) in labels.iter().zip(guesses).zip(probabilities) {
            let is_member = label as usize == class;
            if is_member { &mut members } else { &mut others }.push(row[class]);
            guessed += usize::from(guess == class);
            right += usize::from(guess == class && is_member);
        }
        Self {
            rows: members.len(),
            precision: ratio(right, guessed),
            recall: ratio(right, members.len()),
            f1: ratio(2 * right, guessed + members.len()),
            roc: Roc::new(&members, &others),
        }
    }
}

fn confusion(labels: &[u32], guesses: &[usize]) -> Vec<Confusion> {
    let mut cells = BTreeMap::new();
    for (&actual, &guess) in labels.iter().zip(guesses) {
        *cells.entry((actual, guess as u32)).or_insert(0) += 1;
    }
    cells
        .into_iter()
        .map(|((actual, guess), rows)| Confusion {
            actual,
            guess,
            rows,
        })
        .collect()
}

fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// Wilson's 95% interval for the chance of success.
pub fn wilson_interval(successes: usize, trials: usize) -> (f64, f64) {
    const Z: f64 = 1.959_963_984_540_054;
    let (successes, trials) = (successes as f64, trials as f64);
    let spread = Z * (successes * (trials - successes) / trials.max(1.0) + Z * Z / 4.0).sqrt();
    let bound =
        |offset: f64| ((successes + Z * Z / 2.0 + offset) / (trials + Z * Z)).clamp(0.0, 1.0);
    (bound(-spread), bound(spread))
}
