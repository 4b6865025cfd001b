//! `.bytes` listings: on each line an address, then hex pairs or `??`.

use std::io::Read;

use super::ReaderError;
use super::text::{self, first_line, hex_number};
use crate::Piece;

/// The length of a usual line without its end: 8 digits, and 16 pairs that each follow a space.
const USUAL_LINE_BYTES: usize = 8 + 16 * 3;
const ALL_UNKNOWN: &[u8; 48] = b" ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ??";
const NOT_HEX: u16 = 0x100;

/// The byte that two characters spell, or `NOT_HEX`. Only 22 of its cache lines are ever hot.
static PAIRS: [u16; 1 << 16] = {
    let digits = b"0123456789ABCDEFabcdef";
    let mut table = [NOT_HEX; 1 << 16];
    let mut index = 0;
    while index < 22 * 22 {
        let (high, low) = (index / 22, index % 22);
        let value = (high - high / 16 * 6) * 16 + (low - low / 16 * 6);
        table[u16::from_le_bytes([digits[high], digits[low]]) as usize] = value as u16;
        index += 1;
    }
    table
};

/// Whether `head` starts with a line exactly as BIG 2015 has them.
pub(crate) fn starts(head: &[u8]) -> bool {
    let line = first_line(head).0;
    line.try_into()
        .is_ok_and(|line| decode_usual(line).is_some())
}

/// Streams the bytes to `sink`, and says how many were unknown.
pub(crate) fn read(
    reader: &mut dyn Read,
    sink: &mut dyn FnMut(Piece<'_>),
) -> Result<u64, ReaderError> {
    let mut decoder = Decoder {
        sink,
        run: Vec::new(),
        next: 0,
        unknown: 0,
        line: 0,
    };
    text::for_each_block(reader, text::is_line_end, &mut |block| decoder.block(block))?;
    Ok(decoder.unknown)
}

struct Decoder<'a> {
    sink: &'a mut dyn FnMut(Piece<'_>),
    /// Bytes not yet handed on.
    run: Vec<u8>,
    /// The address that would continue the run.
    next: u64,
    unknown: u64,
    line: u64,
}

impl Decoder<'_> {
    fn block(&mut self, mut block: &[u8]) -> Result<(), ReaderError> {
        self.run.reserve(block.len() / 3);
        while !block.is_empty() {
            self.line += 1;
            if let Some(rest) = self.usual_line(block) {
                block = rest;
                continue;
            }
            let (line, rest) = first_line(block);
            self.any_line(line)
                .map_err(|cause| format!("line {} {cause}", self.line))?;
            block = rest;
        }
        self.flush();
        Ok(())
    }

    /// Takes the first line if it is wholly known or wholly unknown and has the usual layout.
    #[inline(always)]
    fn usual_line<'a>(&mut self, block: &'a [u8]) -> Option<&'a [u8]> {
        let (line, [b'\r', b'\n', rest @ ..] | [b'\n', rest @ ..]) = block.split_first_chunk()?
        else {
            return None;
        };
        if let Some((address, bytes)) = decode_usual(line) {
            self.append(address, &bytes);
        } else if line.ends_with(ALL_UNKNOWN) && hex_number(&line[..8]).is_some() {
            self.unknown += 16;
        } else {
            return None;
        }
        Some(rest)
    }

    fn any_line(&mut self, line: &[u8]) -> Result<(), &'static str> {
        let mut words = line
            .split(u8::is_ascii_whitespace)
            .filter(|word| !word.is_empty());
        let Some(first) = words.next() else {
            return Ok(());
        };
        let address = hex_number(first).filter(|_| first.len() >= 8);
        let mut address = address.ok_or("does not start with an address of 8 hex digits")?;
        for word in words {
            match (word, hex_number(word)) {
                (b"??", _) => self.unknown += 1,
                ([_, _], Some(byte)) => self.append(address, &[byte as u8]),
                _ => return Err("has something other than pairs of hex digits and ??"),
            }
            address = address.wrapping_add(1);
        }
        Ok(())
    }

    #[inline(always)]
    fn append(&mut self, address: u64, bytes: &[u8]) {
        if address != self.next {
            self.flush();
            (self.sink)(Piece::Gap { resume: address });
        }
        self.run.extend_from_slice(bytes);
        self.next = address.wrapping_add(bytes.len() as u64);
    }

    fn flush(&mut self) {
        if !self.run.is_empty() {
            (self.sink)(Piece::Bytes(&self.run));
            self.run.clear();
        }
    }
}

/// Decodes without a branch, and checks all characters at the end.
#[inline(always)]
fn decode_usual(line: &[u8; USUAL_LINE_BYTES]) -> Option<(u64, [u8; 16])> {
    let mut faults = 0;
    let mut pair = |at: usize| {
        let value = PAIRS[usize::from(u16::from_le_bytes([line[at], line[at + 1]]))];
        faults |= value;
        value as u8
    };
    let address = u32::from_be_bytes([pair(0), pair(2), pair(4), pair(6)]);
    let bytes = std::array::from_fn(|index| pair(9 + 3 * index));
    let strays = (0..16).fold(0, |strays, index| strays | (line[8 + 3 * index] ^ b' '));
    (faults < NOT_HEX && strays == 0).then_some((address.into(), bytes))
}
