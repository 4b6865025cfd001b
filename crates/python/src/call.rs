//! Runs a job without the GIL, while the calling thread shows progress and waits for Ctrl-C.

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use malcast::families::Workers;
use malcast::{Context, Event, Progress, Result, thread_pool};
use pyo3::prelude::*;

use crate::dask::Cluster;
use crate::errors::exception;

/// How often the calling thread looks at signals and progress.
const HEARTBEAT: Duration = Duration::from_millis(100);
/// How long an interrupted job has to tidy up. One that waits for input never notices.
const GRACE: Duration = Duration::from_secs(3);

/// What a command is given besides its inputs.
#[pyclass(frozen, module = "malcast._native")]
pub(crate) struct Call {
    pub(crate) words: Vec<OsString>,
    seed: u64,
    threads: usize,
    watcher: Option<Py<PyAny>>,
    cluster: Option<Arc<dyn Workers>>,
}

/// A stage's name, its steps so far, and its steps in all.
type Stage = (String, u64, u64);

#[pymethods]
impl Call {
    #[new]
    fn new(
        words: Vec<OsString>,
        seed: u64,
        threads: usize,
        watcher: Option<Py<PyAny>>,
        cluster: Option<Py<PyAny>>,
    ) -> Self {
        Self {
            words,
            seed,
            threads,
            watcher,
            cluster: cluster.map(|cluster| Arc::new(Cluster(cluster)) as _),
        }
    }
}

impl Call {
    /// The command's options.
    pub(crate) fn options<O: clap::Args + Default>(&self) -> PyResult<O> {
        crate::keywords::parse(&self.words).map_err(exception)
    }

    /// Runs a job on threads of its own, so that a forked process inherits no dead ones.
    pub(crate) fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&Context) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let stage = Arc::new(Mutex::new(Stage::default()));
        let progress = match self.watcher {
            Some(_) => recording(stage.clone()),
            None => Progress::default(),
        };
        let context = Context {
            seed: self.seed,
            progress: progress.clone(),
            cluster: self.cluster.clone(),
            output: None,
        };
        let (sender, receiver) = mpsc::channel();
        let pool = thread_pool(self.threads).map_err(exception)?;
        pool.spawn(move || _ = sender.send(catch_unwind(AssertUnwindSafe(|| job(&context)))));

        let receiver = Mutex::new(receiver);
        loop {
            if let Some(ended) = py.detach(|| receive(&receiver, HEARTBEAT)) {
                let result = ended.unwrap_or_else(|panic| resume_unwind(panic));
                return result.map_err(exception);
            }
            if let Err(interruption) = self.attend(py, &stage) {
                progress.cancel();
                py.detach(|| receive(&receiver, GRACE));
                return Err(interruption);
            }
        }
    }

    fn attend(&self, py: Python<'_>, stage: &Mutex<Stage>) -> PyResult<()> {
        py.check_signals()?;
        let stage = stage.lock().unwrap_or_else(PoisonError::into_inner).clone();
        match &self.watcher {
            Some(watcher) if !stage.0.is_empty() => watcher.call1(py, stage).map(drop),
            _ => Ok(()),
        }
    }
}

fn receive<T>(receiver: &Mutex<Receiver<T>>, patience: Duration) -> Option<T> {
    receiver.lock().ok()?.recv_timeout(patience).ok()
}

fn recording(stage: Arc<Mutex<Stage>>) -> Progress {
    Progress::new(move |event| {
        let mut stage = stage.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            Event::Stage { name, steps } => *stage = (name.to_owned(), 0, steps),
            Event::Advance(steps) => stage.1 += steps,
        }
    })
}
