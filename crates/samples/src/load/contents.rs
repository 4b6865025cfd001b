//! The views of what a file holds: its parts end to end, without their runtimes and debug tables.

use std::io::{Cursor, Read};

use super::byte_views::{ByteViews, CHUNK, Sink};
use super::{SampleFile, load_whole_file};
use crate::entropy::is_opaque;
use crate::format::executable::{self, Executable};
use crate::format::{ReaderError, other};
use crate::parts::{FIRST_BYTES, Opener, open_large, size_of};
use crate::{Kind, Part, Piece, Platform, Role, Sample, Wanted};

pub(super) fn read(
    file: &SampleFile,
    reader: &mut dyn Read,
    wanted: Wanted,
    sink: Option<Sink<'_>>,
    sample: &mut Sample,
) -> Result<(), ReaderError> {
    let room = file
        .size
        .map_or(CHUNK, |size| size.min(FIRST_BYTES as u64) as usize);
    let mut first = Vec::with_capacity(room + 1);
    reader.take(FIRST_BYTES as u64).read_to_end(&mut first)?;
    let passwords = file.place.passwords();
    let Opener {
        mut parts, kind, ..
    } = if first.len() < FIRST_BYTES {
        Opener::open(&file.name, &passwords, first.into())?
    } else if executable::kind(&first).is_some() || malcast_source::starts_like_archive(&first) {
        open_large(&file.name, &passwords, first, reader)?
    } else {
        return Ok(load_whole_file(
            file,
            &mut Cursor::new(first).chain(reader),
            wanted,
            sink,
            sample,
        )?);
    };

    *sample = joined(&Vec::from_iter(parts.content()), wanted, sink);
    // Pictures and fonts make most documents look random.
    let is_opaque =
        |part: &&Part| kind.is_executable() && part.wrapper.is_some() && is_opaque(&part.bytes);
    let opaque = size_of(parts.content().filter(is_opaque));
    sample.packed |= parts.hide_a_payload() || 2 * opaque > size_of(parts.content());
    sample.kind = kind;
    sample.is_excerpt |= parts.all.len() > 1;

    parts.keep_samples(wanted.contains(Wanted::PARTS));
    sample.parts = parts;
    Ok(())
}

/// The views of some parts together. The structure and the platform are those of the largest.
pub(crate) fn joined(parts: &[&Part], wanted: Wanted, sink: Option<Sink<'_>>) -> Sample {
    let (mut sample, mut views) = (Sample::default(), ByteViews::new(wanted, sink));
    let (mut opcodes, mut start, mut next) = (None, 0, 0);
    let largest = (0..parts.len())
        .rev()
        .max_by_key(|&it| (parts[it].role == Role::Content, parts[it].size));
    for (index, part) in parts.iter().enumerate() {
        let (bytes, is_largest) = (&part.bytes[..], Some(index) == largest);
        let executable = (part.kind.is_executable() && part.wrapper.is_none())
            .then(|| Executable::parse(bytes, wanted).without_debug_tables())
            .map(|it| match wanted.contains(Wanted::RUNTIME) {
                true => it,
                false => it.without_runtime(),
            });
        let stretches = match &executable {
            Some(executable) => executable.stretches(),
            None if part.kind == Kind::Script => other::lines(bytes).collect(),
            None => Vec::from_iter(Some(0..bytes.len())),
        };
        sample.is_excerpt |= stretches.len() > 1;
        let mut is_counted = false;
        if is_largest {
            sample.kind = part.kind;
            sample.platform = executable
                .as_ref()
                .map_or_else(|| platform(part), Executable::platform);
            sample.packed = executable.as_ref().is_some_and(Executable::is_packed);
            if let (Some(executable), Some(histogram)) = (&executable, &mut views.histogram) {
                is_counted =
                    executable.describe(histogram, sample.structure.get_or_insert_default());
            }
        }
        for stretch in stretches {
            let chunks = bytes[stretch.clone()]
                .chunks(CHUNK)
                .zip(stretch.step_by(CHUNK));
            let mut is_first = true;
            // Padding can fill a section too.
            for (chunk, at) in
                chunks.filter(|(it, _)| it.len() < CHUNK || it[1..] != it[..CHUNK - 1])
            {
                let resume = start + at as u64;
                if resume != next || is_first && resume > 0 {
                    views.push(Piece::Gap { resume });
                }
                match is_counted {
                    true => views.push_uncounted(Piece::Bytes(chunk)),
                    false => views.push(Piece::Bytes(chunk)),
                }
                (next, is_first) = (resume + chunk.len() as u64, false);
            }
        }
        if let Some(executable) = executable
            .as_ref()
            .filter(|_| wanted.contains(Wanted::MARKS))
        {
            executable.add_marks(start, &mut sample.marks);
        }
        start += part.size;
        if let Some(executable) = executable {
            if wanted.contains(Wanted::OPCODES) {
                executable.add_opcodes(&mut opcodes);
            }
            if wanted.contains(Wanted::IMPORTS) {
                executable.add_imports(sample.imports.get_or_insert_default());
            }
        }
    }
    sample.opcodes = opcodes.map(|writer| writer.finish());
    views.finish(&mut sample);
    sample
}

fn platform(data: &Part) -> Platform {
    Platform {
        runtime: data.wrapper.unwrap_or(data.kind.name()).to_owned(),
        ..Platform::default()
    }
}
