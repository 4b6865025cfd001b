//! Joins communities whose members are about as like each other's as like their own.
//!
//! Links reach only the nearest few, so a large and even family falls into arbitrary parts.

use std::collections::BTreeSet;

use malcast_progress::{Cancelled, Progress};
use rayon::prelude::*;

use super::space::{Space, spread};

/// So many members represent a community.
const REPRESENTATIVES: usize = 8;
/// So many of a representative's nearest representatives propose a merger.
const PROPOSALS: usize = 12;
/// The odds of the similarity between two communities have to be this share of those within the
/// tighter one. Odds serve alike where samples share little and where they differ little.
const LEAST_ODDS_RATIO: f32 = 0.7;
/// Differences above this similarity make no other family.
const SAME: f32 = 0.9;

/// The merged communities. Each is a list of samples, ascending.
pub(super) fn merged(
    space: &dyn Space,
    mut communities: Vec<Vec<usize>>,
    resolution: f64,
    progress: &Progress,
) -> Result<Vec<Vec<usize>>, Cancelled> {
    let least = LEAST_ODDS_RATIO.powf(1.0 / resolution as f32);
    loop {
        let representatives: Vec<Vec<usize>> = communities
            .iter()
            .map(|members| spread(members, REPRESENTATIVES))
            .collect();
        let within: Vec<f32> = representatives
            .par_iter()
            .map(|own| mean_similarity(space, own, own))
            .collect();
        let odds_ratio = |(a, b): (usize, usize)| {
            let between = odds(mean_similarity(
                space,
                &representatives[a],
                &representatives[b],
            ));
            (between / odds(within[a].max(within[b])), a, b)
        };
        let mut pairs: Vec<_> = proposals(space, &representatives, progress)?
            .into_par_iter()
            .map(odds_ratio)
            .collect();
        pairs.retain(|&(odds_ratio, ..)| odds_ratio >= least);
        if pairs.is_empty() {
            return Ok(communities);
        }
        pairs.sort_by(|one, other| other.0.total_cmp(&one.0));
        join(&mut communities, pairs.into_iter().map(|(_, a, b)| (a, b)));
    }
}

/// Joins the pairs in turn. A community joins once, and is then measured anew, so that no chain of
/// similarities joins unlike ends together.
fn join(communities: &mut Vec<Vec<usize>>, pairs: impl Iterator<Item = (usize, usize)>) {
    let mut is_taken = vec![false; communities.len()];
    for (a, b) in pairs {
        if !is_taken[a] && !is_taken[b] {
            (is_taken[a], is_taken[b]) = (true, true);
            let members = std::mem::take(&mut communities[b]);
            communities[a].extend(members);
            communities[a].sort_unstable();
        }
    }
    communities.retain(|members| !members.is_empty());
}

fn odds(similarity: f32) -> f32 {
    similarity.min(SAME) / (1.0 - similarity.min(SAME))
}

/// The pairs of communities, of two members or more, that have representatives near one another.
fn proposals(
    space: &dyn Space,
    representatives: &[Vec<usize>],
    progress: &Progress,
) -> Result<BTreeSet<(usize, usize)>, Cancelled> {
    let plural = representatives
        .iter()
        .enumerate()
        .filter(|(_, own)| own.len() > 1);
    let mut assignments: Vec<(usize, usize)> = plural
        .flat_map(|(community, own)| own.iter().map(move |&sample| (sample, community)))
        .collect();
    assignments.sort_unstable();
    let (samples, communities): (Vec<usize>, Vec<usize>) = assignments.into_iter().unzip();
    let mut pairs = BTreeSet::new();
    for (matches, &own) in space
        .nearest(&samples, PROPOSALS, &progress.muted())?
        .iter()
        .zip(&communities)
    {
        let others = matches
            .iter()
            .map(|found| communities[samples.partition_point(|&sample| sample < found.sample)]);
        pairs.extend(
            others
                .filter(|&other| other != own)
                .take(2)
                .map(|other| (own.min(other), own.max(other))),
        );
    }
    Ok(pairs)
}

fn mean_similarity(space: &dyn Space, some: &[usize], others: &[usize]) -> f32 {
    let matches: Vec<_> = some
        .iter()
        .flat_map(|&sample| space.matches(sample, others))
        .collect();
    matches.iter().map(|found| found.similarity).sum::<f32>() / matches.len().max(1) as f32
}
