//! Format 1, whose body is one postcard value, and the constants of its release.

use malcast_learn::stored::v1;
use serde::Deserialize;

use super::stored;
use crate::features::{row_name, sample_name};
use crate::{Error, View};

const VIEWS: [View; 5] = [
    View::Bytes,
    View::Headers,
    View::Opcodes,
    View::Calls,
    View::Table,
];

#[derive(Deserialize)]
pub(super) struct Model {
    learner: v1::Learner,
    vectorizer: Vectorizer,
    learners: Vec<Learner>,
}

#[derive(Deserialize)]
pub(super) struct Vectorizer {
    selected_overall: bool,
    families: Vec<String>,
    samples: Vec<(String, u32)>,
    sketch_size: Option<usize>,
    views: Vec<ViewVectorizer>,
}

#[derive(Deserialize)]
struct ViewVectorizer {
    /// An index into `VIEWS`.
    view: usize,
    vocabulary: Vec<String>,
    groups: Vec<stored::FeatureGroup>,
    samples: Vec<u32>,
    /// These follow from the samples.
    _families_and_classes: [Vec<u32>; 2],
    index: Option<stored::SketchIndex>,
}

#[derive(Deserialize)]
struct Learner {
    model: v1::Model,
    novelty_model: Option<v1::Model>,
    report: Option<v1::Report>,
    benign_class: Option<u32>,
    benign_columns: Vec<usize>,
}

impl Model {
    pub(super) fn migrate(self) -> Result<stored::Model, Error> {
        let learner = |old: Learner| {
            let accuracy = old.report.as_ref().and_then(|report| report.accuracy);
            stored::Learner {
                model: old.model.into(),
                novelty_model: old.novelty_model.map(Into::into),
                report: old.report,
                weight: (1.0 / (1.0 - accuracy.unwrap_or(0.5) + 0.1)) as f32,
                benign_class: old.benign_class,
                benign_columns: old.benign_columns,
                medians: stored::Packed(Vec::new()),
            }
        };
        Ok(stored::Model {
            vectorizer: self.vectorizer.migrate()?,
            collection: None,
            pooling: stored::Pooling {
                learner: self.learner,
                least_probability: 1e-4,
                novelty_cost: 4.0,
                ample_samples: 400.0,
                empty_novelty: 10.0,
            },
            // It holds no trials, so a name needs a probability as high as the precision.
            naming: stored::Naming {
                thresholds: (500..=1000)
                    .map(|it| (it as f32 / (1000.001 - it as f32)).ln())
                    .collect(),
                ample_samples: 20,
                fewest_rivals: 2,
                least_similarity: 0.1,
                benign_share: 0.5,
                least_conflict: 4.0,
                // These three are of exclusive content, which it has none of.
                single_sample_margin: 0.0,
                fewest_core_strings: 0,
                core_shares: [0.0; 2],
                least_probability: 1e-6,
                estimate: None,
            },
            learners: self.learners.into_iter().map(learner).collect(),
        })
    }
}

impl Vectorizer {
    pub(super) fn migrate(self) -> Result<stored::Vectorizer, Error> {
        let is_of_files = self.views.iter().any(|old| old.view < VIEWS.len() - 1);
        let above = shared_folders(self.samples.iter().map(|(path, _)| path.as_str()));
        let sample = |(path, family): (String, u32)| {
            let family_name = self.families.get(family as usize)?;
            let name = match is_of_files {
                true => sample_name(&path[above..], family_name),
                false => row_name(&path, family_name),
            };
            Some(stored::Sample {
                name: name.to_owned(),
                family,
                ..stored::Sample::default()
            })
        };
        let sketches = |(index, size)| stored::Sketches {
            size,
            nearest_families: 8,
            visits_per_hash: 32,
            finalists: (10, 2),
            index,
        };
        let view = |old: ViewVectorizer| {
            Some(stored::ViewVectorizer {
                view: *VIEWS.get(old.view)?,
                features: stored::Features {
                    extractor_version: 1,
                    vocabulary: old.vocabulary,
                    groups: old.groups,
                    samples: old.samples,
                },
                sketches: old.index.zip(self.sketch_size).map(sketches),
                content: None,
            })
        };
        let samples: Option<_> = self.samples.into_iter().map(sample).collect();
        let views: Option<_> = self.views.into_iter().map(view).collect();
        Ok(stored::Vectorizer {
            samples: stored::Samples(samples.ok_or(Error::UNSOUND_MODEL)?),
            views: views.ok_or(Error::UNSOUND_MODEL)?,
            families: stored::Families {
                names: self.families,
                selected_overall: self.selected_overall,
                unwraps: false,
            },
        })
    }
}

/// The length of the folders that all the paths start with.
fn shared_folders<'a>(mut paths: impl Iterator<Item = &'a str>) -> usize {
    let first = paths.next().unwrap_or_default().as_bytes();
    let shared = |path: &str| {
        first
            .iter()
            .zip(path.bytes())
            .take_while(|(a, b)| **a == *b)
            .count()
    };
    let start = &first[..paths.map(shared).min().unwrap_or_default()];
    start
        .iter()
        .rposition(|byte| b"/\\".contains(byte))
        .map_or(0, |at| at + 1)
}
