//! Rules, and what was measured of them.

use serde::{Serialize, Serializer};

use super::Guard;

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

/// Matches a file that passes its guard and holds enough strings of one of its variants.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Rule {
    /// Its YARA identifier.
    pub name: String,
    /// In YARA's syntax, one variant after another.
    pub strings: Vec<String>,
    /// The lowest of its variants' thresholds.
    pub threshold: usize,
    /// There is one, unless the family is untested and its samples differ widely.
    pub variants: Vec<Variant>,
    pub guard: Guard,
    /// What it matches among all samples given.
    pub measured: Hits,
    /// What rules made in the same way matched among samples that they were not made from.
    /// It has none of the family's samples if those are one sample or one group.
    pub set_aside: Hits,
    /// The SHA-256 of some samples that it matches.
    pub hashes: Vec<String>,
    /// How many of the other samples are of a kind that the family has, such as ELF for Arm.
    pub same_kind_samples: usize,
    /// The family's kinds that too few other samples have to test the rule.
    pub untested_kinds: Vec<String>,
    /// How many of the family's samples it matches only after they are unpacked.
    pub only_unpacked: usize,
}

impl Rule {
    /// What to know before deploying it, in whole sentences.
    pub fn cautions(&self) -> Vec<String> {
        let mut cautions = Vec::new();
        if !self.untested_kinds.is_empty() {
            cautions.push(format!(
                "{} ({}) tested this rule, so it may match programs that share a library with the family.",
                match self.same_kind_samples {
                    0 => "No other file of its kind",
                    _ => "Too few other files of its kind",
                },
                self.untested_kinds.join(", ")
            ));
        }
        if self.only_unpacked > 0 {
            cautions.push(format!(
                "This rule matches only the unpacked content of {} of its {} samples, and not their files.",
                self.only_unpacked, self.measured.samples
            ));
        }
        cautions
    }
}

/// So many of a rule's strings, of which a file has to hold `threshold`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Variant {
    pub strings: usize,
    pub threshold: usize,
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
    #[error(
        "its samples are packed, so a rule might match the packer; add unpacked samples or dumps, or other programs under the same packer as benign files"
    )]
    Packed,
    #[error("its samples share too few strings; if they are packed, try unpacked ones")]
    NothingShared,
    #[error("the strings that its samples share are also in other files, especially in {sample}")]
    NothingOwn { sample: String },
    #[error("trial rules matched only {} of its {} samples when those were held out", .0.matched, .0.samples)]
    LowCoverage(Hits),
    #[error("trial rules matched {} of {} other samples when those were held out", .0.false_hits, .0.other_samples)]
    FalseHits(Hits),
}

impl Serialize for NoRule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
