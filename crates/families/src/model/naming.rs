//! The rule that decides whether a sample gets a name.
//!
//! A family's score is its log-probability, plus what its exclusive content adds. The best family
//! is named if there is positive evidence for it, and if its *margin*, the log-odds of its score
//! against all the others, passes the model's threshold. Positive evidence is exclusive content.
//! Where a model has none to go by, or it cannot be trusted alone, it is also a low novelty.

use malcast_samples::Kind;

use super::pooling::{Pooled, likeliest};
use super::{Model, ViewPrediction};
use crate::{FamilyId, Reason};

/// The constants of the rule. A model keeps those that it was trained with.
#[derive(Debug, Clone)]
pub(super) struct Naming {
    /// The margin that a name needs, at evenly spaced precisions from one half to one.
    pub(super) thresholds: Vec<f32>,
    /// From so many samples on, a family shows how far its members differ, so novelty counts.
    pub(super) ample_samples: usize,
    /// Content that all files of a kind share looks exclusive unless so many other families have
    /// files of that kind.
    pub(super) fewest_rivals: usize,
    /// Without exclusive content to go by, a name needs this similarity to a training sample.
    pub(super) least_similarity: f32,
    /// `benign` needs this share of the sample's content to be in benign files.
    pub(super) benign_share: f32,
    /// Content that adds less than this to a score is no conflict.
    pub(super) least_conflict: f32,
}

/// The family with the best score, and what speaks for it.
pub(super) struct Candidate {
    pub(super) family: FamilyId,
    pub(super) margin: f32,
    pub(super) has_evidence: bool,
    is_benign: bool,
    /// Whether it is `benign` by the share of its content, which needs no margin.
    is_accounted_for: bool,
    /// By family: the scores, and the part of them that content gave.
    scores: Vec<f32>,
    content: Vec<f32>,
}

impl Naming {
    pub(super) const DEFAULT_PRECISION: f64 = 0.9;

    pub(super) fn new(thresholds: Vec<f32>) -> Self {
        Self {
            thresholds,
            ample_samples: 20,
            fewest_rivals: 2,
            least_similarity: 0.1,
            benign_share: 0.5,
            least_conflict: 4.0,
        }
    }

    /// The threshold of the first precision that is at least this one.
    pub(super) fn threshold(&self, precision: Option<f64>) -> f32 {
        let share = 2.0 * precision.unwrap_or(Self::DEFAULT_PRECISION) - 1.0;
        let last = self.thresholds.len() - 1;
        self.thresholds[((share * last as f64 - 1e-6).ceil() as usize).min(last)]
    }
}

impl Model {
    /// `kind` is that of the sample's file.
    pub(super) fn candidate(
        &self,
        views: &[ViewPrediction<'_>],
        pooled: &Pooled,
        kind: Option<Kind>,
    ) -> Candidate {
        let (naming, benign) = (&self.naming, self.vectorizer.benign());
        let shared = || views.iter().flat_map(|view| &view.shared);
        let mut content = vec![0.0; pooled.probabilities.len()];
        for &(family, score) in shared().flat_map(|it| &it.scores) {
            content[family.index()] += if Some(family) == benign { 0.0 } else { score };
        }
        let score =
            |(probability, content): (&f32, &f32)| (probability + LEAST_PROBABILITY).ln() + content;
        let scores = Vec::from_iter(pooled.probabilities.iter().zip(&content).map(score));
        let family = likeliest(&scores, None).unwrap_or_default();

        let is_benign = Some(family) == benign;
        let is_near =
            family == pooled.guess && pooled.threshold.is_some_and(|it| pooled.novelty <= it);
        let has_evidence = if shared().next().is_none() {
            let least = if is_benign {
                naming.benign_share
            } else {
                naming.least_similarity
            };
            let has_sketches = views.iter().any(|view| view.part.sketches.is_some());
            is_near && (!has_sketches || pooled.nearest.is_some_and(|it| it.similarity >= least))
        } else if is_benign {
            let share = shared().find_map(|it| it.benign_share);
            share.is_some_and(|share| share > naming.benign_share)
        } else {
            let of_kind = self
                .census()
                .kinds
                .get(&kind)
                .map_or(&[][..], Vec::as_slice);
            let is_enough = self.census().sizes[family.index()] < naming.ample_samples
                && of_kind.len() > naming.fewest_rivals
                && of_kind.binary_search(&family).is_ok();
            shared().flat_map(|it| &it.scores).any(|it| it.0 == family) && (is_enough || is_near)
        };
        Candidate {
            family,
            margin: margin(&scores, family, None),
            has_evidence,
            is_benign,
            is_accounted_for: is_benign && has_evidence && shared().next().is_some(),
            scores,
            content,
        }
    }
}

/// A probability of zero still has a logarithm.
const LEAST_PROBABILITY: f32 = 1e-6;

impl Candidate {
    /// The scores as probabilities, for a verdict in which content overrules the learners.
    pub(super) fn probabilities(&self) -> Vec<f32> {
        let best = self.scores[self.family.index()];
        let odds = self.scores.iter().map(|score| (score - best).exp());
        let total: f32 = odds.clone().sum();
        odds.map(|odds| odds / total).collect()
    }

    /// Why the sample gets no name, if it gets none.
    pub(super) fn objection(
        &self,
        naming: &Naming,
        threshold: f32,
        is_novel: bool,
    ) -> Option<Reason> {
        // The content of another family, if that would name it were this one not there.
        let rival = likeliest(&self.content, Some(self.family))
            .filter(|&rival| margin(&self.content, rival, Some(self.family)) > threshold)
            .map(|rival| self.content[rival.index()])
            .filter(|&content| content > naming.least_conflict);
        let is_named = self.is_accounted_for || self.has_evidence && self.margin > threshold;
        let is_level =
            |rival: f32| rival + naming.least_conflict / 2.0 > self.content[self.family.index()];
        match rival {
            Some(rival) if self.is_benign || self.has_evidence && is_level(rival) => {
                Some(Reason::Conflict)
            }
            _ if is_named => None,
            _ if is_novel && (!self.has_evidence || self.margin < threshold / 2.0) => {
                Some(Reason::UnlikeEveryFamily)
            }
            _ => Some(Reason::Unsure),
        }
    }
}

/// `score - ln(sum of exp(other scores))`, apart from one other family.
fn margin(scores: &[f32], family: FamilyId, except: Option<FamilyId>) -> f32 {
    let is_other = |&index: &usize| index != family.index() && Some(FamilyId::new(index)) != except;
    let others = (0..scores.len())
        .filter(is_other)
        .map(|index| scores[index]);
    let best = others.clone().fold(f32::MIN, f32::max);
    let sum: f32 = others.map(|score| (score - best).exp()).sum();
    scores[family.index()] - if sum > 0.0 { best + sum.ln() } else { 0.0 }
}
