//! The compression of a single stream.

use std::io::{self, BufRead, BufReader, Read};

use crate::archive::cart::Deciphered;

/// The most memory that an xz stream may ask for; `xz -9` needs 65 MiB.
const MAX_XZ_KIB: u32 = 256 << 10;
/// No more than 2 to this power of a zstd window is ever filled.
const MAX_ZSTD_WINDOW_LOG: u32 = 29;
/// What `zstd --long=31` declares for a pipe, however little that holds.
const WIDEST_ZSTD_WINDOW_LOG: u32 = 31;

/// The compression of a single stream.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Codec {
    Gzip,
    Zstd,
    Bzip2,
    Xz,
    Cart,
}

/// Decompresses the parts that were joined into one file. As the tools do, it passes over zeros
/// between them, and over whatever else follows the last.
pub(crate) struct Decoder<R: Read> {
    codec: Codec,
    /// `None` after the last part.
    part: Option<Part<BufReader<R>>>,
    failed: bool,
}

enum Part<R: BufRead> {
    Gzip(Box<flate2::bufread::GzDecoder<R>>),
    /// With the number of bytes that it may still give, if its window is over the limit.
    Zstd(zstd::Decoder<'static, R>, Option<u64>),
    Bzip2(bzip2::bufread::BzDecoder<R>),
    Xz(Box<lzma_rust2::XzReader<R>>),
    Cart(Box<flate2::read::ZlibDecoder<Deciphered<R>>>),
}

impl Codec {
    pub(crate) fn decoder<R: Read>(self, reader: R) -> io::Result<Decoder<R>> {
        Ok(Decoder {
            codec: self,
            part: Some(self.part(BufReader::with_capacity(32 << 10, reader))?),
            failed: false,
        })
    }

    fn part<R: BufRead>(self, mut reader: R) -> io::Result<Part<R>> {
        Ok(match self {
            Self::Gzip => Part::Gzip(Box::new(flate2::bufread::GzDecoder::new(reader))),
            Self::Zstd => {
                // RFC 8878, 3.1.1.1: a frame that is not a single segment declares its window.
                let is_wide = matches!(reader.fill_buf()?, [0x28, _, _, _, flags, window, ..]
                    if flags & 0x20 == 0 && u32::from(window >> 3) + 10 > MAX_ZSTD_WINDOW_LOG);
                let mut decoder = zstd::Decoder::with_buffer(reader)?.single_frame();
                decoder.window_log_max(match is_wide {
                    true => WIDEST_ZSTD_WINDOW_LOG,
                    false => MAX_ZSTD_WINDOW_LOG,
                })?;
                Part::Zstd(decoder, is_wide.then_some(1 << MAX_ZSTD_WINDOW_LOG))
            }
            Self::Bzip2 => Part::Bzip2(bzip2::bufread::BzDecoder::new(reader)),
            Self::Xz => Part::Xz(Box::new(lzma_rust2::XzReader::new_mem_limit(
                reader, false, MAX_XZ_KIB,
            ))),
            Self::Cart => Part::Cart(Box::new(flate2::read::ZlibDecoder::new(Deciphered::new(
                reader,
            )?))),
        })
    }

    /// Whether these bytes, however few, start as another part does.
    fn continues(self, next: &[u8]) -> bool {
        let agrees = |mark: &[u8]| next.iter().zip(mark).all(|(one, other)| one == other);
        match (self, next) {
            (Self::Cart, _) | (_, []) => false,
            (Self::Gzip, _) => agrees(b"\x1f\x8b"),
            (Self::Zstd, [skippable @ 0x50..=0x5f, ..]) => agrees(&[*skippable, 0x2a, 0x4d, 0x18]),
            (Self::Zstd, _) => agrees(b"\x28\xb5\x2f\xfd"),
            (Self::Bzip2, _) => agrees(b"BZh"),
            (Self::Xz, _) => agrees(b"\xfd7zXZ"),
        }
    }

    fn part_after<R: BufRead>(self, ended: Part<R>) -> io::Result<Option<Part<R>>> {
        let mut reader = match ended {
            Part::Gzip(decoder) => decoder.into_inner(),
            Part::Zstd(decoder, _) => decoder.finish(),
            Part::Bzip2(decoder) => decoder.into_inner(),
            Part::Xz(decoder) => decoder.into_inner(),
            Part::Cart(_) => return Ok(None),
        };
        loop {
            let next = reader.fill_buf()?;
            match next.iter().take_while(|&&byte| byte == 0).count() {
                0 if self.continues(next) => return self.part(reader).map(Some),
                0 => return Ok(None),
                zeros => reader.consume(zeros),
            }
        }
    }
}

impl<R: BufRead> Read for Part<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Gzip(decoder) => decoder.read(buffer),
            Self::Zstd(decoder, None) => decoder.read(buffer),
            Self::Zstd(decoder, Some(left)) => {
                let count = decoder.read(buffer)?;
                *left = left.checked_sub(count as u64).ok_or_else(|| {
                    io::Error::other(format!(
                        "its window takes more than the limit of {} MiB; unpack it first",
                        1 << (MAX_ZSTD_WINDOW_LOG - 20)
                    ))
                })?;
                Ok(count)
            }
            Self::Bzip2(decoder) => decoder.read(buffer),
            Self::Xz(decoder) => decoder.read(buffer),
            Self::Cart(decoder) => decoder.read(buffer),
        }
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(part) = &mut self.part {
            let count = part.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            if let Some(ended) = self.part.take() {
                let next = self.codec.part_after(ended);
                self.part = next.inspect_err(|_| self.failed = true)?;
            }
        }
        match self.failed {
            true => Err(io::Error::other("decompression stopped before the end")),
            false => Ok(0),
        }
    }
}
