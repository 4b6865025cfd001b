//! Finding a sample's rows among labels.

use std::path::Path;

use foldhash::HashMap;
use malcast_samples::{Handle, Wanted};

use crate::tables::{Label, is_hash};

/// Labels, to be looked up by a sample's path, file name, stem or hashes.
#[derive(Debug, Default)]
pub struct LabelIndex {
    pub(super) labels: Vec<Label>,
    /// The rows of each key in lower case, with the key as written.
    rows: HashMap<String, Vec<(String, usize)>>,
    hashes: Wanted,
}

impl LabelIndex {
    /// Indexes every key of every label.
    pub fn new(labels: Vec<Label>) -> Self {
        let mut index = Self::default();
        for (row, label) in labels.iter().enumerate() {
            for key in &label.keys {
                let key = key.replace('\\', "/");
                let key = key.trim_start_matches("./");
                index.hashes |= hash_kind(key);
                index
                    .rows
                    .entry(key.to_lowercase())
                    .or_default()
                    .push((key.to_owned(), row));
            }
        }
        Self { labels, ..index }
    }

    /// Whether a file has a row. It is read if only a hash can tell.
    pub fn knows(&self, handle: &Handle) -> bool {
        let hashes = || {
            let sample = handle.load(self.hashes).unwrap_or_default();
            [
                sample.sha256.map(hex::encode),
                sample.sha1.map(hex::encode),
                sample.md5.map(hex::encode),
            ]
        };
        self.names(handle)
            || (!self.hashes.is_empty()
                && hashes()
                    .iter()
                    .flatten()
                    .any(|hash| self.rows.contains_key(hash)))
    }

    /// Whether a file has a row under one of its names, or might have one under a hash.
    pub fn may_know(&self, handle: &Handle) -> bool {
        !self.hashes.is_empty() || self.names(handle)
    }

    /// The kinds of hash that the keys look like.
    pub(super) fn hashes(&self) -> Wanted {
        self.hashes
    }

    /// The rows of a file's most exact name that has any.
    pub(super) fn rows_of_file(&self, handle: &Handle) -> Vec<usize> {
        self.rows_of_names(&names_of(handle))
    }

    pub(super) fn rows_of_hashes(&self, hashes: &[String]) -> Vec<usize> {
        let keys = hashes.iter().filter_map(|hash| self.rows.get(hash));
        keys.flatten().map(|&(_, row)| row).collect()
    }

    /// The rows of a hash within a file's name, as in `VirusShare_<md5>`.
    pub(super) fn rows_of_hash_in_name(&self, handle: &Handle) -> Vec<usize> {
        let words = handle
            .file_names()
            .flat_map(|name| name.split(|c: char| !c.is_alphanumeric()));
        self.rows_of_names(&Vec::from_iter(
            words.filter(|word| is_hash(word)).map(str::to_owned),
        ))
    }

    /// The family of the first row with this id.
    pub fn family_of(&self, id: &String) -> Option<String> {
        let rows = self.rows_of_names(std::slice::from_ref(id));
        self.labels[*rows.first()?].family.clone()
    }

    /// The rows of the first name that has any; letter case counts only where it tells rows apart.
    pub(super) fn rows_of_names(&self, names: &[String]) -> Vec<usize> {
        let Some((name, keys)) = names
            .iter()
            .find_map(|name| Some((name, self.rows.get(&name.to_lowercase())?)))
        else {
            return Vec::new();
        };
        let any_exact = keys.iter().any(|(key, _)| key == name);
        keys.iter()
            .filter(|(key, _)| key == name || !any_exact)
            .map(|&(_, row)| row)
            .collect()
    }

    fn names(&self, handle: &Handle) -> bool {
        !self.rows_of_file(handle).is_empty()
    }
}

/// What a table may call a sample, the most exact first: its path, ever shorter, and its stems.
fn names_of(handle: &Handle) -> Vec<String> {
    let absolute = std::path::absolute(handle.name()).map_or_else(
        |_| handle.name().into(),
        |path| path.to_string_lossy().into_owned(),
    );
    let [given, absolute] =
        [handle.name(), &absolute].map(|path| path.replace(std::path::MAIN_SEPARATOR, "/"));
    let tails = absolute
        .match_indices(['/', '!'])
        .map(|(at, _)| absolute[at + 1..].to_owned());
    let mut names: Vec<String> = [absolute.clone(), given].into_iter().chain(tails).collect();
    for file in handle.file_names() {
        let stem = |name: &&str| {
            Path::new(*name)
                .extension()
                .and_then(|_| name.rsplit_once('.'))
                .map(|(stem, _)| stem.len())
        };
        names.extend(
            std::iter::successors(Some(file), |name| stem(name).map(|length| &name[..length]))
                .take(3)
                .map(str::to_owned),
        );
    }
    names
}

fn hash_kind(key: &str) -> Wanted {
    match key.len() {
        _ if !is_hash(key) => Wanted::empty(),
        32 => Wanted::MD5,
        40 => Wanted::SHA1,
        _ => Wanted::SHA256,
    }
}
