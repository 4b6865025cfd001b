//! Cross-validation: how the components score rows, and whole classes, that they did not see.

use malcast_progress::{Cancelled, Progress};
use rayon::prelude::*;

use super::class_scores::ClassScores;
use super::components::Components;
use super::effort::{FULL_CLASSES, FitSize};
use super::fold_fitter::FoldFitter;
use super::fold_model::FoldModel;
use super::fold_plan::{FOLDS, FoldPlan};
use super::model::Blend;
use super::stacker::OutOfFold;
use super::top_classes::TopClasses;
use crate::codes::Codes;
use crate::constants::Constants;
use crate::{Neighbour, Training, batch_size};

/// About the most rows that train, and that test, a model from which classes are hidden.
/// Beyond [`FULL_CLASSES`] each class keeps its share, or the model would doubt every row.
const MAX_HIDING_ROWS: usize = 1500;

pub(super) struct CrossValidation<'a> {
    pub(super) blend: &'a Blend,
    pub(super) training: &'a Training<'a>,
    pub(super) plan: &'a FoldPlan<'a>,
    pub(super) codes: &'a Codes,
    pub(super) components: Components,
    pub(super) size: FitSize,
    pub(super) constants: &'a Constants,
    pub(super) progress: &'a Progress,
}

impl CrossValidation<'_> {
    /// The folds' models, merged, and the out-of-fold scores of the trained classes.
    pub(super) fn fit_folds(&self, seed: u64) -> Result<(FoldModel, OutOfFold), Cancelled> {
        let mut classes: Vec<_> = (self.plan.rows_by_class.iter().zip(&self.blend.is_trained))
            .map(|(rows, &is_trained)| if is_trained { &rows[..] } else { &[] })
            .collect();
        let fitter = FoldFitter::new(
            self.components,
            self.codes,
            self.training,
            &classes,
            self.progress,
        );
        classes.retain(|rows| !rows.is_empty());
        let seed = |task: usize| seed.wrapping_mul(31).wrapping_add(task as u64 + 1);
        let tasks = || (0..FOLDS).into_par_iter().with_max_len(1);
        let hold_out = |fold| self.hold_out_fold(&fitter, &classes, fold, seed(fold));
        let hide = |task| self.hide_classes(&fitter, &classes, task, seed(FOLDS + task));
        let (folds, hidden) = rayon::join(
            || {
                tasks()
                    .map(hold_out)
                    .collect::<Result<(Vec<_>, Vec<_>), _>>()
            },
            || tasks().map(hide).collect::<Result<Vec<_>, _>>(),
        );
        let (models, known) = folds?;
        let joined = |parts: Vec<Vec<TopClasses>>| parts.into_iter().flatten().collect();
        Ok((
            FoldModel::merge(models, self.training.classes),
            OutOfFold {
                known: joined(known),
                hidden: joined(hidden?),
            },
        ))
    }

    /// A model fitted to the other folds, and its scores on this one.
    fn hold_out_fold(
        &self,
        fitter: &FoldFitter<'_>,
        classes: &[&[usize]],
        fold: usize,
        seed: u64,
    ) -> Result<(FoldModel, Vec<TopClasses>), Cancelled> {
        let rows = classes.iter().copied().flatten().map(|&row| row as u32);
        let (mut tested, trained): (Vec<_>, Vec<_>) =
            rows.partition(|&row| self.plan.folds[row as usize] == fold);
        let model = fitter.fit(&trained, self.size, seed)?;
        tested.retain(|&row| {
            self.plan.is_scored(row as usize) && model.has_class(self.plan.label(row as usize))
        });
        let scores = self.score_rows(&model, &tested)?;
        Ok((model, scores))
    }

    /// Hides every fifth class, and scores its rows by a small model of the others.
    fn hide_classes(
        &self,
        fitter: &FoldFitter<'_>,
        classes: &[&[usize]],
        task: usize,
        seed: u64,
    ) -> Result<Vec<TopClasses>, Cancelled> {
        let quota = MAX_HIDING_ROWS / classes.len().min(FULL_CLASSES);
        let (mut trained, mut hidden) = (Vec::new(), Vec::new());
        for (index, rows) in classes.iter().enumerate() {
            let few = rows
                .iter()
                .step_by(rows.len().div_ceil(quota))
                .map(|&row| row as u32);
            if index % FOLDS == task {
                &mut hidden
            } else {
                &mut trained
            }
            .extend(few);
        }
        if hidden.is_empty() {
            return self.progress.advance(1).map(|()| Vec::new());
        }
        let model = fitter.fit(&trained, self.size.halved(), seed)?;
        let step = hidden.len().div_ceil(MAX_HIDING_ROWS);
        self.score_rows(
            &model,
            &hidden.into_iter().step_by(step).collect::<Vec<_>>(),
        )
    }

    fn score_rows(&self, model: &FoldModel, rows: &[u32]) -> Result<Vec<TopClasses>, Cancelled> {
        let score_row = |(&row, learned): (&u32, [Vec<f32>; 3])| {
            let (row, codes) = (row as usize, self.codes.row(row as usize));
            let is_other = |other: usize| self.training.group(other) != self.training.group(row);
            let matches = self.blend.matches(codes, self.constants, is_other);
            let by_class = ClassScores::gather(
                &self.blend.log_sizes,
                &learned,
                &matches,
                self.neighbours(row),
            );
            TopClasses::new(
                row,
                self.plan.label(row),
                by_class,
                self.components,
                self.constants,
                |class| model.has_class(class),
            )
        };
        let score_batch = |rows: &[u32]| {
            self.progress.check()?;
            let codes: Vec<_> = rows
                .iter()
                .map(|&row| self.codes.row(row as usize))
                .collect();
            Ok(rows
                .iter()
                .zip(model.probabilities(&codes, self.constants))
                .map(score_row)
                .collect())
        };
        let batches: Vec<Vec<_>> = rows
            .par_chunks(batch_size(self.training.matrix.columns().len(), rows.len()))
            .map(score_batch)
            .collect::<Result<_, _>>()?;
        Ok(batches.into_iter().flatten().collect())
    }

    /// Scores the rows by external similarity alone, with its class and without.
    pub(super) fn score_externally(&self) -> OutOfFold {
        let is_present = &self.blend.is_present;
        let present = is_present.iter().filter(|&&is_present| is_present).count();
        let top_classes = |row: usize, is_hidden: bool| {
            let label = self.plan.label(row);
            let is_candidate = |class: usize| {
                is_present.get(class) == Some(&true) && !(is_hidden && class == label)
            };
            TopClasses::of_neighbours(
                row,
                label,
                self.neighbours(row),
                present - usize::from(is_hidden),
                is_candidate,
            )
        };
        let rows = (0..self.training.labels.len()).into_par_iter();
        let rows = rows.filter(|&row| self.plan.is_scored(row));
        let recognisable = rows.clone().filter(|&row| self.plan.has_other_group(row));
        OutOfFold {
            known: recognisable.map(|row| top_classes(row, false)).collect(),
            hidden: rows.map(|row| top_classes(row, true)).collect(),
        }
    }

    fn neighbours(&self, row: usize) -> &[Neighbour] {
        self.training
            .neighbours
            .map_or(&[], |neighbours| &neighbours[row])
    }
}
