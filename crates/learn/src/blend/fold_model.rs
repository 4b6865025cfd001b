//! The trees and the SVM that are fitted to one fold, or those of several folds merged.

use crate::constants::Constants;
use crate::shape::{Shape, optional};
use crate::svm::{CodeScaling, Svm};
use crate::tree::{self, Tree};
use crate::{codes, scores, stored};

#[derive(Debug, Clone)]
pub(super) struct FoldModel {
    /// How many of the merged fits saw each class.
    pub(super) fit_counts: Vec<u8>,
    pub(super) forest: Vec<Tree>,
    /// Once merged, in the order of their classes.
    pub(super) boosted: Vec<Tree>,
    pub(super) svm: Option<(CodeScaling, Svm)>,
}

impl FoldModel {
    /// A model with no components.
    pub(super) fn empty(classes: usize) -> Self {
        Self {
            fit_counts: vec![0; classes],
            forest: Vec::new(),
            boosted: Vec::new(),
            svm: None,
        }
    }

    /// One forest of all the trees, the mean of the boosted log-odds, and the mean of the hyperplanes.
    pub(super) fn merge(models: Vec<Self>, classes: usize) -> Self {
        let (mut merged, mut scalings, mut svms) = (Self::empty(classes), None, Vec::new());
        for model in models {
            merged
                .fit_counts
                .iter_mut()
                .zip(model.fit_counts)
                .for_each(|(sum, fit_counts)| *sum += fit_counts);
            merged.forest.extend(model.forest);
            merged.boosted.extend(model.boosted);
            let (scaling, svm) = model.svm.unzip();
            scalings = scaling;
            svms.extend(svm);
        }
        merged.boosted.sort_by_key(Tree::class);
        Self {
            svm: scalings.zip(Svm::mean(svms)),
            ..merged
        }
    }

    pub(super) fn to_stored(&self) -> stored::FoldModel {
        stored::FoldModel {
            fit_counts: self.fit_counts.clone(),
            forest: self.forest.iter().map(Tree::to_stored).collect(),
            boosted: self.boosted.iter().map(Tree::to_stored).collect(),
            svm: (self.svm.as_ref()).map(|(scaling, svm)| (scaling.to_stored(), svm.to_stored())),
        }
    }

    pub(super) fn from_stored(model: stored::FoldModel, shape: Shape) -> Option<Self> {
        // In lockstep even a leaf reads a column.
        let tree = |tree| Tree::from_stored(tree, shape).filter(|_| shape.columns > 0);
        let svm = |(scaling, svm)| {
            Some((
                CodeScaling::from_stored(scaling),
                Svm::from_stored(svm, shape)?,
            ))
        };
        (model.fit_counts.len() == shape.classes).then_some(Self {
            fit_counts: model.fit_counts,
            forest: model.forest.into_iter().map(tree).collect::<Option<_>>()?,
            boosted: model.boosted.into_iter().map(tree).collect::<Option<_>>()?,
            svm: optional(model.svm, svm)?,
        })
    }

    pub(super) fn has_class(&self, class: usize) -> bool {
        self.fit_counts[class] > 0
    }

    /// For each row, the probabilities by the forest, the boosted trees and the SVM; none from one
    /// that is absent.
    pub(super) fn probabilities(
        &self,
        codes: &[&[u8]],
        constants: &Constants,
    ) -> Vec<[Vec<f32>; 3]> {
        let rows: Vec<_> = codes.iter().map(|codes| codes::as_row(codes)).collect();
        let mean_votes = |trees: &[Tree], unseen: f32, to_probabilities: &dyn Fn(&mut [f32])| {
            if trees.is_empty() {
                return Vec::new();
            }
            let mut all = tree::vote_all(trees, &rows, self.fit_counts.len());
            for votes in &mut all {
                for (vote, &fit_counts) in votes.iter_mut().zip(&self.fit_counts) {
                    *vote = if fit_counts > 0 {
                        *vote / f32::from(fit_counts)
                    } else {
                        unseen
                    };
                }
                to_probabilities(votes);
            }
            all
        };
        let by_svm = |(scaling, svm): &(CodeScaling, Svm)| {
            let scaled: Vec<_> = codes.iter().map(|codes| scaling.apply(codes)).collect();
            svm.probabilities(&scaled, constants)
        };
        let softmax = |votes: &mut [f32]| scores::softmax(votes, constants.softmax_range);
        let mut components = [
            mean_votes(&self.forest, 0.0, &scores::normalise),
            mean_votes(&self.boosted, f32::NEG_INFINITY, &softmax),
            self.svm.as_ref().map(by_svm).unwrap_or_default(),
        ]
        .map(Vec::into_iter);
        let next_row = |_| {
            components
                .each_mut()
                .map(|component| component.next().unwrap_or_default())
        };
        codes.iter().map(next_row).collect()
    }

    /// Adds each lane's contribution to `class`, with the three components weighted by `weights`.
    pub(super) fn explain(
        &self,
        codes: &[u8],
        [class, rival]: [usize; 2],
        weights: [f32; 3],
        constants: &Constants,
        by_lane: &mut [f32],
    ) {
        let row = codes::as_row(codes);
        let per_tree = constants.forest_log_odds * weights[0] / self.forest.len() as f32;
        self.forest
            .iter()
            .for_each(|tree| tree.explain(&row, class, per_tree, by_lane));
        let per_fit = weights[1] / f32::from(self.fit_counts[class].max(1));
        let start_of = |class| {
            self.boosted
                .partition_point(|tree| tree.class() < Some(class))
        };
        let own = self.boosted.get(start_of(class)..start_of(class + 1));
        own.into_iter()
            .flatten()
            .for_each(|tree| tree.explain(&row, class, per_fit, by_lane));
        if let Some((scaling, svm)) = &self.svm {
            let direction = svm.direction([class, rival], constants);
            scaling.explain(&direction, codes, weights[2], by_lane);
        }
    }
}
