//! What each given path stands for.

use std::io;
use std::path::{Path, PathBuf};

use malcast_progress::{Cancelled, Progress};
use malcast_source::{Mount, mounted, name_of, path_of};
use walkdir::WalkDir;

use crate::Error;

pub(super) enum Lead {
    /// For a file in a given folder, `below` is where in its name the folder's own name ends.
    File {
        path: PathBuf,
        below: Option<usize>,
    },
    Member {
        archive: PathBuf,
        name: String,
    },
    StandardInput,
    Problem(Error),
}

/// Every lead, with the index of the path that gave it.
pub(super) fn leads(
    paths: &[PathBuf],
    progress: &Progress,
) -> Result<Vec<(usize, Lead)>, Cancelled> {
    let mut leads = Vec::new();
    for (input, path) in paths.iter().enumerate() {
        let mut add = |lead| {
            leads.push((input, lead));
            progress.check()
        };
        if path == Path::new("-") {
            add(Lead::StandardInput)?;
        } else if let Some(server) = mounted(path) {
            served(path, &*server).into_iter().try_for_each(add)?;
        } else {
            // What leads nowhere as it is typed may be the name that a result gave a sample.
            let named = || on_disk(&path_of(path.to_str()?));
            let found = on_disk(path).or_else(named);
            found
                .unwrap_or_else(|| Box::new([given(path.clone())].into_iter()))
                .try_for_each(add)?;
        }
    }
    Ok(leads)
}

fn given(path: PathBuf) -> Lead {
    Lead::File { path, below: None }
}

fn on_disk(path: &Path) -> Option<Box<dyn Iterator<Item = Lead>>> {
    Some(if path.is_dir() {
        Box::new(folder(path.to_owned()))
    } else if path.exists() {
        Box::new([given(path.to_owned())].into_iter())
    } else if let Some(pair) = listings(path) {
        Box::new(pair.into_iter().map(given))
    } else {
        Box::new([member(path)?].into_iter())
    })
}

fn folder(root: PathBuf) -> impl Iterator<Item = Lead> {
    let below = Some(name_of(&root.join("")).len());
    let walk = WalkDir::new(&root).follow_links(true).sort_by_file_name();
    walk.into_iter().filter_map(move |entry| match entry {
        Ok(entry) if entry.file_type().is_dir() => None,
        Ok(entry) => Some(Lead::File {
            path: entry.into_path(),
            below,
        }),
        Err(error) => {
            let name = name_of(error.path().unwrap_or(&root));
            Some(Lead::Problem(match error.loop_ancestor() {
                Some(_) => Error::Loop { name },
                None => {
                    let cause = error
                        .into_io_error()
                        .unwrap_or_else(|| io::ErrorKind::Other.into());
                    malcast_source::Error::io(&name, cause).into()
                }
            }))
        }
    })
}

/// The files under a mounted path, in the order that a folder on disk would give.
fn served(root: &Path, server: &dyn Mount) -> Vec<Lead> {
    let name = root.to_string_lossy();
    let mut files = match server.files(&name) {
        Ok(files) => files,
        Err(cause) => {
            return vec![Lead::Problem(
                malcast_source::Error::io(&name, cause).into(),
            )];
        }
    };
    files.sort_by(|one, other| one.split('/').cmp(other.split('/')));
    let lead = |file: String| Lead::File {
        below: (file != name).then_some(name.len() + 1),
        path: file.into(),
    };
    files.into_iter().map(lead).collect()
}

/// The two files behind the name of a pair of listings.
fn listings(path: &Path) -> Option<[PathBuf; 2]> {
    let pair = ["bytes", "asm"].map(|extension| path.with_added_extension(extension));
    pair.iter().all(|path| path.is_file()).then_some(pair)
}

fn member(path: &Path) -> Option<Lead> {
    // A member's name is no path of the system's, so text is taken as a name already.
    let name = path.to_str().map_or_else(|| name_of(path), str::to_owned);
    let mut archives = name
        .match_indices('!')
        .map(|(end, _)| path_of(&name[..end]));
    let archive = archives.find(|path| path.is_file())?;
    Some(Lead::Member { archive, name })
}
