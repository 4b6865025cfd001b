//! PyInstaller's two archives: the outer CArchive, and the PYZ of modules inside it.

use std::borrow::Cow;

use flate2::bufread::ZlibDecoder;
use memchr::memmem;

use super::marshal::{Object, Objects, Version};
use crate::fields::Fields;
use crate::{Allowance, Error, layout};

const MAX_ENTRIES: usize = 1 << 16;
const MAX_NAME_BYTES: usize = 1024;

/// The cookie ends the archive: a magic, four numbers, and the name of Python's library.
const COOKIE_BYTES: usize = 88;
const LIBRARY_OFFSET: usize = 24;
/// The magic is often changed to defeat extractors, so the library's name is searched for.
const LIBRARY_MARK: &[u8] = b"ython";
/// What precedes the mark, as in `python39.dll`, `.Python` and `libpython3.9.so`.
const MAX_LIBRARY_PREFIX: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Script,
    Module,
    Pyz,
    /// Data, a library or an executable.
    File,
    /// A bootstrap module, an option, a link or the splash screen.
    Other,
}

pub(super) struct Entry<'a> {
    pub(super) name: String,
    pub(super) kind: Kind,
    stored: &'a [u8],
    is_compressed: bool,
}

impl<'a> Entry<'a> {
    pub(super) fn read(&self, allowance: &mut Allowance) -> Result<Cow<'a, [u8]>, Error> {
        if self.is_compressed {
            return allowance
                .read(ZlibDecoder::new(self.stored))
                .map(Cow::Owned);
        }
        allowance.spend(self.stored.len())?;
        Ok(Cow::Borrowed(self.stored))
    }
}

pub(super) struct Archive<'a> {
    pub(super) version: Version,
    data: &'a [u8],
    table: &'a [u8],
}

impl<'a> Archive<'a> {
    pub(super) fn find(file: &'a [u8]) -> Option<Self> {
        let starts = layout::appended_data(file, "pydata")?;
        let at_cookie = |cookie: usize| {
            let mut fields = Fields(file.get(cookie + 8..cookie + COOKIE_BYTES)?);
            let mut next = || fields.be32().ok();
            let (length, table_offset, table_length) = (next()?, next()?, next()?);
            let version = match next()? {
                number @ 24..40 => Version(number / 10, number % 10),
                number @ 204..400 => Version(number / 100, number % 100),
                _ => return None,
            };
            let start = (cookie + COOKIE_BYTES)
                .checked_sub(length)
                .filter(|s| starts.contains(s))?;
            let (data, table) = file.get(start..cookie)?.split_at_checked(table_offset)?;
            (table.len() == table_length).then_some(Self {
                version,
                data,
                table,
            })
        };
        memmem::find_iter(&file[starts.start..], LIBRARY_MARK).find_map(|mark| {
            (1..=MAX_LIBRARY_PREFIX).find_map(|prefix| {
                at_cookie((starts.start + mark).checked_sub(LIBRARY_OFFSET + prefix)?)
            })
        })
    }

    pub(super) fn entries(&self) -> Result<Vec<Entry<'a>>, Error> {
        let (mut table, mut entries) = (Fields(self.table), Entries::new(self.data));
        while !table.0.is_empty() {
            let record_length = table.be32()?;
            let mut record = Fields(table.bytes(record_length.saturating_sub(4))?);
            let (offset, length, _full_length) = (record.be32()?, record.be32()?, record.be32()?);
            let [compression, kind] = record.array()?;
            let kind = match kind {
                b's' => Kind::Script,
                b'z' => Kind::Pyz,
                b'b' | b'x' => Kind::File,
                _ => Kind::Other,
            };
            entries.push(record.0, kind, (offset, length), compression == 1)?;
        }
        Ok(entries.list)
    }
}

/// The modules of a PYZ, by their dotted names.
pub(super) fn modules<'a>(
    pyz: &'a [u8],
    version: Version,
    allowance: &mut Allowance,
) -> Result<Vec<Entry<'a>>, Error> {
    let table = Fields::at(pyz, Fields::at(pyz, 8)?.be32()?)?;
    let objects = Objects::parse(table.0, version, allowance)?;
    let number = |id| match objects[id] {
        Object::Integer(number) => usize::try_from(number).ok(),
        _ => None,
    };
    let mut entries = Entries::new(pyz);
    for &record in objects.items(Objects::ROOT) {
        if let &[name, place] = objects.items(record)
            && let &[_, offset, length] = objects.items(place)
            && let (Some(offset), Some(length @ 1..)) = (number(offset), number(length))
        {
            entries.push(objects.string(name), Kind::Module, (offset, length), true)?;
        }
    }
    Ok(entries.list)
}

struct Entries<'a> {
    data: &'a [u8],
    /// The bytes that no entry has claimed. Entries that overlap would be decompressed many times.
    unclaimed: usize,
    list: Vec<Entry<'a>>,
}

impl<'a> Entries<'a> {
    fn new(data: &'a [u8]) -> Self {
        Self {
            data,
            unclaimed: data.len(),
            list: Vec::new(),
        }
    }

    fn push(
        &mut self,
        name: &[u8],
        kind: Kind,
        (offset, length): (usize, usize),
        is_compressed: bool,
    ) -> Result<(), Error> {
        if self.list.len() == MAX_ENTRIES {
            return Err(Error::OverLimit);
        }
        let stored = Fields::at(self.data, offset)?.bytes(length)?;
        let unclaimed = self.unclaimed.checked_sub(length);
        self.unclaimed = unclaimed.ok_or_else(|| Error::damaged("its entries overlap"))?;
        let name = String::from_utf8_lossy(&name[..name.len().min(MAX_NAME_BYTES)]);
        let name = name.trim_end_matches('\0').replace('\\', "/");
        self.list.push(Entry {
            name,
            kind,
            stored,
            is_compressed,
        });
        Ok(())
    }
}
