//! Several results side by side: their differences, and their accuracy on each family.

use malcast_families::evaluate::{Difference, Evaluation, FamilyAccuracy};

use super::confusion::FULL_HEAT;
use crate::layout::{Axis, Block, Cell, Chart, Grid, Line, Section, Stroke, decimal};
use crate::text::printable;

/// A chart has room for the names of so many families.
const CHARTED_FAMILIES: usize = 12;

pub(super) fn differences(evaluation: &Evaluation) -> Section {
    let points = |share: f64| decimal(100.0 * share, 2);
    let p_value = |p: f64| match p {
        ..0.001 => "< 0.001".to_owned(),
        _ => decimal(p, 3),
    };
    let row = |it: Difference| {
        let [one, other] = it.results.map(|index| evaluation.results[index].name());
        vec![
            Cell::text(one),
            Cell::text(other),
            Cell::count(it.samples),
            Cell::number(it.difference, points),
            Cell::number(it.interval.0, |low| {
                format!("{} to {}", points(low), points(it.interval.1))
            }),
            Cell::number(it.adjusted_p_value, p_value),
            Cell::text(if it.significant { "Yes" } else { "No" }),
        ]
    };
    let better_first = |it: &Difference| it.led_by(it.results[usize::from(it.difference < 0.0)]);
    let mut all = Vec::from_iter(evaluation.differences.iter().filter_map(better_first));
    all.sort_by_key(|it| !it.results.contains(&evaluation.best));
    let columns = [
        "Result",
        "Against",
        "Samples",
        "Points ahead",
        "95% interval",
        "Adjusted p",
        "Significant",
    ];
    let note = "Two results are compared in accuracy on the test samples that both judged, by a paired test that allows for grouped samples and for folds. An interval holds for its own pair. The p-values are adjusted for the number of pairs by Holm's method.";
    let grid = Grid::new("differences", columns, all.into_iter().map(row));
    Section::new("Differences", [Block::Note(note.into()), Block::Grid(grid)])
}

pub(super) fn by_family(evaluation: &Evaluation) -> Section {
    let families = evaluation.accuracy_by_family();
    let cell = |&accuracy: &Option<f64>| Cell {
        heat: accuracy.map(|accuracy| (FULL_HEAT * (1.0 - accuracy).sqrt()) as u8),
        ..Cell::percent(accuracy, 1)
    };
    let row = |it: &FamilyAccuracy<'_>| {
        let first = [Cell::text(it.family), Cell::count(it.samples)];
        Vec::from_iter(first.into_iter().chain(it.accuracies.iter().map(cell)))
    };
    let columns = ["Family", "Samples"].map(String::from).into_iter();
    let columns = columns.chain(evaluation.results.iter().map(|score| score.name()));
    let note = "The share of each family's test samples that was guessed rightly. The stronger a cell's tint, the more errors.";
    Section::new(
        "Accuracy by family",
        [
            Block::Note(note.into()),
            Block::Charts(charts(evaluation, &families)),
            Block::Grid(Grid::new(
                "accuracy by family",
                columns,
                families.iter().map(row),
            )),
        ],
    )
}

/// A chart of the learners for each feature set, or one of the feature sets of a single learner.
fn charts(evaluation: &Evaluation, families: &[FamilyAccuracy<'_>]) -> Vec<Chart> {
    let shown = &families[..families.len().min(CHARTED_FAMILIES)];
    let which = match families.len() > shown.len() {
        true => format!("the {} largest families", shown.len()),
        false => "each family".to_owned(),
    };
    let results = &evaluation.results;
    let has_one_learner = results.iter().all(|it| it.learner == results[0].learner);
    // What the results of a chart share, and what tells them apart.
    let names = |index: usize| {
        let (learner, features) = (
            results[index].learner.to_string(),
            results[index].features.clone(),
        );
        if has_one_learner {
            (learner, features)
        } else {
            (features, learner)
        }
    };
    let line = |(colour, &index): (usize, &usize)| {
        let accuracies = shown
            .iter()
            .map(|it| it.accuracies[index].unwrap_or(f64::NAN));
        Line::new(&names(index).1, Stroke::Dotted, colour, accuracies)
    };
    let chart = |indexes: &[usize]| {
        let axis = Axis::Names {
            names: shown
                .iter()
                .map(|it| printable(it.family).into_owned())
                .collect(),
        };
        let title = format!("Accuracy on {which}: {}", names(indexes[0]).0);
        let lines = indexes.iter().enumerate().map(line).collect();
        Chart::new(title, axis, "Accuracy", lines).of_shares()
    };
    let indexes = Vec::from_iter(0..results.len());
    let by_chart = indexes.chunk_by(|&one, &next| names(one).0 == names(next).0);
    by_chart.map(chart).collect()
}
