//! The text, links and embedded objects of a binary presentation (MS-PPT). Macros are an object.

use flate2::bufread::ZlibDecoder;

use super::{Parts, end_line, push_text};
use crate::Error;
use crate::fields::{le16, le32, slice};

const NOTES: usize = 1008;
const MASTER: usize = 1016;
const WIDE_TEXT: usize = 4000;
const NARROW_TEXT: usize = 4008;
const STRING: usize = 4026;
const HANDOUT: usize = 4041;
const HYPERLINK: usize = 4055;
const OBJECT: usize = 4113;

pub(super) fn read(name: &str, stream: &[u8], parts: &mut Parts) -> Result<(), Error> {
    let (mut text, mut at, mut link_end, mut objects) = (Vec::new(), 0, 0, 0);
    while let Some((form, kind)) = le16(stream, at).zip(le16(stream, at + 2))
        && let Some(data) = le32(stream, at + 4).and_then(|len| slice(stream, at + 8, len))
    {
        at += 8;
        match kind {
            MASTER | NOTES | HANDOUT => {}
            // The records of a container are read next.
            _ if form & 0xf == 0xf => {
                if kind == HYPERLINK {
                    link_end = at + data.len();
                }
                continue;
            }
            WIDE_TEXT | NARROW_TEXT => push_text(&mut text, data, kind == WIDE_TEXT),
            STRING if at < link_end => push_text(&mut text, data, true),
            OBJECT => {
                let object = match form >> 4 {
                    0 => parts.allowance.read(data),
                    _ => parts
                        .allowance
                        .read(ZlibDecoder::new(data.get(4..).unwrap_or_default())),
                };
                objects += 1;
                parts.add_embedded(&format!("{name}/object-{objects}"), object?)?;
            }
            _ => {}
        }
        end_line(&mut text);
        at += data.len();
    }
    parts.add_text(name, text)
}
