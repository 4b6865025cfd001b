//! Where a packed PE's compressed data is, and how it was made.
//!
//! The pack header says so. If that is wiped, the operands of the stub's instructions do.

use memchr::memmem::find;

use super::headers::Packed;
use crate::Error;
use crate::fields::{array, le32, slice};
use crate::upx::filter::{CALL, Filter, JUMP, X86};
use crate::upx::method::Method;
use crate::upx::nrv::Variant;
use crate::upx::{MAGIC, PACK_HEADER};

/// How far into the stub its first operands may be. A DLL first checks why it was called.
const PROLOGUE: usize = 128;
/// The longest stub, that of LZMA, takes about 3 KiB.
const MAX_STUB: usize = 4096;
/// How far from the start of the second section the pack header may be.
const HEADER_REACH: usize = 64;
/// The loop that undoes a filter is shorter than this.
const FILTER_LOOP: usize = 80;

pub(super) struct Compressed<'a> {
    /// The stream, and the rest of the file.
    pub data: &'a [u8],
    /// The methods that it may be in.
    pub methods: Vec<Method>,
    /// Its decompressed size. For NRV it may be an upper bound.
    pub size: usize,
    pub filter: Result<Filter, Error>,
}

impl<'a> Compressed<'a> {
    /// The first section has no bytes in the file: the stub, in the second, decompresses into it.
    pub fn find(packed: &Packed<'a>) -> Option<Self> {
        let mut sections = packed.headers.sections();
        let (first, second) = (sections.next()?, sections.next()?);
        if !first.in_file.is_empty() {
            return None;
        }
        let stub = packed.at(packed.headers.entry).unwrap_or_default();
        let stub = prefix(stub, MAX_STUB);
        let Some(start) = data_start(packed, stub, first.address) else {
            let near = second.in_file.start.saturating_sub(HEADER_REACH);
            let magic = find(slice(packed.file, near, 2 * HEADER_REACH)?, MAGIC)?;
            return Self::from_header(&packed.file[near + magic..]);
        };
        Self::from_header(packed.file.get(start.checked_sub(PACK_HEADER)?..)?).or_else(|| {
            let room = (second.address + second.virtual_size).saturating_sub(first.address);
            let nrv = [Variant::B, Variant::D, Variant::E].map(|variant| Method::Nrv(variant, 4));
            let (methods, size) = match lzma_size(prefix(stub, PROLOGUE)) {
                Some(size) => (vec![Method::Lzma], size),
                None => (nrv.to_vec(), room),
            };
            let filter = match packed.headers.word {
                4 => filter_32(stub),
                _ => filter_64(stub),
            };
            Some(Self {
                data: packed.file.get(start..)?,
                methods,
                size,
                filter: Ok(filter.map_or(Filter::None, Filter::X86)),
            })
        })
    }

    fn from_header(bytes: &'a [u8]) -> Option<Self> {
        let (header, data) = bytes.split_first_chunk::<PACK_HEADER>()?;
        let sum: usize = header[4..31].iter().map(|&byte| usize::from(byte)).sum();
        let method = Method::from_id(header[6])?;
        (sum % 251 == header[31].into()).then_some(Self {
            data,
            methods: vec![method],
            size: le32(header, 16)?,
            filter: Filter::from_id(header[28], header[29]),
        })
    }
}

fn prefix(bytes: &[u8], len: usize) -> &[u8] {
    &bytes[..len.min(bytes.len())]
}

/// The offset of the data, if the stub starts by pointing `esi` at it and `edi` at `destination`.
fn data_start(packed: &Packed, stub: &[u8], destination: usize) -> Option<usize> {
    let headers = &packed.headers;
    (0..PROLOGUE).find_map(|at| {
        let (source, displacement) = match *stub.get(at..)? {
            // mov esi, address; lea edi, [esi + displacement]
            [0xbe, _, _, _, _, 0x8d, 0xbe, ..] => {
                let address = le32(stub, at + 1)?;
                (address.wrapping_sub(headers.image_base as usize), at + 7)
            }
            // lea rsi, [rip + distance]; lea rdi, [rsi + displacement]
            [0x48, 0x8d, 0x35, _, _, _, _, 0x48, 0x8d, 0xbe, ..] => {
                (headers.entry + at + 7 + le32(stub, at + 3)?, at + 10)
            }
            _ => return None,
        };
        let source = source as u32;
        let target = source.wrapping_add(u32::from_le_bytes(array(stub, displacement)?));
        (target as usize == destination).then(|| packed.offset(source as usize))?
    })
}

/// The output size that the stub passes to its LZMA decoder, if it has one.
fn lzma_size(prologue: &[u8]) -> Option<usize> {
    prologue.windows(9).find_map(|code| match code {
        // push size; push edi; add ebx, 4
        [0x68, size @ .., 0x57, 0x83, 0xc3, 0x04]
        // mov eax, size; push rax; mov rcx, rsp
        | [0xb8, size @ .., 0x50, 0x48, 0x89, 0xe1] => le32(size, 0),
        _ => None,
    })
}

/// `cmp al, 0x8f`, the last opcode of a conditional jump.
fn tests_conditional_jumps(code: &[u8]) -> bool {
    find(code, &[0x3c, 0x8f]).is_some()
}

fn filter_32(stub: &[u8]) -> Option<X86> {
    let code = (0..stub.len()).find_map(|at| match &stub[at..] {
        // pop esi; mov edi, esi (or lea edi, [esi + code]); mov ecx, count
        [0x5e, 0x89, 0xf7, 0xb9, _, _, _, _, code @ ..]
        | [0x5e, 0x8d, 0xbe, _, _, _, _, 0xb9, _, _, _, _, code @ ..] => Some(code),
        _ => None,
    })?;
    // Up to sub eax, edi, which makes a target relative again.
    let code = &code[..find(prefix(code, FILTER_LOOP), &[0x29, 0xf8])?];
    Some(X86 {
        opcodes: match *code {
            // mov al, opcode
            [0xb0, opcode, ..] => opcode..=opcode,
            _ => CALL..=JUMP,
        },
        conditional: tests_conditional_jumps(code),
        // rol eax, 16
        big_endian: find(code, &[0xc1, 0xc0, 0x10]).is_some(),
        marker: code.windows(4).find_map(|code| match *code {
            // cmp byte [edi], marker; jne
            [0x80, 0x3f, marker, 0x75]
            // mov eax, [edi]; sub al, marker
            | [0x8b, 0x07, 0x2c, marker] => Some(marker),
            _ => None,
        }),
    })
}

fn filter_64(stub: &[u8]) -> Option<X86> {
    (0..stub.len()).find_map(|at| match stub[at..] {
        // mov rsi, length; mov dl, marker
        [0x48, 0xc7, 0xc6, _, _, _, _, 0xb2, marker, ref code @ ..] => Some(X86 {
            opcodes: CALL..=JUMP,
            conditional: tests_conditional_jumps(prefix(code, FILTER_LOOP)),
            big_endian: true,
            marker: Some(marker),
        }),
        _ => None,
    })
}
