//! The map step: samples become a partial.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use malcast_progress::Progress;
use rayon::prelude::*;

use crate::count::{Store, collector};
use crate::partial::Content;
use crate::plan::Step;
use crate::sketch::{Sketch, Sketcher};
use crate::{Error, Limits, Partial, Plan, Source};

/// One thread's state in a pass.
pub(crate) trait Worker: Send {
    fn add(&mut self, source: Source<'_>, sample: usize, progress: &Progress) -> Result<(), Error>;
    fn finish(self: Box<Self>) -> Content;
}

/// A pass under way, for callers that bring the samples one by one. See also [`Plan::map`].
pub struct Pass<'a> {
    plan: &'a Plan,
    limits: &'a Limits,
    idle: Mutex<Vec<Box<dyn Worker + 'a>>>,
    sketch: Arc<Mutex<Sketch>>,
    checksum: AtomicU64,
}

impl<'a> Pass<'a> {
    /// A pass that has no samples yet.
    pub fn new(plan: &'a Plan, limits: &'a Limits) -> Self {
        Self {
            plan,
            limits,
            idle: Mutex::default(),
            sketch: Arc::default(),
            checksum: AtomicU64::new(0),
        }
    }

    /// Adds a sample, if the plan reads it. Every thread of the pool may do so at once. After an
    /// error the pass is incomplete, and its partial is refused.
    pub fn add(&self, source: Source<'_>, sample: usize, progress: &Progress) -> Result<(), Error> {
        if !self.plan.reads(sample) {
            return Ok(());
        }
        let idle = self.idle().pop();
        let mut worker = idle.unwrap_or_else(|| self.worker());
        // A worker that fails is lost with its earlier samples, so the sum must never be whole.
        worker
            .add(source, sample, progress)
            .inspect_err(|_| _ = self.checksum.fetch_add(1, Ordering::Relaxed))?;
        self.checksum
            .fetch_add(self.plan.checksum(sample), Ordering::Relaxed);
        self.idle().push(worker);
        Ok(())
    }

    /// What the samples so far add up to.
    pub fn finish(self) -> Result<Partial, Error> {
        let mut content = match self.plan.step {
            Step::Sketch(_) => Content::Sketch(Sketch::default()),
            Step::Count(_) => Content::Counts(Store::default()),
        };
        for worker in self.idle().drain(..) {
            content.merge(worker.finish())?;
        }
        Ok(Partial {
            checksums: vec![self.checksum.into_inner(); self.plan.partitions()],
            content,
        })
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Box<dyn Worker + 'a>>> {
        self.idle.lock().expect("no thread panicked")
    }

    fn worker(&self) -> Box<dyn Worker + 'a> {
        match &self.plan.step {
            Step::Sketch(layout) => Box::new(Sketcher::new(self.plan, layout, self.sketch.clone())),
            Step::Count(count) => collector(self.plan, count, self.limits),
        }
    }
}

impl Plan {
    /// Reads `samples` on every thread of the current pool, advancing `progress` once for each.
    pub fn map(
        &self,
        source: Source<'_>,
        samples: &[usize],
        limits: &Limits,
        progress: &Progress,
    ) -> Result<Partial, Error> {
        let pass = Pass::new(self, limits);
        // A shared queue keeps the threads on the same family, and ends them together.
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some(&sample) = samples.get(next.fetch_add(1, Ordering::Relaxed)) {
                pass.add(source, sample, progress)?;
                progress.advance(1)?;
            }
            Ok::<_, Error>(())
        };
        (0..rayon::current_num_threads().min(samples.len()))
            .into_par_iter()
            .try_for_each(|_| {
                work().inspect_err(|_| next.store(samples.len(), Ordering::Relaxed))
            })?;
        pass.finish()
    }
}
