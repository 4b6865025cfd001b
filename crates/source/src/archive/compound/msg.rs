//! The attachments of an Outlook message (MS-OXMSG), and of the messages that are attached to it.

use std::io;
use std::path::Path;

use encoding_rs::{UTF_16LE, WINDOWS_1252};

use super::Compound;
use crate::archive::Listed;
use crate::archive::fields::name_in;
use crate::format::first_bytes;
use crate::limits::{MAX_NESTING, MAX_PATH};

const PROPERTIES: &str = "__properties_version1.0";
const ATTACHMENT: &str = "__attach_version1.0_";
const DATA: &str = "__substg1.0_37010102";
/// An attached message, or an OLE object.
const OBJECT: &str = "__substg1.0_3701000D";
/// The long file name, the short one and the name that is shown.
const NAMES: [&str; 3] = ["3707", "3704", "3001"];
/// Where an OLE object keeps a file.
const OBJECT_DATA: [&str; 3] = ["CONTENTS", "Package", "\x01Ole10Native"];

pub(super) fn is_one(compound: &Compound) -> bool {
    compound.file.is_stream(PROPERTIES)
}

pub(super) fn list(mut compound: Compound) -> io::Result<Vec<Listed>> {
    let mut listed = Vec::new();
    collect(&mut compound, Path::new("/"), "", 0, &mut listed)?;
    Ok(listed)
}

fn collect(
    compound: &mut Compound,
    message: &Path,
    folder: &str,
    depth: u8,
    listed: &mut Vec<Listed>,
) -> io::Result<()> {
    if depth >= MAX_NESTING {
        return Err(io::Error::other(
            "its messages lie too deep inside one another",
        ));
    }
    let entries = compound.file.read_storage(message)?;
    let attachments = entries.filter(|entry| entry.name().starts_with(ATTACHMENT));
    let attachments: Vec<_> = attachments.map(|entry| entry.path().to_owned()).collect();
    for (number, attachment) in (1..).zip(attachments) {
        let name = file_name(compound, &attachment);
        let name = name.unwrap_or_else(|| format!("attachment-{number}"));
        let (path, object) = (format!("{folder}{name}"), attachment.join(OBJECT));
        let streams = OBJECT_DATA.iter().map(|stream| object.join(stream));
        let mut streams = [attachment.join(DATA)].into_iter().chain(streams);
        if let Some(stream) = streams.find(|stream| compound.file.is_stream(stream)) {
            listed.push(Listed::of(path, compound.blob(&stream)?));
        } else if compound.file.is_storage(&object) {
            collect(compound, &object, &format!("{path}/"), depth + 1, listed)?;
        }
    }
    Ok(())
}

fn file_name(compound: &mut Compound, attachment: &Path) -> Option<String> {
    let forms = |id| [(id, "001F", UTF_16LE), (id, "001E", WINDOWS_1252)];
    NAMES
        .into_iter()
        .flat_map(forms)
        .find_map(|(id, kind, encoding)| {
            let stream = attachment.join(format!("__substg1.0_{id}{kind}"));
            let text = first_bytes(&mut compound.open(&stream).ok()?, MAX_PATH as u64).ok()?;
            Some(name_in(encoding, &text)).filter(|name| !name.is_empty())
        })
}
