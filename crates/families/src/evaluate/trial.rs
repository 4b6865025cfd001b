//! Choosing features, fitting and classifying, each on one round's training samples alone.

use malcast_learn::Learner;
use malcast_progress::Progress;
use rayon::prelude::*;

use super::rounds::{Round, Schedule};
use super::subjects::Subjects;
use super::{FeatureSet, Plan, Split};
use crate::dataset::Purpose;
use crate::{Dataset, Error, Measured, Model, Reason, Suspect, UNKNOWN, Verdict, VerdictOptions};

/// What a model said of a sample that it had not seen.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Prediction {
    pub(super) subject: usize,
    pub(super) fold: usize,
    pub(super) guess: usize,
    pub(super) probability: f32,
    pub(super) novelty: f32,
    pub(super) margin: f32,
    /// Whether the verdict is `unknown`; none from a model that never says so.
    pub(super) is_refused: Option<bool>,
    pub(super) reason: Option<Reason>,
    /// Whether the model knows the sample's family.
    pub(super) is_trained: bool,
}

impl Prediction {
    pub(super) fn is_right(&self, subjects: &Subjects<'_>) -> bool {
        self.guess == subjects.label(self.subject)
    }

    pub(super) fn is_named(&self) -> bool {
        self.is_refused != Some(true)
    }
}

/// All that one learner said on one feature set.
pub(super) struct Trial {
    pub(super) learner: Learner,
    /// On the samples of known families, in the rounds that hide none.
    pub(super) predictions: Vec<Prediction>,
    /// For each of those, every family's probability.
    pub(super) probabilities: Vec<Vec<f32>>,
    /// On the samples of families that training lacked, in those same rounds.
    pub(super) of_new_families: Vec<Prediction>,
    /// All predictions of each round that counts for the unseen figures.
    pub(super) with_unseen: Vec<Vec<Prediction>>,
    /// What the model thinks of its own training samples, where those are never tested.
    pub(super) own_suspects: Vec<Suspect>,
}

/// One round's features.
struct RoundFeatures<'a> {
    subjects: &'a Subjects<'a>,
    round: &'a Round,
    dataset: Dataset,
    measured: Vec<Measured>,
    /// The subjects' number of each of the dataset's families.
    families: Vec<usize>,
}

impl Trial {
    /// One for each learner. A round whose training samples lack the features is passed over.
    pub(super) fn run_all(
        subjects: &Subjects<'_>,
        schedule: &Schedule,
        set: &FeatureSet,
        plan: &Plan<'_>,
        progress: &Progress,
    ) -> Result<Vec<Self>, Error> {
        let mut trials: Vec<Self> = plan.learners.iter().copied().map(Self::new).collect();
        let mut lack = None;
        for round in &schedule.rounds {
            let features = match RoundFeatures::new(subjects, round, set, &progress.muted()) {
                Err(problem @ Error::NoFeatures { .. }) => {
                    lack = Some(problem);
                    progress.advance(1 + trials.len() as u64)?;
                    continue;
                }
                features => features?,
            };
            progress.advance(1)?;
            trials
                .par_iter_mut()
                .with_max_len(1)
                .try_for_each(|trial| {
                    trial.run_round(&features, plan, &progress.muted())?;
                    Ok::<_, Error>(progress.advance(1)?)
                })?;
        }
        if trials.iter().any(|trial| trial.predictions.is_empty()) {
            let unshared = || {
                Error::Evaluation(format!(
                    "no test sample of a known family has the features {}",
                    set.name
                ))
            };
            return Err(lack.unwrap_or_else(unshared));
        }
        Ok(trials)
    }

    fn new(learner: Learner) -> Self {
        Self {
            learner,
            predictions: Vec::new(),
            probabilities: Vec::new(),
            of_new_families: Vec::new(),
            with_unseen: Vec::new(),
            own_suspects: Vec::new(),
        }
    }

    fn run_round(
        &mut self,
        features: &RoundFeatures<'_>,
        plan: &Plan<'_>,
        progress: &Progress,
    ) -> Result<(), Error> {
        let is_hiding = features.round.is_hiding;
        let fit = if is_hiding || plan.refusal.is_some() {
            Dataset::fit_with_novelty
        } else {
            Dataset::fit
        };
        let model = fit(&features.dataset, self.learner, plan.seed, progress)?;
        let options = VerdictOptions {
            refusal: plan.refusal,
            precision: plan.precision,
            probabilities: !is_hiding,
            ..VerdictOptions::default()
        };
        let verdicts = features
            .measured
            .par_chunks(model.batch_size(features.measured.len()))
            .flat_map_iter(|batch| model.classify_measured(batch, &options));
        let tests = features
            .round
            .test
            .par_iter()
            .zip(verdicts.collect::<Vec<_>>());
        let predicted = tests.filter_map(|(&subject, verdict)| {
            features.prediction(&model, subject, verdict, &options)
        });
        let (predictions, probabilities): (Vec<Prediction>, Vec<Vec<f32>>) = predicted.unzip();
        if !is_hiding {
            let trained = predictions
                .iter()
                .zip(probabilities)
                .filter(|(prediction, _)| prediction.is_trained);
            for (&prediction, probabilities) in trained {
                self.predictions.push(prediction);
                self.probabilities.push(probabilities);
            }
            self.of_new_families
                .extend(predictions.iter().filter(|it| !it.is_trained));
            if !matches!(plan.split, Split::Folds(_)) {
                self.own_suspects = model.suspects();
            }
        }
        if is_hiding
            || !plan.unseen
                && predictions
                    .iter()
                    .any(|prediction| prediction.is_refused.is_some())
        {
            self.with_unseen.push(predictions);
        }
        Ok(())
    }
}

impl<'a> RoundFeatures<'a> {
    fn new(
        subjects: &'a Subjects<'a>,
        round: &'a Round,
        set: &FeatureSet,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let dataset = Dataset::for_purpose(
            Purpose::Testing,
            subjects.corpus,
            &subjects.indexes(&round.train),
            &set.recipe,
            progress,
        )?;
        let measured = subjects.measure(&round.test, dataset.vectorizer(), progress)?;
        let number = |family: &String| {
            subjects
                .corpus
                .families()
                .partition_point(|other| other < family)
        };
        let families = dataset.vectorizer().families().iter().map(number).collect();
        Ok(Self {
            subjects,
            round,
            dataset,
            measured,
            families,
        })
    }

    /// The prediction and any probabilities asked for; none for a sample that lacks the features.
    fn prediction(
        &self,
        model: &Model,
        subject: usize,
        verdict: Verdict,
        options: &VerdictOptions,
    ) -> Option<(Prediction, Vec<f32>)> {
        let verdict = Some(verdict).filter(|verdict| !verdict.views.is_empty())?;
        let mut probabilities = vec![
            0.0;
            if options.probabilities {
                self.subjects.families.len()
            } else {
                0
            }
        ];
        for (&family, &probability) in self.families.iter().zip(&verdict.probabilities) {
            probabilities[family] = probability;
        }
        let prediction = Prediction {
            subject,
            fold: self.round.fold,
            guess: self.families[model
                .families()
                .partition_point(|family| *family < verdict.guess)],
            probability: verdict.probability,
            novelty: verdict.novelty,
            margin: verdict.margin.unwrap_or_default(),
            is_refused: verdict.threshold.map(|_| verdict.family == UNKNOWN),
            reason: verdict.reason,
            is_trained: self
                .families
                .binary_search(&self.subjects.label(subject))
                .is_ok(),
        };
        Some((prediction, probabilities))
    }
}

/// The share of the predictions of which something holds; none if there are none.
pub(super) fn share<'a>(
    predictions: impl IntoIterator<Item = &'a Prediction>,
    holds: impl Fn(&Prediction) -> bool,
) -> Option<f64> {
    let count = |(part, all), prediction| (part + usize::from(holds(prediction)), all + 1);
    let (part, all): (usize, usize) = predictions.into_iter().fold((0, 0), count);
    (all > 0).then(|| part as f64 / all as f64)
}
