//! Training, and classifying with a model that stays loaded.

use std::path::PathBuf;
use std::sync::Arc;

use malcast::families::{self, ClassifyOptions, SimilarOptions, TrainOptions, UpdateOptions};
use malcast::families::{Verdicts, train_to};
use malcast::{Context, Error, Outcome, Output, OutputKind, Result};
use malcast_source::starts_like_archive;
use pyo3::prelude::*;

use crate::answer::Answer;
use crate::call::Call;
use crate::errors::{ModelError, exception};
use crate::given::{Item, a_sample_each, all_samples};
use crate::labelled::{Labels, Rows, table_of};

/// One sample up to this size is classified on the calling thread: that ends before anyone presses
/// Ctrl-C, and starting threads would take longer than the smallest do.
const SMALL_SAMPLE: usize = 4 << 20;

/// A trained model.
#[pyclass(frozen, module = "malcast._native")]
pub(crate) struct Model(Arc<families::Model>);

#[pymethods]
impl Model {
    #[new]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        let model = py.detach(|| families::Model::from_bytes(bytes));
        let model = model.map_err(|error| ModelError::new_err(error.to_string()))?;
        Ok(Self(Arc::new(model)))
    }

    fn __getnewargs__(&self, py: Python<'_>) -> (Vec<u8>,) {
        (py.detach(|| self.0.to_bytes()),)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        match py.detach(|| families::load_model(&path)) {
            Ok(model) => Ok(Self(Arc::new(model))),
            Err(Error::Input(message)) => Err(ModelError::new_err(message)),
            Err(error) => Err(exception(error)),
        }
    }

    fn save(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<()> {
        let claim = || Output::claim(&path, OutputKind::Model, force, None::<&str>);
        py.detach(|| claim()?.write(|out| self.0.write(out)))
            .map_err(exception)
    }

    /// Learns as the `train` command does. `output` is a file to write, and whether by force.
    #[staticmethod]
    fn train(
        py: Python<'_>,
        paths: Vec<PathBuf>,
        output: Option<(PathBuf, bool)>,
        call: &Call,
    ) -> PyResult<(Self, Answer)> {
        let options: TrainOptions = call.options()?;
        call.run(py, move |context| {
            match output {
                Some((path, force)) => train_to(&paths, &path, force, &options, context),
                None => families::train(&paths, &options, context),
            }
            .map(Self::with_summary)
        })
    }

    /// Learns from rows, each with the labels at its place.
    #[staticmethod]
    fn fit(py: Python<'_>, rows: Rows, labels: Labels, call: &Call) -> PyResult<(Self, Answer)> {
        let options: TrainOptions = call.options()?;
        call.run(py, move |context| {
            let recipe = options.features.recipe()?;
            let mut outcome = Outcome::new(());
            let corpus = outcome.absorb(rows.corpus(labels, &options.corpus, &recipe, context)?);
            let model = outcome.absorb(families::train_corpus(&corpus, &options, context)?);
            Ok(Self::with_summary(outcome.map(|()| model)))
        })
    }

    fn families(&self) -> Vec<String> {
        self.0.families().to_vec()
    }

    fn reads_tables(&self) -> bool {
        self.0.vectorizer().reads_tables()
    }

    /// Each feature's name and importance.
    fn importances(&self, py: Python<'_>, call: &Call) -> PyResult<Vec<(String, f32)>> {
        let model = self.0.clone();
        call.run(py, move |_| {
            let names = model.vectorizer().headings().into_iter().map(|it| it.name);
            Ok(names.zip(model.importances()?).collect())
        })
    }

    fn summary(&self) -> Answer {
        Outcome::new(self.0.summary()).into()
    }

    /// Classifies every sample in the items.
    fn classify(&self, py: Python<'_>, items: Vec<Item>, call: &Call) -> PyResult<Answer> {
        let (model, options) = (self.0.clone(), call.options::<ClassifyOptions>()?);
        if let [Item::Memory(_, bytes)] = &items[..]
            && bytes.len() <= SMALL_SAMPLE
            && !starts_like_archive(bytes)
            && options.reading.files_from.is_none()
            && options.html.is_none()
            && !options.store.record
        {
            let classified =
                py.detach(|| classify_items(&model, &items, &options, &Context::default()));
            return classified.map(Answer::from).map_err(exception);
        }
        call.run(py, move |context| {
            classify_items(&model, &items, &options, context).map(Answer::from)
        })
    }

    /// The most similar training samples of every sample in the items.
    fn similar(&self, py: Python<'_>, items: Vec<Item>, call: &Call) -> PyResult<Answer> {
        let (model, options) = (self.0.clone(), call.options::<SimilarOptions>()?);
        call.run(py, move |context| {
            let found = all_samples(&items, &options.reading, context)?;
            families::similar_to(&model, found, &options, context).map(Answer::from)
        })
    }

    /// Another model, and what changed.
    fn update(&self, py: Python<'_>, call: &Call) -> PyResult<(Self, Answer)> {
        let (model, options) = (self.0.clone(), call.options::<UpdateOptions>()?);
        call.run(py, move |context| {
            let mut outcome = Outcome::new(());
            let (model, changes) = outcome.absorb(families::update(&model, &options, context)?);
            Ok((Self(Arc::new(model)), outcome.map(|()| changes).into()))
        })
    }

    /// Gives exactly one verdict for each row.
    fn classify_rows(&self, py: Python<'_>, rows: Rows, call: &Call) -> PyResult<Answer> {
        let (model, options) = (self.0.clone(), call.options::<ClassifyOptions>()?);
        call.run(py, move |context| {
            let mut outcome = match rows {
                Rows::Frame(frame, is_matrix) => {
                    let table = table_of(frame.get(), is_matrix, Default::default())?;
                    families::classify_table(&model, &table, &options, context)?
                }
                Rows::Items(items) => {
                    let samples = a_sample_each(&items, &options.reading, context)?;
                    families::classify_samples(&model, &samples, &options, context)?
                }
            };
            match outcome.unreadable.pop() {
                Some(problem) => Err(Error::Input(problem.message)),
                None => Ok(outcome.into()),
            }
        })
    }
}

impl Model {
    fn with_summary(trained: Outcome<families::Model>) -> (Self, Answer) {
        let trained = trained.map(Arc::new);
        let model = Self(trained.value.clone());
        (model, trained.map(|model| model.summary()).into())
    }
}

fn classify_items(
    model: &families::Model,
    items: &[Item],
    options: &ClassifyOptions,
    context: &Context,
) -> Result<Outcome<Verdicts>> {
    let paths = Vec::from_iter(items.iter().filter_map(Item::path));
    if paths.len() == items.len() {
        return families::classify(model, &paths, options, context);
    }
    let find = |context: &Context| all_samples(items, &options.reading, context);
    families::classify_found(model, &paths, find, options, context)
}
