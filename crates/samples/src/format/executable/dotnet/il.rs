//! The opcodes of .NET methods (ECMA-335, II.25.4 and III). Each starts with `il.`. The short and
//! typed forms of an instruction have one name, since obfuscators and compilers swap them.

use std::sync::LazyLock;

use super::number;
use crate::format::executable::clipped;
use crate::view::tokens::TokenWriter;

const SWITCH: u8 = 0x45;
const TWO_BYTES: u8 = 0xfe;

/// The first opcode of each range, its name, and the length of its operand. An empty name is unused.
#[rustfmt::skip]
const ONE_BYTE: &[(u8, &str, usize)] = &[
    (0x00, "nop", 0), (0x01, "break", 0), (0x02, "ldarg", 0), (0x06, "ldloc", 0), (0x0a, "stloc", 0),
    (0x0e, "ldarg", 1), (0x0f, "ldarga", 1), (0x10, "starg", 1), (0x11, "ldloc", 1),
    (0x12, "ldloca", 1), (0x13, "stloc", 1), (0x14, "ldnull", 0), (0x15, "ldc", 0), (0x1f, "ldc", 1),
    (0x20, "ldc", 4), (0x21, "ldc", 8), (0x22, "ldc", 4), (0x23, "ldc", 8), (0x24, "", 0),
    (0x25, "dup", 0), (0x26, "pop", 0), (0x27, "jmp", 4), (0x28, "call", 4), (0x29, "calli", 4),
    (0x2a, "ret", 0), (0x2b, "br", 1), (0x2c, "brfalse", 1), (0x2d, "brtrue", 1), (0x2e, "beq", 1),
    (0x2f, "bge", 1), (0x30, "bgt", 1), (0x31, "ble", 1), (0x32, "blt", 1), (0x33, "bne", 1),
    (0x34, "bge", 1), (0x35, "bgt", 1), (0x36, "ble", 1), (0x37, "blt", 1), (0x38, "br", 4),
    (0x39, "brfalse", 4), (0x3a, "brtrue", 4), (0x3b, "beq", 4), (0x3c, "bge", 4), (0x3d, "bgt", 4),
    (0x3e, "ble", 4), (0x3f, "blt", 4), (0x40, "bne", 4), (0x41, "bge", 4), (0x42, "bgt", 4),
    (0x43, "ble", 4), (0x44, "blt", 4), (SWITCH, "switch", 4), (0x46, "ldind", 0), (0x51, "stind", 0),
    (0x58, "add", 0), (0x59, "sub", 0), (0x5a, "mul", 0), (0x5b, "div", 0), (0x5d, "rem", 0),
    (0x5f, "and", 0), (0x60, "or", 0), (0x61, "xor", 0), (0x62, "shl", 0), (0x63, "shr", 0),
    (0x65, "neg", 0), (0x66, "not", 0), (0x67, "conv", 0), (0x6f, "callvirt", 4), (0x70, "cpobj", 4),
    (0x71, "ldobj", 4), (0x72, "ldstr", 4), (0x73, "newobj", 4), (0x74, "castclass", 4),
    (0x75, "isinst", 4), (0x76, "conv", 0), (0x77, "", 0), (0x79, "unbox", 4), (0x7a, "throw", 0),
    (0x7b, "ldfld", 4), (0x7c, "ldflda", 4), (0x7d, "stfld", 4), (0x7e, "ldsfld", 4),
    (0x7f, "ldsflda", 4), (0x80, "stsfld", 4), (0x81, "stobj", 4), (0x82, "conv", 0), (0x8c, "box", 4),
    (0x8d, "newarr", 4), (0x8e, "ldlen", 0), (0x8f, "ldelema", 4), (0x90, "ldelem", 0),
    (0x9b, "stelem", 0), (0xa3, "ldelem", 4), (0xa4, "stelem", 4), (0xa5, "unbox", 4), (0xa6, "", 0),
    (0xb3, "conv", 0), (0xbb, "", 0), (0xc2, "refanyval", 4), (0xc3, "ckfinite", 0), (0xc4, "", 0),
    (0xc6, "mkrefany", 4), (0xc7, "", 0), (0xd0, "ldtoken", 4), (0xd1, "conv", 0), (0xd6, "add", 0),
    (0xd8, "mul", 0), (0xda, "sub", 0), (0xdc, "endfinally", 0), (0xdd, "leave", 4),
    (0xde, "leave", 1), (0xdf, "stind", 0), (0xe0, "conv", 0), (0xe1, "", 0),
];

/// The same for the byte after [`TWO_BYTES`].
#[rustfmt::skip]
const SECOND_BYTE: &[(u8, &str, usize)] = &[
    (0x00, "arglist", 0), (0x01, "ceq", 0), (0x02, "cgt", 0), (0x04, "clt", 0), (0x06, "ldftn", 4),
    (0x07, "ldvirtftn", 4), (0x08, "", 0), (0x09, "ldarg", 2), (0x0a, "ldarga", 2), (0x0b, "starg", 2),
    (0x0c, "ldloc", 2), (0x0d, "ldloca", 2), (0x0e, "stloc", 2), (0x0f, "localloc", 0), (0x10, "", 0),
    (0x11, "endfilter", 0), (0x12, "unaligned", 1), (0x13, "volatile", 0), (0x14, "tail", 0),
    (0x15, "initobj", 4), (0x16, "constrained", 4), (0x17, "cpblk", 0), (0x18, "initblk", 0),
    (0x19, "no", 1), (0x1a, "rethrow", 0), (0x1b, "", 0), (0x1c, "sizeof", 4), (0x1d, "refanytype", 0),
    (0x1e, "readonly", 0), (0x1f, "", 0),
];

/// The instructions of the method that starts with `method`, which has a tiny or a fat header.
pub(super) fn body(method: &[u8]) -> Option<&[u8]> {
    let first = u64::from(*method.first()?);
    match first & 3 {
        2 => Some(clipped(method, 1, first >> 2)),
        3 => Some(clipped(
            method,
            (number(method, 1, 1)? >> 4) * 4,
            number(method, 4, 4)?,
        )),
        _ => None,
    }
}

struct Instruction<'a> {
    /// Its last byte, plus 256 if it has two.
    opcode: usize,
    name: &'static str,
    operand: &'a [u8],
}

/// The name and the operand's length for each [`Instruction::opcode`].
static OPCODES: LazyLock<[(&str, usize); 512]> = LazyLock::new(|| {
    std::array::from_fn(|opcode| {
        let ranges = [ONE_BYTE, SECOND_BYTE][opcode / 256];
        let (_, name, operand) = ranges[ranges.partition_point(|it| it.0 <= opcode as u8) - 1];
        (name, operand)
    })
});

/// A body ends at its first unused opcode, as an encrypted one soon does.
fn instructions(mut code: &[u8]) -> impl Iterator<Item = Instruction<'_>> {
    let opcodes = &*OPCODES;
    std::iter::from_fn(move || {
        let (opcode, rest) = match code {
            [TWO_BYTES, opcode, rest @ ..] => (256 + usize::from(*opcode), rest),
            [opcode, rest @ ..] => (usize::from(*opcode), rest),
            [] => return None,
        };
        let (name, length) = opcodes[opcode];
        let targets = (opcode == usize::from(SWITCH)).then(|| number(rest, 0, 4));
        let operand = clipped(rest, 0, length as u64 + 4 * targets.flatten().unwrap_or(0));
        code = &rest[operand.len()..];
        (!name.is_empty()).then_some(Instruction {
            opcode,
            name,
            operand,
        })
    })
}

/// A `nop` is left out.
pub(in crate::format::executable) fn add_opcodes<'a>(
    bodies: impl Iterator<Item = &'a [u8]>,
    writer: &mut TokenWriter,
) {
    let mut ids = [None; 512];
    for body in bodies {
        for Instruction { opcode, name, .. } in instructions(body).filter(|it| it.opcode != 0) {
            let id = *ids[opcode].get_or_insert_with(|| writer.id(format!("il.{name}").as_bytes()));
            writer.push_id(id);
        }
        writer.push_break();
    }
}

/// The row of each token in a body, without the byte that names its table. Every operand of four
/// bytes is a token, but for constants and the targets of branches.
pub(in crate::format::executable) fn tokens(body: &[u8]) -> impl Iterator<Item = &[u8]> {
    instructions(body).filter_map(|it| match (it.opcode, it.operand) {
        (0x20 | 0x22 | 0x38..=0x45 | 0xdd, _) => None,
        (_, [row @ .., _]) => (row.len() == 3).then_some(row),
        _ => None,
    })
}
