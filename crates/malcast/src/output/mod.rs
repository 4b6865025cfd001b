//! Output files: the one rule for what they may replace, and that they appear whole.

mod kind;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use kind::OutputKind;

use crate::{Context, Error, Result};

/// A file that a command may write.
#[derive(Debug, Clone)]
pub struct Output {
    path: PathBuf,
    /// The path from the root, without links.
    real: PathBuf,
    occupant: Occupant,
    /// Another output of the same run.
    sibling: Option<Box<Output>>,
}

/// What an output would replace.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Occupant {
    /// No file, or a device or a pipe.
    Nothing,
    /// An empty file, or an earlier output of the same kind.
    Earlier,
    /// A store, which may be in use, and whose journal would damage another file in its place.
    Database,
    Other,
}

impl Output {
    /// Checks, before any long work, that `path` may be written.
    ///
    /// An output replaces an empty file, or an earlier output of its kind, known by content. With
    /// `force` it replaces any file but a database, one of `inputs`, or a sample in one of them.
    pub fn claim(
        path: &Path,
        kind: OutputKind<'_>,
        force: bool,
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Self> {
        let output = Self {
            path: path.to_owned(),
            real: real(path),
            occupant: kind.occupant(path),
            sibling: None,
        };
        output.check_inputs(inputs)?;
        let folder = path.parent().filter(|folder| *folder != Path::new(""));
        if path == Path::new("-") {
            output.refuse("the result goes to standard output; name a file for this")
        } else if folder.is_some_and(|folder| !folder.is_dir()) {
            output.refuse("its folder does not exist; make it first")
        } else if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            output.refuse("this is a folder; name a file in it")
        } else if output.occupant == Occupant::Database {
            output.refuse("this is a store or another database; name another file")
        } else if !kind.may_be_named(path) {
            output.refuse("a page is HTML, and this name says otherwise; end it in .html")
        } else if output.occupant == Occupant::Other && !force {
            output.refuse(&format!(
                "this file is not {} that malcast wrote; name another, or replace it with --force",
                kind.description()
            ))
        } else {
            Ok(output)
        }
    }

    /// Writes the file, whole or not at all.
    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        malcast_source::write_whole(&self.path, write).map_err(Error::file(&self.path))
    }

    /// As [`write`](Self::write), for a text that is complete already.
    pub fn write_text(&self, text: &str) -> Result<()> {
        self.write(|out| out.write_all(text.as_bytes()))
    }

    /// The context of the run that writes it, which checks the inputs that only a list or a link
    /// leads to.
    pub fn context(&self, context: &Context) -> Context {
        Context {
            output: Some(Self {
                sibling: context.output.clone().map(Box::new),
                ..self.clone()
            }),
            ..context.clone()
        }
    }

    /// It and the other outputs of its run.
    pub(crate) fn with_siblings(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |output| output.sibling.as_deref())
    }

    pub(crate) fn is_same_file(&self, other: &Self) -> bool {
        self.real == other.real
    }

    /// Fails if it is one of these files, or a sample in one of these folders.
    pub(crate) fn check_inputs(
        &self,
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<()> {
        for input in inputs.into_iter().map(|input| real(input.as_ref())) {
            if self.real == input {
                return self.refuse("this is one of the inputs; name another file");
            } else if self.occupant == Occupant::Other && self.real.starts_with(input) {
                return self.refuse("this file lies among the samples; name another");
            }
        }
        Ok(())
    }

    /// Whether a file that was found in a folder is the earlier output, and so no sample.
    pub(crate) fn is_earlier(&self, file: &Path) -> bool {
        self.occupant == Occupant::Earlier && self.real == real(file)
    }

    /// Whether writing it replaces a file.
    pub(crate) fn replaces(&self) -> bool {
        self.occupant != Occupant::Nothing
    }

    fn refuse<T>(&self, problem: &str) -> Result<T> {
        Err(Error::Usage(format!("{}: {problem}", self.path.display())))
    }
}

/// Standard input may be a file too.
fn real(path: &Path) -> PathBuf {
    let path = if path == "-" {
        Path::new("/dev/stdin")
    } else {
        path
    };
    let real = path.canonicalize().or_else(|_| std::path::absolute(path));
    real.unwrap_or_else(|_| path.to_owned())
}
