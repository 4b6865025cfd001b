//! UDF (ECMA-167) with physical partitions, which is what programs that make images write.

use std::io;

use encoding_rs::{UTF_16BE, WINDOWS_1252};

use super::{Child, MAX_DESCRIPTORS, SECTOR, walk};
use crate::archive::Listed;
use crate::archive::fields::{Fields, name_in};
use crate::blob::Blob;

const ANCHOR_SECTOR: u64 = 256;
/// Of all files together.
const MAX_EXTENTS: usize = 1 << 20;

// The tags of descriptors.
const ANCHOR: u64 = 2;
const PARTITION: u64 = 5;
const LOGICAL_VOLUME: u64 = 6;
const TERMINATOR: u64 = 8;
const FILE_SET: u64 = 256;
const FILE_IDENTIFIER: u64 = 257;
const FILE_ENTRY: u64 = 261;
const EXTENDED_FILE_ENTRY: u64 = 266;

// The characteristics in a file identifier.
const IS_DIRECTORY: u64 = 2;
const IS_DELETED: u64 = 4;
const IS_PARENT: u64 = 8;

struct Volume<'a> {
    image: &'a Blob,
    /// The first sector of each partition, in the order in which addresses count them.
    partitions: Vec<u64>,
    extents_left: usize,
}

pub(super) fn list(image: &Blob) -> io::Result<Vec<Listed>> {
    let sector = |number: u64| image.bytes(number * SECTOR, SECTOR);
    let first = tagged(&sector(ANCHOR_SECTOR)?, ANCHOR)?.number_at(20, 4)?;
    let (mut starts, mut logical) = (Vec::new(), Vec::new());
    for number in first..first + MAX_DESCRIPTORS {
        let descriptor = sector(number)?;
        match descriptor.number_at(0, 2)? {
            PARTITION => starts.push((descriptor.number_at(22, 2)?, descriptor.number_at(188, 4)?)),
            LOGICAL_VOLUME => logical = descriptor,
            0 | TERMINATOR => break,
            _ => {}
        }
    }
    let partition = |index: usize| {
        let map = logical.bytes_at(440 + 6 * index, 6)?;
        if map[0] != 1 {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let number = map.number_at(4, 2)?;
        let found = starts.iter().find(|(own, _)| *own == number);
        found.map(|&(_, start)| start).ok_or_else(no_partition)
    };
    let mut volume = Volume {
        image,
        partitions: (0..logical.size_at(268, 4)?)
            .map(partition)
            .collect::<Result<_, _>>()?,
        extents_left: MAX_EXTENTS,
    };
    let file_set = image.bytes(volume.offset(logical.bytes_at(248, 16)?)?, SECTOR)?;
    let root = volume.content(tagged(&file_set, FILE_SET)?.bytes_at(400, 16)?)?;
    walk(root, |directory, found| {
        volume.read_directory(directory, found)
    })
}

fn no_partition() -> io::Error {
    io::Error::other("a partition is missing")
}

fn tagged(descriptor: &[u8], tag: u64) -> io::Result<&[u8]> {
    let fits = descriptor.number_at(0, 2)? == tag;
    fits.then_some(descriptor)
        .ok_or_else(|| io::Error::other("a descriptor is missing"))
}

impl Volume<'_> {
    /// Where a long allocation descriptor points: it has a length, a block and a partition.
    fn offset(&self, address: &[u8]) -> io::Result<u64> {
        self.offset_in(address.size_at(8, 2)?, address.number_at(4, 4)?)
    }

    fn offset_in(&self, partition: usize, block: u64) -> io::Result<u64> {
        Ok((self.partitions.get(partition).ok_or_else(no_partition)? + block) * SECTOR)
    }

    fn read_directory(
        &mut self,
        mut directory: &[u8],
        found: &mut dyn FnMut(Child) -> io::Result<()>,
    ) -> io::Result<()> {
        while !directory.is_empty() {
            let flags = tagged(directory, FILE_IDENTIFIER)?.number_at(18, 1)?;
            let name_start = 38 + directory.size_at(36, 2)?;
            let name = directory.bytes_at(name_start, directory.size_at(19, 1)?)?;
            if flags & (IS_DELETED | IS_PARENT) == 0 {
                found(Child {
                    name: match name {
                        [16, text @ ..] => name_in(UTF_16BE, text),
                        _ => name_in(WINDOWS_1252, name.get(1..).unwrap_or_default()),
                    },
                    is_directory: flags & IS_DIRECTORY != 0,
                    content: self.content(directory.bytes_at(20, 16)?)?,
                })?;
            }
            let end = (name_start + name.len()).next_multiple_of(4);
            directory = directory.get(end..).unwrap_or_default();
        }
        Ok(())
    }

    /// The data of the file entry at an address.
    fn content(&mut self, address: &[u8]) -> io::Result<Blob> {
        let offset = self.offset(address)?;
        let entry = self.image.bytes(offset, SECTOR)?;
        // The lengths of the extended attributes and of the allocation descriptors, then those.
        let lengths = match entry.number_at(0, 2)? {
            EXTENDED_FILE_ENTRY => 208,
            _ => tagged(&entry, FILE_ENTRY).map(|_| 168)?,
        };
        let start = entry.size_at(lengths, 4)?.saturating_add(lengths + 8);
        let descriptors = entry.bytes_at(start, entry.size_at(lengths + 4, 4)?)?;
        let size = entry.number_at(56, 8)?;
        let width = match entry.number_at(34, 2)? & 7 {
            0 => 8,
            1 => 16,
            3 => {
                return self
                    .image
                    .range(offset + start as u64, descriptors.len() as u64)?
                    .range(0, size);
            }
            _ => return Err(io::Error::other("a file's extents are of an unknown kind")),
        };
        let mut extents = Vec::new();
        for descriptor in descriptors.chunks_exact(width) {
            let too_many = || io::Error::other("its files have too many extents");
            self.extents_left = self.extents_left.checked_sub(1).ok_or_else(too_many)?;
            let field = descriptor.number_at(0, 4)?;
            let (kind, len) = (field >> 30, field & 0x3fff_ffff);
            let partition = if width == 16 { descriptor } else { address }.size_at(8, 2)?;
            extents.push(match kind {
                _ if len == 0 => break,
                0 => self
                    .image
                    .range(self.offset_in(partition, descriptor.number_at(4, 4)?)?, len)?,
                1 | 2 => Blob::zeros(len),
                _ => return Err(too_many()),
            });
        }
        Blob::joined(extents).range(0, size)
    }
}
