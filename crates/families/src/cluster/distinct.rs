//! The samples as given, and the result in their terms.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::space::{Space, keep_best, spread};
use super::{Cluster, ClusteredSample, Clustering};
use crate::{Corpus, Match};

/// The exemplar is chosen among so many members of a cluster, spread evenly.
const CANDIDATES: usize = 24;

/// A corpus in which identical samples count once.
pub(super) struct DistinctSamples<'a> {
    corpus: &'a Corpus,
    /// The member behind each sample of the space, in an order that is not that of the input.
    pub(super) distinct: Vec<usize>,
    /// For each of those, all members that have its content.
    copies: Vec<Vec<usize>>,
}

impl<'a> DistinctSamples<'a> {
    pub(super) fn new(corpus: &'a Corpus) -> Self {
        let members = corpus.members();
        let mut copies = vec![Vec::new(); members.len()];
        (0..members.len()).for_each(|index| copies[members[index].original].push(index));
        copies.retain(|copies| !copies.is_empty());
        let key = |&index: &usize| (members[index].sha256, &members[index].name);
        copies.iter_mut().for_each(|copies| copies.sort_by_key(key));
        copies.sort_by_key(|copies| key(&copies[0]));
        Self {
            corpus,
            distinct: copies.iter().map(|copies| copies[0]).collect(),
            copies,
        }
    }

    /// The result, from the communities of the space and each of its samples' nearest.
    pub(super) fn describe(
        &self,
        communities: &[Vec<usize>],
        nearest: &[Vec<Match>],
        space: &dyn Space,
    ) -> Clustering {
        let described = communities.par_iter().map(|community| {
            let members: Vec<_> = community
                .iter()
                .flat_map(|&sample| {
                    self.members(sample, nearest_other(sample, community, nearest, space))
                })
                .collect();
            (
                members,
                self.name(self.distinct[exemplar(community, space)]),
            )
        });
        let mut described: Vec<_> = described.collect();
        described.sort_by_cached_key(|(members, _)| {
            (
                Reverse(members.len()),
                members.iter().map(|&(index, _)| index).min(),
            )
        });

        let (mut clusters, mut samples) = (Vec::new(), Vec::new());
        for (cluster, (members, exemplar)) in (1..).zip(described) {
            let total: Option<f64> = members
                .iter()
                .map(|(_, member)| member.similarity.map(f64::from))
                .sum();
            let similarity = total.map(|total| (total / members.len() as f64) as f32);
            clusters.push(Cluster {
                cluster,
                samples: members.len(),
                exemplar,
                similarity,
            });
            samples.extend(
                members
                    .into_iter()
                    .map(|(index, member)| (index, ClusteredSample { cluster, ..member })),
            );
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
        nearest_other: Option<Match>,
    ) -> impl Iterator<Item = (usize, ClusteredSample)> {
        let copies = &self.copies[sample];
        copies.iter().map(move |&index| {
            let twin = copies
                .iter()
                .find(|&&other| other != index)
                .map(|&other| (other, 1.0));
            let nearest = twin.or(nearest_other.map(|nearest_other| {
                (
                    self.distinct[nearest_other.sample],
                    nearest_other.similarity,
                )
            }));
            let (nearest, similarity) = nearest
                .map(|(other, similarity)| (self.name(other), similarity))
                .unzip();
            (
                index,
                ClusteredSample {
                    sample: self.name(index),
                    cluster: 0,
                    nearest,
                    similarity,
                },
            )
        })
    }

    fn name(&self, index: usize) -> String {
        self.corpus.members()[index].name.clone()
    }
}

/// The most similar other sample of the community.
fn nearest_other(
    sample: usize,
    community: &[usize],
    nearest: &[Vec<Match>],
    space: &dyn Space,
) -> Option<Match> {
    let listed = nearest[sample]
        .iter()
        .find(|found| community.binary_search(&found.sample).is_ok());
    listed.copied().or_else(|| {
        let mut matches = space.matches(sample, &spread(community, CANDIDATES));
        keep_best(&mut matches, 1);
        matches.pop()
    })
}

fn exemplar(community: &[usize], space: &dyn Space) -> usize {
    let candidates = spread(community, CANDIDATES);
    let total_similarity = |&sample: &usize| {
        (
            space
                .matches(sample, &candidates)
                .iter()
                .map(|found| found.similarity)
                .sum::<f32>(),
            sample,
        )
    };
    let best = candidates
        .iter()
        .map(total_similarity)
        .max_by(|one, other| one.0.total_cmp(&other.0));
    best.map_or(community[0], |(_, sample)| sample)
}
