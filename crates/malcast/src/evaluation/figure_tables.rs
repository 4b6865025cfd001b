//! An evaluation as tables.

use std::cmp::Reverse;

use super::{Difference, Evaluation, Score, SplitMethod, SplitSummary, Suspect, Unseen};
use crate::{Cell, Table, Tabular, row};

/// With more families than this, the commonest confusions stand in for the matrix.
const MOST_COLUMNS: usize = 16;
/// People are shown so many confusions and suspects.
const MOST_ROWS: usize = 20;

const COLUMNS: [&str; 20] = [
    "learner",
    "features",
    "accuracy",
    "macro_f1",
    "auc",
    "log_loss",
    "samples",
    "errors",
    "error_rate",
    "accuracy_lo_95",
    "accuracy_hi_95",
    "accuracy_without_repeats",
    "precision",
    "recall",
    "calibration_error",
    "refused",
    "unseen_auroc",
    "unseen_caught",
    "unseen_known_refused",
    "wrong_names",
];

impl Tabular for Evaluation {
    fn table(&self) -> Table {
        let cells = |score: &Score| {
            let unseen = score.unseen.as_ref();
            row![
                score.learner.to_string(),
                &score.features,
                score.accuracy,
                score.macro_f1,
                score.auc,
                score.log_loss,
                score.samples,
                score.errors,
                score.error_rate,
                score.accuracy_interval.0,
                score.accuracy_interval.1,
                score.accuracy_without_repeats,
                score.precision,
                score.recall,
                score.calibration_error,
                score.refused,
                unseen.map(|unseen| unseen.auroc),
                unseen.map(|unseen| unseen.caught),
                unseen.map(|unseen| unseen.refused),
                score.wrong_names,
            ]
        };
        Table::new(COLUMNS, self.results.iter().map(cells))
    }

    fn display(&self) -> Vec<Table> {
        let best = &self.results[self.best];
        let mut tables = vec![overview(&self.results, &self.split)];
        tables.extend(differences(self));
        tables.extend((self.results.len() > 1).then(|| accuracy_by_family(self)));
        tables.extend([families(best), confusion(best), risk_coverage(best)]);
        tables.extend((self.split.cutoff.is_some()).then(|| months(best)));
        tables.extend(best.unseen.iter().flat_map(|unseen| {
            [
                unseen_overview(&self.results),
                unseen_families(best, unseen),
            ]
        }));
        tables.extend((!self.suspects.is_empty()).then(|| suspects(&self.suspects)));
        tables
    }
}

fn overview(results: &[Score], split: &SplitSummary) -> Table {
    let columns = [
        "learner",
        "features",
        "tested",
        "accuracy",
        "95% interval",
        "without repeats",
        "error rate",
        "precision",
        "recall",
        "macro-F1",
        "AUC",
        "log loss",
        "unknown",
        "wrong names",
    ];
    let cells = |score: &Score| {
        let (low, high) = score.accuracy_interval;
        row![
            score.learner.to_string(),
            &score.features,
            score.samples,
            Cell::percent(score.accuracy, 2),
            Cell::Figure(format!("{:.1} to {:.1}%", 100.0 * low, 100.0 * high)),
            score
                .accuracy_without_repeats
                .map(|share| Cell::percent(share, 2)),
            Cell::percent(score.error_rate, 2),
            figure(score.precision),
            figure(score.recall),
            figure(score.macro_f1),
            score.auc.map(figure),
            figure(score.log_loss),
            score.refused.map(|share| Cell::percent(share, 1)),
            score.wrong_names.map(|share| Cell::percent(share, 1)),
        ]
    };
    let table = without_empty_columns(Table::new(columns, results.iter().map(cells)));
    Table {
        notes: split_notes(split),
        ..table.titled(split_title(split))
    }
}

fn split_title(split: &SplitSummary) -> String {
    let how = match (split.method, split.cutoff) {
        (SplitMethod::Folds, _) => format!("in {} folds", split.folds),
        (_, Some(cutoff)) => format!(
            "tested on those first seen from {} on",
            cutoff.strftime("%F")
        ),
        (_, None) => "tested on a separate set".to_owned(),
    };
    format!(
        "{} samples of {} families, {how}",
        split.samples, split.families
    )
}

fn split_notes(split: &SplitSummary) -> Vec<String> {
    let SplitSummary {
        identical,
        near_copies,
        grouped,
        independent,
        repeats,
        of_new_families,
        ..
    } = split;
    let lead = if split.method == SplitMethod::Folds {
        "Kept together"
    } else {
        "Grouped with another sample"
    };
    let mut notes = vec![format!(
        "{lead}: {identical} identical, {near_copies} near-duplicates, {grouped} by group; {independent} independent sets remain."
    )];
    notes.extend(
        (*repeats > 0).then(|| {
            format!("Repeats, the test samples grouped with a training sample: {repeats}.")
        }),
    );
    notes.extend((*of_new_families > 0).then(|| {
        format!(
            "Left out of these figures because their families were not in training: {of_new_families}."
        )
    }));
    notes
}

/// The best result against each other one, if it has test samples in common with any.
fn differences(evaluation: &Evaluation) -> Option<Table> {
    let points = |share: f64| format!("{:+.2}", 100.0 * share);
    let cells = |it: Difference| {
        let (low, high) = it.interval;
        row![
            evaluation.results[it.results[1]].name(),
            it.samples,
            Cell::percent(it.accuracies[1], 2),
            Cell::Figure(points(it.difference)),
            Cell::Figure(format!("{} to {}", points(low), points(high))),
            figure(it.p_value),
            figure(it.adjusted_p_value),
            it.significant,
        ]
    };
    let columns = [
        "result",
        "both tested",
        "accuracy",
        "points behind",
        "95% interval",
        "p",
        "adjusted p",
        "significant",
    ];
    let pairs = evaluation.differences.iter();
    let table = Table::new(
        columns,
        pairs.filter_map(|it| it.led_by(evaluation.best)).map(cells),
    );
    let best = evaluation.results[evaluation.best].name();
    let note = format!(
        "Paired tests that allow for grouped samples and folds. Holm's adjustment is for all pairs of results: {}; --format json lists them.",
        evaluation.differences.len()
    );
    (!table.rows.is_empty()).then(|| table.titled(format!("Against {best}")).noting(note))
}

fn accuracy_by_family(evaluation: &Evaluation) -> Table {
    let all = evaluation.accuracy_by_family();
    let shown = &all[..all.len().min(MOST_COLUMNS)];
    let cells = |(index, score): (usize, &Score)| {
        let accuracies = shown.iter().map(|family| family.accuracies[index]);
        let accuracies = accuracies.map(|it| it.map(|share| Cell::percent(share, 1)).into());
        row![score.name()].into_iter().chain(accuracies).collect()
    };
    let columns = ["result"]
        .into_iter()
        .chain(shown.iter().map(|it| it.family));
    let mut table = Table::new(columns, evaluation.results.iter().enumerate().map(cells));
    table.notes.extend((all.len() > shown.len()).then(|| {
        format!(
            "The {MOST_COLUMNS} largest families of {}; --format json gives the recall of each.",
            all.len()
        )
    }));
    table.titled("Accuracy by family")
}

fn families(score: &Score) -> Table {
    let rows = score.families.iter().map(|family| {
        row![
            &family.family,
            family.samples,
            figure(family.precision),
            figure(family.recall),
            figure(family.f1),
            family.auc.map(figure)
        ]
    });
    Table::new(
        ["family", "tested", "precision", "recall", "F1", "AUC"],
        rows,
    )
    .titled(format!("By family: {}", score.name()))
}

fn confusion(score: &Score) -> Table {
    if score.families.len() > MOST_COLUMNS {
        let mut wrong: Vec<_> = score
            .confusion
            .iter()
            .filter(|cell| cell.family != cell.guess)
            .collect();
        wrong.sort_by_key(|cell| Reverse(cell.samples));
        let rows = wrong
            .iter()
            .map(|cell| row![&cell.family, &cell.guess, cell.samples]);
        return shortened(
            Table::new(["family", "guess", "samples"], rows).titled("The commonest confusions"),
        );
    }
    let count = |family: &String, guess: &String| {
        let cell = score
            .confusion
            .iter()
            .find(|cell| (&cell.family, &cell.guess) == (family, guess));
        cell.map_or(Cell::Figure(".".to_owned()), |cell| cell.samples.into())
    };
    let names = || score.families.iter().map(|family| &family.family);
    let rows = ('a'..).zip(names()).map(|(letter, family)| {
        row![format!("{letter} {family}")]
            .into_iter()
            .chain(names().map(|guess| count(family, guess)))
            .collect()
    });
    let columns = ["family".to_owned()]
        .into_iter()
        .chain(('a'..).take(score.families.len()).map(String::from));
    Table::new(columns, rows).titled("Confusion: a row for each family, a column for each guess")
}

fn risk_coverage(score: &Score) -> Table {
    const ROWS: usize = 5;
    let steps = score
        .risk_coverage
        .rchunks(score.risk_coverage.len().div_ceil(ROWS).max(1));
    let points = steps.rev().filter_map(<[_]>::last);
    let rows = points.map(|&(named, wrong)| row![Cell::percent(named, 0), Cell::percent(wrong, 1)]);
    Table::new(["named", "wrong names"], rows)
        .titled("Risk and coverage, if only the most confident guesses are named")
}

fn months(score: &Score) -> Table {
    let rows = score.months.iter().map(|it| {
        let [accuracy, named] = [it.accuracy, it.named].map(|share| Cell::percent(share, 1));
        row![
            &it.month,
            it.samples,
            accuracy,
            named,
            it.wrong_names.map(|share| Cell::percent(share, 1))
        ]
    });
    Table::new(
        ["month", "tested", "accuracy", "named", "wrong names"],
        rows,
    )
    .titled("Month by month, with new families")
}

fn unseen_overview(results: &[Score]) -> Table {
    let rows = results.iter().filter_map(|score| {
        let unseen = score.unseen.as_ref()?;
        Some(row![
            score.learner.to_string(),
            &score.features,
            unseen.samples,
            figure(unseen.auroc),
            Cell::percent(unseen.caught, 1),
            Cell::percent(unseen.refused, 1)
        ])
    });
    Table::new(
        [
            "learner",
            "features",
            "tested",
            "novelty AUROC",
            "caught",
            "known refused",
        ],
        rows,
    )
    .titled("Open-set test on families that were not in training")
}

fn unseen_families(score: &Score, unseen: &Unseen) -> Table {
    let rows = unseen.families.iter().map(|family| {
        row![
            &family.family,
            family.samples,
            Cell::percent(family.caught, 1),
            family.mistaken_for.as_ref()
        ]
    });
    without_empty_columns(Table::new(
        ["family", "tested", "caught", "mistaken for"],
        rows,
    ))
    .titled(format!("By unseen family: {}", score.name()))
}

fn suspects(suspects: &[Suspect]) -> Table {
    let rows = suspects.iter().map(|suspect| {
        row![
            &suspect.sample,
            &suspect.family,
            &suspect.guess,
            Cell::percent(suspect.probability.into(), 1)
        ]
    });
    shortened(
        Table::new(["sample", "label", "guess", "probability"], rows)
            .titled("Samples that look mislabelled"),
    )
}

fn figure(value: f64) -> Cell {
    Cell::Figure(format!("{:.4}", value + 0.0))
}

fn shortened(mut table: Table) -> Table {
    let all = table.rows.len();
    table.rows.truncate(MOST_ROWS);
    table.notes.extend(
        (all > MOST_ROWS)
            .then(|| format!("The first {MOST_ROWS} of {all}; --format json lists them all.")),
    );
    table
}

fn without_empty_columns(mut table: Table) -> Table {
    for column in (0..table.columns.len()).rev() {
        if table.rows.iter().all(|row| row[column] == Cell::Empty) {
            table.columns.remove(column);
            table
                .rows
                .iter_mut()
                .for_each(|row| drop(row.remove(column)));
        }
    }
    table
}
