//! The samples as given, and the result in their terms.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::community::Community;
use super::{Cluster, ClusteredSample, Clustering, MemberContent};
use crate::{Corpus, CorpusSample, Match, Warnings};

/// A file or a row.
pub(super) struct GivenSample<'a> {
    pub(super) name: &'a str,
    pub(super) sha256: Option<[u8; 32]>,
    pub(super) is_empty: bool,
}

/// Samples of which identical ones count once, numbered in an order that is not that of the input.
pub(super) struct DistinctSamples<'a> {
    given: Vec<GivenSample<'a>>,
    /// For each distinct sample, the indexes of all that have its content.
    copies: Vec<Vec<usize>>,
}

impl<'a> DistinctSamples<'a> {
    pub(super) fn of_files(given: Vec<GivenSample<'a>>) -> Self {
        let mut firsts = HashMap::default();
        let original = |(index, file): (usize, &GivenSample)| {
            (file.sha256).map_or(index, |hash| *firsts.entry(hash).or_insert(index))
        };
        let originals = Vec::from_iter(given.iter().enumerate().map(original));
        Self::new(given, originals.into_iter())
    }

    pub(super) fn of_corpus(corpus: &'a Corpus) -> Self {
        let given = |member: &'a CorpusSample| GivenSample {
            name: &member.name,
            sha256: member.sha256,
            is_empty: member.is_empty(),
        };
        let members = || corpus.members().iter();
        let originals = members().map(|it| it.original);
        Self::new(members().map(given).collect(), originals)
    }

    /// `originals` has, for each sample, the index of the first with its content.
    fn new(given: Vec<GivenSample<'a>>, originals: impl Iterator<Item = usize>) -> Self {
        let mut copies = vec![Vec::new(); given.len()];
        (originals.enumerate()).for_each(|(index, original)| copies[original].push(index));
        copies.retain(|copies| !copies.is_empty());
        let key = |&index: &usize| (given[index].sha256, given[index].name);
        copies.iter_mut().for_each(|copies| copies.sort_by_key(key));
        copies.sort_by_key(|copies| key(&copies[0]));
        Self { given, copies }
    }

    pub(super) fn len(&self) -> usize {
        self.copies.len()
    }

    /// How many of the given samples a distinct one stands for.
    pub(super) fn copies(&self, sample: usize) -> usize {
        self.copies[sample].len()
    }

    /// The index of one of those.
    pub(super) fn first_copy(&self, sample: usize) -> usize {
        self.copies[sample][0]
    }

    pub(super) fn warnings(&self) -> Warnings {
        let mut warnings = Warnings::default();
        let empty = self.given.iter().filter(|it| it.is_empty);
        warnings.count(
            "empty samples, which are like no other",
            empty.map(|it| it.name),
        );
        warnings
    }

    /// The result, from the communities of the distinct samples and what each of them shares.
    pub(super) fn describe(&self, mut found: Vec<(Community, Vec<MemberContent>)>) -> Clustering {
        found.sort_by_cached_key(|(community, _)| {
            let indexes = || community.members.iter().flat_map(|it| &self.copies[it.0]);
            (Reverse(indexes().count()), indexes().min().copied())
        });
        let (mut clusters, mut samples) = (Vec::new(), Vec::new());
        for (cluster, (community, shared)) in (1..).zip(found) {
            let members = community.members.iter();
            let members = members.flat_map(|&(it, nearest)| self.members(it, cluster, nearest));
            let members = Vec::from_iter(members);
            let total: Option<f64> = members
                .iter()
                .map(|(_, member)| member.similarity.map(f64::from))
                .sum();
            clusters.push(Cluster {
                cluster,
                samples: members.len(),
                exemplar: self.name(self.first_copy(community.exemplar)),
                similarity: total.map(|total| (total / members.len() as f64) as f32),
                shared,
            });
            samples.extend(members);
        }
        samples.sort_unstable_by_key(|&(index, _)| index);
        Clustering {
            clusters,
            samples: samples.into_iter().map(|(_, member)| member).collect(),
        }
    }

    /// A sample's copies with their indexes. Each one's nearest is another copy, or else `nearest_other`.
    fn members(
        &self,
        sample: usize,
        cluster: usize,
        nearest_other: Option<Match>,
    ) -> impl Iterator<Item = (usize, ClusteredSample)> {
        let copies = &self.copies[sample];
        let nearest_other = nearest_other.map(|it| (self.first_copy(it.sample), it.similarity));
        copies.iter().map(move |&index| {
            let twin = copies.iter().find(|&&other| other != index);
            let (nearest, similarity) = (twin.map(|&other| (other, 1.0)).or(nearest_other))
                .map(|(other, similarity)| (self.name(other), similarity))
                .unzip();
            let member = ClusteredSample {
                sample: self.name(index),
                cluster,
                nearest,
                similarity,
                sha256: self.given[index].sha256.map(hex::encode),
            };
            (index, member)
        })
    }

    fn name(&self, index: usize) -> String {
        self.given[index].name.to_owned()
    }
}
