//! Compound files (MS-CFB), of which installers and Outlook messages are containers.

mod msg;
mod msi;
mod msi_tables;

use std::io::{self, BufReader, Read};
use std::path::Path;

use super::fields::Fields;
use super::{Listed, damaged};
use crate::Error;
use crate::blob::{Blob, BlobReader};

/// The class of an installer's root, and of a patch's, but for the first byte.
const INSTALLER_CLASS: &[u8] = b"\x10\x0c\0\0\0\0\0\xc0\0\0\0\0\0\0\x46";
const MESSAGE_CLASS: &[u8] = b"\x0b\x0d\x02\0\0\0\0\0\xc0\0\0\0\0\0\0\x46";
/// So many streams are read from one file.
const MAX_STREAMS: usize = 8192;

struct Compound {
    file: cfb::CompoundFile<BufReader<BlobReader>>,
    /// Streams do not overlap, so together they are no longer than the file.
    bytes_left: u64,
    streams_left: usize,
}

/// The members, or `None` for a document and for a message without attachments.
pub(crate) fn list(name: &str, blob: &Blob) -> Result<Option<Vec<Listed>>, Error> {
    let opened = cfb::CompoundFile::open(BufReader::new(blob.reader())).map(|file| Compound {
        file,
        bytes_left: blob.len(),
        streams_left: MAX_STREAMS,
    });
    let class = root_class(blob).unwrap_or_default();
    if matches!(&class[..], [0x84 | 0x86, rest @ ..] if rest == INSTALLER_CLASS) {
        let compound = opened.map_err(|cause| damaged(name, "MSI", cause))?;
        return msi::list(name, compound).map(Some);
    }
    if class == MESSAGE_CLASS || opened.as_ref().is_ok_and(msg::is_one) {
        let listed = opened.and_then(msg::list);
        let listed = listed.map_err(|cause| damaged(name, "Outlook message", cause))?;
        return Ok(Some(listed).filter(|listed| !listed.is_empty()));
    }
    Ok(None)
}

/// Is read without the library, so that a damaged file is still known for what it is.
fn root_class(blob: &Blob) -> io::Result<Vec<u8>> {
    let header = blob.bytes(0, 52)?;
    let directory = (header.number_at(48, 4)? + 1) << header.number_at(30, 2)?.min(12);
    blob.bytes(directory + 80, 16)
}

impl Compound {
    fn open(&mut self, path: &Path) -> io::Result<impl Read + use<>> {
        let stream = self.file.open_stream(path)?;
        let overlap = || io::Error::other("its streams are longer than the file");
        self.bytes_left = self
            .bytes_left
            .checked_sub(stream.len())
            .ok_or_else(overlap)?;
        let too_many = || io::Error::other(format!("it has over {MAX_STREAMS} streams"));
        self.streams_left = self.streams_left.checked_sub(1).ok_or_else(too_many)?;
        Ok(stream)
    }

    fn blob(&mut self, path: &Path) -> io::Result<Blob> {
        Blob::spooled(&mut self.open(path)?)
    }
}
