//! The ELF and program headers, read without the class and byte order that a file claims.

use std::ops::Range;

use crate::fields::slice;

/// Linux loads at most 64 KiB of program headers, and UPX packs far fewer.
pub(super) const MAX_PROGRAM_HEADERS: usize = 128;
const PT_LOAD: usize = 1;
const PF_X: usize = 1;

#[derive(Debug, Clone, Copy)]
pub(super) struct Layout {
    /// The size of an address.
    word: usize,
    big_endian: bool,
}

impl Layout {
    pub fn number(self, bytes: &[u8], at: usize, size: usize) -> Option<usize> {
        let field = slice(bytes, at, size)?.iter();
        let push = |number: u64, &byte| number << 8 | u64::from(byte);
        let number = match self.big_endian {
            true => field.fold(0, push),
            false => field.rfold(0, push),
        };
        number.try_into().ok()
    }

    fn header_size(self) -> usize {
        40 + 3 * self.word
    }

    fn entry_size(self) -> usize {
        8 + 6 * self.word
    }

    /// The offset after the section headers.
    pub fn sections_end(self, file: &[u8]) -> Option<usize> {
        let start = self.number(file, 24 + 2 * self.word, self.word)?;
        let count = self.number(file, 36 + 3 * self.word, 2)?;
        start.checked_add(count * (16 + 6 * self.word))
    }

    /// Whether an ELF header and some program headers can have this size.
    pub fn fits_headers(self, size: usize) -> bool {
        let table = size.saturating_sub(self.header_size());
        table.is_multiple_of(self.entry_size())
            && (1..=MAX_PROGRAM_HEADERS).contains(&(table / self.entry_size()))
    }
}

/// A loadable segment.
pub(super) struct Segment {
    pub in_file: Range<usize>,
    pub executable: bool,
}

pub(super) struct Headers<'a> {
    pub layout: Layout,
    table: &'a [u8],
    /// The offset after the last program header.
    pub end: usize,
}

impl<'a> Headers<'a> {
    /// Takes the layout in which `e_phentsize` has the value that the kernel insists on.
    pub fn parse(file: &'a [u8]) -> Option<Self> {
        let layouts = [(8, false), (4, false), (4, true), (8, true)];
        layouts.into_iter().find_map(|(word, big_endian)| {
            let layout = Layout { word, big_endian };
            let start = layout.number(file, 24 + word, word)?;
            let entry_size = layout.number(file, 30 + 3 * word, 2)?;
            let count = layout.number(file, 32 + 3 * word, 2)?;
            if entry_size != layout.entry_size() || count > MAX_PROGRAM_HEADERS {
                return None;
            }
            let table = slice(file, start, count * entry_size)?;
            let end = start + table.len();
            Some(Self { layout, table, end })
        })
    }

    pub fn segments(&self) -> impl Iterator<Item = Segment> {
        let (layout, word) = (self.layout, self.layout.word);
        let entries = self.table.chunks_exact(layout.entry_size());
        entries.filter_map(move |entry| {
            let start = layout.number(entry, word, word)?;
            let size = layout.number(entry, 4 * word, word)?;
            let flags = layout.number(entry, if word == 8 { 4 } else { 24 }, 4)?;
            (layout.number(entry, 0, 4)? == PT_LOAD).then_some(Segment {
                in_file: start..start.saturating_add(size),
                executable: flags & PF_X != 0,
            })
        })
    }
}
