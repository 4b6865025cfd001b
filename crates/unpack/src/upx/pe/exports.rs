//! Moves a DLL's export directory back. UPX keeps it uncompressed, in one piece, for the loader.

use super::headers::{Directory, Headers, Packed};
use super::image::Image;
use crate::fields::{le32, put_le32, slice};

/// Ordinals have 16 bits.
const MAX_EXPORTS: usize = 1 << 16;
/// The fields that point to the DLL's name, the functions, the names and the ordinals.
const POINTERS: [usize; 4] = [12, 28, 32, 36];
/// The fields with the length and the address of the table of functions, and of names.
const TABLES: [(usize, usize); 2] = [(20, 28), (24, 32)];

pub(super) fn restore(image: &mut Image, original: &Headers, packed: &Packed) -> Option<()> {
    let to = original.directory(Directory::Exports)?.start;
    let from = packed.headers.directory(Directory::Exports)?;
    if from.start == to {
        return Some(());
    }
    let source = slice(packed.at(from.start)?, 0, from.len())?;
    let mut directory = source.to_vec();
    // A function's address lies outside the directory and stays, unless it is a forwarder's name.
    let mut rebase = |field| match le32(source, field)? {
        address if from.contains(&address) => {
            put_le32(&mut directory, field, address - from.start + to)
        }
        _ => Some(()),
    };
    POINTERS.into_iter().try_for_each(&mut rebase)?;
    for (count, table) in TABLES {
        for index in 0..le32(source, count)?.min(MAX_EXPORTS) {
            rebase(le32(source, table)?.checked_sub(from.start)? + 4 * index)?;
        }
    }
    image.put(to, &directory)
}
