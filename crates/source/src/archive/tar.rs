//! Tar archives, whose members are ranges of the archive itself.

use std::collections::HashMap;
use std::io::{self, BufReader, Read, Seek};

use tar::EntryType;

use super::{Listed, damaged, format_at};
use crate::Error;
use crate::blob::Blob;
use crate::entry::Content;
use crate::format::Format;
use crate::limits;
use crate::name::name_of_bytes;

pub(crate) fn list(name: &str, archive: &Blob) -> Result<Vec<Listed>, Error> {
    let (mut listed, mut room_for_holes) = (Vec::new(), limits::FREE_EXPANSION);
    let mut next = Some(archive.clone());
    while let Some(tar) = next {
        let end = members(&tar, &mut listed, &mut room_for_holes);
        next = joined_tar(&tar, end.map_err(|cause| damaged(name, "tar", cause))?);
    }
    Ok(listed)
}

/// The tar that follows the blocks of zeros with which another ends.
fn joined_tar(archive: &Blob, end: u64) -> Option<Blob> {
    let rest = |start: u64| archive.slice(start, archive.len().checked_sub(start)?);
    let bytes = BufReader::new(rest(end)?.reader()).bytes();
    let zeros = bytes.take_while(|byte| matches!(byte, Ok(0))).count();
    let start = end + zeros as u64;
    rest(start).filter(|_| start > 0 && format_at(archive, start) == Some(Format::Tar))
}

/// Lists the members of the first tar, and gives the offset at which they end.
fn members(archive: &Blob, listed: &mut Vec<Listed>, room_for_holes: &mut u64) -> io::Result<u64> {
    let mut by_path: HashMap<String, Blob> = HashMap::new();
    let mut tar = tar::Archive::new(archive.reader());
    for entry in tar.entries_with_seek()? {
        let mut entry = entry?;
        let path = name_of_bytes(&entry.path_bytes());
        let blob = match entry.header().entry_type() {
            EntryType::Regular | EntryType::Continuous if !path.ends_with('/') => {
                archive.slice(entry.raw_file_position(), entry.size())
            }
            EntryType::Link => entry
                .link_name_bytes()
                .and_then(|target| by_path.get(&name_of_bytes(&target)).cloned()),
            EntryType::GNUSparse => {
                let size = entry.size();
                *room_for_holes = room_for_holes
                    .checked_sub(size)
                    .ok_or_else(|| io::Error::other("its sparse files are too large"))?;
                Some(Blob::spooled(&mut entry.by_ref().take(size))?)
            }
            _ => continue,
        };
        let blob = blob.ok_or_else(|| io::Error::other(format!("{path} is cut off")))?;
        by_path.insert(path.clone(), blob.clone());
        listed.push(Listed {
            path,
            size: blob.len(),
            content: Content::Blob(blob),
        });
    }
    tar.into_inner().stream_position()
}
