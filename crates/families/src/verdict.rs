//! What a model says of one sample.

use malcast_samples::{Kind, Part, Role};
use serde::{Deserialize, Serialize};

use crate::{Evidence, View};

/// What a model says of one sample.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// Its path or row id.
    pub sample: String,
    /// In lower-case hex; a table's row has none.
    pub sha256: Option<String>,
    /// These two are computed only on request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub md5: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sha1: Option<String>,
    /// The guess, or [`UNKNOWN`](crate::UNKNOWN). Known-good files are the family [`BENIGN`](crate::BENIGN).
    pub family: String,
    /// The likeliest family, even where it is refused.
    pub guess: String,
    /// That of the guess, given that the sample is of a known family.
    pub probability: f32,
    /// Finite, and higher for a sample that is less like the training samples.
    pub novelty: f32,
    /// The novelty above which it is not near its guess, if the model refuses at all.
    pub threshold: Option<f32>,
    /// The log-odds of the best family against all others, with exclusive content counted in.
    #[serde(default)]
    pub margin: Option<f32>,
    /// The margin that a name needs, unless the verdict goes by novelty alone.
    #[serde(default)]
    pub least_margin: Option<f32>,
    /// Why it is unknown.
    pub reason: Option<Reason>,
    /// A table's row has none.
    pub kind: Option<Kind>,
    /// Whether its code looks compressed or encrypted, or a payload could not be opened.
    pub packed: Option<bool>,
    /// What was seen through, such as `upx`, the outermost first.
    #[serde(default)]
    pub layers: Vec<String>,
    /// What it was taken apart into. A file that is one plain part has none.
    #[serde(default)]
    pub parts: Vec<PartVerdict>,
    /// The views that the verdict rests on.
    pub views: Vec<View>,
    pub runner_up: Option<RunnerUp>,
    pub nearest: Option<NearestSample>,
    /// What supports the guess, the clearest first.
    #[serde(default)]
    pub evidence: Vec<Evidence>,
    /// On request, the probability of each of the model's families.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub probabilities: Vec<f32>,
    /// The first sample of the same run that has the same SHA-256, if that is an earlier one.
    #[serde(default)]
    pub duplicate_of: Option<String>,
    /// The [identity](crate::Model::identity) of the model, once the verdicts of a run are complete.
    #[serde(default)]
    pub model: String,
}

/// One part of a file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PartVerdict {
    #[serde(flatten)]
    pub part: Part,
    /// Its own verdict, where several parts were classified.
    pub family: Option<String>,
}

/// For people: `embedded@0x5400 (pe, 12288 bytes): Emotet`.
impl std::fmt::Display for PartVerdict {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Part {
            name,
            role,
            kind,
            size,
            problem,
            ..
        } = &self.part;
        let name = if name.is_empty() {
            "the file itself"
        } else {
            name
        };
        let what = if *role == Role::Content {
            kind.name()
        } else {
            role.name()
        };
        write!(formatter, "{name} ({what}, {size} bytes)")?;
        let mut notes = self.family.iter().chain(problem);
        notes.try_for_each(|note| write!(formatter, ": {note}"))
    }
}

/// Why a sample is unknown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// There is nothing in it to classify.
    Empty,
    /// It is near no family, and shares too little with any.
    UnlikeEveryFamily,
    /// It is like several families, or too weakly like one.
    Unsure,
    /// It holds the exclusive content of two families, or of a family while it looks benign.
    Conflict,
    /// It is packed, and what it shares with its guess may be no more than the stub.
    Packed,
}

impl Reason {
    /// The name that it is serialised under.
    pub fn name(self) -> &'static str {
        match self {
            Self::Empty => "empty",
            Self::UnlikeEveryFamily => "unlike-every-family",
            Self::Unsure => "unsure",
            Self::Conflict => "conflict",
            Self::Packed => "packed",
        }
    }
}

/// The second likeliest family.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunnerUp {
    pub family: String,
    pub probability: f32,
}

/// The training sample that is most alike.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NearestSample {
    /// Its path below the training corpus, or its row id.
    pub sample: String,
    pub family: String,
    /// From 0, nothing in common, to 1, the same.
    pub similarity: f32,
}
