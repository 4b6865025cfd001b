//! Windows Installer packages: the files of their cabinets, and the streams of their `Binary` table,
//! which hold what custom actions run.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;

use super::{Compound, msi_tables};
use crate::Error;
use crate::archive::{Listed, cab, damaged};
use crate::format::{self, Format};
use crate::limits::MAX_MEMBERS;
use crate::name::name_of_bytes;

/// Starts the name of a stream that holds a table.
const TABLE: char = '\u{4840}';
const MAX_TABLE_BYTES: u64 = 32 << 20;

pub(super) fn list(name: &str, mut compound: Compound) -> Result<Vec<Listed>, Error> {
    let failed = |cause: io::Error| damaged(name, "MSI", cause);
    let streams = compound
        .file
        .read_root_storage()
        .filter(cfb::Entry::is_stream);
    let streams = streams.map(|entry| (decode(entry.name()), entry.path().to_owned()));
    let (tables, mut streams): (Vec<_>, Vec<_>) =
        streams.partition(|(stream, _)| stream.starts_with(TABLE));
    streams.sort();
    let file_names = file_names(&mut compound, &tables).unwrap_or_default();

    let mut listed = Vec::new();
    for (stream, path) in streams {
        let blob = compound.blob(&path).map_err(failed)?;
        if let Some(key) = stream.strip_prefix("Binary.") {
            listed.push(Listed::of(
                format!("Binary/{}", name_of_bytes(key.as_bytes())),
                blob,
            ));
        } else if Format::of(&format::head(&mut blob.reader()).map_err(failed)?)
            == Some(Format::Cab)
        {
            listed.extend(cab::list(name, &blob)?.into_iter().map(|file| Listed {
                path: file_names.get(&file.path).cloned().unwrap_or(file.path),
                ..file
            }));
        }
        if listed.len() > MAX_MEMBERS {
            let name = name.to_owned();
            return Err(Error::Expansion { name });
        }
    }
    Ok(listed)
}

fn file_names(
    compound: &mut Compound,
    tables: &[(String, PathBuf)],
) -> Option<HashMap<String, String>> {
    let mut table = |name: &str| {
        let (_, path) = tables
            .iter()
            .find(|(own, _)| own.strip_prefix(TABLE) == Some(name))?;
        let bytes = format::first_bytes(&mut compound.open(path).ok()?, MAX_TABLE_BYTES).ok()?;
        Some(bytes).filter(|bytes| (bytes.len() as u64) < MAX_TABLE_BYTES)
    };
    let (pool, text) = (table("_StringPool")?, table("_StringData")?);
    msi_tables::file_names(&pool, &text, &table("_Columns")?, &table("File")?).ok()
}

/// A stream's name packs one or two letters of this alphabet into each character.
fn decode(name: &str) -> String {
    const ALPHABET: &[u8; 64] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz._";
    let letter = |bits: usize| char::from(ALPHABET[bits & 63]);
    let mut decoded = String::new();
    for packed in name.chars() {
        match packed as usize {
            two @ 0x3800..0x4800 => decoded.extend([letter(two), letter((two - 0x3800) >> 6)]),
            one @ 0x4800..0x4840 => decoded.push(letter(one)),
            _ => decoded.push(packed),
        }
    }
    decoded
}
