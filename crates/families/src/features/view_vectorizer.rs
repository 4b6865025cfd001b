//! What a vectorizer knows of one view: its features, and the sketches of its training samples.

use std::sync::Arc;

use malcast_learn::Neighbour;

use super::group::FeatureGroup;
use super::{TrainingSample, ViewFeatures};
use crate::content::ContentIndex;
use crate::file::stored;
use crate::sketch::SearchLimits;
use crate::{FamilyId, Feature, Match, Sketch, SketchIndex, View};

/// So many of the nearest families are told to the learners.
const NEAREST_FAMILIES: usize = 8;

#[derive(Debug, Clone)]
pub(crate) struct ViewVectorizer {
    pub(crate) features: Arc<ViewFeatures>,
    /// The indices of the training samples that have the view.
    pub(crate) samples: Vec<u32>,
    /// The families of those samples, ascending. A *class* is an index into this list.
    pub(crate) families: Vec<FamilyId>,
    /// The class of each of those samples.
    pub(crate) classes: Vec<u32>,
    pub(crate) sketches: Option<Sketches>,
    /// One for each kind of key.
    pub(crate) content: Vec<Arc<ContentIndex>>,
}

/// The sketches of a view's training samples.
#[derive(Debug, Clone)]
pub(crate) struct Sketches {
    /// How many hashes a new sample's sketch keeps.
    size: usize,
    nearest_families: usize,
    index: SketchIndex,
}

impl Sketches {
    pub(crate) fn new(sketches: &[&Sketch], size: usize) -> Self {
        Self {
            size,
            nearest_families: NEAREST_FAMILIES,
            index: SketchIndex::new(sketches),
        }
    }
}

impl ViewVectorizer {
    /// `samples` are indices into `all`.
    pub(crate) fn new(
        features: ViewFeatures,
        samples: Vec<u32>,
        sketches: Option<Sketches>,
        all: &[TrainingSample],
    ) -> Self {
        let (families, classes) = numbered(samples.iter().map(|&it| all[it as usize].family));
        Self {
            features: Arc::new(features),
            samples,
            families,
            classes,
            sketches,
            content: Vec::new(),
        }
    }

    pub(crate) fn view(&self) -> View {
        self.features.view
    }

    /// The kinds of feature that it has.
    pub(crate) fn kinds(&self) -> Vec<Feature> {
        let groups = self.features.groups.iter();
        let mut kinds = Vec::from_iter(groups.filter_map(|group| group.feature(self.view())));
        kinds.dedup();
        kinds.extend(self.sketches.as_ref().map(|_| Feature::Sketches));
        kinds
    }

    pub(crate) fn sketch_size(&self) -> Option<usize> {
        self.sketches.as_ref().map(|it| it.size)
    }

    pub(crate) fn sketch_index(&self) -> Option<&SketchIndex> {
        self.sketches.as_ref().map(|it| &it.index)
    }

    /// The sketch of one of the samples that have the view. Without sketches it is empty.
    pub(crate) fn sketch_of(&self, row: usize) -> Sketch {
        (self.sketch_index().map(|it| it.sketch(row))).unwrap_or_default()
    }

    /// A family's class, if any of its training samples had the view.
    pub(crate) fn class_of(&self, family: FamilyId) -> Option<usize> {
        self.families.binary_search(&family).ok()
    }

    /// The nearest training sample of each of the nearest families; `sketch` is given the size.
    pub(super) fn matches(&self, sketch: impl FnOnce(usize) -> Sketch) -> Vec<Match> {
        let class_of = |sample: usize| Some(self.classes[sample]);
        let search = |it: &Sketches| {
            it.index
                .search(&sketch(it.size), it.nearest_families, &class_of)
        };
        self.sketches.as_ref().map(search).unwrap_or_default()
    }

    /// The matches of a training sample among those of other groups.
    pub(crate) fn matches_outside_group(&self, sample: usize, groups: &[u32]) -> Vec<Match> {
        let class_of =
            |other: usize| (groups[other] != groups[sample]).then(|| self.classes[other]);
        let search = |it: &Sketches| {
            it.index
                .search_around(sample, it.nearest_families, &class_of)
        };
        self.sketches.as_ref().map(search).unwrap_or_default()
    }

    /// Matches as the learners take them.
    pub(crate) fn neighbours(&self, matches: &[Match]) -> Vec<Neighbour> {
        let neighbour = |found: &Match| Neighbour {
            class: self.classes[found.sample],
            similarity: found.similarity,
        };
        matches.iter().map(neighbour).collect()
    }

    pub(super) fn to_stored(&self) -> stored::ViewVectorizer {
        let groups = self.features.groups.iter();
        let content = Vec::from_iter(self.content.iter().map(|it| it.to_stored()));
        stored::ViewVectorizer {
            view: self.view(),
            features: stored::Features {
                extractor_version: self.features.extractor_version,
                vocabulary: self.features.vocabulary.names().to_vec(),
                groups: groups.map(FeatureGroup::to_stored).collect(),
                samples: self.samples.clone(),
            },
            sketches: self.sketches.as_ref().map(|it| stored::Sketches {
                size: it.size,
                nearest_families: it.nearest_families,
                visits_per_hash: it.index.search_limits.visits_per_hash,
                finalists: it.index.search_limits.finalists,
                index: it.index.to_stored(),
            }),
            content: (!content.is_empty()).then_some(stored::Content(content)),
        }
    }

    /// `None` unless its features can be computed and its indices lead somewhere.
    pub(super) fn from_stored(
        it: stored::ViewVectorizer,
        all: &[TrainingSample],
        families: usize,
    ) -> Option<Self> {
        let (groups, samples) = (it.features.groups.into_iter(), it.features.samples);
        let features = ViewFeatures {
            view: it.view,
            extractor_version: it.features.extractor_version,
            vocabulary: Arc::new(it.features.vocabulary.into()),
            groups: groups.map(FeatureGroup::from_stored).collect(),
        };
        let sketches = it.sketches.map(|it| {
            let limits = SearchLimits {
                visits_per_hash: it.visits_per_hash,
                finalists: it.finalists,
            };
            let index = SketchIndex::from_stored(it.index, limits, samples.len())?;
            let counts = [it.size, it.nearest_families, it.visits_per_hash];
            let is_sound = |count: &usize| (1..=Sketch::size_for(1)).contains(count);
            counts.iter().all(is_sound).then_some(Sketches {
                size: it.size,
                nearest_families: it.nearest_families,
                index,
            })
        });
        let is_sound = features.is_sound()
            && samples.iter().all(|&sample| (sample as usize) < all.len())
            && !matches!(sketches, Some(None));
        let index = |index| ContentIndex::from_stored(index, it.view, families).map(Arc::new);
        let content = it.content.into_iter().flat_map(|it| it.0).map(index);
        let content = content.collect::<Option<_>>()?;
        is_sound.then(|| Self {
            content,
            ..Self::new(features, samples, sketches.flatten(), all)
        })
    }
}

/// The different items, ascending, and each item's index among them.
pub(crate) fn numbered<T: Ord + Copy>(
    items: impl Iterator<Item = T> + Clone,
) -> (Vec<T>, Vec<u32>) {
    let mut distinct: Vec<T> = items.clone().collect();
    distinct.sort_unstable();
    distinct.dedup();
    let index = |item| distinct.partition_point(|&other| other < item) as u32;
    let indices = items.map(index).collect();
    (distinct, indices)
}
