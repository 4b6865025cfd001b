//! `classify` on a list that is still being written.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use malcast_families::{Model, Verdict};
use malcast_samples::{PipedList, discover};

use super::classify::Classifier;
use super::reading::nothing_read;
use super::verdicts::VerdictCounts;
use super::{ClassifyOptions, Verdicts, samples_of};
use crate::{Context, Outcome, Result};

/// As [`classify`](super::classify()), but `answer` gets the verdicts on each batch of the list as
/// soon as they are recorded, and may end the run. The page is written at the end. Only a list
/// that has ended without one readable sample is an error.
pub fn classify_piped(
    model: &Model,
    paths: &[PathBuf],
    mut list: PipedList,
    options: &ClassifyOptions,
    context: &Context,
    mut answer: impl FnMut(Outcome<Verdicts>) -> Result<ControlFlow<()>>,
) -> Result<()> {
    if !model.vectorizer().reads_tables() {
        options.reading.columns.refuse()?;
    }
    let mut classifier = Classifier::new(model, paths, options, context)?;
    let (mut for_page, mut tally) = (Outcome::new(Vec::new()), VerdictCounts::default());
    let (mut has_verdict, mut failure) = (false, None);
    let mut given = Some(paths.to_vec()).filter(|paths| !paths.is_empty());
    loop {
        let (paths, is_last) = match given.take() {
            Some(paths) => (paths, false),
            None => {
                let batch = list.next_batch()?;
                let paths = Vec::from_iter(batch.paths.into_iter().map(as_file));
                (paths, batch.is_last)
            }
        };
        context.progress.check()?;
        let mut classified = classify_batch(&mut classifier, &paths)?;
        has_verdict |= !classified.value.is_empty();
        if !has_verdict && let Some(first) = paths.first() {
            let otherwise = format!("{} holds no sample", first.display());
            failure = Some(nothing_read(&classified.unreadable, &otherwise));
        }
        if let Some(failure) = failure.take_if(|_| is_last && !has_verdict) {
            return Err(failure);
        }
        if !classified.value.is_empty() {
            classified.absorb(classifier.record(&classified.value)?);
        }
        if options.html.is_some() {
            for_page.value.extend_from_slice(&classified.value);
            for_page
                .unreadable
                .extend_from_slice(&classified.unreadable);
        }
        let mut shown = classifier.shown(classified);
        tally.add(&shown.value.verdicts);
        shown.value.tally = is_last.then_some(tally);
        if answer(shown)?.is_break() || is_last {
            return classifier.write_page(&for_page);
        }
    }
}

/// Standard input holds the list, so a `-` in it is a file of that name.
fn as_file(path: PathBuf) -> PathBuf {
    match path == Path::new("-") {
        true => Path::new(".").join(path),
        false => path,
    }
}

/// Paths that lead to no sample are no error here, since later ones may.
fn classify_batch(
    classifier: &mut Classifier<'_>,
    paths: &[PathBuf],
) -> Result<Outcome<Vec<Verdict>>> {
    let context = &classifier.context;
    if let Some(page) = &context.output {
        page.check_inputs(paths)?;
    }
    if classifier.model.vectorizer().reads_tables() {
        return classifier.classify_tables(paths);
    }
    let opening = classifier.options.reading.opening();
    let found = discover(paths, &opening, &|_| false, &context.progress)?;
    let found = samples_of(found, context)?;
    classifier.classify_samples(found)
}
