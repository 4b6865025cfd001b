//! What file managers and version control leave among a user's files.
//!
//! Malware hides under just such names, so a file is clutter only if its content is what its name
//! promises. Anything that is not recognised is a sample.

use std::io::{self, Read};

use crate::Entry;

/// No more of a file is looked at.
const MOST_BYTES: u64 = 64 << 20;
/// Files of settings are smaller than this.
const MOST_TEXT_BYTES: usize = 1 << 20;

/// Whether a file with this name and content is what a program leaves there.
type Recogniser = fn(&str, &[u8]) -> bool;

/// The names of files, and of folders at any depth above them, and what each may hold.
const CLUTTER: [(&str, Recogniser); 16] = [
    (".DS_Store", is_finder_data),
    ("__MACOSX", is_finder_data),
    (".Spotlight-V100", is_finder_data),
    (".fseventsd", is_finder_data),
    (".Trashes", is_finder_data),
    ("@eaDir", is_finder_data),
    ("Thumbs.db", is_thumbnail_cache),
    ("ehthumbs.db", is_thumbnail_cache),
    ("desktop.ini", is_ini),
    (".directory", is_ini),
    (".git", is_git_data),
    (".gitkeep", is_pattern_list),
    (".gitignore", is_pattern_list),
    (".gitattributes", is_pattern_list),
    (".svn", is_subversion_data),
    (".ipynb_checkpoints", is_notebook),
];

fn recogniser(name: &str) -> Option<Recogniser> {
    if name.starts_with("._") {
        return Some(is_finder_data);
    }
    let known = CLUTTER
        .iter()
        .find(|(own, _)| own.eq_ignore_ascii_case(name));
    known.map(|&(_, recogniser)| recogniser)
}

/// Whether file managers or version control use this name for a file or a folder of their own.
pub fn is_clutter_name(name: &str) -> bool {
    recogniser(name).is_some()
}

impl Entry {
    /// Whether it is clutter both by name and by content. Only `path`, the end of its name that lies
    /// below what the user named, counts.
    pub fn is_clutter(&self, path: &str) -> bool {
        let parts = || path.split(['/', '\\', '!']);
        let recognisers: Vec<_> = parts().filter_map(recogniser).collect();
        let (name, mut content) = (parts().next_back().unwrap_or(path), Vec::new());
        let read = |reader: &mut dyn Read| reader.take(MOST_BYTES).read_to_end(&mut content);
        !recognisers.is_empty()
            && self.read(read).is_ok()
            && (content.is_empty() || recognisers.iter().any(|fits| fits(name, &content)))
    }
}

/// AppleDouble, or the Finder's settings.
fn is_finder_data(_: &str, content: &[u8]) -> bool {
    content.starts_with(b"\0\x05\x16\x07") || content.starts_with(b"\0\0\0\x01Bud1")
}

/// A compound file, as installers and documents are too, whose streams are all thumbnails:
/// `Catalog`, `12` or `256_e3f1`. Its directory has 128 aligned bytes for each (MS-CFB 2.6.1).
fn is_thumbnail_cache(_: &str, content: &[u8]) -> bool {
    let stream_name = |entry: &[u8; 128]| {
        let [length @ 4..=64, 0, 2, 0 | 1] = entry[64..68] else {
            return None;
        };
        let (name, end) = entry[..usize::from(length)].split_last_chunk::<2>()?;
        let units = name.as_chunks().0.iter().copied().map(u16::from_le_bytes);
        (*end == [0, 0]).then(|| String::from_utf16_lossy(&Vec::from_iter(units)))
    };
    let is_thumbnail =
        |name: String| name == "Catalog" || name.chars().all(|c| c.is_ascii_hexdigit() || c == '_');
    let mut streams = content.as_chunks().0.iter().filter_map(stream_name);
    content.starts_with(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1") && streams.all(is_thumbnail)
}

/// Whether it is a small text whose lines, but for blank ones and comments, pass a test together.
fn is_text_of(content: &[u8], fit: impl Fn(&[&str]) -> bool) -> bool {
    if content.len() > MOST_TEXT_BYTES {
        return false;
    }
    let text = encoding_rs::WINDOWS_1252.decode(content).0;
    let lines = text.split(['\r', '\n']).map(str::trim);
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with(['#', ';']));
    !text.starts_with("#!") && !text.contains('\0') && fit(&Vec::from_iter(lines))
}

fn is_ini(_: &str, content: &[u8]) -> bool {
    let is_section = |line: &str| line.starts_with('[') && line.ends_with(']');
    is_text_of(content, |lines| {
        lines.first().is_some_and(|line| is_section(line))
            && lines
                .iter()
                .all(|line| is_section(line) || line.contains('='))
    })
}

/// Each line is a pattern of paths, perhaps with attributes such as `eol=lf` after it.
fn is_pattern_list(name: &str, content: &[u8]) -> bool {
    let is_made_of = |word: &str, marks: &str| {
        word.len() <= 255
            && word
                .chars()
                .all(|c| c.is_alphanumeric() || marks.contains(c))
    };
    let fits = |line: &&str| {
        let mut words = line.split_whitespace();
        words
            .next()
            .is_some_and(|pattern| is_made_of(pattern, "*?[]!/\\._-~#$@+"))
            && words.all(|word| name == ".gitattributes" && is_made_of(word, "-_=!"))
    };
    is_text_of(content, |lines| lines.iter().all(fits))
}

/// The files of gitrepository-layout(5), by how each starts. A hook that would run is a sample.
fn is_git_data(name: &str, content: &[u8]) -> bool {
    const STARTS: [&[u8]; 13] = [
        b"PACK\0",
        b"\xfftOc",
        b"RIDX",
        b"MIDX",
        b"BITM",
        b"CGPH",
        b"DIRC",
        b"ref: ",
        b"gitdir: ",
        b"P pack-",
        b"# pack-refs",
        b"# git ls-files",
        b"Unnamed repository",
    ];
    let is_object = || {
        let mut start = Vec::new();
        let mut inflated = flate2::read::ZlibDecoder::new(content).take(7);
        io::copy(&mut inflated, &mut start).is_ok()
            && [&b"blob "[..], b"tree ", b"commit ", b"tag "]
                .iter()
                .any(|kind| start.starts_with(kind))
    };
    let starts_with_id = content
        .get(..40)
        .is_some_and(|id| id.iter().all(u8::is_ascii_hexdigit));
    STARTS.iter().any(|start| content.starts_with(start))
        || starts_with_id
        || (name.ends_with(".sample") && content.starts_with(b"#!"))
        || (name.ends_with("MSG") && is_text_of(content, |_| true))
        || is_ini(name, content)
        || is_object()
}

/// A working copy's database, and the files that hold its format's number.
fn is_subversion_data(_: &str, content: &[u8]) -> bool {
    content.starts_with(b"SQLite format 3\0") || content.trim_ascii().iter().all(u8::is_ascii_digit)
}

fn is_notebook(name: &str, content: &[u8]) -> bool {
    name.ends_with("-checkpoint.ipynb") && content.starts_with(b"{")
}
