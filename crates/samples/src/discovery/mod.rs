//! From the paths that a user gives to handles, in order.

mod expand;
mod list;
mod pairs;
mod piped_list;
mod verdicts;
mod walk;

use std::path::PathBuf;

use malcast_progress::{Cancelled, Progress};
use malcast_source::Entry;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) use expand::single;
use expand::{Expander, Finding};
pub use list::{SampleList, listed_paths};
pub use pairs::pair_listings;
pub use piped_list::{PathBatch, PipedList};
use walk::Lead;

use crate::{Error, Handle, ReadAs};

/// How samples are opened.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    /// Tried on encrypted archives before `infected` and `malware`.
    pub passwords: Vec<String>,
    /// Reads every file this way, whatever its name and content.
    pub read_as: Option<ReadAs>,
}

/// The samples behind some paths, and what stood in the way of others.
#[derive(Debug, Default)]
pub struct Found {
    /// In the order of the paths; a folder's files by name, an archive's in its own order.
    pub handles: Vec<Handle>,
    /// One for each file, folder or member that could not be opened, by name.
    pub problems: Vec<Error>,
    /// The names of the files that a file manager or version control left, which are no samples.
    pub clutter: Vec<String>,
}

impl Found {
    fn of(findings: impl IntoIterator<Item = Finding>) -> Self {
        let mut found = Self::default();
        for finding in findings {
            match finding {
                Finding::Sample(handle) => found.handles.push(handle),
                Finding::Clutter(name) => found.clutter.push(name),
                Finding::Problem(problem) => found.problems.push(problem),
            }
        }
        found.problems.sort_by_cached_key(Error::to_string);
        found.handles = pair_listings(found.handles);
        found
    }
}

/// Finds the samples in files, folders, archives, `archive!member` paths and, for `-`, standard input.
///
/// `labelled` is asked about archives only, and then about their members: an archive that has a
/// label stays one sample, unless a file directly in it has one too.
pub fn discover(
    paths: &[PathBuf],
    options: &ReadOptions,
    labelled: &(dyn Fn(&Handle) -> bool + Sync),
    progress: &Progress,
) -> Result<Found, Cancelled> {
    let leads = walk::leads(paths, progress)?;
    let expander = Expander::new(options, labelled, progress);
    progress.stage("Finding samples", leads.len() as u64);
    let findings = leads.into_par_iter().map(|(input, lead)| {
        let findings = match lead {
            Lead::File { path, below } => expander.file(&path, input, below),
            Lead::Member { archive, name } => expander.member(&archive, &name, input),
            Lead::StandardInput => match Entry::piped("-", &mut std::io::stdin().lock()) {
                Ok(entry) => expander.root(entry, None, input, None),
                Err(problem) => vec![Finding::Problem(problem.into())],
            },
            Lead::Problem(problem) => vec![Finding::Problem(problem)],
        };
        progress.advance(1).map(|()| findings)
    });
    let findings: Vec<Vec<Finding>> = findings.collect::<Result<_, _>>()?;
    Ok(Found::of(findings.into_iter().flatten()))
}

/// The samples in bytes that are in memory: one, or the members of an archive.
pub fn discover_bytes(name: &str, bytes: Vec<u8>, options: &ReadOptions) -> Found {
    let progress = Progress::default();
    let expander = Expander::new(options, &|_| false, &progress);
    Found::of(expander.root(Entry::memory(name, bytes), None, 0, None))
}
