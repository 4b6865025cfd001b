//! Word, Excel and PowerPoint as compound files (MS-CFB), and the objects that documents embed.

use std::collections::BTreeMap;
use std::io::Cursor;

use super::{Parts, excel, powerpoint, vba, word};
use crate::Error;
use crate::fields::{le32, slice, terminated};

pub(super) const SIGNATURE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";
const MAX_ENTRIES: usize = 8192;
const MAX_PATH: usize = 512;
/// The streams of which a document has one.
const MAIN: [&str; 5] = [
    "WordDocument",
    "Workbook",
    "Book",
    "PowerPoint Document",
    "EncryptedPackage",
];
/// In lower case, the streams and storages of styles, settings, signatures and the layout of forms.
const TEMPLATE: [&str; 12] = [
    "0table",
    "1table",
    "_signatures",
    "_xmlsignatures",
    "ctls",
    "current user",
    "f",
    "msodatastore",
    "project",
    "projectlk",
    "projectwm",
    "vba",
];

type File<'a> = cfb::CompoundFile<Cursor<&'a [u8]>>;
/// By path, in lower case, as names are compared without it.
pub(super) type Streams = BTreeMap<String, Vec<u8>>;

/// `None` for any other compound file.
pub(super) fn read_document(file: &[u8], parts: &mut Parts) -> Option<Result<(), Error>> {
    let is_named = |name: &&str| {
        let wide: Vec<u8> = name
            .bytes()
            .chain([0])
            .flat_map(|letter| [letter, 0])
            .collect();
        file.chunks(128).any(|entry| entry.starts_with(&wide))
    };
    match File::open(Cursor::new(file)) {
        Ok(file) => MAIN
            .iter()
            .any(|name| file.is_stream(name))
            .then(|| read(file, parts)),
        Err(cause) => MAIN
            .iter()
            .any(is_named)
            .then(|| Err(Error::damaged(cause))),
    }
}

pub(super) fn read_object(file: &[u8], parts: &mut Parts) -> Result<(), Error> {
    read(
        File::open(Cursor::new(file)).map_err(Error::damaged)?,
        parts,
    )
}

fn read(mut file: File, parts: &mut Parts) -> Result<(), Error> {
    let mut paths = Vec::new();
    for (count, entry) in file.walk().enumerate() {
        if count >= MAX_ENTRIES || entry.path().as_os_str().len() > MAX_PATH {
            return Err(Error::damaged(
                "it has too many streams, or they lie too deep",
            ));
        }
        paths.extend(entry.is_stream().then(|| entry.path().to_owned()));
    }
    let mut streams = Streams::new();
    for path in paths {
        let bytes = parts
            .allowance
            .read(file.open_stream(&path).map_err(Error::damaged)?)?;
        streams.insert(
            path.to_string_lossy().to_lowercase().replace('\\', "/"),
            bytes,
        );
    }
    let (mut failure, before) = (None, parts.members.len());
    for path in streams.keys() {
        match read_stream(path, &streams, parts) {
            Err(Error::OverLimit) => return Err(Error::OverLimit),
            outcome => failure = failure.or(outcome.err()),
        }
    }
    // Macros are not encrypted with the text, and are enough to judge by.
    failure
        .filter(|_| parts.members.len() == before)
        .map_or(Ok(()), Err)
}

fn read_stream(path: &str, streams: &Streams, parts: &mut Parts) -> Result<(), Error> {
    let (folder, own_name) = path.rsplit_once('/').unwrap_or_default();
    let (name, bytes) = (path.trim_start_matches('/'), &streams[path]);
    let is_template = |part: &str| TEMPLATE.contains(&part) || part.starts_with(char::is_control);
    match own_name {
        "dir" if folder.ends_with("/vba") => vba::read(folder, streams, parts),
        "worddocument" => parts.add_text(name, word::text(bytes, folder, streams)?),
        "workbook" | "book" => parts.add_text(name, excel::workbook(bytes)?),
        "powerpoint document" => powerpoint::read(name, bytes, parts),
        "encryptedpackage" => Err(Error::Unsupported("an encrypted document".to_owned())),
        "encryptioninfo" => Ok(()),
        "\x01ole10native" => {
            let file = packaged_file(bytes).or(bytes.get(4..)).unwrap_or_default();
            parts.allowance.spend(file.len())?;
            parts.add_embedded(&name.replace('\x01', ""), file.to_vec())
        }
        _ if name.split('/').any(is_template) => Ok(()),
        _ => {
            // Word pads its stream of pictures and fields with zeros.
            let end = bytes
                .iter()
                .rposition(|&byte| byte != 0)
                .map_or(0, |last| last + 1);
            let bytes = if own_name == "data" {
                &bytes[..end]
            } else {
                bytes
            };
            parts.allowance.spend(bytes.len())?;
            parts.add_embedded(name, bytes.to_vec())
        }
    }
}

/// What Packager wraps: after a label and two paths, the file with its length.
fn packaged_file(stream: &[u8]) -> Option<&[u8]> {
    let mut rest = stream.get(4..)?.strip_prefix(b"\x02\0")?;
    for _ in 0..2 {
        rest = &rest[terminated(rest)?.len()..];
    }
    let rest = rest.get(8..)?.get(le32(rest, 4)?..)?;
    slice(rest, 4, le32(rest, 0)?)
}
