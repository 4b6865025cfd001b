//! Families named by folders.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use malcast_names::{BENIGN, family_key, family_name};
use malcast_samples::Handle;
use malcast_source::{is_clutter_name, name_of};

use crate::tables::is_hash;

/// The parts of a data set. A number or a word such as `set` may follow.
const SPLITS: &str = "train training test testing val valid validation eval holdout fold split";
/// Names that say nothing of the family of what is in them.
const CONTAINERS: &str = "malware malicious sample data dataset corpus families batch part";
const ENDINGS: [&str; 7] = ["", "s", "set", "data", "samples", "files", "families"];

/// Each sample's family: the top folder that it lies in below its input. Files that are listed one
/// by one are of the folder that holds them.
///
/// Folders round the families are passed over, and are the second result: `train` and `test`,
/// dates, `malware`, and any that holds every family.
pub fn family_folders(
    inputs: &[impl AsRef<Path>],
    handles: &[Handle],
) -> (Vec<Option<String>>, BTreeSet<String>) {
    let folders = |handle: &Handle| {
        let (relative, input) = (handle.relative(), inputs[handle.input()].as_ref());
        if inputs.len() > 1 && !relative.contains('/') && !input.is_dir() {
            let above = input.parent().into_iter().flat_map(Path::iter).rev();
            let mut names = above.map(|name| name_of(Path::new(name)));
            return Vec::from_iter(names.find(|name| !is_one_of(name, SPLITS)));
        }
        let names = relative
            .rsplit_once('/')
            .into_iter()
            .flat_map(|(path, _)| path.split('/'));
        // In `loose.zip!inner/file`, the first name is not a folder's.
        let names = names.take_while(|name| !name.contains('!') || input.join(name).is_dir());
        names
            .take_while(|name| !is_clutter_name(name))
            .map(str::to_owned)
            .collect()
    };
    let all: Vec<Vec<String>> = handles.iter().map(folders).collect();
    let mut paths: Vec<&[String]> = all.iter().map(Vec::as_slice).collect();
    let mut passed = BTreeSet::new();
    while let wrappers = wrappers(&paths)
        && !wrappers.is_empty()
    {
        for path in &mut paths {
            *path = &path[usize::from(path.first().is_some_and(|top| wrappers.contains(top)))..];
        }
        passed.extend(wrappers);
    }
    (
        paths.iter().map(|path| path.first().cloned()).collect(),
        passed,
    )
}

/// The top folders of these paths that are no families.
fn wrappers(paths: &[&[String]]) -> BTreeSet<String> {
    // For each, how many more of its samples lie in a folder that could be a family than do not.
    let mut tops = BTreeMap::<&String, isize>::new();
    for (top, below) in paths.iter().filter_map(|path| path.split_first()) {
        let may_be_family =
            |name: &String| !is_one_of(name, SPLITS) && !is_date(name) && !is_hash(name);
        *tops.entry(top).or_default() += if below.iter().any(may_be_family) {
            1
        } else {
            -1
        };
    }
    tops.retain(|top, _| family_name(top).is_some_and(|family| family != BENIGN));
    let is_alone = BTreeSet::from_iter(tops.keys().map(|top| family_key(top))).len() == 1;
    tops.retain(|top, nested| {
        let holds_families =
            *nested > 0 && (is_alone || is_date(top) || is_one_of(top, CONTAINERS));
        holds_families || is_one_of(top, SPLITS) || is_hash(top)
    });
    tops.into_keys().cloned().collect()
}

fn is_one_of(name: &str, words: &str) -> bool {
    let key = family_key(name);
    let key = key.trim_end_matches(|c: char| c.is_ascii_digit());
    let mut endings = words.split(' ').filter_map(|word| key.strip_prefix(word));
    endings.any(|ending| ENDINGS.contains(&ending))
}

/// A year, and perhaps more of a date: `2024`, `2024-03`, `20240131`.
fn is_date(name: &str) -> bool {
    let year = name.get(..4).and_then(|year| year.parse().ok());
    year.is_some_and(|year| (1990..2100).contains(&year)) && !name.contains(char::is_alphabetic)
}
