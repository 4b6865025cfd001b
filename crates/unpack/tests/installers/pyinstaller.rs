use std::io::Read;

use flate2::{Compression, read::ZlibEncoder};
use malcast_unpack::Error;

use crate::{data, open, stub, words};

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut stream = Vec::new();
    ZlibEncoder::new(bytes, Compression::fast())
        .read_to_end(&mut stream)
        .unwrap();
    stream
}

/// An archive whose magic is not PyInstaller's.
pub fn archive(version: usize, entries: &[(u8, &str, &[u8])]) -> Vec<u8> {
    let numbers = |all: [usize; 4]| all.map(|number| (number as u32).to_be_bytes()).concat();
    let (mut content, mut table) = (Vec::new(), Vec::new());
    for &(kind, name, bytes) in entries {
        let stored = zlib(bytes);
        table.extend(numbers([
            19 + name.len(),
            content.len(),
            stored.len(),
            bytes.len(),
        ]));
        table.extend([&[1, kind], name.as_bytes(), &[0]].concat());
        content.extend(stored);
    }
    let cookie = numbers([
        content.len() + table.len() + 88,
        content.len(),
        table.len(),
        version,
    ]);
    [
        content,
        table,
        b"changed!".into(),
        cookie,
        format!("{:\0<64}", "python3.dll").into(),
    ]
    .concat()
}

fn pyz(names: &[&str], stored: &[u8]) -> Vec<u8> {
    let mut table = vec![b')', names.len() as u8];
    for (index, name) in names.iter().enumerate() {
        table.extend(
            [
                &[b')', 2, b'z', name.len() as u8],
                name.as_bytes(),
                b")\x03",
            ]
            .concat(),
        );
        for number in [0, 12 + index * stored.len(), stored.len()] {
            table.extend([vec![b'i'], words(&[number as u32])].concat());
        }
    }
    let offset = (12 + names.len() * stored.len()) as u32;
    [
        b"PYZ\0....",
        &offset.to_be_bytes()[..],
        &stored.repeat(names.len()),
        &table,
    ]
    .concat()
}

fn names(entries: &[(u8, &str, &[u8])]) -> Vec<String> {
    let files = open(&stub(&archive(312, entries))).unwrap().1.unwrap();
    files.into_iter().map(|(name, _)| name).collect()
}

#[test]
fn every_python_gives_the_same_text() {
    let text = "Station\nrequests\ntowns\nReports the weather.\n\nStation\nread\n\n\
        read\nHOST\nget\nhour\nhours\nrequests\nself\ntowns\nurl\n\
        /api?hours=\n86400\nFirst line.\nSecond line.\nhttps://\nkey\n";
    for (major, minor) in [(2, 7), (3, 6), (3, 9), (3, 11), (3, 12), (3, 13)] {
        let code = data(&format!("python{major}.{minor}.marshal"));
        let file = stub(&archive(major * 100 + minor, &[(b's', "main", &code)]));
        let files = open(&file).unwrap().1.unwrap();
        assert_eq!(
            String::from_utf8_lossy(&files[0].1),
            text,
            "{major}.{minor}"
        );
    }
}

#[test]
fn only_the_programs_own_parts_are_members() {
    let code = data("python3.12.marshal");
    let modules = pyz(
        &["os", "requests", "towns", "towns.north", "unreached"],
        &zlib(&code),
    );
    let mut entries = vec![(b's', "pyi_rth_inspect", &code[..]), (b's', "main", &code)];
    entries.push((b'z', "PYZ.pyz", &modules));
    let files = [
        "python312.dll",
        "base_library.zip",
        "unreached/a.pem",
        "bin/tool.exe",
    ];
    entries.extend(files.map(|name| (b'x', name, &b"content"[..])));
    assert_eq!(
        names(&entries),
        ["main.py", "towns.py", "towns/north.py", "bin/tool.exe"]
    );
}

#[test]
fn encrypted_modules_leave_the_script_readable() {
    let (code, modules) = (data("python3.12.marshal"), pyz(&["towns"], b"ciphertext"));
    assert_eq!(
        names(&[(b's', "main", &code), (b'z', "PYZ.pyz", &modules)]),
        ["main.py"]
    );
}

#[test]
fn an_old_script_is_its_source() {
    let file = stub(&archive(27, &[(b's', "main", b"class A: pass\n\0")]));
    assert_eq!(
        open(&file).unwrap().1,
        Ok(vec![("main.py".into(), b"class A: pass\n".into())])
    );
}

#[test]
fn bombs_are_refused() {
    let objects = [b"(\0\0\x01\0".into(), vec![b'N'; 1 << 16]].concat();
    for script in [vec![0; 2 << 20], objects] {
        let file = stub(&archive(312, &[(b's', "main", &script)]));
        assert_eq!(open(&file), Some(("pyinstaller", Err(Error::OverLimit))));
    }
}
