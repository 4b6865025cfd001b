//! NSIS's Deflate: RFC 1951, except that in some builds no complement follows a stored block's
//! length. Libraries then fail on incompressible files, which encrypted payloads are.

use super::stream::Decoder;
use crate::Error;
use crate::huffman::{Bits, Code};

const WINDOW: usize = 32 << 10;
/// A block may be of any length, so its output is handed over in pieces of about this size.
const PIECE: usize = 256 << 10;
const LENGTH_ORDER: [usize; 19] = [
    16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15,
];

struct Codes {
    literals: Code,
    distances: Code,
}

enum Block {
    Ended,
    Fixed,
    Dynamic(Box<Codes>),
}

pub(super) struct Deflate<'a> {
    bits: Bits<'a, false>,
    fixed: Codes,
    block: Block,
    is_last_block: bool,
    /// Told by the first stored block.
    has_complements: Option<bool>,
    window: Vec<u8>,
}

impl<'a> Deflate<'a> {
    pub(super) fn new(stream: &'a [u8]) -> Result<Self, Error> {
        let literals = [&[8; 144][..], &[9; 112], &[7; 24], &[8; 8]].concat();
        Ok(Self {
            bits: Bits::new(stream),
            fixed: Codes {
                literals: Code::new(&literals)?,
                distances: Code::new(&[5; 30])?,
            },
            block: Block::Ended,
            is_last_block: false,
            has_complements: None,
            window: Vec::new(),
        })
    }

    fn start_block(&mut self) -> Result<Block, Error> {
        self.is_last_block = self.bits.flag()?;
        match self.bits.number(2)? {
            0 => {
                self.bits.skip_to_byte()?;
                let length = self.bits.number(16)?;
                let next = (self.bits.peek().reverse_bits() & 0xffff) as usize;
                if *self.has_complements.get_or_insert(next ^ length == 0xffff) {
                    self.bits.number(16)?;
                }
                for _ in 0..length {
                    self.window.push(self.bits.number(8)? as u8);
                }
                Ok(Block::Ended)
            }
            1 => Ok(Block::Fixed),
            2 => Ok(Block::Dynamic(Box::new(read_codes(&mut self.bits)?))),
            _ => Err(invalid()),
        }
    }
}

impl Decoder for Deflate<'_> {
    fn next_piece(&mut self) -> Result<Vec<u8>, Error> {
        self.window
            .drain(..self.window.len().saturating_sub(WINDOW));
        let start = self.window.len();
        while self.window.len() < start + PIECE {
            let codes = match &self.block {
                Block::Ended if self.is_last_block || self.window.len() > start => break,
                Block::Ended => {
                    self.block = self.start_block()?;
                    continue;
                }
                Block::Fixed => &self.fixed,
                Block::Dynamic(codes) => codes,
            };
            match self.bits.symbol(&codes.literals)? {
                literal @ ..256 => self.window.push(literal as u8),
                256 => self.block = Block::Ended,
                symbol @ 257..=285 => {
                    let length = match symbol {
                        285 => 258,
                        _ => 3 + with_extra_bits(&mut self.bits, symbol - 257, 4)?,
                    };
                    let symbol = self.bits.symbol(&codes.distances)?;
                    let distance = 1 + with_extra_bits(&mut self.bits, symbol, 2)?;
                    crate::lz::repeat(&mut self.window, distance, length)?;
                }
                _ => return Err(invalid()),
            }
        }
        Ok(self.window[start..].to_vec())
    }
}

/// Lengths and distances come in groups of symbols, and each group takes one more extra bit.
fn with_extra_bits(bits: &mut Bits<false>, symbol: usize, group: usize) -> Result<usize, Error> {
    match (symbol / group).checked_sub(1) {
        Some(extra) => Ok(((group + symbol % group) << extra) + bits.number(extra as u32)?),
        None => Ok(symbol),
    }
}

fn read_codes(bits: &mut Bits<false>) -> Result<Codes, Error> {
    let literals = 257 + bits.number(5)?;
    let total = literals + 1 + bits.number(5)?;
    let mut length_lengths = [0; 19];
    for &symbol in &LENGTH_ORDER[..4 + bits.number(4)?] {
        length_lengths[symbol] = bits.number(3)? as u8;
    }
    let length_code = Code::new(&length_lengths)?;
    let mut lengths = Vec::with_capacity(total);
    while lengths.len() < total {
        let (length, times) = match bits.symbol(&length_code)? {
            16 => (*lengths.last().ok_or_else(invalid)?, 3 + bits.number(2)?),
            17 => (0, 3 + bits.number(3)?),
            18 => (0, 11 + bits.number(7)?),
            length => (length as u8, 1),
        };
        lengths.resize(lengths.len() + times, length);
    }
    Ok(Codes {
        literals: Code::new(&lengths[..literals])?,
        distances: Code::new(&lengths[literals..total])?,
    })
}

fn invalid() -> Error {
    Error::damaged("invalid Deflate data")
}
