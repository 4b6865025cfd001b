//! ELF files. Malware often has its section table removed or damaged, so segments stand in for it.

use object::read::elf::{Dyn, FileHeader, ProgramHeader, SectionHeader, Sym};
use object::{Endianness, elf};

use super::{Image, Section, array, c_string, clipped};
use crate::Imports;
use crate::limits::MAX_SECTIONS;
use crate::view::imports::name;

const MAX_DYNAMIC_ENTRIES: usize = 4096;
const MAX_SYMBOLS: usize = 1 << 20;

pub(super) fn parse(file: &[u8]) -> Option<Image<'_>> {
    match file.get(4)? {
        2 => Reader::<elf::FileHeader64<Endianness>>::new(file).map(|reader| reader.image()),
        _ => Reader::<elf::FileHeader32<Endianness>>::new(file).map(|reader| reader.image()),
    }
}

struct Reader<'a, Elf: FileHeader> {
    file: &'a [u8],
    header: &'a Elf,
    endian: Elf::Endian,
    segments: &'a [Elf::ProgramHeader],
    sections: &'a [Elf::SectionHeader],
}

impl<'a, Elf: FileHeader> Reader<'a, Elf> {
    fn new(file: &'a [u8]) -> Option<Self> {
        let header = Elf::parse(file).ok()?;
        let endian = header.endian().ok()?;
        let segments = header.program_headers(endian, file).unwrap_or_default();
        let sections = header.section_headers(endian, file).unwrap_or_default();
        Some(Self {
            file,
            header,
            endian,
            segments: &segments[..segments.len().min(MAX_SECTIONS)],
            sections: &sections[..sections.len().min(MAX_SECTIONS)],
        })
    }

    fn image(&self) -> Image<'a> {
        let machine = self.header.e_machine(self.endian);
        let mut sections = self.named_sections();
        if !sections
            .iter()
            .any(|section| section.executable && !section.data.is_empty())
        {
            sections.extend(self.loaded_segments());
        }
        Image {
            x86_bits: match machine {
                elf::EM_386 => Some(32),
                elf::EM_X86_64 => Some(64),
                _ => None,
            },
            is_dotnet: false,
            sections,
            imports: self
                .dynamic_imports()
                .or_else(|| self.undefined_symbols())
                .unwrap_or_default(),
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
        }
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
        let sections = self.sections.iter().skip(1).map(|section| {
            let flags = section.sh_flags(self.endian);
            let size = section.sh_size(self.endian).into();
            let executable = flags.contains(elf::SHF_EXECINSTR);
            Section {
                name: name(c_string(names, section.sh_name(self.endian).into())),
                data: self.data(section),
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
            let (start, len) = segment.file_range(self.endian);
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
                    data,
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
        let entries: &[Elf::Dyn] =
            array(self.of_type(elf::PT_DYNAMIC).next()?.1, MAX_DYNAMIC_ENTRIES);
        let entries = entries
            .iter()
            .map(|entry| (entry.d_tag(self.endian), entry.d_val(self.endian).into()));
        let entries: Vec<(_, u64)> = entries
            .take_while(|&(tag, _)| tag != elf::DT_NULL)
            .collect();
        let values = |wanted| {
            entries
                .iter()
                .filter(move |(tag, _)| *tag == wanted)
                .map(|entry| entry.1)
        };
        let strings = self.at(values(elf::DT_STRTAB).next()?)?;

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
        let symbols = clipped(self.at(start)?, 0, end.unwrap_or(u64::MAX) - start);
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
