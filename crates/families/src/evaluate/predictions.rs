//! What each result said of each test sample.

use malcast_learn::Learner;

use super::Score;
use super::rounds::Schedule;
use super::subjects::Subjects;
use super::trial::{Prediction, Trial};
use crate::leakage::LeakageGroups;
use crate::{Reason, UNKNOWN};

/// What each result said of each test sample.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Predictions {
    families: Vec<String>,
    /// One for each subject.
    samples: Vec<LabelledSample>,
    /// Each result's learner, feature set and predictions.
    results: Vec<(Learner, String, Vec<Prediction>)>,
}

#[derive(Debug, Clone, PartialEq)]
struct LabelledSample {
    name: String,
    index: usize,
    sha256: Option<[u8; 32]>,
    label: usize,
    set: u32,
    is_repeat: bool,
}

/// What one learner, on one feature set, said of a sample that it had not seen.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SamplePrediction<'a> {
    /// Its path or row id.
    pub sample: &'a str,
    /// Its index among the samples or rows that its corpus was given.
    pub index: usize,
    /// A table's row has none.
    pub sha256: Option<&'a [u8; 32]>,
    pub label: &'a str,
    /// Counted from 0. A split without folds has only that one.
    pub fold: usize,
    /// The number that it shares with its copies, its near-duplicates and its group.
    pub set: u32,
    /// Whether training had a sample of its set.
    pub is_repeat: bool,
    /// Whether training had its family. Only then does it count for the accuracy.
    pub is_known_family: bool,
    pub learner: Learner,
    /// The feature set's name.
    pub features: &'a str,
    pub guess: &'a str,
    /// That of the guess.
    pub probability: f32,
    /// The guess, or [`UNKNOWN`].
    pub verdict: &'a str,
    /// Why the verdict is unknown.
    pub reason: Option<Reason>,
    pub novelty: f32,
    pub margin: f32,
}

impl Predictions {
    pub(super) fn new(
        trials: Vec<Trial>,
        scores: &[Score],
        subjects: &Subjects<'_>,
        leakage: &LeakageGroups,
        schedule: &Schedule,
    ) -> Self {
        let sample = |subject: usize| {
            let member = subjects.member(subject);
            LabelledSample {
                name: member.name.clone(),
                index: member.id,
                sha256: member.sha256,
                label: subjects.label(subject),
                set: leakage.sets[subject],
                is_repeat: schedule.is_repeat[subject],
            }
        };
        let result = |(trial, score): (Trial, &Score)| {
            let mut predictions = trial.predictions;
            predictions.extend(trial.of_new_families);
            predictions.sort_unstable_by_key(|prediction| prediction.subject);
            (score.learner, score.features.clone(), predictions)
        };
        Self {
            families: subjects.families.iter().map(|&it| it.to_owned()).collect(),
            samples: (0..subjects.len()).map(sample).collect(),
            results: trials.into_iter().zip(scores).map(result).collect(),
        }
    }

    /// Result by result, and within one in the order of the samples.
    pub fn iter(&self) -> impl Iterator<Item = SamplePrediction<'_>> {
        self.results
            .iter()
            .flat_map(move |(learner, features, predictions)| {
                predictions.iter().map(move |it| {
                    let (sample, guess) =
                        (&self.samples[it.subject], self.families[it.guess].as_str());
                    SamplePrediction {
                        sample: &sample.name,
                        index: sample.index,
                        sha256: sample.sha256.as_ref(),
                        label: &self.families[sample.label],
                        fold: it.fold,
                        set: sample.set,
                        is_repeat: sample.is_repeat,
                        is_known_family: it.is_trained,
                        learner: *learner,
                        features,
                        guess,
                        probability: it.probability,
                        verdict: it.reason.map_or(guess, |_| UNKNOWN),
                        reason: it.reason,
                        novelty: it.novelty,
                        margin: it.margin,
                    }
                })
            })
    }
}
