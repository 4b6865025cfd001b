//! ROC curves, calibration, and risk against coverage.

use malcast_families::evaluate::{Score, Unseen};

use crate::layout::{Axis, Block, Chart, Line, Section, Stroke};

/// The most ROC curves in a chart: one for each colour.
const CURVES: usize = 8;
const STEPS: usize = 200;

pub(super) fn section(score: &Score) -> Section {
    let note = "A good ROC curve stays near the top left corner. A well calibrated learner follows the diagonal: of the guesses that it gives 80%, four in five are right.";
    Section::new(
        "ROC and calibration",
        [
            Block::Charts(vec![families(score), calibration(score)]),
            Block::Note(note.into()),
        ],
    )
}

pub(super) fn risk_coverage(score: &Score) -> Section {
    let points = || score.risk_coverage.iter();
    // In percent, since an axis of shares always reaches 100%, where risks are a few.
    let risks = points().map(|&(_, wrong)| 100.0 * wrong);
    let chart = Chart::new(
        "Risk-coverage curve",
        shares("Coverage: samples named", points().map(|&(named, _)| named)),
        "Wrong names, %",
        vec![Line::new("Wrong names, %", Stroke::Solid, 0, risks)],
    );
    let note = "The guesses are named in the order of their margin, the highest first. The curve shows how many of the names so far are wrong, and counts the samples of families that training lacked too.";
    Section::new(
        "Risk and coverage",
        [Block::Charts(vec![chart]), Block::Note(note.into())],
    )
}

/// False positive rates, closer together near 0, where good curves bend.
fn rates() -> impl Iterator<Item = f64> {
    (0..=STEPS).map(|step| (step as f64 / STEPS as f64).powi(2))
}

/// A curve's heights at [`rates`], between its points, which rise from (0, 0) to (1, 1).
fn heights(points: &[(f64, f64)]) -> impl Iterator<Item = f64> {
    rates().map(|rate| {
        let after = points.partition_point(|point| point.0 <= rate);
        match (points[..after].last(), points.get(after)) {
            (Some(left), Some(right)) => {
                left.1 + (right.1 - left.1) * (rate - left.0) / (right.0 - left.0)
            }
            (left, _) => left.map_or(f64::NAN, |point| point.1),
        }
    })
}

fn shares(label: &str, values: impl IntoIterator<Item = f64>) -> Axis {
    Axis::Shares {
        label: label.to_owned(),
        values: values.into_iter().collect(),
    }
}

fn families(score: &Score) -> Chart {
    let mut families: Vec<_> = score
        .families
        .iter()
        .filter_map(|family| Some((family.auc?, family)))
        .collect();
    families.sort_by(|one, other| one.0.total_cmp(&other.0));
    let title = if families.len() > CURVES {
        format!("ROC of the {CURVES} hardest families")
    } else {
        "ROC of each family".to_owned()
    };
    let lines = families
        .iter()
        .take(CURVES)
        .enumerate()
        .map(|(colour, (_, family))| {
            Line::new(&family.family, Stroke::Solid, colour, heights(&family.roc))
        });
    Chart::new(
        title,
        shares("False positive rate", rates()),
        "True positive rate",
        lines.collect(),
    )
    .of_shares()
}

fn calibration(score: &Score) -> Chart {
    let bins = &score.calibration;
    let stated: Vec<_> = [0.0]
        .into_iter()
        .chain(bins.iter().map(|bin| bin.probability))
        .chain([1.0])
        .collect();
    let lines = vec![
        Line::new("Perfect", Stroke::Dashed, CURVES - 1, stated.clone()),
        Line::new(
            "Guessed rightly",
            Stroke::Dotted,
            0,
            bins.iter().map(|bin| bin.accuracy),
        )
        .starting_at(1),
    ];
    Chart::new(
        "Calibration",
        shares("Stated probability", stated),
        "Share of guesses",
        lines,
    )
    .of_shares()
}

pub(super) fn refusals(unseen: &Unseen) -> Chart {
    let line = Line::new(
        "Hidden families' samples called unknown",
        Stroke::Solid,
        0,
        heights(&unseen.roc.points),
    );
    Chart::new(
        "As the threshold moves",
        shares("Known families' samples called unknown", rates()),
        "Hidden families detected",
        vec![line],
    )
    .of_shares()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_is_followed_up_its_steps_and_along_its_slopes() {
        let heights: Vec<_> = heights(&[(0.0, 0.0), (0.0, 0.5), (0.5, 1.0), (1.0, 1.0)]).collect();
        assert_eq!(
            [heights[0], heights[STEPS / 2], heights[STEPS]],
            [0.5, 0.75, 1.0]
        );
    }
}
