//! How many of a rule's strings make a match.

use super::cover::MOST_STRINGS;
use super::grow::Draft;
use super::guard::Guard;
use super::samples::{DRAFTS, FOLDS, Family, RuleSamples};
use super::scan::FileMatch;
use super::{Hits, NoRule, Variant};

/// A rule keeps so many of its first strings. Those are the most widely held, and the later ones
/// may be a rare variant's or a library's.
const LENGTHS: [usize; 3] = [8, 16, MOST_STRINGS];
/// One or two strings may be in a file by chance.
pub(super) const LOWEST: usize = 3;
/// A sound rule matches at least this share of its family's samples that were set aside.
const LEAST_COVERAGE: f64 = 0.25;
/// It matches at most this share of the other samples that were set aside, or one of them.
const MOST_FALSE_HITS: f64 = 0.02;

/// What a rule asks of a file.
#[derive(Debug, Clone, Copy)]
pub(super) enum Condition {
    /// So many of so many first strings.
    Some(Variant),
    /// All the strings of one variant.
    All,
}

impl Condition {
    /// What it asks of a variant that has so many strings.
    pub(super) fn of(self, strings: usize) -> Variant {
        match self {
            Self::Some(asked) => Variant {
                strings: strings.min(asked.strings),
                ..asked
            },
            Self::All => Variant {
                strings,
                threshold: strings.max(LOWEST),
            },
        }
    }
}

/// One family's drafts, and the files that hold their strings and pass their guards.
pub(super) struct Trials<'a> {
    input: &'a RuleSamples<'a>,
    index: usize,
    family: &'a Family<'a>,
    drafts: &'a [Draft; DRAFTS],
    findings: Vec<FileMatch>,
    /// That of the rule.
    pub(super) guard: Guard,
}

impl<'a> Trials<'a> {
    pub(super) fn new(
        input: &'a RuleSamples<'a>,
        index: usize,
        drafts: &'a [Draft; DRAFTS],
        mut findings: Vec<FileMatch>,
    ) -> Self {
        let family = &input.families[index];
        let guards: [Guard; DRAFTS] = std::array::from_fn(|draft| {
            let own = findings.iter().filter(|it| {
                let sample = &input.samples[it.sample];
                it.draft == FOLDS && sample.family == Some(index) && family.may_use(sample, draft)
            });
            Guard::of(own.map(|it| &it.shape))
        });
        findings.retain(|it| guards[it.draft].admits(&it.shape));
        let [.., guard] = guards;
        Self {
            input,
            index,
            family,
            drafts,
            findings,
            guard,
        }
    }

    /// One finding for each sample that the rule matches, or that its trial does if `is_set_aside`.
    /// It is that of the sample's file, if that matches.
    fn matches(&self, condition: Condition, is_set_aside: bool) -> Vec<&FileMatch> {
        let is_match = |finding: &&FileMatch| {
            let mut variants = self.drafts[finding.draft].iter().zip(finding.held);
            (finding.draft != FOLDS) == is_set_aside
                && variants.any(|(patterns, held)| {
                    let Variant { strings, threshold } = condition.of(patterns.len());
                    (held % (1 << strings)).count_ones() as usize >= threshold
                })
        };
        let mut matches = Vec::from_iter(self.findings.iter().filter(is_match));
        matches.dedup_by_key(|it| it.sample);
        matches
    }

    fn is_own(&self, finding: &FileMatch) -> bool {
        self.input.samples[finding.sample].family == Some(self.index)
    }

    /// The rule's matches within its family.
    pub(super) fn own_matches(&self, condition: Condition) -> Vec<&FileMatch> {
        let mut matches = self.matches(condition, false);
        matches.retain(|it| self.is_own(it));
        matches
    }

    pub(super) fn hits(&self, condition: Condition, is_set_aside: bool) -> Hits {
        let matches = self.matches(condition, is_set_aside);
        let own = matches.iter().filter(|it| self.is_own(it)).count();
        let counts_own = !is_set_aside || self.family.has_folds;
        Hits {
            matched: if counts_own { own } else { 0 },
            samples: if counts_own { self.family.size } else { 0 },
            false_hits: matches.len() - own,
            other_samples: self.input.samples.len() - self.family.size,
        }
    }

    /// The condition of a sound rule.
    pub(super) fn condition(&self) -> Result<Condition, NoRule> {
        if self.family.is_tested {
            let best = LENGTHS.iter().filter_map(|&length| self.threshold(length));
            // Of equals, this is the longest.
            let best = best.max_by(|one, other| self.merit(*one).total_cmp(&self.merit(*other)));
            let best = best.ok_or(NoRule::NothingShared)?;
            return check_soundness(self.hits(best, true)).map(|()| best);
        }
        if self.own_matches(Condition::All).is_empty() {
            return Err(NoRule::NothingShared);
        }
        // Few new builds hold all of a core, so the trials only have to show that they hold some.
        let some = Condition::Some(Variant {
            strings: MOST_STRINGS,
            threshold: LOWEST,
        });
        let matched = self.hits(some, true).matched;
        check_soundness(Hits {
            matched,
            ..self.hits(Condition::All, true)
        })
        .map(|()| Condition::All)
    }

    /// Sound before unsound, and then by F1 on the samples set aside.
    fn merit(&self, condition: Condition) -> f64 {
        let hits = self.hits(condition, true);
        let f1 = match hits.samples {
            0 => 1.0 / (1 + hits.false_hits) as f64,
            _ => 2.0 * hits.matched as f64 / (hits.matched + hits.false_hits + hits.samples) as f64,
        };
        f64::from(u8::from(check_soundness(hits).is_ok())) + f1
    }

    /// Of the thresholds with the most merit, the one in the middle. It is the highest if none of
    /// the family's samples could be set aside, or if another sample holds several strings of a
    /// trial: then some strings are a library's.
    ///
    /// It asks for no more than half of the strings, since new variants lose some, and for no
    /// more than the rule's own samples hold. `None` if those hold too few for any threshold.
    fn threshold(&self, length: usize) -> Option<Condition> {
        let strings = length.min(self.drafts[FOLDS].first()?.len());
        let at = |threshold| {
            Condition::Some(Variant {
                strings: length,
                threshold,
            })
        };
        let reachable = self.hits(at(LOWEST), false).matched;
        let is_reached = |&condition: &Condition| {
            let promised = match self.family.has_folds {
                true => self.hits(condition, true).matched.min(reachable),
                false => reachable,
            };
            self.hits(condition, false).matched >= promised.max(1)
        };
        let possible = (LOWEST..=(strings / 2).max(LOWEST))
            .map(at)
            .filter(is_reached);
        let mut possible = Vec::from_iter(possible.map(|it| (it, self.merit(it))));
        let best = possible.iter().map(|it| it.1).fold(0.0, f64::max);
        possible.retain(|it| it.1 == best);
        let last = possible.len().checked_sub(1)?;
        let is_safe = self.family.has_folds && self.hits(at(LOWEST), true).false_hits == 0;
        Some(possible[if is_safe { last / 2 } else { last }].0)
    }
}

fn check_soundness(set_aside: Hits) -> Result<(), NoRule> {
    if set_aside.samples > 0 && set_aside.coverage() < LEAST_COVERAGE {
        return Err(NoRule::LowCoverage(set_aside));
    }
    if set_aside.false_hits as f64 > (MOST_FALSE_HITS * set_aside.other_samples as f64).max(1.0) {
        return Err(NoRule::FalseHits(set_aside));
    }
    Ok(())
}
