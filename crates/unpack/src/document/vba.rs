//! The source of VBA modules (MS-OVBA).

use std::collections::BTreeMap;

use super::ole::Streams;
use super::{Parts, push_text};
use crate::fields::{cut_short, le16, le32, slice};
use crate::{Allowance, Error};

const CHUNK: usize = 4096;
// The records of the `dir` stream.
const VERSION: usize = 0x09;
const STREAM_NAME: usize = 0x1a;
const WIDE_STREAM_NAME: usize = 0x32;
const SOURCE_OFFSET: usize = 0x31;

pub(super) fn read(folder: &str, streams: &Streams, parts: &mut Parts) -> Result<(), Error> {
    let directory = decompress(&streams[&format!("{folder}/dir")], parts.allowance)?;
    let (mut rest, mut path, mut modules) = (directory.as_slice(), None, BTreeMap::new());
    while let Some((id, len)) = le16(rest, 0).zip(le32(rest, 2))
        // This one record is longer than it says.
        && let Some(data) = slice(rest, 6, if id == VERSION { 6 } else { len })
    {
        if matches!(id, STREAM_NAME | WIDE_STREAM_NAME) && data.len() <= 64 {
            let mut name = format!("{folder}/").into_bytes();
            push_text(&mut name, data, id == WIDE_STREAM_NAME);
            path = streams
                .get_key_value(&String::from_utf8_lossy(&name).to_lowercase())
                .or(path);
        } else if id == SOURCE_OFFSET
            && let Some((path, stream)) = path.take()
        {
            modules.insert(path, le32(data, 0).and_then(|offset| stream.get(offset..)));
        }
        rest = &rest[6 + data.len()..];
    }
    let mut outcome = Ok(());
    for (path, packed) in modules {
        match decompress(packed.unwrap_or_default(), parts.allowance) {
            Ok(source) => {
                let lines = source.split_inclusive(|&byte| byte == b'\n');
                let own = lines.filter(|line| {
                    !line.starts_with(b"Attribute ") && line.trim_ascii() != b"Option Explicit"
                });
                parts.add_text(
                    path.trim_start_matches('/'),
                    own.flatten().copied().collect(),
                )?;
            }
            Err(Error::OverLimit) => return Err(Error::OverLimit),
            Err(error) => outcome = Err(error),
        }
    }
    outcome
}

/// MS-OVBA 2.4.1.
pub(super) fn decompress(packed: &[u8], allowance: &mut Allowance) -> Result<Vec<u8>, Error> {
    let (mut rest, mut bytes) = (
        packed.strip_prefix(b"\x01").ok_or_else(cut_short)?,
        Vec::new(),
    );
    while let Some(header @ 1..) = le16(rest, 0) {
        let data;
        (data, rest) = rest[2..].split_at(((header & 0xfff) + 1).min(rest.len() - 2));
        allowance.spend(CHUNK)?;
        match header & 0x8000 {
            0 => bytes.extend(data),
            _ => bytes
                .extend(chunk(data).ok_or_else(|| Error::damaged("a macro does not decompress"))?),
        }
    }
    Ok(bytes)
}

fn chunk(mut data: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some(&flags) = data.split_off_first() {
        for bit in 0..8 {
            if data.is_empty() || bytes.len() >= CHUNK {
                return Some(bytes);
            } else if flags >> bit & 1 == 0 {
                bytes.push(*data.split_off_first()?);
                continue;
            }
            // The distance takes as many bits as the bytes so far need, and at least four.
            let token = le16(data.split_off(..2)?, 0)?;
            let bits = 16 - bytes.len().next_power_of_two().ilog2().max(4);
            let start = bytes.len().checked_sub((token >> bits) + 1)?;
            let len = (token & ((1 << bits) - 1)) + 3;
            (start..start + len.min(CHUNK - bytes.len())).for_each(|at| bytes.push(bytes[at]));
        }
    }
    Some(bytes)
}
