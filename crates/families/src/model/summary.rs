//! What a model knows.

use std::collections::BTreeMap;

use malcast_learn::Learner;
use serde::{Deserialize, Serialize};

use super::{Model, ViewModel};
use crate::features::ViewVectorizer;
use crate::{FamilyId, Feature, Selection, View};

/// What a model knows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub format_version: u32,
    pub learner: Learner,
    pub selection: Selection,
    /// How many samples it learned from.
    pub samples: usize,
    /// The share of right guesses to expect.
    pub estimated_accuracy: Option<f64>,
    /// What to expect of its verdicts. A model of format 1 does not know.
    #[serde(default)]
    pub estimate: Option<Estimate>,
    pub families: Vec<FamilySummary>,
    pub views: Vec<ViewSummary>,
    /// What its verdicts carry as `model`.
    #[serde(default)]
    pub model: String,
}

/// How the default verdicts fared on held-out training samples.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The share whose guess was right.
    pub accuracy: f64,
    /// The share that got a family's name.
    pub named: f64,
    /// The share of those names that was wrong.
    pub wrong_names: f64,
    /// The share that got a name while their own family was hidden.
    pub unknown_named: Option<f64>,
    /// Whether the samples were the newest, classified by a model of the older ones.
    pub is_in_time_order: bool,
}

/// One family of a model.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FamilySummary {
    pub family: String,
    pub samples: usize,
    /// The views that it can be recognised by.
    pub views: Vec<View>,
}

/// What a model learned from one view. The rates are out-of-fold, but of features that were
/// chosen on all samples, so they only compare the views.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ViewSummary {
    pub view: View,
    pub samples: usize,
    pub families: usize,
    pub features: Vec<Feature>,
    pub columns: usize,
    pub accuracy: Option<f64>,
    /// The share of known families' samples that it calls unknown.
    pub known_refused: Option<f64>,
    /// The share of a hidden family's samples that it calls unknown.
    pub unseen_caught: Option<f64>,
    /// Each learner's share in its decisions.
    pub blend: BTreeMap<String, f64>,
}

/// A training sample that the others put firmly in another family.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Suspect {
    pub sample: String,
    /// Its label.
    pub family: String,
    /// What it seems to be.
    pub guess: String,
    pub probability: f32,
}

impl Model {
    /// What it knows.
    pub fn summary(&self) -> Summary {
        let parts = &self.vectorizer.parts;
        let family = |(index, samples)| {
            let id = FamilyId::new(index);
            let having = parts.iter().filter(|part| part.class_of(id).is_some());
            FamilySummary {
                family: self.name(id),
                samples,
                views: having.map(ViewVectorizer::view).collect(),
            }
        };
        let views = Vec::from_iter(parts.iter().zip(&self.views).map(ViewSummary::of));
        let sizes = self.vectorizer.family_sizes().into_iter();
        let best_view = views.iter().filter_map(|it| it.accuracy).reduce(f64::max);
        Summary {
            format_version: self.format_version,
            learner: self.learner,
            selection: self.vectorizer.selection,
            samples: self.vectorizer.samples.len(),
            estimated_accuracy: self.estimate.map(|it| it.accuracy).or(best_view),
            estimate: self.estimate,
            families: sizes.enumerate().map(family).collect(),
            views,
            model: self.identity(),
        }
    }

    /// Drops the out-of-fold rates, for a model whose features had seen the labels of every fold.
    pub fn forget_estimates(&mut self) {
        self.estimate = None;
        self.checksum.take();
        for report in self.views.iter_mut().flat_map(|view| &mut view.report) {
            (report.accuracy, report.refused, report.caught) = (None, None, None);
        }
    }

    /// The training samples that look mislabelled in most of their views, the clearest first.
    /// A model that was loaded from a file has none.
    pub fn suspects(&self) -> Vec<Suspect> {
        let parts = &self.vectorizer.parts;
        let mut votes = BTreeMap::<(u32, FamilyId), Vec<f32>>::new();
        for (part, model) in parts.iter().zip(&self.views) {
            for it in model.report.iter().flat_map(|report| &report.suspects) {
                let key = (part.samples[it.row], part.families[it.class as usize]);
                votes.entry(key).or_default().push(it.probability);
            }
        }
        let suspect = |((index, guess), votes): ((u32, FamilyId), Vec<f32>)| {
            let has_it = |part: &&ViewVectorizer| part.samples.binary_search(&index).is_ok();
            let sample = &self.vectorizer.samples[index as usize];
            (2 * votes.len() > parts.iter().filter(has_it).count()).then(|| Suspect {
                sample: sample.name.clone(),
                family: self.name(sample.family),
                guess: self.name(guess),
                probability: votes.iter().sum::<f32>() / votes.len() as f32,
            })
        };
        let mut suspects: Vec<Suspect> = votes.into_iter().filter_map(suspect).collect();
        suspects.sort_by(|one, other| other.probability.total_cmp(&one.probability));
        suspects
    }
}

impl ViewSummary {
    fn of((part, model): (&ViewVectorizer, &ViewModel)) -> Self {
        let report = model.report.as_ref();
        Self {
            view: part.view(),
            samples: part.samples.len(),
            families: part.families.len(),
            features: part.kinds(),
            columns: model.model.columns(),
            accuracy: report.and_then(|report| report.accuracy),
            known_refused: report.and_then(|report| report.refused),
            unseen_caught: report.and_then(|report| report.caught),
            blend: report.iter().flat_map(|it| it.weights.clone()).collect(),
        }
    }
}
