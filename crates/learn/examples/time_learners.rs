//! Prints the name, test accuracy and seconds of learning, on one thread, of each of the study's
//! nine learners. `benchmarks/learners.py` runs it.
//!
//! Its argument is a file whose first line has each column's kind, `boolean` or `numeric`. Each
//! other line has `train` or `test`, a row's values, and the number of its class.

use std::error::Error;
use std::time::Instant;

use malcast_learn::{Column, Kind, Learner, Matrix, Training};
use malcast_progress::Progress;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build_global()?;
    let text = std::fs::read_to_string(std::env::args().nth(1).ok_or("name a file of rows")?)?;
    let (train, train_labels) = read_part(&text, "train")?;
    let (test, test_labels) = read_part(&text, "test")?;
    let classes = train_labels.iter().max().ok_or("no training rows")? + 1;
    let training = Training::new(&train, &train_labels, classes as usize);
    for learner in Learner::PAPER {
        let started = Instant::now();
        let model = learner.fit(&training, 0, &Progress::default())?.model;
        let seconds = started.elapsed().as_secs_f64();
        let is_right = |&row: &usize| model.predict(&test.row(row), &[]).class == test_labels[row];
        let accuracy = (0..test.len()).filter(is_right).count() as f64 / test.len() as f64;
        println!("{learner} {accuracy} {seconds}");
    }
    Ok(())
}

fn read_part(text: &str, part: &str) -> Outcome<(Matrix, Vec<u32>)> {
    let column = |kind| Column {
        kind: if kind == "boolean" {
            Kind::Boolean
        } else {
            Kind::Numeric
        },
        feature_set: 0,
    };
    let kinds = text.lines().next().ok_or("the file is empty")?;
    let mut matrix = Matrix::new(kinds.split_whitespace().map(column).collect());
    let mut labels = Vec::new();
    for line in text.lines().filter_map(|line| line.strip_prefix(part)) {
        let mut values: Vec<f32> = line
            .split_whitespace()
            .map(str::parse)
            .collect::<Result<_, _>>()?;
        labels.push(values.pop().ok_or("a row has no class")? as u32);
        matrix.push(&values);
    }
    Ok((matrix, labels))
}
