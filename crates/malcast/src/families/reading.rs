//! From paths to samples.

use std::path::{Path, PathBuf};

use malcast_families::Warnings;
use malcast_families::tables::FeatureFormat;
use malcast_samples::{Found, Handle, ReadAs, ReadOptions, SampleList, discover};

use super::warned;
use crate::{Context, Error, Outcome, Result, Unreadable};

/// How samples are found and opened.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct ReadingOptions {
    /// Also read the paths that this file lists, one per line or as the output of `classify`
    #[cfg_attr(feature = "cli", arg(long, value_name = "LIST"))]
    pub files_from: Option<PathBuf>,
    /// A password for archives, tried before `infected` and `malware`; may be repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "WORD"))]
    pub password: Vec<String>,
    /// Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report
    #[cfg_attr(feature = "cli", arg(long = "as", value_name = "KIND"))]
    pub read_as: Option<ReadAs>,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub columns: super::TableColumns,
}

impl ReadingOptions {
    /// The paths given, and then those of the list.
    pub fn paths(&self, given: &[PathBuf], context: &Context) -> Result<Vec<PathBuf>> {
        let listed = self.files_from.as_deref().map(read_list).transpose()?;
        let listed = listed.as_ref().map_or(Vec::new(), SampleList::paths);
        for output in context.outputs() {
            output.check_inputs(&listed)?;
        }
        Ok([given, &listed].concat())
    }

    /// The samples behind exactly these paths. An archive that is `labelled` stays one sample.
    pub(crate) fn discover(
        &self,
        paths: &[PathBuf],
        labelled: &(dyn Fn(&Handle) -> bool + Sync),
        context: &Context,
    ) -> Result<Outcome<Vec<Handle>>> {
        let found = discover(paths, &self.opening(), labelled, &context.progress)?;
        let outcome = samples_of(found, context)?;
        match paths {
            [first, ..] if outcome.value.is_empty() => Err(nothing_read(
                &outcome.unreadable,
                &format!("{} holds no sample", first.display()),
            )),
            _ => Ok(outcome),
        }
    }

    /// How each file is opened.
    pub fn opening(&self) -> ReadOptions {
        ReadOptions {
            passwords: self.password.clone(),
            read_as: self.read_as,
        }
    }
}

/// The samples that were found, with a count of the clutter. The run's earlier output is no
/// sample, and a sample in the file that the run would replace is an error.
pub fn samples_of(found: Found, context: &Context) -> Result<Outcome<Vec<Handle>>> {
    let mut handles = found.handles;
    for output in context.outputs().filter(|output| output.replaces()) {
        handles.retain(|handle| !handle.paths().any(|file| output.is_earlier(file)));
        output.check_inputs(handles.iter().flat_map(Handle::paths))?;
    }
    let mut warnings = Warnings {
        unreadable: found.problems.into_iter().map(Into::into).collect(),
        ..Warnings::default()
    };
    warnings.count(
        "files of a file manager or of version control, which are skipped",
        found.clutter,
    );
    Ok(warned(warnings).map(|()| handles))
}

/// The samples in files, folders and archives, in order. Fails if paths lead to none at all.
pub fn find_samples(
    paths: &[PathBuf],
    options: &ReadingOptions,
    context: &Context,
) -> Result<Outcome<Vec<Handle>>> {
    options.columns.refuse()?;
    options.discover(&options.paths(paths, context)?, &|_| false, context)
}

/// The error of a run without one usable sample: the first problems, or else `otherwise`.
pub(crate) fn nothing_read(problems: &[Unreadable], otherwise: &str) -> Error {
    Error::Input(match problems {
        [] => otherwise.to_owned(),
        [only] => only.to_string(),
        [first, others @ ..] => {
            format!("{first} (and {} more that could not be used)", others.len())
        }
    })
}

/// Reads a list of paths, or what `classify` printed.
pub(crate) fn read_list(list: &Path) -> Result<SampleList> {
    let is_table = FeatureFormat::of(list) == Some(FeatureFormat::Csv);
    Ok(SampleList::read(list, is_table)?)
}
