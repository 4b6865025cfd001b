//! CaRT, in which Assemblyline keeps a sample: a zlib stream under RC4, between two blocks of
//! metadata. The key is in the header.

use std::io::{self, Read};

use rc4::{KeyInit, Rc4, StreamCipher};

use super::fields::Fields;

/// The zlib stream, and what follows it.
pub(crate) struct Deciphered<R> {
    reader: R,
    cipher: Rc4,
}

impl<R: Read> Deciphered<R> {
    pub(crate) fn new(mut reader: R) -> io::Result<Self> {
        let mut header = [0; 38];
        reader.read_exact(&mut header)?;
        let cipher = Rc4::new_from_slice(&header[14..30]).map_err(io::Error::other)?;
        let mut metadata = reader.by_ref().take(header.number_at(30, 8)?);
        io::copy(&mut metadata, &mut io::sink())?;
        Ok(Self { reader, cipher })
    }
}

impl<R: Read> Read for Deciphered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        if count == 0 && !buffer.is_empty() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        self.cipher.apply_keystream(&mut buffer[..count]);
        Ok(count)
    }
}
