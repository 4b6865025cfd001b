//! Bytes become UTF-8.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

pub(crate) type Input = Box<dyn Read + Send>;

const BUFFER: usize = 64 << 10;
/// The start of a file that decides its encoding. A table's first accent may be far down.
const HEAD: u64 = 16 << 20;
/// How much of that chardetng weighs, from the first byte that is not ASCII.
const EVIDENCE: usize = 16 << 10;

/// Streams text as UTF-8, from the encoding that its byte-order mark or else chardetng names.
/// Text whose start is all ASCII passes unchanged, so its reader has to check that it is UTF-8.
pub fn decode(mut input: Input) -> io::Result<impl BufRead + Send> {
    let mut head = Vec::new();
    input.by_ref().take(HEAD).read_to_end(&mut head)?;
    let plain = Encoding::ascii_valid_up_to(&head);
    let evidence = &head[..head.len().min(plain + EVIDENCE)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let has_accent = detector.feed(
        evidence,
        head.len() < HEAD as usize && evidence.len() == head.len(),
    );
    // A western domain makes Windows-1252 win where a few accents fit several code pages.
    let decoded = DecodeReaderBytesBuilder::new()
        .encoding(has_accent.then(|| detector.guess(Some(b"uk"), Utf8Detection::Allow)))
        .bom_override(true)
        .build(Cursor::new(head).chain(input));
    Ok(BufReader::with_capacity(BUFFER, decoded))
}

/// Streams JSON as UTF-8. It is that already, unless a byte-order mark says UTF-16.
pub fn decode_unicode(input: Input) -> impl BufRead + Send {
    BufReader::with_capacity(BUFFER, DecodeReaderBytes::new(input))
}
