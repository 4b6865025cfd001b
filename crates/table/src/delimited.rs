//! Delimited text becomes rows.
//!
//! The `csv` crate does not serve here: abuse.ch puts a space between the delimiter and an
//! opening quote, which it takes for an unquoted field, and it reads an unclosed quote to the end
//! of the file without a word.

use std::io::BufRead;

use crate::{Error, Row};

pub(crate) const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
const MAX_ROW_BYTES: usize = 64 << 20;
const MAX_COLUMNS: usize = 3_000_000;

pub(crate) struct Delimited<R> {
    table: String,
    input: R,
    delimiter: u8,
    lines_read: u64,
    bytes: Vec<u8>,
    /// The text so far of a quoted cell that has doubled quotes or spans lines.
    quoted: String,
}

impl<R: BufRead> Delimited<R> {
    pub(crate) fn new(table: &str, input: R, delimiter: u8) -> Self {
        Self {
            table: table.to_owned(),
            input,
            delimiter,
            lines_read: 0,
            bytes: Vec::new(),
            quoted: String::new(),
        }
    }

    /// Fills `row` with the next one; false at the end of the text.
    pub(crate) fn read(&mut self, row: &mut Row) -> Result<bool, Error> {
        let start = self.lines_read + 1;
        row.restart(start);
        self.quoted.clear();
        let (mut in_quotes, mut size) = (false, 0);
        while self.read_line(start, MAX_ROW_BYTES - size)? {
            size += self.bytes.len() + 1;
            let line = std::str::from_utf8(&self.bytes)
                .map_err(|_| Error::at(&self.table, start, "this is not UTF-8, and comes too late in the file to decide its encoding; save the file as UTF-8"))?;
            in_quotes = split(line, self.delimiter, in_quotes, &mut self.quoted, row);
            if row.cells().len() > MAX_COLUMNS {
                let cause = format!(
                    "the row is over the limit of {MAX_COLUMNS} columns; see if the file has lost its line ends"
                );
                return Err(Error::at(&self.table, start, cause));
            }
            if !in_quotes {
                return Ok(true);
            }
        }
        if in_quotes {
            let cause =
                "a quote opens here and never closes; close it, or see if the file is cut short";
            return Err(Error::at(&self.table, start, cause));
        }
        Ok(false)
    }

    /// Reads up to LF, CRLF or CR into `self.bytes`.
    fn read_line(&mut self, start: u64, room: usize) -> Result<bool, Error> {
        let failed = |cause| Error::io(&self.table, cause);
        self.bytes.clear();
        loop {
            let ahead = self.input.fill_buf().map_err(failed)?;
            if ahead.is_empty() {
                self.lines_read += 1;
                return Ok(!self.bytes.is_empty());
            }
            let end = memchr::memchr2(b'\n', b'\r', ahead);
            let length = end.unwrap_or(ahead.len());
            if self.bytes.len() + length >= room {
                let cause = format!("the row is over the limit of {} MiB", MAX_ROW_BYTES >> 20);
                return Err(Error::at(&self.table, start, cause));
            }
            self.bytes.extend_from_slice(&ahead[..length]);
            let ending = end.map(|end| ahead[end]);
            self.input.consume(length + usize::from(ending.is_some()));
            if ending == Some(b'\r') && self.input.fill_buf().map_err(failed)?.starts_with(b"\n") {
                self.input.consume(1);
            }
            if ending.is_some() {
                self.lines_read += 1;
                return Ok(true);
            }
        }
    }
}

/// Adds a line's cells to the row, and says whether the line ends inside quotes. It stops at
/// the first cell past the limit.
fn split(
    mut line: &str,
    delimiter: u8,
    mut in_quotes: bool,
    quoted: &mut String,
    row: &mut Row,
) -> bool {
    let is_ascii = line.is_ascii();
    loop {
        let indent = line.bytes().take_while(|byte| *byte == b' ').count();
        if !in_quotes && line.as_bytes().get(indent) == Some(&b'"') {
            (line, in_quotes) = (&line[indent + 1..], true);
        }
        let mut inside = "";
        while in_quotes {
            let Some(quote) = find(b'"', line) else {
                quoted.push_str(line);
                quoted.push('\n');
                return true;
            };
            if line[quote + 1..].starts_with('"') {
                quoted.push_str(&line[..=quote]);
                line = &line[quote + 2..];
            } else {
                (inside, line, in_quotes) = (&line[..quote], &line[quote + 1..], false);
            }
        }
        let end = find(delimiter, line);
        let outside = &line[..end.unwrap_or(line.len())];
        match (quoted.as_str(), inside, outside) {
            ("", cell, "") | ("", "", cell) if is_ascii => row.push_ascii(cell),
            ("", cell, "") | ("", "", cell) => row.push(cell),
            _ => {
                quoted.extend([inside, outside]);
                row.push(quoted);
                quoted.clear();
            }
        }
        match end {
            Some(end) if row.cells().len() <= MAX_COLUMNS => line = &line[end + 1..],
            _ => return false,
        }
    }
}

/// Where a byte first is. Most cells end sooner than a call of `memchr` pays, so this tests eight
/// bytes at a time in place.
#[inline]
fn find(wanted: u8, text: &str) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let (words, rest) = text.as_bytes().as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let differences = u64::from_le_bytes(*word) ^ (ONES * u64::from(wanted));
        // The lowest bit that is set marks the first byte of zero.
        let zeros = differences.wrapping_sub(ONES) & !differences & (ONES << 7);
        if zeros != 0 {
            return Some(8 * index + zeros.trailing_zeros() as usize / 8);
        }
    }
    let in_rest = rest.iter().position(|byte| *byte == wanted)?;
    Some(8 * words.len() + in_rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_is_found_where_a_plain_search_finds_it() {
        for filler in ["a", "-", "+", "\0", "\u{ac}"] {
            for before in 0..20 {
                for rest in ["", ",", ",-,", ",abcdefgh,"] {
                    let text = filler.repeat(before) + rest;
                    assert_eq!(find(b',', &text), text.find(','), "{text}");
                }
            }
        }
    }
}
