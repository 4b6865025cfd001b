//! Reading a record's fields in order.

use crate::Error;

/// The bytes that are not yet read.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'a>(pub(crate) &'a [u8]);

impl<'a> Fields<'a> {
    pub(crate) fn at(bytes: &'a [u8], offset: usize) -> Result<Self, Error> {
        let mut fields = Self(bytes);
        fields.bytes(offset)?;
        Ok(fields)
    }

    pub(crate) fn bytes(&mut self, length: usize) -> Result<&'a [u8], Error> {
        self.0.split_off(..length).ok_or_else(cut_short)
    }

    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let (array, rest) = self.0.split_first_chunk().ok_or_else(cut_short)?;
        self.0 = rest;
        Ok(*array)
    }

    pub(crate) fn byte(&mut self) -> Result<u8, Error> {
        self.array().map(u8::from_le_bytes)
    }

    /// A little-endian 32-bit length, count or offset.
    pub(crate) fn le32(&mut self) -> Result<usize, Error> {
        Ok(u32::from_le_bytes(self.array()?) as usize)
    }

    /// A big-endian 32-bit length, count or offset.
    pub(crate) fn be32(&mut self) -> Result<usize, Error> {
        Ok(u32::from_be_bytes(self.array()?) as usize)
    }
}

pub(crate) fn cut_short() -> Error {
    Error::damaged("its data is cut short")
}
