//! A model of changed samples or names.

use std::sync::{Arc, OnceLock};

use malcast_progress::Progress;

use crate::collection::Record;
use crate::file::stored;
use crate::{Dataset, Error, FamilyId, Model, Recipe};

/// Learners are kept while they have seen so many samples for each that they have not: in all, and
/// in each family.
const LEARNED_IN_ALL: usize = 20;
const LEARNED_PER_FAMILY: isize = 2;

impl Model {
    pub(crate) fn kept(&self) -> Option<&stored::Collection> {
        self.kept.as_deref()
    }

    pub(crate) fn keeping(self, kept: stored::Collection) -> Self {
        Self {
            kept: Some(Arc::new(kept)),
            checksum: OnceLock::new(),
            ..self
        }
    }

    /// How more samples have to be read for it.
    pub fn recipe(&self) -> Recipe {
        let is_plain = self.vectorizer.reads_tables() && !self.abstains();
        Recipe {
            selection: self.vectorizer.selection,
            unwraps: self.vectorizer.unwraps,
            ..if is_plain {
                Recipe::paper()
            } else {
                Recipe::default()
            }
        }
    }

    /// The same model, with a new name for each family.
    pub(crate) fn renamed(&self, names: Vec<String>) -> Self {
        let mut model = self.clone();
        let vectorizer = Arc::make_mut(&mut model.vectorizer);
        for part in &mut vectorizer.parts {
            Arc::make_mut(&mut part.features).rename(self.families(), &names);
        }
        vectorizer.families = names;
        model
            .views
            .iter_mut()
            .for_each(|view| drop(view.contents.take()));
        (model.format_version, model.checksum) = (Self::FORMAT_VERSION, OnceLock::new());
        model
    }

    /// Whether its learners still hold for its samples and these further ones. Sketches and
    /// exclusive content then take those in alone.
    pub(crate) fn can_extend(&self, added: &[Record]) -> bool {
        let (samples, parts) = (&self.vectorizer.samples, &self.vectorizer.parts);
        let unlearned = self.kept().map_or(0, |it| it.unlearned);
        let (learned, later) = samples.split_at(samples.len().saturating_sub(unlearned));
        let mut room = vec![0; self.families().len()];
        learned.iter().for_each(|it| room[it.family.index()] += 1);
        let mut takes = |family: FamilyId| {
            room[family.index()] -= LEARNED_PER_FAMILY;
            room[family.index()] >= 0
        };
        let is_known = |record: &Record| {
            let family = FamilyId::new(self.families().binary_search(&record.family).ok()?);
            let mut having = parts.iter().filter(|it| record.view(it.view()).is_some());
            having
                .all(|it| it.class_of(family).is_some())
                .then_some(family)
        };
        let mut families =
            (later.iter().map(|it| Some(it.family))).chain(added.iter().map(is_known));
        self.abstains()
            && self.families().is_sorted()
            && parts.iter().all(|part| part.sketches.is_some())
            && (later.len() + added.len()) * LEARNED_IN_ALL <= learned.len()
            && families.all(|family| family.is_some_and(&mut takes))
    }

    /// The same learners, for a dataset of its samples and some that it [can take](Self::can_extend).
    pub(crate) fn extended(&self, dataset: Dataset) -> Self {
        let vectorizer = dataset.vectorizer.clone();
        let added = vectorizer.samples.len() - self.vectorizer.samples.len();
        let model = Self {
            vectorizer,
            census: OnceLock::new(),
            ..self.clone()
        };
        model.keeping(stored::Collection {
            unlearned: self.kept().map_or(0, |it| it.unlearned) + added,
            ..dataset.into_kept()
        })
    }

    /// A model of the same learner.
    pub(crate) fn refit(
        &self,
        dataset: Dataset,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let mut model = dataset.into_model(self.learner, seed, progress)?;
        // The columns of such a table were chosen by its labels.
        if self.vectorizer.reads_tables() && self.estimate.is_none() {
            model.forget_estimates();
        }
        Ok(model)
    }
}
