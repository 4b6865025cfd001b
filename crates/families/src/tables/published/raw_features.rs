//! EMBER's raw features: a line of JSON for each sample.

use std::io::{Cursor, Read};

use malcast_progress::Progress;
use malcast_source::Stream;
use malcast_table::Error;
use rayon::prelude::*;

use super::field::{Field, Result};
use super::json;
use super::record::label_of;
use super::rows::{Rows, Wanted, advance};
use super::version::Version;
use crate::tables::text::lines;
use crate::tables::{FeatureTable, Label, TableOptions};

/// So much is parsed at once.
const BATCH_BYTES: usize = 1 << 20;

/// Whether a file that starts with these bytes holds raw features, even if its first line is damaged.
pub(in crate::tables) fn is_raw_features(head: &[u8]) -> bool {
    let lines = lines("", Box::new(Cursor::new(head.to_vec()))).map_while(Result::ok);
    let mut first = lines.filter(|(_, line)| !line.is_empty()).take(3);
    first.any(|(_, line)| line.starts_with('{') && line.contains("\"byteentropy\""))
}

/// All lines of an input that is known by its content alone.
pub(in crate::tables) fn read_stream(
    name: &str,
    reader: Box<dyn Read + Send>,
    options: &TableOptions,
) -> Result<FeatureTable, Error> {
    let stream = Stream {
        name: name.to_owned(),
        reader,
    };
    read_table(name, [Ok(stream)], options, &|_| true, &Progress::default())
}

/// The lines of all these streams, as one table of this name.
pub(super) fn read_table(
    name: &str,
    streams: impl IntoIterator<Item = Result<Stream, Error>>,
    options: &TableOptions,
    is_wanted: &Wanted<'_>,
    progress: &Progress,
) -> Result<FeatureTable, Error> {
    let parse = |record: Field<'_>| {
        let (label, version) = (label_of(record, options)?, Version::of(record));
        // Any other JSON would pass for an unlabelled sample.
        record.get("byteentropy")?;
        let values = is_wanted(&label).then(|| version.values(record));
        Ok((label, version, values.transpose()?))
    };
    let (mut rows, mut first) = (Rows::new(name), None);
    for stream in streams {
        for_each_record(stream?, progress, parse, |(label, version, values)| {
            let first = *first.get_or_insert_with(|| {
                rows.set_columns(version.names());
                version
            });
            if version != first {
                let (version, first) = (version as u8, first as u8);
                return Err(format!(
                    "this has feature version {version}, and the lines before it have {first}"
                ));
            }
            rows.push(label, values);
            Ok(())
        })?;
    }
    rows.finish()
}

/// What the lines of all these streams say of their samples.
pub(in crate::tables) fn read_labels(
    streams: impl IntoIterator<Item = Result<Stream, Error>>,
    options: &TableOptions,
) -> Result<Vec<Label>, Error> {
    let (mut labels, parse) = (Vec::new(), |record: Field<'_>| label_of(record, options));
    for stream in streams {
        for_each_record(stream?, &Progress::default(), parse, |label| {
            labels.push(label);
            Ok(())
        })?;
    }
    Ok(labels)
}

/// Parses a batch of lines in parallel while the next is read, and hands them over in their order.
fn for_each_record<T: Send>(
    Stream { name, reader }: Stream,
    progress: &Progress,
    parse: impl Fn(Field<'_>) -> Result<T> + Sync,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<(), Error> {
    let lines = lines(&name, reader);
    let mut lines = lines.filter(|line| !matches!(line, Ok((_, text)) if text.is_empty()));
    let mut next_batch = || {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while bytes < BATCH_BYTES {
            let Some(line) = lines.next().transpose()? else {
                break;
            };
            bytes += line.1.len();
            batch.push(line);
        }
        Ok::<_, Error>(batch)
    };
    let mut batch = next_batch()?;
    while !batch.is_empty() {
        let parse = |(number, line): (u64, String)| {
            let parsed = json::parse(&line).and_then(|nodes| parse(Field::record(&nodes)));
            (number, parsed)
        };
        let parse_all = || batch.into_par_iter().map(parse).collect::<Vec<_>>();
        let (next, records) = rayon::join(&mut next_batch, parse_all);
        advance(progress, &name, records.len())?;
        for (number, record) in records {
            record.and_then(&mut take).map_err(|cause| {
                let way_out = "each line has to be EMBER's raw features, all of one version";
                Error::at(&name, number, format!("{cause}; {way_out}"))
            })?;
        }
        batch = next?;
    }
    Ok(())
}
