//! Which paths are a published data set.

use std::io;
use std::path::{Path, PathBuf};

use malcast_progress::Progress;
use malcast_source::{Stream, name_of};
use malcast_table::Error;

use super::rows::Wanted;
use super::{bodmas, raw_features};
use crate::tables::text::peek;
use crate::tables::{FeatureTable, TableOptions};

/// So many files are looked into, since a folder of sandbox reports has JSON lines too.
const EVIDENCE: usize = 8;

/// EMBER, MOTIF, BODMAS or SOREL, or other samples in the format of one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PublishedSet {
    name: String,
    format: Format,
    files: Vec<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Format {
    RawFeatures,
    Bodmas,
    Sorel,
}

impl PublishedSet {
    /// The set that these files or folders are together. None if any of them is something else.
    pub fn find(paths: &[PathBuf]) -> Option<Self> {
        let (first, others) = paths.split_first()?;
        let name = match others.len() {
            0 => name_of(first),
            more => format!("{} and {more} more", name_of(first)),
        };
        let set = |format, files| Self {
            name,
            format,
            files,
        };
        if others.is_empty() && is_sorel(first) {
            return Some(set(Format::Sorel, vec![first.clone()]));
        }
        if let Some(npz) = npz_at(first).filter(|_| others.is_empty()) {
            return Some(set(Format::Bodmas, vec![npz]));
        }
        let files = paths.iter().map(|path| json_lines_at(path));
        let files = files.collect::<Option<Vec<_>>>()?.concat();
        // A lone file that cannot be read is taken, so that reading it gives the cause.
        let is_lone = files == paths && others.is_empty();
        let mut first = files.iter().take(EVIDENCE);
        let is_raw = first.any(|file| holds_raw_features(file).unwrap_or(is_lone));
        is_raw.then(|| set(Format::RawFeatures, files))
    }

    /// The set that one file or folder is.
    pub fn at(path: &Path) -> Option<Self> {
        Self::find(&[path.to_owned()])
    }

    /// All that is read: the files, and the metadata beside them.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let metadata = (self.format == Format::Bodmas).then(|| bodmas::metadata_of(&self.files[0]));
        self.files.iter().cloned().chain(metadata).collect()
    }

    /// The files of its rows. Each is a set by itself too.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Reads the set as one table, in the order of its files. Of a row that is not wanted, only
    /// the id is kept.
    pub fn read(
        &self,
        options: &TableOptions,
        is_wanted: &Wanted<'_>,
        progress: &Progress,
    ) -> Result<FeatureTable, Error> {
        progress.stage("Reading rows", 0);
        match self.format {
            Format::RawFeatures => {
                raw_features::read_table(&self.name, self.streams(), options, is_wanted, progress)
            }
            Format::Bodmas => bodmas::read(&self.files[0], options, is_wanted, progress),
            Format::Sorel => Err(Error::of(
                &self.name,
                "SOREL keeps its features in LMDB, which is not read; docs/datasets.md has the lines that convert them",
            )),
        }
    }

    /// The content of its files, if they are lines of raw features.
    pub(in crate::tables) fn lines(&self) -> Option<impl Iterator<Item = Result<Stream, Error>>> {
        (self.format == Format::RawFeatures).then(|| self.streams())
    }

    /// A file is opened only when those before it have been read.
    fn streams(&self) -> impl Iterator<Item = Result<Stream, Error>> {
        let open = |file: &PathBuf| match streams_of(file) {
            Ok(streams) => streams.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        };
        self.files.iter().flat_map(open)
    }
}

fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().to_lowercase()
}

/// The files of a folder that are wanted, sorted. A folder with folders in it holds samples.
fn files_in(folder: &Path, is_wanted: impl Fn(&Path) -> bool) -> Option<Vec<PathBuf>> {
    let entries = folder
        .read_dir()
        .ok()?
        .map(|entry| Some(entry.ok()?.path()));
    let mut paths = entries.collect::<Option<Vec<_>>>()?;
    paths.retain(|path| !file_name(path).starts_with('.'));
    let (mut files, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(|it| is_wanted(it));
    files.sort_unstable();
    (!files.is_empty() && !others.iter().any(|path| path.is_dir())).then_some(files)
}

fn is_sorel(path: &Path) -> bool {
    const FEATURES: &str = "ember_features/data.mdb";
    path.ends_with(FEATURES)
        || path.join(FEATURES).exists()
        || path.ends_with("meta.db") && path.with_file_name(FEATURES).exists()
}

fn npz_at(path: &Path) -> Option<PathBuf> {
    let is_npz = |path: &Path| file_name(path).ends_with(".npz");
    if !path.is_dir() {
        return is_npz(path).then(|| path.to_owned());
    }
    let files = files_in(path, |it| is_npz(it) && bodmas::metadata_of(it).exists())?;
    <[_; 1]>::try_from(files).ok().map(|[file]| file)
}

fn json_lines_at(path: &Path) -> Option<Vec<PathBuf>> {
    let is_lines = |path: &Path| is_json_lines(&file_name(path));
    if path.is_dir() {
        return files_in(path, is_lines);
    }
    // Other archives are not looked into, since one of samples would be unpacked twice.
    let name = file_name(path);
    let zips = ["_train.zip", "_test.zip", "challenge.zip"];
    let is_archive = is_ember_tar(path) || zips.iter().any(|end| name.ends_with(end));
    (is_lines(path) || is_archive).then(|| vec![path.to_owned()])
}

fn is_json_lines(name: &str) -> bool {
    match name.rsplit_once('.') {
        Some((stem, "gz" | "zst" | "bz2" | "xz" | "zip")) => is_json_lines(stem),
        Some((_, extension)) => ["jsonl", "ndjson"].contains(&extension),
        None => false,
    }
}

fn is_ember_tar(path: &Path) -> bool {
    let name = file_name(path);
    name.starts_with("ember_dataset") && name.ends_with(".tar.bz2")
}

/// EMBER's own archive takes minutes to open, so its name is believed. A pipe is not looked into.
fn holds_raw_features(file: &Path) -> io::Result<bool> {
    if is_ember_tar(file) || file.exists() && !file.is_file() {
        return Ok(is_ember_tar(file));
    }
    match streams_of(file).into_iter().flatten().next() {
        Some(mut stream) => Ok(raw_features::is_raw_features(&peek(&mut stream.reader)?)),
        None => Ok(false),
    }
}

/// A file's content, or the JSON lines among the members of an archive.
fn streams_of(file: &Path) -> Result<Vec<Stream>, Error> {
    let mut streams = malcast_source::open(file)?;
    if streams.len() > 1 {
        streams.retain(|stream| is_json_lines(&stream.name));
        streams.sort_by(|one, other| one.name.cmp(&other.name));
    }
    Ok(streams)
}
