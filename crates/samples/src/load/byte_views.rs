//! All that is computed from a sample's bytes as they pass.

use crate::view::strings::StringFinder;
use crate::view::structure::Histogram;
use crate::{Piece, Sample, Wanted};

/// Bytes are handed on in pieces of up to this size.
pub(super) const CHUNK: usize = 128 << 10;

pub(super) type Sink<'a> = &'a mut dyn FnMut(Piece<'_>);

pub(super) struct ByteViews<'a> {
    sink: Option<Sink<'a>>,
    strings: Option<StringFinder>,
    pub(super) histogram: Option<Histogram>,
}

impl<'a> ByteViews<'a> {
    pub(super) fn new(wanted: Wanted, sink: Option<Sink<'a>>) -> Self {
        Self {
            sink,
            strings: wanted.contains(Wanted::STRINGS).then(StringFinder::new),
            histogram: wanted.contains(Wanted::STRUCTURE).then(Histogram::new),
        }
    }

    pub(super) fn push(&mut self, piece: Piece<'_>) {
        self.push_uncounted(piece);
        if let (Some(histogram), Piece::Bytes(bytes)) = (&mut self.histogram, piece) {
            histogram.add(bytes);
        }
    }

    /// For bytes that a parser counts itself, section by section.
    pub(super) fn push_uncounted(&mut self, piece: Piece<'_>) {
        self.sink.iter_mut().for_each(|sink| sink(piece));
        self.strings.iter_mut().for_each(|it| it.push(piece));
    }

    pub(super) fn finish(self, sample: &mut Sample) {
        sample.strings = self.strings.map(StringFinder::finish);
        if let Some(histogram) = self.histogram {
            histogram.describe(sample.structure.get_or_insert_default());
        }
    }
}
