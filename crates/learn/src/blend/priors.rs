//! The stacker's weights before any data is seen, which prevail when data is scarce.

use super::class_scores::Terms;
use super::components::Components;
use super::logit::Prior;

/// The weights that choose a class.
pub(super) const CLASS_PRIOR: Prior = Prior {
    means: [0.6, 0.3, 0.1, 0.5, 0.3, 0.3, 0.0],
    deviations: [0.3, 0.15, 0.1, 0.5, 0.3, 0.3, 0.2],
};
/// The weights that make the novelty.
pub(super) const NOVELTY_PRIOR: Prior = Prior {
    means: [1.5, 0.2, 0.0, 0.5, 0.5, 0.5, 0.0],
    deviations: [0.5, 0.1, 0.1, 0.15, 0.5, 0.5, 0.0],
};

/// The prior for `components` alone. The fewer they are, the larger the weight of each.
pub(super) fn narrow(prior: &Prior, components: Components) -> Prior {
    let Components {
        forest,
        boosting,
        svm,
        neighbours,
        external,
    } = components;
    let is_used = [
        forest,
        boosting,
        svm,
        neighbours,
        external,
        external,
        forest || boosting || neighbours,
    ];
    let used = [forest, boosting, neighbours, external]
        .into_iter()
        .filter(|&is_used| is_used)
        .count();
    let boost = if forest || boosting {
        3.0 / used.clamp(1, 3) as f32
    } else {
        8.0
    };
    let keep = |values: Terms| {
        std::array::from_fn(|term| {
            if is_used[term] {
                boost * values[term]
            } else {
                0.0
            }
        })
    };
    Prior {
        means: keep(prior.means),
        deviations: keep(prior.deviations),
    }
}
