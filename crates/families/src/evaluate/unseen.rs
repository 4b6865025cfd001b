//! How a learner treats the families that training lacked.

use std::collections::BTreeMap;

use malcast_learn::{Roc, auroc};

use super::subjects::Subjects;
use super::trial::{Prediction, share};
use super::{Unseen, UnseenFamily};

/// The figures of the rounds that tested both known families and others; none if none did.
pub(super) fn of(rounds: &[Vec<Prediction>], subjects: &Subjects<'_>) -> Option<Unseen> {
    let (mut unseen, mut known, mut areas) = (Vec::new(), Vec::new(), Vec::new());
    for predictions in rounds {
        let (trained, untrained): (Vec<&Prediction>, Vec<&Prediction>) = predictions
            .iter()
            .partition(|prediction| prediction.is_trained);
        if let Some(area) = auroc(&novelties(&untrained), &novelties(&trained)) {
            areas.push(area);
            unseen.extend(untrained);
            known.extend(trained);
        }
    }
    let roc = Roc::new(&novelties(&unseen), &novelties(&known))?;
    let mut by_family = BTreeMap::<usize, Vec<&Prediction>>::new();
    unseen.iter().for_each(|&prediction| {
        by_family
            .entry(subjects.label(prediction.subject))
            .or_default()
            .push(prediction)
    });
    let describe = |(family, predictions): (usize, Vec<&Prediction>)| UnseenFamily {
        family: subjects.family_name(family),
        samples: predictions.len(),
        caught: refused(&predictions),
        mistaken_for: usual_verdict(&predictions).map(|family| subjects.family_name(family)),
    };
    Some(Unseen {
        samples: unseen.len(),
        auroc: areas.iter().sum::<f64>() / areas.len() as f64,
        caught: refused(&unseen),
        refused: refused(&known),
        roc,
        families: by_family.into_iter().map(describe).collect(),
    })
}

fn novelties(predictions: &[&Prediction]) -> Vec<f32> {
    predictions
        .iter()
        .map(|prediction| prediction.novelty)
        .collect()
}

fn refused(predictions: &[&Prediction]) -> f64 {
    share(predictions.iter().copied(), |it| !it.is_named()).unwrap_or_default()
}

/// The family that most of the predictions that name one give.
fn usual_verdict(predictions: &[&Prediction]) -> Option<usize> {
    let mut counts = BTreeMap::<usize, usize>::new();
    for prediction in predictions.iter().filter(|it| it.is_named()) {
        *counts.entry(prediction.guess).or_default() += 1;
    }
    counts
        .into_iter()
        .rev()
        .max_by_key(|&(_, count)| count)
        .map(|(family, _)| family)
}
