//! Reading a record's fields, in order or by offset.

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

// Fields at offsets that a file supplies. Each is `None` where it does not fit.

pub(crate) fn slice(bytes: &[u8], at: usize, len: usize) -> Option<&[u8]> {
    bytes.get(at..)?.get(..len)
}

pub(crate) fn array<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

pub(crate) fn le16(bytes: &[u8], at: usize) -> Option<usize> {
    array(bytes, at).map(|field| u16::from_le_bytes(field).into())
}

pub(crate) fn le32(bytes: &[u8], at: usize) -> Option<usize> {
    array(bytes, at).map(|field| u32::from_le_bytes(field) as usize)
}

/// The string that `bytes` start with, and its terminating zero.
pub(crate) fn terminated(bytes: &[u8]) -> Option<&[u8]> {
    memchr::memchr(0, bytes).map(|end| &bytes[..=end])
}

pub(crate) fn put(bytes: &mut [u8], at: usize, value: &[u8]) -> Option<()> {
    let field = bytes.get_mut(at..)?.get_mut(..value.len())?;
    field.copy_from_slice(value);
    Some(())
}

pub(crate) fn put_le32(bytes: &mut [u8], at: usize, value: usize) -> Option<()> {
    put(bytes, at, &u32::try_from(value).ok()?.to_le_bytes())
}
