//! Tar archives, whose members are ranges of the archive itself.

use std::collections::HashMap;
use std::io::{self, BufReader, Read, Seek};

use tar::EntryType;

use super::{Listed, damaged, format_at};
use crate::Error;
use crate::blob::Blob;
use crate::format::Format;
use crate::limits;
use crate::name::name_of_bytes;

/// Whether a header's checksum is right, which is all that marks a tar from before POSIX.
pub(crate) fn starts_with_sound_header(head: &[u8]) -> bool {
    let Some(block) = head.get(..512) else {
        return false;
    };
    let is_octal = |byte: &u8| matches!(byte, b'0'..=b'7' | b' ' | 0);
    let (before, field, after) = (&block[..148], &block[148..156], &block[156..]);
    let sum = || {
        before
            .iter()
            .chain(b"        ")
            .chain(after)
            .map(|&byte| u32::from(byte))
            .sum()
    };
    let header = tar::Header::from_byte_slice(block);
    // The mode and the time are numbers too, and text has no zeros.
    field
        .iter()
        .chain(&block[100..108])
        .chain(&block[136..148])
        .all(is_octal)
        && block.contains(&0)
        && header.cksum().is_ok_and(|own| own == sum())
}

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
    let rest = |start: u64| archive.rest(start).ok();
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
        listed.push(Listed::of(path, blob));
    }
    tar.into_inner().stream_position()
}
