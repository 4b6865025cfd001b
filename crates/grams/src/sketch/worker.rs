//! One thread's part of a sketching pass.

use std::sync::{Arc, Mutex, MutexGuard};

use malcast_progress::Progress;

use super::counter::Counter;
use super::{Layout, Sketch};
use crate::partial::Content;
use crate::pass::Worker;
use crate::scan::{Filter, TILE, hash_tile, read_tiles};
use crate::{Error, Plan, Source};

/// Counts one row at a time, and hands each to the pass's sketch when the next begins.
pub(crate) struct Sketcher<'a> {
    plan: &'a Plan,
    layout: &'a Layout,
    shared: Arc<Mutex<Sketch>>,
    row: usize,
    counter: Counter,
    spare: Option<Filter>,
}

impl<'a> Sketcher<'a> {
    pub fn new(plan: &'a Plan, layout: &'a Layout, shared: Arc<Mutex<Sketch>>) -> Self {
        Self {
            plan,
            layout,
            shared,
            row: 0,
            counter: Counter::default(),
            spare: None,
        }
    }

    fn flush(&mut self) -> MutexGuard<'_, Sketch> {
        let mut shared = self.shared.lock().expect("no thread panicked");
        shared.add(self.row, std::mem::take(&mut self.counter));
        shared
    }
}

impl Worker for Sketcher<'_> {
    fn add(&mut self, source: Source<'_>, sample: usize, progress: &Progress) -> Result<(), Error> {
        let Source::Bytes(corpus) = source else {
            return Err(Error::Protocol(
                "the corpus is not of the kind that the plan counts",
            ));
        };
        let row = self.layout.row(&self.plan.labels, sample);
        if row != self.row {
            drop(self.flush());
            self.row = row;
        }
        let n = self.plan.grams.n();
        let mut seen = self
            .spare
            .take()
            .unwrap_or_else(|| Filter::empty(self.layout.bits));
        let mut hashes = [0; TILE + 8];
        read_tiles(corpus, sample, n, progress, |tile| {
            seen.insert_all(hash_tile(tile, n, &mut hashes));
            Ok(())
        })?;
        self.spare = self.counter.add(seen);
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Content {
        let mut sketch = std::mem::take(&mut *self.flush());
        sketch.normalise();
        Content::Sketch(sketch)
    }
}
