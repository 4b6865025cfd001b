//! Joins the pieces of a sample, and cuts them into tiles.

use malcast_progress::Progress;

use super::TILE;
use crate::{Corpus, Error, Piece};

/// Turns a stream into slices in which each of its `n`-grams appears once.
#[derive(Debug, Clone)]
pub(crate) struct Tiler<T> {
    n: usize,
    /// The last items, fewer than `n`, with which grams of the next piece begin.
    tail: Vec<T>,
}

impl<T: Copy> Tiler<T> {
    pub fn new(n: usize) -> Self {
        Self {
            n,
            tail: Vec::new(),
        }
    }

    pub fn cut(&mut self) {
        self.tail.clear();
    }

    /// Gives `visit` slices of 1 to [`TILE`] grams, and where each starts relative to `items`.
    pub fn push(&mut self, items: &[T], mut visit: impl FnMut(&[T], isize)) {
        let overlap = self.n - 1;
        let carried = self.tail.len();
        self.tail
            .extend_from_slice(&items[..overlap.min(items.len())]);
        if self.tail.len() > overlap {
            visit(&self.tail, -(carried as isize));
        }
        for start in (0..items.len().saturating_sub(overlap)).step_by(TILE) {
            visit(
                &items[start..items.len().min(start + TILE + overlap)],
                start as isize,
            );
        }
        if let Some(start) = items.len().checked_sub(overlap) {
            self.tail.clear();
            self.tail.extend_from_slice(&items[start..]);
        } else {
            self.tail.drain(..self.tail.len().saturating_sub(overlap));
        }
    }
}

/// Reads a sample as tiles of `n`-grams, until `visit` fails or the job is cancelled.
pub(crate) fn read_tiles<T: Copy>(
    corpus: &dyn Corpus<T>,
    sample: usize,
    n: usize,
    progress: &Progress,
    mut visit: impl FnMut(&[T]) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut tiler = Tiler::new(n);
    let mut outcome = Ok(());
    let read = corpus.read(sample, &mut |piece| match piece {
        Piece::Break => tiler.cut(),
        Piece::Items(items) => tiler.push(items, |tile, _| {
            if outcome.is_ok() {
                outcome = progress
                    .check()
                    .map_err(Error::from)
                    .and_then(|()| visit(tile));
            }
        }),
    });
    outcome.and(read.map_err(|cause| Error::Read { sample, cause }))
}
