//! The original's sections as they lie in memory.

use crate::fields::put;

pub(super) struct Image {
    pub bytes: Vec<u8>,
    /// The address of the first section, and so of the first byte.
    pub start: usize,
}

impl Image {
    /// The rest of the image from an address on.
    pub fn at(&mut self, address: usize) -> Option<&mut [u8]> {
        self.bytes.get_mut(address.checked_sub(self.start)?..)
    }

    pub fn put(&mut self, address: usize, value: &[u8]) -> Option<()> {
        put(self.at(address)?, 0, value)
    }
}
