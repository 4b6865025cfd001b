//! Telling compression and archives from other files, by their first bytes.

use std::io::{self, Read};

/// So many first bytes are enough for [`Format::of`].
const HEAD: u64 = 512;
/// The most memory that an xz stream may ask for; `xz -9` needs 65 MiB.
const MAX_XZ_KIB: u32 = 256 << 10;

/// Something that holds other files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Compressed(Codec),
    Zip,
    SevenZip,
    Tar,
}

/// The compression of a single stream.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Codec {
    Gzip,
    Zstd,
    Bzip2,
    Xz,
}

impl Format {
    pub(crate) fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, 8, ..] => Some(Self::Compressed(Codec::Gzip)),
            // The second form is a skippable frame, with which `pzstd` starts.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50, 0x2a, 0x4d, 0x18, ..] => {
                Some(Self::Compressed(Codec::Zstd))
            }
            // After the block size comes the mark of a block, or of the end.
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, 0x59, ..]
            | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, 0x45, ..] => {
                Some(Self::Compressed(Codec::Bzip2))
            }
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Compressed(Codec::Xz)),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Self::Zip),
            [b'7', b'z', 0xbc, 0xaf, 0x27, 0x1c, ..] => Some(Self::SevenZip),
            _ => matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")).then_some(Self::Tar),
        }
    }
}

/// Decompresses what it reads.
pub(crate) enum Decoder<R: Read> {
    Gzip(Box<flate2::read::MultiGzDecoder<R>>),
    Zstd(zstd::Decoder<'static, io::BufReader<R>>),
    Bzip2(bzip2::read::MultiBzDecoder<R>),
    Xz(Box<lzma_rust2::XzReader<io::BufReader<R>>>),
}

impl Codec {
    pub(crate) fn decoder<R: Read>(self, reader: R) -> io::Result<Decoder<R>> {
        Ok(match self {
            Self::Gzip => Decoder::Gzip(Box::new(flate2::read::MultiGzDecoder::new(reader))),
            Self::Zstd => Decoder::Zstd(zstd::Decoder::new(reader)?),
            Self::Bzip2 => Decoder::Bzip2(bzip2::read::MultiBzDecoder::new(reader)),
            Self::Xz => Decoder::Xz(Box::new(lzma_rust2::XzReader::new_mem_limit(
                io::BufReader::new(reader),
                true,
                MAX_XZ_KIB,
            ))),
        })
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Gzip(decoder) => decoder.read(buffer),
            Self::Zstd(decoder) => decoder.read(buffer),
            Self::Bzip2(decoder) => decoder.read(buffer),
            Self::Xz(decoder) => decoder.read(buffer),
        }
    }
}

/// Whether a file with these first bytes (512, if it has them) may have members.
pub fn starts_like_archive(head: &[u8]) -> bool {
    Format::of(head).is_some()
}

/// Reads the bytes that [`Format::of`] looks at.
pub(crate) fn head(reader: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD as usize);
    reader.take(HEAD).read_to_end(&mut head)?;
    Ok(head)
}

/// Whether the last part of `name` ends in one of `extensions`, in any case.
pub(crate) fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, found)| extensions.iter().any(|one| one.eq_ignore_ascii_case(found)))
}
