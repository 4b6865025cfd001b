//! The files of a cabinet that are compressed as one stream, in blocks of 32 KiB.

use std::io::{self, BufReader, Read, Write};
use std::sync::OnceLock;

use flate2::{Decompress, FlushDecompress};
use lzxd::{Lzxd, WindowSize};

use crate::archive::fields::Fields;
use crate::blob::Blob;
use crate::spool::SpoolWriter;

const MAX_BLOCK: usize = 32 << 10;

#[derive(Clone, Copy)]
pub(super) enum Method {
    Stored,
    MsZip,
    Lzx(WindowSize),
}

impl Method {
    pub(super) fn of(field: u64) -> Option<Self> {
        use WindowSize::{KB32, KB64, KB128, KB256, KB512, MB1, MB2};
        match field & 0xf {
            0 => Some(Self::Stored),
            1 => Some(Self::MsZip),
            3 => {
                let windows = [KB32, KB64, KB128, KB256, KB512, MB1, MB2];
                let index = (field as usize >> 8 & 0x1f).checked_sub(15)?;
                windows.get(index).copied().map(Self::Lzx)
            }
            _ => None,
        }
    }
}

pub(super) struct Folder {
    blocks: Blob,
    method: Method,
    /// The unused bytes in each block's header.
    reserve: u8,
    /// How much of it belongs to files.
    pub(super) size: u64,
    /// What could be decoded, and why no more could.
    decoded: OnceLock<(Option<Blob>, Option<String>)>,
}

impl Folder {
    pub(super) fn new(blocks: Blob, method: Method, reserve: u8) -> Self {
        Self {
            blocks,
            method,
            reserve,
            size: 0,
            decoded: OnceLock::new(),
        }
    }

    pub(super) fn range(&self, start: u64, len: u64) -> io::Result<Blob> {
        let (decoded, failure) = self.decoded.get_or_init(|| {
            let mut output = SpoolWriter::default();
            let failure = self.decode(&mut output).err();
            match Blob::written(output) {
                Ok(decoded) => (Some(decoded), failure.map(|cause| cause.to_string())),
                Err(cause) => (None, Some(cause.to_string())),
            }
        });
        let range = decoded.as_ref().and_then(|all| all.slice(start, len));
        range.ok_or_else(|| io::Error::other(failure.as_deref().unwrap_or("its folder ends early")))
    }

    fn decode(&self, output: &mut SpoolWriter) -> io::Result<()> {
        let mut reader = BufReader::new(self.blocks.reader());
        let (mut history, mut lzx) = (Vec::new(), None);
        while output.len() < self.size {
            let (packed, size) = self.next_block(&mut reader)?;
            let block = match self.method {
                Method::Stored => &packed,
                Method::MsZip => inflate(&packed, size, &mut history)?,
                Method::Lzx(window) => {
                    let lzx = lzx.get_or_insert_with(|| Lzxd::new(window));
                    lzx.decompress_next(&packed, size)
                        .map_err(io::Error::other)?
                }
            };
            if block.len() != size {
                return Err(io::Error::other("a block's size is not as declared"));
            }
            output.write_all(block)?;
        }
        Ok(())
    }

    /// Its bytes, and the size that they expand to.
    fn next_block(&self, reader: &mut impl Read) -> io::Result<(Vec<u8>, usize)> {
        let mut header = vec![0; 8 + usize::from(self.reserve)];
        reader.read_exact(&mut header)?;
        let (mut packed, size) = (vec![0; header.size_at(4, 2)?], header.size_at(6, 2)?);
        reader.read_exact(&mut packed)?;
        // A checksum is optional, and writers differ on whether it covers the unused bytes.
        let sum = checksum(&packed) ^ checksum(&header[4..8]);
        if ![0, sum, sum ^ checksum(&header[8..])].contains(&(header.number_at(0, 4)? as u32)) {
            return Err(io::Error::other("a checksum is wrong"));
        }
        match size {
            1..=MAX_BLOCK => Ok((packed, size)),
            _ => Err(io::Error::other("a block is empty or too large")),
        }
    }
}

/// MS-CAB 3.1: the bytes after the last whole word count in the other order.
fn checksum(bytes: &[u8]) -> u32 {
    let (words, rest) = bytes.as_chunks();
    let last = rest
        .iter()
        .fold(0, |word, &byte| word << 8 | u32::from(byte));
    words
        .iter()
        .fold(last, |sum, &word| sum ^ u32::from_le_bytes(word))
}

/// MS-MCI: each block is a deflate stream that may refer to the 32 KiB before it.
fn inflate<'a>(packed: &[u8], size: usize, history: &'a mut Vec<u8>) -> io::Result<&'a [u8]> {
    let packed = packed.strip_prefix(b"CK");
    let packed = packed.ok_or_else(|| io::Error::other("a block lacks its signature"))?;
    history.drain(..history.len().saturating_sub(MAX_BLOCK));
    let (start, mut inflater) = (history.len(), Decompress::new(false));
    inflater.set_dictionary(history)?;
    history.resize(start + size, 0);
    inflater.decompress(packed, &mut history[start..], FlushDecompress::Finish)?;
    Ok(&history[start..start + inflater.total_out() as usize])
}
