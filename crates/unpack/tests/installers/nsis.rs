use std::io::Read;

use flate2::{Compression, read::DeflateEncoder};
use malcast_unpack::Error;

use crate::{data, open, stub, words};

/// A solid installer of one file, named `a`.
fn installer(content: &[u8], compress: impl Fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
    let tables = words(&[0, 0, 0, 0, 0, 36, 1, 64, 0]);
    let script = [tables, words(&[20, 0, 1, 0, 0, 0, 0]), b"\0a\0".into()].concat();
    let block = |bytes: &[u8]| [&words(&[bytes.len() as u32]), bytes].concat();
    let stream = compress(&[block(&script), block(content)].concat());
    let lengths = words(&[script.len() as u32, 28 + stream.len() as u32]);
    stub(
        &[
            b"\0\0\0\0\xef\xbe\xad\xdeNullsoftInst",
            &lengths[..],
            &stream,
        ]
        .concat(),
    )
}

fn deflate(level: u32) -> impl Fn(&[u8]) -> Vec<u8> {
    move |bytes| {
        let mut stream = Vec::new();
        DeflateEncoder::new(bytes, Compression::new(level))
            .read_to_end(&mut stream)
            .unwrap();
        stream
    }
}

#[test]
fn every_compressor_gives_the_installed_file_without_stock_files() {
    for name in [
        "zlib",
        "bzip2",
        "lzma",
        "zlib-solid",
        "bzip2-solid",
        "lzma-solid",
    ] {
        let files = vec![("src/sample.py".into(), data("sample.py"))];
        let file = stub(&data(&format!("{name}.nsis")));
        assert_eq!(open(&file), Some(("nsis", Ok(files))), "{name}");
        assert!(matches!(
            open(&file[..file.len() - 60]),
            Some(("nsis", Err(Error::Damaged(_))))
        ));
    }
}

#[test]
fn long_streams_inflate_to_what_was_deflated() {
    let content: Vec<u8> = (0..600_000u64)
        .map(|n| (n * n / 1001 % 251) as u8)
        .collect();
    for level in [0, 1, 9] {
        let files = open(&installer(&content, deflate(level)))
            .unwrap()
            .1
            .unwrap();
        assert!(files == [("a".into(), content.clone())], "level {level}");
    }
}

#[test]
fn a_stored_block_needs_no_complement() {
    let file = installer(b"payload", |bytes| {
        [&[1, bytes.len() as u8, 0], bytes].concat()
    });
    assert_eq!(
        open(&file),
        Some(("nsis", Ok(vec![("a".into(), b"payload".into())])))
    );
}

#[test]
fn a_bomb_is_refused() {
    let file = installer(&vec![0; 2 << 20], deflate(1));
    assert_eq!(open(&file), Some(("nsis", Err(Error::OverLimit))));
}
