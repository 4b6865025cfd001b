use std::sync::Arc;

use malcast_families::{Threads, Workers};
use malcast_progress::Progress;

use crate::Output;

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
