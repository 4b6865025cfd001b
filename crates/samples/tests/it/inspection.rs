//! A file's size, hashes and layers. The digests are those of pefile and py-tlsh.

use malcast_samples::{Inspection, Kind};

use crate::fixtures::*;
use crate::named;

/// The MD5 of `kernel32.createfilew,kernel32.sleep,ws2_32.connect,mfc42.ord1234`.
const IMPHASH: &str = "5c8753be737a227e2c0093cc6097f143";

fn inspect(file: impl Into<Vec<u8>>) -> Inspection {
    named("x", file).inspect().unwrap()
}

#[test]
fn the_imphash_is_of_the_import_table_without_delay_loaded_imports() {
    assert_eq!(inspect(pe(CODE)).imphash.unwrap(), IMPHASH);
    let mut table = Layout::default();
    table.words(&[1, 0x8090, 0, 0, 0x8064]).at(64);
    let file = patched(pe(CODE), 0x300, &table.0);
    let file = patched(patched(file, 0x120, &[0, 0x81]), 0x170, &[0, 2]);
    assert_eq!(crate::imports(&crate::read("x", &file[..])).len(), 5);
    assert_eq!(inspect(file).imphash.unwrap(), IMPHASH);
    assert_eq!(inspect(elf(X86)).imphash, None);
}

#[test]
fn the_imphash_names_ordinals_and_libraries_as_pefile_does() {
    let file = patched(patched(pe(CODE), 0x26c, &[121]), 0x2a6, b"DRV");
    // The same, but ending in `ws2_32.wsasocketw,mfc42.drv.ord1234`.
    assert_eq!(
        inspect(file).imphash.unwrap(),
        "fd94f195c5a1f414874432d84b0097b4"
    );
}

#[test]
fn tlsh_needs_fifty_bytes_and_takes_in_the_whole_file() {
    let file = |len: u64| Vec::from_iter((0..len).map(|it| ((it * it / 7 + it / 3) % 251) as u8));
    assert_eq!(inspect(file(49)).tlsh, None);
    assert_eq!(
        inspect(file(50)).tlsh.unwrap(),
        "T10F90025D954004285686C14650B73C7010E8A0510641CD1E4610D94D474C6598309881"
    );
    let long = inspect(file(300_000));
    assert_eq!(
        long.tlsh.unwrap(),
        "T1CB547D3A3DD25875F588232EE4F906A0225FEC6409AF541636FE97DCC92D49414AFF0E"
    );
    assert_eq!(long.md5, "6fdec2c2a7ec3268f8aaed1c20856f4c");
    assert_eq!(long.sha1, "248cca06c9acd52806caf4f4c4790e2a8021349e");
    assert_eq!((long.size, long.overlay), (300_000, None));
}

#[test]
fn the_overlay_is_what_follows_the_program_besides_a_signature() {
    let (plain, len) = (inspect(pe(CODE)), pe(CODE).len() as u32);
    assert_eq!((plain.overlay, plain.parts.len()), (Some(0), 0));

    let file = [&pe(CODE)[..], &[0; 5000], &[7; 300]].concat();
    let directory = Layout::default().words(&[len + 5000, 300]).0.clone();
    let signed = inspect(patched(file, 0xd8, &directory));
    assert_eq!(
        (signed.kind, signed.size),
        (Kind::Pe, u64::from(len) + 5300)
    );
    assert_eq!((signed.overlay, signed.parts.len()), (Some(5000), 3));
    assert_eq!(signed.layers, ["padding"]);
}

#[test]
fn an_executable_that_is_cut_anywhere_is_inspected() {
    for file in [pe(CODE), dotnet(), elf(X86), mach_o()] {
        for len in (0..file.len()).step_by(61) {
            let cut = inspect(&file[..len]);
            assert_eq!(cut.size, len as u64);
            assert!(cut.overlay.unwrap_or(0) <= cut.size);
        }
    }
}
