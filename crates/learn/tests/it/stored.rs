//! Saving and loading.

use malcast_learn::{Error, Kind, Learner, Model, Report, Training, stored};
use serde_json::Value;

use crate::clouds::{COLUMNS, Clouds, fit, learners, matrix};

/// All that a model answers about some rows, as text, which tells every two numbers apart.
fn answers(model: &Model, rows: &[Vec<f32>]) -> String {
    let answer = |row: &Vec<f32>| {
        let found = model.predict(row, &[]);
        (model.explain(row, found.class, &found.probabilities), found)
    };
    let thresholds = [None, Some(0.1)].map(|refusal| model.threshold(refusal));
    format!(
        "{thresholds:?} {:?}",
        Vec::from_iter(rows.iter().map(answer))
    )
}

fn save(model: &Model) -> Value {
    serde_json::to_value(stored::Model::from(model)).unwrap()
}

fn load(saved: Value) -> Result<Model, Error> {
    serde_json::from_value::<stored::Model>(saved)
        .unwrap()
        .try_into()
}

#[test]
fn a_loaded_model_answers_as_the_fitted_one() {
    let mut clouds = Clouds::new(0.3);
    let (train, mut test) = (clouds.draw(3, 15), clouds.draw(4, 2));
    test.rows[0][13] = f32::NAN;
    for learner in learners() {
        let model = train.fit(learner).model;
        let loaded = load(save(&model)).unwrap();
        assert!(
            answers(&loaded, &test.rows) == answers(&model, &test.rows),
            "{learner}"
        );
        assert_eq!(stored::Learner::from(learner).try_into(), Ok(learner));
    }
}

#[test]
fn a_loaded_model_uses_each_of_its_own_constants() {
    let mut clouds = Clouds::new(0.3);
    // Only in long rows can the coarse search for neighbours miss the nearest.
    let mut draw = |class: &u32| [(); 4].map(|()| clouds.row(*class)).concat();
    let labels = [0, 1, 2].repeat(20);
    let train: Vec<_> = labels.iter().map(&mut draw).collect();
    let mut rows: Vec<_> = [0, 1, 2, 3].repeat(5).iter().map(draw).collect();
    // An outlier, and a row that is not quite one.
    rows[0].fill(1e3);
    rows[1][..12].fill(1e3);
    let matrix = matrix([Kind::Numeric; 4 * COLUMNS], &train);
    let training = Training::new(&matrix, &labels, 3);
    let models =
        ["blend", "svm", "naive-bayes"].map(|name| fit(name.parse().unwrap(), &training).model);
    let mut saved = models.each_ref().map(save);
    // Above every other novelty, so that it shows which rows are outliers.
    saved[0]["constants"]["outlier_novelty"] = 100.into();
    let originals = saved
        .clone()
        .map(|saved| answers(&load(saved).unwrap(), &rows));
    for (name, value) in saved[0]["constants"].as_object().unwrap() {
        let others: [Value; 2] = match value {
            Value::Array(items) => [1.5, 2.0].map(|other| vec![other; items.len()].into()),
            _ if value.is_u64() => [1.into(), 200.into()],
            _ => [0.1.into(), 1e3.into()],
        };
        let changes = |other: &Value| {
            saved.iter().zip(&originals).any(|(saved, original)| {
                let mut altered = saved.clone();
                altered["constants"][name] = other.clone();
                answers(&load(altered).unwrap(), &rows) != *original
            })
        };
        assert!(others.iter().any(changes), "{name}");
    }
}

#[test]
fn a_constant_of_zero_is_refused() {
    let saved = save(&Clouds::new(0.1).draw(2, 5).fit(Learner::SVM).model);
    for (name, value) in saved["constants"].as_object().unwrap() {
        let mut altered = saved.clone();
        altered["constants"][name] = value
            .as_array()
            .map_or(0.into(), |items| vec![0; items.len()].into());
        assert_eq!(load(altered).err(), Some(Error::Inconsistent), "{name}");
    }
}

#[test]
fn a_model_with_an_index_out_of_bounds_is_refused() {
    let train = Clouds::new(0.1).draw(3, 10);
    for learner in learners() {
        let saved = save(&train.fit(learner).model).to_string();
        // The last sends a walk back to the root, so that it could never end.
        for (name, from, to) in [("classes", 3, 2), ("columns", 24, 0), ("left", 3, 0)] {
            let [field, wrong] = [from, to].map(|number| format!("\"{name}\":{number},"));
            let altered = load(saved.replace(&field, &wrong).parse().unwrap());
            assert_eq!(
                altered.is_err(),
                saved.contains(&field),
                "{learner}: {wrong}"
            );
        }
    }
}

#[test]
fn a_report_keeps_its_figures_and_is_refused_if_one_is_no_share() {
    let report = Clouds::new(0.3)
        .draw(3, 15)
        .fit(Learner::Blend)
        .report
        .unwrap();
    let saved = stored::Report::from(&report);
    let damaged = stored::Report {
        accuracy: Some(1.1),
        ..saved.clone()
    };
    assert_eq!(Report::try_from(damaged), Err(Error::Inconsistent));
    assert_eq!(
        saved.try_into(),
        Ok(Report {
            known: Vec::new(),
            hidden: Vec::new(),
            suspects: Vec::new(),
            ..report
        })
    );
}
