//! Reading and writing a table of features in any of its formats.

use std::collections::HashSet;
use std::io::{self, Read, Write};
use std::path::Path;

use malcast_progress::Progress;
use malcast_table::{Error, Frame, Reader, Table};

use super::columns::TableOptions;
use super::features::{FeatureRow, FeatureTable, Layout};
use super::published::{PublishedSet, raw_features};
use super::text::{lines, peek};
use super::{arff, columnar, libsvm, sheet};

/// How a table of features is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FeatureFormat {
    /// For reading, any table that people save, Parquet too, or a frame.
    Csv,
    Arff,
    Libsvm,
}

impl FeatureFormat {
    /// The format that a file's extension names, under `.gz` or `.zst` too.
    pub fn of(path: &Path) -> Option<Self> {
        if Frame::at(path).is_some() {
            return Some(Self::Csv);
        }
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "csv" | "tsv" | "xlsx" | "parquet" | "pq" => Some(Self::Csv),
            "arff" => Some(Self::Arff),
            "libsvm" | "svm" | "svmlight" => Some(Self::Libsvm),
            "gz" | "zst" => Self::of(Path::new(path.file_stem()?)),
            _ => None,
        }
    }

    /// Writes the rows in this format.
    pub fn write(
        self,
        out: &mut dyn Write,
        layout: Layout<'_>,
        rows: &mut dyn Iterator<Item = FeatureRow<'_>>,
    ) -> io::Result<()> {
        match self {
            Self::Csv => sheet::write(out, layout, rows),
            Self::Arff => arff::write(out, layout, rows),
            Self::Libsvm => libsvm::write(out, layout, rows),
        }
    }

    /// Reads a table in this format.
    pub fn read(
        self,
        name: &str,
        mut input: Box<dyn Read + Send>,
        options: &TableOptions,
    ) -> Result<FeatureTable, Error> {
        let mut table = match self {
            Self::Csv => {
                let head = peek(&mut input).map_err(|cause| Error::io(name, cause))?;
                if raw_features::is_raw_features(&head) {
                    return raw_features::read_stream(name, input, options);
                }
                let mut reader = Reader::new(name, input, &options.expected())?;
                match reader.take_batches() {
                    Some(batches) => columnar::read(name, reader.header(), batches, options)?,
                    None => sheet::read(&Table::read(reader)?, &[], options)?,
                }
            }
            Self::Arff => arff::read(name, &mut lines(name, input), options)?,
            Self::Libsvm => libsvm::read(name, &mut lines(name, input), options)?,
        };
        if table.ids.is_empty() {
            return Err(Error::of(name, "the table has no rows"));
        }
        let mut seen = HashSet::new();
        if let Some(twice) = table
            .columns
            .iter()
            .find(|column| !seen.insert(&column.name))
        {
            return Err(Error::of(
                name,
                format!("two columns are named `{}`; rename one", twice.name),
            ));
        }
        if options.features.is_empty() {
            table.remove_leaks(&table.families.clone());
        }
        Ok(table)
    }
}

/// Reads a published set, or a file in the format that its extension names, or else as CSV.
pub fn read_features(path: &Path, options: &TableOptions) -> Result<FeatureTable, Error> {
    if let Some(set) = PublishedSet::at(path) {
        return set.read(options, &|_| true, &Progress::default());
    }
    let stream = malcast_table::open_one(path)?;
    let format = FeatureFormat::of(path).or_else(|| FeatureFormat::of(Path::new(&stream.name)));
    format
        .unwrap_or(FeatureFormat::Csv)
        .read(&stream.name, stream.reader, options)
}
