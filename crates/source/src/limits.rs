//! How far an archive may nest and expand.
//!
//! A file starts with an *allowance* of bytes that it may expand to. An archive divides its
//! allowance among its members by size, so the limit holds for the whole tree, in whatever order
//! and on whichever thread its members are read.

use std::io::{self, Read};

use crate::Error;

/// The most archives and layers of compression around one file.
pub const MAX_NESTING: u8 = 8;
/// Any file may expand to this many bytes, however small it is: droppers are padded to 700 MB.
pub const FREE_EXPANSION: u64 = 1 << 30;
/// Beyond [`FREE_EXPANSION`], a file may expand to this many times its size.
pub const EXPANSION_RATIO: u64 = 250;
/// The largest workbook, or Parquet file that is no plain file. It is held in memory whole.
pub const MAX_WORKBOOK_BYTES: u64 = 1 << 30;
/// What each member costs besides its bytes, so that a flood of empty ones is refused too.
pub(crate) const MEMBER_COST: u64 = 1024;
/// The most files and folders in a RAR archive, an installer or a disc image.
pub(crate) const MAX_MEMBERS: usize = 1 << 18;
/// The longest path of a member, in bytes, where the format does not bound it.
pub(crate) const MAX_PATH: usize = 1024;
/// So many zips are read from one file; what lies before them is opened as a member.
pub(crate) const MAX_JOINED: usize = 4096;
/// The largest dictionary that a 7z archive may ask for, in KiB.
pub(crate) const MAX_DICTIONARY_KIB: usize = 1 << 20;

/// The allowance of a file of `size` bytes.
pub fn allowance(size: u64) -> u64 {
    size.saturating_mul(EXPANSION_RATIO)
        .saturating_add(FREE_EXPANSION)
}

/// A reader that fails with [`Error::Expansion`] where its source gives more than it may.
pub(crate) struct Capped<R> {
    pub(crate) reader: R,
    pub(crate) left: u64,
    pub(crate) name: String,
}

impl<R: Read> Read for Capped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.left = self.left.checked_sub(count as u64).ok_or_else(|| {
            let name = self.name.clone();
            io::Error::other(Error::Expansion { name })
        })?;
        Ok(count)
    }
}
