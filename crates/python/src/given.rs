//! Samples as Python gives them: paths, or named bytes.

use std::path::PathBuf;

use malcast::families::{Handle, ReadingOptions};
use malcast::{Context, Error, Outcome, Result};
use malcast_samples::{Found, discover, discover_bytes, pair_listings};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rayon::prelude::*;

/// A file, folder or archive on disk, or the content of a file under a name.
#[derive(FromPyObject)]
pub(crate) enum Item {
    Memory(String, PyBackedBytes),
    Path(PathBuf),
}

impl Item {
    pub(crate) fn path(&self) -> Option<PathBuf> {
        match self {
            Self::Path(path) => Some(path.clone()),
            Self::Memory(..) => None,
        }
    }

    /// Its samples. An archive that is kept `whole` is one.
    fn find(&self, reading: &ReadingOptions, whole: bool, context: &Context) -> Result<Found> {
        let options = reading.opening();
        Ok(match self {
            Self::Memory(name, bytes) if whole => Found {
                handles: vec![Handle::from_bytes(name, bytes.to_vec(), reading.read_as)],
                ..Found::default()
            },
            Self::Memory(name, bytes) => discover_bytes(name, bytes.to_vec(), &options),
            Self::Path(path) => {
                let is_kept =
                    |handle: &Handle| whole && handle.name() == malcast_source::name_of(path);
                let progress = context.progress.muted();
                discover(std::slice::from_ref(path), &options, &is_kept, &progress)?
            }
        })
    }

    /// The one sample that it stands for: itself, or the only member of an archive.
    fn only_sample(&self, reading: &ReadingOptions, context: &Context) -> Result<Handle> {
        let mut found = self.find(reading, false, context)?;
        if found.handles.len() + found.problems.len() != 1 {
            found = self.find(reading, true, context)?;
        }
        match (found.problems.pop(), found.handles.pop()) {
            (Some(problem), _) => Err(problem.into()),
            (None, Some(handle)) if found.handles.is_empty() => Ok(handle),
            _ => Err(Error::Input(format!(
                "{}: this is a folder, but each item has to be one sample; list its files",
                self.path().unwrap_or_default().display()
            ))),
        }
    }
}

/// Every sample in the items, with archives unpacked.
pub(crate) fn all_samples(
    items: &[Item],
    reading: &ReadingOptions,
    context: &Context,
) -> Result<Outcome<Vec<Handle>>> {
    let mut all = Found::default();
    let listed = reading.paths(&[], context)?.into_iter().map(Item::Path);
    for item in items.iter().chain(&listed.collect::<Vec<_>>()) {
        let found = item.find(reading, false, context)?;
        all.handles.extend(found.handles);
        all.problems.extend(found.problems);
        all.clutter.extend(found.clutter);
    }
    Ok(malcast::families::samples_of(all, context)?.map(pair_listings))
}

/// One sample for each item.
pub(crate) fn a_sample_each(
    items: &[Item],
    reading: &ReadingOptions,
    context: &Context,
) -> Result<Vec<Handle>> {
    let sample = |item: &Item| item.only_sample(reading, context);
    let samples: Vec<_> = items.par_iter().map(sample).collect();
    samples.into_iter().collect()
}
