use malcast_samples::{Handle, Kind, ReadAs, Sample, Wanted};

use crate::fixtures::*;
use crate::{imports, read, spelled};

#[test]
fn an_executable_and_its_listing_name_opcodes_and_functions_alike() {
    for sample in [read("x", pe(CODE)), read("x.asm", LISTING)] {
        assert_eq!(spelled(&sample.opcodes), OPCODES);
        assert_eq!(imports(&sample), IMPORTS);
    }
}

#[test]
fn dotnet_gives_its_references_and_no_x86_code() {
    let sample = read("x", dotnet());
    let expected = [
        "mscorlib:System.IO.File",
        "mscorlib:System.IO.File::Copy",
        "kernel32.dll:Sleep",
    ];
    assert_eq!(imports(&sample), expected);
    assert_eq!(
        (sample.kind, spelled(&sample.opcodes)),
        (Kind::Dotnet, String::new())
    );
}

#[test]
fn elf_needs_no_section_table_and_an_unknown_processor_gives_no_opcodes() {
    let (x86, sparc) = (read("x", elf(X86)), read("x", elf(SPARC)));
    assert_eq!(spelled(&x86.opcodes), OPCODES);
    assert_eq!(imports(&sparc), ["libc.so.6:", ":fork"]);
    assert_eq!((sparc.kind, sparc.opcodes), (Kind::Elf, None));
}

#[test]
fn mach_o_is_read_alone_and_in_a_universal_file() {
    for sample in [read("x", mach_o()), read("x", universal())] {
        assert_eq!(sample.kind, Kind::MachO);
        assert_eq!(spelled(&sample.opcodes), OPCODES);
        assert_eq!(imports(&sample), ["libsystem.b.dylib:", ":fork"]);
    }
}

#[test]
fn a_java_class_and_text_that_starts_with_mz_are_no_executables() {
    for file in [
        &b"\xca\xfe\xba\xbe\0\0\0\x34"[..],
        &b"MZ and so on. ".repeat(9),
    ] {
        let sample = read("x", file);
        assert_eq!((sample.kind, sample.imports), (Kind::Other, None));
    }
}

#[test]
fn a_cut_executable_gives_what_is_left() {
    let sample = read("x", &pe(CODE)[..0x603]);
    assert_eq!(spelled(&sample.opcodes), "push mov");
    assert_eq!(imports(&sample), IMPORTS);
}

#[test]
fn code_with_every_byte_value_equally_often_has_eight_bits_and_counts_as_packed() {
    let noise: Vec<u8> = (0..=255).cycle().take(4096).collect();
    let sample = read("x", pe(&noise));
    let structure = sample.structure.unwrap();
    assert_eq!(structure.get("section..text.entropy"), Some(8.0));
    assert_eq!(structure.get("section..rdata.virtual_size"), Some(4096.0));
    assert_eq!(structure.get("bytes.size"), Some(f64::from(0x600 + 4096)));
    assert!(sample.packed && !read("x", pe(CODE)).packed);
}

#[test]
fn only_what_is_wanted_is_given() {
    let handle = Handle::from_bytes("x", pe(CODE), None).without_unwrapping();
    let sample = handle.load(Wanted::IMPORTS | Wanted::CALLS).unwrap();
    assert_eq!(imports(&sample), IMPORTS);
    let nothing = Sample {
        kind: Kind::Pe,
        platform: sample.platform.clone(),
        ..Sample::default()
    };
    assert_eq!(
        Sample {
            imports: None,
            ..sample
        },
        nothing
    );

    let raw = Handle::from_bytes("x", pe(CODE), Some(ReadAs::Raw));
    let raw = raw.load(Wanted::IMPORTS).unwrap();
    assert_eq!((raw.kind, raw.imports), (Kind::Other, None));
}

/// The well-known test vectors for a million times `a`.
#[test]
fn hashes_cover_the_whole_file() {
    let sample = read("x", vec![b'a'; 1_000_000]);
    let sha256 = "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0";
    assert_eq!(hex::encode(sample.sha256.unwrap()), sha256);
    assert_eq!(
        hex::encode(sample.sha1.unwrap()),
        "34aa973cd4c4daa4f61eeb2bdbad27316534016f"
    );
    assert_eq!(
        hex::encode(sample.md5.unwrap()),
        "7707d6ae4e027c70eea2a935c2296f21"
    );
}
