use std::fs;
use std::path::{Path, PathBuf};

use malcast_progress::Progress;
use malcast_samples::{Error, Found, Handle, ReadAs, ReadOptions, Wanted, discover, listed_paths};
use tempfile::TempDir;

use crate::content;
use crate::fixtures::{LISTING, tar};
use crate::utf16;

const HEX: &[u8] = b"00401000 55 8B EC\r\n";

fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

fn find(path: impl AsRef<Path>) -> Found {
    find_labelled(path.as_ref(), &[])
}

fn find_labelled(path: &Path, labels: &[&str]) -> Found {
    let labelled = |handle: &Handle| handle.file_names().any(|name| labels.contains(&name));
    discover(
        &[path.into()],
        &ReadOptions::default(),
        &labelled,
        &Progress::default(),
    )
    .unwrap()
}

fn names(found: &Found) -> Vec<String> {
    found.handles.iter().map(Handle::relative).collect()
}

fn mixed() -> TempDir {
    let inner = tar(&[("deep", b"3")]);
    let archive = tar(&[
        ("F/m", b"2"),
        ("F/in.tar", &inner),
        ("Y.bytes", HEX),
        ("Y.asm", LISTING),
    ]);
    folder(&[
        ("b/X.asm", LISTING),
        ("b/X.bytes", HEX),
        ("b/Z.asm", LISTING),
        ("a/one", b"1"),
        ("a/Thumbs.db", b""),
        (".git/config", b""),
        ("c.tar", &archive),
    ])
}

#[test]
fn a_folder_gives_files_members_and_pairs_in_order() {
    let found = find(mixed());
    let expected = [
        "a/one",
        "b/X",
        "b/Z.asm",
        "c.tar!F/m",
        "c.tar!F/in.tar!deep",
        "c.tar!Y",
    ];
    assert_eq!(names(&found), expected);
    assert!(found.problems.is_empty());
    assert!(found.handles[5].file_names().eq(["Y.bytes", "Y.asm"]));
}

#[test]
fn an_archive_that_is_given_stands_for_a_folder() {
    let folder = mixed();
    assert_eq!(
        names(&find(folder.path().join("c.tar"))),
        ["F/m", "F/in.tar!deep", "Y"]
    );
    assert_eq!(
        names(&find(folder.path().join("c.tar!F"))),
        ["in.tar!deep", "m"]
    );
    let problems = find(folder.path().join("c.tar!F/none")).problems;
    assert!(matches!(problems[..], [Error::NoMember { .. }]));
}

#[test]
fn an_archive_without_a_file_is_named() {
    let found = find(folder(&[("a.tar", &tar(&[("d/", b"")]))]));
    assert!(
        found.problems[0]
            .to_string()
            .ends_with("a.tar: this archive holds no file")
    );
}

#[test]
fn a_pair_has_the_views_of_both_files_and_the_hash_of_the_first() {
    let folder = mixed();
    let pair = find(folder.path().join("b")).handles[0]
        .load(Wanted::all())
        .unwrap();
    let (bytes, asm) = (crate::read("X.bytes", HEX), crate::read("X.asm", LISTING));
    assert_eq!((pair.strings, pair.sha256), (bytes.strings, bytes.sha256));
    assert_eq!((pair.opcodes, pair.imports), (asm.opcodes, asm.imports));
}

#[test]
fn every_name_and_every_serialised_handle_leads_back_to_its_sample() {
    let folder = mixed();
    for handle in find(&folder).handles {
        let sample = handle.load(Wanted::all()).unwrap();
        let again = find(handle.name()).handles;
        assert_eq!(again.len(), 1, "{}", handle.name());
        assert_eq!(again[0].load(Wanted::all()).unwrap(), sample);
        let sent: Handle = serde_json::from_str(&serde_json::to_string(&handle).unwrap()).unwrap();
        assert_eq!(sent.load(Wanted::all()).unwrap(), sample);
    }
}

#[test]
fn a_serialised_handle_notices_that_its_file_has_changed() {
    let folder = folder(&[("one", b"1")]);
    let sent = serde_json::to_string(&find(&folder).handles[0]).unwrap();
    fs::write(folder.path().join("one"), "longer").unwrap();
    let handle: Handle = serde_json::from_str(&sent).unwrap();
    assert!(matches!(
        handle.load(Wanted::SHA256),
        Err(Error::Stale { .. })
    ));
}

#[test]
fn an_archive_with_a_label_stays_whole_unless_a_member_has_one() {
    let archive = tar(&[("m", b"2")]);
    let folder = folder(&[("c.tar", &archive)]);
    let whole = find_labelled(folder.path(), &["c.tar"]);
    assert_eq!(content(&whole.handles[0].without_unwrapping()), archive);
    assert_eq!(content(&whole.handles[0]), b"2\n");
    assert_eq!(
        names(&find_labelled(folder.path(), &["c.tar", "m"])),
        ["c.tar!m"]
    );
}

#[test]
fn raw_reading_opens_no_archive_and_decodes_no_listing() {
    let options = ReadOptions {
        read_as: Some(ReadAs::Raw),
        ..ReadOptions::default()
    };
    let folder = mixed();
    let found = discover(
        &[folder.path().into()],
        &options,
        &|_| false,
        &Progress::default(),
    )
    .unwrap();
    assert_eq!(
        names(&found),
        ["a/one", "b/X.asm", "b/X.bytes", "b/Z.asm", "c.tar"]
    );
    assert_eq!(content(&found.handles[2]), HEX);
}

#[cfg(target_os = "linux")]
#[test]
fn loops_sockets_and_dead_links_are_named_and_the_rest_is_read() {
    use std::os::unix::{ffi::OsStrExt, fs::symlink, net::UnixListener};
    let folder = folder(&[("cut.zip", b"PK\x03\x04")]);
    let at = |name: &[u8]| folder.path().join(std::ffi::OsStr::from_bytes(name));
    fs::write(at(b"caf\xe9"), "latin").unwrap();
    symlink(folder.path(), at(b"loop")).unwrap();
    symlink("nowhere", at(b"dead")).unwrap();
    let _socket = UnixListener::bind(at(b"socket")).unwrap();

    let found = find(&folder);
    assert_eq!(
        found.handles.iter().map(content).collect::<Vec<_>>(),
        [b"latin"]
    );
    let causes = [
        "cut.zip: this zip",
        "dead: no such",
        "loop: this link",
        "socket: cannot",
    ];
    assert_eq!(found.problems.len(), causes.len());
    for (problem, cause) in found.problems.iter().zip(causes) {
        assert!(problem.to_string().contains(cause), "{problem}");
    }
}

#[test]
fn a_list_of_paths_reads_alike_however_it_was_saved() {
    let lists = [
        b"a b\nc\n".to_vec(),
        b"a b\0c\0".to_vec(),
        utf16("\"a b\"\r\n\r\nc \r\n"),
    ];
    for list in lists {
        let folder = folder(&[("list", &list)]);
        let paths = listed_paths(&fs::read(folder.path().join("list")).unwrap());
        assert_eq!(paths, ["a b", "c"].map(PathBuf::from));
    }
}

#[test]
fn a_cancelled_search_stops() {
    let (folder, progress) = (mixed(), Progress::default());
    progress.cancel();
    let found = discover(
        &[folder.path().into()],
        &ReadOptions::default(),
        &|_| false,
        &progress,
    );
    assert!(matches!(found, Err(malcast_progress::Cancelled)));
}
