//! Out-of-fold estimates of how well a blend does.

use rayon::prelude::*;

use super::fold_plan::FoldPlan;
use super::model::Blend;
use super::quantiles::WeightedQuantiles;
use super::stacker::{OutOfFold, Stacker};
use super::top_classes::TopClasses;
use crate::constants::Constants;
use crate::{Error, scores, stored};

/// Out-of-fold estimates of how well a model does, and its likely label errors.
#[derive(Debug, Clone, PartialEq)]
pub struct Report {
    /// The share classified correctly, of the rows whose class has another group to learn from.
    pub accuracy: Option<f64>,
    /// The share of those rows that the model's own threshold refuses.
    pub refused: Option<f64>,
    /// The share of rows that it refuses when their class is hidden.
    pub caught: Option<f64>,
    /// Each component's name and its share in the decisions.
    pub weights: Vec<(String, f64)>,
    /// Rows that look mislabelled, the clearest case first. They are not saved.
    pub suspects: Vec<Suspect>,
    /// The predictions for rows whose class was known, and then hidden. They are not saved either.
    pub known: Vec<HeldOut>,
    pub hidden: Vec<HeldOut>,
}

/// The prediction for a training row by learners that were fitted without it.
#[derive(Debug, Clone, PartialEq)]
pub struct HeldOut {
    /// The row.
    pub row: usize,
    /// The likeliest classes, in no order, with their probabilities.
    pub probabilities: Vec<(u32, f32)>,
    /// As in a [`Prediction`](crate::Prediction).
    pub novelty: f32,
}

impl From<&Report> for stored::Report {
    fn from(report: &Report) -> Self {
        Self {
            accuracy: report.accuracy,
            refused: report.refused,
            caught: report.caught,
            weights: report.weights.clone(),
        }
    }
}

impl TryFrom<stored::Report> for Report {
    type Error = Error;

    /// Checks that every figure is a share.
    fn try_from(report: stored::Report) -> Result<Self, Error> {
        let stored::Report {
            accuracy,
            refused,
            caught,
            weights,
        } = report;
        let rates = [accuracy, refused, caught].into_iter().flatten();
        let mut shares = rates.chain(weights.iter().map(|&(_, share)| share));
        if !shares.all(|share| (0.0..=1.0).contains(&share)) {
            return Err(Error::Inconsistent);
        }
        Ok(Self {
            accuracy,
            refused,
            caught,
            weights,
            suspects: Vec::new(),
            known: Vec::new(),
            hidden: Vec::new(),
        })
    }
}

/// A training row that the other rows put firmly in another class.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Suspect {
    /// The row.
    pub row: usize,
    /// The class that it seems to be of.
    pub class: u32,
    /// That class's out-of-fold probability.
    pub probability: f32,
}

/// Another class needs this probability before a row is suspected.
const SUSPECT_PROBABILITY: f32 = 0.9;
/// The number of steps between the novelties that a blend keeps.
const QUANTILES: usize = 1000;

/// The out-of-fold outcome for one row.
struct Outcome {
    row: usize,
    class: usize,
    probability: f32,
    novelty: f32,
    probabilities: Vec<(u32, f32)>,
}

/// Classifies each row by the stacker of its class, and gives the blend the scale of novelties.
pub(super) fn summarise(
    blend: &mut Blend,
    trained: &OutOfFold,
    external: &OutOfFold,
    plan: &FoldPlan<'_>,
    constants: &Constants,
) -> Report {
    let (mut known, mut hidden) = (Vec::new(), Vec::new());
    for (stacker, out_of_fold, is_trained) in [
        (&blend.trained, trained, true),
        (&blend.external, external, false),
    ] {
        let Some(stacker) = stacker else { continue };
        let is_own = |list: &&TopClasses| blend.is_trained[plan.label(list.row)] == is_trained;
        known.par_extend(
            out_of_fold
                .known
                .par_iter()
                .filter(is_own)
                .map(|list| classify(stacker, list, constants)),
        );
        hidden.par_extend(
            out_of_fold
                .hidden
                .par_iter()
                .filter(is_own)
                .map(|list| classify(stacker, list, constants)),
        );
    }
    blend.novelties = quantiles(&known, plan, constants.threshold);
    let is_refused = |outcome: &Outcome| outcome.novelty > constants.threshold;
    let held_out = |outcome: Outcome| HeldOut {
        row: outcome.row,
        probabilities: outcome.probabilities,
        novelty: outcome.novelty,
    };
    Report {
        accuracy: share(&known, |outcome| outcome.class == plan.label(outcome.row)),
        refused: share(&known, is_refused),
        caught: share(&hidden, is_refused),
        weights: component_shares(blend, trained, constants),
        suspects: suspects(&known, plan, constants.threshold),
        known: known.into_iter().map(held_out).collect(),
        hidden: hidden.into_iter().map(held_out).collect(),
    }
}

fn classify(stacker: &Stacker, list: &TopClasses, constants: &Constants) -> Outcome {
    let (best, shares) = list.decide(&stacker.weights, constants);
    let (class, class_scores) = list.entries[best];
    Outcome {
        row: list.row,
        class,
        probability: shares[best],
        novelty: stacker.novelty.score(&class_scores, constants),
        probabilities: (list.entries.iter().map(|it| it.0 as u32).zip(shares)).collect(),
    }
}

fn share(outcomes: &[Outcome], counts: impl Fn(&Outcome) -> bool) -> Option<f64> {
    let counted = outcomes.iter().filter(|outcome| counts(outcome)).count();
    (!outcomes.is_empty()).then(|| counted as f64 / outcomes.len() as f64)
}

/// The higher of all known rows' quantiles and the newest rows'.
///
/// With no known rows to go by, their novelties are taken to be spread evenly over the unit range
/// that ends just above the threshold.
fn quantiles(known: &[Outcome], plan: &FoldPlan<'_>, threshold: f32) -> Vec<f32> {
    let distribution = |only_recent: bool| {
        let chosen = known
            .iter()
            .filter(|outcome| plan.is_recent(outcome.row) || !only_recent);
        WeightedQuantiles::new(
            chosen
                .map(|outcome| (outcome.novelty, plan.weight(outcome.row)))
                .collect(),
        )
    };
    let both = [distribution(false), distribution(true)];
    let quantile = |step: usize| {
        let share = step as f64 / QUANTILES as f64;
        let higher = both
            .iter()
            .filter_map(|distribution| distribution.quantile(share))
            .reduce(f32::max);
        higher.unwrap_or(threshold + share as f32 - 0.9)
    };
    (0..=QUANTILES).map(quantile).collect()
}

fn suspects(known: &[Outcome], plan: &FoldPlan<'_>, threshold: f32) -> Vec<Suspect> {
    let mut suspects: Vec<_> = (known.iter())
        .filter(|outcome| outcome.class != plan.label(outcome.row))
        .filter(|outcome| {
            outcome.probability >= SUSPECT_PROBABILITY && outcome.novelty <= threshold
        })
        .map(|outcome| Suspect {
            row: outcome.row,
            class: outcome.class as u32,
            probability: outcome.probability,
        })
        .collect();
    suspects.sort_by(|left, right| {
        right
            .probability
            .total_cmp(&left.probability)
            .then(left.row.cmp(&right.row))
    });
    suspects
}

/// Each component's part in the lead of the guess over the runner-up.
fn component_shares(
    blend: &Blend,
    trained: &OutOfFold,
    constants: &Constants,
) -> Vec<(String, f64)> {
    const NAMES: [&str; 5] = [
        "extra trees",
        "boosted trees",
        "SVM",
        "nearest rows",
        "nearest sketches",
    ];
    let mut leads = [0.0; NAMES.len()];
    let Some(stacker) = &blend.trained else {
        return vec![(NAMES[4].to_owned(), 1.0)];
    };
    for list in trained
        .known
        .iter()
        .step_by(trained.known.len().div_ceil(1000).max(1))
    {
        let (best, shares) = list.decide(&stacker.weights, constants);
        let [best, rival] = [best, scores::best_rival(&shares, best)]
            .map(|entry| list.entries[entry].1.class_terms(constants));
        for (term, component) in [0, 1, 2, 3, 4, 4].into_iter().enumerate() {
            leads[component] += f64::from(stacker.weights[term] * (best[term] - rival[term]).abs());
        }
    }
    let total: f64 = leads.iter().sum();
    let used = NAMES.iter().zip(leads).filter(|&(_, lead)| lead > 0.0);
    used.map(|(&name, lead)| (name.to_owned(), lead / total))
        .collect()
}
