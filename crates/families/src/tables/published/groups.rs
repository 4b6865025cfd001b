//! The features that all versions of EMBER's vector have.

use super::field::{Field, Result};
use super::vector::Vector;

/// Keys of the optional header.
pub(super) const VERSIONS: &str = "major_image_version minor_image_version major_linker_version \
    minor_linker_version major_operating_system_version minor_operating_system_version \
    major_subsystem_version minor_subsystem_version";

/// Each count's share of all. Those of an empty file are missing.
pub(super) fn histogram(vector: &mut Vector, counts: Field<'_>) -> Result<()> {
    let counts = vector.list("share", counts, 256)?;
    let sum: f64 = counts.iter().sum();
    counts.iter_mut().for_each(|count| *count /= sum);
    Ok(())
}

pub(super) fn string_statistics(vector: &mut Vector, strings: Field<'_>) -> Result<()> {
    vector.numbers(strings, "numstrings avlength printables")?;
    let sum = strings.get("printables")?.number()?.max(1.0);
    let counts = vector.list("printabledist", strings.get("printabledist")?, 96)?;
    counts.iter_mut().for_each(|count| *count /= sum);
    vector.numbers(strings, "entropy")
}

pub(super) struct Section<'a> {
    pub(super) name: &'a str,
    pub(super) flags: Vec<&'a str>,
    pub(super) fields: Field<'a>,
}

/// Counts the sections of each kind, and gives them all.
pub(super) fn sections<'a>(vector: &mut Vector, group: Field<'a>) -> Result<Vec<Section<'a>>> {
    let (mut sections, mut empty) = (Vec::new(), 0);
    for fields in group.get("sections")?.items()? {
        empty += usize::from(fields.get("size")?.number()? == 0.0);
        sections.push(Section {
            name: fields.get("name")?.text()?,
            flags: fields.get("props")?.texts()?,
            fields,
        });
    }
    let having = |flags: &[&str]| {
        let has_all = |it: &&Section<'_>| flags.iter().all(|flag| it.flags.contains(flag));
        sections.iter().filter(has_all).count()
    };
    let unnamed = sections.iter().filter(|it| it.name.is_empty());
    vector.count("count", sections.len());
    vector.count("empty", empty);
    vector.count("unnamed", unnamed.count());
    vector.count("executable", having(&["MEM_READ", "MEM_EXECUTE"]));
    vector.count("writable", having(&["MEM_WRITE"]));
    Ok(sections)
}

/// For each of these keys, the sections' values in the buckets of their names.
pub(super) fn by_section(
    vector: &mut Vector,
    sections: &[Section<'_>],
    keys: [&'static str; 3],
) -> Result<()> {
    for key in keys {
        let mut buckets = vector.buckets(key, 50);
        for section in sections {
            buckets.add_signed(section.name, section.fields.get(key)?.number()?);
        }
    }
    Ok(())
}

/// The names of the libraries, in lower case and once each.
pub(super) fn libraries(imports: Field<'_>) -> Result<Vec<String>> {
    let mut names = Vec::from_iter(imports.entries()?.map(|it| it.key.to_lowercase()));
    names.sort_unstable();
    names.dedup();
    Ok(names)
}

/// Hands over each imported function, as in `kernel32.dll:CreateFileA`.
pub(super) fn for_each_function(imports: Field<'_>, mut take: impl FnMut(&str)) -> Result<()> {
    let mut name = String::new();
    for library in imports.entries()? {
        name.clear();
        name.extend([&library.key.to_lowercase(), ":"]);
        let start = name.len();
        for function in library.items()? {
            name.truncate(start);
            name.push_str(function.text()?);
            take(&name);
        }
    }
    Ok(())
}

/// The size and address of the first so many data directories, which are listed in their order.
pub(super) fn directories<'a>(
    vector: &mut Vector,
    mut listed: impl Iterator<Item = Field<'a>>,
    count: usize,
) -> Result<()> {
    const NAMES: &str = "export import resource exception certificate relocation debug \
        architecture global_pointer tls load_config bound_import iat delay_import clr reserved";
    for name in NAMES.split_ascii_whitespace().take(count) {
        let directory = listed.next().unwrap_or(Field::BLANK);
        for key in ["size", "virtual_address"] {
            vector.push(format_args!("{name}.{key}"), directory.get(key)?.number()?);
        }
    }
    Ok(())
}
