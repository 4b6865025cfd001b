//! A fitted learner.

use crate::blend::Blend;
use crate::constants::{self, Constants};
use crate::ensemble::Ensemble;
use crate::prediction::{Contribution, Prediction, Query};
use crate::shape::Shape;
use crate::{Error, Neighbour, Training, scores, stored};

#[derive(Debug, Clone)]
pub(crate) enum Predictor {
    Ensemble(Ensemble),
    Blend(Box<Blend>),
}

/// A fitted learner.
#[derive(Debug, Clone)]
pub struct Model {
    classes: usize,
    columns: usize,
    constants: Constants,
    predictor: Predictor,
}

impl Model {
    pub(crate) fn new(training: &Training<'_>, constants: Constants, predictor: Predictor) -> Self {
        let columns = training.matrix.columns().len();
        Self {
            classes: training.classes,
            columns,
            constants,
            predictor,
        }
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// The number of values in a row.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Classifies a row. `neighbours` count only if training had them too.
    ///
    /// # Panics
    /// If the row has not one value for each column.
    pub fn predict(&self, row: &[f32], neighbours: &[Neighbour]) -> Prediction {
        self.predict_all(&[(row, neighbours)]).remove(0)
    }

    /// As [`predict`](Self::predict) for each row, and several times faster for
    /// [`batch_size`](crate::batch_size) rows.
    pub fn predict_all(&self, rows: &[Query<'_>]) -> Vec<Prediction> {
        assert!(
            rows.iter().all(|(row, _)| row.len() == self.columns),
            "one value for each column"
        );
        let ensemble = match &self.predictor {
            Predictor::Blend(blend) => return blend.predict(rows, &self.constants),
            Predictor::Ensemble(ensemble) => ensemble,
        };
        let predict = |(row, _): &Query<'_>| {
            let probabilities = ensemble.probabilities(row, self.classes, &self.constants);
            Prediction {
                class: scores::best(&probabilities) as u32,
                probabilities,
                novelty: None,
                nearest: None,
            }
        };
        rows.iter().map(predict).collect()
    }

    /// The novelty above which a row is of no known class: the model's own choice, or the one that
    /// refuses the share `refusal` of rows of known classes.
    pub fn threshold(&self, refusal: Option<f64>) -> Option<f32> {
        match &self.predictor {
            Predictor::Blend(blend) => Some(blend.threshold(refusal, &self.constants)),
            Predictor::Ensemble(_) => None,
        }
    }

    /// The features that support `class`, the strongest first. `probabilities` are those of the
    /// row's [`Prediction`].
    pub fn explain(&self, row: &[f32], class: u32, probabilities: &[f32]) -> Vec<Contribution> {
        let class = class as usize;
        let mut by_column = vec![0.0; self.columns];
        match &self.predictor {
            Predictor::Blend(blend) => {
                blend.explain(row, class, probabilities, &self.constants, &mut by_column)
            }
            Predictor::Ensemble(ensemble) => ensemble.explain(
                row,
                [class, scores::best_rival(probabilities, class)],
                &self.constants,
                &mut by_column,
            ),
        }
        let mut found: Vec<_> = (by_column.into_iter().enumerate())
            .filter(|&(_, weight)| weight > 0.0)
            .map(|(column, weight)| Contribution { column, weight })
            .collect();
        found.sort_by(|left, right| right.weight.total_cmp(&left.weight));
        found
    }
}

impl From<&Model> for stored::Model {
    fn from(model: &Model) -> Self {
        Self {
            classes: model.classes,
            columns: model.columns,
            constants: model.constants,
            predictor: match &model.predictor {
                Predictor::Ensemble(ensemble) => stored::Predictor::Ensemble(ensemble.to_stored()),
                Predictor::Blend(blend) => stored::Predictor::Blend(Box::new(blend.to_stored())),
            },
        }
    }
}

impl TryFrom<stored::Model> for Model {
    type Error = Error;

    /// Checks that the parts fit together, so that no method of the model panics on them.
    fn try_from(model: stored::Model) -> Result<Self, Error> {
        let stored::Model {
            classes,
            columns,
            constants,
            predictor,
        } = model;
        if classes < 2 || !constants::are_valid(&constants) {
            return Err(Error::Inconsistent);
        }
        let shape = Shape { columns, classes };
        let predictor = match predictor {
            stored::Predictor::Ensemble(ensemble) => {
                Ensemble::from_stored(ensemble, shape).map(Predictor::Ensemble)
            }
            stored::Predictor::Blend(blend) => Blend::from_stored(*blend, shape)
                .map(Box::new)
                .map(Predictor::Blend),
        };
        Ok(Self {
            classes,
            columns,
            constants,
            predictor: predictor.ok_or(Error::Inconsistent)?,
        })
    }
}
