//! PE and ELF programs packed with UPX.
//!
//! They are recognised by what the stub needs in order to run. Magics, section names and sizes
//! that only `upx -d` reads are often altered to defeat it, so none of those is required.

mod elf;
mod filter;
mod method;
mod nrv;
mod pe;
#[cfg(test)]
mod tests;

use crate::{Allowance, Error, Member};

const MAGIC: &[u8] = b"UPX!";
/// The size of the pack header, which starts with the magic and describes the compressed data.
const PACK_HEADER: usize = 32;

/// The original program, followed by whatever was appended to the packed one.
pub(crate) fn open(file: &[u8], allowance: &mut Allowance) -> Option<Result<Vec<Member>, Error>> {
    let original = match file {
        [b'M', b'Z', ..] => pe::unpack(file, allowance),
        [0x7f, b'E', b'L', b'F', ..] => elf::unpack(file, allowance),
        _ => None,
    }?;
    let name = String::new();
    Some(original.map(|bytes| vec![Member { name, bytes }]))
}
