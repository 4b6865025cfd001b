//! Evaluating and splitting a corpus from Rust.

use jiff::Timestamp;
use malcast::Context;
use malcast::evaluation::{EvaluateOptions, SplitBy, evaluate_corpus, folds};
use malcast::families::{Corpus, Handle, Label, Labelled, Learner};

use super::variant;

/// A sample that was first seen on the day of its number.
fn sample(family: usize, number: usize, group: Option<&str>) -> Labelled {
    let name = format!("{family}-{number}");
    Labelled {
        handle: Handle::from_bytes(&name, variant(family, number), None),
        label: Some(Label {
            family: Some(format!("F{family}")),
            first_seen: Timestamp::from_second(86_400 * number as i64).ok(),
            group: group.map(String::from),
            ..Label::default()
        }),
    }
}

fn read(samples: Vec<Labelled>, options: &EvaluateOptions) -> Corpus {
    let (recipe, context) = (options.reading_recipe().unwrap(), Context::default());
    let views = recipe.views(samples.iter().map(|sample| &sample.handle));
    let read = Corpus::read(samples, None, &views, context.workers(), &context.progress);
    read.unwrap().0
}

#[test]
fn copies_and_groups_share_a_fold_and_what_is_never_tested_has_none() {
    let mut samples = vec![
        Labelled::new(Handle::from_bytes("unlabelled", variant(5, 0), None), None),
        Labelled::new(Handle::from_bytes("empty", Vec::new(), None), Some("F0")),
    ];
    samples.extend((0..20).map(|it| sample(it % 2, it, (it < 4).then_some("campaign"))));
    samples.push(sample(1, 19, None));
    let options = EvaluateOptions {
        learner: vec![Learner::SVM],
        ..EvaluateOptions::default()
    };
    let (corpus, context) = (read(samples, &options), Context::default());

    let folds = folds(&corpus, &options, &context).unwrap();
    assert_eq!(folds[..2], [None; 2]);
    assert_eq!(folds[2..6], [folds[2]; 4]);
    assert_eq!(folds[22], folds[21]);
    assert!((0..5).all(|fold| folds.contains(&Some(fold))), "{folds:?}");

    let evaluation = evaluate_corpus(&corpus, &options, &context).unwrap().value;
    let split = &evaluation.split;
    assert_eq!([split.tested, split.identical, split.grouped], [21, 1, 3]);
    let tested = evaluation
        .predictions
        .iter()
        .map(|it| (it.index, Some(it.fold)));
    assert!(tested.eq(folds.into_iter().enumerate().skip(2)));
}

#[test]
fn in_time_only_the_newest_fifth_has_a_fold() {
    let options = EvaluateOptions {
        split: SplitBy::Time,
        ..EvaluateOptions::default()
    };
    let newest_first = (0..10).rev().map(|it| sample(it % 2, it, None));
    let corpus = read(newest_first.collect(), &options);
    assert_eq!(
        folds(&corpus, &options, &Context::default()).unwrap(),
        [&[Some(0); 2][..], &[None; 8]].concat()
    );
}
