//! Parquet files, decoded some rows at a time.

use std::fmt::Display;
use std::fs::File;
use std::io::{Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::Bytes;
use malcast_source::limits::{MAX_WORKBOOK_BYTES, allowance};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::file::reader::ChunkReader;

use super::Batches;
use crate::Error;

pub(crate) const MAGIC: &[u8] = b"PAR1";
/// About so many cells are decoded at once.
const BATCH_CELLS: usize = 1 << 22;
const BATCH_ROWS: std::ops::RangeInclusive<usize> = 256..=8192;

impl Batches {
    /// A file's index is at its end, so one from a pipe, an archive or a URL is held whole.
    pub(crate) fn of_parquet(name: &str, input: impl Read) -> Result<Self, Error> {
        if let Some(file) = plain_file(name) {
            return decode(name, file);
        }
        let mut bytes = Vec::new();
        let read = input.take(MAX_WORKBOOK_BYTES + 1).read_to_end(&mut bytes);
        if read.map_err(|cause| Error::io(name, cause))? as u64 > MAX_WORKBOOK_BYTES {
            let cause =
                "a Parquet file over 1 GiB has to be a plain file on disk; unpack or copy it first";
            return Err(Error::of(name, cause));
        }
        decode(name, Bytes::from(bytes))
    }
}

/// The file behind a stream's name, if it is Parquet as it lies on disk.
pub(crate) fn plain_file(name: &str) -> Option<File> {
    let path = malcast_source::path_of(name);
    let (mut file, mut magic) = (path.is_file().then(|| File::open(path))?.ok()?, [0; 4]);
    file.read_exact(&mut magic).and(file.rewind()).ok()?;
    (magic == MAGIC).then_some(file)
}

fn decode(name: &str, file: impl ChunkReader + 'static) -> Result<Batches, Error> {
    let most_cells = allowance(file.len());
    let builder = guarded(name, || ParquetRecordBatchReaderBuilder::try_new(file))?;
    let columns = builder.parquet_schema().num_columns().max(1);
    let groups = builder.metadata().row_groups().iter();
    let cells = groups.flat_map(|group| {
        let chunks = group.columns().iter();
        chunks.map(|chunk| chunk.num_values().max(group.num_rows()).unsigned_abs())
    });
    if cells.fold(0, u64::saturating_add) > most_cells {
        let cause = format!("it expands to over {most_cells} cells, the limit for its size");
        return Err(Error::of(name, cause));
    }
    let rows = (BATCH_CELLS / columns).clamp(*BATCH_ROWS.start(), *BATCH_ROWS.end());
    let schema = builder.schema().clone();
    let mut reader = guarded(name, || builder.with_batch_size(rows).build())?;
    let name = name.to_owned();
    let next = move || guarded(&name, || reader.next().transpose()).transpose();
    Ok(Batches::new(&schema, Box::new(std::iter::from_fn(next))))
}

/// The `parquet` crate answers some kinds of damage with a panic.
fn guarded<T, E: Display>(name: &str, step: impl FnOnce() -> Result<T, E>) -> Result<T, Error> {
    let cause = match catch_unwind(AssertUnwindSafe(step)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(cause)) => cause.to_string(),
        Err(_) => "its parts do not fit together".to_owned(),
    };
    let cause = format!("not a readable Parquet file ({cause}); see if it is cut short or damaged");
    Err(Error::of(name, cause))
}
