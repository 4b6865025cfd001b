//! Mach-O files. Of a universal file, the x86 part is read if there is one, and else the first.

use object::read::macho::{
    FatArch, LoadCommandVariant, MachHeader, MachOFatFile, Nlist, Section as _, Segment,
};
use object::{Endianness, macho};

use super::{Image, Processor, Section, array, c_string, clipped};
use crate::limits::MAX_SECTIONS;
use crate::view::imports::name;

const MAX_COMMANDS: usize = 4096;
const MAX_SYMBOLS: usize = 1 << 20;

pub(super) fn parse(file: &[u8]) -> Option<Image<'_>> {
    let file = match file {
        [0xca, 0xfe, 0xba, 0xbe, ..] => slice::<macho::FatArch32>(file)?,
        [0xca, 0xfe, 0xba, 0xbf, ..] => slice::<macho::FatArch64>(file)?,
        _ => file,
    };
    parse_as::<macho::MachHeader64<Endianness>>(file)
        .or_else(|| parse_as::<macho::MachHeader32<Endianness>>(file))
}

fn processor(cpu: macho::CpuType) -> Option<Processor> {
    match cpu {
        macho::CPU_TYPE_X86 => Some(Processor::X86),
        macho::CPU_TYPE_X86_64 => Some(Processor::X64),
        macho::CPU_TYPE_ARM64 => Some(Processor::Arm64),
        _ => None,
    }
}

fn slice<Arch: FatArch>(file: &[u8]) -> Option<&[u8]> {
    let arches = MachOFatFile::<Arch>::parse(file).ok()?.arches();
    let best = arches.iter().rev().max_by_key(|arch| {
        [macho::CPU_TYPE_X86_64, macho::CPU_TYPE_X86].map(|cpu| cpu == arch.cputype())
    })?;
    let (start, len) = best.file_range();
    Some(clipped(file, start, len))
}

fn parse_as<Mach: MachHeader>(file: &[u8]) -> Option<Image<'_>> {
    let header = Mach::parse(file, 0).ok()?;
    let endian = header.endian().ok()?;
    let mut image = Image {
        processor: processor(header.cputype(endian)),
        header: vec![
            ("header.bits", if header.is_type_64() { 64 } else { 32 }),
            ("mach_o.cpu", header.cputype(endian).0.into()),
            ("mach_o.type", header.filetype(endian).0.into()),
            ("mach_o.commands", header.ncmds(endian).into()),
        ],
        ..Image::default()
    };
    let mut symbol_table = None;
    let commands = header.load_commands(endian, file, 0).ok()?;
    for command in commands.map_while(Result::ok).take(MAX_COMMANDS) {
        if let Ok(Some((segment, table))) = Mach::Segment::from_command(command) {
            add_sections(file, endian, segment, table, &mut image);
        }
        match command.variant() {
            Ok(LoadCommandVariant::Dylib(library)) => {
                let path = c_string(
                    command.raw_data(),
                    library.dylib.name.offset.get(endian).into(),
                );
                image.imports.push(
                    path.rsplit(|&byte| byte == b'/').next().unwrap_or(path),
                    b"",
                );
            }
            Ok(LoadCommandVariant::Symtab(table)) => symbol_table = Some(table),
            _ => {}
        }
    }
    if let Some(table) = symbol_table {
        let strings = clipped(
            file,
            table.stroff.get(endian).into(),
            table.strsize.get(endian).into(),
        );
        let symbols: &[Mach::Nlist] = array(
            clipped(file, table.symoff.get(endian).into(), u64::MAX),
            (table.nsyms.get(endian) as usize).min(MAX_SYMBOLS),
        );
        for symbol in symbols.iter().filter(|symbol| symbol.is_undefined()) {
            // The compiler puts `_` before every C name.
            if let [b'_', function @ ..] | function @ [_, ..] =
                c_string(strings, symbol.n_strx(endian).into())
            {
                image.imports.push(b"", function);
            }
        }
    }
    Some(image)
}

fn add_sections<'a, S: Segment>(
    file: &'a [u8],
    endian: S::Endian,
    segment: &S,
    table: &[u8],
    image: &mut Image<'a>,
) {
    let room = MAX_SECTIONS - image.sections.len();
    let sections = segment.sections(endian, table).unwrap_or_default();
    let instructions = macho::S_ATTR_PURE_INSTRUCTIONS.0 | macho::S_ATTR_SOME_INSTRUCTIONS.0;
    image
        .sections
        .extend(sections.iter().take(room).map(|section| {
            let (start, size) = (section.offset(endian), section.size(endian).into());
            Section {
                name: name(section.name()),
                is_debug_table: super::names_debug_table(section.name()),
                // A section of zeros has no place in the file.
                data: clipped(file, start.into(), if start == 0 { 0 } else { size }),
                address: (section.segment_name() != b"__DWARF")
                    .then(|| section.addr(endian).into()),
                virtual_size: size,
                executable: section.flags(endian).0 & instructions != 0,
                writable: segment.initprot(endian).contains(macho::VM_PROT_WRITE),
                has_entry: false,
            }
        }));
}
