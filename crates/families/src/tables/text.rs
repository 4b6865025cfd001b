//! Lines and values, as the formats of features spell them.

use std::io::{self, BufRead, Read, Write};

use malcast_table::{Error, decode};

const MAX_LINE_BYTES: u64 = 64 << 20;
/// A file's format is told from so many bytes.
const HEAD_BYTES: u64 = 1 << 20;

/// Lines with their numbers.
pub(super) type Lines<'a> = dyn Iterator<Item = Result<(u64, String), Error>> + 'a;

/// The start of an input, which can still be read from there.
pub(super) fn peek(input: &mut Box<dyn Read + Send>) -> io::Result<Vec<u8>> {
    malcast_source::peek(input, HEAD_BYTES)
}

pub(super) fn lines(
    name: &str,
    input: Box<dyn Read + Send>,
) -> impl Iterator<Item = Result<(u64, String), Error>> {
    let mut text = decode(input).map_err(Some);
    let read = move |number| {
        let text = match &mut text {
            Ok(text) => text,
            Err(cause) => return cause.take().map(|cause| Err(Error::io(name, cause))),
        };
        let mut line = String::new();
        match text.by_ref().take(MAX_LINE_BYTES).read_line(&mut line) {
            Ok(0) => None,
            Ok(length) if length as u64 == MAX_LINE_BYTES => Some(Err(Error::at(
                name,
                number,
                "the line is over the limit of 64 MiB",
            ))),
            Ok(_) => Some(Ok((number, line))),
            Err(cause) if cause.kind() == io::ErrorKind::InvalidData => {
                Some(Err(Error::at(name, number, cause.to_string())))
            }
            Err(cause) => Some(Err(Error::io(name, cause))),
        }
    };
    // Old Mac files end their lines in CR alone.
    (1..).map_while(read).flat_map(|line| match line {
        Ok((number, line)) => (number..)
            .zip(line.trim_end().split('\r'))
            .map(|(number, part)| Ok((number, part.trim().to_owned())))
            .collect(),
        Err(error) => vec![Err(error)],
    })
}

/// A feature's value, which must fit an `f32`.
pub(super) fn read_value(text: &str) -> Result<f32, String> {
    let value = text
        .parse::<f32>()
        .ok()
        .filter(|value| !value.is_infinite());
    value.ok_or_else(|| format!("`{text}` is not a finite number"))
}

/// Writes a value; most are 0 or 1, which need no formatting.
pub(super) fn write_value(out: &mut Vec<u8>, value: f32, missing: &str) -> io::Result<()> {
    match value {
        0.0 => out.write_all(b"0"),
        1.0 => out.write_all(b"1"),
        _ if value.is_nan() => out.write_all(missing.as_bytes()),
        _ => write!(out, "{value}"),
    }
}

pub(super) fn read_flag(cell: &str) -> Option<f32> {
    let is_any = |words: [&str; 3]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    let (yes, no) = (is_any(["1", "true", "yes"]), is_any(["0", "false", "no"]));
    (yes || no).then_some(f32::from(yes))
}
