//! The margin that a name needs, set by how often a name would be wrong.
//!
//! A name is wrong if its sample is of an unknown family, or of another known one. Each has its
//! own lowest threshold, found on held-out training samples, and the higher of the two is used.

/// So many steps lie between the precisions one half and one.
const STEPS: usize = 500;
/// For each sample of an unknown family, a queue is taken to hold so many that are named rightly.
/// Where dates tell how the newest samples fared, less has to be allowed for.
const RIGHT_PER_UNKNOWN: f64 = 0.375;
const RIGHT_PER_UNKNOWN_WITH_DATES: f64 = 0.75;
/// Above their median, the margins of unknown families thin out by a factor of e in about this far.
const TAIL_SCALE: f64 = 1.7;
/// That tail counts for as much as so many trials, which alone would not show rare margins.
const TAIL_TRIALS: f64 = 1000.0;

/// What the rule made of one held-out sample.
#[derive(Debug, Clone, Copy)]
pub(super) struct Trial {
    /// None if there was no positive evidence.
    pub(super) margin: Option<f32>,
    /// Whether the name would be right.
    pub(super) is_right: bool,
    /// The samples of one group weigh one together.
    pub(super) weight: f64,
}

/// The trials with evidence, the highest margin first, each with the weight of all names and of
/// the wrong ones down to it.
fn cumulative(trials: &[Trial]) -> Vec<(f64, f64, f64)> {
    let mut named = Vec::from_iter(
        trials
            .iter()
            .filter_map(|it| Some((f64::from(it.margin?), it))),
    );
    named.sort_by(|one, other| other.0.total_cmp(&one.0));
    let add = |(all, wrong): &mut (f64, f64), (margin, trial): (f64, &Trial)| {
        *all += trial.weight;
        *wrong += trial.weight * f64::from(!trial.is_right);
        Some((margin, *all, *wrong))
    };
    named.into_iter().scan((0.0, 0.0), add).collect()
}

/// A threshold for each precision, from samples that were classified with their family `known`, in
/// time order or not, and with it `hidden`.
pub(super) fn thresholds(known: &[Trial], is_in_time_order: bool, hidden: &[Trial]) -> Vec<f32> {
    let trials: f64 = hidden.iter().map(|trial| trial.weight).sum();
    let (known, hidden) = (cumulative(known), cumulative(hidden));
    let with_evidence = hidden.last().map_or(0.0, |it| it.1);
    let margin_at = |weight: f64| {
        hidden
            .get(hidden.partition_point(|it| it.1 <= weight))
            .map(|it| it.0)
    };
    let right_per_unknown = match is_in_time_order {
        true => RIGHT_PER_UNKNOWN_WITH_DATES,
        false => RIGHT_PER_UNKNOWN,
    };
    let threshold = |step: usize| {
        let wrong = (STEPS - step) as f64 / (2 * STEPS) as f64;
        let allowed = (right_per_unknown * wrong / (1.0 - wrong)).max(1e-4);
        let for_unknown = margin_at(allowed * trials).map_or(0.0, |seen| {
            let median = margin_at(with_evidence / 2.0).unwrap_or(seen);
            let tail = median + TAIL_SCALE * (with_evidence / trials / 2.0 / allowed).ln();
            (trials * seen + TAIL_TRIALS * tail) / (trials + TAIL_TRIALS)
        });
        let kept = known.iter().rposition(|&(_, all, bad)| bad <= wrong * all);
        let for_known = known
            .get(kept.map_or(0, |last| last + 1))
            .map_or(0.0, |it| it.0);
        for_unknown.max(for_known).max(0.0) as f32
    };
    (0..=STEPS).map(threshold).collect()
}

/// The share of the trials that get a name, and the share of those names that is wrong.
pub(super) fn outcome(trials: &[Trial], threshold: f32) -> (f64, f64) {
    let named = trials
        .iter()
        .filter(|it| it.margin.is_some_and(|margin| margin > threshold));
    let (all, wrong) = (
        named.clone().count(),
        named.filter(|it| !it.is_right).count(),
    );
    (
        all as f64 / trials.len().max(1) as f64,
        wrong as f64 / all.max(1) as f64,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The step of a precision of 0.9.
    const NINE_IN_TEN: usize = STEPS * 4 / 5;

    fn trial(margin: f32, is_right: bool) -> Trial {
        let (margin, weight) = (Some(margin), 1.0);
        Trial {
            margin,
            is_right,
            weight,
        }
    }

    #[test]
    fn the_threshold_is_the_lowest_that_keeps_wrong_names_within_the_precision() {
        // Above 50 all are right, and below it every other one: 63 names hold 6 wrong ones.
        let known = Vec::from_iter((1..=100).map(|it| trial(it as f32, it > 50 || it % 2 == 0)));
        let all = thresholds(&known, false, &[]);
        assert_eq!((all[0], all[NINE_IN_TEN], all[STEPS]), (0.0, 37.0, 49.0));
        assert_eq!(outcome(&known, all[NINE_IN_TEN]), (0.63, 6.0 / 63.0));
    }

    #[test]
    fn with_many_trials_the_allowed_share_of_an_unknown_family_is_named() {
        let hidden = Vec::from_iter((0..200_000).map(|it| trial(it as f32 / 1e4, false)));
        let all = thresholds(&[], false, &hidden);
        let named = outcome(&hidden, all[NINE_IN_TEN]).0;
        assert!(
            (named / (named + RIGHT_PER_UNKNOWN) - 0.1).abs() < 0.005,
            "{named}"
        );
        assert!(all.is_sorted());
    }
}
