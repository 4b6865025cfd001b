//! Why a verdict needs a person.

use malcast_families::{Reason, Verdict};

/// A name with a lower probability deserves a second look.
const LIKELY: f32 = 0.8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Concern {
    Unknown(Reason),
    LowProbability,
    NamedButPacked,
}

impl Concern {
    /// In the order in which the page lists them.
    pub(super) const ALL: [Self; 7] = [
        Self::Unknown(Reason::Conflict),
        Self::Unknown(Reason::UnlikeEveryFamily),
        Self::Unknown(Reason::Unsure),
        Self::Unknown(Reason::Packed),
        Self::Unknown(Reason::Empty),
        Self::LowProbability,
        Self::NamedButPacked,
    ];

    pub(super) fn of(verdict: &Verdict) -> Option<Self> {
        match verdict.reason {
            Some(reason) => Some(Self::Unknown(reason)),
            None if verdict.probability < LIKELY => Some(Self::LowProbability),
            None => (verdict.packed == Some(true)).then_some(Self::NamedButPacked),
        }
    }

    pub(super) fn rank(self) -> usize {
        Self::ALL.iter().take_while(|&&other| other != self).count()
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Unknown(reason) => reason.name(),
            Self::LowProbability => "low probability",
            Self::NamedButPacked => "named, but packed",
        }
    }

    pub(super) fn meaning(self) -> &'static str {
        match self {
            Self::Unknown(Reason::Conflict) => {
                "It holds the exclusive content of two families, or of a family while it looks benign."
            }
            Self::Unknown(Reason::UnlikeEveryFamily) => {
                "It is unlike every family that the model knows, and may be of a new one."
            }
            Self::Unknown(Reason::Unsure) => "It is like several families, or too weakly like one.",
            Self::Unknown(Reason::Packed) => {
                "It is packed, and may share only the packer's code with its guess."
            }
            Self::Unknown(Reason::Empty) => "There is nothing in it to classify.",
            Self::LowProbability => {
                "It is named with a probability below 80%, so check its evidence."
            }
            Self::NamedButPacked => "It is named, but its evidence may be the packer's code.",
        }
    }
}
