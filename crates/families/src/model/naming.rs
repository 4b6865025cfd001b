//! The rule that decides whether a sample gets a name.
//!
//! A family's score is its log-probability, plus what its exclusive content adds. The best family
//! is named if there is positive evidence for it, and if its *margin*, the log-odds of its score
//! against all the others, passes the model's threshold. Positive evidence is exclusive content.
//! Where that cannot be trusted alone, the sample must also hold the family's *core*, the strings
//! that all its samples hold, or else have a low novelty.

use malcast_samples::Platform;

use super::pooling::{Pooled, likeliest};
use super::{Model, ViewPrediction};
use crate::{FamilyId, Measured, Reason};

/// The constants of the rule. A model keeps those that it was trained with.
#[derive(Debug, Clone)]
pub(super) struct Naming {
    /// The margin that a name needs, at evenly spaced precisions from one half to one.
    pub(super) thresholds: Vec<f32>,
    /// A family of one sample cannot show what lasts, and needs this much more margin.
    pub(super) single_sample_margin: f32,
    /// From so many samples on, a family shows how far its members differ, so novelty counts.
    pub(super) ample_samples: usize,
    /// Content that all files of a platform share looks exclusive unless so many other families
    /// have files of that platform.
    pub(super) fewest_rivals: usize,
    /// A family has a core if its samples all hold so many strings.
    pub(super) fewest_core_strings: u32,
    /// The share of the core that any member holds, and the share that shows a sample to be one.
    pub(super) core_shares: [f32; 2],
    /// Without exclusive content to go by, a name needs this similarity to a training sample.
    pub(super) least_similarity: f32,
    /// `benign` needs this share of the sample's content to be in benign files.
    pub(super) benign_share: f32,
    /// Content that adds less than this to a score is no conflict.
    pub(super) least_conflict: f32,
    /// A probability of zero still has a logarithm.
    pub(super) least_probability: f32,
}

/// The evidence for the family with the best score.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Support {
    None,
    /// It has the family's content, but lacks most of its core, as a related program does.
    Partial,
    /// It is named if its margin passes the threshold.
    Positive,
    /// Benign files account for most of it, which needs no margin.
    AccountedFor,
}

/// The family with the best score.
pub(super) struct Candidate {
    pub(super) family: FamilyId,
    pub(super) margin: f32,
    pub(super) support: Support,
    is_benign: bool,
    /// By family: the scores, and the part of them that content gave.
    scores: Vec<f32>,
    content: Vec<f32>,
}

impl Naming {
    pub(super) const DEFAULT_PRECISION: f64 = 0.9;

    pub(super) fn new(thresholds: Vec<f32>) -> Self {
        Self {
            thresholds,
            single_sample_margin: 3.0,
            ample_samples: 20,
            fewest_rivals: 2,
            fewest_core_strings: 10,
            core_shares: [0.4, 0.9],
            least_similarity: 0.1,
            benign_share: 0.5,
            least_conflict: 4.0,
            least_probability: 1e-6,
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
    pub(super) fn candidate(
        &self,
        views: &[ViewPrediction<'_>],
        pooled: &Pooled,
        platform: &Platform,
    ) -> Candidate {
        let (naming, benign) = (&self.naming, self.vectorizer.benign());
        let mut content = vec![0.0; pooled.probabilities.len()];
        let total: f32 = views.iter().map(|view| view.model.weight).sum();
        for view in views {
            let overlaps = view.shared.iter().flat_map(|it| &it.overlaps);
            for it in overlaps.filter(|it| Some(it.family) != benign) {
                content[it.family.index()] +=
                    view.model.weight / total * it.amount_score + it.coverage_score;
            }
        }
        let score = |(probability, content): (&f32, &f32)| {
            (probability + naming.least_probability).ln() + content
        };
        let scores = Vec::from_iter(pooled.probabilities.iter().zip(&content).map(score));
        let family = likeliest(&scores, None).unwrap_or_default();

        let is_benign = Some(family) == benign;
        let is_near =
            family == pooled.guess && pooled.threshold.is_some_and(|it| pooled.novelty <= it);
        let mut shared = views.iter().flat_map(|view| &view.shared).peekable();
        let support = if shared.peek().is_none() {
            let least = if is_benign {
                naming.benign_share
            } else {
                naming.least_similarity
            };
            let has_sketches = views.iter().any(|view| view.part.sketches.is_some());
            let is_similar =
                !has_sketches || pooled.nearest.is_some_and(|it| it.similarity >= least);
            if is_near && is_similar {
                Support::Positive
            } else {
                Support::None
            }
        } else if is_benign {
            let share = shared.find_map(|it| it.benign_share).unwrap_or_default();
            if share > naming.benign_share {
                Support::AccountedFor
            } else {
                Support::None
            }
        } else if shared.any(|it| it.with(family).is_some()) {
            self.support_of_content(views, family, platform, is_near)
        } else {
            Support::None
        };
        Candidate {
            family,
            margin: margin(&scores, family, None),
            support,
            is_benign,
            scores,
            content,
        }
    }

    fn support_of_content(
        &self,
        views: &[ViewPrediction<'_>],
        family: FamilyId,
        platform: &Platform,
        is_near: bool,
    ) -> Support {
        let (naming, census) = (&self.naming, self.census());
        let mut indexes = views
            .iter()
            .flat_map(|view| view.part.content.iter().zip(&view.shared));
        let strings = indexes.find(|it| it.0.sampling.is_of_strings());
        let core = strings.filter(|it| it.0.cores[family.index()] >= naming.fewest_core_strings);
        let core = core.map(|it| it.1.with(family).map_or(0.0, |it| it.core_coverage));
        let [least, most] = naming.core_shares;

        let (size, holds_core) = (census.sizes[family.index()], core.map(|it| it >= most));
        let has_rivals = census
            .rivals(family, platform)
            .is_some_and(|it| it >= naming.fewest_rivals);
        let is_member = match (has_rivals, size >= naming.ample_samples) {
            (true, false) => true,
            (true, true) => is_near || holds_core == Some(true),
            // A runtime that could not be left out is most of the core, and of all that is near.
            (false, _) if platform.has_runtime => false,
            (false, _) => holds_core.unwrap_or(is_near),
        };
        match is_member {
            true if size > 1 && core.is_some_and(|it| it < least) => Support::Partial,
            true => Support::Positive,
            false => Support::None,
        }
    }

    /// The margin that a name needs.
    pub(super) fn least_margin(&self, family: FamilyId, precision: Option<f64>) -> f32 {
        let has_content = self
            .vectorizer
            .parts
            .iter()
            .any(|it| !it.content.is_empty());
        let is_single = has_content && self.census().sizes[family.index()] == 1;
        self.naming.threshold(precision) + f32::from(is_single) * self.naming.single_sample_margin
    }

    /// Whether what a packed sample shares with a family is held by packed samples alone. A copy of
    /// a training sample has its payload too.
    pub(super) fn rests_on_stub(
        &self,
        sample: &Measured,
        views: &[ViewPrediction<'_>],
        family: FamilyId,
    ) -> bool {
        let overlap = views
            .iter()
            .flat_map(|view| &view.shared)
            .find_map(|it| it.with(family));
        let mut own = self
            .vectorizer
            .samples
            .iter()
            .filter(|it| it.family == family);
        sample.packed == Some(true)
            && overlap.is_some_and(|it| it.may_be_stub)
            && !own.any(|it| it.sha256 == sample.sha256)
    }
}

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
        let is_level = |rival: f32| 2.0 * rival > self.content[self.family.index()];
        match (self.support, rival) {
            (_, Some(_)) if self.is_benign => Some(Reason::Conflict),
            (Support::Positive, Some(rival)) if is_level(rival) => Some(Reason::Conflict),
            (Support::AccountedFor, _) => None,
            (Support::Positive, _) if self.margin > threshold => None,
            (Support::None, _) if is_novel => Some(Reason::UnlikeEveryFamily),
            _ if is_novel && self.margin < threshold / 2.0 => Some(Reason::UnlikeEveryFamily),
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
