//! The real names of an installer's files. A table is stored column after column, and refers to
//! its strings by their numbers in one pool.

use std::collections::HashMap;
use std::io;

use crate::archive::fields::Fields;
use crate::limits::{MAX_MEMBERS, MAX_PATH};
use crate::name::name_of_bytes;

/// In a column's type.
const IS_STRING: usize = 0x800;
/// In the pool's header: strings have numbers of three bytes.
const HAS_LONG_NUMBERS: u64 = 1 << 31;
const MAX_STRINGS: usize = 1 << 21;

/// From each key of the `File` table, which is the file's name in a cabinet, to its long name.
pub(super) fn file_names(
    pool: &[u8],
    text: &[u8],
    columns: &[u8],
    files: &[u8],
) -> io::Result<HashMap<String, String>> {
    let strings = strings(pool, text)?;
    let width = if pool.number_at(0, 4)? & HAS_LONG_NUMBERS == 0 {
        2
    } else {
        3
    };
    let string = |table: &[u8], at: usize| -> io::Result<&[u8]> {
        let string = strings.get(table.size_at(at, width)?).copied();
        Ok(string
            .filter(|string| string.len() <= MAX_PATH)
            .unwrap_or_default())
    };

    // `_Columns` has a table's name, and a column's number, name and type.
    let (rows, mut row_width) = (columns.len() / (2 * width + 4), 0);
    for row in 0..rows {
        if string(columns, row * width)? == b"File" {
            row_width += match columns.size_at(rows * (2 * width + 2) + row * 2, 2)? {
                kind if kind & IS_STRING != 0 => width,
                kind if kind & 0xff == 4 => 4,
                _ => 2,
            };
        }
    }

    // `File` starts with the key, the component and the name, which may be `short|long`.
    let rows = files.len().checked_div(row_width).unwrap_or(0);
    let mut names = HashMap::new();
    for row in 0..rows.min(MAX_MEMBERS) {
        let name = string(files, (2 * rows + row) * width)?;
        let long = name.rsplit(|&byte| byte == b'|').next();
        if let Some(long) = long.filter(|long| !long.is_empty()) {
            names.insert(
                name_of_bytes(string(files, row * width)?),
                name_of_bytes(long),
            );
        }
    }
    Ok(names)
}

/// The pool has a length and a count of uses for each string. Number 0 is none.
fn strings<'a>(pool: &[u8], text: &'a [u8]) -> io::Result<Vec<&'a [u8]>> {
    let (mut strings, mut start) = (vec![&text[..0]], 0);
    let mut entries = pool.as_chunks::<4>().0.iter().skip(1).take(MAX_STRINGS);
    while let Some(entry) = entries.next() {
        let len = match (entry.size_at(0, 2)?, entry.size_at(2, 2)?) {
            // A string of 64 KiB or more takes two entries.
            (0, high @ 1..) => high << 16 | entries.next().unwrap_or(&[0; 4]).size_at(0, 2)?,
            (len, _) => len,
        };
        strings.push(text.bytes_at(start, len)?);
        start += len;
    }
    Ok(strings)
}
