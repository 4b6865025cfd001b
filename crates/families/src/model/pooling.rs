//! One prediction from those of several views.
//!
//! A family's score is the weighted mean log-probability that it gets in the views where it was
//! seen. The others say nothing for or against it, so which views a family's training samples
//! happened to have is no evidence.

use super::ViewPrediction;
use crate::{FamilyId, Match, Vectorizer};

/// The constants of pooling. A model keeps those that it was trained with.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pooling {
    /// No single view can rule a family out.
    pub(super) least_probability: f32,
    /// A view must name one of its families, even for a sample that is novel in it. This much
    /// log-probability for each unit of novelty lets a family that only others know come first.
    pub(super) novelty_cost: f32,
    /// With this many training samples, novelty lies halfway between the views' mean and the highest.
    pub(super) ample_samples: f32,
    /// The novelty of an empty sample, above that of any other.
    pub(super) empty_novelty: f32,
}

pub(super) struct Pooled {
    /// By family.
    pub(super) probabilities: Vec<f32>,
    pub(super) guess: FamilyId,
    pub(super) novelty: f32,
    pub(super) threshold: Option<f32>,
    pub(super) nearest: Option<Match>,
}

impl Pooling {
    pub(super) const DEFAULT: Self = Self {
        least_probability: 1e-4,
        novelty_cost: 4.0,
        ample_samples: 400.0,
        empty_novelty: 10.0,
    };

    /// With no view to go on, each family is as likely as it was common.
    pub(super) fn pool(&self, views: &[ViewPrediction<'_>], vectorizer: &Vectorizer) -> Pooled {
        self.of_views(views, vectorizer).unwrap_or_else(|| {
            let total = vectorizer.samples.len().max(1) as f32;
            let sizes = vectorizer.family_sizes().into_iter();
            let probabilities = Vec::from_iter(sizes.map(|size| size as f32 / total));
            Pooled {
                guess: likeliest(&probabilities, None).unwrap_or_default(),
                probabilities,
                novelty: self.empty_novelty,
                threshold: None,
                nearest: None,
            }
        })
    }

    fn of_views(&self, views: &[ViewPrediction<'_>], vectorizer: &Vectorizer) -> Option<Pooled> {
        let mut probabilities = vec![0.0; vectorizer.families.len()];
        if let [only] = views {
            for (family, &probability) in only.part.families.iter().zip(&only.probabilities) {
                probabilities[family.index()] = probability;
            }
        } else {
            probabilities = self.blended(views, probabilities.len());
        }
        let guess = likeliest(&probabilities, None)?;
        let informed = || views.iter().filter(|it| it.part.class_of(guess).is_some());
        // Unrelated programs can be the same in one view, as stubs are in their code. Few samples
        // do not show how often, so the view of the highest novelty then decides.
        let excess = |view: &&ViewPrediction<'_>| view.novelty - view.threshold.unwrap_or_default();
        let most_novel = informed().max_by(|one, other| excess(one).total_cmp(&excess(other)))?;
        let scarcity = 1.0 / (1.0 + (vectorizer.samples.len() as f32 / self.ample_samples).powi(2));
        let total: f32 = informed().map(|view| view.model.weight).sum();
        let pool = |value: fn(&ViewPrediction<'_>) -> Option<f32>| {
            let highest = value(most_novel)?;
            let below = informed().map(|view| Some(view.model.weight * (highest - value(view)?)));
            Some(highest - (1.0 - scarcity) * below.sum::<Option<f32>>()? / total)
        };
        Some(Pooled {
            novelty: pool(|view| Some(view.novelty))?,
            threshold: pool(|view| view.threshold),
            nearest: informed().find_map(|view| view.nearest),
            probabilities,
            guess,
        })
    }

    fn blended(&self, views: &[ViewPrediction<'_>], families: usize) -> Vec<f32> {
        let mut sums = vec![(0.0, 0.0); families];
        for view in views {
            let cost = self.novelty_cost * view.novelty.clamp(0.0, 2.0);
            for (family, probability) in view.part.families.iter().zip(&view.probabilities) {
                let (score, weights) = &mut sums[family.index()];
                *score += view.model.weight * ((probability + self.least_probability).ln() - cost);
                *weights += view.model.weight;
            }
        }
        let odds = |(score, weights): (f32, f32)| match weights > 0.0 {
            true => (score / weights).exp(),
            false => 0.0,
        };
        let odds: Vec<f32> = sums.into_iter().map(odds).collect();
        let total: f32 = odds.iter().sum();
        odds.into_iter().map(|odds| odds / total).collect()
    }
}

/// The first of the likeliest families, apart from one.
pub(super) fn likeliest(probabilities: &[f32], except: Option<FamilyId>) -> Option<FamilyId> {
    let all = (0..probabilities.len()).rev().map(FamilyId::new);
    all.filter(|&family| Some(family) != except)
        .max_by(|one, other| probabilities[one.index()].total_cmp(&probabilities[other.index()]))
}
