//! The samples of a run that have the content of an earlier one.

use std::collections::HashMap;

use malcast_families::Verdict;

/// So many of the latest hashes are remembered from one batch to the next, at least.
const REMEMBERED: usize = 50_000;

/// The first sample with each SHA-256. Older ones are forgotten, so that a run can go on for ever.
#[derive(Default)]
pub(super) struct Duplicates {
    recent: HashMap<String, String>,
    older: HashMap<String, String>,
}

impl Duplicates {
    /// Sets `duplicate_of` in a batch of verdicts.
    pub(super) fn mark(&mut self, verdicts: &mut [Verdict]) {
        if self.recent.len() >= REMEMBERED {
            self.older = std::mem::take(&mut self.recent);
        }
        for verdict in verdicts {
            let Some(hash) = &verdict.sha256 else {
                continue;
            };
            verdict.duplicate_of = self.recent.get(hash).or(self.older.get(hash)).cloned();
            let first = verdict.duplicate_of.as_ref().unwrap_or(&verdict.sample);
            self.recent.insert(hash.clone(), first.clone());
        }
    }
}
