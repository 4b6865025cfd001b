//! One file, as sketches of its content that is not in the background.

use std::borrow::Cow;

use malcast_progress::Progress;
use malcast_samples::{Handle, Wanted};
use malcast_source::Unreadable;
use serde::{Deserialize, Serialize};

use super::Background;
use crate::content::{KeyKind, Sampling};
use crate::passes::Job;
use crate::reading::{Reading, Request};
use crate::sketch::Sketcher;
use crate::{Error, Feature, Pass, Sketch, Task, Threads, View, Workers};

/// Longer sketches cost time and find the same clusters.
const MOST_HASHES: usize = 2048;
/// Machine code and compressed data are full of shorter runs of letters, which are no text.
const SHORTEST_STRING: usize = 12;

/// The kinds of content that are compared separately.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ContentKind {
    /// The text among its bytes.
    Strings,
    /// What it imports, or what a sandbox saw it touch.
    Names,
    /// The n-grams of bytes, opcodes and calls.
    Grams,
}

impl ContentKind {
    /// The easiest for a person to read comes first.
    pub(super) const ALL: [Self; 3] = [Self::Strings, Self::Names, Self::Grams];

    fn of(sampling: Sampling) -> Self {
        match sampling.kind {
            KeyKind::Words if Feature::Bytes.is_from(sampling.view) => Self::Strings,
            KeyKind::Words => Self::Names,
            KeyKind::Bytes | KeyKind::Tokens => Self::Grams,
        }
    }

    /// A file's keys of this kind, by their sampling and each with its position. The background
    /// limits them, but its keys are among them.
    pub(super) fn keys(
        self,
        reading: &Reading,
        background: &Background,
    ) -> impl Iterator<Item = (Sampling, Vec<(u64, usize)>)> {
        let own = samplings().filter(move |&it| Self::of(it) == self && reading.has(it.view));
        own.map(move |sampling| {
            let mut keys = background.narrowed(sampling).keys(reading);
            if self == Self::Strings {
                let words = Vec::from_iter(reading.words(sampling.view));
                keys.retain(|&(_, position)| words[position].0.len() >= SHORTEST_STRING);
            }
            (sampling, keys)
        })
    }
}

/// What clustering keeps of a file.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SketchedFile {
    pub(super) sha256: Option<[u8; 32]>,
    pub(super) is_executable: bool,
    pub(super) views: Vec<View>,
    /// By [`ContentKind`].
    pub(super) sketches: [Sketch; 3],
}

impl SketchedFile {
    pub(crate) fn request() -> Request<'static> {
        let requests = samplings().map(Sampling::request);
        requests.fold(Request::loading(Wanted::SHA256), Request::and)
    }

    pub(crate) fn new(reading: &Reading, background: &Background, size: usize) -> Self {
        let is_executable = reading.sample.kind.is_executable();
        // Where the payload is a part that was not opened, no content but the stub's is read at all.
        let is_packed =
            is_executable && reading.sample.packed && !reading.sample.parts.hide_a_payload();
        let sketch = |kind: ContentKind| {
            // The strings and imports of a packed file are those of a stub.
            if kind != ContentKind::Grams && is_packed {
                return Sketch::default();
            }
            let mut sketcher = Sketcher::new(size);
            for (sampling, keys) in kind.keys(reading, background) {
                for (key, _) in keys {
                    sketcher.push_key_unless(key, || background.holds(sampling, key));
                }
            }
            sketcher.finish()
        };
        Self {
            sha256: reading.sample.sha256,
            is_executable,
            views: View::of_files().filter(|&it| reading.has(it)).collect(),
            sketches: ContentKind::ALL.map(sketch),
        }
    }
}

type SketchedFiles<'a> = Vec<(&'a Handle, SketchedFile)>;

/// The files that can be read, in order, and the others.
pub(super) fn read_all<'a>(
    handles: &'a [Handle],
    background: &Background,
    progress: &Progress,
) -> Result<(SketchedFiles<'a>, Vec<Unreadable>), Error> {
    let tasks = Vec::from_iter(handles.iter().enumerate().map(Task::new));
    let size = Sketch::size_for(tasks.len()).min(MOST_HASHES);
    let pass = Pass(Job::Sketched(Cow::Borrowed(background), size));
    progress.stage("Reading samples", tasks.len() as u64);
    let mut read = Threads::new(0).run(&pass, &tasks, progress)?;
    let unreadable = read.take_failures(read.sketched.len(), &tasks)?;
    let files = (read.sketched.into_iter()).map(|(id, file)| (&handles[id], file));
    Ok((files.collect(), unreadable))
}

/// Every kind of key that a file can have.
pub(super) fn samplings() -> impl Iterator<Item = Sampling> {
    View::of_files().flat_map(|view| Sampling::all(view, view.extractor().features()))
}
