//! Rebuilds the import directory from the list that the stub loads.
//!
//! For each DLL the list has the offset of its name in the packed file's import directory, the
//! offset of its address table in the image, and its tagged functions up to a zero.

use super::headers::{Directory, Headers, Packed};
use super::image::Image;
use crate::fields::{le16, le32, put_le32, terminated};

const MAX_LIBRARIES: usize = 4096;
const MAX_LIBRARY_NAME: usize = 1024;
const MAX_FUNCTIONS: usize = 1 << 20;
const DESCRIPTOR: usize = 20;
const NAME_FIELD: usize = 12;
const TABLE_FIELD: usize = 16;

const BY_NAME: u8 = 1;
/// Followed by the offset of an entry in the packed file's own import directory.
const BY_PACKED_ENTRY: u8 = 0xfe;
const BY_ORDINAL: u8 = 0xff;

struct Library<'a> {
    name: &'a [u8],
    table: usize,
    functions: Vec<Function<'a>>,
}

enum Function<'a> {
    Name(&'a [u8]),
    Ordinal(usize),
}

/// `names` is the address of the one run that all the names lay in. If they were scattered it is
/// zero, and the descriptors and address tables still point to where each one was.
pub(super) fn rebuild(
    image: &mut Image,
    original: &Headers,
    packed: &Packed,
    list: &[u8],
    names: usize,
) -> Option<()> {
    let libraries = parse(list, packed)?;
    let descriptors = original.directory(Directory::Imports)?.start;
    let library_names: usize = libraries.iter().map(|library| library.name.len()).sum();
    let (mut next_library, mut next_function) = (names, names + library_names.next_multiple_of(2));
    let word = original.word;
    for (index, library) in libraries.iter().enumerate() {
        let table = image.start + library.table;
        let descriptor = image.at(descriptors + index * DESCRIPTOR)?;
        put_le32(descriptor, TABLE_FIELD, table)?;
        if names != 0 {
            put_le32(descriptor, NAME_FIELD, next_library)?;
            next_library += library.name.len();
        }
        let name = le32(descriptor, NAME_FIELD)?;
        image.put(name, library.name)?;

        let mut slot = table;
        for function in &library.functions {
            let entry = match *function {
                Function::Ordinal(ordinal) => 1 << (8 * word - 1) | ordinal as u64,
                Function::Name(name) => {
                    let hint = match names {
                        0 => le32(image.at(slot)?, 0)?,
                        // The hint is zero, so it may overlap the end of the last name.
                        _ => next_function - (next_function - names) % 2,
                    };
                    image.put(hint + 2, name)?;
                    next_function = hint + 2 + name.len();
                    hint as u64
                }
            };
            image.put(slot, &entry.to_le_bytes()[..word])?;
            slot += word;
        }
        image.put(slot, &[0; 8][..word])?;
    }
    Some(())
}

fn parse<'a>(mut list: &'a [u8], packed: &Packed<'a>) -> Option<Vec<Library<'a>>> {
    let own = packed.headers.directory(Directory::Imports)?.start;
    let (mut libraries, mut room) = (Vec::new(), MAX_FUNCTIONS);
    while let name @ 1.. = le32(list, 0)? {
        let name = terminated(packed.at(own + name)?)?;
        if name.len() > MAX_LIBRARY_NAME || libraries.len() == MAX_LIBRARIES {
            return None;
        }
        let table = le32(list.split_off(..8)?, 4)?;
        let mut functions = Vec::new();
        loop {
            functions.push(match *list.split_off_first()? {
                0 => break,
                BY_NAME => Function::Name(list.split_off(..terminated(list)?.len())?),
                BY_ORDINAL => Function::Ordinal(le16(list.split_off(..2)?, 0)?),
                BY_PACKED_ENTRY => {
                    let entry = packed.at(own + le32(list.split_off(..4)?, 0)?)?;
                    Function::Ordinal(le16(entry, 0)?)
                }
                _ => return None,
            });
            room = room.checked_sub(1)?;
        }
        libraries.push(Library {
            name,
            table,
            functions,
        });
    }
    Some(libraries)
}
