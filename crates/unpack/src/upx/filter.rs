//! Filters make the targets of branches absolute, so that code compresses better. This undoes them.

use std::ops::RangeInclusive;

use crate::Error;

pub(super) const CALL: u8 = 0xe8;
pub(super) const JUMP: u8 = 0xe9;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Filter {
    None,
    X86(X86),
    Arm { big_endian: bool },
    Arm64,
    PowerPc { marker: u8 },
}

/// Which x86 branches were converted, and how.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct X86 {
    pub opcodes: RangeInclusive<u8>,
    /// Whether the two-byte conditional jumps were converted too.
    pub conditional: bool,
    pub big_endian: bool,
    /// The high byte of each converted target, where only some were converted.
    pub marker: Option<u8>,
}

impl Filter {
    pub fn from_id(id: u8, marker: u8) -> Result<Self, Error> {
        Ok(match id {
            0 => Self::None,
            0x11..=0x16 | 0x24..=0x26 | 0x36 | 0x46 | 0x49 => Self::X86(X86 {
                opcodes: match id & 15 {
                    1 | 4 => CALL..=CALL,
                    2 | 5 => JUMP..=JUMP,
                    _ => CALL..=JUMP,
                },
                conditional: id == 0x49,
                big_endian: id >= 0x14,
                marker: (id >= 0x24).then_some(marker),
            }),
            0x50 => Self::Arm { big_endian: false },
            0x51 => Self::Arm { big_endian: true },
            0x52 => Self::Arm64,
            0xd0 => Self::PowerPc { marker },
            _ => return Err(Error::Unsupported(format!("UPX's filter {id:#04x}"))),
        })
    }

    /// `origin` is the address that the filter took the first byte of `code` to have.
    pub fn undo(&self, code: &mut [u8], origin: u32) {
        match *self {
            Self::None => {}
            Self::X86(ref filter) => filter.undo(code, origin),
            Self::Arm { big_endian } => convert_words(code, origin, big_endian, |word, at| {
                (word >> 24 & 15 == 0b1011).then(|| subtract(word, at / 4, 0x00ff_ffff))
            }),
            Self::Arm64 => convert_words(code, origin, false, |word, at| {
                (word >> 26 & 31 == 0b00101).then(|| subtract(word, at / 4, 0x03ff_ffff))
            }),
            Self::PowerPc { marker } => {
                // The marker takes four bits of the target, which leaves a reach of 4 MiB.
                let reach = code.len().min(4 << 20);
                convert_words(&mut code[..reach], origin, true, |word, at| {
                    (word >> 26 == 18 && word >> 22 & 15 == u32::from(marker))
                        .then(|| subtract(word & !(15 << 22), at, 0x03ff_fffc))
                });
            }
        }
    }
}

impl X86 {
    fn undo(&self, code: &mut [u8], origin: u32) {
        // The byte before `resumed` is part of a target, and so no prefix of a conditional jump.
        let (mut at, mut resumed) = (0, 0);
        while at + 5 < code.len() {
            let (opcode, operand) = (code[at], at + 1);
            let converted = self.marker.is_none_or(|marker| code[operand] == marker)
                && (self.opcodes.contains(&opcode)
                    || self.conditional
                        && opcode & 0xf0 == 0x80
                        && at != resumed
                        && code[at - 1] == 0x0f);
            at = operand;
            if converted && let Some(field) = code[operand..].first_chunk_mut() {
                let target = read(*field, self.big_endian);
                let target = target ^ u32::from(self.marker.unwrap_or(0)) << 24;
                let address = origin.wrapping_add(operand as u32);
                *field = target.wrapping_sub(address).to_le_bytes();
                at += 4;
                resumed = at;
            }
        }
    }
}

fn read(field: [u8; 4], big_endian: bool) -> u32 {
    match big_endian {
        true => u32::from_be_bytes(field),
        false => u32::from_le_bytes(field),
    }
}

/// Subtracts from the bits of `word` that are in `mask`.
fn subtract(word: u32, amount: u32, mask: u32) -> u32 {
    word & !mask | word.wrapping_sub(amount) & mask
}

/// Replaces each instruction for which `convert`, given it and its address, returns another.
fn convert_words(
    code: &mut [u8],
    origin: u32,
    big_endian: bool,
    convert: impl Fn(u32, u32) -> Option<u32>,
) {
    for (index, field) in code.as_chunks_mut().0.iter_mut().enumerate() {
        let address = origin.wrapping_add(index as u32 * 4);
        match convert(read(*field, big_endian), address) {
            Some(word) if big_endian => *field = word.to_be_bytes(),
            Some(word) => *field = word.to_le_bytes(),
            None => {}
        }
    }
}
