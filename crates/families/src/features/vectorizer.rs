//! Samples become rows of the chosen features.

use malcast_learn::Kind;
use malcast_progress::Progress;
use malcast_samples::{Handle, Part, Wanted};
use rayon::prelude::*;

use super::{Measured, TrainingSample, ViewMeasure, ViewVectorizer};
use crate::file::stored;
use crate::reading::{Reading, Request};
use crate::tables::{FeatureTable, Heading};
use crate::views::reassign_trace;
use crate::{BENIGN, Corpus, Error, FamilyId, Feature, Selection, View};

/// So many pieces of each kind of exclusive content are kept as evidence.
const MOST_EVIDENCE: usize = 10;

/// The features chosen on some labelled samples, and the sketches of those samples.
#[derive(Debug, Clone)]
pub struct Vectorizer {
    pub(crate) selection: Selection,
    pub(crate) unwraps: bool,
    pub(crate) families: Vec<String>,
    pub(crate) samples: Vec<TrainingSample>,
    pub(crate) parts: Vec<ViewVectorizer>,
}

impl Vectorizer {
    /// The families of the training samples, by name.
    pub fn families(&self) -> &[String] {
        &self.families
    }

    /// The samples that the features were chosen on.
    pub fn samples(&self) -> &[TrainingSample] {
        &self.samples
    }

    /// How many training samples each family has.
    pub(crate) fn family_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.families.len()];
        (self.samples.iter()).for_each(|sample| sizes[sample.family.index()] += 1);
        sizes
    }

    pub(crate) fn benign(&self) -> Option<FamilyId> {
        let index = self.families.iter().position(|it| it == BENIGN);
        index.map(FamilyId::new)
    }

    /// The views that it reads.
    pub fn views(&self) -> Vec<View> {
        self.parts.iter().map(ViewVectorizer::view).collect()
    }

    /// Whether it was trained on a table, and so reads rows and no files.
    pub fn reads_tables(&self) -> bool {
        let is_table = |part: &ViewVectorizer| part.features.table_columns().is_some();
        self.parts.iter().any(is_table)
    }

    /// The kinds of feature that the training samples gave; a table gives none.
    pub fn features(&self) -> Vec<Feature> {
        let mut kinds = Vec::from_iter(self.parts.iter().flat_map(ViewVectorizer::kinds));
        kinds.sort_unstable();
        kinds.dedup();
        kinds
    }

    /// The columns of all views.
    pub fn headings(&self) -> Vec<Heading> {
        let headings = |part: &ViewVectorizer| {
            let (view, contents) = (part.view(), part.features.contents().into_iter());
            contents.map(move |(content, kind)| Heading {
                name: content.heading(view),
                boolean: kind == Kind::Boolean,
            })
        };
        self.parts.iter().flat_map(headings).collect()
    }

    /// Turns measured samples into a value for each heading, NaN in the views that a sample lacks.
    pub fn flattener(&self) -> impl Fn(&Measured) -> Vec<f32> + use<> {
        let widths = Vec::from_iter(self.parts.iter().map(|it| it.features.columns().len()));
        move |measured| {
            let values = |(view, &width): (&Option<ViewMeasure>, &usize)| match view {
                Some(view) => view.row.values.clone(),
                None => vec![f32::NAN; width],
            };
            Vec::from_iter(measured.views.iter().zip(&widths).flat_map(values))
        }
    }

    /// The same columns, without the search for each sample's nearest, which only models need.
    pub fn without_sketches(mut self) -> Self {
        self.parts.iter_mut().for_each(|part| part.sketches = None);
        self
    }

    /// Fails if the sample's kind of file has none of the views.
    pub fn check(&self, handle: &Handle) -> Result<(), Error> {
        self.require_any(handle, |_| true)
    }

    /// A sample, as the training samples were read.
    pub fn reading(&self, handle: &Handle) -> Handle {
        if self.unwraps {
            handle.clone()
        } else {
            handle.without_unwrapping()
        }
    }

    /// What all its views need of a sample, and whatever else is wanted.
    pub(crate) fn request(&self, also: Wanted) -> Result<Request<'_>, Error> {
        let mut request = Request::loading(also);
        for part in &self.parts {
            let content = part.content.iter().map(|it| it.sampling.request());
            request = content.fold(request.and(part.features.request()?), |all, it| all.and(it));
            request.sketch_size = part.sketch_size().or(request.sketch_size);
        }
        Ok(request)
    }

    /// Reads a sample as the training samples were read.
    pub(crate) fn read(&self, handle: &Handle, request: Request<'_>) -> Result<Reading, Error> {
        let handle = &self.reading(handle);
        let read = |also| Reading::new(handle, request.and(Request::loading(also)));
        let vocabulary = |view| {
            let found = self.parts.iter().find(|part| part.view() == view);
            found.map(|part| &*part.features.vocabulary)
        };
        reassign_trace(handle, read, vocabulary)
    }

    /// Reads a sample once, for its features, its SHA-256 and whatever else is wanted.
    pub fn measure(&self, handle: &Handle, also: Wanted) -> Result<Measured, Error> {
        let request = self.request(also | Wanted::SHA256)?;
        let reading = self.read(handle, request)?;
        let handle = &self.reading(handle);
        let views = self.measure_views(&reading)?;
        if views.iter().all(Option::is_none) {
            // It is merely empty, unless it is of another kind than the training samples.
            self.require_any(handle, |view| {
                !view.extractor().has_tokens() || reading.tokens(view).is_some()
            })?;
        }
        let sample = &reading.sample;
        let of_part = |(index, part): (usize, &Part)| {
            let reading = Reading::of_part(part, request)?;
            let measured = Measured {
                kind: Some(part.kind),
                packed: Some(reading.sample.packed || part.problem.is_some()),
                platform: reading.sample.platform.clone(),
                views: self.measure_views(&reading)?,
                ..Measured::default()
            };
            Ok((index, measured))
        };
        let parts = sample
            .parts
            .all
            .iter()
            .enumerate()
            .filter(|it| it.1.is_sample());
        let has_structure = (request.wanted & handle.views()).contains(Wanted::STRUCTURE);
        Ok(Measured {
            name: handle.name().to_owned(),
            sha256: sample.sha256,
            md5: sample.md5,
            sha1: sample.sha1,
            kind: Some(sample.kind),
            packed: (has_structure || !sample.parts.all.is_empty()).then_some(sample.packed),
            platform: sample.platform.clone(),
            of_parts: parts.map(of_part).collect::<Result<_, Error>>()?,
            parts: sample.parts.described(),
            views,
        })
    }

    fn measure_views(&self, reading: &Reading) -> Result<Vec<Option<ViewMeasure>>, Error> {
        let benign = self.benign();
        let measure = |part: &ViewVectorizer| {
            if !part.features.apply_to(reading) {
                return Ok(None);
            }
            let shared = part
                .content
                .iter()
                .map(|it| it.shared(reading, benign, MOST_EVIDENCE));
            Ok(Some(ViewMeasure {
                row: part.features.row(reading)?,
                matches: part.matches(|size| reading.sketch(part.view(), size)),
                shared: shared.collect(),
            }))
        };
        self.parts.iter().map(measure).collect()
    }

    /// Measures the rows of a table by their index, and names the columns that it lacks.
    pub fn measure_table<'a>(
        &'a self,
        table: &'a FeatureTable,
    ) -> Result<(impl Fn(usize) -> Measured + Sync + 'a, Vec<String>), Error> {
        let columns = self.parts.iter().find_map(|it| it.features.table_columns());
        let columns = columns.ok_or_else(|| self.unshared(&table.name, [View::Table]))?;
        let matched = columns.find_in(table)?;
        let missing = Vec::from_iter(matched.missing.iter().map(|&name| name.to_owned()));
        let measure = move |row: usize| {
            let values = Some(matched.row(row)).filter(|row| !row.iter().all(|it| it.is_nan()));
            Measured {
                name: table.ids[row].clone(),
                views: vec![values.map(|values| ViewMeasure::of_values(values, Vec::new()))],
                ..Measured::default()
            }
        };
        Ok((measure, missing))
    }

    /// Measures members of a corpus, which need not be the one that the features were chosen on.
    /// One that has none of the views counts as empty. Their evidence has no offsets.
    pub fn measure_members(
        &self,
        corpus: &Corpus,
        subset: &[usize],
        progress: &Progress,
    ) -> Result<Vec<Measured>, Error> {
        let members = corpus.members();
        let describe = |&member: &usize| Measured {
            name: members[member].name.clone(),
            sha256: members[member].sha256,
            kind: members[member].kind,
            packed: Some(members[member].is_packed),
            platform: members[member].platform.clone(),
            views: vec![None; self.parts.len()],
            ..Measured::default()
        };
        let mut measured: Vec<Measured> = subset.iter().map(describe).collect();
        for (index, part) in self.parts.iter().enumerate() {
            let has_view = |member: &usize| members[*member].has(part.view());
            let having: Vec<usize> = subset.iter().copied().filter(has_view).collect();
            let sketch = |member: usize| members[member].sketch(part.view()).cloned();
            let matches = |&member: &usize| part.matches(|_| sketch(member).unwrap_or_default());
            let matches: Vec<_> = having.par_iter().map(matches).collect();
            let slots = measured.iter_mut().zip(subset).filter(|it| has_view(it.1));
            let mut slots = slots.zip(matches);
            corpus.rows(&part.features, &having, progress, &mut |values| {
                if let Some(((slot, _), matches)) = slots.next() {
                    slot.views[index] = Some(ViewMeasure::of_values(values, matches));
                }
            })?;
            for content in &part.content {
                let shared = corpus.shared(content, self.benign(), &having, progress)?;
                let slots = measured
                    .iter_mut()
                    .filter_map(|it| it.views[index].as_mut());
                slots
                    .zip(shared)
                    .for_each(|(slot, shared)| slot.shared.push(shared));
            }
        }
        Ok(measured)
    }

    pub(crate) fn require_any(
        &self,
        handle: &Handle,
        is_there: impl Fn(View) -> bool,
    ) -> Result<(), Error> {
        let could_have = |view: View| view.may_be_in(handle) && is_there(view);
        if handle.size_hint() == Some(0) || self.views().into_iter().any(could_have) {
            return Ok(());
        }
        let has = |&view: &View| !self.views().contains(&view) && view.may_be_in(handle);
        Err(self.unshared(handle.name(), View::of_files().filter(has)))
    }

    fn unshared(&self, name: &str, has: impl IntoIterator<Item = View>) -> Error {
        Error::NoSharedView {
            name: name.to_owned(),
            has: View::list(has),
            knows: View::list(self.views()),
        }
    }

    pub(crate) fn to_stored(&self) -> stored::Vectorizer {
        stored::Vectorizer {
            families: stored::Families {
                names: self.families.clone(),
                selected_overall: self.selection == Selection::Overall,
                unwraps: self.unwraps,
            },
            samples: stored::Samples(self.samples.iter().map(|it| it.to_stored()).collect()),
            views: self.parts.iter().map(ViewVectorizer::to_stored).collect(),
        }
    }

    /// `None` unless its parts fit together.
    pub(crate) fn from_stored(it: stored::Vectorizer) -> Option<Self> {
        let samples = it.samples.0.into_iter().map(TrainingSample::from_stored);
        let samples: Vec<_> = samples.collect::<Option<_>>()?;
        let part = |part| ViewVectorizer::from_stored(part, &samples, it.families.names.len());
        let parts = it.views.into_iter().map(part).collect::<Option<_>>()?;
        let live = Self {
            selection: match it.families.selected_overall {
                true => Selection::Overall,
                false => Selection::PerFamily,
            },
            unwraps: it.families.unwraps,
            families: it.families.names,
            parts,
            samples,
        };
        let has_family = |sample: &TrainingSample| sample.family.index() < live.families.len();
        let is_sound = live.samples.iter().all(has_family)
            && live.families.len() >= 2
            && live.views().is_sorted_by(|one, next| one < next)
            && (live.parts.len() == 1 || !live.reads_tables());
        is_sound.then_some(live)
    }
}
