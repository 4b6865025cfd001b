//! Fitting the trees and the SVM to some of the rows.

use malcast_progress::{Cancelled, Progress};
use rayon::prelude::*;

use super::components::Components;
use super::effort::{self, FitSize};
use super::fold_model::FoldModel;
use crate::boosting::{self, BoostingData};
use crate::codes::Codes;
use crate::svm::{CodedRows, Rivals, Svm};
use crate::{Training, extra_trees, random};

/// The data that all folds are fitted from.
pub(super) struct FoldFitter<'a> {
    codes: &'a Codes,
    training: &'a Training<'a>,
    weights: Vec<f32>,
    has_forest: bool,
    boosting_data: Option<BoostingData<'a>>,
    coded_rows: Option<CodedRows<'a>>,
    /// None where every hyperplane is fitted against all rows.
    rivals: Option<Rivals>,
    progress: &'a Progress,
}

impl<'a> FoldFitter<'a> {
    /// `rows_by_class` has no rows of the classes that are not trained on.
    pub(super) fn new(
        components: Components,
        codes: &'a Codes,
        training: &'a Training<'a>,
        rows_by_class: &[&[usize]],
        progress: &'a Progress,
    ) -> Self {
        let (boosting_data, coded_rows) = rayon::join(
            || components.boosting.then(|| BoostingData::new(codes)),
            || components.svm.then(|| CodedRows::new(codes)),
        );
        let sizes = rows_by_class.iter().map(|rows| rows.len());
        let classes = sizes.clone().filter(|&size| size > 0).count();
        let rivals = (coded_rows.as_ref())
            .filter(|_| effort::rival_rows(sizes.sum(), classes).is_some())
            .map(|coded| Rivals::new(coded, rows_by_class));
        Self {
            rivals,
            codes,
            training,
            weights: training.scaled_weights(),
            has_forest: components.forest,
            boosting_data,
            coded_rows,
            progress,
        }
    }

    /// Fits a model to rows that come in class order.
    pub(super) fn fit(
        &self,
        rows: &[u32],
        size: FitSize,
        seed: u64,
    ) -> Result<FoldModel, Cancelled> {
        let Training {
            labels, classes, ..
        } = *self.training;
        let mut rows_by_class = vec![Vec::new(); classes];
        for &row in rows {
            rows_by_class[labels[row as usize] as usize].push(row as usize);
        }
        let grow = |task| {
            self.progress.check()?;
            Ok(extra_trees::grow(
                self.codes,
                labels,
                self.training.weights.map(|_| &self.weights[..]),
                rows,
                &mut random::stream(seed, task + 1),
            ))
        };
        let boost = |boosting_data| {
            boosting::fit(
                boosting_data,
                (labels, &self.weights),
                rows,
                size.rounds,
                size.rate,
                random::stream(seed, 0),
                self.progress,
            )
        };
        let separate = |coded: &CodedRows<'_>| {
            let present = rows_by_class.iter().filter(|rows| !rows.is_empty());
            let count = effort::rival_rows(rows.len(), present.count());
            let svm = if let Some((rivals, count)) = self.rivals.as_ref().zip(count) {
                let draw =
                    |class, random: &mut _| rivals.draw(class, count, rows, &rows_by_class, random);
                Svm::fit_against(
                    coded,
                    &rows_by_class,
                    &self.weights,
                    draw,
                    seed,
                    self.progress,
                )?
            } else {
                Svm::fit(coded, &rows_by_class, &self.weights, seed, self.progress)?
            };
            Ok((coded.scaling.clone(), svm))
        };
        let trees = if self.has_forest { size.trees } else { 0 };
        let model = FoldModel {
            fit_counts: rows_by_class
                .iter()
                .map(|rows| u8::from(!rows.is_empty()))
                .collect(),
            boosted: self
                .boosting_data
                .as_ref()
                .map(boost)
                .transpose()?
                .unwrap_or_default(),
            forest: (0..trees)
                .into_par_iter()
                .map(grow)
                .collect::<Result<_, _>>()?,
            svm: self.coded_rows.as_ref().map(separate).transpose()?,
        };
        self.progress.advance(1)?;
        Ok(model)
    }
}
