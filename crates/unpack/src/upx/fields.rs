//! Fields at offsets that a file supplies. Each is `None` where it does not fit.

pub(super) fn slice(bytes: &[u8], at: usize, len: usize) -> Option<&[u8]> {
    bytes.get(at..)?.get(..len)
}

pub(super) fn array<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

pub(super) fn le16(bytes: &[u8], at: usize) -> Option<usize> {
    array(bytes, at).map(|field| u16::from_le_bytes(field).into())
}

pub(super) fn le32(bytes: &[u8], at: usize) -> Option<usize> {
    array(bytes, at).map(|field| u32::from_le_bytes(field) as usize)
}

/// The string that `bytes` start with, and its terminating zero.
pub(super) fn terminated(bytes: &[u8]) -> Option<&[u8]> {
    memchr::memchr(0, bytes).map(|end| &bytes[..=end])
}

pub(super) fn put(bytes: &mut [u8], at: usize, value: &[u8]) -> Option<()> {
    let field = bytes.get_mut(at..)?.get_mut(..value.len())?;
    field.copy_from_slice(value);
    Some(())
}

pub(super) fn put_le32(bytes: &mut [u8], at: usize, value: usize) -> Option<()> {
    put(bytes, at, &u32::try_from(value).ok()?.to_le_bytes())
}
