//! Images of optical discs, whose files are ranges of the image itself.

mod iso;
mod udf;

use std::collections::VecDeque;
use std::io;

use super::{Listed, damaged, unsupported};
use crate::blob::Blob;
use crate::format::first_bytes;
use crate::limits::{MAX_MEMBERS, MAX_PATH};
use crate::{Entry, Error};

const SECTOR: u64 = 2048;
/// The volume descriptors follow so many sectors that are left to the system.
const SYSTEM_SECTORS: u64 = 16;
const MAX_DESCRIPTORS: u64 = 32;
/// All directories together, which ends a loop among them too.
const MAX_DIRECTORY_BYTES: u64 = 64 << 20;

/// The system's sectors are blank, or start with a partition map.
pub(crate) fn may_start(head: &[u8]) -> bool {
    let is_executable = head.starts_with(b"MZ") || head.starts_with(b"\x7fELF");
    head.len() >= 512
        && (head.starts_with(&[0; 16])
            || head.starts_with(b"ER\x02\0")
            || (has_boot_record(head) && !is_executable))
}

fn has_boot_record(head: &[u8]) -> bool {
    head.get(510..512) == Some(b"\x55\xaa")
}

/// The members, or `None` if it is no image.
pub(crate) fn list(entry: &Entry) -> Result<Option<Vec<Listed>>, Error> {
    let (name, wanted) = (entry.name(), (SYSTEM_SECTORS + MAX_DESCRIPTORS) * SECTOR);
    let start = entry.read(|reader| first_bytes(reader, wanted))?;
    let descriptors = start.chunks(SECTOR as usize).skip(SYSTEM_SECTORS as usize);
    let is_descriptor = |sector: &&[u8]| {
        let marks = [b"CD001", b"BEA01", b"NSR02", b"NSR03", b"BOOT2", b"TEA01"];
        sector
            .get(1..6)
            .is_some_and(|own| marks.iter().any(|mark| own == *mark))
    };
    let descriptors: Vec<_> = descriptors.take_while(is_descriptor).collect();
    // Where an image has both, Windows shows the files of UDF, and the others may be a decoy.
    let listed = if descriptors.iter().any(|sector| &sector[1..4] == b"NSR") {
        udf::list(&entry.to_blob()?).map_err(|cause| match cause.kind() {
            io::ErrorKind::Unsupported => {
                unsupported(name, "UDF with a virtual or metadata partition")
            }
            _ => damaged(name, "UDF", cause),
        })
    } else if !descriptors.is_empty() {
        iso::list(&entry.to_blob()?, &descriptors).map_err(|cause| damaged(name, "ISO", cause))
    } else if has_boot_record(&start) && is_fixed_vhd(&entry.to_blob()?) {
        Err(unsupported(name, "VHD"))
    } else {
        return Ok(None);
    };
    listed.map(Some)
}

/// A virtual disk of a fixed size has its signature only in its last sector.
fn is_fixed_vhd(image: &Blob) -> bool {
    let footer = image.bytes(image.len().saturating_sub(512), 8);
    footer.is_ok_and(|footer| footer == b"conectix")
}

/// What a directory names.
struct Child {
    name: String,
    is_directory: bool,
    content: Blob,
}

/// Lists the files below `root`, given how to read one directory into a sink.
fn walk(
    root: Blob,
    mut read: impl FnMut(&[u8], &mut dyn FnMut(Child) -> io::Result<()>) -> io::Result<()>,
) -> io::Result<Vec<Listed>> {
    let too_large = || io::Error::other("its directories loop, or are too large or too deep");
    let (mut listed, mut pending) = (Vec::new(), VecDeque::from([(String::new(), root)]));
    let (mut bytes_left, mut children) = (MAX_DIRECTORY_BYTES, 0);
    while let Some((folder, directory)) = pending.pop_front() {
        bytes_left = bytes_left
            .checked_sub(directory.len())
            .ok_or_else(too_large)?;
        read(&directory.bytes(0, directory.len())?, &mut |child| {
            let path = format!("{folder}/{}", child.name);
            children += 1;
            if children > MAX_MEMBERS || path.len() > MAX_PATH {
                return Err(too_large());
            }
            match child.is_directory {
                true => pending.push_back((path, child.content)),
                false => listed.push(Listed::of(path, child.content)),
            }
            Ok(())
        })?;
    }
    Ok(listed)
}
