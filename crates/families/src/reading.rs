//! One reading of a sample, with all that is computed from its bytes as they pass.

use std::sync::Arc;

use malcast_grams::{ByteMatcher, Hit};
use malcast_samples::{Handle, Part, Piece, Sample, Tokens, Wanted};

use crate::content::HeldBytes;
use crate::features::ByteCounts;
use crate::sketch::Sketcher;
use crate::{Error, Sketch, View};

/// What a reading is for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Request<'a> {
    pub(crate) wanted: Wanted,
    /// Whether to go through the bytes at all.
    pub(crate) bytes: bool,
    pub(crate) matcher: Option<&'a ByteMatcher>,
    pub(crate) byte_counts: bool,
    pub(crate) holds_bytes: bool,
    pub(crate) sketch_size: Option<usize>,
}

impl Request<'_> {
    /// What tells whether a sample has these views.
    pub(crate) fn of(views: &[View]) -> Self {
        let wanted: Wanted = views.iter().map(|view| view.extractor().wanted()).collect();
        Self {
            wanted: wanted - Wanted::BYTES,
            bytes: wanted.contains(Wanted::BYTES),
            ..Self::default()
        }
    }

    /// Loads these parts of a sample, and streams no bytes.
    pub(crate) fn loading(wanted: Wanted) -> Self {
        Self {
            wanted,
            ..Self::default()
        }
    }

    /// What serves both.
    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            wanted: self.wanted | other.wanted,
            bytes: self.bytes || other.bytes,
            matcher: self.matcher.or(other.matcher),
            byte_counts: self.byte_counts || other.byte_counts,
            holds_bytes: self.holds_bytes || other.holds_bytes,
            sketch_size: self.sketch_size.or(other.sketch_size),
        }
    }
}

/// What a [`Request`] asked of a sample.
#[derive(Default)]
pub(crate) struct Reading {
    pub(crate) sample: Arc<Sample>,
    pub(crate) hits: Vec<Hit>,
    pub(crate) byte_counts: Vec<f32>,
    pub(crate) held: HeldBytes,
    pub(crate) has_bytes: bool,
    pub(crate) byte_sketch: Sketch,
}

impl Reading {
    pub(crate) fn new(handle: &Handle, request: Request<'_>) -> Result<Self, Error> {
        if !request.bytes || !handle.views().contains(Wanted::BYTES) {
            return Ok(Self::without_bytes(Arc::new(handle.load(request.wanted)?)));
        }
        let size = handle.size_hint().unwrap_or_default();
        Self::streamed(request, size, |sink| {
            Ok(handle.load_streaming(request.wanted, sink)?)
        })
    }

    pub(crate) fn of_part(part: &Part, request: Request<'_>) -> Result<Self, Error> {
        Self::streamed(request, part.size, |sink| {
            Ok(part.load(request.wanted, request.bytes.then_some(sink)))
        })
    }

    /// `load` streams about `size` bytes.
    fn streamed(
        request: Request<'_>,
        size: u64,
        load: impl FnOnce(&mut dyn FnMut(Piece<'_>)) -> Result<Sample, Error>,
    ) -> Result<Self, Error> {
        let mut scan = request.matcher.map(ByteMatcher::scan);
        let mut counts = request.byte_counts.then(ByteCounts::new);
        let mut sketcher = request.sketch_size.map(Sketcher::new);
        let mut held = request.holds_bytes.then(|| HeldBytes::with_room(size));
        let mut has_bytes = false;
        let sample = load(&mut |piece| match piece {
            Piece::Bytes(bytes) => {
                has_bytes |= !bytes.is_empty();
                held.iter_mut().for_each(|held| held.push(piece));
                scan.iter_mut().for_each(|scan| scan.push(bytes));
                counts.iter_mut().for_each(|counts| counts.push(bytes));
                sketcher
                    .iter_mut()
                    .for_each(|sketcher| sketcher.push_bytes(bytes));
            }
            Piece::Gap { resume } => {
                held.iter_mut().for_each(|held| held.push(piece));
                scan.iter_mut().for_each(|scan| scan.seek(resume));
                sketcher.iter_mut().for_each(Sketcher::gap);
            }
        })?;
        Ok(Self {
            sample: Arc::new(sample),
            hits: scan.map(|scan| scan.finish()).unwrap_or_default(),
            byte_counts: counts.map(ByteCounts::finish).unwrap_or_default(),
            held: held.unwrap_or_default(),
            has_bytes,
            byte_sketch: sketcher.map(Sketcher::finish).unwrap_or_default(),
        })
    }

    pub(crate) fn without_bytes(sample: Arc<Sample>) -> Self {
        Self {
            sample,
            ..Self::default()
        }
    }

    /// Whether the sample has this view, and anything in it.
    pub(crate) fn has(&self, view: View) -> bool {
        view.extractor().is_in(self)
    }

    pub(crate) fn tokens(&self, view: View) -> Option<&Tokens> {
        view.extractor().tokens(&self.sample)
    }

    pub(crate) fn numbers(&self, view: View) -> impl Iterator<Item = (&str, f64)> {
        view.extractor().numbers(&self.sample)
    }

    pub(crate) fn words(&self, view: View) -> impl Iterator<Item = (&str, Option<u64>)> {
        view.extractor().words(&self.sample)
    }

    pub(crate) fn sketch(&self, view: View, size: usize) -> Sketch {
        view.extractor().sketch(self, size)
    }
}
