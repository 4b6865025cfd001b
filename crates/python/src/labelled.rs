//! Samples or rows with their labels beside them, as in `train(X, y)`.

use malcast::evaluation::{self, EvaluateOptions};
use malcast::families::{
    Corpus, CorpusOptions, FeatureTable, Label, Labelled, Recipe, warned_table,
};
use malcast::{Context, Error, Outcome, Result};
use malcast_families::tables::{TableOptions, read_features};
use malcast_names::family_name;
use malcast_table::{Moment, Reader, Row, Table};
use pyo3::prelude::*;

use crate::answer::Answer;
use crate::call::Call;
use crate::frame::Frame;
use crate::given::{Item, a_sample_each};

/// Samples in a fixed order, each of which gets one answer.
#[derive(FromPyObject)]
pub(crate) enum Rows {
    Items(Vec<Item>),
    /// A table, and whether every column is a feature, whatever its name and its values.
    Frame(Py<Frame>, bool),
}

/// For each kind that is given, one value for each row.
#[derive(FromPyObject)]
pub(crate) struct Labels {
    families: Option<Vec<Option<String>>>,
    groups: Option<Vec<Option<String>>>,
    dates: Option<Vec<Option<String>>>,
    weights: Option<Vec<f32>>,
}

/// A frame as a table of features, with no word on its columns.
pub(crate) fn table_of(
    frame: &Frame,
    is_matrix: bool,
    mut options: TableOptions,
) -> Result<FeatureTable> {
    let path = frame.0.path().as_ref();
    if is_matrix {
        let header = Reader::open(path, &[])?.header().clone();
        options.features.extend(header.cells().map(str::to_owned));
    }
    Ok(read_features(path, &options)?)
}

impl Rows {
    /// The corpus in which each row has the labels at its place.
    pub(crate) fn corpus(
        &self,
        labels: Labels,
        options: &CorpusOptions,
        recipe: &Recipe,
        context: &Context,
    ) -> Result<Outcome<Corpus>> {
        let mut outcome = Outcome::new(());
        let dates = labels.dates.map(|dates| {
            let rows = (2..).zip(dates).map(|(line, date)| Row::new(line, date));
            let table = Table::new("<dates>/frame", Row::new(1, ["dates"]), rows.collect());
            let dates = table.dates(0, options.date_order)?.into_iter();
            Ok::<_, Error>(Vec::from_iter(
                dates.map(|date| date.map(Moment::timestamp)),
            ))
        });
        let dates = dates.transpose()?;
        let (corpus, warnings) = match self {
            Self::Frame(frame, is_matrix) => {
                let mut table = table_of(frame.get(), *is_matrix, options.table_options())?;
                if let Some(families) = labels.families {
                    let name = |family: Option<String>| family_name(&family?);
                    table.families = families.into_iter().map(name).collect();
                    if !is_matrix {
                        table.remove_leaks(&table.families.clone());
                    }
                }
                table.groups = labels.groups.unwrap_or(table.groups);
                table.first_seen = dates.unwrap_or(table.first_seen);
                Corpus::of_table(outcome.absorb(warned_table(table)), None)
            }
            Self::Items(items) => {
                let handles = a_sample_each(items, &options.reading, context)?;
                let views = recipe.views(handles.iter());
                let sample = |(row, handle)| Labelled {
                    handle: recipe.reading(handle),
                    label: Some(Label {
                        keys: Vec::new(),
                        family: at(&labels.families, row),
                        group: at(&labels.groups, row),
                        first_seen: at(&dates, row),
                    }),
                };
                let samples = handles.iter().enumerate().map(sample).collect();
                Corpus::read(samples, None, &views, context.workers(), &context.progress)?
            }
        };
        outcome.warnings.extend(warnings.warnings);
        outcome.unreadable.extend(warnings.unreadable);
        let weight = |row: usize| Some(labels.weights.as_ref()?[row]);
        Ok(outcome.map(|()| corpus.weighted(weight)))
    }
}

fn at<T: Clone>(values: &Option<Vec<Option<T>>>, row: usize) -> Option<T> {
    values.as_ref()?[row].clone()
}

/// Evaluates as the command does.
#[pyfunction]
pub(crate) fn evaluate(
    py: Python<'_>,
    rows: Rows,
    labels: Labels,
    call: &Call,
) -> PyResult<Answer> {
    let options: EvaluateOptions = call.options()?;
    call.run(py, move |context| {
        let read = rows.corpus(labels, &options.corpus, &options.reading_recipe()?, context)?;
        let mut outcome = Outcome::new(());
        let corpus = outcome.absorb(read);
        let evaluation = outcome.absorb(evaluation::evaluate_corpus(&corpus, &options, context)?);
        Ok(outcome.map(|()| evaluation).into())
    })
}

/// The fold in which `evaluate` would test each row.
#[pyfunction]
pub(crate) fn folds(
    py: Python<'_>,
    rows: Rows,
    labels: Labels,
    call: &Call,
) -> PyResult<Vec<Option<usize>>> {
    let options: EvaluateOptions = call.options()?;
    call.run(py, move |context| {
        let mut read = rows.corpus(labels, &options.corpus, &options.reading_recipe()?, context)?;
        match read.unreadable.pop() {
            Some(problem) => Err(Error::Input(problem.message)),
            None => evaluation::folds(&read.value, &options, context),
        }
    })
}
