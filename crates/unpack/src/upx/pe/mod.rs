//! A packed PE. Its one stream decompresses to, in this order:
//!
//! 1. The original's sections as they lie in memory, with the loader's tables cleared.
//! 2. Compact lists of the imports and the relocations.
//! 3. The original's PE headers and section table.
//! 4. An [`Index`], and the offset of 3.

mod exports;
mod headers;
mod image;
mod imports;
mod relocations;
mod resources;
mod stub;

use self::headers::{Directory, Headers, Packed};
use self::image::Image;
use self::stub::Compressed;
use crate::fields::{le16, le32, put, put_le32};
use crate::{Allowance, Error};

pub(super) fn unpack(file: &[u8], allowance: &mut Allowance) -> Option<Result<Vec<u8>, Error>> {
    let packed = Packed::parse(file)?;
    let compressed = Compressed::find(&packed)?;
    Some(rebuild(&packed, compressed, allowance))
}

/// What else is needed to rebuild the loader's tables. Offsets are into the decompressed data.
struct Index {
    /// The offset of the list, and the address of the names.
    imports: Option<(usize, usize)>,
    relocations: Option<usize>,
    icons: u16,
}

impl Index {
    /// Its parts take 8, 5 and 2 bytes, so its length tells which of them are there.
    fn parse(mut bytes: &[u8]) -> Option<Self> {
        let imports = bytes.split_off(..8);
        let relocations = bytes.split_off(..5);
        Some(Self {
            imports: imports.and_then(|part| le32(part, 0).zip(le32(part, 4))),
            relocations: relocations.and_then(|part| le32(part, 0)),
            icons: le16(bytes, 0).unwrap_or(0) as u16,
        })
        .filter(|_| matches!(bytes.len(), 0 | 2))
    }
}

/// The offset of the original's headers in the decompressed data, those headers, and the index.
fn parse_trailer(data: &[u8]) -> Option<(usize, Headers<'_>, Index)> {
    let (data, offset) = data.split_last_chunk::<4>()?;
    let offset = le32(offset, 0)?;
    let headers = Headers::parse(data.get(offset..)?)?;
    let index = Index::parse(&data[offset + headers.bytes.len()..])?;
    Some((offset, headers, index))
}

fn decompress(compressed: &Compressed, allowance: &mut Allowance) -> Result<Vec<u8>, Error> {
    allowance.spend(compressed.size)?;
    let mut data = vec![0; compressed.size];
    let mut outcome = Ok(0);
    for method in &compressed.methods {
        outcome = method.decompress(compressed.data, &mut data, allowance);
        // NRV2D and NRV2E are so alike that a short stream may be valid in both.
        if matches!(outcome, Ok(size) if parse_trailer(&data[..size]).is_some()) {
            break;
        }
    }
    data.truncate(outcome?);
    Ok(data)
}

fn rebuild(
    packed: &Packed,
    compressed: Compressed,
    allowance: &mut Allowance,
) -> Result<Vec<u8>, Error> {
    let damaged = |part| Error::damaged(format_args!("the original's {part} cannot be rebuilt"));
    let mut bytes = decompress(&compressed, allowance)?;
    let (offset, _, index) = parse_trailer(&bytes).ok_or_else(|| damaged("headers"))?;
    let lists = [index.imports.map(|(list, _)| list), index.relocations];
    let image_size = lists.into_iter().flatten().fold(offset, usize::min);
    let tail = bytes.split_off(image_size);
    let from = |offset: usize| tail.get(offset - image_size..).unwrap_or_default();
    let original = Headers::parse(from(offset)).ok_or_else(|| damaged("headers"))?;
    let start = original.sections().next().map_or(0, |first| first.address);
    let mut image = Image { bytes, start };

    let filter = compressed.filter?;
    if let Some(code) = image.at(original.code_start) {
        let size = original.code_size.min(code.len());
        filter.undo(&mut code[..size], (original.code_start - start) as u32);
    }

    let mut headers = original.bytes.to_vec();
    // Bound imports lay after the section table, which UPX does not keep.
    let bound_imports = original.directory_field(Directory::BoundImports);
    put(&mut headers, bound_imports, &[0; 8]);
    if let Some((list, names)) = index.imports {
        imports::rebuild(&mut image, &original, packed, from(list), names)
            .ok_or_else(|| damaged("imports"))?;
    }
    let field = original.directory_field(Directory::Relocations);
    if let Some(list) = index.relocations {
        let size = relocations::rebuild(&mut image, &original, from(list))
            .ok_or_else(|| damaged("relocations"))?;
        put_le32(&mut headers, field + 4, size);
    } else {
        put(&mut headers, field, &[0; 8]);
        headers[Headers::CHARACTERISTICS] |= u8::from(packed.headers.relocations_stripped);
    }
    // These lie outside the stream, where they are often edited. The program is whole without them.
    exports::restore(&mut image, &original, packed);
    resources::restore(&mut image, &original, packed, index.icons);

    write_file(packed, &original, &headers, image, allowance)
}

fn write_file(
    packed: &Packed,
    original: &Headers,
    headers: &[u8],
    mut image: Image,
    allowance: &mut Allowance,
) -> Result<Vec<u8>, Error> {
    let ranges = || original.sections().map(|section| section.in_file);
    let end = ranges().fold(packed.dos.len() + headers.len(), |end, r| end.max(r.end));
    let end = end.next_multiple_of(original.file_alignment.max(1));
    let copied = ranges().map(|range| range.len()).sum();
    let overlay = packed.overlay();
    allowance.spend(end.max(copied) + overlay.len())?;

    let mut file = vec![0; end + overlay.len()];
    for section in original.sections() {
        let content = image.at(section.address).unwrap_or_default();
        let size = content.len().min(section.in_file.len());
        put(&mut file, section.in_file.start, &content[..size]);
    }
    put(&mut file, 0, packed.dos);
    put(&mut file, packed.dos.len(), headers);
    put(&mut file, end, overlay);
    Ok(file)
}
