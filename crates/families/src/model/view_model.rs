//! What was learned from one view.

use std::sync::OnceLock;

use malcast_learn::{Kind, Learner, Prediction, Report, Training};
use malcast_progress::Progress;
use rayon::prelude::*;

use crate::content::Shared;
use crate::features::{FeatureVector, ViewMeasure, ViewVectorizer};
use crate::file::stored;
use crate::leakage::median;
use crate::{Content, Error, Match};

/// A feature is no evidence for a family if more than this share of the benign samples hold it.
const BENIGN_SHARE: f64 = 0.02;
/// A view weighs the inverse of its error rate plus this, so that none outweighs the rest by luck.
const ERROR_FLOOR: f64 = 0.1;

/// A fitted learner, on the classes of one view.
#[derive(Debug, Clone)]
pub(super) struct ViewModel {
    pub(super) model: malcast_learn::Model,
    /// Nearest neighbours, beside a learner that gives no novelty.
    novelty_model: Option<malcast_learn::Model>,
    pub(super) report: Option<Report>,
    /// Its weight among the views.
    pub(super) weight: f32,
    pub(super) benign_class: Option<u32>,
    /// The boolean columns that benign samples hold, ascending.
    pub(super) benign_columns: Vec<usize>,
    /// For a table, the median of each column, class by class.
    pub(super) medians: Vec<f32>,
    /// What the columns stand for, once an explanation has needed that.
    pub(super) contents: OnceLock<Vec<(Content, Kind)>>,
}

/// What the model of one view says of a sample.
pub(super) struct ViewPrediction<'a> {
    pub(super) model: &'a ViewModel,
    pub(super) part: &'a ViewVectorizer,
    /// None for a training sample.
    pub(super) row: Option<&'a FeatureVector>,
    /// One for each of the view's indexes of content.
    pub(super) shared: Vec<&'a Shared>,
    /// By the view's classes.
    pub(super) probabilities: Vec<f32>,
    pub(super) novelty: f32,
    pub(super) threshold: Option<f32>,
    /// By its index among the vectorizer's samples.
    pub(super) nearest: Option<Match>,
}

impl ViewModel {
    pub(super) fn fit(
        training: &Training<'_>,
        learner: Learner,
        with_novelty: bool,
        benign_class: Option<u32>,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let fitted = learner.fit(training, seed, progress)?;
        let neighbours = (with_novelty && fitted.report.is_none())
            .then(|| Learner::NearestNeighbours.fit(training, seed, progress));
        let accuracy = fitted.report.as_ref().and_then(|report| report.accuracy);
        Ok(Self {
            model: fitted.model,
            novelty_model: neighbours.transpose()?.map(|fitted| fitted.model),
            report: fitted.report,
            weight: (1.0 / (1.0 - accuracy.unwrap_or(0.5) + ERROR_FLOOR)) as f32,
            benign_class,
            benign_columns: benign_class.map_or(Vec::new(), |class| held_by(training, class)),
            medians: Vec::new(),
            contents: OnceLock::new(),
        })
    }

    /// A learner of the study refuses nothing, as published, unless a `refusal` is asked for.
    pub(super) fn predict<'a>(
        &'a self,
        part: &'a ViewVectorizer,
        measures: &[&'a ViewMeasure],
        refusal: Option<f64>,
    ) -> Vec<ViewPrediction<'a>> {
        let threshold = match &self.novelty_model {
            _ if refusal == Some(0.0) => None,
            Some(model) => refusal.and_then(|_| model.threshold(refusal)),
            None => self.model.threshold(refusal),
        };
        let neighbours = Vec::from_iter(measures.iter().map(|it| part.neighbours(&it.matches)));
        let rows = measures.iter().zip(&neighbours);
        let rows = Vec::from_iter(rows.map(|(it, near)| (&it.row.values[..], &near[..])));
        let mut beside = (self.novelty_model.iter()).flat_map(|model| model.predict_all(&rows));
        let combine = |(&measure, own): (&&'a ViewMeasure, Prediction)| {
            let beside = beside.next();
            let with_novelty = beside.as_ref().unwrap_or(&own);
            let nearest = match part.sketches {
                Some(_) => measure.matches.first().map(|it| (it.sample, it.similarity)),
                None => with_novelty.nearest.map(|it| (it.row, it.similarity)),
            };
            let doubt = 1.0 - own.probabilities[own.class as usize];
            ViewPrediction {
                model: self,
                part,
                row: Some(&measure.row),
                shared: measure.shared.iter().collect(),
                novelty: with_novelty.novelty.unwrap_or(doubt),
                threshold,
                nearest: nearest.and_then(|(row, similarity)| {
                    let sample = *part.samples.get(row)? as usize;
                    Some(Match { sample, similarity })
                }),
                probabilities: own.probabilities,
            }
        };
        let own = measures.iter().zip(self.model.predict_all(&rows));
        own.map(combine).collect()
    }

    pub(super) fn to_stored(&self) -> stored::Learner {
        stored::Learner {
            model: (&self.model).into(),
            novelty_model: self.novelty_model.as_ref().map(Into::into),
            report: self.report.as_ref().map(Into::into),
            weight: self.weight,
            benign_class: self.benign_class,
            benign_columns: self.benign_columns.clone(),
            medians: stored::Packed(self.medians.clone()),
        }
    }

    /// `None` unless it was fitted on the columns and classes of this view.
    pub(super) fn from_stored(it: stored::Learner, part: &ViewVectorizer) -> Option<Self> {
        let shape = (part.features.columns().len(), part.families.len());
        let live = |stored| {
            let model = malcast_learn::Model::try_from(stored).ok()?;
            ((model.columns(), model.classes()) == shape).then_some(model)
        };
        Some(Self {
            model: live(it.model)?,
            novelty_model: (it.novelty_model).map_or(Some(None), |model| live(model).map(Some))?,
            report: it.report.map(Report::try_from).transpose().ok()?,
            weight: it.weight,
            benign_class: it.benign_class,
            benign_columns: it.benign_columns,
            medians: it.medians.0,
            contents: OnceLock::new(),
        })
    }
}

/// The boolean columns that the rows of a class commonly hold.
fn held_by(training: &Training<'_>, class: u32) -> Vec<usize> {
    let (matrix, rows) = (training.matrix, 0..training.labels.len());
    let rows = Vec::from_iter(rows.filter(|&row| training.labels[row] == class));
    let is_held = |&column: &usize| {
        let holders = rows.iter().filter(|&&row| matrix.value(row, column) == 1.0);
        matrix.columns()[column].kind == Kind::Boolean
            && holders.count() as f64 > BENIGN_SHARE * rows.len() as f64
    };
    (0..matrix.columns().len()).filter(is_held).collect()
}

/// The median of each column, class by class; NaN where a class has no value.
pub(super) fn medians(training: &Training<'_>) -> Vec<f32> {
    let mut classes = vec![Vec::new(); training.classes];
    (0..)
        .zip(training.labels)
        .for_each(|(row, &class)| classes[class as usize].push(row));
    let of_class = |rows: Vec<usize>| {
        let column =
            move |column| median(rows.iter().map(|&row| training.matrix.value(row, column)));
        (0..training.matrix.columns().len())
            .map(column)
            .map(|it| it.unwrap_or(f32::NAN))
    };
    classes.into_par_iter().flat_map_iter(of_class).collect()
}
