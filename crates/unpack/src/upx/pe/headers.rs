//! The PE headers of the packed file and of the original. The machine field is never read.

use std::ops::Range;

use crate::fields::{array, le16, le32, slice};

/// The most that Windows XP loads, and more than UPX packs.
const MAX_SECTIONS: usize = 96;
pub(super) const SECTION_HEADER: usize = 40;
const RELOCS_STRIPPED: usize = 1;

/// An index into the data directories.
#[derive(Clone, Copy)]
pub(super) enum Directory {
    Exports = 0,
    Imports = 1,
    Resources = 2,
    Relocations = 5,
    BoundImports = 11,
}

pub(super) struct Section {
    pub address: usize,
    pub virtual_size: usize,
    pub in_file: Range<usize>,
}

/// From the signature to the end of the section table.
pub(super) struct Headers<'a> {
    pub bytes: &'a [u8],
    /// The size of an address.
    pub word: usize,
    pub image_base: u64,
    pub entry: usize,
    pub code_start: usize,
    pub code_size: usize,
    pub file_alignment: usize,
    pub relocations_stripped: bool,
    section_table: &'a [u8],
}

impl<'a> Headers<'a> {
    pub const CHARACTERISTICS: usize = 22;

    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let count = le16(bytes, 6)?;
        if !bytes.starts_with(b"PE\0\0") || !(1..=MAX_SECTIONS).contains(&count) {
            return None;
        }
        let (word, image_base) = match le16(bytes, 24)? {
            0x10b => (4, le32(bytes, 52)? as u64),
            0x20b => (8, u64::from_le_bytes(array(bytes, 48)?)),
            _ => return None,
        };
        let table = 24 + le16(bytes, 20)?;
        let section_table = slice(bytes, table, count * SECTION_HEADER)?;
        Some(Self {
            bytes: &bytes[..table + section_table.len()],
            word,
            image_base,
            entry: le32(bytes, 40)?,
            code_start: le32(bytes, 44)?,
            code_size: le32(bytes, 28)?,
            file_alignment: le32(bytes, 60)?,
            relocations_stripped: le16(bytes, Self::CHARACTERISTICS)? & RELOCS_STRIPPED != 0,
            section_table,
        })
    }

    /// Where in the headers a directory's address and size are.
    pub fn directory_field(&self, directory: Directory) -> usize {
        104 + 4 * self.word + 8 * directory as usize
    }

    /// The addresses of a directory, if there is one.
    pub fn directory(&self, directory: Directory) -> Option<Range<usize>> {
        let field = self.directory_field(directory);
        let start = le32(self.bytes, field).filter(|&start| start != 0)?;
        Some(start..start + le32(self.bytes, field + 4)?)
    }

    pub fn sections(&self) -> impl Iterator<Item = Section> {
        let entries = self.section_table.chunks_exact(SECTION_HEADER);
        entries.filter_map(|entry| {
            let (size, start) = (le32(entry, 16)?, le32(entry, 20)?);
            Some(Section {
                address: le32(entry, 12)?,
                virtual_size: le32(entry, 8)?,
                in_file: if start == 0 {
                    0..0
                } else {
                    start..start + size
                },
            })
        })
    }
}

/// The packed file.
pub(super) struct Packed<'a> {
    pub file: &'a [u8],
    /// The MS-DOS header and stub, which are the original's.
    pub dos: &'a [u8],
    pub headers: Headers<'a>,
}

impl<'a> Packed<'a> {
    pub fn parse(file: &'a [u8]) -> Option<Self> {
        let (dos, rest) = file.split_at_checked(le32(file, 60)?)?;
        let headers = Headers::parse(rest)?;
        Some(Self { file, dos, headers })
    }

    pub fn offset(&self, address: usize) -> Option<usize> {
        self.headers.sections().find_map(|section| {
            let within = address.checked_sub(section.address)?;
            (within < section.in_file.len()).then_some(section.in_file.start + within)
        })
    }

    /// The rest of the file from an address on.
    pub fn at(&self, address: usize) -> Option<&'a [u8]> {
        self.file.get(self.offset(address)?..)
    }

    pub fn overlay(&self) -> &'a [u8] {
        let ends = self.headers.sections().map(|section| section.in_file.end);
        let alignment = self.headers.file_alignment.clamp(1, 0x200);
        let end = ends.max().unwrap_or(0).next_multiple_of(alignment);
        self.file.get(end..).unwrap_or_default()
    }
}
