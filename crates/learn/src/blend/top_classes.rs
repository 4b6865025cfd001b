//! The out-of-fold scores of one row, cut down to its likeliest classes.

use std::cmp::Ordering;

use super::class_scores::{ClassScores, SVM_TERM, Terms};
use super::components::Components;
use super::effort::FULL_CLASSES;
use super::logit;
use super::priors::{CLASS_PRIOR, narrow};
use crate::constants::Constants;
use crate::{Neighbour, scores};

/// How many classes of each row are kept.
const TOP_CLASSES: usize = 12;
/// For every so many classes beyond [`FULL_CLASSES`], one more is kept for its SVM score, up to as
/// many again. The prior gives the SVM little weight, but among many classes it may get the most, and
/// a row would look right merely because its real rivals were not kept.
const CLASSES_PER_SVM_RIVAL: usize = 4;

/// The scores of one row's likeliest classes.
#[derive(Debug, Clone)]
pub(super) struct TopClasses {
    pub(super) row: usize,
    pub(super) entries: Vec<(usize, ClassScores)>,
    /// A typical one of the other classes, and how many they are.
    rest: Option<(ClassScores, usize)>,
}

impl TopClasses {
    /// The best of the candidate classes, with the class `label` if it is one of them.
    pub(super) fn new(
        row: usize,
        label: usize,
        by_class: Vec<ClassScores>,
        components: Components,
        constants: &Constants,
        is_candidate: impl Fn(usize) -> bool,
    ) -> Self {
        let excess = by_class.len().saturating_sub(FULL_CLASSES);
        let mut entries: Vec<_> = by_class
            .into_iter()
            .enumerate()
            .filter(|&(class, _)| is_candidate(class))
            .collect();
        if entries.len() <= TOP_CLASSES {
            return Self {
                row,
                entries,
                rest: None,
            };
        }
        let weights = narrow(&CLASS_PRIOR, components).means;
        let score = |&(class, class_scores): &(usize, ClassScores)| {
            if class == label {
                f32::INFINITY
            } else {
                logit::score(&weights, &class_scores.class_terms(constants))
            }
        };
        let mut order: Vec<_> = entries.iter().map(score).zip(0..).collect();
        let mut kept = take_best(&mut order, TOP_CLASSES);
        let svm_rivals = (excess / CLASSES_PER_SVM_RIVAL).min(TOP_CLASSES);
        if components.svm && (1..order.len()).contains(&svm_rivals) {
            for (score, index) in &mut order {
                *score = entries[*index].1.probabilities[SVM_TERM];
            }
            kept.extend(take_best(&mut order, svm_rivals));
        }
        let others = order.len();
        let (_, typical, _) = order.select_nth_unstable_by(others / 3, by_score);
        let rest = Some((entries[typical.1].1, others));
        entries = kept.into_iter().map(|index| entries[index]).collect();
        Self { row, entries, rest }
    }

    /// By external similarity alone: the candidates among the neighbours' classes and `label`, and
    /// the rest of the `candidates` as one.
    pub(super) fn of_neighbours(
        row: usize,
        label: usize,
        neighbours: &[Neighbour],
        candidates: usize,
        is_candidate: impl Fn(usize) -> bool,
    ) -> Self {
        let mut entries: Vec<(usize, ClassScores)> = Vec::new();
        let named = neighbours
            .iter()
            .map(|neighbour| (neighbour.class as usize, neighbour.similarity));
        for (class, similarity) in named.chain([(label, 0.0)]) {
            if is_candidate(class) && entries.iter().all(|&(listed, _)| listed != class) {
                entries.push((
                    class,
                    ClassScores {
                        similarity,
                        ..ClassScores::NONE
                    },
                ));
            }
        }
        if entries.is_empty() {
            entries.push((label, ClassScores::NONE));
        }
        let rest = candidates.saturating_sub(entries.len());
        Self {
            row,
            entries,
            rest: (rest > 0).then_some((ClassScores::NONE, rest)),
        }
    }

    pub(super) fn choices(&self, constants: &Constants) -> Vec<(Terms, f32)> {
        let rest = self
            .rest
            .map(|(class_scores, many)| (class_scores.class_terms(constants), (many as f32).ln()));
        self.entries
            .iter()
            .map(|(_, class_scores)| (class_scores.class_terms(constants), 0.0))
            .chain(rest)
            .collect()
    }

    /// The likeliest entry, and each entry's probability.
    pub(super) fn decide(&self, weights: &Terms, constants: &Constants) -> (usize, Vec<f32>) {
        let mut shares: Vec<_> = self
            .choices(constants)
            .iter()
            .map(|(terms, many)| logit::score(weights, terms) + many)
            .collect();
        scores::softmax(&mut shares, constants.softmax_range);
        shares.truncate(self.entries.len());
        (scores::best(&shares), shares)
    }
}

/// The highest score first, and the lower index among equals.
fn by_score(left: &(f32, usize), right: &(f32, usize)) -> Ordering {
    right.0.total_cmp(&left.0).then(left.1.cmp(&right.1))
}

/// Takes out the indices of the best scores, which must be fewer than all.
fn take_best(scored: &mut Vec<(f32, usize)>, count: usize) -> Vec<usize> {
    let (best, ..) = scored.select_nth_unstable_by(count, by_score);
    best.sort_unstable_by(by_score);
    scored.drain(..count).map(|(_, index)| index).collect()
}
