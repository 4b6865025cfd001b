//! The one reader of lists of samples: paths, or the verdicts on them in any format.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use malcast_source::{Stream, path_of, path_of_bytes};
use malcast_table::{Error, Reader};

use super::verdicts::{self, HEAD_BYTES, Layout, MARKS};
use crate::format::text;

const MOST_BYTES: u64 = 1 << 30;

/// What a list holds.
#[derive(Debug)]
pub enum SampleList {
    /// The names of the samples or rows in printed verdicts.
    Verdicts(Vec<String>),
    /// Anything else, with the list's name.
    Other(String, Vec<u8>),
}

impl SampleList {
    /// Reads a file, a pipe or standard input. `is_table` says that its name is that of a table.
    pub fn read(path: &Path, is_table: bool) -> Result<Self, Error> {
        match Self::verdicts_in(path, is_table)? {
            Some(names) => Ok(Self::Verdicts(names)),
            None => Self::read_whole(path),
        }
    }

    /// The names in a file, if it holds verdicts. Of any other file only the start is read.
    pub fn verdicts_in(path: &Path, is_table: bool) -> Result<Option<Vec<String>>, Error> {
        let mut head = Vec::new();
        let read = |file: File| file.take(HEAD_BYTES).read_to_end(&mut head);
        if !path.is_file() || File::open(path).and_then(read).is_err() {
            return Ok(None);
        }
        match Layout::of(head) {
            // A spreadsheet may have saved them as a workbook, or under a title.
            None if is_table => Reader::open(path, &MARKS).map_or(Ok(None), verdicts::of_table),
            None => Ok(None),
            Some(_) => Ok(match Self::read_whole(path)? {
                Self::Verdicts(names) => Some(names),
                Self::Other(..) => None,
            }),
        }
    }

    /// The paths that lead to its samples.
    pub fn paths(&self) -> Vec<PathBuf> {
        // The name of an archive's member is no path on disk, and is looked up as it is.
        let path = |name: &String| {
            let on_disk = Some(path_of(name)).filter(|path| path.exists());
            on_disk.unwrap_or_else(|| name.into())
        };
        match self {
            Self::Verdicts(names) => names.iter().map(path).collect(),
            Self::Other(_, bytes) => listed_paths(bytes),
        }
    }

    fn read_whole(path: &Path) -> Result<Self, Error> {
        let stream = malcast_table::open_one(path)?;
        Self::check_size(&stream.name, path.metadata().map_or(0, |file| file.len()))?;
        Self::of_stream(stream)
    }

    pub(super) fn check_size(name: &str, bytes: u64) -> Result<(), Error> {
        if bytes > MOST_BYTES {
            let cause = "it is over the limit of 1 GiB for a list of samples or a pipe";
            return Err(Error::of(name, cause));
        }
        Ok(())
    }

    pub(super) fn of_stream(Stream { name, reader }: Stream) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        let read = reader.take(MOST_BYTES + 1).read_to_end(&mut bytes);
        Self::check_size(&name, read.map_err(|cause| Error::io(&name, cause))? as u64)?;
        // JSON lines of no verdicts are no text at all.
        if bytes.trim_ascii().is_empty() {
            return Ok(Self::Verdicts(Vec::new()));
        }
        let names = verdicts::read(&name, &bytes)?;
        Ok(names.map_or(Self::Other(name, bytes), Self::Verdicts))
    }
}

/// The paths in a list: one a line, or split by zero bytes as `find -print0` writes them. Quotes
/// around a line, as Windows copies paths, are taken off.
pub fn listed_paths(list: &[u8]) -> Vec<PathBuf> {
    let list = text::decode(list);
    let separators = separators(&list);
    let lines = list.split(|byte| separators.contains(byte));
    lines
        .filter(|line| !line.trim_ascii().is_empty())
        .map(path)
        .collect()
}

/// The bytes that end a path in this list.
pub(super) fn separators(list: &[u8]) -> &'static [u8] {
    if list.contains(&0) { b"\0" } else { b"\r\n" }
}

/// The line as it stands if there is such a file, and else without the spaces and quotes around it.
fn path(line: &[u8]) -> PathBuf {
    let bare = match line.trim_ascii() {
        [b'"', inner @ .., b'"'] => inner,
        trimmed => trimmed,
    };
    let as_typed = bare.len() == line.len() || path_of_bytes(line).exists();
    path_of_bytes(if as_typed { line } else { bare })
}
