//! A trial's figures.

use std::collections::{BTreeMap, BTreeSet};

use malcast_learn::{ClassMetrics, Metrics, wilson_interval};

use super::rounds::Schedule;
use super::subjects::Subjects;
use super::trial::{Prediction, Trial, share};
use super::{Confusion, FamilyScore, FeatureSet, Score, names, unseen};
use crate::leakage::LeakageGroups;

/// Scores a trial, and frees its probabilities.
pub(super) fn of(
    trial: &mut Trial,
    set: &FeatureSet,
    subjects: &Subjects<'_>,
    leakage: &LeakageGroups,
    schedule: &Schedule,
) -> Score {
    let labels: Vec<u32> = trial
        .predictions
        .iter()
        .map(|prediction| subjects.labels[prediction.subject])
        .collect();
    let metrics = Metrics::new(
        &labels,
        &std::mem::take(&mut trial.probabilities),
        subjects.families.len(),
    );
    let is_right = |prediction: &Prediction| prediction.is_right(subjects);
    let weighted = |figure: fn(&ClassMetrics) -> f64| {
        metrics
            .classes
            .iter()
            .map(|class| figure(class) * class.rows as f64)
            .sum::<f64>()
            / metrics.rows as f64
    };
    let fresh = trial
        .predictions
        .iter()
        .filter(|prediction| !schedule.is_repeat[prediction.subject]);
    let refusable = trial
        .predictions
        .iter()
        .filter(|prediction| prediction.is_refused.is_some());
    let tested = || trial.predictions.iter().chain(&trial.of_new_families);
    Score {
        learner: trial.learner,
        features: set.name.clone(),
        samples: metrics.rows,
        errors: metrics.errors,
        accuracy: metrics.accuracy,
        accuracy_interval: interval(
            trial
                .predictions
                .iter()
                .map(|prediction| (leakage.sets[prediction.subject], is_right(prediction))),
        ),
        accuracy_without_repeats: share(fresh, is_right).filter(|_| schedule.summary.repeats > 0),
        error_rate: metrics.errors as f64 / metrics.rows as f64,
        macro_f1: metrics.macro_f1,
        precision: weighted(|class| class.precision),
        recall: weighted(|class| class.recall),
        auc: metrics.auc,
        log_loss: metrics.log_loss,
        calibration_error: metrics.calibration_error,
        refused: share(refusable, |prediction| !prediction.is_named()),
        families: families(&metrics, subjects),
        confusion: confusion(&metrics, subjects),
        unseen: unseen::of(&trial.with_unseen, subjects),
        calibration: metrics.calibration,
        wrong_names: names::wrong_share(tested(), subjects),
        risk_coverage: names::risk_coverage(tested(), subjects),
        months: names::by_month(tested(), subjects),
    }
}

fn families(metrics: &Metrics, subjects: &Subjects<'_>) -> Vec<FamilyScore> {
    let met: BTreeSet<u32> = metrics
        .confusion
        .iter()
        .flat_map(|cell| [cell.actual, cell.guess])
        .collect();
    let score = |family: u32| {
        let class = &metrics.classes[family as usize];
        FamilyScore {
            family: subjects.family_name(family as usize),
            samples: class.rows,
            precision: class.precision,
            recall: class.recall,
            f1: class.f1,
            auc: class.roc.as_ref().map(|roc| roc.area),
            roc: class
                .roc
                .iter()
                .flat_map(|roc| roc.points.clone())
                .collect(),
        }
    };
    met.into_iter().map(score).collect()
}

fn confusion(metrics: &Metrics, subjects: &Subjects<'_>) -> Vec<Confusion> {
    let named = |cell: &malcast_learn::Confusion| Confusion {
        family: subjects.family_name(cell.actual as usize),
        guess: subjects.family_name(cell.guess as usize),
        samples: cell.rows,
    };
    metrics.confusion.iter().map(named).collect()
}

/// Wilson's interval for the share `p` that is right, from each sample's set and outcome.
///
/// Grouped samples tend to be right or wrong together. So `n` of them count as the independent ones
/// that would give the same variance: `p (1 - p) n^2 / sum over sets of (right - p * size)^2`.
/// Where all are right or all wrong, each set counts once.
fn interval(outcomes: impl Iterator<Item = (u32, bool)>) -> (f64, f64) {
    let mut sets = BTreeMap::<u32, (f64, f64)>::new();
    for (set, is_right) in outcomes {
        let (right, size) = sets.entry(set).or_default();
        *right += f64::from(u8::from(is_right));
        *size += 1.0;
    }
    let samples: f64 = sets.values().map(|(_, size)| size).sum();
    let accuracy = sets.values().map(|(right, _)| right).sum::<f64>() / samples;
    let scatter: f64 = sets
        .values()
        .map(|(right, size)| (right - accuracy * size).powi(2))
        .sum();
    let effective = if scatter > 0.0 {
        accuracy * (1.0 - accuracy) * samples.powi(2) / scatter
    } else {
        sets.len() as f64
    };
    let effective = effective.min(samples).round();
    wilson_interval((accuracy * effective).round() as usize, effective as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_do_not_narrow_the_interval() {
        // Wilson's interval for 81 of 263, as SciPy gives it.
        for copies in [1, 7] {
            let (low, high) =
                interval((0..263 * copies).map(|sample| (sample % 263, sample % 263 < 81)));
            assert!(
                (low - 0.2553).abs() < 1e-4 && (high - 0.3662).abs() < 1e-4,
                "{copies} copies: {low} to {high}"
            );
        }
    }
}
