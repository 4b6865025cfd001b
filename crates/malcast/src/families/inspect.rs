//! `inspect`: what a model knows, or what some samples are.

use std::path::{Path, PathBuf};

use malcast_families::{Estimate, FamilySummary, Summary, ViewSummary};
use serde::Serialize;

use super::model_file::may_be_model;
use super::{Inspections, ReadingOptions, inspect_samples, load_model_for_inference};
use crate::{Cell, Context, Outcome, Result, Table, Tabular, row};

/// People are shown only so many families, the largest.
const FAMILIES_SHOWN: usize = 50;

/// What the model in a file knows.
pub fn inspect(model: &Path) -> Result<Outcome<Summary>> {
    Ok(Outcome::new(load_model_for_inference(model)?.summary()))
}

/// What [`inspect_paths`] found.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum Inspected {
    Model(Box<Summary>),
    Samples(Inspections),
}

/// As [`inspect`] for a single path that holds a model, and else as [`inspect_samples`].
pub fn inspect_paths(
    paths: &[PathBuf],
    options: &ReadingOptions,
    context: &Context,
) -> Result<Outcome<Inspected>> {
    match paths {
        [path] if *options == ReadingOptions::default() && may_be_model(path) => {
            Ok(inspect(path)?.map(|summary| Inspected::Model(summary.into())))
        }
        _ => Ok(inspect_samples(paths, options, context)?.map(Inspected::Samples)),
    }
}

impl Tabular for Inspected {
    fn table(&self) -> Table {
        match self {
            Self::Model(summary) => summary.table(),
            Self::Samples(samples) => samples.table(),
        }
    }

    fn display(&self) -> Vec<Table> {
        match self {
            Self::Model(summary) => summary.display(),
            Self::Samples(samples) => samples.display(),
        }
    }
}

impl Tabular for Summary {
    fn table(&self) -> Table {
        families(self.families.iter())
    }

    fn display(&self) -> Vec<Table> {
        let mut largest: Vec<&FamilySummary> = self.families.iter().collect();
        largest.sort_by_key(|family| std::cmp::Reverse(family.samples));
        let title = format!(
            "{} families, learned from {} samples by {} (model {})",
            self.families.len(),
            self.samples,
            self.learner,
            self.model
        );
        let mut families = families(largest.into_iter().take(FAMILIES_SHOWN)).titled(title);
        if self.families.len() > FAMILIES_SHOWN {
            families =
                families.noting("These are the largest; `malcast inspect --format csv` lists all.");
        }
        let columns = ["view", "samples", "columns", "features"];
        let mut views = Table::new(columns, self.views.iter().map(view));
        views
            .notes
            .extend(self.estimate.iter().flat_map(expectation));
        vec![families, views]
    }
}

pub(super) fn expectation(estimate: &Estimate) -> impl Iterator<Item = String> {
    let percent = |share: f64| format!("{:.0}%", 100.0 * share);
    let [right, named, wrong] =
        [estimate.accuracy, estimate.named, estimate.wrong_names].map(percent);
    let samples = match estimate.is_in_time_order {
        true => "the newest samples, classified by a model of the older ones",
        false => "held-out samples",
    };
    let known = format!(
        "Of {samples}, {right} were guessed correctly and {named} were named; {wrong} of the names were wrong."
    );
    let hidden = estimate.unknown_named.map(percent);
    [known].into_iter().chain(hidden.map(|it| {
        format!(
            "With their own family left out of training, {it} of the samples were wrongly named."
        )
    }))
}

fn families<'a>(families: impl Iterator<Item = &'a FamilySummary>) -> Table {
    let views = |family: &FamilySummary| {
        family
            .views
            .iter()
            .map(|view| view.name())
            .collect::<Vec<_>>()
            .join(" ")
    };
    Table::new(
        ["family", "samples", "views"],
        families.map(|family| row![&family.family, family.samples, views(family)]),
    )
}

fn view(view: &ViewSummary) -> Vec<Cell> {
    let features: Vec<&str> = view.features.iter().map(|feature| feature.name()).collect();
    row![
        view.view.name(),
        view.samples,
        view.columns,
        features.join(" ")
    ]
}
