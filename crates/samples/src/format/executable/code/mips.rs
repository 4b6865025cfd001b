//! MIPS code, by the encoding tables of MIPS64 before release 6. An opcode starts with `mips.`.

use super::{Reference, words};
use crate::Tokens;
use crate::view::tokens::TokenWriter;

/// By the major opcode. A dash has no instruction, or leads to one of the tables below.
const MAJOR: &str = "\
    - - j jal beq bne blez bgtz addi addiu slti sltiu andi ori xori lui \
    cop0 cop1 cop2 cop1x beql bnel blezl bgtzl daddi daddiu ldl ldr - jalx - special3 \
    lb lh lwl lw lbu lhu lwr lwu sb sh swl sw sdl sdr swr cache \
    ll lwc1 lwc2 pref lld ldc1 ldc2 ld sc swc1 swc2 - scd sdc1 sdc2 sd";
/// Under major opcode 0, by the function field.
const SPECIAL: &str = "\
    sll movci srl sra sllv - srlv srav jr jalr movz movn syscall break - sync \
    mfhi mthi mflo mtlo dsllv - dsrlv dsrav mult multu div divu dmult dmultu ddiv ddivu \
    add addu sub subu and or xor nor - - slt sltu dadd daddu dsub dsubu \
    tge tgeu tlt tltu teq - tne - dsll - dsrl dsra dsll32 - dsrl32 dsra32";
/// Under major opcode 1, by the `rt` field.
const REGIMM: &str =
    "bltz bgez bltzl bgezl - - - - tgei tgeiu tlti tltiu teqi - tnei - bltzal bgezal";
/// Under major opcode 28, by the function field.
const SPECIAL2: &str = "madd maddu mul - msub msubu";

/// A `nop` is left out, since it is padding or fills a delay slot.
pub(super) fn add_opcodes<'a>(
    is_big_endian: bool,
    stretches: impl Iterator<Item = &'a [u8]>,
    writer: &mut TokenWriter,
) {
    let mut ids = [[None; 64]; 4];
    for code in stretches {
        for (_, word) in words(code, 0, is_big_endian).filter(|&(_, word)| word != 0) {
            let (table, index) = match word >> 26 {
                0 => (1, word & 63),
                1 => (2, word >> 16 & 31),
                28 => (3, word & 63),
                major => (0, major),
            };
            let id = *ids[table][index as usize].get_or_insert_with(|| {
                let mut names = [MAJOR, SPECIAL, REGIMM, SPECIAL2][table].split(' ');
                let name = names.nth(index as usize).filter(|&name| name != "-");
                name.map_or(Tokens::BREAK, |it| {
                    writer.id(format!("mips.{it}").as_bytes())
                })
            });
            if id != Tokens::BREAK {
                writer.push_id(id);
            }
        }
        writer.push_break();
    }
}

/// An address is an upper half, from LUI, and the lower half that the next instruction adds.
pub(super) fn references(is_big_endian: bool, code: &[u8], address: u64) -> Vec<Reference> {
    const JAL: u32 = 3;
    const ADDIU: u32 = 9;
    const LUI: u32 = 15;
    const LW: u32 = 35;
    let mut last_upper = None;
    let reference = |(at, word): (u64, u32)| {
        let (source, lower) = (word >> 21 & 31, word as i16);
        match (word >> 26, last_upper.take()) {
            (JAL, _) => Some(Reference::Call(at >> 28 << 28 | u64::from(word << 6 >> 4))),
            (LUI, _) => last_upper.replace(word << 16).and(None),
            (ADDIU, _) if source == 0 => Some(Reference::Number(lower as u64)),
            (ADDIU | LW, Some(upper)) => Some(Reference::Address(
                upper.wrapping_add_signed(lower.into()).into(),
            )),
            _ => None,
        }
    };
    let words = words(code, address, is_big_endian);
    words.filter_map(reference).collect()
}
