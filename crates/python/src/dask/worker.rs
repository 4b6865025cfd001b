//! A worker's side. Each call takes one thread, since Dask counts a task as one.

use std::sync::{Arc, Mutex, PoisonError};

use malcast::Progress;
use malcast_families::{Count, Error, Pass, Task, Threads, Workers};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use super::{Step, decode, encode};
use crate::errors::exception;

/// Does the batches of one corpus, and keeps what is slow to parse from one step to the next.
#[pyclass(frozen, module = "malcast._native")]
#[derive(Default)]
pub(crate) struct Worker {
    threads: Threads,
    /// The latest step and its number. One that holds a model takes long to decode.
    latest: Mutex<Option<(u64, Arc<AnyStep>)>>,
}

type AnyStep = Step<Pass<'static>, Count>;

impl Worker {
    fn step(&self, number: u64, bytes: &[u8]) -> Result<Arc<AnyStep>, Error> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let step = match latest.take() {
            Some((own, step)) if own == number => step,
            _ => Arc::new(decode(bytes)?),
        };
        Ok(latest.insert((number, step)).1.clone())
    }
}

#[pymethods]
impl Worker {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// The result of a step for a batch. That of a count comes in so many shares, any other in one.
    fn map(
        &self,
        py: Python<'_>,
        number: u64,
        step: &[u8],
        batch: &[u8],
        shares: usize,
    ) -> PyResult<Vec<Vec<u8>>> {
        on_one_thread(py, || {
            let (tasks, progress) = (decode::<Vec<Task>>(batch)?, Progress::default());
            match &*self.step(number, step)? {
                Step::Pass(pass) => Ok(vec![encode(&self.threads.run(pass, &tasks, &progress)?)?]),
                Step::Count(count) => {
                    let counts = self.threads.count(count, &tasks, &progress)?;
                    count.split(counts, shares)?.iter().map(encode).collect()
                }
            }
        })
    }

    /// The sum of counts of one share. If they are the `last`, only its best grams are kept.
    #[staticmethod]
    fn merge(
        py: Python<'_>,
        step: &[u8],
        parts: Vec<PyBackedBytes>,
        last: bool,
    ) -> PyResult<Vec<u8>> {
        on_one_thread(py, || {
            let step: Step<Pass, Count> = decode(step)?;
            let (Step::Count(count), [first, others @ ..]) = (step, &parts[..]) else {
                return Err(Error::Workers("there are no counts to merge".to_owned()));
            };
            let add = |sum, part: &PyBackedBytes| count.merge(sum, decode(part)?);
            let sum = others.iter().try_fold(decode(first)?, add)?;
            // Splitting one way leaves each gram once, so that sums stay small up the tree.
            encode(&if last {
                count.reduce(sum)?
            } else {
                count.split(sum, 1)?.swap_remove(0)
            })
        })
    }
}

fn on_one_thread<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> PyResult<T> {
    py.detach(|| Ok(malcast::thread_pool(1)?.install(work)?))
        .map_err(exception)
}
