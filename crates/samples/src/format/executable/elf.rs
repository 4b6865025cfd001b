//! ELF files. Malware often has its section table removed or damaged, so segments stand in for it.

use object::read::elf::{Dyn, FileHeader, ProgramHeader, SectionHeader, Sym};
use object::{Endianness, ReadRef, elf};

use super::{Image, Processor, Section, array, c_string, clipped, names_debug_table, number};
use crate::Imports;
use crate::limits::MAX_SECTIONS;
use crate::view::imports::name;

const MAX_DYNAMIC_ENTRIES: usize = 4096;
const MAX_SYMBOLS: usize = 1 << 20;
/// How the names start of the linker's sections that have the same type as code and data.
const LINKER_SECTIONS: [&str; 3] = [".eh_frame", ".got", ".plt"];

/// The kernel ignores the bytes that give the class and the byte order, so malware falsifies them.
/// The size of a program header tells both.
pub(super) fn parse(file: &[u8], with_imports: bool) -> Option<Image<'_>> {
    let stated = (*file.get(4)? == 2, *file.get(5)? == 2);
    let fits = |&(is_64, is_big_endian): &(bool, bool)| {
        let (offset, size) = if is_64 { (54, 56) } else { (42, 32) };
        number(file, offset, 2, is_big_endian) == Some(size)
    };
    let forms = [
        stated,
        (false, false),
        (false, true),
        (true, false),
        (true, true),
    ];
    let (is_64, is_big_endian) = forms.into_iter().find(fits).unwrap_or(stated);
    let endian = if is_big_endian {
        Endianness::Big
    } else {
        Endianness::Little
    };
    match is_64 {
        true => Some(Reader::<elf::FileHeader64<_>>::new(file, endian)?.image(with_imports)),
        false => Some(Reader::<elf::FileHeader32<_>>::new(file, endian)?.image(with_imports)),
    }
}

struct Reader<'a, Elf: FileHeader> {
    file: &'a [u8],
    header: &'a Elf,
    endian: Elf::Endian,
    segments: &'a [Elf::ProgramHeader],
    sections: &'a [Elf::SectionHeader],
    /// In a memory dump, the address of the file's first byte.
    dump_base: Option<u64>,
}

impl<'a, Elf: FileHeader<Endian = Endianness>> Reader<'a, Elf> {
    fn new(file: &'a [u8], endian: Endianness) -> Option<Self> {
        let header: &Elf = file.read_at(0).ok()?;
        let segments = header.program_headers(endian, file).unwrap_or_default();
        let sections = header.section_headers(endian, file).unwrap_or_default();
        let mut reader = Self {
            file,
            header,
            endian,
            segments: &segments[..segments.len().min(MAX_SECTIONS)],
            sections: &sections[..sections.len().min(MAX_SECTIONS)],
            dump_base: None,
        };
        let first = reader.of_type(elf::PT_LOAD).next();
        let base = first.map(|(segment, _)| segment.p_vaddr(endian).into());
        let in_memory = Self {
            dump_base: base,
            sections: &[],
            ..reader
        };
        if in_memory.has_dynamic_table() && !reader.has_dynamic_table() {
            reader = in_memory;
        }
        Some(reader)
    }

    fn has_dynamic_table(&self) -> bool {
        let has = |wanted| self.dynamic_entries().any(|(tag, _)| tag == wanted);
        has(elf::DT_STRTAB) && has(elf::DT_SYMTAB) && has(elf::DT_SYMENT)
    }

    fn dynamic_entries(&self) -> impl Iterator<Item = (elf::DynamicTag, u64)> {
        let table = self
            .of_type(elf::PT_DYNAMIC)
            .next()
            .map_or(&[][..], |it| it.1);
        let entries: &[Elf::Dyn] = array(table, MAX_DYNAMIC_ENTRIES);
        let entries = entries
            .iter()
            .map(|it| (it.d_tag(self.endian), it.d_val(self.endian).into()));
        entries.take_while(|&(tag, _)| tag != elf::DT_NULL)
    }

    /// Where the last segment, section or table ends.
    fn end(&self) -> Option<u64> {
        let table = (
            self.header.e_shoff(self.endian).into(),
            size_of_val(self.sections) as u64,
        );
        let segments = self.segments.iter().map(|segment| self.file_range(segment));
        let sections = self
            .sections
            .iter()
            .filter_map(|it| it.file_range(self.endian));
        // A section header may say anything, since nothing loads it.
        let described = sections
            .chain([table])
            .filter(|it| it.1 > 0)
            .map(|it| it.0.saturating_add(it.1));
        let described = described.filter(|&end| end <= self.file.len() as u64);
        segments
            .map(|(start, len)| start.saturating_add(len))
            .chain(described)
            .max()
    }

    fn file_range(&self, segment: &Elf::ProgramHeader) -> (u64, u64) {
        let (start, len) = segment.file_range(self.endian);
        let address: u64 = segment.p_vaddr(self.endian).into();
        (
            self.dump_base
                .map_or(start, |base| address.saturating_sub(base)),
            len,
        )
    }

    fn image(&self, with_imports: bool) -> Image<'a> {
        let machine = self.header.e_machine(self.endian);
        let mut sections = self.named_sections();
        if !sections
            .iter()
            .any(|section| section.executable && !section.data.is_empty())
        {
            sections.extend(self.loaded_segments());
        }
        let is_big_endian = self.endian == Endianness::Big;
        let imports =
            with_imports.then(|| self.dynamic_imports().or_else(|| self.undefined_symbols()));
        Image {
            processor: match machine {
                elf::EM_386 => Some(Processor::X86),
                elf::EM_X86_64 => Some(Processor::X64),
                elf::EM_ARM if self.entry() & 1 == 1 => Some(Processor::Thumb),
                elf::EM_ARM => Some(Processor::Arm),
                elf::EM_AARCH64 => Some(Processor::Arm64),
                elf::EM_MIPS => Some(Processor::Mips { is_big_endian }),
                _ => None,
            },
            is_big_endian,
            tables: self.tables(&sections),
            sections,
            imports: imports.flatten().unwrap_or_default(),
            end: self.end().filter(|&end| end >= size_of::<Elf>() as u64),
            last_table: self.header.e_shoff(self.endian).into(),
            is_dump: self.dump_base.is_some(),
            header: vec![
                (
                    "header.bits",
                    if self.header.is_type_64() { 64 } else { 32 },
                ),
                ("header.entry", self.entry()),
                ("elf.machine", machine.0.into()),
                ("elf.type", self.header.e_type(self.endian).0.into()),
                ("elf.segments", self.segments.len() as u64),
            ],
            ..Image::default()
        }
    }

    /// The headers, the linker's sections and, for a file without sections, what its segments and
    /// its dynamic table say of them. `sections` starts with the named ones.
    fn tables(&self, sections: &[Section<'a>]) -> Vec<&'a [u8]> {
        let named = self.sections.iter().skip(1).zip(sections);
        let named = named.filter(|(header, section)| {
            header.sh_type(self.endian) != elf::SHT_PROGBITS
                || LINKER_SECTIONS
                    .iter()
                    .any(|it| section.name.starts_with(it))
        });
        let segments = [
            elf::PT_INTERP,
            elf::PT_NOTE,
            elf::PT_DYNAMIC,
            elf::PT_GNU_EH_FRAME,
        ];
        let segments = segments.into_iter().flat_map(|kind| self.of_type(kind));
        let value = |tag| Some(self.dynamic_entries().find(|it| it.0 == tag)?.1);
        let names = || {
            Some(clipped(
                self.at(value(elf::DT_STRTAB)?)?,
                0,
                value(elf::DT_STRSZ)?,
            ))
        };
        let headers = size_of::<Elf>() + size_of_val(self.segments);
        named
            .map(|it| it.1.data)
            .chain(segments.map(|it| it.1))
            .chain(names())
            .chain([clipped(self.file, 0, headers as u64)])
            .collect()
    }

    fn entry(&self) -> u64 {
        self.header.e_entry(self.endian).into()
    }

    fn holds_entry(&self, address: u64, size: u64) -> bool {
        self.entry() != 0
            && self
                .entry()
                .checked_sub(address)
                .is_some_and(|into| into < size)
    }

    fn data(&self, section: &Elf::SectionHeader) -> &'a [u8] {
        let range = section.file_range(self.endian);
        range.map_or(&[], |(start, len)| clipped(self.file, start, len))
    }

    fn named_sections(&self) -> Vec<Section<'a>> {
        let names = self.header.shstrndx(self.endian, self.file).ok();
        let names = names.and_then(|index| self.sections.get(index as usize));
        let names = names.map_or(&[][..], |section| self.data(section));
        // A section header may say anything of what a segment loads.
        let loaded = self.of_type(elf::PT_LOAD).map(|it| self.file_range(it.0));
        let end_of_loaded = loaded.map(|(start, len)| start.saturating_add(len)).max();
        let sections = self.sections.iter().skip(1).map(|section| {
            let own_name = c_string(names, section.sh_name(self.endian).into());
            let flags = section.sh_flags(self.endian);
            let size = section.sh_size(self.endian).into();
            let executable = flags.contains(elf::SHF_EXECINSTR);
            Section {
                name: name(own_name),
                is_debug_table: names_debug_table(own_name)
                    && Some(section.sh_offset(self.endian).into()) >= end_of_loaded,
                data: self.data(section),
                address: flags
                    .contains(elf::SHF_ALLOC)
                    .then(|| section.sh_addr(self.endian).into()),
                virtual_size: size,
                executable,
                writable: flags.contains(elf::SHF_WRITE),
                has_entry: executable
                    && self.holds_entry(section.sh_addr(self.endian).into(), size),
            }
        });
        sections.collect()
    }

    fn of_type(
        &self,
        kind: elf::ProgramType,
    ) -> impl Iterator<Item = (&'a Elf::ProgramHeader, &'a [u8])> {
        let segments = self
            .segments
            .iter()
            .filter(move |segment| segment.p_type(self.endian) == kind);
        segments.map(|segment| {
            let (start, len) = self.file_range(segment);
            (segment, clipped(self.file, start, len))
        })
    }

    fn loaded_segments(&self) -> impl Iterator<Item = Section<'a>> {
        self.of_type(elf::PT_LOAD)
            .enumerate()
            .map(|(index, (segment, data))| {
                let flags = segment.p_flags(self.endian);
                let size = segment.p_memsz(self.endian).into();
                Section {
                    name: format!("LOAD{index}"),
                    is_debug_table: false,
                    data,
                    address: Some(segment.p_vaddr(self.endian).into()),
                    virtual_size: size,
                    executable: flags.contains(elf::PF_X),
                    writable: flags.contains(elf::PF_W),
                    has_entry: self.holds_entry(segment.p_vaddr(self.endian).into(), size),
                }
            })
    }

    /// The bytes from an address to the end of its segment.
    fn at(&self, address: u64) -> Option<&'a [u8]> {
        self.of_type(elf::PT_LOAD).find_map(|(segment, data)| {
            let into = address.checked_sub(segment.p_vaddr(self.endian).into())?;
            Some(clipped(data, into, u64::MAX)).filter(|rest| !rest.is_empty())
        })
    }

    fn dynamic_imports(&self) -> Option<Imports> {
        let entries = Vec::from_iter(self.dynamic_entries());
        let values = |wanted| {
            entries
                .iter()
                .filter(move |(tag, _)| *tag == wanted)
                .map(|entry| entry.1)
        };
        // The loader adds its base to these addresses, and the first table lies in the first page.
        let first = [elf::DT_HASH, elf::DT_GNU_HASH, elf::DT_SYMTAB]
            .into_iter()
            .flat_map(values)
            .min()?;
        let moved = self
            .dump_base
            .map_or(0, |base| (first & !0xfff).saturating_sub(base));
        let at = |address: u64| self.at(address.checked_sub(moved)?);
        let strings = at(values(elf::DT_STRTAB).next()?)?;

        let mut imports = Imports::default();
        values(elf::DT_NEEDED).for_each(|offset| imports.push(c_string(strings, offset), b""));
        // The symbol table has no size of its own: it runs up to the next table.
        let start = values(elf::DT_SYMTAB).next()?;
        let tables = [
            elf::DT_STRTAB,
            elf::DT_HASH,
            elf::DT_GNU_HASH,
            elf::DT_VERSYM,
            elf::DT_VERNEED,
            elf::DT_RELA,
            elf::DT_REL,
            elf::DT_JMPREL,
        ];
        let end = tables
            .into_iter()
            .flat_map(values)
            .filter(|&address| address > start)
            .min();
        let symbols = clipped(at(start)?, 0, end.unwrap_or(u64::MAX) - start);
        self.add_undefined(symbols, strings, &mut imports);
        Some(imports)
    }

    /// What a kernel module or object file leaves for the linker.
    fn undefined_symbols(&self) -> Option<Imports> {
        let mut sections = self.sections.iter();
        let table = sections.find(|section| section.sh_type(self.endian) == elf::SHT_SYMTAB)?;
        let strings = self.sections.get(table.sh_link(self.endian) as usize)?;
        let mut imports = Imports::default();
        self.add_undefined(self.data(table), self.data(strings), &mut imports);
        Some(imports)
    }

    fn add_undefined(&self, symbols: &[u8], strings: &[u8], imports: &mut Imports) {
        let symbols: &[Elf::Sym] = array(symbols, MAX_SYMBOLS);
        for symbol in symbols
            .iter()
            .filter(|symbol| symbol.is_undefined(self.endian))
        {
            if let function @ [_, ..] = c_string(strings, symbol.st_name(self.endian).into()) {
                imports.push(b"", function);
            }
        }
    }
}
