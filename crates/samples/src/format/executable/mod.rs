//! PE, ELF and Mach-O, as far as they parse. Each format's reader gives an [`Image`], and the views
//! are computed from that. No count that a file supplies is followed without a cap.

mod dotnet;
mod elf;
mod mach_o;
mod pe;
mod x86;

use object::{Pod, ReadRef};

use crate::limits::MAX_NAME_BYTES;
use crate::view::structure::{Histogram, PACKED_ENTROPY};
use crate::{Imports, Kind, Sample, Structure, Wanted};

/// Section names that packers leave, in lower case.
const PACKER_SECTIONS: [&str; 12] = [
    "upx", ".aspack", ".mpress", ".petite", ".nsp", ".vmp", ".themida", ".winlice", ".enigma",
    "pec2", ".packed", ".rlpack",
];

struct Section<'a> {
    name: String,
    /// As much as the file holds.
    data: &'a [u8],
    virtual_size: u64,
    executable: bool,
    writable: bool,
    has_entry: bool,
}

impl Section<'_> {
    fn is_code(&self) -> bool {
        self.executable || self.has_entry
    }
}

#[derive(Default)]
struct Image<'a> {
    /// 32 or 64, if its code is x86.
    x86_bits: Option<u32>,
    is_dotnet: bool,
    sections: Vec<Section<'a>>,
    imports: Imports,
    /// Fields of the header, under the names that they have in the structure view.
    header: Vec<(&'static str, u64)>,
}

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

/// Adds what the headers of `file` lead to. If they do not parse, the sample keeps its bytes alone.
///
/// `histogram` is given if the structure is wanted, and `file` is counted into it.
pub(crate) fn read(
    file: &[u8],
    wanted: Wanted,
    histogram: Option<&mut Histogram>,
    sample: &mut Sample,
) {
    let image = match sample.kind {
        Kind::Pe => pe::parse(file),
        Kind::Elf => elf::parse(file),
        Kind::MachO => mach_o::parse(file),
        _ => None,
    };
    let image = image.unwrap_or_default();
    if image.is_dotnet {
        sample.kind = Kind::Dotnet;
    }
    if let Some(bits) = image.x86_bits.filter(|_| wanted.contains(Wanted::OPCODES)) {
        let code = image.sections.iter().filter(|section| section.is_code());
        sample.opcodes = Some(x86::opcodes(
            bits,
            code.map(|section| section.data),
            file.len(),
        ));
    }
    if let Some(histogram) = histogram {
        sample.packed = image.describe(file, histogram, sample.structure.get_or_insert_default());
    }
    sample.imports = wanted.contains(Wanted::IMPORTS).then_some(image.imports);
}

impl Image<'_> {
    /// Fills in `structure`, and says whether the file looks packed.
    fn describe(&self, file: &[u8], histogram: &mut Histogram, structure: &mut Structure) -> bool {
        for &(name, value) in &self.header {
            structure.set(name, value as f64);
        }
        structure.set("sections", self.sections.len() as f64);
        structure.set("imports", self.imports.entries().len() as f64);

        let mut packed = memchr::memmem::find(&file[..file.len().min(1024)], b"UPX!").is_some();
        let parts: Vec<&[u8]> = self.sections.iter().map(|section| section.data).collect();
        for (section, entropy) in self
            .sections
            .iter()
            .zip(histogram.add_with_parts(file, &parts))
        {
            section.describe(entropy, structure);
            let name = section.name.to_ascii_lowercase();
            packed |= PACKER_SECTIONS.iter().any(|mark| name.starts_with(mark));
            packed |= section.is_code() && entropy >= PACKED_ENTROPY;
        }
        packed
    }
}

impl Section<'_> {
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
