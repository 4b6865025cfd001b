//! Machine code, by a linear sweep: its opcodes, and what its instructions refer to.

mod addresses;
mod arm;
mod mips;
mod x86;

use crate::limits::MAX_CODE_BYTES;
use crate::view::tokens::TokenWriter;

/// An instruction set that is decoded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Processor {
    X86,
    X64,
    Arm,
    Thumb,
    Arm64,
    Mips { is_big_endian: bool },
}

/// What an instruction refers to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reference {
    Address(u64),
    /// A constant, which may be the length of what a nearby address points to.
    Number(u64),
    Call(u64),
}

impl Processor {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::X86 => "x86",
            Self::X64 => "x64",
            Self::Arm | Self::Thumb => "arm",
            Self::Arm64 => "arm64",
            Self::Mips { .. } => "mips",
        }
    }

    /// Disassembles each stretch in turn. They may overlap, so `file_len` bounds the work too.
    pub(super) fn add_opcodes<'a>(
        self,
        stretches: impl Iterator<Item = &'a [u8]>,
        file_len: usize,
        writer: &mut TokenWriter,
    ) {
        let bounded = super::within(stretches, file_len.min(MAX_CODE_BYTES));
        match self {
            Self::X86 => x86::add_opcodes(32, bounded, writer),
            Self::X64 => x86::add_opcodes(64, bounded, writer),
            Self::Arm | Self::Thumb => arm::add_opcodes_32(self == Self::Thumb, bounded, writer),
            Self::Arm64 => arm::add_opcodes_64(bounded, writer),
            Self::Mips { is_big_endian } => mips::add_opcodes(is_big_endian, bounded, writer),
        }
    }

    /// What a function at `address` refers to, in order.
    pub(super) fn references(self, code: &[u8], address: u64) -> Vec<Reference> {
        match self {
            Self::X86 => x86::references(32, code, address),
            Self::X64 => x86::references(64, code, address),
            Self::Arm => arm::references_32(code, address),
            Self::Thumb => Vec::new(),
            Self::Arm64 => arm::references_64(code, address),
            Self::Mips { is_big_endian } => mips::references(is_big_endian, code, address),
        }
    }
}

/// The four-byte instructions of some code, each with its address.
fn words(code: &[u8], address: u64, is_big_endian: bool) -> impl Iterator<Item = (u64, u32)> {
    let decode = match is_big_endian {
        true => u32::from_be_bytes,
        false => u32::from_le_bytes,
    };
    let numbered = (0..).step_by(4).zip(code.as_chunks().0);
    numbered.map(move |(offset, &word)| (address.wrapping_add(offset), decode(word)))
}
