//! A fitted blend, and its predictions.

use super::class_scores::ClassScores;
use super::fold_model::FoldModel;
use super::stacker::Stacker;
use crate::codes::Quantizer;
use crate::constants::Constants;
use crate::neighbours::{ClassNeighbour, NeighbourIndex};
use crate::shape::{Shape, optional};
use crate::{Nearest, Neighbour, Prediction, Query, scores, stored};

#[derive(Debug, Clone)]
pub(crate) struct Blend {
    pub(super) quantizer: Quantizer,
    pub(super) neighbours: Option<NeighbourIndex>,
    /// The models of all folds, merged.
    pub(super) merged: FoldModel,
    pub(super) log_sizes: Vec<f32>,
    /// Whether each class had rows.
    pub(super) is_present: Vec<bool>,
    /// Whether the folds' models were trained on each class.
    pub(super) is_trained: Vec<bool>,
    /// Chooses among the trained classes, if there are any.
    pub(super) trained: Option<Stacker>,
    /// Gives the other classes their share by external similarity alone, if there are any.
    pub(super) external: Option<Stacker>,
    /// A row whose external similarity is no higher is an outlier.
    pub(super) min_similarity: Option<f32>,
    /// Evenly spaced quantiles of the out-of-fold novelty of rows of known classes.
    pub(super) novelties: Vec<f32>,
}

impl Blend {
    pub(crate) fn predict(&self, rows: &[Query<'_>], constants: &Constants) -> Vec<Prediction> {
        let encode = |(row, _): &Query<'_>| self.quantizer.encode(row, constants.top_code);
        let codes: Vec<_> = rows.iter().map(encode).collect();
        let codes: Vec<_> = codes.iter().map(Vec::as_slice).collect();
        let learned = self.merged.probabilities(&codes, constants);
        (rows.iter().zip(&codes).zip(learned))
            .map(|((&row, codes), learned)| self.combine(row, codes, &learned, constants))
            .collect()
    }

    /// The prediction for a row, given the probabilities by the trees and the SVM.
    fn combine(
        &self,
        (row, neighbours): Query<'_>,
        codes: &[u8],
        learned: &[Vec<f32>],
        constants: &Constants,
    ) -> Prediction {
        let matches = self.matches(codes, constants, |_| true);
        let by_class = ClassScores::gather(&self.log_sizes, learned, &matches, neighbours);
        let probabilities = self.probabilities(&by_class, constants);
        let class = scores::best(&probabilities);
        let nearest = matches
            .iter()
            .min_by(|left, right| left.distance.total_cmp(&right.distance));
        let is_outlier = self.quantizer.is_out_of_range(row, constants)
            || self
                .min_similarity
                .is_some_and(|least| best_similarity(neighbours) <= least);
        Prediction {
            novelty: Some(self.novelty(class, &by_class[class], is_outlier, constants)),
            nearest: nearest
                .filter(|found| found.distance < 1.0)
                .map(|found| Nearest {
                    row: found.row as usize,
                    similarity: 1.0 - found.distance,
                }),
            class: class as u32,
            probabilities,
        }
    }

    pub(super) fn matches(
        &self,
        codes: &[u8],
        constants: &Constants,
        is_allowed: impl Fn(usize) -> bool,
    ) -> Vec<ClassNeighbour> {
        self.neighbours
            .as_ref()
            .map(|index| index.search(codes, constants, is_allowed))
            .unwrap_or_default()
    }

    /// Untrained classes get what external similarity gives them, and the trained share the rest.
    fn probabilities(&self, by_class: &[ClassScores], constants: &Constants) -> Vec<f32> {
        let mut shares = vec![0.0; by_class.len()];
        if let Some(external) = &self.external {
            shares = external.probabilities(by_class, &self.is_present, constants);
        }
        if let Some(trained) = &self.trained {
            shares
                .iter_mut()
                .zip(&self.is_trained)
                .filter(|&(_, &is_trained)| is_trained)
                .for_each(|(share, _)| *share = 0.0);
            let rest = (1.0 - shares.iter().sum::<f32>()).max(0.0);
            scores::add(
                &mut shares,
                rest,
                &trained.probabilities(by_class, &self.is_trained, constants),
            );
        }
        shares
    }

    /// The novelty of a row that is guessed to be of `class`.
    fn novelty(
        &self,
        class: usize,
        scores: &ClassScores,
        is_outlier: bool,
        constants: &Constants,
    ) -> f32 {
        let stacker = if self.is_trained[class] {
            &self.trained
        } else {
            &self.external
        };
        let novelty = stacker
            .as_ref()
            .map_or(f32::MAX, |stacker| stacker.novelty.score(scores, constants));
        if is_outlier {
            novelty.max(constants.outlier_novelty)
        } else {
            novelty
        }
    }

    pub(crate) fn threshold(&self, refusal: Option<f64>, constants: &Constants) -> f32 {
        let Some(refusal) = refusal else {
            return constants.threshold;
        };
        if refusal <= 0.0 {
            return f32::MAX;
        }
        let rank = (1.0 - refusal.min(1.0)) * (self.novelties.len() - 1) as f64;
        self.novelties[rank.round() as usize]
    }

    /// Adds each column's contribution to `class` against its likeliest rival.
    pub(crate) fn explain(
        &self,
        row: &[f32],
        class: usize,
        probabilities: &[f32],
        constants: &Constants,
        by_column: &mut [f32],
    ) {
        let Some(stacker) = self.trained.as_ref().filter(|_| self.is_trained[class]) else {
            return;
        };
        let codes = self.quantizer.encode(row, constants.top_code);
        let matches = self.matches(&codes, constants, |_| true);
        let trained: Vec<_> = (probabilities.iter().zip(&self.is_trained))
            .map(|(&share, &is_trained)| if is_trained { share } else { -1.0 })
            .collect();
        let rival = scores::best_rival(&trained, class);
        // Even a component of hardly any weight can tell which features mark the class.
        let [forest, boosted, svm, neighbours, ..] = stacker
            .weights
            .map(|weight| weight.max(constants.min_explanation_weight));

        let mut by_lane = vec![0.0; codes.len()];
        let weights = [forest, boosted, svm];
        self.merged
            .explain(&codes, [class, rival], weights, constants, &mut by_lane);
        if let Some(index) = &self.neighbours {
            let (near, far) = (matches[class], matches[rival]);
            index.explain(&codes, near, far, neighbours, constants, &mut by_lane);
        }
        self.quantizer
            .columns()
            .zip(by_lane)
            .for_each(|(column, credit)| by_column[column] += credit);
    }

    pub(crate) fn to_stored(&self) -> stored::Blend {
        stored::Blend {
            lanes: self.quantizer.to_stored(),
            neighbours: self.neighbours.as_ref().map(NeighbourIndex::to_stored),
            merged: self.merged.to_stored(),
            log_sizes: self.log_sizes.clone(),
            is_present: self.is_present.clone(),
            is_trained: self.is_trained.clone(),
            trained: self.trained.as_ref().map(Stacker::to_stored),
            external: self.external.as_ref().map(Stacker::to_stored),
            min_similarity: self.min_similarity,
            novelties: self.novelties.clone(),
        }
    }

    pub(crate) fn from_stored(blend: stored::Blend, shape: Shape) -> Option<Self> {
        let lengths = [
            blend.log_sizes.len(),
            blend.is_present.len(),
            blend.is_trained.len(),
        ];
        if lengths != [shape.classes; 3] || blend.novelties.is_empty() {
            return None;
        }
        let quantizer = Quantizer::from_stored(blend.lanes, shape)?;
        let coded = Shape {
            columns: quantizer.width(),
            ..shape
        };
        Some(Self {
            quantizer,
            neighbours: optional(blend.neighbours, |index| {
                NeighbourIndex::from_stored(index, coded)
            })?,
            merged: FoldModel::from_stored(blend.merged, coded)?,
            log_sizes: blend.log_sizes,
            is_present: blend.is_present,
            is_trained: blend.is_trained,
            trained: blend.trained.map(Stacker::from_stored),
            external: blend.external.map(Stacker::from_stored),
            min_similarity: blend.min_similarity,
            novelties: blend.novelties,
        })
    }
}

pub(super) fn best_similarity(neighbours: &[Neighbour]) -> f32 {
    neighbours
        .iter()
        .map(|neighbour| neighbour.similarity)
        .fold(0.0, f32::max)
}
