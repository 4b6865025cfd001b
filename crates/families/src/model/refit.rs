//! A model of changed samples or names.

use std::sync::{Arc, OnceLock};

use malcast_progress::Progress;

use crate::file::stored;
use crate::{Dataset, Error, Model, Recipe};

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
