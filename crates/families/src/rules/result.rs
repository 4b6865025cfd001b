//! Rules, and what was measured of them.

use serde::{Serialize, Serializer};

/// A rule, or the reason for none, for each family.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Rules {
    /// By name.
    pub families: Vec<FamilyRule>,
    /// How many different known-good files the strings were checked against.
    pub benign_samples: usize,
}

/// One family. It has either a rule or a reason.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct FamilyRule {
    pub family: String,
    /// Its samples that have bytes; identical files count once.
    pub samples: usize,
    /// How many of those were unpacked. The rule may match only their content, and not their files.
    pub unpacked: usize,
    pub rule: Option<Rule>,
    pub reason: Option<NoRule>,
}

/// Matches a file that holds at least `threshold` of `strings`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Rule {
    /// Its YARA identifier.
    pub name: String,
    /// In YARA's syntax.
    pub strings: Vec<String>,
    pub threshold: usize,
    /// What it matches among all samples given.
    pub measured: Hits,
    /// What rules made in the same way matched among samples that they were not made from.
    pub set_aside: Hits,
}

/// How many samples were matched, of the family and of all others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Hits {
    pub matched: usize,
    pub samples: usize,
    pub false_hits: usize,
    pub other_samples: usize,
}

impl Hits {
    /// The share of the family's samples that were matched.
    pub fn coverage(&self) -> f64 {
        self.matched as f64 / self.samples.max(1) as f64
    }
}

/// Why a family has no rule. It is serialised as its message.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NoRule {
    #[error("none of its samples has bytes; a rule needs files or .bytes listings")]
    NoBytes,
    #[error("it has only one sample or group, so no rule can be tested; add another")]
    TooFewSamples,
    #[error("its samples share too few strings; if they are packed, try unpacked ones")]
    NothingShared,
    #[error("the strings that its samples share are also in other files, above all in {sample}")]
    NothingOwn { sample: String },
    #[error("trial rules matched only {} of its {} samples when those were set aside", .0.matched, .0.samples)]
    LowCoverage(Hits),
    #[error("trial rules matched {} of {} other samples when those were set aside", .0.false_hits, .0.other_samples)]
    FalseHits(Hits),
}

impl Serialize for NoRule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
