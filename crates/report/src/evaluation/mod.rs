//! The evaluation page: how well the learners name samples that they have not seen.

mod comparison;
mod confusion;
mod curves;

use malcast_families::evaluate::{
    Evaluation, FamilyScore, Score, SplitMethod, SplitSummary, Suspect, Unseen, UnseenFamily,
};

use crate::Error;
use crate::layout::{
    Block, Card, Cell, Grid, Page, Section, Tone, decimal, percent, plural, whole,
};

/// The evaluation as one HTML file. The details are those of its best result.
pub fn evaluation_page(evaluation: &Evaluation) -> Result<String, Error> {
    let split = &evaluation.split;
    let subtitle = format!(
        "{} of {}.",
        plural(split.samples, "labelled sample", "labelled samples"),
        plural(split.families, "family", "families")
    );
    let mut sections = Vec::new();
    if let Some(best) = evaluation.results.get(evaluation.best) {
        sections.extend([summary(split, best), learners(evaluation)]);
        if !evaluation.differences.is_empty() {
            sections.push(comparison::differences(evaluation));
        }
        sections.extend((evaluation.results.len() > 1).then(|| comparison::by_family(evaluation)));
        sections.extend([
            families(best),
            confusion::section(best),
            curves::section(best),
            curves::risk_coverage(best),
        ]);
        sections.extend(best.unseen.as_ref().map(|it| unseen(it, best.refused)));
    }
    sections.extend((!evaluation.suspects.is_empty()).then(|| suspects(&evaluation.suspects)));
    Page {
        title: "Classifier evaluation".into(),
        subtitle,
        sections,
    }
    .html()
}

fn interval(score: &Score) -> String {
    let (low, high) = score.accuracy_interval;
    format!("{} to {}", percent(low, 1), percent(high, 1))
}

fn summary(split: &SplitSummary, best: &Score) -> Section {
    let lead = format!(
        "With {} features, the best guess of the {} learner was right for {} of {}, each held out from its training.",
        best.features,
        best.learner,
        whole((best.samples - best.errors) as f64),
        plural(best.samples, "sample", "samples"),
    );
    let mut cards = vec![
        Card::new(
            "Accuracy",
            percent(best.accuracy, 1),
            format!("95% interval: {}", interval(best)),
        ),
        Card::new(
            "Macro-F1",
            decimal(best.macro_f1, 3),
            "Every family weighs the same",
        ),
        Card::new(
            "Calibration error",
            percent(best.calibration_error, 1),
            "The mean gap between probability and accuracy",
        ),
    ];
    cards.extend(best.refused.map(|share| {
        Card::new(
            "Called unknown",
            percent(share, 1),
            "of known families' samples, in the same test as the accuracy",
        )
    }));
    cards.extend(best.unseen.as_ref().map(|unseen| {
        Card::new(
            "Unseen families detected",
            percent(unseen.caught, 1),
            "of their samples were called unknown",
        )
    }));
    let method = match (split.method, split.cutoff) {
        (SplitMethod::Folds, _) => {
            format!("Each sample was tested once, in {} folds.", split.folds)
        }
        (_, Some(cutoff)) => format!(
            "Samples first seen from {} on were tested by a model of the earlier ones.",
            cutoff.strftime("%-d %b %Y")
        ),
        _ => "A separate set was tested.".to_owned(),
    };
    let together = format!(
        "Kept on one side of the split: {}, {} and {}.",
        plural(split.identical, "identical sample", "identical samples"),
        plural(split.near_copies, "near-duplicate", "near-duplicates"),
        plural(
            split.grouped,
            "sample tied by a group",
            "samples tied by a group"
        ),
    );
    let repeats = plural(split.repeats, "test sample repeats", "test samples repeat");
    let copies = match (split.method, best.accuracy_without_repeats) {
        (SplitMethod::Folds, _) => together,
        (_, Some(accuracy)) => format!(
            "{repeats} a training sample; the accuracy on the others is {}.",
            percent(accuracy, 1)
        ),
        (_, None) => format!("{repeats} a training sample."),
    };
    let note = format!("{method} Features were chosen on the training part alone. {copies}");
    let blocks = [Block::Lead(lead), Block::Cards(cards), Block::Note(note)];
    Section::new("Summary", blocks.into_iter().chain(left_out(split)))
}

fn left_out(split: &SplitSummary) -> Option<Block> {
    (split.of_new_families > 0).then(|| {
        Block::Caution(format!(
            "The accuracy leaves out {} whose family was not in the training part.",
            plural(split.of_new_families, "test sample", "test samples")
        ))
    })
}

fn learners(evaluation: &Evaluation) -> Section {
    let row = |(place, score): (usize, &Score)| {
        let is_marked = place == evaluation.best && evaluation.results.len() > 1;
        let accuracy = Cell {
            badge: is_marked.then_some(Tone::Plain),
            ..Cell::percent(score.accuracy, 2)
        };
        vec![
            Cell::text(score.learner),
            Cell::text(&score.features),
            accuracy,
            Cell::number(score.accuracy_interval.0, |_| interval(score)),
            Cell::count(score.errors),
            Cell::decimal(score.macro_f1, 3),
            Cell::decimal(score.auc, 3),
            Cell::decimal(score.log_loss, 3),
        ]
    };
    let columns = [
        "Learner",
        "Features",
        "Accuracy",
        "95% interval",
        "Errors",
        "Macro-F1",
        "AUC",
        "Log loss",
    ];
    let mut blocks = vec![Block::Grid(Grid::new(
        "learners",
        columns,
        evaluation.results.iter().enumerate().map(row),
    ))];
    if evaluation.results.len() > 1 {
        blocks.push(Block::Note(
            "From Families on, this page describes the result whose accuracy is ringed.".into(),
        ));
    }
    Section::new("Learners", blocks)
}

fn families(score: &Score) -> Section {
    let row = |family: &FamilyScore| {
        vec![
            Cell::text(&family.family),
            Cell::count(family.samples),
            Cell::percent(family.precision, 1),
            Cell::percent(family.recall, 1),
            Cell::decimal(family.f1, 3),
            Cell::decimal(family.auc, 3),
        ]
    };
    let columns = ["Family", "Samples", "Precision", "Recall", "F1", "AUC"];
    Section::new(
        "Families",
        [Block::Grid(Grid::new(
            "families",
            columns,
            score.families.iter().map(row),
        ))],
    )
}

/// `refused` is the summary's share of known families' samples that were called unknown.
fn unseen(unseen: &Unseen, refused: Option<f64>) -> Section {
    let lead = format!(
        "With whole families hidden from training, {} of their {} were called unknown. The same models also called {} of the known families' samples unknown, which are false positives. Novelty tells the two apart with an AUROC of {}.",
        percent(unseen.caught, 1),
        plural(unseen.samples, "sample", "samples"),
        percent(unseen.refused, 1),
        decimal(unseen.auroc, 3),
    );
    let row = |family: &UnseenFamily| {
        vec![
            Cell::text(&family.family),
            Cell::count(family.samples),
            Cell::percent(family.caught, 1),
            Cell::text(family.mistaken_for.as_deref().unwrap_or_default()),
        ]
    };
    let grid = Grid::new(
        "hidden families",
        [
            "Hidden family",
            "Samples",
            "Called unknown",
            "Otherwise taken for",
        ],
        unseen.families.iter().map(row),
    );
    let summary = refused.map(|share| percent(share, 1));
    let difference = summary.filter(|share| *share != percent(unseen.refused, 1)).map(|share| {
        Block::Note(format!(
            "The summary's {share} called unknown comes from the same models as its accuracy. The {} here comes only from models that lacked a tested family, which learned from other samples and have other thresholds.",
            percent(unseen.refused, 1)
        ))
    });
    let figures = [
        Block::Grid(grid),
        Block::Charts(vec![curves::refusals(unseen)]),
    ];
    let blocks = [Block::Lead(lead)]
        .into_iter()
        .chain(difference)
        .chain(figures);
    Section::new("Unseen families", blocks)
}

fn suspects(suspects: &[Suspect]) -> Section {
    let row = |suspect: &Suspect| {
        vec![
            Cell::text(&suspect.sample),
            Cell::text(&suspect.family),
            Cell::text(&suspect.guess),
            Cell::percent(f64::from(suspect.probability), 1),
        ]
    };
    let note = "A model that never saw these samples puts them firmly in another family. Check their labels.";
    let grid = Grid::new(
        "samples",
        ["Sample", "Labelled", "Looks like", "Probability"],
        suspects.iter().map(row),
    );
    Section::new(
        "Doubtful labels",
        [Block::Note(note.into()), Block::Grid(grid)],
    )
}
