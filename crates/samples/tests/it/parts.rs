//! Files that are taken apart.

use malcast_samples::{Error, Kind, Role, Sample, Wanted};
use rand::{RngCore, SeedableRng};
use rand_pcg::Pcg64;

use crate::fixtures::*;
use crate::{content, named, read, spelled, try_read, utf16};

fn noise(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    Pcg64::seed_from_u64(1).fill_bytes(&mut bytes);
    bytes
}

fn parts(sample: &Sample) -> Vec<(&str, Role, usize)> {
    let all = sample.parts.all.iter();
    all.map(|it| (&*it.name, it.role, it.size as usize))
        .collect()
}

#[test]
fn padding_and_a_signature_are_no_content() {
    let (program, len) = (pe(CODE), pe(CODE).len());
    let mut signed = [&program[..], &[0; 5000], &noise(3000)].concat();
    signed[0xd8..0xe0].copy_from_slice(&Layout::default().words(&[len as u32 + 5000, 3000]).0);
    let sample = read("x", &signed[..]);
    let overlays = [
        ("overlay@0x614", Role::Padding, 5000),
        ("overlay@0x199c", Role::Signature, 3000),
    ];
    assert_eq!(parts(&sample)[1..], overlays);
    assert_eq!(content(&named("x", &signed[..])), signed[..len]);
    assert!(!sample.packed);

    let bloated = [program.clone(), noise(5000)].concat();
    assert_eq!(content(&named("x", &bloated[..])), program);
    assert!(read("x", bloated).packed);
}

/// A program, its `.debug_info` and `.debug_str` as MinGW leaves them, and the sections' names.
fn with_debug_information(table: &[u8]) -> [Vec<u8>; 4] {
    const DISCARDABLE_DATA: u32 = 0x4200_0040;
    let (mut program, paths) = (pe(CODE), b"/home/author/bot.c\0".repeat(30));
    program.resize(0x800, 0);
    let (mut headers, mut start) = (Layout::default(), 0x800);
    for (name, len) in [
        (b"/4\0\0\0\0\0\0", table.len()),
        (b"/16\0\0\0\0\0", paths.len()),
    ] {
        let len = len as u32;
        (headers.bytes(name)).words(&[len, 0x9000 + start, len, start, 0, 0, 0, DISCARDABLE_DATA]);
        start += len;
    }
    let program = patched(program, 0x188, &headers.0);
    let program = patched(
        program,
        0x46,
        &Layout::default().halves(&[4]).words(&[0, start]).0,
    );
    let names = b"\x1b\0\0\0.debug_info\0.debug_str\0".to_vec();
    [program, table.to_vec(), paths, names]
}

#[test]
fn debug_tables_are_no_content_but_their_paths_are() {
    let [program, table, paths, names] = with_debug_information(&b"\x01table\0\0".repeat(512));
    let file = [&program[..], &table, &paths, &names].concat();
    let expected = [program, paths, names].concat();
    assert_eq!(content(&named("x", &file[..])), expected);
    let structure = read("x", file).structure.unwrap();
    assert_eq!(structure.get("bytes.size"), Some(expected.len() as f64));
}

#[test]
fn an_encrypted_payload_that_is_named_as_a_debug_table_is_content() {
    let file = with_debug_information(&noise(4096)).concat();
    assert_eq!(content(&named("x", &file[..])), file);
}

#[test]
fn a_configuration_after_a_program_is_content() {
    let file = [pe(CODE), b"host=c2.example port=8443".to_vec()].concat();
    assert_eq!(content(&named("x", &file[..])), file);
}

#[test]
fn an_executable_in_a_section_or_an_overlay_is_a_part_with_its_own_views() {
    let (inner, len) = (elf(X86), elf(X86).len());
    let in_section = pe(&[b"\xc3", &inner[..]].concat());
    let in_overlay = [pe(b"\xc3"), inner].concat();
    for file in [in_section, in_overlay] {
        let sample = read("x", file);
        assert_eq!(
            parts(&sample)[1..],
            [("embedded@0x601", Role::Content, len)]
        );
        let opcodes =
            |it: usize| spelled(&sample.parts.all[it].load(Wanted::OPCODES, None).opcodes);
        assert_eq!([opcodes(0), opcodes(1)], ["retn", OPCODES]);
        assert_eq!(spelled(&sample.opcodes), format!("retn | {OPCODES}"));
    }
}

#[test]
fn a_program_is_found_after_more_padding_than_is_held() {
    const PADDING: usize = (17 << 20) - 1600;
    let sample = read("x", [pe(b"\xc3"), vec![0; PADDING], pe(CODE)].concat());
    let name = format!("embedded@{:#x}", 0x601 + PADDING);
    let found = parts(&sample);
    assert_eq!(
        (found[1].1, found[2]),
        (Role::Padding, (&*name, Role::Content, pe(CODE).len()))
    );
    assert_eq!(spelled(&sample.opcodes), format!("retn | {OPCODES}"));
}

/// A cabinet with one stored file.
fn cabinet(file: &[u8]) -> Vec<u8> {
    let mut cabinet = Layout::default();
    cabinet
        .bytes(b"MSCF")
        .words(&[0, 70 + file.len() as u32, 0, 44, 0])
        .halves(&[0x103, 1, 1, 0, 0, 0]);
    cabinet
        .words(&[62])
        .halves(&[1, 0])
        .words(&[file.len() as u32, 0])
        .halves(&[0; 4])
        .bytes(b"a\0");
    cabinet
        .words(&[0])
        .halves(&[file.len() as u16; 2])
        .bytes(file);
    cabinet.0
}

#[test]
fn a_self_extractor_is_its_archive_and_one_that_is_damaged_is_packed() {
    let file = [pe(b"\xc3"), cabinet(&pe(CODE))].concat();
    let sample = read("x", &file[..]);
    assert_eq!(parts(&sample)[0], ("", Role::Stub, 0x601));
    assert_eq!(
        (&*sample.parts.all[1].name, sample.packed),
        ("sfx > archive:a", false)
    );
    assert_eq!(content(&named("x", &file[..])), pe(CODE));
    assert!(read("x", &file[..0x630]).packed);
}

#[test]
fn too_many_layers_or_parts_are_refused() {
    let nested = (0..20).fold(pe(CODE), |inner, _| pe(&[b"\xc3", &inner[..]].concat()));
    let joined = (0..5000_u32).flat_map(|number| elf_with(X86, &number.to_le_bytes()));
    for file in [nested, joined.collect()] {
        assert!(matches!(try_read("x", file), Err(Error::OverLimit { .. })));
    }
}

#[test]
fn a_script_is_the_same_in_any_encoding_and_with_any_line_ends() {
    let script = "$url = 'http://a.example/é'\nif ($url) { iwr($url) }\n";
    let wide = utf16(&script.replace('\n', "\r\n"));
    let big_endian = Vec::from_iter(script.encode_utf16().flat_map(u16::to_be_bytes));
    for file in [
        &wide[..],
        &wide[2..],
        &big_endian,
        format!("\u{feff}{script}").as_bytes(),
    ] {
        assert_eq!(content(&named("x", file)), content(&named("x", script)));
        assert_eq!(read("x", file).kind, Kind::Script);
    }
}

#[test]
fn kinds_are_told_by_content() {
    for (file, kind) in [
        (&b"%PDF-1.7\n"[..], Kind::Document),
        (b"{\\rtf1 a}", Kind::Document),
        (b"L\0\0\0\x01\x14\x02\0\0\0\0\0\xc0", Kind::Shortcut),
        (b"#!/bin/sh\nls", Kind::Script),
        (b"Dear all, the meeting has moved to Tuesday.", Kind::Other),
    ] {
        assert_eq!(read("x.exe", file).kind, kind);
    }
}

#[test]
fn a_reduced_report_gives_its_summary_and_another_shape_is_refused() {
    let reduced = r#"{"behavior": {"summary": {"mutexes": ["M", "m"], "api_calls": [{"count": 2, "name": "Sleep"}]}}}"#;
    let sample = read("x", reduced);
    assert_eq!(sample.summary.unwrap(), ["api_calls: sleep", "mutexes: m"]);
    assert_eq!((sample.kind, sample.calls), (Kind::Report, None));

    let events = "{\"Plugin\": \"apimon\", \"ProcessName\": \"a.exe\"}\n".repeat(2);
    for report in [r#"{"signatures": [], "processes": {}}"#, &events] {
        let message = try_read("x", report).unwrap_err().to_string();
        assert!(message.contains("its shape is not read"), "{message}");
    }
}
