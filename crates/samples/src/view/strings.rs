//! The printable ASCII and UTF-16 strings among a sample's bytes.

use crate::limits::{MAX_STRING_CHARS, MAX_STRINGS, MIN_STRING_CHARS};
use crate::{Piece, mask};

/// One string of a sample.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FoundString<'a> {
    /// Characters from space to `~`.
    pub text: &'a str,
    /// Where its first byte lies.
    pub offset: u64,
    /// Whether it is stored as little-endian UTF-16.
    pub wide: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Span {
    offset: u64,
    start: u32,
    len: u16,
    wide: bool,
}

/// A sample's strings, by offset, repeats included.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Strings {
    text: String,
    spans: Vec<Span>,
}

impl Strings {
    /// The strings, by offset.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = FoundString<'_>> {
        self.spans.iter().map(|span| FoundString {
            text: &self.text[span.start as usize..][..span.len.into()],
            offset: span.offset,
            wide: span.wide,
        })
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }
}

fn is_printable(byte: u8) -> bool {
    byte.wrapping_sub(b' ') < 95
}

/// Positions scanned at once; the rest of a 64-byte window is their context.
const STEP: usize = 48;
/// So many bytes before a position decide whether a string starts there.
const BEHIND: usize = 3;
/// So many bytes after a position may belong to its string.
const AHEAD: usize = 2 * MAX_STRING_CHARS;
/// Stands for what lies outside a run of bytes: neither printable nor zero.
const EDGE: u8 = 0xff;

/// Finds strings in bytes that arrive in pieces.
pub(crate) struct StringFinder {
    text: Vec<u8>,
    spans: Vec<Span>,
    /// `BEHIND` bytes of context, then the bytes not yet scanned.
    pending: Vec<u8>,
    /// The offset of the first byte not yet scanned.
    offset: u64,
}

impl StringFinder {
    pub(crate) fn new() -> Self {
        Self {
            text: Vec::new(),
            spans: Vec::new(),
            pending: vec![EDGE; BEHIND],
            offset: 0,
        }
    }

    pub(crate) fn push(&mut self, piece: Piece<'_>) {
        match piece {
            _ if self.spans.len() >= MAX_STRINGS => {}
            Piece::Bytes(bytes) => {
                self.pending.extend_from_slice(bytes);
                let ready = self.pending.len().saturating_sub(BEHIND + AHEAD + 64);
                self.scan(ready / STEP);
            }
            Piece::Gap { resume } => {
                self.end_run();
                self.offset = resume;
            }
        }
    }

    pub(crate) fn finish(mut self) -> Strings {
        self.end_run();
        self.spans.truncate(MAX_STRINGS);
        Strings {
            text: String::from_utf8(self.text).unwrap_or_default(),
            spans: self.spans,
        }
    }

    fn end_run(&mut self) {
        let steps = (self.pending.len() - BEHIND).div_ceil(STEP);
        self.pending.resize(steps * STEP + 64 + 16, EDGE);
        self.scan(steps);
        self.pending.clear();
        self.pending.resize(BEHIND, EDGE);
    }

    /// Keeps the string that starts `position` bytes after the first that is not yet scanned.
    fn take(&mut self, position: usize, wide: bool) {
        let bytes = &self.pending[BEHIND + position..];
        let start = self.text.len();
        if wide {
            let units = bytes.as_chunks::<2>().0.iter().take(MAX_STRING_CHARS);
            let units = units.take_while(|[low, high]| is_printable(*low) && *high == 0);
            self.text.extend(units.map(|[low, _]| *low));
        } else {
            // Whole blocks are copied and the surplus cut off, which spares a branch on each byte.
            for block in bytes.as_chunks::<16>().0.iter().take(MAX_STRING_CHARS / 16) {
                let len = mask::bits(block, is_printable).trailing_ones() as usize;
                self.text.extend_from_slice(block);
                if len < 16 {
                    self.text.truncate(self.text.len() - (16 - len));
                    break;
                }
            }
        }
        self.spans.push(Span {
            offset: self.offset.wrapping_add(position as u64),
            start: start as u32,
            len: (self.text.len() - start) as u16,
            wide,
        });
    }

    fn scan(&mut self, steps: usize) {
        for base in (0..steps).map(|step| step * STEP) {
            let Some(window) = self.pending[base..].first_chunk() else {
                break;
            };
            let (narrow, wide) = starts(window);
            let mut either = ((narrow | wide) >> BEHIND) & ((1 << STEP) - 1);
            while either != 0 {
                let bit = either.trailing_zeros() as usize;
                either &= either - 1;
                self.take(base + bit, (wide >> (bit + BEHIND)) & 1 == 1);
            }
        }
        self.pending.drain(..steps * STEP);
        self.offset = self.offset.wrapping_add((steps * STEP) as u64);
    }
}

/// A bit for each position of `window` at which a narrow, and a wide, string starts.
fn starts(window: &[u8; 64]) -> (u64, u64) {
    let printable = mask::bits(window, is_printable);
    // The last letter of a narrow string and its terminator look like a wide character.
    let unit = printable & (mask::bits(window, |byte| byte == 0) >> 1) & !(printable << 1);
    let run = |mask: u64, width: usize| {
        (1..MIN_STRING_CHARS).fold(mask & !(mask << width), |all, n| {
            all & (mask >> (n * width))
        })
    };
    (run(printable, 1), run(unit, 2))
}
