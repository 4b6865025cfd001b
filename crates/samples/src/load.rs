//! One pass over a sample's files, feeding each view that is wanted.

use std::io::{self, Read};

use crate::format::{ReaderError, disassembly, executable, hex_listing, report, trace};
use crate::handle::Part;
use crate::hashes::{HASHES, Hashing};
use crate::limits::MAX_PARSED_BYTES;
use crate::view::strings::StringFinder;
use crate::view::structure::{Histogram, PACKED_ENTROPY};
use crate::{Error, Kind, Piece, ReadAs, Sample, Wanted};

const CHUNK: u64 = 128 << 10;

type Sink<'a> = &'a mut dyn FnMut(Piece<'_>);

pub(crate) fn sample(
    parts: &[Part],
    wanted: Wanted,
    mut sink: Option<Sink<'_>>,
) -> Result<Sample, Error> {
    let mut sample = Sample::default();
    for (index, part) in parts.iter().enumerate() {
        sample.kind = match part.read_as {
            ReadAs::Raw | ReadAs::Executable => Kind::Other,
            ReadAs::Bytes | ReadAs::Asm => Kind::Listing,
            ReadAs::Trace | ReadAs::Opcodes | ReadAs::Calls => Kind::Trace,
            ReadAs::Report => Kind::Report,
        };
        let views = part.read_as.views();
        let wanted = wanted & if index == 0 { views | HASHES } else { views };
        let sink = sink.take().filter(|_| views.contains(Wanted::BYTES));
        if wanted.is_empty() && sink.is_none() && part.read_as != ReadAs::Executable {
            continue;
        }
        let entry = part.place.entry(&part.name, part.size)?;
        let outcome = entry.read(
            |reader| match read(part, reader, wanted, sink, &mut sample) {
                Ok(()) => Ok(Ok(())),
                Err(ReaderError::Io(cause)) => Err(cause),
                Err(ReaderError::Malformed(cause)) => Ok(Err(cause)),
            },
        );
        outcome?.map_err(|cause| Error::Malformed {
            name: part.name.clone(),
            expected: part.read_as.description(),
            cause,
        })?;
    }
    Ok(sample)
}

fn read(
    part: &Part,
    reader: &mut dyn Read,
    wanted: Wanted,
    sink: Option<Sink<'_>>,
    sample: &mut Sample,
) -> Result<(), ReaderError> {
    let mut reader = Hashing::new(reader, wanted);
    let only_hashes = HASHES.contains(wanted) && sink.is_none();
    match part.read_as {
        ReadAs::Raw | ReadAs::Executable => binary(part, &mut reader, wanted, sink, sample)?,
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

fn binary(
    part: &Part,
    reader: &mut dyn Read,
    wanted: Wanted,
    sink: Option<Sink<'_>>,
    sample: &mut Sample,
) -> io::Result<()> {
    let is_executable = part.read_as == ReadAs::Executable;
    let parsed = is_executable && wanted.intersects(ReadAs::Asm.views());
    let only_kind = wanted.is_empty() && sink.is_none();
    let mut views = ByteViews::new(wanted, sink);

    // What is parsed is kept; the rest passes through one small buffer.
    let first = if parsed {
        MAX_PARSED_BYTES as u64
    } else {
        CHUNK
    };
    let mut start = Vec::with_capacity(part.size.unwrap_or(CHUNK).min(first) as usize + 1);
    reader.take(first).read_to_end(&mut start)?;
    // The parser counts these bytes itself, section by section.
    let mut histogram = views.histogram.take_if(|_| parsed);
    for chunk in start.chunks(CHUNK as usize) {
        views.push(Piece::Bytes(chunk));
    }
    if is_executable {
        sample.kind = executable::kind(&start).unwrap_or_default();
    }
    if parsed {
        executable::read(&start, wanted, histogram.as_mut(), sample);
        views.histogram = histogram;
    }

    if start.len() as u64 == first && !only_kind {
        let mut buffer = vec![0; CHUNK as usize];
        while let count @ 1.. = reader.read(&mut buffer)? {
            views.push(Piece::Bytes(&buffer[..count]));
        }
    }
    views.finish(sample);
    Ok(())
}

/// All that is computed from a sample's bytes as they pass.
struct ByteViews<'a> {
    sink: Option<Sink<'a>>,
    strings: Option<StringFinder>,
    histogram: Option<Histogram>,
}

impl<'a> ByteViews<'a> {
    fn new(wanted: Wanted, sink: Option<Sink<'a>>) -> Self {
        Self {
            sink,
            strings: wanted.contains(Wanted::STRINGS).then(StringFinder::new),
            histogram: wanted.contains(Wanted::STRUCTURE).then(Histogram::new),
        }
    }

    fn push(&mut self, piece: Piece<'_>) {
        self.sink.iter_mut().for_each(|sink| sink(piece));
        self.strings
            .iter_mut()
            .for_each(|strings| strings.push(piece));
        if let (Some(histogram), Piece::Bytes(bytes)) = (&mut self.histogram, piece) {
            histogram.add(bytes);
        }
    }

    fn finish(self, sample: &mut Sample) {
        sample.strings = self.strings.map(StringFinder::finish);
        if let Some(histogram) = self.histogram {
            histogram.describe(sample.structure.get_or_insert_default());
        }
    }
}
