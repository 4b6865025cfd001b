//! Fitting the blend: its components by cross-validation, and then its stackers.

use malcast_progress::{Cancelled, Progress};

use super::components::Components;
use super::cross_validation::CrossValidation;
use super::effort::FitSize;
use super::fold_model::FoldModel;
use super::fold_plan::{FOLDS, FoldPlan};
use super::model::{Blend, best_similarity};
use super::quantiles::WeightedQuantiles;
use super::report::{self, Report};
use super::stacker::{OutOfFold, Stacker};
use crate::codes::{Codes, Quantizer};
use crate::constants::Constants;
use crate::neighbours::NeighbourIndex;
use crate::{Neighbour, Training, random};

/// So many rows can show that it is usual for a row to have no neighbour.
const AMPLE_ROWS: usize = 500;

pub(crate) fn fit(
    wanted: Components,
    training: &Training<'_>,
    constants: &Constants,
    seed: u64,
    progress: &Progress,
) -> Result<(Blend, Report), Cancelled> {
    progress.stage("Learning", 2 * FOLDS as u64);
    let plan = FoldPlan::new(training, seed);
    let quantizer = Quantizer::new(training.matrix, &mut random::stream(seed, 0));
    let codes = quantizer.encode_all(training.matrix);
    let neighbours = training.neighbours.filter(|_| wanted.external);
    let (components, size, is_trained) =
        choose_components(wanted, neighbours.is_some(), &codes, &plan);
    let feature_sets: Vec<_> = quantizer
        .columns()
        .map(|column| training.matrix.columns()[column].feature_set)
        .collect();
    let mut blend = Blend {
        quantizer,
        neighbours: components
            .neighbours
            .then(|| NeighbourIndex::new(&codes, &feature_sets, &plan.rows_by_class)),
        merged: FoldModel::empty(training.classes),
        log_sizes: plan
            .class_groups
            .iter()
            .map(|&groups| (groups.max(1) as f32).ln())
            .collect(),
        is_present: plan.class_groups.iter().map(|&groups| groups > 0).collect(),
        is_trained,
        trained: None,
        external: None,
        min_similarity: neighbours.and_then(|neighbours| min_similarity(neighbours, &plan)),
        novelties: Vec::new(),
    };
    let validation = CrossValidation {
        blend: &blend,
        training,
        plan: &plan,
        codes: &codes,
        components,
        size,
        constants,
        progress,
    };
    let external = (blend.is_trained != blend.is_present).then(|| validation.score_externally());
    let trained = blend
        .is_trained
        .contains(&true)
        .then(|| validation.fit_folds(seed))
        .transpose()?;
    let (merged, trained) = trained.unzip();
    let stacker = |scores: &Option<OutOfFold>, components| {
        Some(Stacker::fit(scores.as_ref()?, components, &plan, constants))
    };
    blend.merged = merged.unwrap_or(blend.merged);
    blend.trained = stacker(&trained, components);
    blend.external = stacker(&external, Components::EXTERNAL);
    let report = report::summarise(
        &mut blend,
        &trained.unwrap_or_default(),
        &external.unwrap_or_default(),
        &plan,
        constants,
    );
    Ok((blend, report))
}

/// The wanted components that have something to learn from, their size, and whether they are trained
/// on each class.
fn choose_components(
    wanted: Components,
    external: bool,
    codes: &Codes,
    plan: &FoldPlan<'_>,
) -> (Components, FitSize, Vec<bool>) {
    let mut is_trained = plan.trainable_classes(external);
    if external && (codes.varying() == 0 || !(wanted.forest || wanted.boosting)) {
        is_trained.fill(false);
    }
    let trained = is_trained.iter().filter(|&&is_trained| is_trained).count();
    let size = if wanted.forest && wanted.boosting {
        FitSize::for_classes(trained)
    } else {
        FitSize::full()
    };
    let components = Components {
        boosting: wanted.boosting && size.rounds > 0,
        ..wanted
    };
    let can_learn = codes.varying() > 0 && trained > 0;
    (
        Components {
            external,
            ..if can_learn {
                components
            } else {
                Components::NONE
            }
        },
        size,
        is_trained,
    )
}

/// Half the similarity that all but one in fifty training rows have to some other row.
fn min_similarity(neighbours: &[Vec<Neighbour>], plan: &FoldPlan<'_>) -> Option<f32> {
    let best = |(row, neighbours): (usize, &Vec<Neighbour>)| {
        (best_similarity(neighbours), plan.weight(row))
    };
    let low =
        WeightedQuantiles::new(neighbours.iter().enumerate().map(best).collect()).quantile(0.02)?;
    (low > 0.0 || neighbours.len() < AMPLE_ROWS).then_some(low / 2.0)
}
