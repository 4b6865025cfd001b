//! Restores the relocated addresses, and rebuilds the table of base relocations.
//!
//! UPX stores each such address big-endian and relative to the first section, and lists the
//! distances between them.

use super::headers::{Directory, Headers};
use super::image::Image;
use crate::fields::{le16, le32};

const PAGE: usize = 0x1000;
const HIGHLOW: u16 = 3;
const DIR64: u16 = 10;

/// Returns the size of the table.
pub(super) fn rebuild(image: &mut Image, original: &Headers, mut list: &[u8]) -> Option<usize> {
    let word = original.word;
    let kind = if word == 8 { DIR64 } else { HIGHLOW };
    let base = original.image_base.wrapping_add(image.start as u64);
    let table = original.directory(Directory::Relocations)?.start;
    let (mut size, mut page, mut entries) = (0, 0, Vec::new());
    // The first distance is counted from four bytes before the image.
    let mut address = image.start.checked_sub(4)?;
    while let distance @ 1.. = next_distance(&mut list)? {
        address += distance;
        let field = image.at(address)?.get_mut(..word)?;
        let stored = field.iter().fold(0, |n, &byte| n << 8 | u64::from(byte));
        field.copy_from_slice(&stored.wrapping_add(base).to_le_bytes()[..word]);
        if address - page >= PAGE {
            size += put_block(image, table + size, page, &mut entries)?;
            page = address - address % PAGE;
        }
        entries.extend((kind << 12 | (address - page) as u16).to_le_bytes());
    }
    Some(size + put_block(image, table + size, page, &mut entries)?)
}

/// One byte, or 20 bits after a nibble of ones, or 32 bits after 20 zeros. Zero ends the list.
fn next_distance(list: &mut &[u8]) -> Option<usize> {
    let first = usize::from(*list.split_off_first()?);
    if first < 0xf0 {
        return Some(first);
    }
    match (first & 15) << 16 | le16(list.split_off(..2)?, 0)? {
        0 => le32(list.split_off(..4)?, 0),
        distance => Some(distance),
    }
}

/// Moves a page's entries into the table, and returns the size of their block.
fn put_block(image: &mut Image, at: usize, page: usize, entries: &mut Vec<u8>) -> Option<usize> {
    if entries.is_empty() {
        return Some(0);
    }
    entries.resize(entries.len().next_multiple_of(4), 0);
    let size = 8 + entries.len();
    image.put(at, &(page as u32).to_le_bytes())?;
    image.put(at + 4, &(size as u32).to_le_bytes())?;
    image.put(at + 8, entries)?;
    entries.clear();
    Some(size)
}
