//! Where an executable's own image ends, and its resources: the places of a wrapper's data.

use std::ops::Range;

use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use object::read::macho::{FatArch, MachHeader, MachOFatFile32, Segment};
use object::read::pe::{
    DataDirectories, ImageNtHeaders, ResourceDirectory, ResourceDirectoryTable, ResourceNameOrId,
    SectionTable,
};
use object::{Endianness, LittleEndian, elf, macho, pe};

/// How far behind the image a wrapper's data may start. No stub is this small, so data that starts
/// within it does not belong to a second executable that was appended.
pub(crate) const MAX_GAP: usize = 4096;

/// The type or the name of a resource.
#[derive(Clone, Copy)]
pub(crate) enum ResourceKey {
    Id(u16),
    Name(&'static str),
}

impl ResourceKey {
    pub(crate) const RCDATA: Self = Self::Id(10);
}

/// The headers of a PE file.
pub(crate) struct Pe<'a> {
    file: &'a [u8],
    sections: SectionTable<'a>,
    directories: DataDirectories<'a>,
    pub(crate) is_64_bit: bool,
}

impl<'a> Pe<'a> {
    pub(crate) fn parse(file: &'a [u8]) -> Option<Self> {
        Self::parse_as::<pe::ImageNtHeaders32>(file)
            .or_else(|| Self::parse_as::<pe::ImageNtHeaders64>(file))
    }

    fn parse_as<Headers: ImageNtHeaders>(file: &'a [u8]) -> Option<Self> {
        let mut offset = pe::ImageDosHeader::parse(file)
            .ok()?
            .nt_headers_offset()
            .into();
        let (headers, directories) = Headers::parse(file, &mut offset).ok()?;
        Some(Self {
            file,
            sections: headers.sections(file, offset).ok()?,
            directories,
            is_64_bit: headers.is_type_64(),
        })
    }

    pub(crate) fn overlay_start(&self) -> usize {
        self.sections
            .max_section_file_offset()
            .min(self.file.len() as u64) as usize
    }

    pub(crate) fn overlay(&self) -> &'a [u8] {
        &self.file[self.overlay_start()..]
    }

    pub(crate) fn section(&self, name: &[u8]) -> Option<&'a [u8]> {
        let section = self
            .sections
            .iter()
            .find(|section| section.raw_name() == name)?;
        Some(section.pe_data(self.file).unwrap_or_default())
    }

    /// The content of a resource, in its first language.
    pub(crate) fn resource(&self, kind: ResourceKey, name: ResourceKey) -> Option<&'a [u8]> {
        let directory = self
            .directories
            .resource_directory(self.file, &self.sections)
            .ok()??;
        let names = subtable(directory, &directory.root().ok()?, kind)?;
        let languages = subtable(directory, &names, name)?;
        let entry = languages.entries.first()?.data(directory).ok()?.data()?;
        let address = entry.offset_to_data.get(LittleEndian);
        self.sections
            .pe_data_at(self.file, address)?
            .get(..entry.size.get(LittleEndian) as usize)
    }
}

fn subtable<'a>(
    directory: ResourceDirectory<'a>,
    table: &ResourceDirectoryTable<'a>,
    key: ResourceKey,
) -> Option<ResourceDirectoryTable<'a>> {
    let entry = table
        .entries
        .iter()
        .find(|entry| match (entry.name_or_id(), key) {
            (ResourceNameOrId::Id(id), ResourceKey::Id(wanted)) => id == wanted,
            (ResourceNameOrId::Name(name), ResourceKey::Name(wanted)) => {
                name.data(directory).is_ok_and(|units| {
                    units
                        .iter()
                        .map(|u| u.get(LittleEndian))
                        .eq(wanted.encode_utf16())
                })
            }
            _ => false,
        })?;
    entry.data(directory).ok()?.table()
}

/// The offsets at which data that was added to a finished executable can start: behind the image,
/// in the ELF section of the given name, or in a Mach-O file's last segment, which is stretched
/// over such data so that it can be signed.
pub(crate) fn appended_data(file: &[u8], elf_section: &str) -> Option<Range<usize>> {
    let behind = |end: u64| end..end;
    let starts = Pe::parse(file)
        .map(|pe| behind(pe.overlay_start() as u64))
        .or_else(|| elf_data::<elf::FileHeader64<Endianness>>(file, elf_section).map(behind))
        .or_else(|| elf_data::<elf::FileHeader32<Endianness>>(file, elf_section).map(behind))
        .or_else(|| last_segment::<macho::MachHeader64<Endianness>>(file))
        .or_else(|| last_segment::<macho::MachHeader32<Endianness>>(file))?;
    let within = |offset: u64| offset.min(file.len() as u64) as usize;
    Some(within(starts.start)..within(starts.end) + MAX_GAP)
}

fn elf_data<Header: FileHeader<Endian = Endianness>>(file: &[u8], section: &str) -> Option<u64> {
    let header = Header::parse(file).ok()?;
    let endian = header.endian().ok()?;
    let sections = header.section_headers(endian, file).unwrap_or_default();
    let names = header
        .shstrndx(endian, file)
        .ok()
        .and_then(|index| sections.get(index as usize));
    let names = names
        .and_then(|names| names.data(endian, file).ok())
        .unwrap_or_default();
    let named = sections.iter().find(|candidate| {
        let name = names
            .get(candidate.sh_name(endian) as usize..)
            .unwrap_or_default();
        name.strip_prefix(section.as_bytes())
            .is_some_and(|rest| rest.starts_with(&[0]))
    });
    if let Some(named) = named {
        return Some(named.sh_offset(endian).into());
    }
    let segments = header.program_headers(endian, file).ok()?;
    let table = (header.e_shoff(endian).into(), size_of_val(sections) as u64);
    (segments.iter().map(|segment| segment.file_range(endian)))
        .chain(
            sections
                .iter()
                .filter_map(|section| section.file_range(endian)),
        )
        .chain([table])
        .map(|(offset, size)| offset.saturating_add(size))
        .max()
}

/// Of a universal binary, the last architecture is read.
fn last_segment<Header: MachHeader<Endian = Endianness>>(file: &[u8]) -> Option<Range<u64>> {
    let base = match MachOFatFile32::parse(file) {
        Ok(fat) => fat.arches().iter().map(|arch| arch.file_range().0).max()?,
        Err(_) => 0,
    };
    let header = Header::parse(file, base).ok()?;
    let endian = header.endian().ok()?;
    let mut commands = header.load_commands(endian, file, base).ok()?;
    let (offset, size) = std::iter::from_fn(|| commands.next().ok()?)
        .filter_map(|command| Header::Segment::from_command(command).ok()?)
        .map(|(segment, _)| segment.file_range(endian))
        .max()?;
    let start = base.saturating_add(offset);
    Some(start..start.saturating_add(size))
}
