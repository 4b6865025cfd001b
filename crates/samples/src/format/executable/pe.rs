//! Windows executables. Addresses are resolved as the loader does, not as the format's rules say:
//! packers put tables in the headers and names in other sections.

use object::LittleEndian as LE;
use object::ReadRef;
use object::pe::{
    self, ImageDelayloadDescriptor, ImageDosHeader, ImageImportDescriptor, ImageNtHeaders32,
    ImageNtHeaders64,
};
use object::read::pe::{
    ImageNtHeaders, ImageOptionalHeader, ImageThunkData, optional_header_magic,
};

use super::{
    Image, Processor, Section, array, c_string, clipped, dotnet, names_debug_table, number,
};
use crate::Imports;
use crate::limits::{MAX_IMPORTS, MAX_SECTIONS};
use crate::view::imports::name;

const MAX_LIBRARIES: usize = 4096;
/// The loader reads a section from the start of the sector in which its header says it starts.
const SECTOR: u64 = 0x200;
const PAGE: u32 = 0x1000;
const SYMBOL_BYTES: u64 = 18;
/// In the CLR header's flags: the file has no native code.
const IL_ONLY: u32 = 1;
const LINKER_TABLES: [usize; 6] = [
    pe::IMAGE_DIRECTORY_ENTRY_IMPORT,
    pe::IMAGE_DIRECTORY_ENTRY_EXCEPTION,
    pe::IMAGE_DIRECTORY_ENTRY_BASERELOC,
    pe::IMAGE_DIRECTORY_ENTRY_LOAD_CONFIG,
    pe::IMAGE_DIRECTORY_ENTRY_IAT,
    pe::IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT,
];

/// Whether a file that starts with `MZ` has the PE signature, or has room for it beyond `head`.
pub(super) fn may_be(head: &[u8]) -> bool {
    ImageDosHeader::parse(head).is_ok_and(|dos| {
        let offset = dos.nt_headers_offset();
        let signature = clipped(head, offset.into(), 4);
        signature == b"PE\0\0" || (signature.len() < 4 && offset < 1 << 20)
    })
}

pub(super) fn parse(file: &[u8], with_imports: bool) -> Option<Image<'_>> {
    match optional_header_magic(file).ok()? {
        pe::IMAGE_NT_OPTIONAL_HDR64_MAGIC => parse_as::<ImageNtHeaders64>(file, with_imports),
        _ => parse_as::<ImageNtHeaders32>(file, with_imports),
    }
}

/// The file as it would lie in memory.
struct Mapped<'a> {
    file: &'a [u8],
    /// Each section's relative address and its bytes.
    sections: Vec<(u32, &'a [u8])>,
}

impl<'a> Mapped<'a> {
    fn of_file(file: &'a [u8], table: &[pe::ImageSectionHeader], has_sectors: bool) -> Self {
        let section = |entry: &pe::ImageSectionHeader| {
            let mut offset = u64::from(entry.pointer_to_raw_data.get(LE));
            let mut size = u64::from(entry.size_of_raw_data.get(LE));
            if has_sectors && offset % SECTOR != 0 {
                (offset, size) = (offset - offset % SECTOR, size.next_multiple_of(SECTOR));
            }
            (entry.virtual_address.get(LE), clipped(file, offset, size))
        };
        let sections = table.iter().map(section).collect();
        Self { file, sections }
    }

    /// A section that had no bytes on disk may have been filled, as a packer's is.
    fn of_dump(file: &'a [u8], table: &[pe::ImageSectionHeader]) -> Self {
        let section = |entry: &pe::ImageSectionHeader| {
            let address = entry.virtual_address.get(LE);
            let size = match entry.size_of_raw_data.get(LE) {
                0 if entry.characteristics.get(LE).0 & pe::IMAGE_SCN_MEM_EXECUTE.0 != 0 => {
                    entry.virtual_size.get(LE)
                }
                size => size,
            };
            (address, clipped(file, address.into(), size.into()))
        };
        let sections = table.iter().map(section).collect();
        Self { file, sections }
    }

    /// How many of the tables that the header points to make sense in this layout. The first
    /// section with bytes on disk counts too, unless it starts with zeros.
    fn sound_tables(
        &self,
        first_stored: Option<usize>,
        address_of: impl Fn(usize) -> u32,
    ) -> usize {
        let word = |address, offset| number(self.at(address), offset, 4, false).map(|it| it as u32);
        let is_name = |directory| {
            let name = word(address_of(directory), 12).map(|name| c_string(self.at(name), 0));
            name.is_some_and(|name| name.len() > 3 && name.iter().all(u8::is_ascii_graphic))
        };
        let relocations = address_of(pe::IMAGE_DIRECTORY_ENTRY_BASERELOC);
        let resources = address_of(pe::IMAGE_DIRECTORY_ENTRY_RESOURCE);
        let metadata = word(address_of(pe::IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR), 8);
        let checks = [
            is_name(pe::IMAGE_DIRECTORY_ENTRY_IMPORT),
            is_name(pe::IMAGE_DIRECTORY_ENTRY_EXPORT),
            word(relocations, 0).is_some_and(|page| page > 0 && page % PAGE == 0),
            // The first entry of the root leads to another directory.
            word(resources, 0) == Some(0)
                && word(resources, 20).is_some_and(|it| it >> 16 == 0x8000),
            metadata.is_some_and(|address| self.at(address).starts_with(dotnet::MAGIC)),
            first_stored.is_some_and(|it| {
                clipped(self.sections[it].1, 0, 512)
                    .iter()
                    .any(|&it| it != 0)
            }),
        ];
        checks.into_iter().filter(|&is_sound| is_sound).count()
    }

    /// The bytes from a relative address to the end of its section.
    fn at(&self, address: u32) -> &'a [u8] {
        let within = |&(start, data): &(u32, &'a [u8])| {
            data.get(address.checked_sub(start)? as usize..)
                .filter(|rest| !rest.is_empty())
        };
        let in_headers = self.sections.iter().all(|&(start, _)| address < start);
        match self.sections.iter().find_map(within) {
            Some(data) => data,
            None if in_headers && address != 0 => clipped(self.file, address.into(), u64::MAX),
            None => &[],
        }
    }
}

fn parse_as<Pe: ImageNtHeaders>(file: &[u8], with_imports: bool) -> Option<Image<'_>> {
    let start = u64::from(ImageDosHeader::parse(file).ok()?.nt_headers_offset());
    let headers: &Pe = file.read_at(start).ok()?;
    let (header, optional) = (headers.file_header(), headers.optional_header());
    let directories: &[pe::ImageDataDirectory] = array(
        clipped(file, start + size_of::<Pe>() as u64, u64::MAX),
        optional.number_of_rva_and_sizes().min(16) as usize,
    );
    let directory = |index: usize| {
        directories
            .get(index)
            .map_or((0, 0), |entry| entry.address_range())
    };
    let table_start = start
        + 4
        + size_of::<pe::ImageFileHeader>() as u64
        + u64::from(header.size_of_optional_header.get(LE));
    let table: &[pe::ImageSectionHeader] = array(
        clipped(file, table_start, u64::MAX),
        usize::from(header.number_of_sections.get(LE)).min(MAX_SECTIONS),
    );

    let has_sectors =
        optional.section_alignment() >= PAGE || u64::from(optional.file_alignment()) >= SECTOR;
    let (on_disk, in_memory) = (
        Mapped::of_file(file, table, has_sectors),
        Mapped::of_dump(file, table),
    );
    let first_stored = table.iter().position(|it| it.size_of_raw_data.get(LE) > 0);
    let sound_tables =
        |layout: &Mapped<'_>| layout.sound_tables(first_stored, |index| directory(index).0);
    let is_dump = sound_tables(&in_memory) > sound_tables(&on_disk);
    let mapped = if is_dump { in_memory } else { on_disk };

    let (base, entry_point) = (optional.image_base(), optional.address_of_entry_point());
    let sections = table.iter().zip(&mapped.sections);
    let long_names = (!is_dump).then(|| clipped(file, start_of_names(header), u64::MAX));
    // Collections disarm their samples by blanking this field.
    let machine = match header.machine.get(LE) {
        pe::IMAGE_FILE_MACHINE_UNKNOWN if headers.is_type_64() => pe::IMAGE_FILE_MACHINE_AMD64,
        pe::IMAGE_FILE_MACHINE_UNKNOWN => pe::IMAGE_FILE_MACHINE_I386,
        machine => machine,
    };
    let mut image = Image {
        processor: match machine {
            pe::IMAGE_FILE_MACHINE_I386 => Some(Processor::X86),
            pe::IMAGE_FILE_MACHINE_AMD64 => Some(Processor::X64),
            pe::IMAGE_FILE_MACHINE_ARMNT => Some(Processor::Thumb),
            pe::IMAGE_FILE_MACHINE_ARM64 => Some(Processor::Arm64),
            _ => None,
        },
        base,
        sections: sections
            .map(|(entry, it)| section(entry, it.1, long_names, base, entry_point))
            .collect(),
        tables: linker_tables(&mapped, directory),
        is_dump,
        ..Image::default()
    };
    if with_imports {
        let addresses = [
            pe::IMAGE_DIRECTORY_ENTRY_IMPORT,
            pe::IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT,
        ];
        (image.imports, image.import_table_len) =
            imports::<Pe>(&mapped, addresses.map(|index| directory(index).0), base);
    }
    let clr = mapped.at(directory(pe::IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR).0);
    if let Ok(clr) = clr.read_at::<pe::ImageCor20Header>(0)
        && let Some(metadata) =
            dotnet::Metadata::parse(mapped.at(clr.meta_data.virtual_address.get(LE)))
    {
        // Obfuscators clear the flag without adding native code; real native code imports more.
        if clr.flags.get(LE).0 & IL_ONLY != 0 || image.imports.entries().len() <= 1 {
            image.processor = None;
        }
        if with_imports {
            metadata.add_references(&mut image.imports);
        }
        image.dotnet = Some(metadata);
    }

    let raw_end = |entry: &pe::ImageSectionHeader| {
        u64::from(entry.pointer_to_raw_data.get(LE)) + u64::from(entry.size_of_raw_data.get(LE))
    };
    let size_of = |index| u64::from(directory(index).1);
    let mut end_of_sections = table.iter().map(raw_end).max().unwrap_or_default();
    if is_dump {
        let ends = mapped
            .sections
            .iter()
            .map(|it| u64::from(it.0) + it.1.len() as u64);
        end_of_sections = ends.fold(
            u64::from(optional.size_of_image()).min(file.len() as u64),
            u64::max,
        );
    } else {
        let signature = u64::from(directory(pe::IMAGE_DIRECTORY_ENTRY_SECURITY).0);
        image.signature = signature..signature + size_of(pe::IMAGE_DIRECTORY_ENTRY_SECURITY);
    }
    let end = end_of_symbols(file, header, end_of_sections).unwrap_or(end_of_sections);
    image.end = (end > table_start).then_some(end);
    image.header = vec![
        ("header.bits", if headers.is_type_64() { 64 } else { 32 }),
        ("header.entry", optional.address_of_entry_point().into()),
        ("pe.machine", machine.0.into()),
        (
            "pe.characteristics",
            header.characteristics.get(LE).0.into(),
        ),
        (
            "pe.dll_characteristics",
            optional.dll_characteristics().0.into(),
        ),
        ("pe.subsystem", optional.subsystem().0.into()),
        ("pe.linker_major", optional.major_linker_version().into()),
        ("pe.linker_minor", optional.minor_linker_version().into()),
        ("pe.image_size", optional.size_of_image().into()),
        ("pe.exports_size", size_of(pe::IMAGE_DIRECTORY_ENTRY_EXPORT)),
        (
            "pe.resources_size",
            size_of(pe::IMAGE_DIRECTORY_ENTRY_RESOURCE),
        ),
        (
            "pe.signature_size",
            size_of(pe::IMAGE_DIRECTORY_ENTRY_SECURITY),
        ),
        (
            "pe.relocations_size",
            size_of(pe::IMAGE_DIRECTORY_ENTRY_BASERELOC),
        ),
        ("pe.debug_size", size_of(pe::IMAGE_DIRECTORY_ENTRY_DEBUG)),
        ("pe.tls_size", size_of(pe::IMAGE_DIRECTORY_ENTRY_TLS)),
        (
            "pe.overlay_size",
            (file.len() as u64).saturating_sub(end_of_sections),
        ),
    ];
    Some(image)
}

/// Of the exports, the names are the author's, and the three arrays are the linker's.
fn linker_tables<'a>(
    mapped: &Mapped<'a>,
    directory: impl Fn(usize) -> (u32, u32),
) -> Vec<&'a [u8]> {
    let whole = LINKER_TABLES
        .map(&directory)
        .map(|(address, size)| (address, u64::from(size)));
    let exports = mapped.at(directory(pe::IMAGE_DIRECTORY_ENTRY_EXPORT).0);
    let arrays = exports
        .read_at::<pe::ImageExportDirectory>(0)
        .into_iter()
        .flat_map(|it| {
            [
                (it.address_of_functions, it.number_of_functions, 4),
                (it.address_of_names, it.number_of_names, 4),
                (it.address_of_name_ordinals, it.number_of_names, 2),
            ]
        });
    let arrays =
        arrays.map(|(address, count, width)| (address.get(LE), width * u64::from(count.get(LE))));
    let tables = whole.into_iter().chain(arrays);
    tables
        .map(|(address, size)| clipped(mapped.at(address), 0, size))
        .collect()
}

/// The names of COFF symbols and of sections follow the symbols.
fn start_of_names(header: &pe::ImageFileHeader) -> u64 {
    u64::from(header.pointer_to_symbol_table.get(LE))
        + SYMBOL_BYTES * u64::from(header.number_of_symbols.get(LE))
}

/// Where the COFF symbols and their names end, if they follow the sections as MinGW leaves them.
fn end_of_symbols(file: &[u8], header: &pe::ImageFileHeader, end_of_sections: u64) -> Option<u64> {
    let names = start_of_names(header);
    let size = number(file, names, 4, false)?;
    let is_there =
        end_of_sections > 0 && u64::from(header.pointer_to_symbol_table.get(LE)) == end_of_sections;
    Some(names + size).filter(|&end| is_there && end <= file.len() as u64)
}

/// A dump has no `long_names`. Only debug information is both discardable and in need of one.
fn section<'a>(
    entry: &pe::ImageSectionHeader,
    data: &'a [u8],
    long_names: Option<&[u8]>,
    base: u64,
    entry_point: u32,
) -> Section<'a> {
    let flags = entry.characteristics.get(LE).0;
    let virtual_size = entry.virtual_size.get(LE);
    let is_kept =
        flags & pe::IMAGE_SCN_MEM_DISCARDABLE.0 == 0 || flags & pe::IMAGE_SCN_MEM_EXECUTE.0 != 0;
    let into = entry_point.checked_sub(entry.virtual_address.get(LE));
    let is_debug_table = |offset: u32| {
        long_names.is_none_or(|names| names_debug_table(c_string(names, offset.into())))
    };
    Section {
        name: name(entry.raw_name()),
        is_debug_table: (entry.name_offset().ok().flatten()).is_some_and(is_debug_table),
        data,
        address: is_kept.then(|| base.wrapping_add(entry.virtual_address.get(LE).into())),
        virtual_size: virtual_size.into(),
        executable: flags & pe::IMAGE_SCN_MEM_EXECUTE.0 != 0,
        writable: flags & pe::IMAGE_SCN_MEM_WRITE.0 != 0,
        has_entry: into.is_some_and(|into| into < virtual_size.max(data.len() as u32)),
    }
}

/// Those of the import table and then the delay-loaded ones, and how many the former are.
fn imports<Pe: ImageNtHeaders>(
    mapped: &Mapped<'_>,
    tables: [u32; 2],
    base: u64,
) -> (Imports, usize) {
    let usual: &[ImageImportDescriptor] = array(mapped.at(tables[0]), MAX_LIBRARIES);
    let usual = usual
        .iter()
        .map(|it| (it.name, [it.original_first_thunk, it.first_thunk], 0));
    let delayed: &[ImageDelayloadDescriptor] = array(mapped.at(tables[1]), MAX_LIBRARIES);
    // The first form of this table, which has no attribute, holds absolute addresses.
    let delayed = delayed.iter().map(|it| {
        let base = if it.attributes.get(LE) & 1 == 0 {
            base as u32
        } else {
            0
        };
        (it.dll_name_rva, [it.import_name_table_rva; 2], base)
    });
    let usual = usual.take_while(|it| it.0.get(LE) != 0);
    let usual_libraries = usual.clone().count();
    let libraries = usual.chain(delayed.take_while(|it| it.0.get(LE) != 0));

    let mut imports = Imports::default();
    let (mut budget, mut usual_len) = (MAX_IMPORTS, 0);
    for (index, (library, tables, base)) in libraries.enumerate() {
        let at = |address: u32| mapped.at(address.checked_sub(base).unwrap_or(address));
        let library = c_string(at(library.get(LE)), 0);
        let table = tables
            .map(|table| at(table.get(LE)))
            .into_iter()
            .find(|it| !it.is_empty());
        let thunks: &[Pe::ImageThunkData] = array(table.unwrap_or_default(), budget);
        for thunk in thunks.iter().take_while(|thunk| thunk.raw() != 0) {
            budget -= 1;
            if thunk.is_ordinal() {
                imports.push_ordinal(library, thunk.ordinal());
            } else if let function @ [_, ..] = c_string(at(thunk.address()), 2) {
                imports.push(library, function);
            }
        }
        if index < usual_libraries {
            usual_len = imports.entries().len();
        }
    }
    (imports, usual_len)
}
