//! The driver's side: batches go out, and partial results are merged as they come back.

use malcast::Progress;
use malcast_families::{Count, Counts, Error, Partial, Pass, Task, Workers};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyIterator;

use super::{Step, decode, encode};

/// Opening a sample costs about as much as reading so many bytes.
const COST_OF_OPENING: u64 = 16 << 10;

/// A `malcast.dask.Cluster`.
#[derive(Debug)]
pub(crate) struct Cluster(pub(crate) Py<PyAny>);

/// What a cluster reports: how many more samples are done, and a result if one has come.
type Report = (u64, Option<PyBackedBytes>);

impl Cluster {
    /// Does a step for the tasks, and hands over its results in any order.
    fn gather(
        &self,
        step: Step<&Pass<'_>, &Count>,
        tasks: &[Task],
        progress: &Progress,
        take: &mut dyn FnMut(&[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let method = match step {
            Step::Pass(_) if tasks.is_empty() => return Ok(()),
            Step::Pass(_) => "each",
            Step::Count(_) => "count",
        };
        let arguments = (encode(&step)?, self.batches(tasks)?);
        let reports = in_python(|py| self.0.call_method1(py, method, arguments))?;
        let next = |py: Python<'_>| {
            let report = PyIterator::from_object(reports.bind(py))?.next();
            report.map(|report| report?.extract::<Report>()).transpose()
        };
        let mut follow = || {
            while let Some((samples, result)) = in_python(next)? {
                progress.advance(samples)?;
                result.as_deref().map_or(Ok(()), &mut *take)?;
            }
            Ok(())
        };
        let followed = follow();
        in_python(|py| reports.call_method0(py, "close").map(drop))?;
        followed
    }

    /// Runs of neighbouring tasks with about the same bytes, each with its number of samples.
    fn batches(&self, tasks: &[Task]) -> Result<Vec<(usize, Vec<u8>)>, Error> {
        let cost = |task: &Task| task.handle.size_hint().unwrap_or(0) + COST_OF_OPENING;
        let total: u64 = tasks.iter().map(cost).sum();
        let count: u64 = in_python(|py| self.0.call_method1(py, "batches", (total,))?.extract(py))?;
        let (size, mut before) = (total.div_ceil(count.max(1)), 0);
        let numbered = Vec::from_iter(tasks.iter().map(|task| {
            before += cost(task);
            ((before - cost(task).div_ceil(2)) / size, task)
        }));
        let batch = |run: &[(u64, &Task)]| {
            let tasks = Vec::from_iter(run.iter().map(|&(_, task)| task));
            Ok((run.len(), encode(&tasks)?))
        };
        numbered
            .chunk_by(|one, next| one.0 == next.0)
            .map(batch)
            .collect()
    }
}

impl Workers for Cluster {
    fn run(&self, pass: &Pass<'_>, tasks: &[Task], progress: &Progress) -> Result<Partial, Error> {
        let mut whole = Partial::default();
        self.gather(Step::Pass(pass), tasks, progress, &mut |partial| {
            whole = std::mem::take(&mut whole).merge(decode(partial)?);
            Ok(())
        })?;
        Ok(whole)
    }

    fn count(&self, count: &Count, tasks: &[Task], progress: &Progress) -> Result<Counts, Error> {
        let mut whole = None;
        self.gather(Step::Count(count), tasks, progress, &mut |share| {
            whole = Some(match whole.take() {
                Some(whole) => count.merge(whole, decode(share)?)?,
                None => decode(share)?,
            });
            Ok(())
        })?;
        whole.ok_or_else(|| Error::Workers("no counts came back".to_owned()))
    }
}

fn in_python<T>(call: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T, Error> {
    Python::attach(|py| call(py).map_err(|error| Error::Workers(error.to_string())))
}
