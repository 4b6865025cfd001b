//! Files packed by a naive twin of UPX. Real ones are compared with `upx -d` outside `cargo test`.

mod elf;
mod nrv;
mod pe;

use super::filter::Filter;
use crate::{Allowance, Error};

fn unpack(file: &[u8]) -> Option<Result<Vec<u8>, Error>> {
    let members = super::open(file, &mut Allowance::default())?;
    Some(members.map(|mut members| members.remove(0).bytes))
}

fn set(bytes: &mut [u8], at: usize, value: &[u8]) {
    bytes[at..at + value.len()].copy_from_slice(value);
}

fn words(values: &[usize]) -> Vec<u8> {
    let word = |&value: &usize| (value as u32).to_le_bytes();
    values.iter().flat_map(word).collect()
}

#[test]
fn a_file_that_only_mentions_upx_is_not_packed() {
    for start in [&b"MZ"[..], b"\x7fELF", b""] {
        assert_eq!(unpack(&[start, &b"UPX!UPX0".repeat(99)].concat()), None);
    }
}

#[test]
fn filters_make_branches_relative_again() {
    // Each branch is at 8, and its absolute target is 0x20 (x86: 0x21) bytes into the code.
    let cases: [(u8, &[u8], &[u8]); 9] = [
        (0x11, &[0xe8, 0x21, 0, 0, 0], &[0xe8, 0x18, 0, 0, 0]),
        (0x15, &[0xe9, 0, 0, 0, 0x21], &[0xe9, 0x18, 0, 0, 0]),
        (0x26, &[0xe8, 7, 0, 0, 0x21], &[0xe8, 0x18, 0, 0, 0]),
        (0x26, &[0xe8, 6, 0, 0, 0x21], &[0xe8, 6, 0, 0, 0x21]),
        (0x49, &[15, 0x84, 7, 0, 0, 0x22], &[15, 0x84, 0x18, 0, 0, 0]),
        (0x50, &[8, 0, 0, 0xeb], &[6, 0, 0, 0xeb]),
        (0x51, &[0xeb, 0, 0, 8], &[0xeb, 0, 0, 6]),
        (0x52, &[8, 0, 0, 0x94], &[6, 0, 0, 0x94]),
        (0xd0, &[0x49, 0xc0, 0, 0x21], &[0x48, 0, 0, 0x19]),
    ];
    for (id, filtered, plain) in cases {
        let mut code = [&[0; 8], filtered, &[0; 8]].concat();
        Filter::from_id(id, 7).unwrap().undo(&mut code, 0);
        assert_eq!(code, [&[0; 8], plain, &[0; 8]].concat(), "{id:#x}");
    }
}
