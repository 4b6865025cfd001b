//! Arm code of 32 and 64 bits. An opcode starts with `arm.` or `arm64.`, and has no condition.

use std::fmt::Debug;
use std::mem::{Discriminant, discriminant};

use foldhash::HashMap;
use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::{armv7, armv8::a64};

use super::{Reference, words};
use crate::view::tokens::TokenWriter;

pub(super) fn add_opcodes_32<'a>(
    is_thumb: bool,
    stretches: impl Iterator<Item = &'a [u8]>,
    writer: &mut TokenWriter,
) {
    let decoder = armv7::InstDecoder::default().with_thumb_mode(is_thumb);
    // A Thumb instruction has two halves if the top five bits of its first are 11101 or more.
    let length = |code: &[u8]| if is_thumb && code[1] < 0xe8 { 2 } else { 4 };
    let decode = |bytes: &[u8]| Some(decoder.decode(&mut U8Reader::new(bytes)).ok()?.opcode);
    sweep("arm", stretches, length, decode, writer);
}

pub(super) fn add_opcodes_64<'a>(
    stretches: impl Iterator<Item = &'a [u8]>,
    writer: &mut TokenWriter,
) {
    let decoder = a64::InstDecoder::default();
    let decode = |bytes: &[u8]| Some(decoder.decode(&mut U8Reader::new(bytes)).ok()?.opcode);
    sweep("arm64", stretches, |_| 4, decode, writer);
}

/// `length` is given at least two bytes. Zeros are padding.
fn sweep<'a, Opcode: Debug>(
    prefix: &str,
    stretches: impl Iterator<Item = &'a [u8]>,
    length: impl Fn(&[u8]) -> usize,
    decode: impl Fn(&[u8]) -> Option<Opcode>,
    writer: &mut TokenWriter,
) {
    let mut ids = HashMap::<Discriminant<Opcode>, u16>::default();
    for mut code in stretches {
        while let [_, _, ..] = code
            && let Some((bytes, rest)) = code.split_at_checked(length(code))
        {
            code = rest;
            let is_padding = bytes.iter().all(|&byte| byte == 0);
            if let Some(opcode) = (!is_padding).then(|| decode(bytes)).flatten() {
                let id = *ids.entry(discriminant(&opcode)).or_insert_with(|| {
                    let name = format!("{prefix}.{opcode:?}").to_ascii_lowercase();
                    writer.id(name.split('(').next().unwrap_or_default().as_bytes())
                });
                writer.push_id(id);
            }
        }
        writer.push_break();
    }
}

/// An address is loaded from a literal pool, which follows the function's code.
pub(super) fn references_32(code: &[u8], address: u64) -> Vec<Reference> {
    let reference = |(at, word): (u64, u32)| {
        if word & 0x0fff_0000 == 0x059f_0000 {
            // LDR Rt, [PC, #imm12]
            let literal = at.wrapping_sub(address) as usize + 8 + (word & 0xfff) as usize;
            let literal = u32::from_le_bytes(*code.get(literal..)?.first_chunk()?);
            Some(Reference::Address(literal.into()))
        } else if word & 0x0fff_0000 == 0x03a0_0000 {
            // MOV Rd, #imm8, rotated
            let number = (word & 0xff).rotate_right(word >> 7 & 0x1e);
            Some(Reference::Number(number.into()))
        } else if word & 0x0ff0_0000 == 0x0300_0000 {
            // MOVW Rd, #imm16
            Some(Reference::Number(
                (word >> 4 & 0xf000 | word & 0xfff).into(),
            ))
        } else {
            // BL
            let step = 8 + signed(word, 24) * 4;
            (word >> 24 == 0xeb).then(|| Reference::Call(at.wrapping_add_signed(step)))
        }
    };
    words(code, address, false).filter_map(reference).collect()
}

/// An address is a page, from ADRP, and the offset that the next instruction adds to it.
pub(super) fn references_64(code: &[u8], address: u64) -> Vec<Reference> {
    let mut last_page = None;
    let reference = |(at, word): (u64, u32)| {
        let (page, offset) = (last_page.take(), u64::from(word >> 10 & 0xfff));
        let within = |offset| Some(Reference::Address(u64::wrapping_add(page?, offset)));
        if word & 0x9f00_0000 == 0x9000_0000 {
            // ADRP
            let pages = signed(word >> 5, 19) << 2 | i64::from(word >> 29 & 3);
            last_page = Some((at & !0xfff).wrapping_add_signed(pages << 12));
            None
        } else if word >> 22 == 0x244 {
            // ADD Xd, Xn, #imm12
            within(offset)
        } else if word >> 22 == 0x3e5 {
            // LDR Xt, [Xn, #imm12 * 8]
            within(offset * 8)
        } else if word & 0x7fe0_0000 == 0x5280_0000 {
            // MOVZ Rd, #imm16
            Some(Reference::Number((word >> 5 & 0xffff).into()))
        } else if word & 0xffc0_03e0 == 0xb240_03e0 {
            // ORR Xd, XZR, #mask, which is a rotated run of ones
            let ones = u64::MAX >> (63 - (word >> 10 & 63));
            Some(Reference::Number(ones.rotate_right(word >> 16 & 63)))
        } else {
            // BL
            let step = signed(word, 26) * 4;
            (word >> 26 == 0x25).then(|| Reference::Call(at.wrapping_add_signed(step)))
        }
    };
    words(code, address, false).filter_map(reference).collect()
}

/// The lowest bits of a word, as a signed number.
fn signed(word: u32, bits: u32) -> i64 {
    ((word << (32 - bits)) as i32 >> (32 - bits)).into()
}
