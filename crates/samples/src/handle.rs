//! A sample that has been found but not read.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::place::{Identity, Place};
use crate::{Error, Piece, ReadAs, Sample, Wanted, load};

/// One file of a sample.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SampleFile {
    pub(crate) name: String,
    pub(crate) read_as: ReadAs,
    pub(crate) size: Option<u64>,
    pub(crate) place: Place,
}

/// Leads to one sample, any number of times and from any thread. Clones are cheap.
///
/// A serialised handle works in any process that sees the same files; it holds the passwords given.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Handle {
    pub(crate) name: Arc<str>,
    pub(crate) input: usize,
    /// Where in `name` the part below the input starts.
    pub(crate) below: usize,
    /// One file, or a `.bytes` file and then its `.asm`.
    pub(crate) files: Arc<[SampleFile]>,
    pub(crate) unwraps: bool,
}

impl Handle {
    /// Bytes in memory as one sample, even if they are an archive. The name's extension counts.
    pub fn from_bytes(name: &str, bytes: Vec<u8>, read_as: Option<ReadAs>) -> Self {
        crate::discovery::single(name, bytes, read_as)
    }

    /// The same sample, read as the bytes of its file: no wrapper is opened, and no runtime left out.
    pub fn without_unwrapping(&self) -> Self {
        Self {
            unwraps: false,
            ..self.clone()
        }
    }

    /// Whether its views are of what its file holds, as they are at first.
    pub fn unwraps(&self) -> bool {
        self.unwraps
    }

    /// Its path, `archive!member`, or for a pair of listings their path without the extension.
    /// [`discover`](crate::discover) accepts all three. A byte that is not UTF-8 is spelled `<E9>`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it is known by. Two members of an archive can have one name, but never one identity.
    pub fn identity(&self) -> Identity {
        Identity::of(
            self.files.iter().map(|file| (&file.place, file.read_as)),
            self.unwraps,
        )
    }

    /// Which of the paths given to [`discover`](crate::discover) led to it.
    pub fn input(&self) -> usize {
        self.input
    }

    /// Its name below that folder or archive, with `/` between folders: `Emotet/2024/a.zip!a.exe`.
    /// For a file that was given itself, its file name.
    pub fn relative(&self) -> String {
        let below = self.name.get(self.below..).unwrap_or_default();
        below.replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// The names of its one or two files, without their folders and archives.
    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| {
            let start = file
                .name
                .rfind(|c| std::path::is_separator(c) || (c == '!' && file.place.is_member()));
            &file.name[start.map_or(0, |start| start + 1)..]
        })
    }

    /// The files on disk that hold it: its own, or the outermost archive.
    pub fn paths(&self) -> impl Iterator<Item = &std::path::Path> {
        self.files.iter().filter_map(|file| file.place.path())
    }

    /// The views that it may have. A trace has only one of opcodes and calls, and an executable
    /// has opcodes only if its code is decoded. Any file may turn out to hold a program.
    pub fn views(&self) -> Wanted {
        self.files.iter().map(|file| file.read_as.views()).collect()
    }

    /// About how many bytes it has or, if it has no bytes view, how long its file is.
    pub fn size_hint(&self) -> Option<u64> {
        let file = self.files.first()?;
        // A listing spends a line of 58 characters on 16 bytes.
        file.size.map(|size| {
            if file.read_as == ReadAs::Bytes {
                size / 58 * 16
            } else {
                size
            }
        })
    }

    /// Reads the views and hashes that are wanted, in one pass over the files that give them.
    pub fn load(&self, wanted: Wanted) -> Result<Sample, Error> {
        load::sample(self, wanted, None)
    }

    /// Like [`load`](Self::load), and streams the bytes to `sink` in the same pass.
    pub fn load_streaming(
        &self,
        wanted: Wanted,
        sink: &mut dyn FnMut(Piece<'_>),
    ) -> Result<Sample, Error> {
        load::sample(self, wanted, Some(sink))
    }

    /// Streams the bytes to `sink` in pieces of up to 128 KiB; nothing, if it has no bytes view.
    pub fn stream_bytes(&self, sink: &mut dyn FnMut(Piece<'_>)) -> Result<(), Error> {
        self.load_streaming(Wanted::empty(), sink).map(drop)
    }
}
