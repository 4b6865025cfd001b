//! The default learner with neighbours that its caller found.

use malcast_learn::{Learner, Model, Neighbour, Training};

use crate::clouds::{Clouds, Dataset, fit, matrix};

fn near(found: &[(u32, f32)]) -> Vec<Neighbour> {
    found
        .iter()
        .map(|&(class, similarity)| Neighbour { class, similarity })
        .collect()
}

fn is_refused(model: &Model, row: &[f32], found: &[(u32, f32)]) -> bool {
    model.predict(row, &near(found)).novelty > model.threshold(None)
}

/// Three ample classes, and a fourth of one row.
fn mixed_model(clouds: &mut Clouds) -> Model {
    let Dataset {
        mut rows,
        mut labels,
    } = clouds.draw(3, 30);
    let own_class = |(&class, row): (&u32, u8)| {
        near(&[
            (class, 0.5 + f32::from(row) / 300.0),
            ((class + 1) % 3, 0.1),
        ])
    };
    let mut neighbours: Vec<_> = labels.iter().zip(0..).map(own_class).collect();
    rows.push(clouds.row(3));
    labels.push(3);
    neighbours.push(near(&[(0, 0.1)]));
    let set = Dataset { rows, labels };
    let matrix = set.matrix();
    fit(
        Learner::Blend,
        &Training {
            neighbours: Some(&neighbours),
            ..Training::new(&matrix, &set.labels, 4)
        },
    )
    .model
}

#[test]
fn neighbours_alone_decide_among_classes_of_one_row() {
    let labels: Vec<_> = (0..2000).collect();
    let other_class =
        |&class: &u32| near(&[((class + 1) % 2000, 0.05 + (class % 10) as f32 / 100.0)]);
    let neighbours: Vec<_> = labels.iter().map(other_class).collect();
    let matrix = matrix([], &vec![Vec::new(); 2000]);
    let training = Training {
        neighbours: Some(&neighbours),
        ..Training::new(&matrix, &labels, 2000)
    };
    let model = fit(Learner::Blend, &training).model;
    let found = model.predict(&[], &near(&[(1234, 0.7), (5, 0.1)]));
    assert!(
        found.class == 1234 && found.probabilities[1234] > 0.9,
        "{}",
        found.probabilities[1234]
    );
    assert!(!is_refused(&model, &[], &[(1234, 0.7), (5, 0.1)]));
    assert!(is_refused(&model, &[], &[(1234, 0.12), (5, 0.1)]));
}

#[test]
fn a_class_of_one_row_is_found_among_ample_ones() {
    let mut clouds = Clouds::new(0.1);
    let model = mixed_model(&mut clouds);
    let row = clouds.row(3);
    assert_eq!(model.predict(&row, &near(&[(3, 0.7), (0, 0.1)])).class, 3);
    assert!(!is_refused(&model, &row, &[(3, 0.7), (0, 0.1)]));
    assert_eq!(
        model
            .predict(&clouds.row(1), &near(&[(1, 0.7), (3, 0.1)]))
            .class,
        1
    );
}

#[test]
fn a_row_that_resembles_nothing_is_refused_whatever_its_features() {
    let model = mixed_model(&mut Clouds::new(0.1));
    let typical = Clouds::new(0.0).row(0);
    assert!(!is_refused(&model, &typical, &[(0, 0.7)]));
    assert!(is_refused(&model, &typical, &[(0, 0.01)]));
    assert!(is_refused(&model, &typical, &[]));
}
