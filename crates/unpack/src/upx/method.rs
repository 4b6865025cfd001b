//! The compression methods, by the numbers that UPX gives them.

use std::io::Read;

use lzma_rust2::LzmaReader;

use super::nrv::{self, Variant};
use crate::{Allowance, Error};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    /// With the size in bytes of a word of control bits.
    Nrv(Variant, usize),
    Lzma,
}

impl Method {
    pub fn from_id(id: u8) -> Option<Self> {
        let nrv = |variant, first| Some(Self::Nrv(variant, [4, 1, 2][usize::from(id - first)]));
        match id {
            2..=4 => nrv(Variant::B, 2),
            5..=7 => nrv(Variant::D, 5),
            8..=10 => nrv(Variant::E, 8),
            14 => Some(Self::Lzma),
            _ => None,
        }
    }

    /// Returns how much of `output` was written. LZMA has no end marker here, and fills all of it.
    pub fn decompress(
        self,
        input: &[u8],
        output: &mut [u8],
        allowance: &mut Allowance,
    ) -> Result<usize, Error> {
        match self {
            Self::Nrv(variant, word) => nrv::decompress(variant, word, input, output)
                .ok_or_else(|| Error::damaged("its NRV data does not decompress")),
            Self::Lzma => lzma(input, output, allowance).map(|()| output.len()),
        }
    }
}

/// A raw stream after two bytes of properties: `(lc + lp) << 3 | pb` and `lp << 4 | lc`.
fn lzma(input: &[u8], output: &mut [u8], allowance: &mut Allowance) -> Result<(), Error> {
    let damaged = || Error::damaged("its LZMA data does not decompress");
    let (&[first, second], stream) = input.split_first_chunk().ok_or_else(damaged)?;
    let [lc, lp, pb] = [second & 15, second >> 4, first & 7].map(u32::from);
    // The model takes up to 6 MiB to set up, however small the block is.
    let model_kib = lzma_rust2::lzma_get_memory_usage(0, lc, lp).map_err(|_| damaged())?;
    allowance.spend(model_kib as usize * 1024)?;
    let size = u32::try_from(output.len()).map_err(|_| Error::OverLimit)?;
    LzmaReader::new(stream, size.into(), lc, lp, pb, size, None)
        .and_then(|mut reader| reader.read_exact(output))
        .map_err(|_| damaged())
}
