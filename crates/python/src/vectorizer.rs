//! Chosen features without a model, and samples as a sparse matrix of them.

use std::sync::Arc;

use malcast::families::{self, TrainOptions, Wanted};
use malcast::{Error, Result};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::call::Call;
use crate::errors::ModelError;
use crate::given::{Item, a_sample_each};
use crate::labelled::{Labels, Rows};

/// Features that were chosen on labelled samples.
#[pyclass(frozen, module = "malcast._native")]
pub(crate) struct Vectorizer(Arc<families::Vectorizer>);

/// Each row's number of entries, then the entries' columns as `i32` and values as `f32`.
type Sparse = (Vec<usize>, Vec<u8>, Vec<u8>);

#[pymethods]
impl Vectorizer {
    #[new]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        let vectorizer = families::Vectorizer::from_bytes(bytes);
        Ok(Self(Arc::new(vectorizer.map_err(|error| {
            ModelError::new_err(error.to_string())
        })?)))
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.0.to_bytes(),)
    }

    /// Chooses features, and gives the warnings and the unreadable samples too.
    #[staticmethod]
    fn select(
        py: Python<'_>,
        items: Vec<Item>,
        labels: Labels,
        call: &Call,
    ) -> PyResult<(Self, Vec<String>, Vec<String>)> {
        let options: TrainOptions = call.options()?;
        call.run(py, move |context| {
            let recipe = options.features.recipe()?;
            let read = Rows::Items(items).corpus(labels, &options.corpus, &recipe, context)?;
            let chosen =
                families::Vectorizer::select_columns(&read.value, &recipe, &context.progress)?;
            let chosen = Self(Arc::new(chosen));
            Ok((
                chosen,
                read.warnings,
                read.unreadable.iter().map(ToString::to_string).collect(),
            ))
        })
    }

    fn names(&self) -> Vec<String> {
        let headings = self.0.headings().into_iter();
        headings.map(|heading| heading.name).collect()
    }

    /// A row for each item; `missing` stands in the columns of a view that it lacks.
    fn transform(
        &self,
        py: Python<'_>,
        items: Vec<Item>,
        missing: f32,
        call: &Call,
    ) -> PyResult<Sparse> {
        let (vectorizer, options) = (self.0.clone(), call.options::<TrainOptions>()?);
        call.run(py, move |context| {
            let samples = a_sample_each(&items, &options.corpus.reading, context)?;
            let flatten = vectorizer.flattener();
            let row = |sample| {
                context.progress.advance(1)?;
                let values = flatten(&vectorizer.measure(sample, Wanted::empty())?).into_iter();
                let values = values.map(|value| if value.is_nan() { missing } else { value });
                Ok::<Vec<_>, Error>((0..).zip(values).filter(|entry| entry.1 != 0.0).collect())
            };
            let steps = samples.len() as u64;
            context.progress.stage("Computing features", steps);
            let rows = samples.par_iter().with_max_len(1).map(row);
            Ok(sparse(&rows.collect::<Result<Vec<_>>>()?))
        })
    }
}

fn sparse(rows: &[Vec<(i32, f32)>]) -> Sparse {
    let entries = || rows.iter().flatten();
    (
        rows.iter().map(Vec::len).collect(),
        entries().flat_map(|entry| entry.0.to_ne_bytes()).collect(),
        entries().flat_map(|entry| entry.1.to_ne_bytes()).collect(),
    )
}
