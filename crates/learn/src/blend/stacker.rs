//! The meta-learner, which turns the components' scores into probabilities and a novelty.

use rayon::prelude::*;

use super::class_scores::{ClassScores, Terms};
use super::components::Components;
use super::fold_plan::FoldPlan;
use super::logit::{self, Observation};
use super::novelty::{NoveltyExample, NoveltyModel};
use super::priors::{CLASS_PRIOR, NOVELTY_PRIOR, narrow};
use super::top_classes::TopClasses;
use crate::constants::Constants;
use crate::{scores, stored};

/// Out-of-fold scores: of rows whose class the components knew, and of rows whose class was hidden.
#[derive(Debug, Default)]
pub(super) struct OutOfFold {
    pub(super) known: Vec<TopClasses>,
    pub(super) hidden: Vec<TopClasses>,
}

#[derive(Debug, Clone)]
pub(super) struct Stacker {
    pub(super) weights: Terms,
    pub(super) novelty: NoveltyModel,
}

impl Stacker {
    pub(super) fn fit(
        out_of_fold: &OutOfFold,
        components: Components,
        plan: &FoldPlan,
        constants: &Constants,
    ) -> Self {
        let observation = |list: &TopClasses| {
            let right = list
                .entries
                .iter()
                .position(|&(class, _)| class == plan.label(list.row))?;
            let mut choices = list.choices(constants);
            choices.swap(0, right);
            Some(Observation {
                choices,
                weight: plan.weight(list.row),
            })
        };
        let observations: Vec<_> = thinned(&out_of_fold.known)
            .filter_map(observation)
            .collect();
        let weights = logit::fit(&observations, &narrow(&CLASS_PRIOR, components));
        let examples = |lists: &[TopClasses]| -> Vec<_> {
            let example = |list: &TopClasses| NoveltyExample {
                terms: list.entries[list.decide(&weights, constants).0]
                    .1
                    .novelty_terms(constants),
                weight: plan.weight(list.row),
                is_recent: plan.is_recent(list.row),
            };
            thinned(lists).map(example).collect()
        };
        let novelty = NoveltyModel::fit(
            &examples(&out_of_fold.known),
            &examples(&out_of_fold.hidden),
            plan.rows_by_class.len(),
            &narrow(&NOVELTY_PRIOR, components),
        );
        Self { weights, novelty }
    }

    /// Each class's probability, which is zero unless it `is_candidate`.
    pub(super) fn probabilities(
        &self,
        by_class: &[ClassScores],
        is_candidate: &[bool],
        constants: &Constants,
    ) -> Vec<f32> {
        let score = |(class, class_scores): (usize, &ClassScores)| {
            if is_candidate[class] {
                logit::score(&self.weights, &class_scores.class_terms(constants))
            } else {
                f32::NEG_INFINITY
            }
        };
        let mut shares: Vec<_> = by_class.iter().enumerate().map(score).collect();
        scores::softmax(&mut shares, constants.softmax_range);
        shares
    }

    pub(super) fn to_stored(&self) -> stored::Stacker {
        stored::Stacker {
            class_weights: self.weights,
            novelty_weights: self.novelty.weights,
            cutoff: self.novelty.cutoff,
            spread: self.novelty.spread,
        }
    }

    pub(super) fn from_stored(stacker: stored::Stacker) -> Self {
        let novelty = NoveltyModel {
            weights: stacker.novelty_weights,
            cutoff: stacker.cutoff,
            spread: stacker.spread,
        };
        Self {
            weights: stacker.class_weights,
            novelty,
        }
    }
}

/// A few weights are estimated well enough from this many rows.
fn thinned(lists: &[TopClasses]) -> impl ParallelIterator<Item = &TopClasses> {
    lists
        .par_iter()
        .step_by(lists.len().div_ceil(50_000).max(1))
}
