//! Headers that are falsified or unusual, other processors, .NET's code and Go's runtime.

use malcast_samples::{Kind, Mark, Sample, Wanted};

use crate::fixtures::*;
use crate::{imports, named, read, spelled};

fn views(sample: &Sample) -> (String, Vec<String>) {
    (spelled(&sample.opcodes), imports(sample))
}

fn strings(sample: &Sample) -> Vec<&str> {
    sample
        .strings
        .as_ref()
        .unwrap()
        .iter()
        .map(|it| it.text)
        .collect()
}

#[test]
fn fields_that_the_loader_ignores_cost_no_view() {
    let blank_machine = patched(pe(CODE), 0x44, &[0, 0]);
    let unaligned_section = patched(pe(CODE), 0x14c, &0x61f_u32.to_le_bytes());
    for file in [blank_machine, unaligned_section] {
        assert_eq!(views(&read("x", file)), views(&read("x", pe(CODE))));
    }
    for class_and_order in [[2, 1], [1, 2], [0, 0]] {
        let file = patched(elf(X86), 4, &class_and_order);
        assert_eq!(views(&read("x", file)), views(&read("x", elf(X86))));
    }
}

#[test]
fn delay_loaded_imports_follow_the_others() {
    let mut table = Layout::default();
    table.words(&[1, 0x8090, 0, 0, 0x8064]).at(64);
    let file = patched(pe(CODE), 0x300, &table.0);
    let file = patched(
        patched(file, 0x120, &0x8100_u32.to_le_bytes()),
        0x170,
        &[0, 2],
    );
    assert_eq!(
        imports(&read("x", file)),
        [&IMPORTS[..], &["ws2_32.dll:Sleep"]].concat()
    );
}

#[test]
fn a_memory_dump_gives_the_views_of_its_file() {
    let file = pe(CODE);
    let mut dump = Layout::default();
    dump.bytes(&file[..0x200]).at(0x1000).bytes(CODE);
    dump.at(0x8000).bytes(&file[0x200..0x600]).at(0x9000);
    let sample = read("x", dump.0);
    assert_eq!(views(&sample), views(&read("x", file)));
    assert_eq!(sample.parts.layers, ["dump", "padding"]);
    let name = sample
        .strings
        .as_ref()
        .unwrap()
        .iter()
        .find(|it| it.text == "CreateFileW");
    assert_eq!(name.unwrap().offset, 0x80b2);
}

/// The encodings are those of the architectures' manuals.
#[test]
fn arm_and_mips_code_gives_opcodes() {
    let opcodes = |machine, words: &[u32]| {
        let code = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
        spelled(&read("x", elf_with(machine, &code)).opcodes)
    };
    assert_eq!(
        opcodes(40, &[0xe3a0_0001, 0xe591_2000, 0, 0xe12f_ff1e]),
        "arm.mov arm.ldr arm.bx"
    );
    assert_eq!(
        opcodes(183, &[0x9000_0000, 0x9400_0001, 0xd65f_03c0]),
        "arm64.adrp arm64.bl arm64.ret"
    );
    assert_eq!(
        opcodes(
            8,
            &[
                0x27bd_ffe0,
                0xafbf_001c,
                0x0411_0001,
                0x7085_1002,
                0x03e0_0008,
                0
            ]
        ),
        "mips.addiu mips.sw mips.bgezal mips.mul mips.jr"
    );
    let thumb = patched(elf_with(40, b"\x00\x68\x00\xf0\x00\xf8\x70\x47"), 24, &[1]);
    assert_eq!(spelled(&read("x", thumb).opcodes), "arm.ldr arm.bl arm.bx");
}

/// One method calls `List<int>.Add`. A decoy `#Strings` stream comes before the real one.
#[test]
fn dotnet_gives_its_il_its_literals_and_the_members_of_generic_types() {
    const LITERAL: &str = "A literal whose length is a letter";
    let mut data = Layout::default();
    data.at(0x20).words(&[72, 0, 0x8080, 0x300, 1]);
    data.at(0x80)
        .bytes(b"BSJB")
        .words(&[0, 0, 4])
        .bytes(b"v4\0\0")
        .halves(&[0, 5]);
    data.words(&[0x101, 0x3f]).bytes(b"#Strings\0\0\0\0");
    data.words(&[0x80, 0x80]).bytes(b"#~\0\0");
    data.words(&[0x100, 0x40]).bytes(b"#Strings\0\0\0\0");
    data.words(&[0x140, 0x10]).bytes(b"#Blob\0\0\0");
    data.words(&[0x150, 0x50]).bytes(b"#US\0");
    data.at(0x108)
        .words(&[1 << 0x01 | 1 << 0x06 | 1 << 0x0a | 1 << 0x1b, 0, 0, 0])
        .words(&[1; 4]);
    data.halves(&[0, 1, 0])
        .words(&[0x1000, 0])
        .halves(&[0, 0, 1]);
    data.halves(&[1 << 3 | 4, 8, 0]).halves(&[1]);
    data.at(0x180).bytes(b"\0List`1\0Add\0");
    data.at(0x1c0).bytes(&[0, 5, 0x15, 0x12, 1 << 2 | 1, 1, 8]);
    data.at(0x1d0).bytes(&[0, 2 * LITERAL.len() as u8 + 1]);
    data.halves(&Vec::from_iter(LITERAL.encode_utf16()))
        .at(0x400);
    let body = b"\x02\x00\x1f\x2a\x45\x01\0\0\0\x2a\x2a\x2a\x2a\xfe\x01\x6f\x01\0\0\x0a\x2a";
    let method = [&[(body.len() as u8) << 2 | 2], &body[..]].concat();

    let sample = read("x", pe_with(&method, &data.0, 0x8020));
    assert_eq!(sample.kind, Kind::Dotnet);
    assert_eq!(
        spelled(&sample.opcodes),
        "il.ldarg il.ldc il.switch il.ceq il.callvirt il.ret"
    );
    assert_eq!(imports(&sample), [":List`1", ":List`1::Add"]);
    assert!(strings(&sample).contains(&LITERAL));

    // The literal's text is at 0x3d2. The body starts at 0x601, and has its token at 0x611.
    let mark = |at: u64| {
        sample
            .marks
            .iter()
            .rfind(|it| it.0.contains(&at))
            .unwrap()
            .1
    };
    assert_eq!([0x40, 0x381].map(mark), [Mark::Toolchain; 2]);
    assert_eq!([0x3d2, 0x606, 0x610, 0x614].map(mark), [Mark::Own; 4]);
    assert_eq!([0x611, 0x613].map(mark), [Mark::Address; 2]);
}

/// A 32-bit program whose last function uses the middle of a run of strings and calls the first.
fn go(last_name: &str) -> Vec<u8> {
    const FUNCTIONS: u32 = 500;
    let last = 0x2000 + 32 * (FUNCTIONS - 1);
    let mut image = Layout::default();
    for _ in 1..FUNCTIONS {
        image.bytes(&[0x50; 31]).bytes(&[0xc3]);
    }
    image
        .bytes(b"\x8d\x05")
        .words(&[0x8009])
        .bytes(b"\xbb")
        .words(&[12]);
    image
        .bytes(b"\xe8")
        .words(&[0x2000_u32.wrapping_sub(last + 16)])
        .bytes(b"\xc3");
    image.at(0x6000).bytes(b"of stdlibthe own textof stdlib");
    image.at(0x7000).words(&[
        0x1234_5678,
        0x0401_0000,
        FUNCTIONS,
        0,
        0x2000,
        0x40,
        0,
        0,
        0,
        0x100,
    ]);
    image
        .at(0x7040)
        .bytes(b"fmt.Println\0")
        .bytes(last_name.as_bytes())
        .at(0x7100);
    for function in 0..=FUNCTIONS {
        image.words(&[
            32 * function,
            0x1000 + 64 * u32::from(function == FUNCTIONS - 1),
        ]);
    }
    image
        .at(0x8140)
        .words(&[0, 12, 0, 0, 0, 0, 0, 0, 7])
        .at(0x4_1000);
    elf_with(X86, &image.0)
}

#[test]
fn a_go_program_is_its_own_functions_and_their_strings_even_with_scrambled_names() {
    for name in ["main.steal", "Zk3x.q9Aa"] {
        let sample = read("x", go(name));
        assert_eq!(sample.platform.runtime, "go");
        assert_eq!(
            views(&sample),
            ("lea mov call retn".into(), vec![":fmt.Println".into()])
        );
        assert_eq!(strings(&sample), ["the own text", name]);
    }
}

#[test]
fn a_runtime_is_kept_on_request() {
    let handle = named("x", go("main.steal"));
    let whole = handle.load(Wanted::STRINGS | Wanted::RUNTIME).unwrap();
    assert!(strings(&whole).contains(&"of stdlibthe own textof stdlib"));
}
