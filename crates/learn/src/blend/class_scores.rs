//! The components' scores for one class of a row, and the terms that a stacker makes of them.

use crate::constants::Constants;
use crate::neighbours::ClassNeighbour;
use crate::stored::TERMS;
use crate::{Neighbour, lanes};

/// One number for each of the [`TERMS`] inputs of a stacker.
pub(super) type Terms = [f32; TERMS];

/// The SVM's place among the terms, and among the probabilities.
pub(super) const SVM_TERM: usize = 2;

/// The components' scores for one class.
#[derive(Debug, Clone, Copy)]
pub(super) struct ClassScores {
    /// By the forest, the boosted trees and the SVM.
    pub(super) probabilities: [f32; 3],
    pub(super) distance: f32,
    pub(super) similarity: f32,
    pub(super) log_size: f32,
}

impl ClassScores {
    /// The scores of a class that no component supports.
    pub(super) const NONE: Self = Self {
        probabilities: [0.0; 3],
        distance: 1.0,
        similarity: 0.0,
        log_size: 0.0,
    };

    /// The scores of each class. A component that is absent gives every class the same.
    pub(super) fn gather(
        log_sizes: &[f32],
        learned: &[Vec<f32>],
        matches: &[ClassNeighbour],
        neighbours: &[Neighbour],
    ) -> Vec<Self> {
        let blank = |&log_size: &f32| Self {
            log_size,
            ..Self::NONE
        };
        let mut by_class: Vec<_> = log_sizes.iter().map(blank).collect();
        for (component, probabilities) in learned.iter().enumerate() {
            for (scores, &probability) in by_class.iter_mut().zip(probabilities) {
                scores.probabilities[component] = probability;
            }
        }
        by_class
            .iter_mut()
            .zip(matches)
            .for_each(|(scores, found)| scores.distance = found.distance);
        for neighbour in neighbours {
            if let Some(scores) = by_class.get_mut(neighbour.class as usize) {
                scores.similarity = scores.similarity.max(neighbour.similarity).min(1.0);
            }
        }
        by_class
    }

    /// The terms of the class's log-odds, which are higher for a likelier class.
    pub(super) fn class_terms(&self, constants: &Constants) -> Terms {
        let ([forest, boosted, svm], offsets) = (self.probabilities, constants.class_offsets);
        let logs = [
            forest + offsets[0],
            boosted + offsets[1],
            svm + offsets[2],
            (self.distance + offsets[3]).recip(),
            self.similarity + offsets[4],
            (offsets[5] - self.similarity).recip(),
        ];
        let [a, b, c, d, e, f] = logs.map(lanes::ln);
        [a, b, c, d, e, f, self.log_size]
    }

    /// The terms of the novelty, which are higher for a row that is less like the class.
    pub(super) fn novelty_terms(&self, constants: &Constants) -> Terms {
        let ([forest, boosted, svm], offsets) = (self.probabilities, constants.novelty_offsets);
        let logs = [
            offsets[0] - forest,
            offsets[1] - boosted,
            offsets[2] - svm,
            self.distance + offsets[3],
            (self.similarity + offsets[4]).recip(),
            offsets[5] - self.similarity,
            1.0,
        ];
        logs.map(lanes::ln)
    }
}
