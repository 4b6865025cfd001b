//! EMBER's vector of feature version 2. Version 1 is the same without its last group.

use super::field::{Field, Result};
use super::groups::{self, VERSIONS};
use super::vector::{Group, Vector};

pub(super) const GROUPS: [Group; 9] = [
    ("histogram", groups::histogram),
    ("byteentropy", groups::histogram),
    ("strings", strings),
    ("general", general),
    ("header", header),
    ("section", section),
    ("imports", imports),
    ("exports", exports),
    ("datadirectories", directories),
];

fn strings(vector: &mut Vector, strings: Field<'_>) -> Result<()> {
    groups::string_statistics(vector, strings)?;
    vector.numbers(strings, "paths urls registry MZ")
}

fn general(vector: &mut Vector, general: Field<'_>) -> Result<()> {
    const KEYS: &str = "size vsize has_debug exports imports has_relocations has_resources \
        has_signature has_tls symbols";
    vector.numbers(general, KEYS)
}

fn header(vector: &mut Vector, header: Field<'_>) -> Result<()> {
    let (coff, optional) = (header.get("coff")?, header.get("optional")?);
    vector.numbers(coff, "timestamp")?;
    for (part, key) in [
        (coff, "machine"),
        (coff, "characteristics"),
        (optional, "subsystem"),
        (optional, "dll_characteristics"),
        (optional, "magic"),
    ] {
        let texts = match key.ends_with("characteristics") {
            true => part.get(key)?.texts()?,
            false => vec![part.get(key)?.text()?],
        };
        vector.hashed(key, 10, &texts);
    }
    vector.numbers(optional, VERSIONS)?;
    vector.numbers(optional, "sizeof_code sizeof_headers sizeof_heap_commit")
}

fn section(vector: &mut Vector, group: Field<'_>) -> Result<()> {
    let sections = groups::sections(vector, group)?;
    groups::by_section(vector, &sections, ["size", "entropy", "vsize"])?;
    let entry = group.get("entry")?.text()?;
    // The published vectors hash this name letter by letter.
    let letters = Vec::from_iter(entry.split_inclusive(|_| true));
    vector.hashed("entry", 50, &letters);
    let entered = sections.iter().filter(|section| section.name == entry);
    let flags = Vec::from_iter(entered.flat_map(|section| section.flags.iter().copied()));
    vector.hashed("entry_props", 50, &flags);
    Ok(())
}

fn imports(vector: &mut Vector, imports: Field<'_>) -> Result<()> {
    let mut buckets = vector.buckets("libraries", 256);
    for library in groups::libraries(imports)? {
        buckets.add_signed(&library, 1.0);
    }
    let mut buckets = vector.buckets("functions", 1024);
    groups::for_each_function(imports, |function| buckets.add_signed(function, 1.0))
}

fn exports(vector: &mut Vector, exports: Field<'_>) -> Result<()> {
    vector.hashed("functions", 128, &exports.texts()?);
    Ok(())
}

fn directories(vector: &mut Vector, directories: Field<'_>) -> Result<()> {
    groups::directories(vector, directories.items()?, 15)
}
