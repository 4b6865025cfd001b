//! .NET assemblies (ECMA-335, II.24): their references, their methods and their user strings.

mod il;
mod tables;

use super::{c_string, clipped};
use crate::Imports;
use crate::limits::MAX_STRINGS;
pub(super) use il::{add_opcodes, tokens};
use tables::Tables;

pub(super) const MAGIC: &[u8] = b"BSJB";
const MAX_STREAMS: u64 = 64;

/// The streams of an assembly's metadata. One that is missing is empty.
pub(super) struct Metadata<'a> {
    tables: Option<Tables<'a>>,
    user_strings: &'a [u8],
}

impl<'a> Metadata<'a> {
    /// Obfuscators add decoy streams. The runtime takes the last of each name, unless the tables
    /// are in their editable form `#-`: then it takes the first, and ignores the case.
    pub(super) fn parse(metadata: &'a [u8]) -> Option<Self> {
        let streams = streams(metadata.starts_with(MAGIC).then_some(metadata)?);
        let mut names = streams.iter().map(|stream| stream.0);
        let is_editable = names.clone().any(|name| name == b"#Schema")
            || names.find(|name| [b"#~", b"#-"].iter().any(|it| it == name)) == Some(b"#-");
        let stream = |names: &[&[u8]]| {
            let mut streams = streams.iter();
            let found = match is_editable {
                true => streams.find(|it| names.iter().any(|name| name.eq_ignore_ascii_case(it.0))),
                false => streams.rfind(|it| names[0] == it.0),
            };
            found.map_or(&[][..], |stream| stream.1)
        };
        let (strings, blobs) = (stream(&[b"#Strings"]), stream(&[b"#Blob"]));
        Some(Self {
            tables: Tables::parse(stream(&[b"#~", b"#-"]), strings, blobs),
            user_strings: stream(&[b"#US"]),
        })
    }

    pub(super) fn add_references(&self, imports: &mut Imports) {
        if let Some(tables) = &self.tables {
            tables.add_references(imports);
        }
    }

    /// The IL of each method. `at` gives the bytes from a relative address on.
    pub(super) fn method_bodies(
        &self,
        at: impl Fn(u64) -> &'a [u8],
    ) -> impl Iterator<Item = &'a [u8]> {
        let addresses = self.tables.iter().flat_map(Tables::method_addresses);
        addresses.filter_map(move |address| il::body(at(address)))
    }

    /// The UTF-16 text of each string literal.
    pub(super) fn user_strings(&self) -> impl Iterator<Item = &'a [u8]> {
        let mut rest = self.user_strings;
        let entries = std::iter::from_fn(move || {
            let (len, text) = compressed(rest)?;
            rest = clipped(text, len, u64::MAX);
            Some(clipped(text, 0, len))
        });
        entries.take(MAX_STRINGS)
    }
}

/// The name and the bytes of each stream.
fn streams(metadata: &[u8]) -> Vec<(&[u8], &[u8])> {
    let after_version = 16 + number(metadata, 12, 4).unwrap_or_default();
    let mut header = after_version + 4;
    let stream = |_| {
        let name = c_string(metadata, header + 8);
        let (start, len) = (
            number(metadata, header, 4)?,
            number(metadata, header + 4, 4)?,
        );
        header += 8 + (name.len() as u64 + 1).next_multiple_of(4);
        Some((name, clipped(metadata, start, len)))
    };
    let count = number(metadata, after_version + 2, 2).unwrap_or_default();
    (0..count.min(MAX_STREAMS)).map_while(stream).collect()
}

/// A little-endian number of up to eight bytes.
fn number(data: &[u8], offset: u64, width: u64) -> Option<u64> {
    super::number(data, offset, width, false)
}

/// A compressed number (II.23.2), and what follows it.
fn compressed(data: &[u8]) -> Option<(u64, &[u8])> {
    let (width, mask) = match data.first()? {
        ..0x80 => (1, 0x7f),
        0x80..0xc0 => (2, 0x3fff),
        _ => (4, 0x1fff_ffff),
    };
    Some((
        super::number(data, 0, width, true)? & mask,
        &data[width as usize..],
    ))
}
