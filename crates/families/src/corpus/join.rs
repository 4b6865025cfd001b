//! Finding a sample's rows among labels.

use std::path::Path;

use foldhash::HashMap;
use malcast_names::family_key;
use malcast_samples::{Handle, Wanted};

use crate::tables::{Label, is_hash};
use crate::{Error, TrainingSample};

/// Labels, to be looked up by a sample's path, file name, stem or hashes.
#[derive(Debug, Default)]
pub struct LabelIndex {
    pub(super) labels: Vec<Label>,
    /// The rows of each key in lower case, with the key as written.
    rows: HashMap<String, Vec<(String, usize)>>,
    hashes: Wanted,
    /// For each row, whether it is that of a model's training sample.
    pub(super) is_claimed: Vec<bool>,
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
        Self {
            is_claimed: vec![false; labels.len()],
            labels,
            ..index
        }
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

    /// Whether a table's row of this id has a label.
    pub fn has_id(&self, id: &str) -> bool {
        !self.rows_of_names(&[id.to_owned()]).is_empty()
    }

    /// Whether a file has a row under one of its names, or might have one under a hash.
    pub fn may_know(&self, handle: &Handle) -> bool {
        !self.hashes.is_empty() || self.names(handle)
    }

    /// The family that the labels give each of a model's samples, by its SHA-256 and perhaps
    /// `by_name`. It fails if that is in doubt.
    pub(crate) fn claim<'a>(
        &mut self,
        samples: impl Iterator<Item = &'a TrainingSample>,
        by_name: bool,
    ) -> Result<Vec<Option<String>>, Error> {
        let (mut families, mut named) = (Vec::new(), HashMap::default());
        for sample in samples {
            let mut rows = self.rows_of_hashes(sample.sha256.map(hex::encode).as_slice());
            if rows.is_empty() && by_name {
                let file = sample.name.rsplit(['/', '!']).next();
                let names = tails(&sample.name).chain(file.into_iter().flat_map(stems));
                rows = self.rows_of_names(&Vec::from_iter(names));
                // A row with a SHA-256 is about another file of that name.
                let is_sha256 = |key: &String| hash_kind(key) == Wanted::SHA256;
                rows.retain(|&row| {
                    sample.sha256.is_none() || !self.labels[row].keys.iter().any(is_sha256)
                });
                for &row in &rows {
                    let other: &TrainingSample = named.entry(row).or_insert(sample);
                    if other.sha256 != sample.sha256 {
                        return Err(Error::Update(format!(
                            "one label matches both {} and {}; label them by path or SHA-256",
                            other.name, sample.name
                        )));
                    }
                }
            }
            rows.iter().for_each(|&row| self.is_claimed[row] = true);
            let mut given = rows
                .iter()
                .filter_map(|&row| self.labels[row].family.as_ref());
            let family = given.next();
            if given.any(|other| Some(family_key(other)) != family.map(|it| family_key(it))) {
                let cause = format!("the labels give {} two families", sample.name);
                return Err(Error::Update(cause));
            }
            families.push(family.cloned());
        }
        Ok(families)
    }

    /// How many labels there are.
    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    /// The first key of each row that is no training sample's.
    pub fn unclaimed(&self) -> impl Iterator<Item = &String> {
        let rows = self.labels.iter().zip(&self.is_claimed);
        rows.filter(|it| !it.1).filter_map(|it| it.0.keys.first())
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
    let mut names = Vec::from_iter(tails(&absolute));
    names.insert(1, given);
    names.extend(handle.file_names().flat_map(stems));
    names
}

/// A path, and the same from each of its folders on.
fn tails(path: &str) -> impl Iterator<Item = String> {
    let starts = path.match_indices(['/', '!']).map(|(at, _)| at + 1);
    [0].into_iter()
        .chain(starts)
        .map(|at| path[at..].to_owned())
}

/// A file's name, and the same without one and two extensions.
fn stems(file: &str) -> impl Iterator<Item = String> {
    let stems = std::iter::successors(Some(file), |name| {
        Path::new(name).extension()?;
        Some(name.rsplit_once('.')?.0)
    });
    stems.take(3).map(str::to_owned)
}

fn hash_kind(key: &str) -> Wanted {
    match key.len() {
        _ if !is_hash(key) => Wanted::empty(),
        32 => Wanted::MD5,
        40 => Wanted::SHA1,
        _ => Wanted::SHA256,
    }
}
