//! How much work the blend does, so that its time follows the rows and not rows times classes.
//!
//! Boosting, the SVM and scoring each visit every row for every class. Beyond [`FULL_CLASSES`] each
//! does gradually less, so that one more class never changes a model much.

/// Up to so many classes, nothing is saved.
pub(super) const FULL_CLASSES: usize = 100;
/// At so many classes, boosting has faded out and the forest has its least size.
const FADED_CLASSES: usize = 250;
/// Extra trees in each fold's model, before and after fading.
const TREES: [f32; 2] = [60.0, 24.0];
/// Rounds of boosting in each fold's model, before and after fading.
const ROUNDS: [f32; 2] = [60.0, 0.0];
/// The learning rate times the number of rounds before fading.
const TOTAL_RATE: f32 = 12.0;
/// A class's hyperplane is fitted against at least so many classes' worth of rows.
const MIN_RIVAL_CLASSES: f64 = 25.0;
/// However few that is, it is fitted against so many rows.
const MIN_RIVAL_ROWS: usize = 400;
/// So many pairs of a row and a class are always scored out of fold.
const MIN_SCORED_PAIRS: usize = 1 << 21;
/// However many classes there are, so many rows are.
const MIN_SCORED_ROWS: usize = 5000;

/// The size of one fit's tree ensembles.
#[derive(Debug, Clone, Copy)]
pub(super) struct FitSize {
    pub(super) trees: usize,
    pub(super) rounds: usize,
    /// The learning rate of boosting.
    pub(super) rate: f32,
}

impl FitSize {
    /// For a learner that stands alone, or has few classes.
    pub(super) fn full() -> Self {
        Self::for_classes(0)
    }

    /// The rate stays as it is, so that fewer rounds give flatter probabilities, and at last none.
    pub(super) fn for_classes(classes: usize) -> Self {
        let excess = classes.clamp(FULL_CLASSES, FADED_CLASSES) - FULL_CLASSES;
        let along = excess as f32 / (FADED_CLASSES - FULL_CLASSES) as f32;
        let faded = |[from, to]: [f32; 2]| (from + along * (to - from)).round() as usize;
        Self {
            trees: faded(TREES),
            rounds: faded(ROUNDS),
            rate: TOTAL_RATE / ROUNDS[0],
        }
    }

    /// Half the work, for about the same probabilities.
    pub(super) fn halved(self) -> Self {
        Self {
            trees: self.trees.div_ceil(2),
            rounds: self.rounds.div_ceil(2),
            rate: 2.0 * self.rate,
        }
    }
}

/// About how many of the rows each class's hyperplane is fitted against, unless it is all of them.
pub(super) fn rival_rows(rows: usize, classes: usize) -> Option<usize> {
    let share = (FULL_CLASSES as f64 / classes as f64)
        .powi(2)
        .max(MIN_RIVAL_CLASSES / classes as f64);
    Some(((share * rows as f64) as usize).max(MIN_RIVAL_ROWS)).filter(|&rivals| rivals < rows)
}

/// The share of the rows that is scored out of fold. It is 1 or more for all of them.
pub(super) fn scored_share(rows: usize, classes: usize) -> f64 {
    let pairs = (FULL_CLASSES * rows).max(MIN_SCORED_PAIRS);
    (pairs / classes).max(MIN_SCORED_ROWS) as f64 / rows as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_more_class_changes_the_effort_little() {
        let rivals = |classes| rival_rows(50_000, classes).unwrap_or(50_000) as f64;
        for classes in 2..5000 {
            let [one, next] = [classes, classes + 1].map(FitSize::for_classes);
            assert!(one.trees - next.trees <= 1 && one.rounds - next.rounds <= 1);
            assert!(rivals(classes + 1) > 0.98 * rivals(classes), "{classes}");
        }
    }

    #[test]
    fn the_pairs_of_a_row_and_a_class_grow_as_the_rows_do() {
        for classes in [100, 300, 3000, 30_000] {
            let rows = 100 * classes;
            let scored = scored_share(rows, classes).min(1.0) * (rows * classes) as f64;
            assert!(scored <= 560.0 * rows as f64, "{classes}");
            assert!(rival_rows(rows, classes).unwrap_or(rows) * classes <= 100 * rows);
        }
    }
}
