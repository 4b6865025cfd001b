//! The novelty score and its threshold, from rows of known classes and of hidden ones.

use super::class_scores::{ClassScores, SVM_TERM, Terms};
use super::effort::FULL_CLASSES;
use super::logit::{self, Observation, Prior};
use super::quantiles::WeightedQuantiles;
use crate::constants::Constants;
use crate::stored::TERMS;

/// The share of known rows that is refused when data is ample.
const AMPLE_REFUSAL: f64 = 0.02;
/// The share more that may be refused when it is scarce, in order to detect unknown classes.
const SCARCE_REFUSAL: f64 = 0.2;
/// The number of groups over which that allowance falls by a factor of e.
const SCARCITY_SCALE: f64 = 300.0;
/// The share of the rows of hidden classes that the allowance aims to detect.
const DETECTION_RATE: f64 = 0.97;

/// A few hidden classes say little of all others, so their rows count as no more than this many,
/// or as this many for each class.
const MAX_HIDDEN_WEIGHT: f32 = 50.0;
const HIDDEN_WEIGHT_PER_CLASS: f32 = 0.5;

/// The novelty terms of one row's out-of-fold guess.
#[derive(Debug, Clone, Copy)]
pub(super) struct NoveltyExample {
    pub(super) terms: Terms,
    pub(super) weight: f32,
    /// Whether it is among the newest rows.
    pub(super) is_recent: bool,
}

/// An open-set score that rises by one from a typical row of a known class to one of a hidden class.
#[derive(Debug, Clone)]
pub(super) struct NoveltyModel {
    pub(super) weights: Terms,
    pub(super) cutoff: f32,
    pub(super) spread: f32,
}

impl NoveltyModel {
    pub(super) fn fit(
        known: &[NoveltyExample],
        hidden: &[NoveltyExample],
        classes: usize,
        prior: &Prior,
    ) -> Self {
        let weights = fit_weights(known, hidden, classes, prior);
        let quantiles = |examples: &[NoveltyExample], only_recent: bool| {
            let chosen = examples
                .iter()
                .filter(|example| example.is_recent || !only_recent);
            WeightedQuantiles::new(
                chosen
                    .map(|example| (logit::score(&weights, &example.terms), example.weight))
                    .collect(),
            )
        };
        let (recent, known, hidden) = (
            quantiles(known, true),
            quantiles(known, false),
            quantiles(hidden, false),
        );
        // Drift can only raise the cutoff: the newest rows score too low if they are of few,
        // uniform classes.
        let cutoff = cutoff(&known, &hidden).max(if recent.total() > 0.0 {
            cutoff(&recent, &hidden)
        } else {
            f32::MIN
        });
        let medians = known.quantile(0.5).zip(hidden.quantile(0.5));
        let spread = medians
            .map_or(0.0, |(known, hidden)| hidden - known)
            .max(2.0);
        Self {
            weights,
            cutoff,
            spread,
        }
    }

    pub(super) fn score(&self, scores: &ClassScores, constants: &Constants) -> f32 {
        let sum = logit::score(&self.weights, &scores.novelty_terms(constants));
        constants.threshold + (sum - self.cutoff) / self.spread
    }
}

/// Logistic regression of hidden against known, the two weighing the same in all. The last term
/// serves as the intercept.
fn fit_weights(
    known: &[NoveltyExample],
    hidden: &[NoveltyExample],
    classes: usize,
    prior: &Prior,
) -> Terms {
    let total =
        |examples: &[NoveltyExample]| examples.iter().map(|example| example.weight).sum::<f32>();
    let most = MAX_HIDDEN_WEIGHT.max(HIDDEN_WEIGHT_PER_CLASS * classes as f32);
    let side = total(known).min(total(hidden)).min(most);
    let mut observations = Vec::new();
    for (examples, sign) in [(known, -1.0), (hidden, 1.0)] {
        let scale = side / total(examples);
        observations.extend(examples.iter().map(|example| {
            let mut terms = example.terms;
            terms[TERMS - 1] = 1.0;
            Observation {
                choices: vec![(terms.map(|term| sign * term), 0.0), ([0.0; TERMS], 0.0)],
                weight: example.weight * scale,
            }
        }));
    }
    let mut prior = *prior;
    prior.deviations[TERMS - 1] = 100.0;
    // Among many classes the SVM's probabilities are small, so its term needs a large weight.
    prior.deviations[SVM_TERM] *= (classes as f32 / FULL_CLASSES as f32).max(1.0).powi(2);
    logit::fit(&observations, &prior)
}

/// The score above which a row is refused.
fn cutoff(known: &WeightedQuantiles, hidden: &WeightedQuantiles) -> f32 {
    let scarcity = (-known.total() / SCARCITY_SCALE).exp();
    let detecting = hidden.quantile(1.0 - DETECTION_RATE);
    let strictest = known.quantile(1.0 - AMPLE_REFUSAL - SCARCE_REFUSAL * scarcity);
    let (Some(strictest), Some(mildest)) = (strictest, known.quantile(1.0 - AMPLE_REFUSAL)) else {
        // With no known row to go by, a row has to be clearly nearer than hidden classes come.
        return detecting.unwrap_or(0.0) - (2.0 / hidden.total().max(1.0).sqrt()) as f32;
    };
    match detecting {
        // A few known rows do not show how much their classes vary, so they get part of any gap.
        Some(detecting) if detecting > mildest => {
            mildest + (detecting - mildest) * (scarcity / 3.0) as f32
        }
        Some(detecting) => detecting.max(strictest),
        None => mildest,
    }
}
