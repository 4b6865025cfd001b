//! The labelled samples under evaluation, a separate test set's among them.

use foldhash::HashMap;
use malcast_names::family_key;
use malcast_progress::Progress;

use super::FeatureSet;
use crate::leakage::{LeakageGroups, Subject};
use crate::{Corpus, CorpusSample, Error, Measured, Vectorizer, Warnings};

/// The samples that can be trained on or tested. A *subject* is an index in these lists.
pub(super) struct Subjects<'a> {
    pub(super) corpus: &'a Corpus,
    test_set: Option<&'a Corpus>,
    /// Each subject's index in its corpus.
    indexes: Vec<usize>,
    /// The subjects from here on are the test set's.
    pub(super) own: usize,
    /// The corpus's families, and then those that only the test set has.
    pub(super) families: Vec<&'a str>,
    /// Each subject's family.
    pub(super) labels: Vec<u32>,
}

impl<'a> Subjects<'a> {
    pub(super) fn new(
        corpus: &'a Corpus,
        test_set: Option<&'a Corpus>,
        warnings: &mut Warnings,
    ) -> Self {
        let corpora = || [corpus].into_iter().chain(test_set);
        let is_empty = |member: &&CorpusSample| member.family.is_some() && member.is_empty();
        let empty = corpora().flat_map(Corpus::members).filter(is_empty);
        warnings.count(
            "samples left out because they are empty or lack these features",
            empty.map(|member| &member.name),
        );

        let (mut families, mut numbers) = (Vec::new(), HashMap::default());
        let (mut indexes, mut labels) = (Vec::new(), Vec::new());
        for corpus in corpora() {
            let number = |family: &'a String| {
                *numbers.entry(family_key(family)).or_insert_with(|| {
                    families.push(family.as_str());
                    families.len() as u32 - 1
                })
            };
            let own: Vec<u32> = corpus.families().iter().map(number).collect();
            let labelled = corpus.labelled();
            labels.extend(
                labelled
                    .iter()
                    .filter_map(|&index| Some(own[corpus.members()[index].family?.index()])),
            );
            indexes.extend(labelled);
        }
        Self {
            corpus,
            test_set,
            indexes,
            own: corpus.labelled().len(),
            families,
            labels,
        }
    }

    /// Keeps the subjects that give each of the sets. A set that none of them gives does not count.
    pub(super) fn keep_shared(
        &mut self,
        sets: &[FeatureSet],
        warnings: &mut Warnings,
    ) -> Result<(), Error> {
        let givers = |set: &FeatureSet| {
            let features = set.recipe.resolved(false);
            let is_used = |view| features.iter().any(|feature| feature.is_from(view));
            Vec::from_iter((0..self.len()).map(|it| self.member(it).views().any(is_used)))
        };
        let givers = Vec::from_iter(sets.iter().map(givers).filter(|it| it.contains(&true)));
        let (kept, others): (Vec<usize>, Vec<usize>) =
            (0..self.len()).partition(|&subject| givers.iter().all(|gives| gives[subject]));
        let labels = Vec::from_iter(kept.iter().map(|&subject| self.labels[subject]));
        if !others.is_empty() && labels.iter().all(|&label| label == labels[0]) {
            return Err(Error::Evaluation(format!(
                "the {} samples that have every feature set belong to fewer than two families; compare other sets, or leave out --same-samples",
                kept.len()
            )));
        }
        warnings.count(
            "samples left out because they lack one of the feature sets",
            others.iter().map(|&subject| &self.member(subject).name),
        );
        self.own = kept.partition_point(|&subject| subject < self.own);
        (self.indexes, self.labels) = (self.indexes(&kept), labels);
        Ok(())
    }

    pub(super) fn len(&self) -> usize {
        self.indexes.len()
    }

    /// A subject's corpus, and its index there.
    pub(super) fn origin(&self, subject: usize) -> (&'a Corpus, usize) {
        (
            self.test_set
                .filter(|_| subject >= self.own)
                .unwrap_or(self.corpus),
            self.indexes[subject],
        )
    }

    pub(super) fn member(&self, subject: usize) -> &'a CorpusSample {
        let (corpus, index) = self.origin(subject);
        &corpus.members()[index]
    }

    pub(super) fn leakage(&self, least_overlap: f32) -> LeakageGroups {
        let subject = |(subject, &family)| {
            let (corpus, index) = self.origin(subject);
            Subject {
                corpus,
                index,
                family,
            }
        };
        LeakageGroups::new(
            &Vec::from_iter(self.labels.iter().enumerate().map(subject)),
            least_overlap,
        )
    }

    pub(super) fn label(&self, subject: usize) -> usize {
        self.labels[subject] as usize
    }

    pub(super) fn family_name(&self, family: usize) -> String {
        self.families[family].to_owned()
    }

    /// The indexes in their corpus of subjects that are all of the same one.
    pub(super) fn indexes(&self, subjects: &[usize]) -> Vec<usize> {
        subjects
            .iter()
            .map(|&subject| self.indexes[subject])
            .collect()
    }

    /// The features of test samples.
    pub(super) fn measure(
        &self,
        subjects: &[usize],
        vectorizer: &Vectorizer,
        progress: &Progress,
    ) -> Result<Vec<Measured>, Error> {
        vectorizer.measure_members(
            self.test_set.unwrap_or(self.corpus),
            &self.indexes(subjects),
            progress,
        )
    }
}
