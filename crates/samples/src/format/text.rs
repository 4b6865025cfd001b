//! Text of any size, in blocks that end between two lines or words.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::ReaderError;
use crate::limits::MAX_LINE_BYTES;

const FIRST_BLOCK: usize = 16 << 10;
const BLOCK: usize = 128 << 10;

/// Drops a byte order mark, and turns UTF-16 into UTF-8. Other bytes pass unchanged.
pub(crate) fn decoded<'a>(reader: &'a mut dyn Read) -> impl Read + 'a {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.utf8_passthru(true).strip_bom(true).build(reader)
}

/// [`decoded`], for bytes in memory.
pub(crate) fn decode(mut bytes: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    // Reading from memory cannot fail.
    _ = decoded(&mut bytes).read_to_end(&mut text);
    text
}

pub(crate) fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Hands on all the text, in blocks that each but the last end in a separator. CR LF stays whole.
pub(crate) fn for_each_block(
    reader: &mut dyn Read,
    is_separator: fn(u8) -> bool,
    consume: &mut dyn FnMut(&[u8]) -> Result<(), ReaderError>,
) -> Result<(), ReaderError> {
    let mut reader = decoded(reader);
    let mut buffer = vec![0; FIRST_BLOCK];
    let mut filled = 0;
    loop {
        let count = reader.read(&mut buffer[filled..])?;
        if count == 0 {
            return consume(&buffer[..filled]);
        }
        filled += count;
        if filled < buffer.len() {
            continue;
        }
        let whole = buffer.strip_suffix(b"\r").unwrap_or(&buffer);
        let end = whole
            .iter()
            .rposition(|&byte| is_separator(byte))
            .map_or(0, |last| last + 1);
        let is_over = |start: &[u8]| !start.iter().copied().any(is_separator);
        if buffer.get(..=MAX_LINE_BYTES).is_some_and(is_over) {
            return Err(
                format!("it has no break for over {MAX_LINE_BYTES} bytes, the limit").into(),
            );
        }
        consume(&buffer[..end])?;
        buffer.copy_within(end.., 0);
        filled -= end;
        if end == 0 || buffer.len() < BLOCK {
            // The most that a line at the limit needs, with its CR LF.
            buffer.resize((buffer.len() * 2).min(MAX_LINE_BYTES + 2), 0);
        }
    }
}

/// Splits off the first line, without its end.
pub(crate) fn first_line(text: &[u8]) -> (&[u8], &[u8]) {
    let Some(end) = memchr::memchr2(b'\n', b'\r', text) else {
        return (text, &[]);
    };
    let rest = &text[end..];
    (
        &text[..end],
        rest.strip_prefix(b"\r\n").unwrap_or(&rest[1..]),
    )
}

/// A number of up to 16 hex digits.
pub(crate) fn hex_number(digits: &[u8]) -> Option<u64> {
    let append =
        |number: u64, &digit: &u8| Some(number << 4 | u64::from(char::from(digit).to_digit(16)?));
    (1..=16)
        .contains(&digits.len())
        .then(|| digits.iter().try_fold(0, append))?
}
