//! The study's learners against the answers of Weka 3.9, with its defaults, on the same rows.

use malcast_learn::{Kind, Prediction, Training};

use crate::clouds::{fit, matrix};

/// Learns from 400 rows of six noisy booleans and two noisy counts, and classifies 60 more.
fn predictions(learner: &str, has_gaps: bool) -> Vec<Prediction> {
    let mut state = 1_u64;
    let mut below = |limit: u64| {
        state = (state * 1_103_515_245 + 12_345) % (1 << 31);
        (state >> 16) % limit
    };
    let (mut rows, mut labels) = (Vec::new(), Vec::new());
    for _ in 0..460 {
        let class = below(3);
        let chance = |column: u64| if column % 3 == class { 7 } else { 3 };
        let mut row: Vec<_> = (0..6)
            .map(|column| u64::from(below(10) < chance(column)))
            .collect();
        row.extend([below(8) + 2 * class, below(8) + 3 * u64::from(class == 1)]);
        let value = |value| {
            if below(12) == 0 && has_gaps {
                f32::NAN
            } else {
                value as f32
            }
        };
        rows.push(row.into_iter().map(value).collect::<Vec<_>>());
        labels.push(class as u32);
    }
    let matrix = matrix(
        [Kind::Boolean; 6].into_iter().chain([Kind::Numeric; 2]),
        &rows[..400],
    );
    let model = fit(
        learner.parse().unwrap(),
        &Training::new(&matrix, &labels[..400], 3),
    )
    .model;
    rows[400..]
        .iter()
        .map(|row| model.predict(row, &[]))
        .collect()
}

#[track_caller]
fn assert_guesses(learner: &str, has_gaps: bool, most_differences: usize, expected: &str) {
    let found: String = predictions(learner, has_gaps)
        .iter()
        .map(|found| found.class.to_string())
        .collect();
    let differences = found
        .chars()
        .zip(expected.chars())
        .filter(|(ours, theirs)| ours != theirs);
    assert!(
        differences.count() <= most_differences,
        "{learner}:\n{found}\n{expected}"
    );
}

#[track_caller]
fn assert_first_class_probabilities(learner: &str, has_gaps: bool, expected: [f32; 6]) {
    for (found, expected) in predictions(learner, has_gaps).iter().zip(expected) {
        let found = found.probabilities[0];
        assert!(
            (found - expected).abs() < 1e-3,
            "{learner}: {found} for {expected}"
        );
    }
}

#[test]
fn c45_grows_and_prunes_the_tree_of_j48() {
    assert_guesses(
        "j48",
        false,
        0,
        "111120100112201121122002112201202012102120012022202112002021",
    );
    assert_first_class_probabilities("j48", false, [0.0, 0.0, 0.0, 0.0, 0.0, 0.8]);
}

#[test]
fn c45_shares_rows_with_missing_values_as_j48_does() {
    assert_guesses(
        "j48",
        true,
        0,
        "111120100111100121122002012121200012102120012021202110102021",
    );
    assert_first_class_probabilities("j48", true, [0.2637, 0.02, 0.2637, 0.0, 0.0112, 0.6411]);
}

#[test]
fn naive_bayes_gives_the_same_probabilities() {
    assert_first_class_probabilities(
        "naive-bayes",
        false,
        [0.2665, 0.5306, 0.2665, 0.5764, 0.0112, 0.8478],
    );
    assert_first_class_probabilities(
        "naive-bayes",
        true,
        [0.2687, 0.3458, 0.2687, 0.5752, 0.0101, 0.7798],
    );
}

#[test]
fn boosting_gives_the_same_probabilities() {
    assert_first_class_probabilities(
        "boosted-naive-bayes",
        false,
        [0.1376, 0.6275, 0.1376, 0.7249, 0.1376, 0.7249],
    );
    assert_first_class_probabilities(
        "boosted-naive-bayes",
        true,
        [0.1603, 0.1603, 0.1603, 0.6795, 0.1603, 0.6795],
    );
}

#[test]
fn the_svm_guesses_as_smo_does_but_for_rows_on_a_boundary() {
    assert_guesses(
        "svm",
        false,
        3,
        "101020100111101101102012012221202002102220012021202102102021",
    );
    assert_guesses(
        "svm",
        true,
        3,
        "111120100111101101102012012121200002102220012021102102102021",
    );
}
