//! The images in `tests/containers` were made by genisoimage, the installer by wixl, and the
//! `rar*.rar` files by the writer of rars. Checksums are of what GNU tar extracts.

use std::io::Write;

use malcast_source::{Entry, Error, Passwords};

use crate::pack::*;

fn file(name: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/tests/containers/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

fn image(name: &str) -> Vec<u8> {
    zstd::decode_all(&file(&format!("{name}.zst"))[..]).unwrap()
}

fn sorted(container: Vec<u8>) -> Vec<(String, Vec<u8>)> {
    let mut members = unpacked("a", container).unwrap();
    members.sort();
    members
}

#[test]
fn each_container_gives_its_content() {
    const FIRST: (usize, u32) = (5034, 0xc037_d9b2);
    const BOTH: &[(usize, u32)] = &[FIRST, (4453, 0x5356_40a7)];
    for (name, expected) in [
        ("long.zst", &[FIRST][..]),
        ("padded.gz", &[FIRST]),
        ("s.bin.bz2", &[FIRST]),
        ("s.bin.cart", &[FIRST]),
        ("s.rar", &[FIRST]),
        ("s.cab", BOTH),
        ("s.tar.xz", BOTH),
        ("v7.tar", BOTH),
    ] {
        let whole = file(name);
        let found = sorted(whole.clone()).into_iter().map(|(_, bytes)| {
            let mut sum = flate2::Crc::new();
            sum.update(&bytes);
            (bytes.len(), sum.sum())
        });
        assert_eq!(Vec::from_iter(found), expected, "{name}");
        assert!(unpacked("a", whole[..2000].to_vec()).is_err(), "{name}");
    }
}

#[test]
fn padding_and_trailing_bytes_are_passed_over_in_every_compression() {
    for pack in [gzip, zstd, bzip2, xz] {
        let packed = [
            pack(b"one"),
            vec![0; 70_001],
            pack(b"two"),
            b"\nsignature".to_vec(),
        ];
        assert_eq!(sorted(packed.concat()), owned(&[("a!a", b"onetwo")]));
    }
}

#[test]
fn rar_is_read_solid_and_under_passwords() {
    let expected = owned(&[
        ("a!one", &FILES[0].1.repeat(20)),
        ("a!in/two", &FILES[1].1.repeat(20)),
    ]);
    for version in ["rar40", "rar50"] {
        for kind in ["solid", "headers"] {
            assert_eq!(
                unpacked("a", file(&format!("{version}-{kind}.rar"))).unwrap(),
                expected
            );
        }
        let locked = Entry::memory("a", file(&format!("{version}-locked.rar")));
        let refusal = unpack(&locked, &Passwords::default());
        assert!(
            matches!(refusal, Err(Error::Password { .. })),
            "{refusal:?}"
        );
        assert_eq!(
            unpack(&locked, &Passwords::new(&["no".into(), "s3".into()])).unwrap(),
            expected
        );
    }
}

#[test]
fn disc_images_give_their_files_under_long_names() {
    let expected = owned(&[
        ("a!A long name.é.txt", b"x"),
        ("a!in/two", FILES[1].1),
        ("a!one", FILES[0].1),
    ]);
    for name in ["joliet.iso", "rock-ridge.iso", "udf.iso"] {
        assert_eq!(sorted(image(name)), expected, "{name}");
        let cut = unpacked("a", image(name)[..40_000].to_vec());
        assert!(matches!(cut, Err(Error::Damaged { .. })), "{name}");
    }
}

#[test]
fn a_directory_that_holds_itself_is_refused() {
    let mut image = image("rock-ridge.iso");
    let root = image[0x8000 + 158..][..16].to_vec();
    let record = image
        .windows(7)
        .position(|window| window == b"\x01\0\0\x01\x02IN")
        .unwrap()
        - 28;
    image[record + 2..][..16].copy_from_slice(&root);
    assert!(matches!(unpacked("a", image), Err(Error::Damaged { .. })));
}

#[test]
fn an_installer_gives_its_files_under_their_real_names() {
    let installer = image("installer.msi");
    assert_eq!(
        sorted(installer.clone()),
        owned(&[
            ("a!Binary/action", FILES[1].1),
            ("a!real name.txt", FILES[0].1)
        ])
    );
    let cut = unpacked("a", installer[..installer.len() - 512].to_vec());
    assert!(matches!(cut, Err(Error::Damaged { .. })), "{cut:?}");
}

/// One folder with one file, from blocks and the sizes that they expand to.
fn cabinet(method: u32, size: u32, blocks: &[(&[u8], u16)]) -> Vec<u8> {
    let folder = method << 16 | blocks.len() as u32;
    let words = [
        0x4643_534d,
        0,
        0,
        0,
        44,
        0,
        0x1_0103,
        1,
        0,
        62,
        folder,
        size,
        0,
        0,
        0,
    ];
    let mut file = [words.map(u32::to_le_bytes).as_flattened(), b"x\0"].concat();
    for (block, size) in blocks {
        file.extend(
            [
                &[0; 4][..],
                &(block.len() as u16).to_le_bytes(),
                &size.to_le_bytes(),
                block,
            ]
            .concat(),
        );
    }
    file
}

#[test]
fn cabinets_are_read_in_each_method_but_quantum() {
    let mut second = flate2::Compress::new(flate2::Compression::best(), false);
    second.set_dictionary(b"first file").unwrap();
    let mut packed = Vec::with_capacity(64);
    packed.write_all(b"CK").unwrap();
    second
        .compress_vec(b"first file", &mut packed, flate2::FlushCompress::Finish)
        .unwrap();
    let lzx = b"\0\x30\x40\x01\x01\0\0\0\x01\0\0\0\x01\0\0\0first filefirst file";
    for file in [
        cabinet(0, 20, &[(b"first file", 10), (b"first file", 10)]),
        cabinet(
            1,
            20,
            &[(b"CK\x01\x0a\0\xf5\xfffirst file", 10), (&packed, 10)],
        ),
        cabinet(0x0f03, 20, &[(lzx, 20)]),
    ] {
        assert_eq!(sorted(file), owned(&[("a!x", b"first filefirst file")]));
    }
    assert!(matches!(
        unpacked("a", cabinet(2, 1, &[(b"x", 1)])),
        Err(Error::Unsupported { .. })
    ));
    assert!(matches!(
        unpacked("a", cabinet(1, u32::MAX, &[])),
        Err(Error::Expansion { .. })
    ));
}

#[test]
fn the_archive_of_a_self_extractor_is_read_without_its_stub_and_before_its_signature() {
    let mut stub = std::io::Cursor::new(vec![b'M'; 5000]);
    stub.set_position(5000);
    let mut writer = zip::ZipWriter::new(stub);
    writer
        .start_file("one", zip::write::SimpleFileOptions::default())
        .unwrap();
    writer.write_all(b"first file").unwrap();
    let counted_from_stub = writer.finish().unwrap().into_inner().split_off(5000);
    assert_eq!(
        sorted(counted_from_stub.clone()),
        owned(&[("a!one", b"first file")])
    );
    for archive in [
        counted_from_stub,
        zip(FILES),
        seven_zip(FILES, None),
        file("s.cab"),
        file("s.rar"),
        file("rar40-solid.rar"),
        file("rar50-solid.rar"),
    ] {
        let signed = [&archive[..], &b"\0\0\0\0\x30\x82 signature".repeat(6000)].concat();
        assert_eq!(sorted(signed), sorted(archive));
    }
}

#[test]
fn formats_that_are_not_read_are_named_but_text_and_blank_files_are_samples() {
    let fixed_disk = [&[1; 510][..], b"\x55\xaaconectix", &[0; 504]].concat();
    for (name, start) in [
        ("ACE", &b"\x01\x02\x31\0\0\0\x90**ACE**"[..]),
        ("ARJ", b"\x60\xea\x28\0\x22\x0b\x01\x02\x10\0\x02"),
        ("LZH", b"\x20\x01-lh5-\0\0\0\0\0\0\0\0\0\0\0\0\x20\x02"),
        ("VHD", &fixed_disk),
        ("WIM", b"MSWIM\0\0\0"),
    ] {
        let refusal = unpacked("a", start.to_vec());
        assert!(
            matches!(refusal, Err(Error::Unsupported { format, .. }) if format == name),
            "{name}"
        );
    }
    for plain in [&b"070701,12\n"[..], b"CART,MSCF\n", &[0; 50_000]] {
        assert_eq!(sorted(plain.to_vec()), owned(&[("a", plain)]));
    }
}
