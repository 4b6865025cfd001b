//! The strings and formulas of binary workbooks (MS-XLS, MS-XLSB). Formulas stay compiled.

use super::{end_line, push_text};
use crate::Error;
use crate::fields::{le16, le32, slice};

const FORMULA: usize = 0x06;
const FILE_PASS: usize = 0x2f;
const CONTINUE: usize = 0x3c;
const SHARED_STRINGS: usize = 0xfc;
const EXTERNAL_BOOK: usize = 0x1ae;
const HYPERLINK: usize = 0x1b8;
const LABEL: usize = 0x204;
const FORMULA_STRING: usize = 0x207;

pub(super) fn workbook(mut stream: &[u8]) -> Result<Vec<u8>, Error> {
    let records = std::iter::from_fn(|| {
        let (id, data) = (le16(stream, 0)?, slice(stream, 4, le16(stream, 2)?)?);
        stream = &stream[4 + data.len()..];
        Some((id, data))
    });
    let (mut records, mut text) = (records.peekable(), Vec::new());
    while let Some((id, data)) = records.next() {
        let more = std::iter::from_fn(|| Some(records.next_if(|next| next.0 == CONTINUE)?.1));
        let from = |start: usize| data.get(start..).unwrap_or_default();
        match id {
            FILE_PASS => return Err(Error::Unsupported("an encrypted workbook".to_owned())),
            SHARED_STRINGS => _ = strings(from(8), more, &mut text),
            LABEL => _ = strings(from(6), more, &mut text),
            FORMULA_STRING => _ = strings(data, more, &mut text),
            FORMULA => text.extend(from(22)),
            // The shortest form stands for the workbook itself.
            EXTERNAL_BOOK => text.extend(from(4)),
            // After the cells, a class identifier and flags.
            HYPERLINK => text.extend(from(32).iter().filter(|byte| byte.is_ascii_graphic())),
            _ => {}
        }
        end_line(&mut text);
    }
    Ok(text)
}

/// A string may go on in the next record, which says anew how wide its letters are.
fn strings<'a>(
    mut data: &'a [u8],
    mut more: impl Iterator<Item = &'a [u8]>,
    text: &mut Vec<u8>,
) -> Option<()> {
    loop {
        if data.is_empty() {
            data = more.next()?;
        }
        let (mut letters, mut flags) = (le16(data.split_off(..2)?, 0)?, *data.split_off_first()?);
        let runs = if flags & 8 == 0 {
            0
        } else {
            le16(data.split_off(..2)?, 0)?
        };
        let phonetics = if flags & 4 == 0 {
            0
        } else {
            le32(data.split_off(..4)?, 0)?
        };
        loop {
            let width = 1 + usize::from(flags & 1);
            let count = letters.min(data.len() / width);
            push_text(text, data.split_off(..count * width)?, width == 2);
            letters -= count;
            if letters == 0 {
                break;
            }
            data = more.next()?;
            flags = *data.split_off_first()?;
        }
        end_line(text);
        let mut formatting = phonetics.checked_add(4 * runs)?;
        while formatting > data.len() {
            formatting -= data.len();
            data = more.next()?;
        }
        data = &data[formatting..];
    }
}

/// One part of an `.xlsb` file.
pub(super) fn binary_part(mut part: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    while binary_record(&mut part, &mut text).is_some() {
        end_line(&mut text);
    }
    text
}

fn binary_record(part: &mut &[u8], text: &mut Vec<u8>) -> Option<()> {
    let mut number = || {
        let bytes = part.split_off(..=part.iter().take(4).position(|&byte| byte < 0x80)?)?;
        Some(
            bytes
                .iter()
                .rfold(0, |number, &byte| number << 7 | usize::from(byte & 0x7f)),
        )
    };
    let (id, len) = (number()?, number()?);
    let data = part.split_off(..len)?;
    let string = |at| slice(data, at + 4, le32(data, at)?.checked_mul(2)?);
    let formula = |at| slice(data, at + 6, le32(data, at + 2)?);
    // A cell has 8 bytes of place and style, its value, and then any formula.
    match id {
        6 => push_text(text, string(8)?, true),
        8 => text.extend(formula(12 + string(8)?.len())?),
        9 => text.extend(formula(16)?),
        10 | 11 => text.extend(formula(9)?),
        19 => push_text(text, string(1)?, true),
        _ => {}
    }
    Some(())
}
