//! Each training row's fold and weight, and the classes that have enough rows to train on.

use std::collections::HashMap;

use super::effort;
use crate::{Training, stratified_folds};

pub(super) const FOLDS: usize = 5;
/// Where there are external neighbours, a class of fewer groups than this relies on them alone.
const MIN_GROUPS: usize = 4;
/// The threshold is set on the newest third of the rows, but on no fewer than this.
const MIN_RECENT: usize = 300;

pub(super) struct FoldPlan<'a> {
    training: &'a Training<'a>,
    pub(super) rows_by_class: Vec<Vec<usize>>,
    /// The number of groups in each class.
    pub(super) class_groups: Vec<usize>,
    pub(super) folds: Vec<usize>,
    weights: Vec<f32>,
    recent_from: Option<i64>,
    scored_share: f64,
}

impl<'a> FoldPlan<'a> {
    pub(super) fn new(training: &'a Training<'a>, seed: u64) -> Self {
        let rows = 0..training.labels.len();
        let key = |row: usize| (training.labels[row], training.group(row));
        let mut copies = HashMap::new();
        rows.clone()
            .for_each(|row| *copies.entry(key(row)).or_insert(0.0_f32) += 1.0);
        let mut class_groups = vec![0; training.classes];
        copies
            .keys()
            .for_each(|&(class, _)| class_groups[class as usize] += 1);
        Self {
            training,
            rows_by_class: training.rows_by_class(),
            class_groups,
            folds: stratified_folds(training.labels, training.groups, FOLDS, seed),
            weights: (rows.zip(training.scaled_weights()))
                .map(|(row, weight)| weight / copies[&key(row)])
                .collect(),
            scored_share: effort::scored_share(training.labels.len(), training.classes),
            recent_from: training.dates.and_then(recent_from),
        }
    }

    pub(super) fn label(&self, row: usize) -> usize {
        self.training.labels[row] as usize
    }

    /// A group's rows weigh as much as one of them, since copies are no further evidence.
    pub(super) fn weight(&self, row: usize) -> f32 {
        self.weights[row]
    }

    pub(super) fn is_recent(&self, row: usize) -> bool {
        self.training
            .dates
            .is_none_or(|dates| dates[row] >= self.recent_from)
    }

    /// Whether the row is scored out of fold. Multiples of the golden ratio spread evenly over every
    /// class, however the rows are ordered.
    pub(super) fn is_scored(&self, row: usize) -> bool {
        (row as f64 * (5.0_f64.sqrt() - 1.0) / 2.0).fract() < self.scored_share
    }

    /// Whether the row's class has another group, by which the row could be recognised.
    pub(super) fn has_other_group(&self, row: usize) -> bool {
        self.class_groups[self.label(row)] > 1
    }

    /// Whether the trees and the SVM can be trained on each class. They need two or more classes.
    pub(super) fn trainable_classes(&self, has_external: bool) -> Vec<bool> {
        let least = if has_external { MIN_GROUPS } else { 1 };
        let is_enough = self
            .class_groups
            .iter()
            .filter(|&&groups| groups >= least)
            .count()
            > 1;
        self.class_groups
            .iter()
            .map(|&groups| is_enough && groups >= least)
            .collect()
    }
}

/// The first date that counts as recent; none if too few rows have dates to choose among them.
fn recent_from(dates: &[Option<i64>]) -> Option<i64> {
    let mut dates: Vec<_> = dates.iter().flatten().copied().collect();
    dates.sort_unstable();
    let recent = (dates.len() / 3).max(MIN_RECENT);
    dates.len().checked_sub(recent).map(|first| dates[first])
}
