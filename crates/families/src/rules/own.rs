//! A sample's bytes as strings are taken from them: with every address blanked, and with what the
//! toolchain made set apart.

use std::ops::Range;

use malcast_samples::{Handle, Mark, Piece, Wanted};

use super::pattern::{Cell, LONGEST, LONGEST_HEX, SHORTEST_TEXT, is_printable, text_length};
use super::windows::{WIDTH, Window};
use crate::Error;
use crate::content::MOST_HELD;

/// Stands for each byte of an address, so that code has the same windows wherever it lies.
const BLANK: u8 = 0xa5;
/// A window has at most so many of those.
const MOST_BLANKS: usize = 4;

/// The first bytes of a sample. A *position* is an index into them.
pub(super) struct OwnBytes {
    pub(super) bytes: Vec<u8>,
    /// For each byte. A gap is one byte that is not the sample's own.
    marks: Vec<Mark>,
}

impl OwnBytes {
    pub(super) fn read(handle: &Handle) -> Result<Self, Error> {
        // Each stretch without a gap: its offset, and its positions.
        let (mut bytes, mut stretches) = (Vec::new(), vec![(0, 0..0)]);
        let sample = handle.load_streaming(Wanted::MARKS, &mut |piece| match piece {
            _ if bytes.len() >= MOST_HELD => {}
            Piece::Bytes(more) => {
                bytes.extend_from_slice(more);
                stretches
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.1.end = bytes.len());
            }
            Piece::Gap { resume } => {
                bytes.push(0);
                stretches.push((resume, bytes.len()..bytes.len()));
            }
        })?;
        let mut marks = vec![Mark::Toolchain; bytes.len()];
        for (_, positions) in &stretches {
            marks[positions.clone()].fill(Mark::Own);
        }
        for (offsets, mark) in sample.marks {
            for positions in positions_of(offsets, &stretches) {
                if mark == Mark::Address {
                    bytes[positions.clone()].fill(BLANK);
                }
                marks[positions].fill(mark);
            }
        }
        Ok(Self { bytes, marks })
    }

    /// If a string can grow from the window at a position, the passage that it lies in: a number
    /// that nearby windows share, and that is near the position.
    pub(super) fn passage(&self, window: Window, at: usize) -> Option<usize> {
        let marks = &self.marks[at..at + WIDTH];
        let blanks = marks.iter().filter(|&&it| it == Mark::Address).count();
        if blanks > MOST_BLANKS
            || marks.contains(&Mark::Toolchain)
            || !window.is_varied(blanks)
            || window.is_edge_of_text()
            || self.is_import_name(at)
        {
            return None;
        }
        let Some(width) = window.letter_width() else {
            // The windows within a text grow into all of it, and this one would not.
            let touches_text = self.is_in_text(at) || self.is_in_text(at + WIDTH - 1);
            return (!touches_text).then_some(at - at % LONGEST_HEX);
        };
        let [before, after] = self.sides(at).map(|it| it.map(|at| self.cell(at)));
        let [before, after] = [(before, true), (after, false)]
            .map(|(cells, is_reversed)| text_length(cells, width, is_reversed));
        // A short word is in many files, although in none at hand.
        (before + WIDTH + after >= width * SHORTEST_TEXT).then_some(match before {
            LONGEST => at - at % LONGEST,
            _ => at - before,
        })
    }

    pub(super) fn cell(&self, at: usize) -> Cell {
        (self.marks[at] != Mark::Address).then_some(self.bytes[at])
    }

    /// The positions of the sample's own bytes before and after a window, each running away from it.
    pub(super) fn sides(&self, at: usize) -> [impl Iterator<Item = usize>; 2] {
        [(at, -1), (at + WIDTH - 1, 1)].map(|(edge, direction)| {
            (1..=LONGEST as isize).map_while(move |step| {
                let at = edge.checked_add_signed(direction * step)?;
                (*self.marks.get(at)? != Mark::Toolchain).then_some(at)
            })
        })
    }

    /// Whether a byte is in ASCII text that is long enough to be a string.
    fn is_in_text(&self, at: usize) -> bool {
        let (before, after) = self.bytes.split_at(at);
        let is_letter = |byte: &&u8| is_printable(**byte);
        let on = after
            .iter()
            .take(SHORTEST_TEXT)
            .take_while(is_letter)
            .count();
        let back = before
            .iter()
            .rev()
            .take(SHORTEST_TEXT)
            .take_while(is_letter);
        on > 0 && back.count() + on >= SHORTEST_TEXT
    }

    /// Whether a window touches an entry of a PE import table: a zero, a small 16-bit hint, a name
    /// and a zero. Any program may import those names, whichever benign files happen to be at hand.
    fn is_import_name(&self, at: usize) -> bool {
        let is_letter = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_?@$".contains(byte);
        [1, WIDTH / 2, WIDTH - 2].into_iter().any(|step| {
            let (before, after) = self.bytes.split_at(at + step);
            let back = before
                .iter()
                .rev()
                .take(LONGEST)
                .take_while(is_letter)
                .count();
            let on = after.iter().take(LONGEST).take_while(is_letter).count();
            let has_hint = matches!(before[..before.len() - back], [.., 0, _, 0..8]);
            back + on >= 5 && has_hint && after.get(on) == Some(&0)
        })
    }
}

/// Only executables have marks, and their stretches ascend.
fn positions_of(
    offsets: Range<u64>,
    stretches: &[(u64, Range<usize>)],
) -> impl Iterator<Item = Range<usize>> {
    let first = stretches
        .partition_point(|it| it.0 <= offsets.start)
        .saturating_sub(1);
    let touched = stretches[first..]
        .iter()
        .take_while(move |it| it.0 < offsets.end);
    touched.map(move |(start, positions)| {
        let position = |offset: u64| {
            positions.start + offset.saturating_sub(*start).min(positions.len() as u64) as usize
        };
        position(offsets.start)..position(offsets.end)
    })
}
