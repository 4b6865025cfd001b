//! Scripts compiled by AutoIt 3, in the formats EA05 and EA06.
//!
//! The interpreter carries a list of encrypted records, as its overlay or as a resource: the
//! script, and the files that `FileInstall` names.

mod cipher;
mod includes;
mod tokens;

use crate::fields::Fields;
use crate::huffman::Bits;
use crate::layout::{Pe, ResourceKey};
use crate::{Allowance, Error, Member, lz};

const SIGNATURE: &[u8] = b"\xa3\x48\x4b\xbe\x98\x6c\x4a\xa9\x99\x4c\x53\x0a\x86\xd6\x48\x7dAU3!";
const MAX_RECORDS: usize = 1 << 14;
const MAX_NAME_UNITS: usize = 1 << 15;

/// What differs between the formats. A mask is XORed with a number, and a seed starts the cipher.
struct Format {
    cipher: fn(&mut [u8], u32),
    is_unicode: bool,
    marker_seed: u32,
    /// The mask of the length and the seed of the text, for a record's name and its source path.
    strings: [(usize, u32); 2],
    size_mask: usize,
    content_seed: u32,
}

const EA05: Format = Format {
    cipher: cipher::mersenne_twister,
    is_unicode: false,
    marker_seed: 0x16fa,
    strings: [(0x29bc, 0xa25e), (0x29ac, 0xf25e)],
    size_mask: 0x45aa,
    content_seed: 0x22af,
};

const EA06: Format = Format {
    cipher: cipher::ranrot,
    is_unicode: true,
    marker_seed: 0x18ee,
    strings: [(0xadbc, 0xb33f), (0xf820, 0xf479)],
    size_mask: 0x87bc,
    content_seed: 0x2477,
};

pub(crate) fn open(file: &[u8], allowance: &mut Allowance) -> Option<Result<Vec<Member>, Error>> {
    let pe = Pe::parse(file)?;
    let data = pe.overlay().strip_prefix(SIGNATURE).or_else(|| {
        pe.resource(ResourceKey::RCDATA, ResourceKey::Name("SCRIPT"))?
            .strip_prefix(SIGNATURE)
    })?;
    Some(members(Fields(data), allowance))
}

fn members(mut fields: Fields, allowance: &mut Allowance) -> Result<Vec<Member>, Error> {
    let (version, password_hash) = (fields.array()?, fields.array::<16>()?);
    let (format, key) = match &version {
        b"EA05" => (EA05, password_hash.map(u32::from).iter().sum()),
        b"EA06" => (EA06, 0),
        _ => return Err(Error::Unsupported("this version of AutoIt".into())),
    };
    let mut members = Vec::new();
    for _ in 0..MAX_RECORDS {
        let marker = fields
            .bytes(4)
            .map(|marker| format.decrypt(marker, format.marker_seed));
        if !marker.is_ok_and(|marker| marker == b"FILE") {
            let has_any = !members.is_empty();
            return has_any
                .then_some(members)
                .ok_or_else(|| Error::damaged("it has no script"));
        }
        let name = format.string(&mut fields, 0)?;
        let _source_path = format.string(&mut fields, 1)?;
        let is_compressed = fields.byte()? == 1;
        let length = fields.le32()? ^ format.size_mask;
        let _size_checksum_and_times = fields.bytes(24)?;
        let stored = fields.bytes(length)?;
        if name == ">>>AUTOIT NO CMDEXECUTE<<<" {
            continue;
        }
        allowance.spend(length)?;
        let mut bytes = format.decrypt(stored, format.content_seed + key);
        if is_compressed {
            bytes = decompress(&bytes, allowance)?;
        }
        let script = match name.as_str() {
            ">>>AUTOIT SCRIPT<<<" => tokens::text(&bytes, allowance)?,
            ">AUTOIT UNICODE SCRIPT<" => {
                allowance.spend(bytes.len())?;
                utf16(bytes.strip_prefix(b"\xff\xfe").unwrap_or(&bytes), 0).into_bytes()
            }
            ">AUTOIT SCRIPT<" => bytes,
            _ => {
                members.push(Member {
                    name: name.replace('\\', "/"),
                    bytes,
                });
                continue;
            }
        };
        let bytes = includes::without_unused(&script, allowance)?;
        members.push(Member {
            name: "script.au3".into(),
            bytes,
        });
    }
    Err(Error::OverLimit)
}

impl Format {
    fn decrypt(&self, bytes: &[u8], seed: u32) -> Vec<u8> {
        let mut bytes = bytes.to_vec();
        (self.cipher)(&mut bytes, seed);
        bytes
    }

    fn string(&self, fields: &mut Fields, index: usize) -> Result<String, Error> {
        let (mask, seed) = self.strings[index];
        let units = fields.le32()? ^ mask;
        if units > MAX_NAME_UNITS {
            return Err(Error::damaged("a name is too long"));
        }
        let stored = fields.bytes(if self.is_unicode { 2 * units } else { units })?;
        let bytes = self.decrypt(stored, seed + units as u32);
        Ok(if self.is_unicode {
            utf16(&bytes, 0)
        } else {
            String::from_utf8_lossy(&bytes).into()
        })
    }
}

fn utf16(bytes: &[u8], mask: u16) -> String {
    let units = bytes
        .as_chunks()
        .0
        .iter()
        .map(|&unit| u16::from_le_bytes(unit) ^ mask);
    char::decode_utf16(units)
        .map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER))
        .collect()
}

/// LZSS. A match's length is a sum of ever wider fields, which goes on while they are full.
fn decompress(stream: &[u8], allowance: &mut Allowance) -> Result<Vec<u8>, Error> {
    let mut fields = Fields(stream);
    let literal_flag = match &fields.array()? {
        b"EA05" => false,
        b"EA06" => true,
        _ => return Err(Error::damaged("a record does not decrypt")),
    };
    let size = fields.be32()?;
    allowance.spend(size)?;
    let (mut bits, mut output) = (Bits::<true>::new(fields.0), Vec::new());
    while output.len() < size {
        if bits.flag()? == literal_flag {
            output.push(bits.number(8)? as u8);
            continue;
        }
        let (distance, mut length) = (bits.number(15)?, 3usize);
        for width in [2, 3, 5].into_iter().chain(std::iter::repeat(8)) {
            let part = bits.number(width)?;
            length = length.saturating_add(part);
            if part != (1 << width) - 1 {
                break;
            }
        }
        let length = length.min(size - output.len());
        lz::repeat(&mut output, distance, length)?;
    }
    Ok(output)
}
