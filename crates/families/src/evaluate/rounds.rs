//! Who is trained on and who is tested, round by round.

use std::collections::BTreeSet;

use jiff::Timestamp;
use malcast_learn::stratified_folds;

use super::subjects::Subjects;
use super::{Plan, Split, SplitMethod, SplitSummary};
use crate::leakage::LeakageGroups;
use crate::{BENIGN, Error, Warnings};

/// A split in time tests one in so many samples, unless it is given a date.
const NEWEST: usize = 5;
/// Families are hidden in so many rounds, each family in one of them.
const HIDING_ROUNDS: usize = 5;

/// Subjects to train on, and others to test. Both lists ascend.
pub(super) struct Round {
    pub(super) train: Vec<usize>,
    pub(super) test: Vec<usize>,
    /// The number of the fold that it tests; 0 where the split has no folds.
    pub(super) fold: usize,
    /// Whether families were hidden on purpose. Such a round counts only for the unseen figures.
    pub(super) is_hiding: bool,
}

/// All rounds of an evaluation.
pub(super) struct Schedule {
    pub(super) rounds: Vec<Round>,
    /// For each subject, whether it is tested by a model that has seen a sample grouped with it.
    pub(super) is_repeat: Vec<bool>,
    pub(super) summary: SplitSummary,
}

impl Round {
    /// Trains on those for whom `is_tested` says no, and leaves out those for whom it says nothing.
    fn new(subjects: &Subjects<'_>, is_tested: impl Fn(usize) -> Option<bool>) -> Self {
        let side = |side| {
            (0..subjects.len())
                .filter(|&subject| is_tested(subject) == Some(side))
                .collect()
        };
        Self {
            train: side(false),
            test: side(true),
            fold: 0,
            is_hiding: false,
        }
    }

    fn trained(&self, subjects: &Subjects<'_>) -> BTreeSet<usize> {
        self.train
            .iter()
            .map(|&subject| subjects.label(subject))
            .collect()
    }
}

impl Schedule {
    pub(super) fn new(
        subjects: &Subjects<'_>,
        leakage: &LeakageGroups,
        plan: &Plan<'_>,
        warnings: &mut Warnings,
    ) -> Result<Self, Error> {
        let (method, rounds, cutoff) = match plan.split {
            Split::Folds(count) => (
                SplitMethod::Folds,
                folds(subjects, leakage, count, plan.seed),
                None,
            ),
            Split::Time(cutoff) => {
                let (round, cutoff) = in_time(subjects, leakage, cutoff, warnings)?;
                (SplitMethod::Time, vec![round], Some(cutoff))
            }
            Split::TestSet(_) => (
                SplitMethod::TestSet,
                vec![Round::new(subjects, |subject| {
                    Some(subject >= subjects.own)
                })],
                None,
            ),
        };
        let summary = SplitSummary {
            method,
            folds: rounds.len(),
            samples: subjects.len(),
            families: subjects.labels.iter().collect::<BTreeSet<_>>().len(),
            tested: 0,
            identical: leakage.identical,
            near_copies: leakage.near_copies,
            grouped: leakage.grouped,
            independent: leakage.independent,
            repeats: 0,
            of_new_families: 0,
            cutoff,
        };
        let mut schedule = Self {
            rounds,
            is_repeat: vec![false; subjects.len()],
            summary,
        };
        schedule
            .rounds
            .retain(|round| round.trained(subjects).len() > 1);
        schedule.count_tests(subjects, leakage, warnings);
        if schedule.summary.tested == 0 {
            return Err(nothing_to_test(&schedule.summary));
        }
        if plan.unseen {
            schedule.hide_families(subjects)?;
        }
        Ok(schedule)
    }

    fn count_tests(
        &mut self,
        subjects: &Subjects<'_>,
        leakage: &LeakageGroups,
        warnings: &mut Warnings,
    ) {
        let mut new_families = BTreeSet::new();
        for round in &self.rounds {
            let trained = round.trained(subjects);
            let mut is_seen = vec![false; leakage.independent];
            round
                .train
                .iter()
                .for_each(|&subject| is_seen[leakage.sets[subject] as usize] = true);
            for &subject in &round.test {
                if trained.contains(&subjects.label(subject)) {
                    self.is_repeat[subject] = is_seen[leakage.sets[subject] as usize];
                    self.summary.tested += 1;
                    self.summary.repeats += usize::from(self.is_repeat[subject]);
                } else {
                    self.summary.of_new_families += 1;
                    new_families.insert(subjects.families[subjects.label(subject)]);
                }
            }
        }
        warnings.count("families that are left out of the accuracy, since training had no sample of them when they were tested", new_families);
    }

    /// Under folds, all samples of a hidden family are tested, for it may have none in one fold.
    fn hide_families(&mut self, subjects: &Subjects<'_>) -> Result<(), Error> {
        let mut families: BTreeSet<usize> = self
            .rounds
            .iter()
            .flat_map(|round| round.trained(subjects))
            .collect();
        families.retain(|&family| subjects.families[family] != BENIGN);
        let (mut hiding, turns) = (Vec::new(), HIDING_ROUNDS.min(families.len()));
        for (turn, round) in self.rounds.iter().cycle().take(turns).enumerate() {
            let hidden: BTreeSet<usize> =
                families.iter().copied().skip(turn).step_by(turns).collect();
            let is_tested = |subject: usize| match hidden.contains(&subjects.label(subject)) {
                _ if round.test.binary_search(&subject).is_ok() => Some(true),
                true => (self.summary.method == SplitMethod::Folds).then_some(true),
                false => round.train.binary_search(&subject).ok().map(|_| false),
            };
            hiding.push(Round {
                is_hiding: true,
                ..Round::new(subjects, is_tested)
            });
        }
        hiding.retain(|round| round.trained(subjects).len() > 1);
        if hiding.is_empty() {
            return Err(Error::Evaluation("a test of unseen families needs three families or more, so that two are left to learn when one is hidden".to_owned()));
        }
        self.rounds.extend(hiding);
        Ok(())
    }
}

fn folds(subjects: &Subjects<'_>, leakage: &LeakageGroups, count: usize, seed: u64) -> Vec<Round> {
    let count = count.min(leakage.independent).max(1);
    let folds = stratified_folds(&subjects.labels, Some(&leakage.sets), count, seed);
    let round = |fold| Round {
        fold,
        ..Round::new(subjects, |subject| Some(folds[subject] == fold))
    };
    (0..count).map(round).collect()
}

/// A sample was first seen when its earliest identical copy was.
fn in_time(
    subjects: &Subjects<'_>,
    leakage: &LeakageGroups,
    cutoff: Option<Timestamp>,
    warnings: &mut Warnings,
) -> Result<(Round, Timestamp), Error> {
    let mut earliest = vec![None; subjects.len()];
    for (subject, &content) in leakage.contents.iter().enumerate() {
        let known = &mut earliest[content as usize];
        *known = known
            .iter()
            .copied()
            .chain(subjects.member(subject).first_seen)
            .min();
    }
    let seen = |subject: usize| earliest[leakage.contents[subject] as usize];
    let mut dates: Vec<Timestamp> = (0..subjects.len()).filter_map(seen).collect();
    dates.sort_unstable();
    let (Some(&first), Some(&last)) = (dates.first(), dates.last()) else {
        return Err(Error::Evaluation(
            "a split in time needs dates; add a column `first_seen` to the labels or to the table"
                .to_owned(),
        ));
    };
    let mut steps = (1..dates.len()).filter(|&index| dates[index - 1] < dates[index]);
    let start = match cutoff {
        Some(cutoff) => steps.find(|&index| dates[index - 1] < cutoff && cutoff <= dates[index]),
        None => steps.min_by_key(|&index| (dates.len() - index).abs_diff(dates.len() / NEWEST)),
    };
    let start = start.map(|index| dates[index]).ok_or_else(|| {
        let [first, last] = [first, last].map(|date| date.strftime("%F"));
        Error::Evaluation(format!("a split in time needs samples on both sides of its cutoff, and these were first seen from {first} to {last}"))
    })?;
    let undated = (0..subjects.len()).filter(|&subject| seen(subject).is_none());
    warnings.count(
        "samples left out because they have no date",
        undated.map(|subject| &subjects.member(subject).name),
    );
    Ok((
        Round::new(subjects, |subject| Some(seen(subject)? >= start)),
        start,
    ))
}

fn nothing_to_test(summary: &SplitSummary) -> Error {
    let advice = match summary.method {
        _ if summary.families < 2 => {
            "at least two families need samples that have the chosen features"
        }
        SplitMethod::Folds => {
            "a family needs two samples that are neither identical nor of one group"
        }
        SplitMethod::Time => {
            "the older samples must include two families, and the newer samples at least one of those; choose another cutoff"
        }
        SplitMethod::TestSet => {
            "the training samples must include two families, and the test set at least one of those, under the same name"
        }
    };
    Error::Evaluation(format!("no sample can be tested: {advice}"))
}
