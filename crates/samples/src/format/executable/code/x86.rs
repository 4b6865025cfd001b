//! x86 code of 32 and 64 bits. Its opcodes are named and counted as in an IDA listing.

use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind, Register};

use super::Reference;
use crate::view::tokens::TokenWriter;
use crate::{Tokens, mnemonics};

pub(super) fn add_opcodes<'a>(
    bits: u32,
    stretches: impl Iterator<Item = &'a [u8]>,
    writer: &mut TokenWriter,
) {
    let mut sweep = Sweep {
        writer,
        ids: vec![Tokens::BREAK; Mnemonic::values().len()],
    };
    for code in stretches {
        sweep.section(bits, code);
        sweep.writer.push_break();
    }
}

pub(super) fn references(bits: u32, code: &[u8], address: u64) -> Vec<Reference> {
    let mut references = Vec::new();
    for instruction in Decoder::with_ip(bits, code, address, DecoderOptions::NONE) {
        let is_absolute = matches!(instruction.memory_base(), Register::None | Register::RIP);
        let reference = |operand| match (instruction.mnemonic(), instruction.op_kind(operand)) {
            (Mnemonic::Call, _) => Some(Reference::Call(instruction.near_branch_target())),
            (_, OpKind::Memory) if is_absolute => {
                Some(Reference::Address(instruction.memory_displacement64()))
            }
            (Mnemonic::Mov | Mnemonic::Push, _) => instruction
                .try_immediate(operand)
                .ok()
                .map(Reference::Number),
            _ => None,
        };
        references.extend((0..instruction.op_count()).filter_map(reference));
    }
    references
}

struct Sweep<'w> {
    writer: &'w mut TokenWriter,
    /// The token of each of the decoder's mnemonics, once it has occurred.
    ids: Vec<u16>,
}

impl Sweep<'_> {
    fn section(&mut self, bits: u32, code: &[u8]) {
        let mut decoder = Decoder::new(bits, code, DecoderOptions::NONE);
        let mut instruction = Instruction::default();
        let mut between_functions = true;
        while decoder.can_decode() {
            let start = decoder.position();
            if let Some(padding) = padding(&code[start..], between_functions) {
                _ = decoder.set_position(start + padding);
                continue;
            }
            decoder.decode_out(&mut instruction);
            let mut mnemonic = instruction.mnemonic();
            match mnemonic {
                Mnemonic::INVALID => {
                    _ = decoder.set_position(start + 1);
                    continue;
                }
                Mnemonic::Nop | Mnemonic::Int3 if between_functions => continue,
                Mnemonic::Wait => mnemonic = waiting_form(&mut decoder),
                _ => {}
            }
            between_functions = matches!(mnemonic, Mnemonic::Ret | Mnemonic::Retf | Mnemonic::Jmp);
            match prefix(&instruction) {
                Some(prefix) => self.writer.push(prefix.as_bytes()),
                None => self.push(mnemonic),
            }
        }
    }

    fn push(&mut self, mnemonic: Mnemonic) {
        let id = &mut self.ids[mnemonic as usize];
        if *id == Tokens::BREAK {
            *id = self.writer.id(mnemonics::of_decoded(mnemonic).as_bytes());
        }
        self.writer.push_id(*id);
    }
}

/// The length of the zeros with which `code` starts, if they are padding and not `add [eax], al`.
fn padding(code: &[u8], between_functions: bool) -> Option<usize> {
    let is_padding = code[0] == 0 && (between_functions || code.get(1) == Some(&0));
    is_padding.then(|| code.iter().take_while(|&&byte| byte == 0).count())
}

/// `wait` and the x87 instruction after it are one instruction in a listing, if it has such a form.
fn waiting_form(decoder: &mut Decoder<'_>) -> Mnemonic {
    let after_wait = decoder.position();
    match decoder.decode().mnemonic() {
        Mnemonic::Fnstsw => Mnemonic::Fstsw,
        Mnemonic::Fnstcw => Mnemonic::Fstcw,
        Mnemonic::Fnstenv => Mnemonic::Fstenv,
        Mnemonic::Fnsave => Mnemonic::Fsave,
        Mnemonic::Fnclex => Mnemonic::Fclex,
        Mnemonic::Fninit => Mnemonic::Finit,
        _ => {
            _ = decoder.set_position(after_wait);
            Mnemonic::Wait
        }
    }
}

/// A listing's opcode is the first word of its line, and that is the prefix where there is one.
fn prefix(instruction: &Instruction) -> Option<&'static str> {
    use Mnemonic::{Cmpsb, Cmpsd, Cmpsq, Cmpsw, Scasb, Scasd, Scasq, Scasw};
    if instruction.has_lock_prefix() {
        Some("lock")
    } else if instruction.has_repne_prefix() {
        Some("repne")
    } else if instruction.has_rep_prefix() {
        let compares = matches!(
            instruction.mnemonic(),
            Cmpsb | Cmpsw | Cmpsd | Cmpsq | Scasb | Scasw | Scasd | Scasq
        );
        Some(if compares { "repe" } else { "rep" })
    } else {
        None
    }
}
