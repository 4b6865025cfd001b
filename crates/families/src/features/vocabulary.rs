//! Names with numbers.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::View;
use crate::reading::Reading;

/// Tokens, strings or other names, each numbered by its index.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub(crate) struct Vocabulary {
    names: Vec<String>,
    numbers: HashMap<String, u32>,
}

impl Vocabulary {
    /// At most `limit` names, those that the most samples have first.
    pub(crate) fn by_frequency(samples_with: BTreeMap<String, u32>, limit: usize) -> Self {
        let mut counted: Vec<_> = samples_with.into_iter().collect();
        counted.sort_by_key(|&(_, samples)| std::cmp::Reverse(samples));
        counted
            .into_iter()
            .take(limit)
            .map(|(name, _)| name)
            .collect::<Vec<_>>()
            .into()
    }

    pub(crate) fn len(&self) -> usize {
        self.names.len()
    }

    pub(crate) fn names(&self) -> &[String] {
        &self.names
    }

    pub(crate) fn number(&self, name: &str) -> Option<u32> {
        self.numbers.get(name).copied()
    }

    /// A view's tokens by number, without those that are not listed.
    pub(crate) fn translate(&self, reading: &Reading, view: View) -> Vec<u32> {
        reading
            .tokens(view)
            .map(|tokens| tokens.translate(|name| self.number(name)))
            .unwrap_or_default()
    }

    /// The names of some tokens.
    pub(crate) fn spell(&self, tokens: &[u32]) -> Vec<String> {
        let name = |&token: &u32| self.names.get(token as usize).cloned();
        tokens.iter().filter_map(name).collect()
    }
}

impl From<Vec<String>> for Vocabulary {
    fn from(names: Vec<String>) -> Self {
        Self {
            numbers: names.iter().cloned().zip(0..).collect(),
            names,
        }
    }
}

impl From<Vocabulary> for Vec<String> {
    fn from(vocabulary: Vocabulary) -> Self {
        vocabulary.names
    }
}
