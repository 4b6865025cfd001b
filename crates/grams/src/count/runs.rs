//! The one format of counts, in memory, on disk and between machines.
//!
//! A run is a sample's number (4 bytes), its length in bytes times two plus a flag (4 bytes), and
//! its entries, all little-endian. In a plain run an entry is a key, and a key counts once for the
//! sample, however many of its plain runs hold it. In a weighted run an entry is a key and the
//! number of samples of that sample's family that hold it (4 bytes).

use crate::key::Key;

pub(super) const HEADER: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub sample: u32,
    pub weighted: bool,
    pub entries: &'a [u8],
}

impl Run<'_> {
    /// The bytes of an entry.
    #[inline]
    pub fn stride<K: Key>(&self) -> usize {
        K::BYTES + 4 * usize::from(self.weighted)
    }

    /// The number of entries. Each arm divides by a constant.
    #[inline]
    pub fn len<K: Key>(&self) -> usize {
        if self.weighted {
            self.entries.len() / (K::BYTES + 4)
        } else {
            self.entries.len() / K::BYTES
        }
    }

    /// Appends what each key converts to. Each arm steps by a constant.
    #[inline]
    pub fn extend_with_keys<K: Key, T>(&self, list: &mut Vec<T>, convert: impl Fn(K) -> T) {
        let key = |entry: &[u8]| convert(K::read(entry));
        match self.weighted {
            true => list.extend(self.entries.chunks_exact(K::BYTES + 4).map(key)),
            false => list.extend(self.entries.chunks_exact(K::BYTES).map(key)),
        }
    }

    /// The number of samples in an entry of a weighted run.
    #[inline]
    pub fn weight<K: Key>(&self, index: usize) -> u32 {
        u32::read(&self.entries[index * (K::BYTES + 4) + K::BYTES..])
    }

    pub fn write_header(sample: u32, weighted: bool, length: usize, header: &mut [u8]) {
        sample.write(header);
        ((length as u32) << 1 | u32::from(weighted)).write(&mut header[4..]);
    }
}

pub(super) fn runs(mut bytes: &[u8]) -> impl Iterator<Item = Run<'_>> {
    std::iter::from_fn(move || {
        let (header, rest) = bytes.split_at_checked(HEADER)?;
        let length = u32::read(&header[4..]);
        let entries;
        (entries, bytes) = rest.split_at_checked(length as usize / 2)?;
        Some(Run {
            sample: u32::read(header),
            weighted: length % 2 == 1,
            entries,
        })
    })
}

/// Appends a run of whatever entries `fill` appends, unless there are none.
pub(super) fn append_run(
    bytes: &mut Vec<u8>,
    sample: u32,
    weighted: bool,
    fill: impl FnOnce(&mut Vec<u8>),
) {
    let start = bytes.len();
    bytes.extend([0; HEADER]);
    fill(bytes);
    match bytes.len() - start - HEADER {
        0 => bytes.truncate(start),
        length => Run::write_header(sample, weighted, length, &mut bytes[start..]),
    }
}

pub(super) fn append_keys<K: Key>(bytes: &mut Vec<u8>, keys: &[K]) {
    let start = bytes.len();
    bytes.resize(start + size_of_val(keys), 0);
    for (entry, key) in bytes[start..].chunks_exact_mut(K::BYTES).zip(keys) {
        key.write(entry);
    }
}
