//! Moves back the resource directory, and the resources that UPX keeps uncompressed for Windows.
//!
//! Each of those follows the packed file's directory, after four bytes with its original address.

use super::headers::{Directory, Headers, Packed};
use super::image::Image;
use crate::fields::{le16, le32, put, put_le32, slice};

const MAX_ENTRIES: usize = 1 << 18;
/// Type, name and language.
const LEVELS: usize = 3;
/// Marks an entry that has a string for a name, or that leads to another table.
const FLAG: usize = 1 << 31;
const GROUP_ICON: usize = 14;

/// `icons` is how many icons the first group had before UPX compressed some of them, or zero.
pub(super) fn restore(
    image: &mut Image,
    original: &Headers,
    packed: &Packed,
    mut icons: u16,
) -> Option<()> {
    let to = original.directory(Directory::Resources)?.start;
    let from = packed.headers.directory(Directory::Resources)?.start;
    let source = packed.at(from)?;
    let mut tree = Tree::default();
    tree.visit(source, 0, 0, 0)?;
    let mut directory = source.get(..tree.size)?.to_vec();
    // Resources do not overlap, so together they are no larger than the file.
    let mut room = source.len();
    for (kind, leaf) in tree.leaves {
        let size = le32(source, leaf + 4)?.next_multiple_of(4);
        let Some(offset) = le32(source, leaf)?.checked_sub(from + 4) else {
            continue;
        };
        room = room.checked_sub(size)?;
        let (home, data) = (le32(source, offset)?, slice(source, offset + 4, size)?);
        // UPX clears the place that it takes a resource from. One added after packing has none.
        let place = image.at(home).and_then(|rest| rest.get_mut(..size));
        let Some(place) = place.filter(|place| place.iter().all(|&byte| byte == 0)) else {
            continue;
        };
        place.copy_from_slice(data);
        put_le32(&mut directory, leaf, home)?;
        if kind == GROUP_ICON && icons != 0 {
            put(place, 4, &std::mem::take(&mut icons).to_le_bytes())?;
        }
    }
    // The original directory is cleared only if it was in one piece.
    match le32(image.at(to)?, 12)? {
        0 => image.put(to, &directory),
        _ => Some(()),
    }
}

#[derive(Default)]
struct Tree {
    /// The type of each resource, and the offset of its data entry.
    leaves: Vec<(usize, usize)>,
    /// The offset after the last table, name or data entry.
    size: usize,
    entries: usize,
}

impl Tree {
    fn visit(&mut self, source: &[u8], table: usize, level: usize, kind: usize) -> Option<()> {
        let count = le16(source, table + 12)? + le16(source, table + 14)?;
        self.entries += count;
        if level == LEVELS || self.entries > MAX_ENTRIES {
            return None;
        }
        self.size = self.size.max(table + 16 + 8 * count);
        for entry in slice(source, table + 16, 8 * count)?.chunks_exact(8) {
            let (name, child) = (le32(entry, 0)?, le32(entry, 4)?);
            if let Some(text) = name.checked_sub(FLAG) {
                self.size = self.size.max(text + 2 + 2 * le16(source, text)?);
            }
            let kind = if level == 0 { name } else { kind };
            if let Some(table) = child.checked_sub(FLAG) {
                self.visit(source, table, level + 1, kind)?;
            } else {
                self.size = self.size.max(child + 16);
                self.leaves.push((kind, child));
            }
        }
        Some(())
    }
}
