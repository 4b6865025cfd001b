//! Installers and frozen scripts. `data/make.py` makes the inputs that come from other tools.

mod nsis;
mod pyinstaller;

use malcast_unpack::{Allowance, Error, unwrap};

type Files = Vec<(String, Vec<u8>)>;

fn data(name: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/tests/installers/data/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

fn words(numbers: &[u32]) -> Vec<u8> {
    numbers
        .iter()
        .flat_map(|number| number.to_le_bytes())
        .collect()
}

/// A PE file of 8 KiB, whose one section holds a resource of the type `RCDATA`.
fn pe(id: u32, resource: &[u8], overlay: &[u8]) -> Vec<u8> {
    let directory = |id, target| words(&[0, 0, 0, 1 << 16, id, target]);
    let tree = [
        directory(10, 1 << 31 | 24),
        directory(id, 1 << 31 | 48),
        directory(0, 72),
    ];
    let leaf = words(&[0x1000 + 88, resource.len() as u32, 0, 0]);
    let mut file = vec![0; 0x2000];
    for (offset, bytes) in [
        (0, &b"MZ"[..]),
        (0x3c, b"\x40\0\0\0PE\0\0\x4c\x01\x01"),
        (0x54, b"\xe0\0\x02\x01\x0b\x01"),
        (0xb4, &words(&[16, 0, 0, 0, 0, 0x1000, 0x1e00])),
        (0x138, b".data"),
        (0x140, &words(&[0x1e00, 0x1000, 0x1e00, 0x200])),
        (0x200, &[&tree.concat(), &leaf, resource].concat()),
    ] {
        file[offset..][..bytes.len()].copy_from_slice(bytes);
    }
    [&file, overlay].concat()
}

fn stub(overlay: &[u8]) -> Vec<u8> {
    pe(1, b"", overlay)
}

/// Opens a file with an allowance of 1 MiB.
fn open(file: &[u8]) -> Option<(&'static str, Result<Files, Error>)> {
    let mut allowance = Allowance::default();
    allowance.spend(Allowance::BYTES - (1 << 20)).unwrap();
    let found = unwrap(file, &mut allowance)?;
    let files = found
        .members
        .map(|all| all.into_iter().map(|m| (m.name, m.bytes)).collect());
    Some((found.format, files))
}

#[test]
fn autoit_gives_its_script_and_files() {
    let files: Files = vec![
        ("script.au3".into(), b"$X = 7\n".into()),
        ("a.txt".into(), b"AAAA".into()),
    ];
    for name in ["ea05.a3x", "ea06.a3x"] {
        assert_eq!(
            open(&stub(&data(name))),
            Some(("autoit", Ok(files.clone()))),
            "{name}"
        );
    }
    assert_eq!(
        open(&stub(&data("bomb.a3x"))),
        Some(("autoit", Err(Error::OverLimit)))
    );
}

#[test]
fn a_wrapper_inside_another_program_is_not_that_programs_format() {
    for overlay in [
        data("zlib.nsis"),
        data("ea06.a3x"),
        pyinstaller::archive(312, &[]),
    ] {
        assert!(open(&stub(&overlay)).is_some());
        assert_eq!(open(&stub(&stub(&overlay))), None);
        assert_eq!(open(&pe(1, &overlay, b"")), None);
    }
}

#[test]
fn wrappers_that_are_not_opened_are_named() {
    let host = b"\x8b\x12\x02\xb9\x6a\x61\x20\x38\x72\x7b\x93\x02\x14\xd7\xa0\x32";
    let bundle = |offset| pe(1, &[&words(&[offset, 0])[..], host].concat(), b"bundle");
    for (format, file) in [
        (
            "inno-setup",
            pe(11111, b"rDlPtS\xcd\xe6\xd7\x7b\x0b\x2a", b""),
        ),
        ("nuitka", pe(27, b"KAY\x28\xb5\x2f\xfd", b"")),
        ("dotnet-bundle", bundle(0x2000)),
    ] {
        assert!(matches!(open(&file), Some((f, Err(Error::Unsupported(_)))) if f == format));
    }
    assert_eq!(open(&bundle(0)), None);
    assert_eq!(open(&pe(11111, b"other", b"")), None);
}
