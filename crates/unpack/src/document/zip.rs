//! Zips, read as leniently as Android and Java do: by the central directory alone, and whatever
//! the flags say.

use flate2::bufread::DeflateDecoder;

use crate::fields::{Fields, cut_short, le16, le32, slice};
use crate::{Allowance, Error};

const MAX_ENTRIES: usize = 1 << 17;
const STORED: usize = 0;
const DEFLATED: usize = 8;
/// The real value is in the Zip64 field.
const WIDE: usize = u32::MAX as usize;

pub(super) struct Entry<'a> {
    pub(super) name: String,
    /// From its local header to the next one, so that entries cannot overlap.
    record: &'a [u8],
    offset: usize,
    method: usize,
    checksum: usize,
    packed: usize,
    size: usize,
}

/// All but the empty ones, sorted by name.
pub(super) fn entries(file: &[u8]) -> Result<Vec<Entry<'_>>, Error> {
    let mut ends = memchr::memmem::rfind_iter(file, b"PK\x05\x06");
    let start = ends.find_map(|end| {
        let start = match le32(file, end + 16)? {
            WIDE => le32(file, le32(file, end.checked_sub(12)?)?.checked_add(48)?)?,
            start => start,
        };
        file.get(start..)
            .filter(|rest| rest.starts_with(b"PK\x01\x02"))
    });
    let mut directory = Fields(start.ok_or_else(|| Error::damaged("it has no directory"))?);
    let mut entries = Vec::new();
    while directory.0.starts_with(b"PK\x01\x02") {
        entries.push(entry(&mut directory).ok_or_else(cut_short)?);
        if entries.len() > MAX_ENTRIES {
            return Err(Error::OverLimit);
        }
    }
    entries.retain(|entry| entry.size > 0 && entry.offset < file.len());
    entries.sort_by_key(|entry| entry.offset);
    let mut end = file.len();
    for entry in entries.iter_mut().rev() {
        (entry.record, end) = (&file[entry.offset..end], entry.offset);
    }
    entries.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(entries)
}

fn entry<'a>(directory: &mut Fields) -> Option<Entry<'a>> {
    let header = directory.bytes(46).ok()?;
    let name = directory.bytes(le16(header, 28)?).ok()?;
    let mut extra = directory.bytes(le16(header, 30)?).ok()?;
    directory.bytes(le16(header, 32)?).ok()?;
    while le16(extra, 0).is_some_and(|id| id != 1) {
        extra = extra
            .get(4 + le16(extra, 2).unwrap_or(0)..)
            .unwrap_or_default();
    }
    let mut wide = extra.get(4..).unwrap_or_default().chunks_exact(8);
    let mut number = |at| match le32(header, at)? {
        WIDE => wide.next().map_or(Some(WIDE), |field| le32(field, 0)),
        number => Some(number),
    };
    Some(Entry {
        name: String::from_utf8_lossy(name).replace('\\', "/"),
        record: &[],
        method: le16(header, 10)?,
        checksum: le32(header, 16)?,
        size: number(24)?,
        packed: number(20)?,
        offset: number(42)?,
    })
}

impl Entry<'_> {
    pub(super) fn read(&self, allowance: &mut Allowance) -> Result<Vec<u8>, Error> {
        let lengths = le16(self.record, 26).zip(le16(self.record, 28));
        let data = lengths.and_then(|(name, extra)| self.record.get(30 + name + extra..));
        let data = data.ok_or_else(cut_short)?;
        let is_stored = |bytes: &&[u8]| match self.method {
            DEFLATED => false,
            STORED if self.packed == self.size => true,
            _ => crc32fast::hash(bytes) as usize == self.checksum,
        };
        if let Some(bytes) = slice(data, 0, self.size).filter(is_stored) {
            return allowance.read(bytes);
        }
        allowance
            .read(DeflateDecoder::new(data))
            .map_err(|error| match error {
                Error::Damaged(_) if self.method != DEFLATED => {
                    Error::Unsupported("a part's compression or encryption".to_owned())
                }
                error => error,
            })
    }
}
