//! Passes run in this process.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use malcast_progress::Progress;
use malcast_samples::{Handle, Identity, Sample, Wanted};
use rayon::prelude::*;

use super::{Count, Counts, Partial, Pass, Task, Workers};
use crate::Error;
use crate::reading::{Reading, Request};

/// The views that are slow to parse and small beside their files.
const WORTH_KEEPING: Wanted = Wanted::OPCODES
    .union(Wanted::CALLS)
    .union(Wanted::IMPORTS)
    .union(Wanted::STRUCTURE);

/// Runs passes on the current rayon pool.
///
/// It keeps parsed tokens and headers between passes, up to its memory limit, and never bytes.
#[derive(Debug)]
pub struct Threads {
    memory: usize,
    kept: Mutex<Kept>,
}

#[derive(Debug, Default)]
struct Kept {
    samples: HashMap<Identity, (Wanted, Arc<Sample>)>,
    bytes: usize,
}

impl Default for Threads {
    fn default() -> Self {
        Self::new(malcast_grams::Limits::default().memory)
    }
}

impl Threads {
    /// Keeps samples in up to so many bytes.
    pub fn new(memory: usize) -> Self {
        Self {
            memory,
            kept: Mutex::default(),
        }
    }

    /// Reads a sample, and keeps it if all that is kept then fits in `memory` too.
    pub(super) fn read(
        &self,
        handle: &Handle,
        request: Request<'_>,
        memory: usize,
    ) -> Result<Reading, Error> {
        let identity = handle.identity();
        let kept = self.kept().samples.get(&identity).cloned();
        if let Some((_, sample)) = kept
            .as_ref()
            .filter(|(loaded, _)| !request.bytes && loaded.contains(request.wanted))
        {
            return Ok(Reading::without_bytes(sample.clone()));
        }
        let reading = Reading::new(handle, request)?;
        if kept.is_none()
            && request.wanted.intersects(WORTH_KEEPING)
            && !request.wanted.contains(Wanted::STRINGS)
        {
            let (bytes, mut kept) = (reading.sample.size_in_memory(), self.kept());
            if kept.bytes + bytes <= self.memory.min(memory) {
                kept.bytes += bytes;
                kept.samples
                    .insert(identity, (request.wanted, reading.sample.clone()));
            }
        }
        Ok(reading)
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Workers for Threads {
    fn run(&self, pass: &Pass<'_>, tasks: &[Task], progress: &Progress) -> Result<Partial, Error> {
        let add = |mut partial, task| {
            pass.add(&mut partial, task, self, tasks.len())?;
            progress.advance(1)?;
            Ok(partial)
        };
        let finish = |partial: Result<Partial, Error>| Ok(pass.finish(partial?));
        if let [only] = tasks {
            return finish(add(Partial::default(), only));
        }
        // Few partials, since some are large, but each sample goes to whichever thread is free.
        let partials = tasks.iter().par_bridge().try_fold(Partial::default, add);
        partials
            .map(finish)
            .try_reduce(Partial::default, |one, other| Ok(one.merge(other)))
    }

    fn count(&self, count: &Count, tasks: &[Task], progress: &Progress) -> Result<Counts, Error> {
        count.run(tasks, self, progress)
    }
}
