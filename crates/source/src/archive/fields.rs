//! Little-endian numbers and text in headers that may be cut off.

use std::io;

use crate::name::name_of_bytes;

pub(super) trait Fields {
    fn bytes_at(&self, at: usize, len: usize) -> io::Result<&[u8]>;

    /// An unsigned number of `width` bytes, which is at most 8.
    fn number_at(&self, at: usize, width: usize) -> io::Result<u64> {
        let bytes = self.bytes_at(at, width)?.iter().rev();
        Ok(bytes.fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// The same, for a length or an offset in memory of at most 4 bytes.
    fn size_at(&self, at: usize, width: usize) -> io::Result<usize> {
        self.number_at(at, width).map(|number| number as usize)
    }
}

impl Fields for [u8] {
    fn bytes_at(&self, at: usize, len: usize) -> io::Result<&[u8]> {
        let bytes = self.get(at..).and_then(|rest| rest.get(..len));
        bytes.ok_or_else(|| io::Error::other("a header is cut off"))
    }
}

/// A member's name from text in a known encoding.
pub(super) fn name_in(encoding: &'static encoding_rs::Encoding, text: &[u8]) -> String {
    let text = encoding.decode_without_bom_handling(text).0;
    name_of_bytes(text.trim_end_matches('\0').as_bytes())
}
