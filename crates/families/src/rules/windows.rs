//! Windows: the grams that strings grow from.
//!
//! Only a quarter of all grams are windows. A hash of their content picks them, so the same ones
//! are picked in every sample, and a search that looks at those positions alone is still exact.

use std::ops::Range;

use foldhash::HashMap;
use malcast_samples::{Handle, Piece};

use crate::Error;

pub(super) const WIDTH: usize = 8;
/// The longest string that a window may grow into.
pub(super) const LONGEST: usize = 64;
const BLOCK: usize = 64 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Window(pub(super) [u8; WIDTH]);

impl Window {
    pub(super) fn hash(self) -> u64 {
        u64::from_le_bytes(self.0).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    fn is_picked(self) -> bool {
        u64::from_le_bytes(self.0).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 62 == 1
    }

    pub(super) fn is_text(self) -> bool {
        self.0
            .iter()
            .fold(true, |all, &byte| all & is_printable(byte))
    }

    pub(super) fn is_readable(self) -> bool {
        self.is_text() || self.wide_text_start().is_some()
    }

    /// If it is UTF-16 text, whether its first character starts at byte 0 or 1.
    pub(super) fn wide_text_start(self) -> Option<usize> {
        let pairs = self.0.as_chunks::<2>().0;
        (0..2).find(|&start| {
            let zeros = pairs.iter().fold(0, |any, pair| any | pair[1 - start]);
            zeros == 0 && pairs.iter().all(|pair| is_printable(pair[start]))
        })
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

    /// Padding and repeats mark no family, and slow a scanner down.
    pub(super) fn is_varied(self) -> bool {
        let mut seen = [0_u64; 4];
        self.0
            .iter()
            .for_each(|byte| seen[usize::from(byte / 64)] |= 1 << (byte % 64));
        let different: u32 = seen.iter().map(|bits| bits.count_ones()).sum();
        let filling = self
            .0
            .iter()
            .filter(|byte| matches!(byte, 0 | 0x20 | 0x90 | 0xcc | 0xff));
        (different >= 6 && filling.count() <= 2)
            || (different >= 5 && self.wide_text_start().is_some())
    }
}

pub(super) fn is_printable(byte: u8) -> bool {
    (b' '..=b'~').contains(&byte)
}

/// One position where a window occurs.
pub(super) struct Occurrence<'a> {
    pub(super) window: Window,
    /// In the sample.
    pub(super) offset: u64,
    block: &'a [u8],
    at: usize,
}

impl Occurrence<'_> {
    /// Whether it touches an entry of a PE import table: a zero, a small 16-bit hint, a name and a
    /// zero. Any program may import those names, whichever benign files happen to be at hand.
    pub(super) fn is_import_name(&self) -> bool {
        let is_letter = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_?@$".contains(byte);
        [1, WIDTH / 2, WIDTH - 2].into_iter().any(|step| {
            let (before, after) = self.block.split_at(self.at + step);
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

    /// The bytes before the window and after it: [`LONGEST`] each, but fewer at a gap or an end.
    pub(super) fn context(&self) -> (&[u8], &[u8]) {
        let after = &self.block[self.at + WIDTH..];
        (
            &self.block[self.at.saturating_sub(LONGEST)..self.at],
            &after[..after.len().min(LONGEST)],
        )
    }
}

/// Streams a sample, and hands on each of its windows in order.
pub(super) fn for_each(
    handle: &Handle,
    mut visit: impl FnMut(Occurrence<'_>),
) -> Result<(), Error> {
    for_each_block(handle, &mut |block, own, offset| {
        let mut picked = [0_u8; 256];
        for start in own.clone().step_by(picked.len()) {
            // Gathered without a branch, which would be mispredicted at every other window.
            let mut count = 0;
            let grams = block[start..]
                .array_windows()
                .take(picked.len().min(own.end - start));
            for (step, &gram) in grams.enumerate() {
                picked[count % 256] = step as u8;
                count += usize::from(Window(gram).is_picked());
            }
            for at in picked[..count]
                .iter()
                .map(|&step| start + usize::from(step))
            {
                if let Some(&bytes) = block[at..].first_chunk() {
                    let offset = offset.wrapping_add(at as u64);
                    visit(Occurrence {
                        window: Window(bytes),
                        offset,
                        block,
                        at,
                    });
                }
            }
        }
    })
}

/// Is given a block, the positions in it that are its own, and its offset. The rest is their context.
type BlockVisitor<'a> = dyn FnMut(&[u8], Range<usize>, u64) + 'a;

fn for_each_block(handle: &Handle, visit: &mut BlockVisitor<'_>) -> Result<(), Error> {
    let (mut block, mut first, mut offset) = (Vec::new(), 0, 0_u64);
    handle.stream_bytes(&mut |piece| match piece {
        Piece::Bytes(bytes) => {
            block.extend_from_slice(bytes);
            if block.len() >= BLOCK {
                let end = block.len() - WIDTH - LONGEST;
                visit(&block, first..end, offset);
                block.drain(..end - LONGEST);
                (first, offset) = (LONGEST, offset.wrapping_add((end - LONGEST) as u64));
            }
        }
        Piece::Gap { resume } => {
            visit(&block, first..block.len(), offset);
            block.clear();
            (first, offset) = (0, resume);
        }
    })?;
    visit(&block, first..block.len(), offset);
    Ok(())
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

    /// Hands on each occurrence in a sample of a chosen window, with its items.
    pub(super) fn scan(
        &self,
        handle: &Handle,
        mut found: impl FnMut(&Occurrence<'_>, &[T]),
    ) -> Result<(), Error> {
        for_each(handle, |occurrence| {
            let (word, bits) = self.slot(occurrence.window);
            if self.filter[word] & bits == bits
                && let Some(range) = self.ranges.get(&occurrence.window)
            {
                found(
                    &occurrence,
                    &self.items[range.start as usize..range.end as usize],
                );
            }
        })
    }
}
