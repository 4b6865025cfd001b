//! Executables that lie inside other bytes as they are.

use std::ops::Range;

use memchr::memmem;

use crate::Wanted;
use crate::format::executable::Executable;

/// So many bytes after its start hold the headers by which an executable is known.
pub(super) const HEADER_BYTES: usize = 4096;
/// So many starts in one file may turn out to have headers that describe nothing.
const MAX_FALSE_STARTS: usize = 4096;

/// The ascending offsets at which a PE or ELF header starts.
pub(super) fn starts(bytes: &[u8]) -> Vec<usize> {
    let is_pe = |&start: &usize| {
        let header = bytes[start..].get(0x3c..).and_then(<[u8]>::first_chunk);
        let offset = header.map_or(usize::MAX, |&it| u32::from_le_bytes(it) as usize);
        offset < HEADER_BYTES - 4 && bytes[start..].get(offset..offset + 4) == Some(b"PE\0\0")
    };
    // The class, the byte order and the version.
    let is_elf = |&start: &usize| matches!(bytes[start + 4..], [1 | 2, 1 | 2, 1, ..]);
    let mut starts = Vec::from_iter(memmem::find_iter(bytes, b"MZ").filter(is_pe));
    starts.extend(memmem::find_iter(bytes, b"\x7fELF").filter(is_elf));
    starts.sort_unstable();
    starts
}

/// Where each executable from an offset on lies, by its headers. Those inside another are left to it.
pub(super) fn find(bytes: &[u8], from: usize) -> Vec<Range<usize>> {
    let (mut found, mut false_starts) = (Vec::<Range<usize>>::new(), 0);
    for start in starts(&bytes[from..]).into_iter().map(|start| from + start) {
        if false_starts < MAX_FALSE_STARTS && found.last().is_none_or(|last| last.end <= start) {
            let executable = Executable::parse(&bytes[start..], Wanted::empty());
            match executable.has_sections() {
                true => found.push(start..start + executable.end().min(bytes.len() - start)),
                false => false_starts += 1,
            }
        }
    }
    found
}
