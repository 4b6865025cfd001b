//! Files that are no executables: which kind each is, and text in one encoding.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use crate::Kind;

/// So many first bytes tell text from other data, and a script from prose.
const HEAD: usize = 4096;
/// One character in so many of a script is one of [`CODE_SIGNS`].
const LETTERS_PER_SIGN: usize = 60;
const CODE_SIGNS: &[u8] = b"=$%@&|\\;(";

const SIGNATURES: [(&[u8], Kind); 5] = [
    (b"L\0\0\0\x01\x14\x02\0", Kind::Shortcut),
    (b"%PDF-", Kind::Document),
    (b"{\\rt", Kind::Document),
    // OLE and OneNote.
    (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", Kind::Document),
    (b"\xe4\x52\x5c\x7b\x8c\xd8\xa7\x4d", Kind::Document),
];

/// By its first bytes, which are in UTF-8 if they are text. Samples are named by hash, so no
/// extension is asked.
pub(crate) fn kind(file: &[u8]) -> Kind {
    let head = &file[..file.len().min(HEAD)];
    let signs = head.iter().filter(|it| CODE_SIGNS.contains(it)).count();
    let is_code = head.starts_with(b"#!") || signs * LETTERS_PER_SIGN > head.len();
    match SIGNATURES.iter().find(|it| head.starts_with(it.0)) {
        Some(&(_, kind)) => kind,
        None if head.starts_with(b"[InternetShortcut]") => Kind::Shortcut,
        None if is_code && head.iter().copied().all(is_text) => Kind::Script,
        None => Kind::Other,
    }
}

/// In any encoding that extends ASCII.
fn is_text(byte: u8) -> bool {
    byte >= b' ' || byte.is_ascii_whitespace()
}

/// Text in UTF-16 as UTF-8. It needs no mark if nearly all of its start is ASCII. With one it still needs
/// some, since obfuscators put a mark before text of single bytes.
pub(crate) fn from_utf_16(file: &[u8]) -> Option<Vec<u8>> {
    let units = file[..file.len().min(HEAD)].as_chunks::<2>().0;
    let tenths = if Encoding::for_bom(file).is_some() {
        1
    } else {
        9
    };
    let is_in = |decode: fn([u8; 2]) -> u16| {
        let ascii = units
            .iter()
            .filter_map(|&unit| u8::try_from(decode(unit)).ok());
        10 * ascii.clone().count() > tenths * units.len() && ascii.clone().all(is_text)
    };
    let orders: [(&Encoding, fn(_) -> _); 2] = [
        (UTF_16LE, u16::from_le_bytes),
        (UTF_16BE, u16::from_be_bytes),
    ];
    let (encoding, _) = orders.into_iter().find(|order| is_in(order.1))?;
    Some(encoding.decode(file).0.into_owned().into_bytes())
}

/// A script's lines without their ends and a byte order mark, which depend on how it was saved.
pub(crate) fn lines(script: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = Encoding::for_bom(script).map_or(0, |(_, len)| len);
    let ends = memchr::memchr2_iter(b'\n', b'\r', script).chain([script.len()]);
    let lines = ends.map(move |end| std::mem::replace(&mut start, end + 1)..end);
    lines.filter(|line| !line.is_empty())
}
