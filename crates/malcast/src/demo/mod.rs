//! Generated, inert data to try malcast on.

mod feed;
mod samples;

use std::fs;
use std::path::Path;

use rand::SeedableRng;
use rand_pcg::Pcg64;

use crate::{Error, Result};

const NOTICE_FILE: &str = "GENERATED.txt";
const NOTICE: &str = "\
`malcast demo` generated everything in this folder. The families, hashes and counts are made up,
and the samples are random bytes and words: none of them is a program.

samples/     labelled samples, a folder for each family
labels.csv   the same labels as a table, with dates
benign/      known-good files
queue/       new samples, among them a family that samples/ lacks
feed.csv     dated sightings, laid out as a MalwareBazaar export is
counts.csv   the same sightings, counted by week
";

/// Writes the demo's samples, labels, feed and counts, always the same, into a folder that is
/// new, empty, or an earlier demo's.
pub fn generate(folder: &Path) -> Result<()> {
    let is_used = fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some());
    if is_used && !folder.join(NOTICE_FILE).exists() {
        return Err(Error::Usage(format!(
            "{} holds other files, which the demo might overwrite; name a new folder with -o",
            folder.display()
        )));
    }
    let mut random = Pcg64::seed_from_u64(0);
    let notice = (NOTICE_FILE.to_owned(), NOTICE.into());
    let files = [
        vec![notice],
        samples::files(&mut random),
        feed::files(&mut random),
    ];
    let files = files.concat();
    let is_changed = |(name, content): &&File| {
        fs::read(folder.join(name)).is_ok_and(|found| !found.is_empty() && found != *content)
    };
    if let Some((name, _)) = files.iter().find(is_changed) {
        return Err(Error::Usage(format!(
            "{}: this is not the file that the demo writes; name a new folder with -o",
            folder.join(name).display()
        )));
    }
    for (name, content) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder)).map_err(Error::file(&path))?;
        if let Err(cause) = fs::write(&path, content) {
            // These are written in place, since hundreds of files are slow to sync.
            fs::remove_file(&path).ok();
            return Err(Error::file(&path)(cause));
        }
    }
    Ok(())
}

/// A path below the demo's folder, and its content.
type File = (String, Vec<u8>);
