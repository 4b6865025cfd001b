//! What the rule of naming asks of the training samples, counted once.

use std::collections::{BTreeMap, BTreeSet};

use malcast_samples::Platform;

use crate::{FamilyId, Vectorizer};

#[derive(Debug, Clone)]
pub(super) struct Census {
    /// By family.
    pub(super) sizes: Vec<usize>,
    runtimes: BTreeMap<String, Runtime>,
}

/// The families that have files of one runtime, in all and for each processor.
#[derive(Debug, Clone, Default)]
struct Runtime {
    families: BTreeSet<FamilyId>,
    processors: BTreeMap<String, BTreeSet<FamilyId>>,
}

impl Census {
    pub(super) fn of(vectorizer: &Vectorizer) -> Self {
        let mut runtimes = BTreeMap::<_, Runtime>::new();
        for sample in &vectorizer.samples {
            let Platform {
                runtime, processor, ..
            } = sample.platform.clone();
            let runtime = runtimes.entry(runtime).or_default();
            runtime.families.insert(sample.family);
            runtime
                .processors
                .entry(processor)
                .or_default()
                .insert(sample.family);
        }
        Self {
            sizes: vectorizer.family_sizes(),
            runtimes,
        }
    }

    /// How many other families have files of a platform, or none if this family has no such file.
    /// The processor counts only if the family has files for it.
    pub(super) fn rivals(&self, family: FamilyId, platform: &Platform) -> Option<usize> {
        let runtime = self.runtimes.get(&platform.runtime)?;
        let mut narrowest = runtime
            .processors
            .get(&platform.processor)
            .into_iter()
            .chain([&runtime.families]);
        narrowest
            .find(|families| families.contains(&family))
            .map(|families| families.len() - 1)
    }
}
