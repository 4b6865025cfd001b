//! Documents and apps, as the parts that their authors put there.
//!
//! Nothing depends on how a file was zipped, and what comes from a template or a common library is
//! left out.

mod dex;
mod excel;
mod ole;
mod ooxml;
mod opendocument;
mod package;
mod powerpoint;
#[cfg(test)]
mod tests;
mod vba;
mod word;
mod xml;
mod zip;

use crate::{Allowance, Error, Member, Unwrapped};

/// The most documents around an embedded one that is still opened.
const MAX_DEPTH: u8 = 3;

/// Opens an `office` or `opendocument` file, a `jar` or an `apk`. Any other zip is a `package`,
/// since its bytes do not tell why it was kept whole. The members are sorted by name.
pub fn open_document(file: &[u8], allowance: &mut Allowance) -> Option<Unwrapped> {
    let mut parts = Parts {
        members: Vec::new(),
        allowance,
        folder: String::new(),
        depth: 0,
    };
    let (format, outcome) = match file.starts_with(ole::SIGNATURE) {
        true => ("office", ole::read_document(file, &mut parts)?),
        false => read_zip(file, &mut parts)?,
    };
    let mut members = parts.members;
    members.sort_by(|one, other| (&one.name, &one.bytes).cmp(&(&other.name, &other.bytes)));
    let members = outcome.map(|()| members);
    Some(Unwrapped { format, members })
}

fn read_zip(file: &[u8], parts: &mut Parts) -> Option<(&'static str, Result<(), Error>)> {
    if !file.starts_with(b"PK\x03\x04") {
        return None;
    }
    let entries = match zip::entries(file) {
        Ok(entries) => entries,
        Err(error) => return Some(("package", Err(error))),
    };
    let any = |fits: fn(&str) -> bool| entries.iter().any(|entry| fits(&entry.name));
    Some(
        if any(|name| name.ends_with("AndroidManifest.xml")) && any(|name| name.ends_with(".dex")) {
            ("apk", package::read_apk(&entries, parts))
        } else if ooxml::is_one(&entries) {
            ("office", ooxml::read(&entries, parts))
        } else if any(|name| name == "content.xml")
            && any(|name| matches!(name, "mimetype" | "META-INF/manifest.xml"))
        {
            ("opendocument", opendocument::read(&entries, parts))
        } else if any(|name| name == "META-INF/MANIFEST.MF" || name.ends_with(".class")) {
            ("jar", package::read(&entries, parts))
        } else {
            ("package", package::read(&entries, parts))
        },
    )
}

/// The members that were found so far.
struct Parts<'a> {
    members: Vec<Member>,
    allowance: &'a mut Allowance,
    /// The path of the embedded document that is being read.
    folder: String,
    depth: u8,
}

impl Parts<'_> {
    /// For bytes that have been paid for.
    fn add(&mut self, name: &str, bytes: Vec<u8>) {
        if !bytes.trim_ascii().is_empty() {
            let name = format!("{}{name}", self.folder);
            self.members.push(Member { name, bytes });
        }
    }

    fn add_text(&mut self, name: &str, text: Vec<u8>) -> Result<(), Error> {
        self.allowance.spend(text.len() + self.folder.len())?;
        self.add(name, text);
        Ok(())
    }

    /// An embedded document has a template of its own, so it is opened too, if it can be.
    fn add_embedded(&mut self, name: &str, bytes: Vec<u8>) -> Result<(), Error> {
        let mut inner = Parts {
            members: Vec::new(),
            allowance: self.allowance,
            folder: format!("{}{}/", self.folder, &name[..name.floor_char_boundary(255)]),
            depth: self.depth + 1,
        };
        let outcome = match bytes.starts_with(ole::SIGNATURE) {
            _ if self.depth >= MAX_DEPTH => None,
            true => Some(ole::read_object(&bytes, &mut inner)),
            false => read_zip(&bytes, &mut inner).map(|(_, outcome)| outcome),
        };
        match outcome {
            Some(Ok(())) => self.members.append(&mut inner.members),
            Some(Err(Error::OverLimit)) => return Err(Error::OverLimit),
            _ => self.add(name, bytes),
        }
        Ok(())
    }
}

/// Appends text of one or two bytes a letter as UTF-8.
fn push_text(text: &mut Vec<u8>, letters: &[u8], is_wide: bool) {
    let encoding = if is_wide {
        encoding_rs::UTF_16LE
    } else {
        encoding_rs::WINDOWS_1252
    };
    text.extend(encoding.decode_without_bom_handling(letters).0.as_bytes());
}

fn end_line(text: &mut Vec<u8>) {
    if text.last().is_some_and(|&last| last != b'\n') {
        text.push(b'\n');
    }
}
