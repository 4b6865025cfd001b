//! Labelled samples as rows of the features chosen on them.

use std::collections::BTreeSet;
use std::sync::Arc;

use malcast_learn::{Learner, Matrix, Neighbour, Training};
use malcast_progress::Progress;
use rayon::prelude::*;

use crate::collection::postings;
use crate::content::{KeyKind, LeftOut, Sampling, index_content};
use crate::corpus::Source;
use crate::features::{Selector, Sketches, ViewFeatures, ViewVectorizer, numbered};
use crate::file::stored;
use crate::leakage::LeakageGroups;
use crate::{
    Corpus, Error, FamilyId, Feature, Measured, Model, Recipe, TrainingSample, Vectorizer, View,
};

/// This share of the dated samples, if they are at least so many, shows how a model does later.
const NEWEST_SHARE: f64 = 0.15;
const FEWEST_NEWEST: usize = 100;

/// Some members of a corpus, ready for any number of learners.
pub struct Dataset {
    pub(crate) vectorizer: Arc<Vectorizer>,
    members: Vec<usize>,
    /// One for each of the vectorizer's views.
    pub(crate) views: Vec<ViewRows>,
    /// Each training sample's group. Duplicates, near-duplicates and named groups share one.
    pub(crate) groups: Vec<u32>,
    /// Whether each training sample is packed.
    pub(crate) packed: Vec<bool>,
    pub(crate) later: Option<Box<Later>>,
}

/// What becomes of a dataset's models.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Keeping,
    /// They are never updated and their evidence is never shown, so they need no postings and no runs.
    Testing,
}

/// The newest training samples, as the features of the older ones describe them.
pub(crate) struct Later {
    pub(crate) older: Dataset,
    /// Each with its index among all the training samples.
    pub(crate) newest: (Vec<usize>, Vec<Measured>),
}

/// The training samples that have one view.
pub(crate) struct ViewRows {
    pub(crate) matrix: Matrix,
    /// Duplicates, near-duplicates and the samples of a named group stay in one fold.
    groups: Vec<u32>,
    weights: Option<Vec<f32>>,
    dates: Option<Vec<Option<i64>>>,
    neighbours: Option<Vec<Vec<Neighbour>>>,
    /// For each index of content, what each sample shares with the others.
    pub(crate) left_out: Vec<Vec<LeftOut>>,
    /// For each of those, the holders of all its keys.
    pub(crate) postings: Vec<stored::Postings>,
}

impl Vectorizer {
    /// Chooses features on the labelled members of a subset, and on nothing else.
    pub fn select(
        corpus: &Corpus,
        subset: &[usize],
        recipe: &Recipe,
        progress: &Progress,
    ) -> Result<Self, Error> {
        Ok(select(corpus, subset, recipe, progress)?.0)
    }

    /// The same on all labelled members, for other tools. They cannot use sketches, so a small
    /// family gets columns too.
    pub fn select_columns(
        corpus: &Corpus,
        recipe: &Recipe,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let mut recipe = recipe.clone();
        if recipe.features.len() > 1 {
            recipe.features.retain(|&it| it != crate::Feature::Sketches);
        }
        Ok(Self::select(corpus, &corpus.labelled(), &recipe, progress)?.without_sketches())
    }
}

impl Dataset {
    /// Chooses features as [`Vectorizer::select`] does, and computes them for the same members.
    pub fn new(
        corpus: &Corpus,
        subset: &[usize],
        recipe: &Recipe,
        progress: &Progress,
    ) -> Result<Self, Error> {
        Self::for_purpose(Purpose::Keeping, corpus, subset, recipe, progress)
    }

    pub(crate) fn for_purpose(
        purpose: Purpose,
        corpus: &Corpus,
        subset: &[usize],
        recipe: &Recipe,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let mut dataset = Self::of_all_dates(purpose, corpus, subset, recipe, progress)?;
        if recipe.features.contains(&Feature::Sketches) {
            dataset.later = dataset.split_in_time(corpus, recipe, progress)?;
        }
        Ok(dataset)
    }

    fn of_all_dates(
        purpose: Purpose,
        corpus: &Corpus,
        subset: &[usize],
        recipe: &Recipe,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let mut dataset = Self::indexed(purpose, corpus, subset, recipe, progress)?;
        for (rows, part) in dataset.views.iter_mut().zip(&dataset.vectorizer.parts) {
            rows.find_neighbours(part, progress)?;
        }
        Ok(dataset)
    }

    /// All that classifying needs, and not yet all that fitting does.
    pub(crate) fn indexed(
        purpose: Purpose,
        corpus: &Corpus,
        subset: &[usize],
        recipe: &Recipe,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let (mut vectorizer, members) = select(corpus, subset, recipe, progress)?;
        let groups = LeakageGroups::sets_of(corpus, &members);
        let families = (vectorizer.families.len(), vectorizer.benign());
        let are_packed = |members: &[usize]| {
            Vec::from_iter(members.iter().map(|&it| corpus.members()[it].is_packed))
        };
        let mut views = Vec::new();
        for part in &mut vectorizer.parts {
            let samples = part.samples.iter().map(|&sample| sample as usize);
            let having = Vec::from_iter(samples.clone().map(|sample| members[sample]));
            let (_, groups) = numbered(samples.map(|sample| groups[sample]));
            let mut rows = ViewRows::new(corpus, &having, groups, part, progress)?;
            let labels = part.classes.iter().map(|&it| part.families[it as usize].0);
            let labels = Vec::from_iter(labels.zip(rows.groups.iter().copied()));
            let packed = are_packed(&having);
            for sampling in samplings(corpus, part, recipe) {
                let keys = corpus.keys(sampling, &having, progress)?;
                let (mut index, left_out, holders) =
                    index_content(sampling, keys, (&labels, &packed), families);
                if purpose == Purpose::Keeping {
                    rows.postings.push(postings(&holders));
                }
                drop(holders);
                if purpose == Purpose::Keeping && sampling.kind == KeyKind::Bytes {
                    index.set_runs(corpus.runs(&index, families.1, &having, progress)?);
                }
                part.content.push(Arc::new(index));
                rows.left_out.push(left_out);
            }
            views.push(rows);
        }
        Ok(Self {
            vectorizer: Arc::new(vectorizer),
            packed: are_packed(&members),
            members,
            views,
            groups,
            later: None,
        })
    }

    /// None if too few samples have dates, or if the older ones are too few to learn from.
    fn split_in_time(
        &self,
        corpus: &Corpus,
        recipe: &Recipe,
        progress: &Progress,
    ) -> Result<Option<Box<Later>>, Error> {
        let samples = &self.vectorizer.samples;
        let mut dates = Vec::from_iter(samples.iter().filter_map(|it| it.first_seen));
        dates.sort_unstable();
        let cutoff = dates
            .get((dates.len() as f64 * (1.0 - NEWEST_SHARE)) as usize)
            .copied();
        let (newest, older): (Vec<usize>, Vec<usize>) =
            (0..samples.len()).partition(|&it| samples[it].first_seen >= cutoff);
        if newest.len() < FEWEST_NEWEST || older.len() < newest.len() {
            return Ok(None);
        }
        let members =
            |samples: &[usize]| Vec::from_iter(samples.iter().map(|&it| self.members[it]));
        let older =
            Self::of_all_dates(Purpose::Testing, corpus, &members(&older), recipe, progress);
        let older = match older {
            Err(Error::NoFeatures { .. } | Error::TooFewFamilies(_)) => return Ok(None),
            older => older?,
        };
        let measured = (older.vectorizer).measure_members(corpus, &members(&newest), progress)?;
        Ok(Some(Box::new(Later {
            older,
            newest: (newest, measured),
        })))
    }

    /// What measures other samples for the models of this dataset.
    pub fn vectorizer(&self) -> &Vectorizer {
        &self.vectorizer
    }

    /// The members that are learned from, ascending: those with a family and a view that another
    /// family has too.
    pub fn members(&self) -> &[usize] {
        &self.members
    }

    /// Fits a learner, and nothing besides. The study's nine know no nearest sample, and their
    /// novelty is the doubt about their guess.
    pub fn fit(&self, learner: Learner, seed: u64, progress: &Progress) -> Result<Model, Error> {
        Model::fit(self, learner, false, seed, progress)
    }

    /// Fits a learner, and keeps the rows beside one that knows no novelty and no nearest sample.
    pub fn fit_with_novelty(
        &self,
        learner: Learner,
        seed: u64,
        progress: &Progress,
    ) -> Result<Model, Error> {
        Model::fit(self, learner, true, seed, progress)
    }

    /// As [`fit_with_novelty`](Self::fit_with_novelty), for a model that can be updated.
    pub fn into_model(
        self,
        learner: Learner,
        seed: u64,
        progress: &Progress,
    ) -> Result<Model, Error> {
        let model = self.fit_with_novelty(learner, seed, progress)?;
        Ok(model.keeping(self.into_kept()))
    }

    /// What the learners are given, for each of the vectorizer's views.
    pub fn trainings(&self) -> Vec<Training<'_>> {
        let views = self.views.iter().zip(&self.vectorizer.parts);
        Vec::from_iter(views.map(|(rows, part)| Training {
            groups: Some(&rows.groups),
            weights: rows.weights.as_deref(),
            dates: rows.dates.as_deref(),
            neighbours: rows.neighbours.as_deref(),
            ..Training::new(&rows.matrix, &part.classes, part.families.len())
        }))
    }
}

impl ViewRows {
    fn new(
        corpus: &Corpus,
        having: &[usize],
        groups: Vec<u32>,
        part: &ViewVectorizer,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let mut matrix = Matrix::new(part.features.columns());
        corpus.rows(&part.features, having, progress, &mut |row| {
            matrix.push(&row)
        })?;
        let date = |&member: &usize| Some(corpus.members()[member].first_seen?.as_second());
        let dates = Vec::from_iter(having.iter().map(date));
        let weights = having.iter().map(|&member| corpus.members()[member].weight);
        let is_weighted = weights.clone().any(|weight| weight.is_some());
        Ok(Self {
            matrix,
            weights: is_weighted.then(|| weights.map(|weight| weight.unwrap_or(1.0)).collect()),
            dates: dates.iter().any(Option::is_some).then_some(dates),
            neighbours: None,
            groups,
            left_out: Vec::new(),
            postings: Vec::new(),
        })
    }

    fn find_neighbours(&mut self, part: &ViewVectorizer, progress: &Progress) -> Result<(), Error> {
        if part.sketches.is_some() {
            progress.stage("Finding neighbours", self.groups.len() as u64);
            let around = |sample| {
                progress.advance(1)?;
                Ok(part.neighbours(&part.matches_outside_group(sample, &self.groups)))
            };
            let samples = (0..self.groups.len()).into_par_iter();
            self.neighbours = Some(samples.map(around).collect::<Result<_, Error>>()?);
        }
        Ok(())
    }
}

/// The kinds of key that are taken from a view.
fn samplings(corpus: &Corpus, part: &ViewVectorizer, recipe: &Recipe) -> Vec<Sampling> {
    match &corpus.source {
        _ if part.sketches.is_none() => Vec::new(),
        Source::Kept(collection, _) => {
            let content = collection
                .view(part.view())
                .into_iter()
                .flat_map(|it| &it.content);
            content.map(|it| it.0).collect()
        }
        _ => Sampling::all(part.view(), &recipe.features).collect(),
    }
}

/// The vectorizer, and the members that are its training samples.
fn select(
    corpus: &Corpus,
    subset: &[usize],
    recipe: &Recipe,
    progress: &Progress,
) -> Result<(Vectorizer, Vec<usize>), Error> {
    let all = corpus.members();
    let usable = |&it: &usize| all[it].is_trainable();
    let mut members: Vec<usize> = subset.iter().copied().filter(usable).collect();
    members.sort_unstable();
    members.dedup();
    let has_bytes = |&it: &usize| all[it].views().any(|view| Feature::Bytes.is_from(view));
    let features = recipe.resolved(members.iter().all(has_bytes));
    let views = usable_views(corpus, &members, &features)?;
    members.retain(|&member| views.iter().any(|&view| all[member].has(view)));

    let (families, labels) = numbered(members.iter().filter_map(|&member| all[member].family));
    let name = |family: FamilyId| corpus.families()[family.index()].clone();
    let families: Vec<String> = families.into_iter().map(name).collect();
    let samples = Vec::from_iter(members.iter().zip(labels).map(|(&member, label)| {
        TrainingSample::new(corpus, member, FamilyId(label), &families[label as usize])
    }));
    let mut parts = Vec::new();
    for view in views {
        let (indices, having): (Vec<u32>, Vec<usize>) =
            ((0..).zip(&members).filter(|&(_, &it)| all[it].has(view))).unzip();
        let mut has_sketches =
            features.contains(&Feature::Sketches) && Feature::Sketches.is_from(view);
        let chosen = match &corpus.source {
            Source::Kept(collection, _) => {
                let kept = collection.view(view).ok_or(Error::UNSOUND_MODEL)?;
                has_sketches = kept.sketch_size.is_some();
                ViewFeatures::clone(&kept.features)
            }
            Source::Table(table) => ViewFeatures::of_table(table, &having),
            Source::Files(_, workers) => {
                let (tasks, names) = (corpus.tasks(&having), corpus.families());
                Selector::new(view, recipe, tasks, names, &**workers, progress).select(&features)?
            }
        };
        let sketches = has_sketches.then(|| {
            let sketches = Vec::from_iter(having.iter().filter_map(|&it| all[it].sketch(view)));
            Sketches::new(&sketches, corpus.sketch_size())
        });
        if has_sketches || !chosen.columns().is_empty() {
            parts.push(ViewVectorizer::new(chosen, indices, sketches, &samples));
        }
    }
    if parts.is_empty() {
        return Err(no_features(corpus, &features));
    }
    let vectorizer = Vectorizer {
        selection: recipe.selection,
        unwraps: match &corpus.source {
            Source::Kept(collection, _) => collection.unwraps,
            _ => (members.iter()).any(|&it| corpus.handle(it).is_some_and(|it| it.unwraps())),
        },
        families,
        samples,
        parts,
    };
    Ok((vectorizer, members))
}

/// The views that give one of the features, and that two families have.
fn usable_views(
    corpus: &Corpus,
    members: &[usize],
    features: &[Feature],
) -> Result<Vec<View>, Error> {
    let is_usable = |&view: &View| {
        let members = members.iter().map(|&member| &corpus.members()[member]);
        let families = members.filter(|it| it.has(view)).map(|it| it.family);
        (corpus.table().is_some() || features.iter().any(|feature| feature.is_from(view)))
            && BTreeSet::from_iter(families).len() > 1
    };
    let views = Vec::from_iter(corpus.views().into_iter().filter(is_usable));
    match corpus.families() {
        _ if !views.is_empty() => Ok(views),
        [] => Err(Error::TooFewFamilies("no sample has a family".to_owned())),
        [only] => Err(Error::TooFewFamilies(format!(
            "there is only one family, {only}"
        ))),
        _ => Err(no_features(corpus, features)),
    }
}

fn no_features(corpus: &Corpus, features: &[Feature]) -> Error {
    let handles = || (0..corpus.members().len()).filter_map(|member| corpus.handle(member));
    let of_files = View::of_files().filter(|view| handles().any(|it| view.may_be_in(it)));
    Error::NoFeatures {
        features: Feature::list(features),
        views: match corpus.table() {
            Some(_) => View::list([View::Table]),
            None => View::list(of_files),
        },
    }
}
