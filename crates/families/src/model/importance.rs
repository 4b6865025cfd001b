//! How much a model relies on each feature.

use rayon::prelude::*;

use crate::{Error, Model};

/// At most so many training samples of a view are explained.
const MOST_ROWS: usize = 1000;

impl Model {
    /// Each feature's share in the evidence for the training samples' own families, in the order of
    /// the vectorizer's headings. The shares add up to 1, unless no learner uses the features.
    pub fn importances(&self) -> Result<Vec<f32>, Error> {
        let kept = self.kept().ok_or(Error::NoCollection)?;
        let mut all = Vec::new();
        for ((view, part), kept) in self
            .views
            .iter()
            .zip(&self.vectorizer.parts)
            .zip(&kept.views)
        {
            let width = view.model.columns();
            let explain = |(row, &class): (&crate::file::stored::Row, &u32)| {
                let row = row.values(width)?;
                let probabilities = view.model.predict(&row, &[]).probabilities;
                Ok(view.model.explain(&row, class, &probabilities))
            };
            let rows = kept.rows.par_iter().zip(&part.classes);
            let rows = rows.step_by(kept.rows.len().div_ceil(MOST_ROWS).max(1));
            let explained: Vec<_> = rows.map(explain).collect::<Result<_, Error>>()?;
            let mut shares = vec![0.0; width];
            for contributions in &explained {
                let total: f32 = contributions.iter().map(|it| it.weight).sum();
                for it in contributions {
                    shares[it.column] += view.weight * it.weight / total / explained.len() as f32;
                }
            }
            all.extend(shares);
        }
        let total: f32 = all.iter().sum();
        all.iter_mut()
            .for_each(|share| *share /= total.max(f32::MIN_POSITIVE));
        Ok(all)
    }
}
