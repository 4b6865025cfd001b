//! Trying the rule on held-out training samples, which sets its thresholds and its estimates.

use std::collections::BTreeMap;

use foldhash::HashMap;
use malcast_learn::HeldOut;
use malcast_progress::Progress;
use rayon::prelude::*;

use super::naming::{Naming, Support};
use super::threshold::{Trial, outcome, thresholds};
use super::{Estimate, Model, ViewPrediction};
use crate::dataset::Later;
use crate::{Dataset, Error, FamilyId, TrainingSample};

struct Tried {
    trial: Trial,
    /// The chance that its guess was right.
    right: f64,
    /// Whether the model that classified it had its family.
    is_known: bool,
    /// In days since 1970.
    day: Option<i64>,
}

const SECONDS_PER_DAY: i64 = 86_400;

impl Model {
    /// Sets the thresholds and the estimate, on the newest samples if the dataset holds them out.
    pub(super) fn calibrate(
        &mut self,
        dataset: &Dataset,
        seed: u64,
        progress: &Progress,
    ) -> Result<(), Error> {
        let mut copies = HashMap::<u32, f64>::default();
        dataset
            .groups
            .iter()
            .for_each(|&group| *copies.entry(group).or_default() += 1.0);
        let weights = Vec::from_iter(dataset.groups.iter().map(|group| copies[group].recip()));
        let known = match &dataset.later {
            Some(later) => self.try_later(later, &weights, seed, progress)?,
            None => self.try_held_out(dataset, &weights, false),
        };
        // With one of two families hidden, the other has no rival and so no margin.
        let hidden =
            (self.families().len() > 2).then(|| self.try_held_out(dataset, &weights, true));
        let hidden = Vec::from_iter(hidden.into_iter().flatten().map(|it| it.trial));
        let accuracy = accuracy(&known, dataset.later.is_some());
        let of_known = Vec::from_iter(known.iter().filter(|it| it.is_known).map(|it| it.trial));
        let known = Vec::from_iter(known.iter().map(|it| it.trial));
        self.naming = Naming::new(thresholds(&of_known, dataset.later.is_some(), &hidden));
        let threshold = self.naming.threshold(None);
        let (named, wrong_names) = outcome(&known, threshold);
        self.estimate = (!known.is_empty()).then(|| Estimate {
            accuracy,
            named,
            wrong_names,
            unknown_named: (!hidden.is_empty()).then(|| outcome(&hidden, threshold).0),
            is_in_time_order: dataset.later.is_some(),
        });
        Ok(())
    }

    /// The newest samples, of new families too, before a model of the older ones.
    fn try_later(
        &self,
        later: &Later,
        weights: &[f64],
        seed: u64,
        progress: &Progress,
    ) -> Result<Vec<Tried>, Error> {
        let older = Self::fit_views(&later.older, self.learner, false, seed, progress)?;
        let (samples, measured) = &later.newest;
        let size = older.batch_size(samples.len());
        let batches = samples.par_chunks(size).zip(measured.par_chunks(size));
        let tried = batches.flat_map_iter(|(samples, measured)| {
            let predictions = samples
                .iter()
                .zip(older.predict(&Vec::from_iter(measured), None));
            Vec::from_iter(predictions.filter_map(|(&index, views)| {
                let sample = &self.vectorizer.samples[index];
                let family = older.families().binary_search(&self.name(sample.family));
                older.try_one(
                    &views,
                    sample,
                    family.ok().map(FamilyId::new),
                    weights[index],
                    false,
                )
            }))
        });
        Ok(tried.collect())
    }

    /// The training samples by their out-of-fold predictions, with their family known or hidden.
    fn try_held_out(&self, dataset: &Dataset, weights: &[f64], is_hidden: bool) -> Vec<Tried> {
        let samples = &self.vectorizer.samples;
        let benign = self.vectorizer.benign();
        let mut held_out = vec![Vec::new(); samples.len()];
        for (view, (model, part)) in self.views.iter().zip(&self.vectorizer.parts).enumerate() {
            let report = model.report.iter();
            // Benign files are never an unknown family to a model that has them.
            let is_tried = |held: &&HeldOut| {
                !is_hidden || Some(part.families[part.classes[held.row] as usize]) != benign
            };
            for held in report
                .flat_map(|it| if is_hidden { &it.hidden } else { &it.known })
                .filter(is_tried)
            {
                held_out[part.samples[held.row] as usize].push((view, held));
            }
        }
        let tried = held_out.par_iter().zip(samples).zip(weights);
        let tried = tried.filter_map(|((held_out, sample), &weight)| {
            let prediction = |&(view, held)| self.held_out(dataset, view, held, is_hidden);
            let views = Vec::from_iter(held_out.iter().map(prediction));
            self.try_one(
                &views,
                sample,
                (!is_hidden).then_some(sample.family),
                weight,
                true,
            )
        });
        tried.collect()
    }

    fn held_out<'a>(
        &'a self,
        dataset: &'a Dataset,
        view: usize,
        held: &HeldOut,
        is_hidden: bool,
    ) -> ViewPrediction<'a> {
        let (model, part) = (&self.views[view], &self.vectorizer.parts[view]);
        let listed: f32 = held.probabilities.iter().map(|it| it.1).sum();
        let unlisted = part.families.len() - held.probabilities.len();
        let mut probabilities =
            vec![(1.0 - listed).max(0.0) / unlisted.max(1) as f32; part.families.len()];
        for &(class, probability) in &held.probabilities {
            probabilities[class as usize] = probability;
        }
        probabilities[part.classes[held.row] as usize] *= f32::from(!is_hidden);
        let left_out = dataset.views[view]
            .left_out
            .iter()
            .map(|all| &all[held.row]);
        ViewPrediction {
            model,
            part,
            row: None,
            shared: left_out
                .map(|it| if is_hidden { &it.hidden } else { &it.known })
                .collect(),
            probabilities,
            novelty: held.novelty,
            threshold: model.model.threshold(None),
            nearest: None,
        }
    }

    /// `truth` is the sample's family, if the model knows that. Features that were `chosen_on_it`
    /// can make a guess right that nothing else supports, so such a guess counts as chance.
    fn try_one(
        &self,
        views: &[ViewPrediction<'_>],
        sample: &TrainingSample,
        truth: Option<FamilyId>,
        weight: f64,
        chosen_on_it: bool,
    ) -> Option<Tried> {
        views.first()?;
        let pooled = self.pooling.pool(views, &self.vectorizer);
        let candidate = self.candidate(views, &pooled, &sample.platform);
        // Related programs are refused too, but counting them keeps the threshold on the safe side.
        let is_named = candidate.support != Support::None
            && Some(candidate.family) != self.vectorizer.benign();
        let trial = Trial {
            margin: is_named.then_some(candidate.margin),
            is_right: Some(candidate.family) == truth,
            weight,
        };
        let mut shared = views.iter().flat_map(|view| &view.shared).peekable();
        let is_doubtful = chosen_on_it
            && shared.peek().is_some()
            && !shared.any(|it| it.with(pooled.guess).is_some());
        let right = match is_doubtful {
            true => 1.0 / self.families().len() as f64,
            false => f64::from(Some(pooled.guess) == truth),
        };
        let day = sample
            .first_seen
            .map(|it| it.as_second().div_euclid(SECONDS_PER_DAY));
        Some(Tried {
            trial,
            right,
            is_known: truth.is_some(),
            day,
        })
    }
}

/// In time order it is a mean over days, since a campaign's burst says little of what follows it.
/// A day weighs its rank, so that the latest count most.
fn accuracy(tried: &[Tried], is_in_time_order: bool) -> f64 {
    let mut days = BTreeMap::<_, (f64, f64)>::new();
    for it in tried {
        let (right, all) = days.entry(it.day.filter(|_| is_in_time_order)).or_default();
        (*right, *all) = (*right + it.right, *all + 1.0);
    }
    let ranked = (1..).map(f64::from).zip(days.values());
    let sum: f64 = ranked.map(|(rank, (right, all))| rank * right / all).sum();
    sum / (days.len() * (days.len() + 1) / 2) as f64
}
