//! The communities of a space, each with its most typical member.

use malcast_progress::{Cancelled, Progress};
use rayon::prelude::*;

use super::space::{Space, keep_best, spread};
use super::{links, louvain, merge};
use crate::Match;
use crate::sets::DisjointSets;

/// So many of each sample's nearest may be linked to it.
const NEIGHBOURS: usize = 15;
/// The exemplar is chosen among so many members of a community, spread evenly.
const CANDIDATES: usize = 24;

/// Some samples that belong together.
pub(super) struct Community {
    /// Each with the most similar other member.
    pub(super) members: Vec<(usize, Option<Match>)>,
    /// The member that is most like the others.
    pub(super) exemplar: usize,
}

impl Community {
    /// The same, where each sample has the number at its index.
    pub(super) fn renumbered(mut self, numbers: &[usize]) -> Self {
        for (member, nearest) in &mut self.members {
            *member = numbers[*member];
            (nearest.iter_mut()).for_each(|it| it.sample = numbers[it.sample]);
        }
        self.exemplar = numbers[self.exemplar];
        self
    }
}

/// Groups a space of so many samples.
pub(super) fn communities(
    space: &dyn Space,
    samples: usize,
    resolution: f64,
    progress: &Progress,
) -> Result<Vec<Community>, Cancelled> {
    progress.stage("Finding neighbours", samples as u64);
    let nearest = space.nearest(&Vec::from_iter(0..samples), NEIGHBOURS, progress)?;
    progress.stage("Clustering", 0);
    let links = links::links(space, &nearest, resolution);
    let lists = louvain::communities(samples, &links.edges, resolution, progress)?;
    let lists = joined(samples, &lists, &links.joined);
    let lists = merge::merged(space, lists, resolution, progress)?;
    let community = |list: &Vec<usize>| {
        let member = |&sample: &usize| (sample, nearest_other(sample, list, &nearest, space));
        Community {
            members: list.iter().map(member).collect(),
            exemplar: exemplar(list, space),
        }
    };
    Ok(lists.par_iter().map(community).collect())
}

/// The lists of so many samples, where those that a pair spans have become one.
fn joined(samples: usize, lists: &[Vec<usize>], pairs: &[(usize, usize)]) -> Vec<Vec<usize>> {
    let mut sets = DisjointSets::new(samples);
    let within = lists
        .iter()
        .flat_map(|list| list.iter().map(|&it| (list[0], it)));
    for (a, b) in within.chain(pairs.iter().copied()) {
        sets.join(a, b);
    }
    let mut lists = vec![Vec::new(); sets.count()];
    for (sample, set) in sets.numbers().into_iter().enumerate() {
        lists[set as usize].push(sample);
    }
    lists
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
