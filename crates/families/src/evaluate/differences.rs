//! Each two results, compared on the test samples that both classified.

use rayon::prelude::*;

use super::Difference;
use super::paired_test::{LEVEL, Pair, PairedTest, holm};
use super::subjects::Subjects;
use super::trial::{Prediction, Trial};
use crate::leakage::LeakageGroups;

/// Two trials that share fewer than two sets of samples are not compared.
pub(super) fn of(
    trials: &[Trial],
    subjects: &Subjects<'_>,
    leakage: &LeakageGroups,
) -> Vec<Difference> {
    let is_right = |it: &Prediction| it.is_right(subjects);
    let compare = |(one, other): (usize, usize)| {
        let mut of_other = vec![None; subjects.len()];
        for prediction in &trials[other].predictions {
            of_other[prediction.subject] = Some(is_right(prediction));
        }
        let pair = |prediction: &Prediction| {
            Some(Pair {
                set: leakage.sets[prediction.subject],
                fold: prediction.fold as u32,
                is_right: [is_right(prediction), of_other[prediction.subject]?],
            })
        };
        let pairs = Vec::from_iter(trials[one].predictions.iter().filter_map(pair));
        let test = PairedTest::new(&pairs)?;
        let right = |side: usize| pairs.iter().filter(|pair| pair.is_right[side]).count();
        Some(Difference {
            results: [one, other],
            samples: pairs.len(),
            accuracies: [0, 1].map(|side| right(side) as f64 / pairs.len() as f64),
            difference: test.difference,
            interval: test.interval,
            p_value: test.p_value,
            adjusted_p_value: test.p_value,
            significant: false,
        })
    };
    let later = |one: usize| (one + 1..trials.len()).map(move |other| (one, other));
    let all = Vec::from_iter((0..trials.len()).flat_map(later));
    let mut differences: Vec<Difference> = all.into_par_iter().filter_map(compare).collect();
    let adjusted = holm(&Vec::from_iter(differences.iter().map(|it| it.p_value)));
    for (it, p_value) in differences.iter_mut().zip(adjusted) {
        (it.adjusted_p_value, it.significant) = (p_value, p_value < LEVEL);
    }
    differences
}
