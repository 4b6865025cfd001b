//! PE, ELF and Mach-O, as far as they parse. Each format's reader gives an [`Image`], and the views
//! are computed from that. No count that a file supplies is followed without a cap.

mod code;
mod dotnet;
mod elf;
mod image;
mod mach_o;
mod marks;
mod pe;
mod runtime;

use std::ops::Range;

use object::{Pod, ReadRef};

use crate::entropy::is_opaque;
use crate::limits::{MAX_CODE_BYTES, MAX_NAME_BYTES};
use crate::view::structure::Histogram;
use crate::view::tokens::TokenWriter;
use crate::{Import, Imports, Kind, Platform, Structure, Wanted};
use code::Processor;
use image::{Image, Section, names_debug_table};
use runtime::{Own, Runtime};

/// Section names that packers leave, in lower case.
const PACKER_SECTIONS: [&str; 12] = [
    "upx", ".aspack", ".mpress", ".petite", ".nsp", ".vmp", ".themida", ".winlice", ".enigma",
    "pec2", ".packed", ".rlpack",
];

/// Which kind of executable starts with `head`, if any.
pub(crate) fn kind(head: &[u8]) -> Option<Kind> {
    match head {
        [b'M', b'Z', ..] if pe::may_be(head) => Some(Kind::Pe),
        [0x7f, b'E', b'L', b'F', ..] => Some(Kind::Elf),
        [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] | [0xfe, 0xed, 0xfa, 0xce | 0xcf, ..] => {
            Some(Kind::MachO)
        }
        // A Java class starts alike, but has its version, 45 or more, in place of the count.
        [0xca, 0xfe, 0xba, 0xbe | 0xbf, 0, 0, 0, 1..45, ..] => Some(Kind::MachO),
        _ => None,
    }
}

/// An executable. If its headers do not parse, it has its bytes alone.
pub(crate) struct Executable<'a> {
    file: &'a [u8],
    image: Image<'a>,
    runtime: Option<Runtime<'a>>,
    /// Where the debug tables lie that are left out, in order.
    debug_tables: Vec<Range<usize>>,
}

impl<'a> Executable<'a> {
    /// Its imports are read only if a view is `wanted` that depends on them.
    pub(crate) fn parse(file: &'a [u8], wanted: Wanted) -> Self {
        let with_imports = wanted.intersects(Wanted::OPCODES | Wanted::IMPORTS | Wanted::STRUCTURE);
        let image = match kind(file) {
            Some(Kind::Pe) => pe::parse(file, with_imports),
            Some(Kind::Elf) => elf::parse(file, with_imports),
            Some(Kind::MachO) => mach_o::parse(file),
            _ => None,
        };
        Self {
            file,
            image: image.unwrap_or_default(),
            runtime: None,
            debug_tables: Vec::new(),
        }
    }

    /// Leaves its debug tables out of every view. They can be most of a file, and a stripped build
    /// of the same program has none.
    pub(crate) fn without_debug_tables(mut self) -> Self {
        self.debug_tables = self.image.take_debug_tables(self.file);
        self
    }

    /// Leaves its runtime out of every view, if that can be told from its own code.
    pub(crate) fn without_runtime(self) -> Self {
        let runtime = runtime::find(&self.image);
        Self { runtime, ..self }
    }

    fn own(&self) -> Option<&Own<'a>> {
        self.runtime.as_ref()?.own.as_ref()
    }

    pub(crate) fn kind(&self) -> Kind {
        match self.image.dotnet {
            Some(_) => Kind::Dotnet,
            None => kind(self.file).unwrap_or_default(),
        }
    }

    pub(crate) fn platform(&self) -> Platform {
        let processor = self.image.processor.filter(|_| self.image.dotnet.is_none());
        Platform {
            runtime: (self
                .runtime
                .as_ref()
                .map_or(self.kind().name(), |it| it.name))
            .into(),
            processor: processor.map_or("", Processor::name).into(),
            has_runtime: self.runtime.as_ref().is_some_and(|it| it.own.is_none()),
        }
    }

    /// Where all that its headers describe ends, but for a signature. The file may be shorter.
    pub(crate) fn end(&self) -> usize {
        self.image
            .end
            .map_or(self.file.len(), |end| end.try_into().unwrap_or(usize::MAX))
    }

    /// Whether its headers point past the end of the file.
    pub(crate) fn is_cut(&self) -> bool {
        self.end() > self.file.len() || self.image.last_table > self.file.len() as u64
    }

    /// As much of its signature as the file holds.
    pub(crate) fn signature(&self) -> Range<usize> {
        let Range { start, end } = self.image.signature;
        range_in(self.file, clipped(self.file, start, end - start))
    }

    pub(crate) fn is_dump(&self) -> bool {
        self.image.is_dump
    }

    /// Whether it has anything that could be run, which bytes that merely start like it do not.
    pub(crate) fn has_sections(&self) -> bool {
        self.image.loaded().next().is_some()
    }

    /// Whether a packer left its mark, or its code or most of it is compressed or encrypted.
    pub(crate) fn is_packed(&self) -> bool {
        let is_packed = |section: &Section<'_>| {
            let name = section.name.to_ascii_lowercase();
            let is_most = section.address.is_some() && 2 * section.data.len() > self.file.len();
            PACKER_SECTIONS.iter().any(|mark| name.starts_with(mark))
                || (section.is_code() || is_most) && is_opaque(section.data)
        };
        memchr::memmem::find(clipped(self.file, 0, 1024), b"UPX!").is_some()
            || self.image.sections.iter().any(is_packed)
    }

    /// The stretches of the file that are its content, in order and without overlaps.
    pub(crate) fn stretches(&self) -> Vec<Range<usize>> {
        let (file, image) = (self.file, &self.image);
        let range = |data: &[u8]| range_in(file, data);
        let mut stretches: Vec<Range<usize>> = if let Some(own) = self.own() {
            own.functions
                .iter()
                .chain(&own.strings)
                .map(|it| range(it))
                .collect()
        } else if image.is_dump {
            let sections = image.sections.iter().map(|section| range(section.data));
            sections.chain([range(clipped(file, 0, 1024))]).collect()
        } else {
            // The length before a .NET literal would hide its first letter.
            let literals = image.dotnet.iter().flat_map(|it| it.user_strings());
            let starts = literals.map(|text| range(text).start).filter(|&it| it > 0);
            let mut gaps = Vec::from_iter(starts.map(|start| start..start));
            gaps.extend(self.debug_tables.iter().cloned());
            gaps.extend([0..0, file.len()..file.len()]);
            gaps.sort_unstable_by_key(|gap| (gap.start, gap.end));
            let between = |[one, next]: &[Range<usize>; 2]| one.end..next.start;
            gaps.array_windows().map(between).collect()
        };
        stretches.sort_unstable_by_key(|it| (it.start, usize::MAX - it.end));
        let mut end = 0;
        stretches.retain_mut(|stretch| {
            (stretch.start, end) = (stretch.start.max(end), stretch.end.max(end));
            stretch.start < stretch.end
        });
        stretches
    }

    /// Adds its opcodes to the writer, which is made once there is code that is decoded.
    pub(crate) fn add_opcodes(&self, writer: &mut Option<TokenWriter>) {
        let (image, len) = (&self.image, self.file.len());
        if let Some(processor) = image.processor {
            processor.add_opcodes(self.code().into_iter(), len, writer.get_or_insert_default());
        }
        if image.dotnet.is_some() {
            // Methods may share a body.
            let bodies = within(self.method_bodies(), len.min(MAX_CODE_BYTES));
            dotnet::add_opcodes(bodies, writer.get_or_insert_default());
        }
    }

    /// What a PE file's import table lists, which is neither delay-loaded nor of .NET.
    pub(crate) fn import_table(&self) -> &[Import] {
        &self.image.imports.entries()[..self.image.import_table_len]
    }

    /// Its own native code.
    fn code(&self) -> Vec<&'a [u8]> {
        let sections = self.image.sections.iter().filter(|it| it.is_code());
        match self.own() {
            Some(own) => own.functions.clone(),
            None => sections.map(|section| section.data).collect(),
        }
    }

    /// The IL of each .NET method.
    fn method_bodies(&self) -> impl Iterator<Item = &'a [u8]> {
        let image = &self.image;
        let at = move |address| image.at(image.base.wrapping_add(address));
        image.dotnet.iter().flat_map(move |it| it.method_bodies(at))
    }

    pub(crate) fn add_imports(self, imports: &mut Imports) {
        match self.own() {
            Some(own) => own.calls.iter().for_each(|name| imports.push(b"", name)),
            None => imports.append(self.image.imports),
        }
    }

    /// Fills in `structure` and counts the file into the histogram, unless its headers and sections
    /// are its runtime's. It says whether it did.
    pub(crate) fn describe(&self, histogram: &mut Histogram, structure: &mut Structure) -> bool {
        if self.own().is_none() {
            (self.image).describe(self.file, &self.debug_tables, histogram, structure);
        }
        self.own().is_none()
    }
}

/// Where in `file` a slice of it lies. An empty one lies at the start.
pub(crate) fn range_in(file: &[u8], slice: &[u8]) -> Range<usize> {
    let start = slice.first().and_then(|first| file.element_offset(first));
    start.map_or(0..0, |start| start..start + slice.len())
}

/// The first bytes of some slices, up to so many in all.
fn within<'a>(
    slices: impl Iterator<Item = &'a [u8]>,
    bytes: usize,
) -> impl Iterator<Item = &'a [u8]> {
    slices.scan(bytes, |budget, slice| {
        let slice = &slice[..slice.len().min(*budget)];
        *budget -= slice.len();
        Some(slice)
    })
}

/// A number of up to eight bytes.
fn number(data: &[u8], offset: u64, width: u64, is_big_endian: bool) -> Option<u64> {
    let bytes = clipped(data, offset, width).iter();
    let append = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
    (bytes.len() as u64 == width).then(|| match is_big_endian {
        true => bytes.fold(0, append),
        false => bytes.rfold(0, append),
    })
}

/// As much of a range as `file` holds.
fn clipped(file: &[u8], start: u64, len: u64) -> &[u8] {
    let rest = usize::try_from(start)
        .ok()
        .and_then(|start| file.get(start..))
        .unwrap_or_default();
    &rest[..len.min(rest.len() as u64) as usize]
}

/// The text that starts at `offset` and ends in a zero, or at the limit for names.
fn c_string(data: &[u8], offset: u64) -> &[u8] {
    let text = clipped(data, offset, MAX_NAME_BYTES as u64);
    &text[..memchr::memchr(0, text).unwrap_or(text.len())]
}

/// As many values as `data` holds, up to `limit`.
fn array<T: Pod>(data: &[u8], limit: usize) -> &[T] {
    data.read_slice_at(0, (data.len() / size_of::<T>()).min(limit))
        .unwrap_or_default()
}
