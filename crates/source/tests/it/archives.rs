use malcast_source::{Entry, Error, Passwords};

use crate::pack::*;

#[test]
fn every_kind_of_archive_gives_its_members_whatever_it_is_called() {
    let expected = owned(&[("a!one", FILES[0].1), ("a!in/two", FILES[1].1)]);
    for archive in every_kind() {
        assert_eq!(unpacked("a", archive).unwrap(), expected);
    }
}

#[test]
fn archives_inside_archives_are_opened() {
    let inner = zip_aes(&[("x.gz", &gzip(b"payload"))], "infected");
    let outer = seven_zip(&[("inner.zip", &inner)], None);
    let expected = owned(&[("a.7z!inner.zip!x.gz!x", b"payload")]);
    assert_eq!(unpacked("a.7z", outer).unwrap(), expected);
}

#[test]
fn another_password_is_asked_for_and_then_used() {
    for archive in [
        zip_crypto(FILES, "s3"),
        zip_aes(FILES, "s3"),
        seven_zip(FILES, Some("s3")),
    ] {
        let entry = Entry::memory("a", archive);
        let refusal = unpack(&entry, &Passwords::default()).unwrap_err();
        assert!(matches!(refusal, Error::Password { .. }), "{refusal}");
        let files = unpack(&entry, &Passwords::new(&["s3".into()])).unwrap();
        assert_eq!(files[1].1, FILES[1].1);
    }
}

#[test]
fn a_wrong_password_that_passes_the_check_byte_is_not_taken() {
    let wrong: Vec<String> = (0..2000).map(|number| number.to_string()).collect();
    let entry = Entry::memory("a", zip_crypto(FILES, "infected"));
    assert_eq!(
        unpack(&entry, &Passwords::new(&wrong)).unwrap()[0].1,
        FILES[0].1
    );
}

#[test]
fn documents_and_apps_stay_whole() {
    for mark in [
        "[Content_Types].xml",
        "AndroidManifest.xml",
        "META-INF/MANIFEST.MF",
    ] {
        let package = zip(&[("data", b"x"), (mark, b"x")]);
        assert_eq!(
            unpacked("a", package.clone()).unwrap(),
            owned(&[("a", &package)])
        );
    }
}

#[test]
fn archives_that_were_joined_give_the_members_of_all() {
    let (one, two, three): (&[u8], &[u8], &[u8]) = (b"1", b"2", b"3");
    for pack in [zip, tar] {
        let parts = [
            pack(&[("x", one)]),
            pack(&[]),
            pack(&[("y", two)]),
            pack(&[("./d/z", three)]),
        ];
        let expected = owned(&[("a!x", one), ("a!y", two), ("a!d/z", three)]);
        assert_eq!(unpacked("a", parts.concat()).unwrap(), expected);
    }
    let parts = [
        seven_zip(&[("x", one)], None),
        seven_zip(&[("y", two)], None),
    ];
    let members = unpacked("a", parts.concat()).unwrap();
    assert!(members.iter().map(|member| &member.1).eq([one, two]));
}

#[test]
fn members_of_one_name_are_all_read() {
    let mut archive = zip(&[("name1", b"first"), ("name2", b"second")]);
    while let Some(at) = archive.windows(5).position(|window| window == b"name2") {
        archive[at + 4] = b'1';
    }
    let expected = owned(&[("a!name1", b"first"), ("a!name1", b"second")]);
    assert_eq!(unpacked("a", archive).unwrap(), expected);
}

#[test]
fn a_solid_archive_is_decoded_once_however_its_members_are_read() {
    for archive in [seven_zip(FILES, None), gzip(&tar(FILES))] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("solid");
        std::fs::write(&path, archive).unwrap();
        let members = Entry::file(&path).unwrap().members(&Passwords::default());
        let members = members.unwrap().unwrap();
        let text = |index: usize| {
            members[index]
                .read(|reader| std::io::read_to_string(reader))
                .unwrap()
        };

        assert_eq!(text(1), "the second file");
        std::fs::remove_file(&path).unwrap();
        assert_eq!([text(0), text(1)], ["first file", "the second file"]);
    }
}
