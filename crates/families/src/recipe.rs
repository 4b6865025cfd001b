//! Which features to describe samples by.

use std::fmt;
use std::str::FromStr;

use malcast_samples::{Handle, Wanted};
use serde::{Deserialize, Serialize};

use crate::View;

/// A kind of feature.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Feature {
    /// Which byte grams a sample holds.
    Bytes,
    /// The share of each byte, and where entropy is high.
    ByteCounts,
    /// Which strings it holds.
    Strings,
    /// Which functions and libraries it imports.
    Imports,
    /// Its sizes, sections and header fields.
    Structure,
    /// Which opcode grams it holds.
    Opcodes,
    /// Which call grams it holds.
    Calls,
    /// How often it has each common token and pair of tokens.
    TokenCounts,
    /// How well each family's Markov chain explains its tokens.
    Markov,
    /// Which tokens it has in order, with others between them.
    Patterns,
    /// How like the nearest training samples it is as a whole.
    Sketches,
    /// How well each family's Markov chain explains its bytes.
    ByteMarkov,
    /// Which byte grams it has in order, with anything between them.
    BytePatterns,
}

/// Each feature with its names; the first is the one shown.
const NAMES: [(Feature, &[&str]); 13] = [
    (Feature::Bytes, &["bytes", "byte-grams"]),
    (Feature::ByteCounts, &["byte-counts"]),
    (Feature::Strings, &["strings"]),
    (Feature::Imports, &["imports", "api", "apis", "api-names"]),
    (Feature::Structure, &["structure"]),
    (Feature::Opcodes, &["opcodes", "opcode-grams"]),
    (Feature::Calls, &["calls", "call-grams"]),
    (Feature::TokenCounts, &["token-counts"]),
    (Feature::Markov, &["markov"]),
    (Feature::Patterns, &["patterns"]),
    (Feature::Sketches, &["sketches"]),
    (Feature::ByteMarkov, &["byte-markov"]),
    (Feature::BytePatterns, &["byte-patterns"]),
];

impl Feature {
    /// Every kind of feature.
    pub fn all() -> Vec<Self> {
        NAMES.map(|(feature, _)| feature).into()
    }

    /// Those that are used unless some are named. The others each take further passes over all bytes.
    pub fn defaults() -> Vec<Self> {
        let mut features = Self::all();
        features.retain(|it| !matches!(it, Self::ByteMarkov | Self::BytePatterns));
        features
    }

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1[0]
    }

    /// Whether it is computed from this view.
    pub fn is_from(self, view: View) -> bool {
        view.extractor().features().contains(&self)
    }

    /// Their names, with commas between.
    pub fn list(features: &[Self]) -> String {
        features
            .iter()
            .map(|feature| feature.name())
            .collect::<Vec<_>>()
            .join(",")
    }
}

impl FromStr for Feature {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wanted = text.trim().to_lowercase().replace('_', "-");
        let found = NAMES
            .iter()
            .find(|(_, names)| names.contains(&wanted.as_str()));
        found.map(|&(feature, _)| feature).ok_or_else(|| {
            format!(
                "there are no features {text:?}; choose among {}",
                Self::list(&Self::all())
            )
        })
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl TryFrom<String> for Feature {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Feature> for String {
    fn from(feature: Feature) -> Self {
        feature.name().to_owned()
    }
}

/// How grams, strings, imports and patterns are chosen by information gain.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Selection {
    /// Those that mark each family against the rest, without overlapping n-grams.
    #[default]
    PerFamily,
    /// One list for all families, as in the published study.
    Overall,
}

/// Which features to use, and how to choose them. A table's columns are always used as they are.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Recipe {
    /// Those that the samples cannot give are passed over. If empty, the study's: byte grams, and
    /// token grams too where some samples have no bytes.
    pub features: Vec<Feature>,
    pub selection: Selection,
    /// The length of a gram, from 1 to 8.
    pub n: usize,
    /// How many to keep of each kind: 500 overall, or for each family a number that suits their count.
    pub k: Option<usize>,
    /// Whether samples are taken apart, or read as whole files.
    pub unwraps: bool,
}

impl Default for Recipe {
    /// The most accurate: the default features, chosen per family.
    fn default() -> Self {
        Self {
            features: Feature::defaults(),
            selection: Selection::PerFamily,
            n: 4,
            k: None,
            unwraps: true,
        }
    }
}

impl Recipe {
    /// The published study's: the 500 4-grams of the highest gain.
    pub fn paper() -> Self {
        Self {
            features: Vec::new(),
            selection: Selection::Overall,
            unwraps: false,
            ..Self::default()
        }
    }

    /// The same way of choosing, among other features.
    pub fn with_features(self, features: &[Feature]) -> Self {
        Self {
            features: features.to_vec(),
            ..self
        }
    }

    /// A sample, as a corpus for this recipe has to read it.
    pub fn reading(&self, handle: &Handle) -> Handle {
        if self.unwraps {
            handle.clone()
        } else {
            handle.without_unwrapping()
        }
    }

    /// The views that a corpus of these samples has to be read with.
    pub fn views<'a>(&self, handles: impl IntoIterator<Item = &'a Handle>) -> Vec<View> {
        let has_bytes = |handle: &Handle| handle.views().contains(Wanted::BYTES);
        let features = self.resolved(handles.into_iter().all(has_bytes));
        let is_used = |&view: &View| features.iter().any(|feature| feature.is_from(view));
        View::of_files().filter(is_used).collect()
    }

    /// The features, each once and in a fixed order.
    pub(crate) fn resolved(&self, all_have_bytes: bool) -> Vec<Feature> {
        match (self.features.is_empty(), all_have_bytes) {
            (true, true) => vec![Feature::Bytes],
            (true, false) => vec![Feature::Bytes, Feature::Opcodes, Feature::Calls],
            (false, _) => Feature::all()
                .into_iter()
                .filter(|feature| self.features.contains(feature))
                .collect(),
        }
    }
}
