//! JARs, APKs and other zips of a program, without their manifests and signatures.

use super::zip::Entry;
use super::{Parts, dex};
use crate::Error;

/// In capitals: how the paths of metadata start, and how they end.
const METADATA_STARTS: [&str; 6] = [
    "[CONTENT_TYPES]",
    "_RELS/",
    "APPXBLOCKMAP",
    "APPXMETADATA/",
    "META-INF/MAVEN/",
    "MIMETYPE",
];
const META_INF_ENDS: [&str; 8] = [".MF", ".SF", ".RSA", ".DSA", ".EC", ".SIG", ".LIST", ".XML"];
/// What Android's build tools and common runtimes add to `assets` and `lib`.
const STOCK_FILES: [&str; 5] = [
    "assets/dexopt/",
    "/libandroidx.",
    "/libc++_shared.so",
    "/libdatastore_shared_counter.so",
    "/libflutter.so",
];

pub(super) fn read(entries: &[Entry], parts: &mut Parts) -> Result<(), Error> {
    let is_own = |name: &str| {
        let name = name.to_ascii_uppercase();
        !(METADATA_STARTS.iter().any(|start| name.starts_with(start))
            || name.ends_with(".P7X")
            || name.contains(".DIST-INFO/")
            || name.starts_with("META-INF/")
                && (name.contains("/LICENSE")
                    || name.contains("/NOTICE")
                    || META_INF_ENDS.iter().any(|end| name.ends_with(end))))
    };
    read_each(entries, parts, is_own)
}

pub(super) fn read_apk(entries: &[Entry], parts: &mut Parts) -> Result<(), Error> {
    let is_own = |name: &str| {
        // An app bundle has the same folders, below its module's.
        let name = name.strip_prefix("base/").unwrap_or(name);
        let is_in = |folder| name.starts_with(folder);
        (name.ends_with(".dex") || is_in("assets/") || is_in("lib/") || is_in("res/raw"))
            && !STOCK_FILES.iter().any(|stock| name.contains(stock))
    };
    read_each(entries, parts, is_own)
}

/// Malware adds entries that do not decompress, and that the platform never asks for.
fn read_each(
    entries: &[Entry],
    parts: &mut Parts,
    is_own: impl Fn(&str) -> bool,
) -> Result<(), Error> {
    let mut failure = None;
    for entry in entries.iter().filter(|entry| is_own(&entry.name)) {
        match entry.read(parts.allowance) {
            Ok(bytes) => match dex::own_strings(&bytes) {
                Some(text) => parts.add_text(&entry.name, text)?,
                None => parts.add(&entry.name, bytes),
            },
            Err(Error::OverLimit) => return Err(Error::OverLimit),
            Err(error) => failure = Some(error),
        }
    }
    failure
        .filter(|_| parts.members.is_empty())
        .map_or(Ok(()), Err)
}
