//! How much one file may expand to, over all its layers.

use std::io::Read;

use crate::Error;

/// What each member costs besides its bytes, so that a flood of empty ones is refused too.
const MEMBER_COST: usize = 1024;

/// The bytes that may still be decompressed for one file. All of them are held in memory.
#[derive(Debug, Clone)]
pub struct Allowance(usize);

impl Default for Allowance {
    fn default() -> Self {
        Self(Self::BYTES)
    }
}

impl Allowance {
    /// What a file starts with.
    pub const BYTES: usize = 384 << 20;

    /// How many bytes may still be decompressed.
    pub fn left(&self) -> usize {
        self.0
    }

    /// Pays for a member of a known size, before room is made for it.
    pub fn spend(&mut self, bytes: usize) -> Result<(), Error> {
        let left = self.0.checked_sub(bytes.saturating_add(MEMBER_COST));
        self.0 = left.ok_or(Error::OverLimit)?;
        Ok(())
    }

    /// Pays for all that a decompressor gives, and returns that.
    pub fn read(&mut self, reader: impl Read) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        let outcome = reader.take(self.0 as u64).read_to_end(&mut bytes);
        self.spend(bytes.len())?;
        outcome.map(|_| bytes).map_err(Error::damaged)
    }
}
