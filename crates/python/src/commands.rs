//! The commands that take only paths.

use std::ffi::OsString;
use std::path::PathBuf;

use malcast::{
    Context, Error, Result, evaluation, families, grams, pages, rules, series, sightings,
};
use pyo3::prelude::*;

use crate::answer::Answer;
use crate::call::Call;
use crate::errors::exception;
use crate::keywords::parse;

/// Runs a command on its inputs. `output` is the file that it writes, if it writes one.
#[pyfunction]
pub(crate) fn run(
    py: Python<'_>,
    command: String,
    inputs: Vec<PathBuf>,
    output: Option<PathBuf>,
    call: &Call,
) -> PyResult<Answer> {
    let words = call.words.clone();
    call.run(py, move |context: &Context| -> Result<Answer> {
        let (inputs, words) = (&inputs[..], &words[..]);
        let file = || series::Input::from(inputs.first().cloned());
        Ok(match (command.as_str(), output.as_deref()) {
            ("alerts", None) => series::alerts(file(), &parse(words)?, context)?.into(),
            ("backtest", None) => series::backtest(file(), &parse(words)?, context)?.into(),
            ("cluster", None) => evaluation::cluster(inputs, &parse(words)?, context)?.into(),
            ("compare", None) => match inputs {
                [a, b] => families::compare(a, b, &parse(words)?, context)?.into(),
                _ => return Err(Error::Usage("compare takes two paths".into())),
            },
            ("sightings", None) => sightings::sightings(inputs, &parse(words)?, context)?.into(),
            ("counts", None) => sightings::counts(inputs, &parse(words)?, context)?.into(),
            ("diagnose", None) => series::diagnose(file(), &parse(words)?, context)?.into(),
            ("evaluate", None) => evaluation::evaluate(inputs, &parse(words)?, context)?.into(),
            ("features", Some(output)) => {
                families::features(inputs, output, &parse(words)?, context)?.into()
            }
            ("forecast", None) => series::forecast(file(), &parse(words)?, context)?.into(),
            ("forget", None) => {
                let source = inputs.first().map(|name| name.to_string_lossy());
                sightings::forget(&source.unwrap_or_default(), &parse(words)?, context)?.into()
            }
            ("grams", None) => grams::grams(inputs, &parse(words)?, context)?.into(),
            ("ingest", None) => sightings::ingest(inputs, &parse(words)?, context)?.into(),
            ("inspect", None) => families::inspect_paths(inputs, &parse(words)?, context)?.into(),
            ("report", Some(page)) => {
                pages::report_to(inputs.first().cloned(), page, &parse(words)?, context)?.into()
            }
            ("rules", Some(output)) => {
                rules::rules(inputs, output, &parse(words)?, context)?.into()
            }
            _ => return Err(Error::Usage(format!("{command} needs a file to write"))),
        })
    })
}

/// Writes the demo's inputs into a folder.
#[pyfunction]
pub(crate) fn generate_demo(py: Python<'_>, folder: PathBuf) -> PyResult<()> {
    py.detach(|| malcast::demo::generate(&folder))
        .map_err(exception)
}

/// Runs the `malcast` program, and gives its exit status.
#[pyfunction]
pub(crate) fn run_program(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| malcast::cli::run(arguments))
}
