//! One pass over a sample's files, feeding each view that is wanted.

mod byte_views;
mod contents;

use std::io::{self, Read};

use crate::entropy::PACKED_ENTROPY;
use crate::format::executable::{self, Executable};
use crate::format::{ReaderError, disassembly, hex_listing, other, report, trace};
use crate::handle::SampleFile;
use crate::hashes::{HASHES, Hashing};
use crate::limits::MAX_PARSED_BYTES;
use crate::{Error, Handle, Kind, Piece, ReadAs, Sample, Wanted};
use byte_views::{ByteViews, CHUNK, Sink};
pub(crate) use contents::joined;

pub(crate) fn sample(
    handle: &Handle,
    wanted: Wanted,
    mut sink: Option<Sink<'_>>,
) -> Result<Sample, Error> {
    let mut sample = Sample::default();
    for (index, file) in handle.files.iter().enumerate() {
        sample.kind = match file.read_as {
            ReadAs::Raw | ReadAs::Executable => Kind::Other,
            ReadAs::Bytes | ReadAs::Asm => Kind::Listing,
            ReadAs::Trace | ReadAs::Opcodes | ReadAs::Calls => Kind::Trace,
            ReadAs::Report => Kind::Report,
        };
        let unwraps = handle.unwraps && sample.kind == Kind::Other;
        // Any file may hold a program.
        let views = match unwraps {
            true => ReadAs::Executable.views() | Wanted::PARTS | Wanted::RUNTIME | Wanted::MARKS,
            false => file.read_as.views(),
        };
        let wanted = wanted & if index == 0 { views | HASHES } else { views };
        let sink = sink.take().filter(|_| views.contains(Wanted::BYTES));
        if wanted.is_empty() && sink.is_none() && file.read_as != ReadAs::Executable {
            continue;
        }
        let entry = file.place.entry(&file.name, file.size)?;
        let outcome =
            entry.read(
                |reader| match read(file, unwraps, reader, wanted, sink, &mut sample) {
                    Ok(()) => Ok(Ok(())),
                    Err(ReaderError::Io(cause)) => Err(cause),
                    Err(ReaderError::Refused(error)) => Ok(Err(error)),
                    Err(ReaderError::Malformed(cause)) => Ok(Err(Error::Malformed {
                        name: file.name.clone(),
                        expected: file.read_as.description(),
                        cause,
                    })),
                },
            );
        outcome??;
    }
    if sample.platform.runtime.is_empty() {
        sample.platform.runtime = sample.kind.name().to_owned();
    }
    Ok(sample)
}

fn read(
    file: &SampleFile,
    unwraps: bool,
    reader: &mut dyn Read,
    wanted: Wanted,
    sink: Option<Sink<'_>>,
    sample: &mut Sample,
) -> Result<(), ReaderError> {
    let mut reader = Hashing::new(reader, wanted);
    let only_hashes = HASHES.contains(wanted) && sink.is_none();
    match file.read_as {
        _ if unwraps && !only_hashes => contents::read(file, &mut reader, wanted, sink, sample)?,
        ReadAs::Raw | ReadAs::Executable => {
            load_whole_file(file, &mut reader, wanted, sink, sample)?
        }
        ReadAs::Report => report::read(&mut reader, wanted, sample)?,
        _ if only_hashes => {}
        ReadAs::Bytes => listing(&mut reader, wanted, sink, sample)?,
        ReadAs::Asm => disassembly::read(&mut reader, wanted, sample)?,
        tokens => trace::read(&mut reader, tokens, wanted, sample)?,
    }
    Ok(reader.finish(sample)?)
}

fn listing(
    reader: &mut dyn Read,
    wanted: Wanted,
    sink: Option<Sink<'_>>,
    sample: &mut Sample,
) -> Result<(), ReaderError> {
    let mut views = ByteViews::new(wanted, sink);
    let unknown = hex_listing::read(reader, &mut |piece| views.push(piece))?;
    views.finish(sample);
    if let Some(structure) = &mut sample.structure {
        structure.set("bytes.unknown", unknown as f64);
        sample.packed = structure.get("bytes.entropy") >= Some(PACKED_ENTROPY);
    }
    Ok(())
}

/// The views of a file's own bytes, all of them and nothing else.
fn load_whole_file(
    file: &SampleFile,
    reader: &mut dyn Read,
    wanted: Wanted,
    sink: Option<Sink<'_>>,
    sample: &mut Sample,
) -> io::Result<()> {
    let is_executable = file.read_as == ReadAs::Executable;
    let parsed = is_executable && wanted.intersects(ReadAs::Asm.views());
    let only_kind = wanted.is_empty() && sink.is_none();
    let mut views = ByteViews::new(wanted, sink);

    // What is parsed is kept; the rest passes through one small buffer.
    let first = if parsed { MAX_PARSED_BYTES } else { CHUNK } as u64;
    let mut start = Vec::with_capacity(file.size.unwrap_or(CHUNK as u64).min(first) as usize + 1);
    reader.take(first).read_to_end(&mut start)?;
    for chunk in start.chunks(CHUNK).map(Piece::Bytes) {
        match parsed {
            true => views.push_uncounted(chunk),
            false => views.push(chunk),
        }
    }
    sample.kind = match is_executable {
        true => executable::kind(&start).unwrap_or_default(),
        false => other::kind(&start),
    };
    if parsed {
        let (executable, mut opcodes) = (Executable::parse(&start, wanted), None);
        (sample.kind, sample.platform) = (executable.kind(), executable.platform());
        if let Some(histogram) = &mut views.histogram {
            executable.describe(histogram, sample.structure.get_or_insert_default());
            sample.packed = executable.is_packed();
        }
        if wanted.contains(Wanted::OPCODES) {
            executable.add_opcodes(&mut opcodes);
        }
        sample.opcodes = opcodes.map(|writer| writer.finish());
        if wanted.contains(Wanted::IMPORTS) {
            executable.add_imports(sample.imports.insert(Default::default()));
        }
    }

    if start.len() as u64 == first && !only_kind {
        let mut buffer = vec![0; CHUNK];
        while let count @ 1.. = reader.read(&mut buffer)? {
            views.push(Piece::Bytes(&buffer[..count]));
        }
    }
    views.finish(sample);
    Ok(())
}
