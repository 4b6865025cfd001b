//! From a path to the streams of its tables, and a look at the start of one.

use std::io::Cursor;
use std::path::Path;

use malcast_source::{Stream, peek};

use crate::columnar::{Frame, PARQUET_MAGIC, plain_file};
use crate::workbook::ZIP_MAGIC;
use crate::{Error, Reader};

/// Enough for a banner, a header and some rows.
const PREVIEW_BYTES: u64 = 64 << 10;
/// The most that is read ahead of a file that shows nothing until it is whole.
const MAX_PREVIEW_BYTES: u64 = 1 << 28;

/// As [`malcast_source::open`]. A [`Frame`] has no bytes, and [`Reader`] finds it by its name.
pub fn open(path: &Path) -> Result<Vec<Stream>, malcast_source::Error> {
    match Frame::at(path) {
        Some(frame) => Ok(vec![Stream {
            name: frame.path().to_owned(),
            reader: Box::new(std::io::empty()),
        }]),
        None => malcast_source::open(path),
    }
}

/// Opens a file that holds one table, and may be compressed.
pub fn open_one(path: &Path) -> Result<Stream, Error> {
    let [stream] = open(path)?.try_into().map_err(|streams: Vec<_>| {
        let cause = format!(
            "the archive holds {} files, and one table is needed",
            streams.len()
        );
        Error::of(&path.display().to_string(), cause)
    })?;
    Ok(stream)
}

/// Whether [`open`] gives the same again, as it does not for a pipe.
pub fn can_reopen(path: &Path) -> bool {
    path.is_file() || Frame::at(path).is_some() || malcast_source::mounted(path).is_some()
}

/// Enough of a stream to tell what it holds.
#[derive(Debug, Clone)]
pub struct Preview {
    name: String,
    /// The first bytes; of a workbook, all.
    pub bytes: Vec<u8>,
}

impl Preview {
    /// That of a stream that has just these bytes.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self {
            name: String::new(),
            bytes: bytes.to_vec(),
        }
    }

    /// Reads ahead. The stream still gives all its bytes.
    pub fn of(stream: &mut Stream) -> Result<Self, Error> {
        let name = stream.name.clone();
        let mut read = |most| peek(&mut stream.reader, most).map_err(|it| Error::io(&name, it));
        let mut bytes = read(PREVIEW_BYTES)?;
        if is_binary(&bytes) && plain_file(&name).is_none() {
            bytes = read(MAX_PREVIEW_BYTES)?;
        }
        Ok(Self { name, bytes })
    }

    /// Reads it as a table, without the last line of a text, which may be cut.
    pub fn table(&self, expected: &[&str]) -> Result<Reader, Error> {
        let is_cut = self.bytes.len() as u64 == PREVIEW_BYTES && !is_binary(&self.bytes);
        let end = memchr::memrchr2(b'\n', b'\r', &self.bytes).filter(|_| is_cut);
        let whole = self.bytes[..end.unwrap_or(self.bytes.len())].to_vec();
        Reader::new(&self.name, Box::new(Cursor::new(whole)), expected)
    }
}

fn is_binary(start: &[u8]) -> bool {
    start.starts_with(ZIP_MAGIC) || start.starts_with(PARQUET_MAGIC)
}
