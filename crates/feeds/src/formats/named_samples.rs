//! Verdicts as they are shared in MISP and STIX, and how they are known when they come back.
//!
//! Only hashes and families are shared: a file's name or content may tell of its victim.

use std::path::Path;

use jiff::civil::Date;
use malcast_source::{name_of, path_of, spell_out};
use sha2::{Digest, Sha256};
use uuid::{Builder, Uuid};

use super::misp::galaxy_family;
use crate::{Hashes, Naming};

const FAMILY_TAG: &str = "malcast:family=\"";

/// The samples that one model gave a family, each once.
#[derive(Debug, Clone, PartialEq)]
pub struct NamedSamples {
    /// The model's identity.
    pub model: String,
    /// The day of the verdicts.
    pub classified: Date,
    /// The day on which the samples were seen.
    pub seen: Date,
    pub samples: Vec<NamedSample>,
}

/// A sample that is neither unknown nor benign.
#[derive(Debug, Clone, PartialEq)]
pub struct NamedSample {
    pub hashes: Hashes,
    pub family: String,
    pub probability: f32,
}

impl NamedSamples {
    /// Says whose word a sample's family is.
    pub(super) fn description(&self, sample: &NamedSample) -> String {
        format!(
            "Classified by malcast's model {}, with a probability of {:.3} among its families.",
            self.model, sample.probability
        )
    }
}

impl NamedSample {
    /// Its known hashes in hex, each with its item of `algorithms`: SHA-256, SHA-1 and MD5.
    pub(super) fn hashes_by<T>(&self, algorithms: [T; 3]) -> impl Iterator<Item = (T, String)> {
        let slots = algorithms.into_iter().zip(self.hashes.slots());
        let known = slots.filter_map(|(algorithm, hash)| hash.and(Some(algorithm)));
        known.zip(self.hashes.to_hex())
    }

    /// The machine tag of its family. A character that could end the tag's value is spelled out,
    /// and so is any that is neither a letter, a digit nor printable ASCII.
    pub(super) fn tag(&self) -> String {
        let is_plain = |letter: char| matches!(letter, ' '..='~') || letter.is_alphanumeric();
        let value = spell_out(&name_of(Path::new(&self.family)), |_, letter| {
            matches!(letter, '"' | '\\') || !is_plain(letter)
        });
        format!("{FAMILY_TAG}{value}\"")
    }
}

/// The family in a [`NamedSample::tag`], unless an analyst has put a galaxy beside it.
pub(super) fn verdict_naming(tags: &[String]) -> Option<Naming> {
    let mut values = tags.iter().filter_map(|tag| tag.strip_prefix(FAMILY_TAG));
    let family = path_of(values.next()?.strip_suffix('"')?);
    galaxy_family(tags)
        .is_none()
        .then(|| Naming::Family(family.to_string_lossy().into_owned()))
}

/// The same content has the same UUID, so a platform that gets it twice keeps it once. It has the
/// form of version 4, which both standards recommend.
pub(super) fn uuid_of(content: &str) -> Uuid {
    let digest = Sha256::digest(content);
    Builder::from_random_bytes(std::array::from_fn(|index| digest[index])).into_uuid()
}
