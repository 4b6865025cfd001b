//! The model of a changed collection, and the earlier samples whose verdicts it changes.

use std::collections::BTreeSet;
use std::sync::Arc;

use malcast_progress::Progress;
use rayon::prelude::*;

use super::{Change, ChangeKind, Collection};
use crate::dataset::Purpose;
use crate::{Corpus, Dataset, Error, Model, VerdictOptions, Warnings, Workers};

/// Where the learners are kept, a new sample is taken to affect so many samples of other families.
const AFFECTED: usize = 8;

pub(super) struct Renewal<'a> {
    /// The one that is updated, and what each of its families is called now.
    pub(super) model: &'a Model,
    pub(super) names: &'a [String],
    pub(super) workers: Arc<dyn Workers>,
    pub(super) progress: &'a Progress,
}

impl Renewal<'_> {
    /// A collection that `is_only_longer` starts with the model's own samples, as they were.
    pub(super) fn run(
        &self,
        collection: Collection,
        is_only_longer: bool,
        seed: u64,
        warnings: &mut Warnings,
    ) -> Result<(Model, Vec<Change>), Error> {
        let earlier = self.model.vectorizer().samples.len();
        let extends = is_only_longer && self.model.can_extend(&collection.records[earlier..]);
        let origins = Vec::from_iter(collection.records.iter().map(|it| it.origin));
        let corpus = Corpus::of_collection(collection, self.workers.clone())?;
        let (all, recipe) = (corpus.labelled(), self.model.recipe());
        let (model, mut members) = if extends {
            let dataset =
                Dataset::indexed(Purpose::Keeping, &corpus, &all, &recipe, self.progress)?;
            let model = self.model.extended(dataset);
            let affected = affected(&model, earlier);
            (model, affected)
        } else {
            let dataset = Dataset::new(&corpus, &all, &recipe, self.progress)?;
            let members = dataset.members().to_vec();
            let left_out = all.iter().filter(|it| members.binary_search(it).is_err());
            warnings.count(
                "samples left out because they share no view with another family",
                left_out.map(|&it| &corpus.members()[it].name),
            );
            (self.model.refit(dataset, seed, self.progress)?, members)
        };
        members.retain(|&member| origins[member].is_some());
        let changes = self.changed_verdicts(&model, &corpus, members, &origins)?;
        Ok((model, changes))
    }

    /// Those of the members that the new model gives neither their family nor their former verdict.
    fn changed_verdicts(
        &self,
        model: &Model,
        corpus: &Corpus,
        members: Vec<usize>,
        origins: &[Option<usize>],
    ) -> Result<Vec<Change>, Error> {
        let family =
            |member: usize| Some(&corpus.families()[corpus.members()[member].family?.index()]);
        let verdicts = self.verdicts(model, corpus, &members)?;
        let misclassified = members.into_iter().zip(verdicts);
        let misclassified = Vec::from_iter(misclassified.filter(|it| family(it.0) != Some(&it.1)));
        if misclassified.is_empty() {
            return Ok(Vec::new());
        }
        let former = Corpus::of_collection(Collection::of(self.model)?, self.workers.clone())?;
        let samples = Vec::from_iter(misclassified.iter().filter_map(|it| origins[it.0]));
        let before = self.verdicts(self.model, &former, &samples)?;
        let change = |((member, after), before): ((usize, String), String)| {
            let index = self.model.families().iter().position(|it| *it == before);
            (after != *index.map_or(&before, |index| &self.names[index])).then(|| Change {
                change: ChangeKind::Verdict,
                sample: Some(corpus.members()[member].name.clone()),
                before: Some(before),
                after: Some(after),
            })
        };
        Ok(misclassified
            .into_iter()
            .zip(before)
            .filter_map(change)
            .collect())
    }

    /// A batch at a time, since a measured sample holds its rows in full.
    fn verdicts(
        &self,
        model: &Model,
        corpus: &Corpus,
        members: &[usize],
    ) -> Result<Vec<String>, Error> {
        let progress = self.progress;
        progress.stage("Classifying the training samples", members.len() as u64);
        let classify = |batch: &[usize]| {
            let measured =
                (model.vectorizer()).measure_members(corpus, batch, &progress.muted())?;
            progress.advance(batch.len() as u64)?;
            let verdicts = model.classify_measured(&measured, &VerdictOptions::default());
            Ok(Vec::from_iter(verdicts.into_iter().map(|it| it.family)))
        };
        let batches = members
            .par_chunks(model.batch_size(members.len()))
            .map(classify);
        Ok(batches.collect::<Result<Vec<_>, Error>>()?.concat())
    }
}

/// The samples of other families that are nearest to those from `first_new` on, ascending.
fn affected(model: &Model, first_new: usize) -> Vec<usize> {
    let mut affected = BTreeSet::new();
    for part in &model.vectorizer().parts {
        let first = part
            .samples
            .partition_point(|&it| (it as usize) < first_new);
        let around = |row: usize| {
            let of_other_family =
                |other: usize| (part.classes[other] != part.classes[row]).then_some(other as u32);
            let found = part
                .sketch_index()
                .map(|it| it.search_around(row, AFFECTED, &of_other_family));
            found
                .into_iter()
                .flatten()
                .map(|it| part.samples[it.sample] as usize)
        };
        affected.par_extend(
            (first..part.samples.len())
                .into_par_iter()
                .flat_map_iter(around),
        );
    }
    affected.into_iter().collect()
}
