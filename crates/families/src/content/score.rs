//! How much evidence for a family a sample's exclusive content is.

use serde::{Deserialize, Serialize};

use super::keys::{KeyKind, Sampling};
use crate::FamilyId;

/// The constants of one kind of key. A model keeps those that it was trained with.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Scoring {
    pub(super) amount_weight: f32,
    /// Keys of this amount double the odds of a family, at a weight of one.
    pub(super) unit: f32,
    pub(super) coverage_weight: f32,
}

/// What a sample holds of one family's exclusive content.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Overlap {
    pub(crate) family: FamilyId,
    /// What its amount adds to the family's score in its view, and its coverage in all.
    pub(crate) amount_score: f32,
    pub(crate) coverage_score: f32,
    /// Its share of the keys that every sample of the family holds. For a training sample that is
    /// left out, all keys stand in for those.
    pub(crate) core_coverage: f32,
    /// Whether most of it is held by packed samples alone.
    pub(crate) may_be_stub: bool,
}

impl Scoring {
    /// Strings and imports outlast a rebuild, so a member holds most of them. Bytes and runs of
    /// tokens depend on the compiler.
    pub(super) fn of(sampling: Sampling) -> Self {
        let (amount_weight, coverage_weight) = match sampling.kind {
            KeyKind::Bytes => (1.3, 0.0),
            KeyKind::Words if sampling.is_of_strings() => (0.9, 28.0),
            KeyKind::Words => (1.0, 14.0),
            KeyKind::Tokens => (0.1, 0.0),
        };
        Self {
            amount_weight,
            unit: 0.07,
            coverage_weight,
        }
    }

    /// A key counts as the share of the family's samples that hold it. With `h` the sum over the
    /// keys that a sample holds and `t` that over all, the scores are `ln(1 + h / unit)` and
    /// `(h / (t + 1))^4`, each times its weight. `held` and `total` are those sums before they are
    /// divided by the family's `size`.
    pub(super) fn overlap(self, family: FamilyId, held: u64, total: u64, size: u32) -> Overlap {
        let [held, total] = [held, total].map(|sum| sum as f32 / size.max(1) as f32);
        Overlap {
            family,
            amount_score: self.amount_weight * (held / self.unit).ln_1p(),
            coverage_score: self.coverage_weight * (held / (total + 1.0)).powi(4),
            core_coverage: held / total.max(f32::MIN_POSITIVE),
            may_be_stub: false,
        }
    }
}
