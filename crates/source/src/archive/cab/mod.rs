//! Cabinets (MS-CAB). A folder is decoded once, when first needed, and its files are ranges of it.

mod folder;

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use super::fields::Fields;
use super::{Listed, damaged, split, unsupported};
use crate::Error;
use crate::blob::Blob;
use crate::entry::Content;
use crate::name::name_of_bytes;
use folder::{Folder, Method};

const HEADER: u64 = 36;
const HAS_PREVIOUS: u64 = 1;
const HAS_NEXT: u64 = 2;
const HAS_RESERVE: u64 = 4;
/// Numbers of folders from here on mark a file that lies partly in another cabinet.
const CONTINUED: usize = 0xfffd;
/// With the zero that ends it.
const MAX_NAME: u64 = 1024;

struct File {
    path: String,
    folder: usize,
    start: u64,
    size: u64,
}

pub(crate) fn list(name: &str, cabinet: &Blob) -> Result<Vec<Listed>, Error> {
    listed(name, cabinet).map_err(|cause| damaged(name, "CAB", cause))?
}

/// The outer error is damage.
fn listed(name: &str, cabinet: &Blob) -> io::Result<Result<Vec<Listed>, Error>> {
    let header = cabinet.bytes(0, HEADER)?;
    let files = files(cabinet, &header)?;
    if files.iter().any(|file| file.folder >= CONTINUED) {
        return Ok(Err(split(name, "CAB")));
    }
    let Some(mut folders) = folders(cabinet, &header)? else {
        return Ok(Err(unsupported(
            name,
            "CAB with Quantum or unknown compression",
        )));
    };
    let mut paid = vec![0; folders.len()];
    for file in &files {
        let folder = folders.get_mut(file.folder);
        let folder = folder.ok_or_else(|| io::Error::other("a folder is missing"))?;
        folder.size = folder.size.max(file.start + file.size);
        paid[file.folder] += file.size;
    }
    // Only files count against the allowance, so nothing else may be decoded.
    if folders
        .iter()
        .zip(paid)
        .any(|(folder, paid)| folder.size > paid)
    {
        return Err(io::Error::other("its files do not fill their folder"));
    }
    let folders: Vec<_> = folders.into_iter().map(Arc::new).collect();
    let listed = files.into_iter().map(|file| {
        let folder = folders[file.folder].clone();
        Listed {
            path: file.path,
            size: file.size,
            content: Content::Deferred(Box::new(move || folder.range(file.start, file.size))),
        }
    });
    Ok(Ok(listed.collect()))
}

fn files(cabinet: &Blob, header: &[u8]) -> io::Result<Vec<File>> {
    let mut reader = BufReader::new(cabinet.rest(header.number_at(16, 4)?)?.reader());
    let file = |_| {
        let mut entry = [0; 16];
        reader.read_exact(&mut entry)?;
        Ok(File {
            size: entry.number_at(0, 4)?,
            start: entry.number_at(4, 4)?,
            folder: entry.size_at(8, 2)?,
            path: read_name(&mut reader)?,
        })
    };
    (0..header.number_at(28, 2)?).map(file).collect()
}

fn read_name(reader: &mut impl BufRead) -> io::Result<String> {
    let mut name = Vec::new();
    reader.take(MAX_NAME).read_until(0, &mut name)?;
    let name = name.strip_suffix(b"\0").map(name_of_bytes);
    name.ok_or_else(|| io::Error::other("a name has no end"))
}

/// `None` if one is compressed in a way that is not read.
fn folders(cabinet: &Blob, header: &[u8]) -> io::Result<Option<Vec<Folder>>> {
    let mut reader = BufReader::new(cabinet.rest(HEADER)?.reader());
    let (flags, mut reserves) = (header.number_at(30, 2)?, [0; 4]);
    if flags & HAS_RESERVE != 0 {
        reader.read_exact(&mut reserves)?;
        reader.seek_relative(reserves.number_at(0, 2)? as i64)?;
    }
    // Each neighbour has a name, and so has its disk.
    for _ in 0..2 * (flags & (HAS_PREVIOUS | HAS_NEXT)).count_ones() {
        read_name(&mut reader)?;
    }
    let mut entries = Vec::new();
    for _ in 0..header.number_at(26, 2)? {
        let mut entry = vec![0; 8 + usize::from(reserves[2])];
        reader.read_exact(&mut entry)?;
        entries.push((entry.number_at(0, 4)?, entry.number_at(6, 2)?));
    }
    // A folder ends where the next starts, so that no block is decoded twice.
    let ends = entries
        .iter()
        .skip(1)
        .map(|entry| entry.0)
        .chain([cabinet.len()]);
    let folders = entries.iter().zip(ends).map(|(&(start, method), end)| {
        let blocks = cabinet.range(start, end.saturating_sub(start))?;
        Ok(Method::of(method).map(|method| Folder::new(blocks, method, reserves[3])))
    });
    folders.collect()
}
