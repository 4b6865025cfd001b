//! A sample as features.

use malcast_samples::{Kind, Parts, Platform};

use super::FeatureVector;
use crate::Match;
use crate::content::Shared;

/// A sample as one [`Vectorizer`](crate::Vectorizer) sees it, ready for any model fitted with that.
#[derive(Debug, Clone, Default)]
pub struct Measured {
    /// Its path or row id.
    pub name: String,
    pub sha256: Option<[u8; 32]>,
    /// These two are computed only on request.
    pub md5: Option<[u8; 16]>,
    pub sha1: Option<[u8; 20]>,
    /// A table's row has none.
    pub kind: Option<Kind>,
    /// Whether its code looks compressed or encrypted, if its structure was read.
    pub packed: Option<bool>,
    pub(crate) platform: Platform,
    pub(crate) parts: Parts,
    /// Those of its parts that are classified on their own too, by their index.
    pub(crate) of_parts: Vec<(usize, Measured)>,
    /// One for each of the vectorizer's views; all are `None` for an empty sample.
    pub(crate) views: Vec<Option<ViewMeasure>>,
}

#[derive(Debug, Clone)]
pub(crate) struct ViewMeasure {
    pub(crate) row: FeatureVector,
    /// The nearest of the view's training samples in each of the nearest families.
    pub(crate) matches: Vec<Match>,
    /// One for each of the view's indexes of content.
    pub(crate) shared: Vec<Shared>,
}

impl ViewMeasure {
    pub(crate) fn of_values(values: Vec<f32>, matches: Vec<Match>) -> Self {
        Self {
            row: FeatureVector {
                values,
                offsets: Vec::new(),
            },
            matches,
            shared: Vec::new(),
        }
    }
}
