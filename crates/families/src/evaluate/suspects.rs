//! The samples that look mislabelled.

use super::Suspect;
use super::subjects::Subjects;
use super::trial::{Prediction, Trial};

/// Another family needs this probability before a label is doubted.
const LEAST_PROBABILITY: f32 = 0.8;

/// The samples that the best trial puts firmly in another family, where most trials that tested
/// them agree. One that is `unknown` is novel, which says nothing against its label, so a
/// model that cannot say `unknown` lists none.
pub(super) fn of(trials: &[Trial], best: usize, subjects: &Subjects<'_>) -> Vec<Suspect> {
    let is_firm = |prediction: &&Prediction| {
        !prediction.is_right(subjects)
            && prediction.probability >= LEAST_PROBABILITY
            && prediction.is_refused == Some(false)
    };
    let mut doubts: Vec<Option<(&Prediction, isize)>> = vec![None; subjects.len()];
    trials[best]
        .predictions
        .iter()
        .filter(is_firm)
        .for_each(|prediction| doubts[prediction.subject] = Some((prediction, 0)));
    for prediction in trials.iter().flat_map(|trial| &trial.predictions) {
        if let Some((firm, lead)) = &mut doubts[prediction.subject] {
            *lead += if prediction.guess == firm.guess {
                1
            } else {
                -1
            };
        }
    }
    let confirmed = doubts.into_iter().flatten().filter(|&(_, lead)| lead > 0);
    let tested = confirmed.map(|(prediction, _)| Suspect {
        sample: subjects.member(prediction.subject).name.clone(),
        family: subjects.family_name(subjects.label(prediction.subject)),
        guess: subjects.family_name(prediction.guess),
        probability: prediction.probability,
    });
    let mut suspects: Vec<Suspect> = tested
        .chain(trials[best].own_suspects.iter().cloned())
        .collect();
    suspects.sort_by(|one, other| other.probability.total_cmp(&one.probability));
    suspects
}
