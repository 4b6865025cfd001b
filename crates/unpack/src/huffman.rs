//! Streams of bits, and the canonical Huffman codes in them.

use crate::Error;
use crate::fields::cut_short;

/// The longest code of bzip2. Deflate's are shorter.
const MAX_CODE_BITS: usize = 20;

/// Reads each byte from its highest bit down, or from its lowest bit up.
pub(crate) struct Bits<'a, const HIGH_FIRST: bool> {
    rest: &'a [u8],
    /// The next bit is the highest.
    buffer: u64,
    count: u32,
}

impl<'a, const HIGH_FIRST: bool> Bits<'a, HIGH_FIRST> {
    pub(crate) fn new(rest: &'a [u8]) -> Self {
        Self {
            rest,
            buffer: 0,
            count: 0,
        }
    }

    /// The next 32 bits, with zeros past the end.
    pub(crate) fn peek(&mut self) -> u32 {
        while self.count < 32
            && let Some(&byte) = self.rest.split_off_first()
        {
            let byte = if HIGH_FIRST {
                byte
            } else {
                byte.reverse_bits()
            };
            self.buffer |= u64::from(byte) << (56 - self.count);
            self.count += 8;
        }
        (self.buffer >> 32) as u32
    }

    fn skip(&mut self, width: u32) -> Result<(), Error> {
        self.count = self.count.checked_sub(width).ok_or_else(cut_short)?;
        self.buffer <<= width;
        Ok(())
    }

    /// A number of up to 32 bits.
    pub(crate) fn number(&mut self, width: u32) -> Result<usize, Error> {
        let next = self.peek();
        self.skip(width)?;
        Ok(match HIGH_FIRST {
            true => u64::from(next) >> (32 - width),
            false => u64::from(next.reverse_bits()) & ((1 << width) - 1),
        } as usize)
    }

    pub(crate) fn flag(&mut self) -> Result<bool, Error> {
        Ok(self.number(1)? == 1)
    }

    pub(crate) fn skip_to_byte(&mut self) -> Result<(), Error> {
        self.skip(self.count % 8)
    }

    pub(crate) fn symbol(&mut self, code: &Code) -> Result<usize, Error> {
        let next = u64::from(self.peek());
        let (mut start, mut index) = (0, 0);
        for (width, &count) in (1..).zip(&code.counts) {
            let end = start + (count << (32 - width));
            if next < end {
                self.skip(width)?;
                let rank = (next - start) >> (32 - width);
                return Ok(code.symbols[(index + rank) as usize].into());
            }
            (start, index) = (end, index + count);
        }
        Err(Error::damaged("an unassigned Huffman code"))
    }
}

/// A canonical Huffman code.
pub(crate) struct Code {
    /// How many symbols have a code of one bit, of two bits, and so on.
    counts: [u64; MAX_CODE_BITS],
    /// In the order of their codes.
    symbols: Vec<u16>,
}

impl Code {
    /// From the length of each symbol's code, which is zero for an unused symbol.
    pub(crate) fn new(lengths: &[u8]) -> Result<Self, Error> {
        let mut counts = [0; MAX_CODE_BITS];
        let mut symbols = Vec::new();
        for (symbol, &length) in (0..).zip(lengths).filter(|(_, length)| **length > 0) {
            let count = counts.get_mut(usize::from(length) - 1);
            *count.ok_or_else(|| Error::damaged("a Huffman code is too long"))? += 1;
            symbols.push(symbol);
        }
        symbols.sort_by_key(|&symbol: &u16| lengths[usize::from(symbol)]);
        Ok(Self { counts, symbols })
    }
}
