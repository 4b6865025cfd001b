//! The bytes of machine code that hold addresses.

use std::ops::Range;

use iced_x86::{Decoder, DecoderOptions, Instruction, Register};

use super::{Processor, words};

/// Smaller numbers are constants, also in an image that starts at address 0.
const LOWEST_ADDRESS: u64 = 1 << 16;
/// From a register, a field or a local variable is nearer than this. Other data is farther.
const NEAREST_DATA: u32 = 1 << 12;

type Found<'f> = &'f mut dyn FnMut(Range<usize>);

impl Processor {
    /// Hands on where in `code` each address lies. `span` has the addresses of the whole image.
    pub(in crate::format::executable) fn find_addresses(
        self,
        code: &[u8],
        span: &Range<u64>,
        found: Found<'_>,
    ) {
        let span = &(span.start.max(LOWEST_ADDRESS)..span.end);
        match self {
            Self::X86 => x86(32, code, span, found),
            Self::X64 => x86(64, code, span, found),
            Self::Thumb => thumb(code, found),
            Self::Arm => in_words(code, false, |word| arm(word, span), found),
            Self::Arm64 => in_words(code, false, arm64(), found),
            Self::Mips { is_big_endian } => in_words(code, is_big_endian, mips(), found),
        }
    }
}

fn x86(bits: u32, code: &[u8], span: &Range<u64>, found: Found<'_>) {
    let mut decoder = Decoder::new(bits, code, DecoderOptions::NONE);
    let mut instruction = Instruction::default();
    while decoder.can_decode() {
        let start = decoder.position();
        decoder.decode_out(&mut instruction);
        if instruction.is_invalid() {
            _ = decoder.set_position(start + 1);
            continue;
        }
        if instruction.len() < 5 {
            continue;
        }
        let offsets = decoder.get_constant_offsets(&instruction);
        let mut operand = |offset, size| found(start + offset..start + offset + size);
        let is_far = || match instruction.memory_base() {
            Register::RIP => true,
            Register::ESP | Register::RSP => false,
            _ => (instruction.memory_displacement32() as i32).unsigned_abs() >= NEAREST_DATA,
        };
        if offsets.displacement_size() >= 4 && is_far() {
            operand(offsets.displacement_offset(), offsets.displacement_size());
        }
        let is_address = |index| match instruction.try_immediate(index) {
            Ok(number) => span.contains(&number),
            Err(_) => instruction.near_branch_target() != 0,
        };
        if offsets.immediate_size() >= 4 && (0..instruction.op_count()).any(is_address) {
            operand(offsets.immediate_offset(), offsets.immediate_size());
        }
    }
}

/// `address_bytes` says which bytes of an instruction hold an address, counted from its lowest.
fn in_words(
    code: &[u8],
    is_big_endian: bool,
    mut address_bytes: impl FnMut(u32) -> Option<Range<usize>>,
    found: Found<'_>,
) {
    for (at, word) in words(code, 0, is_big_endian) {
        if let Some(Range { start, end }) = address_bytes(word) {
            let at = at as usize;
            found(match is_big_endian {
                true => at + 4 - end..at + 4 - start,
                false => at + start..at + end,
            });
        }
    }
}

/// BL, and the addresses in a literal pool.
fn arm(word: u32, span: &Range<u64>) -> Option<Range<usize>> {
    let call = (word >> 24 == 0xeb).then_some(0..3);
    call.or_else(|| span.contains(&word.into()).then_some(0..4))
}

/// BL and BLX, which have two halves.
fn thumb(code: &[u8], found: Found<'_>) {
    let mut at = 0;
    while let Some(&[_, first, _, second]) = code.get(at..at + 4) {
        if first >> 3 == 0x1e && second >> 6 == 3 {
            found(at..at + 4);
        }
        at += if first < 0xe8 { 2 } else { 4 };
    }
}

/// BL, ADRP, and the first addition, load or store that completes the address from an ADRP.
fn arm64() -> impl FnMut(u32) -> Option<Range<usize>> {
    let mut has_page = [false; 32];
    move |word| {
        let has_offset = word >> 22 == 0x244 || word & 0x3b00_0000 == 0x3900_0000;
        if word & 0x9f00_0000 == 0x9000_0000 {
            has_page[word as usize & 31] = true;
            Some(0..4)
        } else if has_offset && std::mem::take(&mut has_page[word as usize >> 5 & 31]) {
            Some(1..3)
        } else {
            (word >> 26 == 0x25).then_some(0..4)
        }
    }
}

/// JAL and BAL, an upper half from LUI or from the global pointer, and the lower half that follows.
fn mips() -> impl FnMut(u32) -> Option<Range<usize>> {
    const GLOBAL_POINTER: usize = 28;
    let mut has_upper = [false; 32];
    move |word| {
        let (source, target) = (word as usize >> 21 & 31, word as usize >> 16 & 31);
        match word >> 26 {
            // JAL
            3 => Some(0..3),
            // BAL
            1 if target == 17 => Some(0..2),
            // LUI
            15 => {
                has_upper[target] = true;
                Some(0..2)
            }
            // ADDIU, loads and stores
            9 | 32.. => {
                let is_lower = std::mem::take(&mut has_upper[source]);
                has_upper[target] = source == GLOBAL_POINTER;
                (is_lower || source == GLOBAL_POINTER).then_some(0..2)
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each case is machine code, with the bytes of addresses in brackets.
    #[test]
    fn addresses_are_found_and_constants_are_not() {
        let mips = |is_big_endian| Processor::Mips { is_big_endian };
        let cases = [
            // push 0x403000; push 0x1234; call; mov eax, [0x404000]; mov eax, [esi + 0x200]
            (
                Processor::X86,
                "68[00304000]6834120000e8[10000000]a1[00404000]8b8600020000",
            ),
            // lea rdi, [rip + 0x20]; sub rsp, 0x2000; je far; je near
            (
                Processor::X64,
                "488d3d[20000000]4881ec002000000f84[00010000]7402",
            ),
            // bl; mov r0, #1; a literal pool
            (Processor::Arm, "[100000]eb0100a0e3[00304000]"),
            // movs r0, #1; bl; bx lr
            (Processor::Thumb, "0120[00f010f8]7047"),
            // adrp x0; add x0, x0, #0x10; add x1, x1, #1; bl
            (Processor::Arm64, "[00000090]00[4000]9121040091[10000094]"),
            // lui a0, 0x40; addiu a0, a0, 0x3000; addiu sp, sp, -32; lw t9, -32700(gp)
            (mips(true), "3c04[0040]2484[3000]27bdffe08f99[8044]"),
            (mips(false), "[4000]043c[0030]8424e0ffbd27[4480]998f"),
        ];
        for (processor, marked) in cases {
            let mut text = marked.replace(['[', ']'], "");
            let byte = |at: usize| u8::from_str_radix(&text[2 * at..][..2], 16).unwrap();
            let (code, mut found) = (Vec::from_iter((0..text.len() / 2).map(byte)), Vec::new());
            processor.find_addresses(&code, &(0x40_0000..0x41_0000), &mut |it| found.push(it));
            for range in found.into_iter().rev() {
                text.insert(2 * range.end, ']');
                text.insert(2 * range.start, '[');
            }
            assert_eq!(text, marked, "{processor:?}");
        }
    }
}
