//! NSIS's bzip2, which has no stream header, no checksums, no randomised blocks, and one byte for
//! each block's magic. Libraries cannot be made to do without the checksums.

use super::stream::Decoder;
use crate::Error;
use crate::huffman::{Bits, Code};

pub(super) const BLOCK_MAGIC: u8 = 0x31;
const END_MAGIC: u8 = 0x17;
const MAX_BLOCK: usize = 900_000;
const SYMBOLS_PER_SELECTOR: usize = 50;

pub(super) struct Bzip2<'a>(Option<Bits<'a, true>>);

impl<'a> Bzip2<'a> {
    pub(super) fn new(stream: &'a [u8]) -> Self {
        Self(Some(Bits::new(stream)))
    }
}

impl Decoder for Bzip2<'_> {
    fn next_piece(&mut self) -> Result<Vec<u8>, Error> {
        let Some(bits) = &mut self.0 else {
            return Ok(Vec::new());
        };
        match bits.number(8)? as u8 {
            BLOCK_MAGIC => {
                let origin = bits.number(24)?;
                Ok(expand_runs(unsort(&read_last_column(bits)?, origin)?))
            }
            END_MAGIC => {
                self.0 = None;
                Ok(Vec::new())
            }
            _ => Err(invalid()),
        }
    }
}

/// Undoes the Huffman, zero-run and move-to-front codings.
fn read_last_column(bits: &mut Bits<true>) -> Result<Vec<u8>, Error> {
    let mut recent = read_alphabet(bits)?;
    let code_count = bits.number(3)?;
    let selectors = read_selectors(bits, code_count)?;
    let codes = (0..code_count).map(|_| read_code(bits, recent.len() + 2));
    let codes = codes.collect::<Result<Vec<_>, _>>()?;
    let (mut column, mut run_weight) = (Vec::new(), 1);
    for selector in selectors {
        for _ in 0..SYMBOLS_PER_SELECTOR {
            let symbol = bits.symbol(&codes[selector])?;
            let times;
            if symbol < 2 {
                (times, run_weight) = (run_weight << symbol, run_weight * 2);
            } else if symbol <= recent.len() {
                recent[..symbol].rotate_right(1);
                (times, run_weight) = (1, 1);
            } else {
                return Ok(column);
            }
            if column.len() + times > MAX_BLOCK {
                return Err(invalid());
            }
            column.resize(column.len() + times, recent[0]);
        }
    }
    Err(invalid())
}

fn read_alphabet(bits: &mut Bits<true>) -> Result<Vec<u8>, Error> {
    let set_bits = |map: usize| (0..16u8).filter(move |bit| map & (0x8000 >> bit) != 0);
    let mut alphabet = Vec::new();
    for high in set_bits(bits.number(16)?) {
        alphabet.extend(set_bits(bits.number(16)?).map(|low| high * 16 + low));
    }
    if alphabet.is_empty() {
        Err(invalid())
    } else {
        Ok(alphabet)
    }
}

fn read_selectors(bits: &mut Bits<true>, code_count: usize) -> Result<Vec<usize>, Error> {
    let mut recent: Vec<usize> = (0..code_count).collect();
    (0..bits.number(15)?)
        .map(|_| {
            let mut rank = 0;
            while bits.flag()? {
                rank += 1;
            }
            recent.get_mut(..=rank).ok_or_else(invalid)?.rotate_right(1);
            Ok(recent[0])
        })
        .collect()
}

fn read_code(bits: &mut Bits<true>, symbols: usize) -> Result<Code, Error> {
    let mut length = bits.number(5)? as u8;
    let mut lengths = Vec::with_capacity(symbols);
    for _ in 0..symbols {
        while bits.flag()? {
            let step = if bits.flag()? { -1 } else { 1 };
            length = length.checked_add_signed(step).ok_or_else(invalid)?;
        }
        lengths.push(length);
    }
    Code::new(&lengths)
}

/// The inverse of the Burrows-Wheeler transform.
fn unsort(column: &[u8], origin: usize) -> Result<impl Iterator<Item = u8>, Error> {
    if origin >= column.len() {
        return Err(invalid());
    }
    let mut starts = [0; 257];
    for &byte in column {
        starts[usize::from(byte) + 1] += 1;
    }
    for byte in 1..256 {
        starts[byte] += starts[byte - 1];
    }
    // The next row and its byte share a word, so that each step misses the cache once.
    let mut links = vec![0u32; column.len()];
    for (row, &byte) in (0..).zip(column) {
        links[starts[usize::from(byte)]] = row << 8 | u32::from(byte);
        starts[usize::from(byte)] += 1;
    }
    let mut row = origin;
    Ok((0..column.len()).map(move |_| {
        let link = links[row];
        row = (link >> 8) as usize;
        link as u8
    }))
}

/// Four equal bytes are followed by the number of further ones.
fn expand_runs(bytes: impl Iterator<Item = u8>) -> Vec<u8> {
    let (mut output, mut previous, mut run) = (Vec::new(), 0, 0);
    for byte in bytes {
        if run == 4 {
            output.resize(output.len() + usize::from(byte), previous);
            run = 0;
        } else {
            run = if byte == previous { run + 1 } else { 1 };
            previous = byte;
            output.push(byte);
        }
    }
    output
}

fn invalid() -> Error {
    Error::damaged("invalid bzip2 data")
}
