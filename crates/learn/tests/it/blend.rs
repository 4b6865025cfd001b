//! The default learner on a matrix alone.

use malcast_learn::{Kind, Learner, Metrics, Model, Training};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::clouds::{COLUMNS, Clouds, fit, matrix};

fn is_refused(model: &Model, row: &[f32], refusal: Option<f64>) -> bool {
    model.predict(row, &[]).novelty > model.threshold(refusal)
}

#[test]
fn it_refuses_few_known_rows_and_most_of_unknown_classes() {
    let mut clouds = Clouds::new(0.2);
    let model = clouds.draw(6, 250).fit(Learner::Blend).model;
    let known = clouds.draw(6, 200);
    let refused = |refusal| known.share(|row, _| is_refused(&model, row, refusal));
    assert!((0.005..0.04).contains(&refused(None)), "{}", refused(None));
    assert!(
        (0.13..0.27).contains(&refused(Some(0.2))),
        "{}",
        refused(Some(0.2))
    );
    assert_eq!(refused(Some(0.0)), 0.0);
    let caught = (6..206)
        .filter(|&class| is_refused(&model, &clouds.row(class), None))
        .count();
    assert!(caught > 160, "{caught}");
}

#[test]
fn with_little_data_it_errs_toward_refusal() {
    let report = Clouds::new(0.6)
        .draw(5, 12)
        .fit(Learner::Blend)
        .report
        .unwrap();
    assert!(report.refused > Some(0.1), "{report:?}");
}

#[test]
fn drift_in_the_newest_rows_raises_the_threshold_and_nothing_lowers_it() {
    let mut train = Clouds::new(0.1).draw(3, 600);
    let drifted = Clouds::new(0.4).draw(3, 300);
    train.rows.extend(drifted.rows);
    train.labels.extend(drifted.labels);
    let matrix = train.matrix();
    let refused = |dates: Option<Vec<_>>| {
        let training = Training {
            dates: dates.as_deref(),
            ..Training::new(&matrix, &train.labels, 3)
        };
        fit(Learner::ExtraTrees, &training)
            .report
            .unwrap()
            .refused
            .unwrap()
    };
    let undated = refused(None);
    assert!(refused(Some((0..2700).map(Some).collect())) < 0.8 * undated);
    assert_eq!(refused(Some((0..2700).rev().map(Some).collect())), undated);
}

#[test]
fn its_probabilities_come_true_as_often_as_they_say() {
    let mut clouds = Clouds::new(0.8);
    let model = clouds.draw(4, 200).fit(Learner::Blend).model;
    let test = clouds.draw(4, 500);
    let stated: Vec<_> = test
        .rows
        .iter()
        .map(|row| model.predict(row, &[]).probabilities)
        .collect();
    let metrics = Metrics::new(&test.labels, &stated, 4);
    assert!(
        (0.5..0.95).contains(&metrics.accuracy),
        "{}",
        metrics.accuracy
    );
    assert!(
        metrics.calibration_error < 0.06,
        "{}",
        metrics.calibration_error
    );
}

#[test]
fn groups_keep_copies_from_leaking_across_folds() {
    let noise = Clouds::new(1.0).draw(2, 60);
    let groups: Vec<_> = (0..120).cycle().take(360).collect();
    let mut matrix = noise.matrix();
    for row in (0..120).cycle().take(240) {
        matrix.push(&matrix.row(row));
    }
    let labels = noise.labels.repeat(3);
    let accuracy = |groups| {
        let training = Training {
            groups,
            ..Training::new(&matrix, &labels, 2)
        };
        fit(Learner::Blend, &training)
            .report
            .unwrap()
            .accuracy
            .unwrap()
    };
    assert!(accuracy(Some(&groups)) < 0.65);
    assert!(accuracy(None) > 0.9);
}

#[test]
fn mislabelled_rows_are_the_suspects() {
    let mut train = Clouds::new(0.03).draw(3, 100);
    (train.labels[30], train.labels[61]) = (2, 0);
    let suspects = train.fit(Learner::Blend).report.unwrap().suspects;
    let mut found: Vec<_> = suspects
        .iter()
        .map(|suspect| (suspect.row, suspect.class))
        .collect();
    found.sort_unstable();
    assert_eq!(found, [(30, 0), (61, 1)]);
}

#[test]
fn a_training_row_is_its_own_nearest() {
    let train = Clouds::new(0.3).draw(3, 50);
    let nearest = train
        .fit(Learner::Blend)
        .model
        .predict(&train.rows[77], &[])
        .nearest
        .unwrap();
    assert_eq!((nearest.row, nearest.similarity), (77, 1.0));
}

#[test]
fn lacking_some_columns_is_no_sign_of_the_class_that_lacked_them() {
    let mut clouds = Clouds::new(0.2);
    let (mut train, mut test) = (clouds.draw(3, 80), clouds.draw(3, 50));
    let of_first_class = train.rows.iter_mut().step_by(3);
    of_first_class
        .chain(&mut test.rows)
        .for_each(|row| row[COLUMNS / 4..COLUMNS * 3 / 4].fill(f32::NAN));
    let accuracy = test.accuracy(&train.fit(Learner::Blend));
    assert!(accuracy > 0.93, "{accuracy}");
}

/// Each column is a weak signal, which trees and neighbours make little of.
#[test]
fn among_many_classes_it_adds_up_weak_signals_and_does_not_overstate_its_accuracy() {
    const WIDTH: usize = 128;
    let mut random = Pcg64Mcg::seed_from_u64(1);
    for classes in [120, 260] {
        let mut around = |centre: &[f32], reach: f32| {
            let value =
                |middle: &f32| middle + reach * random.random::<[f32; 3]>().iter().sum::<f32>();
            Vec::from_iter(centre.iter().map(value))
        };
        let centres = Vec::from_iter((0..classes).map(|_| around(&[100.0; WIDTH], 0.65)));
        let labels = Vec::from_iter((0..classes as u32).cycle().take(10 * classes));
        let rows = Vec::from_iter(
            labels
                .iter()
                .map(|&class| around(&centres[class as usize], 1.0)),
        );
        let matrix = matrix([Kind::Numeric; WIDTH], &rows);
        let fitted = fit(Learner::Blend, &Training::new(&matrix, &labels, classes));
        let is_right = |class: &usize| {
            let row = around(&centres[*class], 1.0);
            fitted.model.predict(&row, &[]).class as usize == *class
        };
        let accuracy = (0..classes).filter(is_right).count() as f64 / classes as f64;
        let estimate = fitted.report.unwrap().accuracy.unwrap();
        assert!(accuracy > 0.9, "{classes}: {accuracy}");
        assert!(
            (-0.1..0.03).contains(&(estimate - accuracy)),
            "{classes}: {estimate}, {accuracy}"
        );
    }
}
