//! What a model keeps of each sample that it learned from.

use jiff::Timestamp;
use malcast_names::family_key;
use malcast_samples::{Handle, Kind, Platform};

use crate::file::stored;
use crate::{Corpus, FamilyId};

/// A sample that a model learned from. A model of format 1 has only the name and the family.
#[derive(Debug, Clone, PartialEq)]
pub struct TrainingSample {
    /// Its path below the corpus, or its row id. Folders above that may name users and cases.
    pub name: String,
    /// A table's row has none.
    pub sha256: Option<[u8; 32]>,
    pub family: FamilyId,
    pub group: Option<String>,
    pub weight: Option<f32>,
    pub first_seen: Option<Timestamp>,
    pub kind: Option<Kind>,
    pub platform: Platform,
}

impl TrainingSample {
    /// A member of a corpus, whose family has this number and name in the model.
    pub(crate) fn new(corpus: &Corpus, member: usize, family: FamilyId, name: &str) -> Self {
        let (handle, member) = (corpus.handle(member), &corpus.members()[member]);
        // A file that was named itself keeps its folder, if that is its family's.
        let below_corpus = |handle: &Handle| {
            let (relative, from_family) = (handle.relative(), sample_name(handle.name(), name));
            match from_family.split_once(std::path::is_separator) {
                Some((folder, rest)) if rest == relative => format!("{folder}/{relative}"),
                _ => relative,
            }
        };
        Self {
            name: handle.map_or_else(|| row_name(&member.name, name).into(), below_corpus),
            sha256: member.sha256,
            family,
            group: member.group.clone(),
            weight: member.weight,
            first_seen: member.first_seen,
            kind: member.kind,
            platform: member.platform.clone(),
        }
    }

    pub(super) fn to_stored(&self) -> stored::Sample {
        stored::Sample {
            name: self.name.clone(),
            sha256: self.sha256,
            family: self.family.0,
            group: self.group.clone(),
            weight: self.weight,
            first_seen: self.first_seen.map(Timestamp::as_second),
            kind: self.kind.map(|kind| kind.name().to_owned()),
            platform: (
                self.platform.runtime.clone(),
                self.platform.processor.clone(),
                self.platform.has_runtime,
            ),
        }
    }

    pub(super) fn from_stored(sample: stored::Sample) -> Option<Self> {
        let (runtime, processor, has_runtime) = sample.platform;
        let first_seen = sample.first_seen.map(Timestamp::from_second);
        Some(Self {
            name: sample.name,
            sha256: sample.sha256,
            family: FamilyId(sample.family),
            group: sample.group,
            weight: sample
                .weight
                .filter(|weight| weight.is_normal() && *weight > 0.0),
            first_seen: first_seen.transpose().ok()?,
            kind: sample
                .kind
                .and_then(|name| serde_json::from_value(name.into()).ok()),
            platform: Platform {
                runtime,
                processor,
                has_runtime,
            },
        })
    }
}

/// The part of a path that is surely below its corpus, where the corpus is not known: from the
/// last folder that is named after the sample's family, or else the file's name.
pub(crate) fn sample_name<'a>(path: &'a str, family: &str) -> &'a str {
    let (family, mut end) = (family_key(family), None);
    let starts = path.rmatch_indices(['/', '\\', '!']).map(|(at, _)| at + 1);
    for start in starts.chain([0]) {
        if end.is_some_and(|end| family_key(&path[start..end]) == family) {
            return &path[start..];
        }
        end = start.checked_sub(1);
    }
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// A row's id, shortened in the same way if it is a path from the root or from a folder above.
pub(crate) fn row_name<'a>(id: &'a str, family: &str) -> &'a str {
    let first = id.split_once(['/', '\\']).map(|(first, _)| first);
    if first.is_some_and(|first| ["", "..", "~"].contains(&first) || first.ends_with(':')) {
        return sample_name(id, family);
    }
    id
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_folder_above_the_family_is_kept() {
        for (path, kept) in [
            ("/home/ann/Emotet/in/emotet/2024/a", "emotet/2024/a"),
            (r"C:\Users\ann\Emotet\a.zip!b", r"Emotet\a.zip!b"),
            ("/home/ann/all.zip!Emotet/a", "Emotet/a"),
            ("/home/ann/case-7/Emotet", "Emotet"),
            ("https://host/ann/a", "a"),
        ] {
            assert_eq!(sample_name(path, "Emotet"), kept);
            assert_eq!(row_name(path, "Emotet"), kept);
        }
        assert_eq!(sample_name("ann/case-7/a", "Emotet"), "a");
        assert_eq!(row_name("2024/17", "Emotet"), "2024/17");
    }
}
