//! What holds for all learners.

use malcast_learn::{Error, Kind, Learner, Model, Training, stored};
use malcast_progress::Progress;

use crate::clouds::{Clouds, fit, learners, matrix};

#[test]
fn names_parse_as_people_write_them() {
    assert_eq!(
        "Bagged C4.5".parse::<Learner>().unwrap().to_string(),
        "bagged-j48"
    );
    assert_eq!("nearest_neighbors".parse(), Ok(Learner::NearestNeighbours));
    let message = "forest".parse::<Learner>().unwrap_err().to_string();
    assert!(
        message.contains("\"forest\"") && message.contains("extra-trees"),
        "{message}"
    );
}

#[test]
fn each_learns_separate_classes() {
    let mut clouds = Clouds::new(0.1);
    let (train, test) = (clouds.draw(4, 40), clouds.draw(4, 25));
    for learner in learners() {
        assert!(test.accuracy(&train.fit(learner)) > 0.8, "{learner}");
    }
}

#[test]
fn the_number_of_threads_changes_no_byte() {
    let train = Clouds::new(0.5).draw(3, 30);
    for learner in learners() {
        let saved = |threads| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            let model = pool.install(|| train.fit(learner)).model;
            serde_json::to_string(&stored::Model::from(&model)).unwrap()
        };
        assert!(saved(1) == saved(3), "{learner}");
    }
}

#[test]
fn no_column_is_credited_more_than_the_one_that_tells() {
    let mut train = Clouds::new(1.0).draw(2, 60);
    train
        .rows
        .iter_mut()
        .zip(&train.labels)
        .for_each(|(row, &label)| row[7] = label as f32);
    for learner in learners() {
        let (model, row) = (train.fit(learner).model, &train.rows[1]);
        let evidence = model.explain(row, 1, &model.predict(row, &[]).probabilities);
        let telling = evidence.iter().find(|part| part.column == 7).unwrap();
        assert_eq!(telling.weight, evidence[0].weight, "{learner}");
    }
}

#[test]
fn degenerate_rows_still_give_probabilities() {
    let values = [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN, 1e-42, 0.0];
    let wild: Vec<_> = (0..12)
        .map(|row| vec![values[row % 6], values[row / 2], f32::NAN, 3.0])
        .collect();
    let kinds = [Kind::Boolean, Kind::Numeric, Kind::Numeric, Kind::Numeric];
    let matrices = [
        matrix(kinds, &wild),
        matrix(kinds, &wild[4..6]),
        matrix(kinds, &vec![vec![1.0; 4]; 5]),
        matrix([], &vec![Vec::new(); 4]),
    ];
    for (learner, matrix) in
        learners().flat_map(|learner| matrices.iter().map(move |matrix| (learner, matrix)))
    {
        // Class 1 has no rows.
        let labels: Vec<_> = (0..matrix.len() as u32).map(|row| row % 2 * 2).collect();
        let model = fit(learner, &Training::new(matrix, &labels, 3)).model;
        let model = Model::try_from(stored::Model::from(&model)).unwrap();
        for row in wild.iter().map(|row| &row[..model.columns()]) {
            let found = model.predict(row, &[]);
            assert!(
                (found.probabilities.iter().sum::<f32>() - 1.0).abs() < 1e-4,
                "{learner}: {found:?}"
            );
            assert!(
                found.class != 1 && found.novelty.is_none_or(f32::is_finite),
                "{learner}: {found:?}"
            );
            assert!(
                model
                    .explain(row, found.class, &found.probabilities)
                    .iter()
                    .all(|part| row[part.column].is_finite())
            );
        }
    }
}

#[test]
fn hundreds_of_classes_of_one_row_each_are_told_apart() {
    let mut clouds = Clouds::new(0.02);
    let (train, test) = (clouds.draw(150, 1), clouds.draw(150, 1));
    for learner in [Learner::Blend, Learner::SVM] {
        assert!(test.accuracy(&train.fit(learner)) > 0.85, "{learner}");
    }
}

#[test]
fn one_class_is_refused_and_a_cancelled_fit_stops() {
    let train = Clouds::new(0.1).draw(2, 10);
    let (matrix, progress) = (train.matrix(), Progress::default());
    let refusal = Learner::Blend.fit(&Training::new(&matrix, &[1; 20], 2), 0, &progress);
    assert_eq!(refusal.unwrap_err(), Error::TooFewClasses(1));
    progress.cancel();
    for learner in learners() {
        let outcome = learner.fit(&Training::new(&matrix, &train.labels, 2), 0, &progress);
        assert!(matches!(outcome, Err(Error::Cancelled(_))), "{learner}");
    }
}

#[test]
fn rows_get_the_same_prediction_together_as_alone() {
    let mut clouds = Clouds::new(0.4);
    let (train, mut test) = (clouds.draw(4, 20), clouds.draw(4, 3));
    test.rows[5][13] = f32::NAN;
    let rows: Vec<_> = test.rows.iter().map(|row| (&row[..], &[][..])).collect();
    let model = train.fit(Learner::Blend).model;
    let alone: Vec<_> = test
        .rows
        .iter()
        .map(|row| model.predict(row, &[]))
        .collect();
    assert_eq!(model.predict_all(&rows), alone);
}
