//! Each test sample's fold and prediction as a table.

use super::{Predictions, SamplePrediction};
use crate::{Table, Tabular, row};

/// An earlier file of predictions is known by these.
pub(crate) const PREDICTION_COLUMNS: [&str; 16] = [
    "sample",
    "label",
    "fold",
    "learner",
    "features",
    "guess",
    "probability",
    "verdict",
    "reason",
    "novelty",
    "margin",
    "known_family",
    "repeat",
    "set",
    "index",
    "sha256",
];

impl Tabular for Predictions {
    fn table(&self) -> Table {
        let cells = |it: SamplePrediction<'_>| {
            row![
                it.sample,
                it.label,
                it.fold,
                it.learner.to_string(),
                it.features,
                it.guess,
                it.probability,
                it.verdict,
                it.reason.map(|reason| reason.name()),
                it.novelty,
                it.margin,
                it.is_known_family,
                it.is_repeat,
                it.set,
                it.index,
                it.sha256.map(hex::encode),
            ]
        };
        Table::new(PREDICTION_COLUMNS, self.iter().map(cells))
    }
}
