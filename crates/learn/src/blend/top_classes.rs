//! The out-of-fold scores of one row, cut down to its likeliest classes.

use super::class_scores::{ClassScores, Terms};
use super::components::Components;
use super::logit;
use super::priors::{CLASS_PRIOR, narrow};
use crate::constants::Constants;
use crate::{Neighbour, scores};

/// How many classes of each row are kept.
const TOP_CLASSES: usize = 12;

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
        let by_score = |left: &(f32, usize), right: &(f32, usize)| {
            right.0.total_cmp(&left.0).then(left.1.cmp(&right.1))
        };
        let others = entries.len() - TOP_CLASSES;
        let (ahead, typical, _) = order.select_nth_unstable_by(TOP_CLASSES + others / 3, by_score);
        let rest = Some((entries[typical.1].1, others));
        ahead.sort_unstable_by(by_score);
        entries = ahead[..TOP_CLASSES]
            .iter()
            .map(|&(_, index)| entries[index])
            .collect();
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
