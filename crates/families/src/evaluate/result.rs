//! What an evaluation finds.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use malcast_learn::{CalibrationBin, Learner, Roc};
use serde::Serialize;

use super::Predictions;
use crate::Suspect;

/// How well some learners, on some feature sets, name samples that they have not seen.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Evaluation {
    /// How the samples were split.
    pub split: SplitSummary,
    /// One for each feature set and learner, in the order in which they were asked for.
    pub results: Vec<Score>,
    /// The index in `results` of the most accurate, of those that tested the most samples.
    pub best: usize,
    /// Samples that the best result puts firmly in another family, the clearest case first.
    pub suspects: Vec<Suspect>,
    /// One for each two results that have test samples in common, the earlier result first.
    pub differences: Vec<Difference>,
    /// It has a row for each sample and result, so it is not serialised.
    #[serde(skip)]
    pub predictions: Predictions,
}

impl Evaluation {
    /// Each tested family's accuracy under each result, the largest family first.
    pub fn accuracy_by_family(&self) -> Vec<FamilyAccuracy<'_>> {
        let mut families = BTreeMap::new();
        for (index, result) in self.results.iter().enumerate() {
            for score in result.families.iter().filter(|score| score.samples > 0) {
                let row = families
                    .entry(&score.family)
                    .or_insert_with(|| FamilyAccuracy {
                        family: &score.family,
                        samples: 0,
                        accuracies: vec![None; self.results.len()],
                    });
                row.samples = row.samples.max(score.samples);
                row.accuracies[index] = Some(score.recall);
            }
        }
        let mut families = Vec::from_iter(families.into_values());
        families.sort_by_key(|family| Reverse(family.samples));
        families
    }
}

/// The share of one family's test samples that each result guessed rightly, which is its recall.
#[derive(Debug, Clone, PartialEq)]
pub struct FamilyAccuracy<'a> {
    pub family: &'a str,
    /// The most of its samples that a result tested.
    pub samples: usize,
    /// One for each result; none where it tested no sample of the family.
    pub accuracies: Vec<Option<f64>>,
}

/// A paired test of two results' accuracy, on the test samples that both classified.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Difference {
    /// Their indexes in the evaluation's results.
    pub results: [usize; 2],
    pub samples: usize,
    /// Theirs on those samples.
    pub accuracies: [f64; 2],
    /// The first accuracy less the second.
    pub difference: f64,
    /// Its 95% interval, for this pair alone.
    pub interval: (f64, f64),
    /// Two-sided, for this pair alone.
    pub p_value: f64,
    /// Adjusted for all the evaluation's pairs, by Holm's method.
    pub adjusted_p_value: f64,
    /// Whether that is below 0.05.
    pub significant: bool,
}

impl Difference {
    /// The same with this result first, if it is one of the two.
    pub fn led_by(self, result: usize) -> Option<Self> {
        let [one, other] = self.results;
        let reversed = Self {
            results: [other, one],
            accuracies: [self.accuracies[1], self.accuracies[0]],
            difference: 0.0 - self.difference,
            interval: (-self.interval.1, -self.interval.0),
            ..self
        };
        [self, reversed]
            .into_iter()
            .find(|it| it.results[0] == result)
    }
}

/// How test samples are kept from training.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SplitMethod {
    /// Each sample is tested once, by a model of the other folds.
    Folds,
    /// The newest samples are tested by a model of the older ones.
    Time,
    /// A separate set is tested.
    TestSet,
}

/// How the samples were split, and which of them were kept together.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SplitSummary {
    pub method: SplitMethod,
    /// 1 unless the method is folds.
    pub folds: usize,
    /// Labelled samples, a separate test set's included.
    pub samples: usize,
    pub families: usize,
    /// Samples that were held out and classified.
    pub tested: usize,
    /// Samples that repeat another's content.
    pub identical: usize,
    /// Further samples that a `group` joins to another.
    pub grouped: usize,
    /// Further samples that are nearly the same as another.
    pub near_copies: usize,
    /// The sets of samples that this grouping leaves: `samples` less the three counts.
    pub independent: usize,
    /// Those of the tested samples that are grouped with a training sample. Folds have none.
    pub repeats: usize,
    /// Held-out samples of a family that their training part lacks. They are not in `tested`.
    pub of_new_families: usize,
    /// For a split in time, when the first test sample was first seen.
    pub cutoff: Option<Timestamp>,
}

/// The figures of one learner on one feature set. All but `refused` and `unseen` are of the guess.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Score {
    pub learner: Learner,
    /// The feature set's name.
    pub features: String,
    /// Test samples that were classified: those that have what the features are made from.
    pub samples: usize,
    pub errors: usize,
    pub accuracy: f64,
    /// A 95% interval, which counts samples that are grouped together as less than independent.
    pub accuracy_interval: (f64, f64),
    /// The accuracy on the samples that are grouped with no training sample, if any others are.
    pub accuracy_without_repeats: Option<f64>,
    pub error_rate: f64,
    pub macro_f1: f64,
    /// The families' figures weighted by their samples, as Weka reports them.
    pub precision: f64,
    pub recall: f64,
    pub auc: Option<f64>,
    pub log_loss: f64,
    /// The mean gap between a guess's probability and its accuracy.
    pub calibration_error: f64,
    /// The share of the samples whose verdict is `unknown`; none if the learner never says so.
    pub refused: Option<f64>,
    /// The families that have test samples or were guessed, by name.
    pub families: Vec<FamilyScore>,
    /// The cells of the confusion matrix that are not zero.
    pub confusion: Vec<Confusion>,
    /// Ten equal bins of the guess's probability, less the empty ones.
    pub calibration: Vec<CalibrationBin>,
    /// How it treats families that training lacked, if any were tested.
    pub unseen: Option<Unseen>,
    /// The share of the verdicts other than `unknown` that is wrong. This and the next two count
    /// the test samples of families that training lacked too.
    pub wrong_names: Option<f64>,
    /// The share named against the share of those that is wrong, as the margin for a name falls.
    pub risk_coverage: Vec<(f64, f64)>,
    /// The test samples that have dates, month by month.
    pub months: Vec<MonthScore>,
}

impl Score {
    /// Such as `svm on grams`.
    pub fn name(&self) -> String {
        format!("{} on {}", self.learner, self.features)
    }
}

/// The test samples that were first seen in one month.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct MonthScore {
    /// Such as `2024-03`.
    pub month: String,
    pub samples: usize,
    pub accuracy: f64,
    /// The share whose verdict is not `unknown`.
    pub named: f64,
    pub wrong_names: Option<f64>,
}

/// One family against the rest.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct FamilyScore {
    pub family: String,
    pub samples: usize,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    pub auc: Option<f64>,
    /// False and true positive rates from (0, 0) to (1, 1); empty if `auc` is none.
    pub roc: Vec<(f64, f64)>,
}

/// One cell of a confusion matrix.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Confusion {
    pub family: String,
    pub guess: String,
    pub samples: usize,
}

/// How well novelty and the verdict tell families that training lacked from the others.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Unseen {
    /// Test samples of families that training lacked.
    pub samples: usize,
    /// The chance that one of them has a higher novelty than a sample of a known family, scored
    /// by the same model: the mean over the models.
    pub auroc: f64,
    /// The share of them whose verdict is `unknown`.
    pub caught: f64,
    /// The share of the known families' test samples that the same models call `unknown`.
    pub refused: f64,
    /// Refused against caught as the threshold moves, over all models together.
    pub roc: Roc,
    pub families: Vec<UnseenFamily>,
}

/// One family that training lacked.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct UnseenFamily {
    pub family: String,
    pub samples: usize,
    /// The share of its samples whose verdict is `unknown`.
    pub caught: f64,
    /// The family that most of the others were taken for.
    pub mistaken_for: Option<String>,
}
