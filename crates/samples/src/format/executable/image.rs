//! What the reader of each executable format gives.

use std::ops::Range;

use super::code::Processor;
use super::{clipped, dotnet, number, range_in};
use crate::entropy::is_opaque;
use crate::view::structure::Histogram;
use crate::{Imports, Structure};

pub(super) struct Section<'a> {
    pub(super) name: String,
    /// As much as the file holds.
    pub(super) data: &'a [u8],
    /// `None` for what the running program does not need, such as debug information.
    pub(super) address: Option<u64>,
    pub(super) virtual_size: u64,
    pub(super) executable: bool,
    pub(super) writable: bool,
    pub(super) has_entry: bool,
    /// Whether it is a table of DWARF debug information, other than its names and paths.
    pub(super) is_debug_table: bool,
}

#[derive(Default)]
pub(super) struct Image<'a> {
    /// That of its native code, if it has any that is decoded.
    pub(super) processor: Option<Processor>,
    pub(super) is_big_endian: bool,
    /// The address that relative ones count from.
    pub(super) base: u64,
    pub(super) dotnet: Option<dotnet::Metadata<'a>>,
    pub(super) sections: Vec<Section<'a>>,
    /// What the linker put into those sections, such as relocations and unwinding tables.
    pub(super) tables: Vec<&'a [u8]>,
    /// Empty unless they were asked for.
    pub(super) imports: Imports,
    /// So many of the first imports are those of a PE file's import table.
    pub(super) import_table_len: usize,
    /// Fields of the header, under the names that they have in the structure view.
    pub(super) header: Vec<(&'static str, u64)>,
    /// Where all that its headers describe ends, but for a signature. A file may be shorter.
    pub(super) end: Option<u64>,
    /// Where a table starts that a longer file would have too, such as that of ELF sections.
    pub(super) last_table: u64,
    pub(super) signature: Range<u64>,
    /// Whether the file is a copy of its memory, with each section at its virtual address.
    pub(super) is_dump: bool,
}

impl<'a> Image<'a> {
    /// The bytes of each section that is in memory while the program runs. Sections may overlap,
    /// so one that starts within the one before it is passed over.
    pub(super) fn loaded(&self) -> impl Iterator<Item = &'a [u8]> {
        let mut last = &[][..];
        let loaded = self.sections.iter().filter(|it| it.address.is_some());
        let is_new = move |data: &&'a [u8]| {
            let is_new = data
                .first()
                .is_some_and(|first| last.element_offset(first).is_none());
            last = if is_new { data } else { last };
            is_new
        };
        loaded.map(|section| section.data).filter(is_new)
    }

    /// The addresses from the start of its first section in memory to the end of its last.
    pub(super) fn span(&self) -> Range<u64> {
        let span =
            |it: &Section<'_>| Some(it.address?..it.address?.saturating_add(it.virtual_size));
        let spans = self.sections.iter().filter_map(span);
        spans
            .reduce(|all, one| all.start.min(one.start)..all.end.max(one.end))
            .unwrap_or_default()
    }

    fn section_at(&self, address: u64) -> Option<(&Section<'a>, &'a [u8])> {
        self.sections.iter().find_map(|section| {
            let rest = clipped(
                section.data,
                address.checked_sub(section.address?)?,
                u64::MAX,
            );
            (!rest.is_empty()).then_some((section, rest))
        })
    }

    /// The bytes from a virtual address to the end of its section.
    pub(super) fn at(&self, address: u64) -> &'a [u8] {
        self.section_at(address).map_or(&[], |found| found.1)
    }

    pub(super) fn is_code(&self, address: u64) -> bool {
        self.section_at(address)
            .is_some_and(|found| found.0.is_code())
    }

    /// That of the section with the entry point, or else of the first with code.
    pub(super) fn text_address(&self) -> Option<u64> {
        let code = self.sections.iter().filter(|section| section.is_code());
        code.min_by_key(|section| !section.has_entry)?.address
    }

    /// A number of up to eight bytes, in its byte order.
    pub(super) fn number(&self, data: &[u8], offset: u64, width: u64) -> Option<u64> {
        number(data, offset, width, self.is_big_endian)
    }

    /// Removes the debug tables from its sections, and says where they lie in `file`, in order.
    /// One that could hide something stays: it is encrypted, or starts before the loaded ones end.
    pub(super) fn take_debug_tables(&mut self, file: &[u8]) -> Vec<Range<usize>> {
        let loaded = self.sections.iter().filter(|it| it.address.is_some());
        let ends = loaded.map(|it| range_in(file, it.data).end);
        let mut end = ends.max().unwrap_or(file.len());
        let mut tables = Vec::new();
        self.sections.retain(|section| {
            let range = range_in(file, section.data);
            let is_taken = section.is_debug_table
                && !section.is_code()
                && range.start >= end
                && !is_opaque(section.data);
            if is_taken {
                end = range.end;
                tables.push(range);
            }
            !is_taken
        });
        tables
    }

    /// Fills in `structure`, and counts `file` into the histogram, but for what is `left_out`.
    pub(super) fn describe(
        &self,
        file: &[u8],
        left_out: &[Range<usize>],
        histogram: &mut Histogram,
        structure: &mut Structure,
    ) {
        for &(name, value) in &self.header {
            structure.set(name, value as f64);
        }
        structure.set("sections", self.sections.len() as f64);
        structure.set("imports", self.imports.entries().len() as f64);
        let parts: Vec<&[u8]> = self.sections.iter().map(|section| section.data).collect();
        let entropies = histogram.add_with_parts(file, left_out, &parts);
        for (section, entropy) in self.sections.iter().zip(entropies) {
            section.describe(entropy, structure);
        }
    }
}

/// Whether a section of this name is a table of DWARF. `.debug_str` and its like are plain text.
pub(super) fn names_debug_table(name: &[u8]) -> bool {
    (name.starts_with(b".debug_") || name.starts_with(b"__debug_")) && !name.ends_with(b"_str")
}

impl Section<'_> {
    pub(super) fn is_code(&self) -> bool {
        self.executable || self.has_entry
    }

    fn describe(&self, entropy: f64, structure: &mut Structure) {
        let field = |field: &str| format!("section.{}.{field}", self.name);
        let size = self.data.len() as f64;
        structure.add(field("size"), size);
        structure.add(field("virtual_size"), self.virtual_size as f64);
        for name in [field("entropy"), "sections.max_entropy".to_owned()] {
            let highest = structure
                .get(&name)
                .map_or(entropy, |other| other.max(entropy));
            structure.set(name, highest);
        }
        structure.add(
            "sections.code_size",
            if self.is_code() { size } else { 0.0 },
        );
        structure.add(
            "sections.writable_code",
            u8::from(self.is_code() && self.writable).into(),
        );
        if self.has_entry {
            structure.set("sections.entry_entropy", entropy);
        }
    }
}
