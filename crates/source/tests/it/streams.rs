use std::io::{Read, read_to_string};

use malcast_source::{Error, Stream, open, open_bytes};

use crate::pack::*;

fn texts(streams: Vec<Stream>) -> Vec<String> {
    streams
        .into_iter()
        .map(|stream| read_to_string(stream.reader).unwrap())
        .collect()
}

#[test]
fn a_long_table_reads_alike_however_it_is_packed() {
    let table: String = (0..100_000).map(|row| format!("{row},Emotet\n")).collect();
    let (start, end) = table.as_bytes().split_at(1234);
    let files: Files = &[("t.csv", table.as_bytes())];
    let in_two_parts = [gzip(start), gzip(end)].concat();
    for packed in [
        files[0].1.to_vec(),
        in_two_parts,
        zstd(files[0].1),
        zip(files),
        seven_zip(files, None),
    ] {
        assert_eq!(texts(open_bytes("t", packed).unwrap()), [table.as_str()]);
    }
}

#[test]
fn a_stream_that_is_cut_off_fails_instead_of_ending() {
    let table: String = (0..100_000).map(|row| format!("{row},Emotet\n")).collect();
    let mut packed = gzip(table.as_bytes());
    packed.truncate(packed.len() / 2);
    let mut stream = open_bytes("t.gz", packed).unwrap().remove(0);
    assert!(stream.reader.read_to_end(&mut Vec::new()).is_err());
    assert!(stream.reader.read(&mut [0]).is_err());
}

#[test]
fn bzip2_and_xz_are_read_through_all_their_parts_and_fail_where_they_are_cut_off() {
    for pack in [bzip2, xz] {
        let packed = [pack(b"first, "), pack(b"second")].concat();
        let cut = packed[..packed.len() - 8].to_vec();
        assert_eq!(texts(open_bytes("t", packed).unwrap()), ["first, second"]);
        assert!(matches!(
            open_bytes("t.xz", cut),
            Err(Error::Damaged { .. })
        ));
    }
}

#[test]
fn a_member_is_a_path_like_any_other() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a!.zip"), zip(FILES)).unwrap();
    assert_eq!(
        texts(open(&folder.path().join("a!.zip!in/two")).unwrap()),
        ["the second file"]
    );
    assert!(open(&folder.path().join("a!.zip!three")).is_err());
}

#[test]
fn a_folder_a_missing_file_and_an_empty_archive_each_say_so() {
    let folder = tempfile::tempdir().unwrap();
    assert!(matches!(open(folder.path()), Err(Error::Folder { .. })));
    let missing = open(&folder.path().join("gone.csv")).unwrap_err();
    assert!(
        missing
            .to_string()
            .ends_with("gone.csv: no such file or folder")
    );
    assert!(matches!(
        open_bytes("a.zip", zip(&[])),
        Err(Error::Empty { .. })
    ));
}
