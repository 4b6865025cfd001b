//! The constants that new models get, and the ranges that stored ones have to keep.

pub(crate) use crate::stored::Constants;
use crate::stored::{MISSING, v1};

/// The constants of a newly fitted model. To change one, override it here with
/// `Constants { name: value, ..v1::CONSTANTS }`; saved models keep their own.
pub(crate) const DEFAULTS: Constants = v1::CONSTANTS;

/// Whether prediction is defined with these constants.
pub(crate) fn are_valid(constants: &Constants) -> bool {
    let sizes = [
        constants.softmax_range,
        constants.margin_log_odds,
        constants.max_svm_log_odds,
        constants.max_scaled_value,
        constants.threshold,
        constants.outlier_novelty,
        constants.outlier_ranges,
        constants.min_explanation_weight,
        constants.forest_log_odds,
        constants.min_rival_distance,
    ];
    (sizes.into_iter())
        .chain(constants.class_offsets)
        .chain(constants.novelty_offsets)
        .map(f64::from)
        .chain([constants.min_likelihood, constants.outlier_share])
        .all(|size| size.is_finite() && size > 0.0)
        && (1..MISSING).contains(&constants.top_code)
        && constants.neighbour_candidates > 0
}
