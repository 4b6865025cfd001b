use super::nrv::compress;
use super::{set, unpack, words};
use crate::Error;
use crate::upx::nrv::Variant;

const BASE: usize = 0x40_0000;

/// The first 0x200 bytes of a PE32 file. A section is its size, address, raw size and raw offset.
fn headers(entry: usize, directories: &[usize], sections: &[[usize; 4]]) -> Vec<u8> {
    let mut bytes = vec![0; 0x200];
    set(&mut bytes, 0, b"MZ");
    set(&mut bytes, 60, b"\x40\0\0\0PE\0\0");
    let pe = &mut bytes[64..];
    pe[6] = sections.len() as u8;
    set(
        pe,
        20,
        &words(&[
            224, 0x10b, 0x40, 0, 0, entry, 0x1000, 0, BASE, 0x1000, 0x200,
        ]),
    );
    set(pe, 120, &words(directories));
    for (index, section) in sections.iter().enumerate() {
        set(pe, 248 + 40 * index + 8, &words(section));
    }
    bytes
}

/// A resource directory with one resource of four bytes.
fn resources(address: usize) -> Vec<u8> {
    words(&[0, 0, 0, 1 << 16, 24, 24, address, 4, 0, 0])
}

/// The original, and it packed with no section names and no pack header.
fn program(variant: Variant) -> (Vec<u8>, Vec<u8>) {
    let directories = [0, 0, 0x1040, 40, 0x1100, 44, 0, 0, 0, 0, 0x1180, 12];
    let head = headers(0x1000, &directories, &[[0x200, 0x1000, 0x200, 0x200]]);
    let mut section = vec![0; 0x200];
    set(&mut section, 0, b"\xe8\x20\0\0\0\x68\x80\x10\x40\0");
    set(&mut section, 0x40, &words(&[0, 0, 0, 0x10a0, 0x1080]));
    set(&mut section, 0x80, &words(&[0x10a6, 0x8000_0007]));
    set(&mut section, 0xa0, b"a.dll\0\0\0Beep\0");
    set(
        &mut section,
        0x100,
        &[&resources(0x1128)[..], b"<xml"].concat(),
    );
    set(&mut section, 0x180, &words(&[0x1000, 12, 0x3006]));

    let mut data = vec![0; 0x200];
    set(&mut data, 0, b"\xe8\x05\0\0\x21\x68\0\0\0\x80");
    data.extend(words(&[20, 0x80]));
    data.extend(b"\x01Beep\0\xff\x07\0\0\0\0\0\0");
    let relocations = data.len();
    data.extend([10, 0]);
    let headers_at = data.len();
    data.extend(&head[64..64 + 248 + 40]);
    data.extend(
        [
            words(&[0x200, 0x10a0, relocations]),
            vec![0; 3],
            words(&[headers_at]),
        ]
        .concat(),
    );

    let sections = [[0x1000, 0x1000, 0, 0x200], [0x1000, 0x2000, 0x400, 0x200]];
    let mut packed = headers(0x2200, &[0, 0, 0x2380, 40, 0x2300, 48], &sections);
    packed.extend(compress(variant, 4, &data));
    packed.resize(0x600, 0);
    set(
        &mut packed,
        0x400,
        b"\x60\xbe\0\x20\x40\0\x8d\xbe\0\xf0\xff\xff",
    );
    set(
        &mut packed,
        0x420,
        b"\x5e\x89\xf7\xb9\x01\0\0\0\x80\x3f\x05\x75\0\xc1\xc0\x10\x29\xf8",
    );
    set(
        &mut packed,
        0x500,
        &[&resources(0x232c)[..], &words(&[0x1128]), b"<xml"].concat(),
    );
    set(&mut packed, 0x594, b"a.dll");
    ([head, section].concat(), packed)
}

#[test]
fn code_imports_relocations_resources_and_overlay_come_back_from_the_stub_alone() {
    for variant in [Variant::B, Variant::D, Variant::E] {
        let (original, packed) = program(variant);
        assert_eq!(unpack(&original), None);
        let [original, packed] = [original, packed].map(|file| [&file[..], b"overlay"].concat());
        assert_eq!(unpack(&packed), Some(Ok(original)));
    }
}

#[test]
fn the_pack_header_serves_where_the_stub_is_altered() {
    let (original, mut packed) = program(Variant::D);
    packed[0x400..0x440].fill(0x90);
    assert_eq!(unpack(&packed), None);
    let mut header = [
        &b"UPX!\x0d\x09\x05\x01"[..],
        &words(&[0, 0, 0x1000, 0, 0, 0x526]),
    ]
    .concat();
    header[31] = 13 + 9 + 5 + 1 + 0x10 + 0x26 + 5;
    set(&mut packed, 0x1e0, &header);
    assert_eq!(unpack(&packed), Some(Ok(original)));
}

#[test]
fn data_that_does_not_decompress_is_damaged() {
    let (_, mut packed) = program(Variant::B);
    packed[0x200..0x210].fill(0);
    assert!(matches!(unpack(&packed), Some(Err(Error::Damaged(_)))));
}

#[test]
fn a_huge_image_is_refused() {
    let (_, mut packed) = program(Variant::B);
    set(&mut packed, 64 + 248 + 40 + 8, &words(&[1 << 30]));
    assert_eq!(unpack(&packed), Some(Err(Error::OverLimit)));
}
