//! The text of a binary Word document, with its field codes (MS-DOC 2.4.1).

use super::ole::Streams;
use super::push_text;
use crate::Error;
use crate::fields::{cut_short, le16, le32, slice};

const IS_ENCRYPTED: usize = 0x100;
const USES_TABLE_1: usize = 0x200;
/// In a piece's offset, which is then doubled: each letter is one byte.
const IS_NARROW: usize = 1 << 30;

pub(super) fn text(document: &[u8], folder: &str, streams: &Streams) -> Result<Vec<u8>, Error> {
    let flags = le16(document, 10).ok_or_else(cut_short)?;
    if flags & IS_ENCRYPTED != 0 {
        return Err(Error::Unsupported("an encrypted document".to_owned()));
    }
    let table = streams.get(&format!(
        "{folder}/{}table",
        u8::from(flags & USES_TABLE_1 != 0)
    ));
    table
        .and_then(|table| pieces(document, table))
        .ok_or_else(|| Error::damaged("its text cannot be found"))
}

fn pieces(document: &[u8], table: &[u8]) -> Option<Vec<u8>> {
    let mut index = slice(table, le32(document, 0x1a2)?, le32(document, 0x1a6)?)?;
    // Blocks of formatting come first.
    while index.first() == Some(&1) {
        index = index.get(3 + le16(index, 1)?..)?;
    }
    let index = slice(index, 5, le32(index, 1)?)?;
    let count = index.len().checked_sub(4)? / 12;
    let (mut text, mut left) = (Vec::new(), document.len());
    for piece in 0..count {
        let letters = le32(index, 4 * piece + 4)?.checked_sub(le32(index, 4 * piece)?)?;
        let offset = le32(index, 4 * count + 4 + 8 * piece + 2)?;
        let is_wide = offset & IS_NARROW == 0;
        let bytes = match is_wide {
            true => slice(document, offset, letters.checked_mul(2)?)?,
            false => slice(document, (offset - IS_NARROW) / 2, letters)?,
        };
        left = left.checked_sub(bytes.len())?;
        push_text(&mut text, bytes, is_wide);
    }
    // Control characters end paragraphs, cells and the parts of fields.
    text.iter_mut()
        .filter(|byte| **byte < b' ')
        .for_each(|byte| *byte = b'\n');
    text.dedup_by(|one, other| *one == b'\n' && one == other);
    Some(text)
}
