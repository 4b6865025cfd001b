//! Installers made by NSIS 2 and 3.
//!
//! Behind the stub lie a short header, the compiled script and the files, each after its length.
//! Either each is compressed by itself, or all are one *solid* stream.

mod bzip2;
mod deflate;
mod script;
mod stream;

use std::io::{self, Read};

use crate::fields::{Fields, cut_short};
use crate::layout::{MAX_GAP, Pe};
use crate::{Allowance, Error, Member};

/// It follows four bytes of flags.
const SIGNATURE: &[u8] = b"\xef\xbe\xad\xdeNullsoftInst";
const ALIGNMENT: usize = 512;
const COMPRESSED: usize = 1 << 31;
const MAX_SCRIPT_BYTES: usize = 64 << 20;

/// The plugins of NSIS itself, and what its Modern UI installs.
const STOCK_FILES: &str = "AdvSplash.dll Banner.dll BgImage.dll Dialer.dll InstallOptions.dll \
    LangDLL.dll Math.dll NSISdl.dll Splash.dll StartMenu.dll System.dll TypeLib.dll UserInfo.dll \
    VPatch.dll nsDialogs.dll nsExec.dll ioSpecial.ini modern-header.bmp modern-wizard.bmp";
/// A larger file only borrows a stock file's name.
const MAX_STOCK_BYTES: usize = 256 << 10;

pub(crate) fn open(file: &[u8], allowance: &mut Allowance) -> Option<Result<Vec<Member>, Error>> {
    let pe = Pe::parse(file)?;
    let first = pe.overlay_start().next_multiple_of(ALIGNMENT);
    // The stubs of the Unicode fork of NSIS 2 overstate the size of their last section.
    let overstated = if pe.section(b".ndata").is_some() {
        MAX_GAP
    } else {
        0
    };
    let header = (first.saturating_sub(overstated)..first + MAX_GAP)
        .step_by(ALIGNMENT)
        .find_map(|offset| file.get(offset + 4..)?.strip_prefix(SIGNATURE))?;
    Some(members(Fields(header), pe.is_64_bit, allowance))
}

fn members(
    mut header: Fields,
    is_64_bit: bool,
    allowance: &mut Allowance,
) -> Result<Vec<Member>, Error> {
    let (script_length, _total_length) = (header.le32()?, header.le32()?);
    if script_length > MAX_SCRIPT_BYTES {
        return Err(Error::OverLimit);
    }
    let mut data = Data::new(header.0, script_length);
    let (script, _) = data.next_block(allowance)?;
    if script.len() != script_length {
        return Err(Error::damaged("its script is not of the stated length"));
    }
    let (mut members, mut position) = (Vec::new(), 0);
    for (offset, name) in script::files(&script, is_64_bit)? {
        let gap = offset
            .checked_sub(position)
            .ok_or_else(|| Error::damaged("its files overlap"))?;
        data.skip(gap, allowance)?;
        let (bytes, stored_length) = data.next_block(allowance)?;
        position = offset + 4 + stored_length;
        members.push(Member { name, bytes });
    }
    members.retain(|member| !is_stock(member));
    Ok(members)
}

/// Stock files lie directly in `$PLUGINSDIR`, whose number among the variables has changed.
fn is_stock(member: &Member) -> bool {
    member.name.split_once('/').is_some_and(|(folder, name)| {
        matches!(folder, "$PLUGINSDIR" | "$TEMP")
            && member.bytes.len() <= MAX_STOCK_BYTES
            && STOCK_FILES
                .split(' ')
                .any(|stock| stock.eq_ignore_ascii_case(name))
    })
}

enum Data<'a> {
    Separate(Fields<'a>),
    Solid(Box<dyn Read + 'a>),
}

impl<'a> Data<'a> {
    /// Data is solid if it decompresses to something that starts with the script's length.
    fn new(data: &'a [u8], script_length: usize) -> Self {
        let solid = || {
            let (mut reader, mut length) = (stream::decompress(data).ok()?, [0; 4]);
            reader.read_exact(&mut length).ok()?;
            (u32::from_le_bytes(length) as usize == script_length)
                .then(|| Self::Solid(Box::new(io::Cursor::new(length).chain(reader))))
        };
        solid().unwrap_or(Self::Separate(Fields(data)))
    }

    fn skip(&mut self, length: usize, allowance: &mut Allowance) -> Result<(), Error> {
        match self {
            Self::Separate(fields) => fields.bytes(length).map(drop),
            Self::Solid(reader) => {
                allowance.spend(length)?;
                let skipped = io::copy(&mut reader.take(length as u64), &mut io::sink());
                skipped.map(drop).map_err(Error::damaged)
            }
        }
    }

    /// A block's content, and the length that it takes among the offsets.
    fn next_block(&mut self, allowance: &mut Allowance) -> Result<(Vec<u8>, usize), Error> {
        match self {
            Self::Separate(fields) => {
                let length = fields.le32()?;
                let stored = fields.bytes(length & !COMPRESSED)?;
                let bytes = match length & COMPRESSED {
                    0 => allowance.read(stored),
                    _ => allowance.read(stream::decompress(stored)?),
                };
                Ok((bytes?, stored.len()))
            }
            Self::Solid(reader) => {
                let mut length = [0; 4];
                reader.read_exact(&mut length).map_err(|_| cut_short())?;
                let length = u32::from_le_bytes(length) as usize;
                let bytes = allowance.read(reader.take(length as u64))?;
                if bytes.len() == length {
                    Ok((bytes, length))
                } else {
                    Err(cut_short())
                }
            }
        }
    }
}
