//! The names of an Android app's own classes and methods, and the strings that their code uses.

use std::collections::HashSet;

use crate::fields::{Fields, le16, le32, slice, terminated};

const LIBRARIES: [&str; 13] = [
    "Landroid/",
    "Landroidx/",
    "Lcom/google/",
    "Lcom/squareup/",
    "Lj$/",
    "Ljava/",
    "Ljavax/",
    "Lkotlin/",
    "Lkotlinx/",
    "Lokhttp3/",
    "Lokio/",
    "Lorg/intellij/",
    "Lorg/jetbrains/",
];
// Where the header has the offset of each table.
const STRINGS: usize = 0x3c;
const TYPES: usize = 0x44;
const METHODS: usize = 0x5c;
const CLASSES: usize = 0x64;

struct Dex<'a> {
    file: &'a [u8],
    seen: HashSet<usize>,
    text: Vec<u8>,
    /// The bytes that may still be looked at, since items that overlap would cost their square.
    left: usize,
}

/// One string a line, each once. `None` if it is no DEX file, or a damaged one.
pub(super) fn own_strings(file: &[u8]) -> Option<Vec<u8>> {
    file.strip_prefix(b"dex\n")?;
    let mut dex = Dex {
        file,
        seen: HashSet::new(),
        text: Vec::new(),
        left: 2 * file.len(),
    };
    for class in 0..le32(file, CLASSES - 4)? {
        dex.class(dex.item(CLASSES, class, 32)?)?;
    }
    Some(dex.text)
}

fn uleb(fields: &mut Fields) -> Option<usize> {
    let mut number = 0;
    for shift in [0, 7, 14, 21, 28] {
        let byte = fields.byte().ok()?;
        number |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

impl<'a> Dex<'a> {
    fn item(&self, table: usize, index: usize, size: usize) -> Option<&'a [u8]> {
        slice(
            self.file.get(le32(self.file, table)?..)?,
            index.checked_mul(size)?,
            size,
        )
    }

    fn spend(&mut self, bytes: usize) -> Option<()> {
        self.left = self.left.saturating_sub(bytes);
        (self.left > 0).then_some(())
    }

    fn string(&mut self, index: usize) -> Option<&'a [u8]> {
        self.spend(0)?;
        let mut data = Fields(self.file.get(le32(self.item(STRINGS, index, 4)?, 0)?..)?);
        uleb(&mut data)?;
        let string = terminated(data.0);
        self.spend(string.map_or(data.0.len(), <[u8]>::len))?;
        string?.strip_suffix(b"\0")
    }

    fn add(&mut self, index: usize) -> Option<()> {
        if self.seen.insert(index) {
            let string = self.string(index)?;
            self.text.extend(string);
            self.text.push(b'\n');
        }
        Some(())
    }

    fn class(&mut self, class: &[u8]) -> Option<()> {
        let index = le32(self.item(TYPES, le32(class, 0)?, 4)?, 0)?;
        let name = self.string(index)?;
        let own_name = name.rsplit(|&byte| byte == b'/').next()?;
        let is_generated =
            own_name.starts_with(b"R$") || matches!(own_name, b"R;" | b"BuildConfig;");
        if is_generated
            || LIBRARIES
                .iter()
                .any(|start| name.starts_with(start.as_bytes()))
        {
            return Some(());
        }
        self.add(index)?;
        let mut data = match le32(class, 24)? {
            0 => return Some(()),
            offset => Fields(self.file.get(offset..)?),
        };
        let fields = uleb(&mut data)?.checked_add(uleb(&mut data)?)?;
        let methods = [uleb(&mut data)?, uleb(&mut data)?];
        self.spend(fields)?;
        (0..fields).try_for_each(|_| uleb(&mut data).and(uleb(&mut data)).map(drop))?;
        for count in methods {
            self.spend(count)?;
            let mut method = 0_usize;
            for _ in 0..count {
                method = method.checked_add(uleb(&mut data)?)?;
                self.add(le32(self.item(METHODS, method, 8)?, 4)?)?;
                let (_flags, code) = (uleb(&mut data)?, uleb(&mut data)?);
                if code > 0 {
                    self.code(self.file.get(code..)?)?;
                }
            }
        }
        Some(())
    }

    fn code(&mut self, item: &[u8]) -> Option<()> {
        let mut code = slice(item, 16, le32(item, 12)?.checked_mul(2)?)?;
        self.spend(code.len())?;
        // Tables for switches and arrays follow the last instruction.
        while let [opcode, argument, ..] = *code
            && !matches!((opcode, argument), (0, 1..=3))
        {
            let string = match opcode {
                0x1a => le16(code, 2),
                0x1b => le32(code, 2),
                _ => None,
            };
            // Obfuscators leave instructions that are never reached and name no string.
            string.and_then(|index| self.add(index));
            code = code.get(2 * units(opcode)..).unwrap_or_default();
        }
        self.spend(1)
    }
}

/// An instruction's length in units of two bytes.
fn units(opcode: u8) -> usize {
    match opcode {
        0x18 => 5,
        0xfa | 0xfb => 4,
        0x03 | 0x06 | 0x09 | 0x14 | 0x17 | 0x1b | 0x24..=0x26 | 0x2a..=0x2c => 3,
        0x6e..=0x72 | 0x74..=0x78 | 0xfc | 0xfd => 3,
        0x02 | 0x05 | 0x08 | 0x13 | 0x15 | 0x16 | 0x19 | 0x1a | 0x1c | 0x1f | 0x20 | 0x22 => 2,
        0x23 | 0x29 | 0x2d..=0x3d | 0x44..=0x6d | 0x90..=0xaf | 0xd0..=0xe2 | 0xfe | 0xff => 2,
        _ => 1,
    }
}
