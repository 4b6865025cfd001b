use std::sync::Arc;

use malcast_families::{Threads, Workers};
use malcast_progress::Progress;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Output, Result};

/// What every command shares.
#[derive(Debug, Clone, Default)]
pub struct Context {
    /// The same input and seed give the same result, on any number of threads.
    pub seed: u64,
    /// Is told how far the command has come, and can cancel it.
    pub progress: Progress,
    /// The file that the command writes, which none of its samples may be.
    pub output: Option<Output>,
    /// Reads the samples in place of this machine's threads.
    pub cluster: Option<Arc<dyn Workers>>,
}

impl Context {
    /// Every file that the command writes.
    pub(crate) fn outputs(&self) -> impl Iterator<Item = &Output> {
        self.output.iter().flat_map(Output::with_siblings)
    }

    /// The workers that read one corpus.
    pub fn workers(&self) -> Arc<dyn Workers> {
        self.cluster
            .clone()
            .unwrap_or_else(|| Arc::new(Threads::default()))
    }
}

/// So many threads, or one a core for 0, with stacks that are large enough for every command.
pub fn thread_pool(threads: usize) -> Result<ThreadPool> {
    let builder = ThreadPoolBuilder::new().num_threads(threads);
    let pool = builder.stack_size(8 << 20).build();
    pool.map_err(|cause| Error::Usage(format!("cannot start the threads: {cause}")))
}
