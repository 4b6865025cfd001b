//! ISO 9660 (ECMA-119), with the long names of Joliet or Rock Ridge.

use std::io;

use encoding_rs::UTF_16BE;

use super::{Child, SECTOR, walk};
use crate::archive::Listed;
use crate::archive::fields::{Fields, name_in};
use crate::blob::Blob;
use crate::name::name_of_bytes;

const PRIMARY: u8 = 1;
const SUPPLEMENTARY: u8 = 2;
const IS_DIRECTORY: u64 = 2;
/// The file goes on in the next record.
const CONTINUES: u64 = 0x80;

pub(super) fn list(image: &Blob, descriptors: &[&[u8]]) -> io::Result<Vec<Listed>> {
    let of_type = |kind| descriptors.iter().filter(move |sector| sector[0] == kind);
    // Windows shows the Joliet tree, which need not have the same files as the other.
    let joliet = of_type(SUPPLEMENTARY).find(|sector| sector.get(88..90) == Some(b"%/"));
    let volume = joliet.or(of_type(PRIMARY).next());
    let volume = volume.ok_or_else(|| io::Error::other("it describes no volume"))?;
    let root = extent(image, volume.bytes_at(156, 34)?)?;
    walk(root, |directory, found| {
        let mut extents = Vec::new();
        for mut sector in directory.chunks(SECTOR as usize) {
            while let [len @ 1..=255, ..] = *sector {
                let record = sector.bytes_at(0, len.into())?;
                sector = &sector[record.len()..];
                let (flags, id) = (
                    record.number_at(25, 1)?,
                    record.bytes_at(33, record.size_at(32, 1)?)?,
                );
                // These two stand for the directory itself and for its parent.
                if matches!(id, [0 | 1]) {
                    continue;
                }
                extents.push(extent(image, record)?);
                if flags & CONTINUES == 0 {
                    found(Child {
                        name: match joliet {
                            Some(_) => without_version(&name_in(UTF_16BE, id)),
                            None => rock_ridge_name(record, id)
                                .unwrap_or_else(|| without_version(&name_of_bytes(id))),
                        },
                        is_directory: flags & IS_DIRECTORY != 0,
                        content: Blob::joined(std::mem::take(&mut extents)),
                    })?;
                }
            }
        }
        Ok(())
    })
}

/// A record's data, which follows the sectors of its extended attributes.
fn extent(image: &Blob, record: &[u8]) -> io::Result<Blob> {
    let sector = record.number_at(2, 4)? + record.number_at(1, 1)?;
    match record.number_at(10, 4)? {
        // Writers leave any place in the record of an empty file.
        0 => image.range(0, 0),
        len => image.range(sector * SECTOR, len),
    }
}

/// `README.;1` is `README`.
fn without_version(name: &str) -> String {
    let name = name.rsplit_once(';').map_or(name, |(name, _)| name);
    name.strip_suffix('.').unwrap_or(name).to_owned()
}

/// Joins the `NM` entries that follow the identifier.
fn rock_ridge_name(record: &[u8], id: &[u8]) -> Option<String> {
    let (mut entries, mut name) = (
        record.get((33 + id.len()).next_multiple_of(2)..)?,
        Vec::new(),
    );
    while let [_, _, len @ 4..=255, ..] = *entries
        && let Some((entry, rest)) = entries.split_at_checked(len.into())
    {
        if let [b'N', b'M', _, _, _, part @ ..] = entry {
            name.extend(part);
        }
        entries = rest;
    }
    (!name.is_empty()).then(|| name_of_bytes(&name))
}
