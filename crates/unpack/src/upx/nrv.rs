//! NRV2B, NRV2D and NRV2E: LZ77 in which control bits are interleaved with whole bytes.

/// The variants differ in how a match's distance and length are coded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Variant {
    B,
    D,
    E,
}

/// The coded distance that ends a stream.
const END: u64 = 0xffff_ffff;
/// Matches up to this length are copied as one vector.
const SHORT_MATCH: usize = 16;

struct Input<'a> {
    bytes: &'a [u8],
    /// The unread control bits, highest first, followed by a one and then zeros.
    bits: u64,
    /// How many bytes of control bits are loaded at a time: 1, 2 or 4.
    word: usize,
}

impl Input<'_> {
    const EMPTY: u64 = 1 << 63;

    #[inline(always)]
    fn byte(&mut self) -> Option<u8> {
        self.bytes.split_off_first().copied()
    }

    #[inline(always)]
    fn bit(&mut self) -> Option<u64> {
        if self.bits == Self::EMPTY {
            let (word, rest) = self.bytes.split_at_checked(self.word)?;
            self.bytes = rest;
            self.bits = match *word {
                [a, b, c, d] => u64::from(u32::from_le_bytes([a, b, c, d])) << 32 | 1 << 31,
                [a, b] => u64::from(u16::from_le_bytes([a, b])) << 48 | 1 << 47,
                _ => u64::from(*word.first()?) << 56 | 1 << 55,
            };
        }
        let bit = self.bits >> 63;
        self.bits <<= 1;
        Some(bit)
    }

    /// A number of at least 2, with a stop bit after each digit or, if `paired`, each two digits.
    #[inline(always)]
    fn number(&mut self, paired: bool) -> Option<u64> {
        let mut value = 1;
        while value <= END {
            value = value * 2 + self.bit()?;
            if self.bit()? == 1 {
                return Some(value);
            }
            if paired {
                value = (value - 1) * 2 + self.bit()?;
            }
        }
        None
    }
}

/// Decompresses one stream into the start of `output`, and returns its length.
pub(super) fn decompress(
    variant: Variant,
    word: usize,
    bytes: &[u8],
    output: &mut [u8],
) -> Option<usize> {
    let bits = Input::EMPTY;
    let input = Input { bytes, bits, word };
    // Each arm is compiled with its variant as a constant.
    match variant {
        Variant::B => decode(Variant::B, input, output),
        Variant::D => decode(Variant::D, input, output),
        Variant::E => decode(Variant::E, input, output),
    }
}

#[inline(always)]
fn decode(variant: Variant, mut input: Input, output: &mut [u8]) -> Option<usize> {
    let (mut written, mut distance) = (0, 1);
    loop {
        while input.bit()? == 1 {
            *output.get_mut(written)? = input.byte()?;
            written += 1;
        }
        // The first bit of the length. 2 in place of a distance repeats the last one.
        let first = match input.number(variant != Variant::B)? {
            2 => input.bit()?,
            high => match (high - 3) << 8 | u64::from(input.byte()?) {
                END => return Some(written),
                coded if variant == Variant::B => {
                    distance = coded + 1;
                    input.bit()?
                }
                coded => {
                    distance = (coded >> 1) + 1;
                    !coded & 1
                }
            },
        };
        let length = match (variant, first, input.bit()?) {
            (Variant::E, 1, second) => 2 + second,
            (Variant::E, _, 1) => 4 + input.bit()?,
            (Variant::E, ..) => 4 + input.number(false)?,
            (_, 0, 0) => 3 + input.number(false)?,
            (_, _, second) => 1 + first * 2 + second,
        };
        let far = if variant == Variant::B { 0xd00 } else { 0x500 };
        let length = usize::try_from(length + u64::from(distance > far)).ok()?;
        repeat(output, written, usize::try_from(distance).ok()?, length)?;
        written += length;
    }
}

/// Copies a match to `at`. Bytes of `output` after the match may be overwritten.
#[inline(always)]
fn repeat(output: &mut [u8], at: usize, distance: usize, length: usize) -> Option<()> {
    let from = at.checked_sub(distance)?;
    let room = output.len() - at;
    if length <= SHORT_MATCH.min(distance) && room >= SHORT_MATCH {
        output.copy_within(from..from + SHORT_MATCH, at);
        return Some(());
    }
    room.checked_sub(length)?;
    // A match that overlaps its source is periodic, so each round can copy twice as much.
    let mut done = 0;
    while done < length {
        let step = (distance + done).min(length - done);
        output.copy_within(from..from + step, at + done);
        done += step;
    }
    Some(())
}
