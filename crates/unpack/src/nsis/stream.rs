//! A compressed stream. Nothing records its method, which its first bytes tell.

use std::io::{self, Cursor, Read};

use lzma_rust2::LzmaReader;

use super::bzip2::{BLOCK_MAGIC, Bzip2};
use super::deflate::Deflate;
use crate::Error;
use crate::fields::Fields;

/// NSIS sets no other literal and position bits.
const LZMA_PROPERTIES: u8 = 0x5d;
/// The dictionary is held beside the output.
const MAX_DICTIONARY: usize = 128 << 20;

pub(super) trait Decoder {
    /// More of the output, or nothing at its end.
    fn next_piece(&mut self) -> Result<Vec<u8>, Error>;
}

struct Pieces<D>(D, Cursor<Vec<u8>>);

impl<D: Decoder> Read for Pieces<D> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.position() == self.1.get_ref().len() as u64 {
            self.1 = Cursor::new(self.0.next_piece().map_err(|error| match error {
                Error::Damaged(cause) => io::Error::other(cause),
                other => io::Error::other(other),
            })?);
        }
        self.1.read(buffer)
    }
}

pub(super) fn decompress(stream: &[u8]) -> Result<Box<dyn Read + '_>, Error> {
    Ok(match stream {
        [LZMA_PROPERTIES, 0, 0, ..] => {
            let mut fields = Fields::at(stream, 1)?;
            let dictionary = fields.le32()?.min(MAX_DICTIONARY) as u32;
            let reader =
                LzmaReader::new_with_props(fields.0, u64::MAX, LZMA_PROPERTIES, dictionary, None);
            Box::new(reader.map_err(Error::damaged)?)
        }
        [BLOCK_MAGIC, ..] => Box::new(Pieces(Bzip2::new(stream), Cursor::default())),
        _ => Box::new(Pieces(Deflate::new(stream)?, Cursor::default())),
    })
}
