//! Windows: the 8-grams that strings grow from.
//!
//! Exclusive content samples the 8-grams. Here all of them count, since the samples of a polymorphic
//! family share only a few.

use std::ops::Range;

use foldhash::HashMap;

use super::pattern::{is_filling, is_printable};
use crate::content::GRAM;

pub(super) const WIDTH: usize = GRAM;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Window([u8; WIDTH]);

impl Window {
    pub(super) fn hash(self) -> u64 {
        u64::from_le_bytes(self.0).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    /// If it is text, how many bytes a letter has: 1, or 2 for UTF-16.
    pub(super) fn letter_width(self) -> Option<usize> {
        let is_wide = |&[letter, zero]: &[u8; 2]| is_printable(letter) && zero == 0;
        if self.0.iter().fold(true, |all, &it| all & is_printable(it)) {
            Some(1)
        } else {
            self.0.as_chunks().0.iter().all(is_wide).then_some(2)
        }
    }

    pub(super) fn is_readable(self) -> bool {
        self.letter_width().is_some()
    }

    /// Text and the zeros beside it. The windows within that text grow into all of it; this would not.
    pub(super) fn is_edge_of_text(self) -> bool {
        let mut parts = self
            .0
            .split(|&byte| byte == 0)
            .filter(|part| !part.is_empty());
        let is_short_text =
            |part: &[u8]| part.len() < WIDTH && part.iter().copied().all(is_printable);
        parts.next().is_some_and(is_short_text) && parts.next().is_none()
    }

    /// The end of one line or string, and the start of the next.
    pub(super) fn is_between_texts(self) -> bool {
        let is_text = |&byte: &u8| is_printable(byte) || byte.is_ascii_whitespace() || byte == 0;
        !self.is_readable() && self.0.iter().all(is_text)
    }

    /// Padding and repeats mark no family, and slow a scanner down. So many of its bytes are blanked.
    pub(super) fn is_varied(self, blanks: usize) -> bool {
        let mut seen = [0_u64; 4];
        self.0
            .iter()
            .for_each(|byte| seen[usize::from(byte / 64)] |= 1 << (byte % 64));
        let different: u32 = seen.iter().map(|bits| bits.count_ones()).sum();
        let filling = self.0.iter().filter(|&&byte| is_filling(byte));
        match self.letter_width() {
            Some(2) => different >= 5,
            _ => different >= 6 - u32::from(blanks > 0) && filling.count() <= 2,
        }
    }
}

/// Hands on each window of some bytes, with its position, in order.
pub(super) fn for_each(bytes: &[u8], mut visit: impl FnMut(Window, usize)) {
    for (at, &gram) in bytes.array_windows().enumerate() {
        visit(Window(gram), at);
    }
}

/// Finds chosen windows, each of which stands for some items.
pub(super) struct Finder<T> {
    /// A bit for each hash that a chosen window has, which spares most lookups.
    filter: Vec<u64>,
    ranges: HashMap<Window, Range<u32>>,
    items: Vec<T>,
}

impl<T> Finder<T> {
    pub(super) fn new(items: impl Iterator<Item = (Window, T)>) -> Self {
        let mut sorted: Vec<(Window, T)> = items.collect();
        sorted.sort_by_key(|&(window, _)| window);
        let mut finder = Self {
            filter: vec![0; (sorted.len() / 4).max(1 << 10).next_power_of_two()],
            ranges: HashMap::default(),
            items: Vec::with_capacity(sorted.len()),
        };
        for (position, (window, item)) in (0..).zip(sorted) {
            let (word, bits) = finder.slot(window);
            finder.filter[word] |= bits;
            finder
                .ranges
                .entry(window)
                .or_insert(position..position)
                .end += 1;
            finder.items.push(item);
        }
        finder
    }

    fn slot(&self, window: Window) -> (usize, u64) {
        let hash = window.hash();
        let (word, rest) = (
            hash >> (64 - self.filter.len().ilog2()),
            hash << self.filter.len().ilog2(),
        );
        (word as usize, 1 << (rest >> 58) | 1 << (rest >> 52 & 63))
    }

    /// Hands on each occurrence of a chosen window, with its position and its items.
    pub(super) fn scan(&self, bytes: &[u8], mut found: impl FnMut(Window, usize, &[T])) {
        for_each(bytes, |window, at| {
            let (word, bits) = self.slot(window);
            if self.filter[word] & bits == bits
                && let Some(range) = self.ranges.get(&window)
            {
                found(
                    window,
                    at,
                    &self.items[range.start as usize..range.end as usize],
                );
            }
        });
    }
}
