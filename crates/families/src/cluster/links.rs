//! Which neighbours are alike enough to be linked, and how strongly.
//!
//! A link of similarity `s` weighs `(s / sqrt(a * b))^SHARPNESS`, at most 1, where `a` and `b` are
//! what its two samples call close. So loose families hold together as well as tight ones, and a
//! tight one has little hold on a stray that is merely near it.

use rayon::prelude::*;

use super::louvain::Edge;
use super::space::{Space, spread};
use crate::Match;

/// So many samples show how like the corpus at large a sample is.
const BASELINE_SAMPLES: usize = 16;
/// A neighbour has to be so many times as similar as the least similar quarter of those,
const CONTRAST: f32 = 2.0;
/// but chance alone gives less than this,
const CHANCE: f32 = 0.01;
/// and this is enough in any corpus, for the corpus may be all of one family.
const AMPLE_SIMILARITY: f32 = 0.25;
/// A sample calls close what its third nearest is: the first may be a mere copy.
const CLOSE_RANK: usize = 2;
const SHARPNESS: i32 = 4;
/// Rarity hides what a family shares if it is large. So two samples that are left without links
/// are linked if they have this much in common, rare or not,
const LEAST_PLAIN_SIMILARITY: f32 = 0.35;
/// or, where unrelated samples share libraries, joined if they have this much.
const NEAR_DUPLICATE: f32 = 0.95;

pub(super) struct Links {
    pub(super) edges: Vec<Edge>,
    /// Pairs that are in one cluster, whatever the edges say.
    pub(super) joined: Vec<(usize, usize)>,
}

/// How similar a neighbour has to be.
#[derive(Debug, Clone, Copy)]
pub(super) enum Linking {
    /// Much more than the corpus at large is.
    Contrast,
    /// They share at least half of what is compared, at a resolution of 1.
    Majority,
}

impl Linking {
    /// The least similarity for each of so many samples.
    fn thresholds(self, space: &dyn Space, samples: usize, resolution: f64) -> Vec<f32> {
        match self {
            Self::Majority => vec![0.5f32.powf(1.0 / resolution as f32); samples],
            Self::Contrast => {
                let all = Vec::from_iter(0..samples);
                let others = spread(&all, BASELINE_SAMPLES);
                let least = |&sample: &usize| least_similarity(space.matches(sample, &others));
                all.par_iter().map(least).collect()
            }
        }
    }
}

/// The links of every sample to its nearest.
pub(super) fn links(space: &dyn Space, nearest: &[Vec<Match>], resolution: f64) -> Links {
    let least = space.linking().thresholds(space, nearest.len(), resolution);
    let close = |sample: usize| {
        let ranked = nearest[sample]
            .iter()
            .take(CLOSE_RANK + 1)
            .rfind(|found| found.similarity >= least[sample]);
        ranked.map_or(0.0, |found| found.similarity)
    };
    let mut edges = Vec::new();
    for (sample, matches) in nearest.iter().enumerate() {
        for &Match {
            sample: other,
            similarity,
        } in matches
        {
            if similarity >= least[sample].max(least[other]) {
                let scale = (close(sample).max(similarity) * close(other).max(similarity)).sqrt();
                edges.push((
                    sample as u32,
                    other as u32,
                    f64::from(similarity / scale).powi(SHARPNESS),
                ));
            }
        }
    }
    let mut joined = Vec::new();
    match space.linking() {
        Linking::Contrast => {
            let pairs = leftover_pairs(space, nearest, &edges, LEAST_PLAIN_SIMILARITY);
            edges.extend(pairs.into_iter().map(|(a, b)| (a as u32, b as u32, 1.0)));
        }
        Linking::Majority => {
            let least = NEAR_DUPLICATE.powf(1.0 / resolution as f32);
            joined = leftover_pairs(space, nearest, &edges, least);
        }
    }
    Links { edges, joined }
}

/// The neighbours without edges that have at least this plain similarity.
fn leftover_pairs(
    space: &dyn Space,
    nearest: &[Vec<Match>],
    edges: &[Edge],
    least: f32,
) -> Vec<(usize, usize)> {
    let mut is_left = vec![true; nearest.len()];
    for &(a, b, _) in edges {
        (is_left[a as usize], is_left[b as usize]) = (false, false);
    }
    let pairs = nearest
        .par_iter()
        .enumerate()
        .flat_map_iter(|(sample, matches)| matches.iter().map(move |found| (sample, found.sample)));
    pairs
        .filter(|&(a, b)| is_left[a] && is_left[b] && space.plain_similarity(a, b) >= least)
        .collect()
}

fn least_similarity(mut other_samples: Vec<Match>) -> f32 {
    other_samples.sort_by(|one, other| one.similarity.total_cmp(&other.similarity));
    let usual = other_samples
        .get(other_samples.len() / 4)
        .map_or(0.0, |found| found.similarity);
    (CONTRAST * usual).clamp(CHANCE, AMPLE_SIMILARITY)
}
