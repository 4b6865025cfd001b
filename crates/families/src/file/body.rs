//! A model's body, decoded as it is read. Holding the whole file first would double the memory
//! and the time that loading takes.

use std::io::{self, Read};

use postcard::de_flavors::Flavor;

const BLOCK: usize = 1 << 17;

/// Bytes of a stated length, with their checksum so far.
pub(super) struct Body<R> {
    reader: io::Take<R>,
    buffer: Vec<u8>,
    /// So much of the buffer is decoded.
    used: usize,
    checksum: crc32fast::Hasher,
    failure: Option<io::Error>,
}

impl<R: Read> Body<R> {
    pub(super) fn new(reader: R, length: u64) -> Self {
        Self {
            reader: reader.take(length),
            buffer: Vec::new(),
            used: 0,
            checksum: crc32fast::Hasher::new(),
            failure: None,
        }
    }

    /// How many of the stated bytes are not decoded yet.
    pub(super) fn remaining(&self) -> u64 {
        self.reader.limit() + (self.buffer.len() - self.used) as u64
    }

    /// Reads up to so many bytes, for the checksum alone.
    pub(super) fn skip(&mut self, mut count: u64) {
        while count > 0 && (self.used < self.buffer.len() || self.fill(1).is_ok()) {
            let taken = count.min((self.buffer.len() - self.used) as u64);
            self.used += taken as usize;
            count -= taken;
        }
    }

    /// The checksum, or none if the body is shorter than stated.
    pub(super) fn finish(mut self) -> io::Result<Option<u32>> {
        self.skip(u64::MAX);
        let checksum = (self.reader.limit() == 0).then(|| self.checksum.finalize());
        self.failure.map_or(Ok(checksum), Err)
    }

    /// Makes the buffer hold at least `count` bytes that are not decoded yet.
    #[cold]
    fn fill(&mut self, count: usize) -> postcard::Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.used));
        let old = self.buffer.len();
        let mut block = self.reader.by_ref().take(count.max(BLOCK) as u64);
        if let Err(cause) = block.read_to_end(&mut self.buffer) {
            self.failure = Some(cause);
        }
        self.checksum.update(&self.buffer[old..]);
        let is_filled = self.buffer.len() >= count && self.failure.is_none();
        is_filled
            .then_some(())
            .ok_or(postcard::Error::DeserializeUnexpectedEnd)
    }
}

impl<'de, R: Read + 'de> Flavor<'de> for &'de mut Body<R> {
    type Remainder = ();
    type Source = R;

    #[inline]
    fn pop(&mut self) -> postcard::Result<u8> {
        Ok(self.try_take_n_temp(1)?[0])
    }

    /// Nothing in a model borrows from its file.
    fn try_take_n(&mut self, _: usize) -> postcard::Result<&'de [u8]> {
        Err(postcard::Error::WontImplement)
    }

    #[inline]
    fn try_take_n_temp<'a>(&'a mut self, count: usize) -> postcard::Result<&'a [u8]>
    where
        'de: 'a,
    {
        if self.buffer.len() - self.used < count {
            self.fill(count)?;
        }
        self.used += count;
        Ok(&self.buffer[self.used - count..self.used])
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}
