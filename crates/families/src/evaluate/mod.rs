//! How well learners name samples that they have not seen.
//!
//! - `subjects`: the labelled samples, of one corpus or of two
//! - `rounds`: who is trained on and who is tested, round by round
//! - `trial`: choosing features, fitting and classifying, on one round's training samples alone
//! - `score`, `names`, `unseen` and `suspects`: what the verdicts show
//! - `predictions`: those verdicts, sample by sample
//! - `differences`, `paired_test` and `student`: whether two results differ beyond chance

mod differences;
mod names;
mod paired_test;
mod plan;
mod predictions;
mod result;
mod rounds;
mod score;
mod student;
mod subjects;
mod suspects;
mod trial;
mod unseen;

use malcast_progress::Progress;

pub use plan::{FeatureSet, Plan, Split};
pub use predictions::{Predictions, SamplePrediction};
pub use result::{
    Confusion, Difference, Evaluation, FamilyAccuracy, FamilyScore, MonthScore, Score, SplitMethod,
    SplitSummary, Unseen, UnseenFamily,
};
use rounds::Schedule;
use subjects::Subjects;
use trial::Trial;

pub use crate::Suspect;
use crate::leakage::LeakageGroups;
pub use crate::leakage::NEAR_COPIES;
use crate::{Corpus, Error, Warnings};

/// Trains and tests each of the plan's learners on each of its feature sets.
pub fn evaluate(
    corpus: &Corpus,
    plan: &Plan<'_>,
    progress: &Progress,
) -> Result<(Evaluation, Warnings), Error> {
    let mut warnings = Warnings::default();
    let (subjects, leakage, schedule) = split(corpus, plan, progress, &mut warnings)?;
    let steps = plan.features.len() * schedule.rounds.len() * (1 + plan.learners.len());
    progress.stage("Training and testing", steps as u64);
    let (mut trials, mut results, mut lacking) = (Vec::new(), Vec::new(), Vec::new());
    for set in &plan.features {
        let tried = match Trial::run_all(&subjects, &schedule, set, plan, progress) {
            Err(problem @ (Error::NoFeatures { .. } | Error::Evaluation(_))) => {
                lacking.extend((!set.is_optional).then_some((&set.name, problem)));
                continue;
            }
            tried => tried?,
        };
        for mut trial in tried {
            results.push(score::of(&mut trial, set, &subjects, &leakage, &schedule));
            trials.push(trial);
        }
    }
    warnings.count(
        "feature sets that cannot be computed from these samples",
        lacking.iter().map(|(name, _)| name),
    );
    let merit = |index: &usize| {
        (
            results[*index].samples,
            std::cmp::Reverse(results[*index].errors),
        )
    };
    let best = (0..results.len()).rev().max_by_key(merit);
    let best = best.ok_or_else(|| {
        let unasked =
            Error::Evaluation("no learner and features were given to evaluate".to_owned());
        lacking.pop().map_or(unasked, |(_, problem)| problem)
    })?;
    let suspects = suspects::of(&trials, best, &subjects);
    Ok((
        Evaluation {
            differences: differences::of(&trials, &subjects, &leakage),
            predictions: Predictions::new(trials, &results, &subjects, &leakage, &schedule),
            split: schedule.summary,
            results,
            best,
            suspects,
        },
        warnings,
    ))
}

/// For each sample or row that the corpus was given, the fold in which [`evaluate`] would test it,
/// counted from 0. One that it would never test has none.
pub fn folds(
    corpus: &Corpus,
    plan: &Plan<'_>,
    progress: &Progress,
) -> Result<Vec<Option<usize>>, Error> {
    let (subjects, _, schedule) = split(corpus, plan, progress, &mut Warnings::default())?;
    let rounds = schedule.rounds.iter().filter(|round| !round.is_hiding);
    let tested = rounds.flat_map(|round| round.test.iter().map(|&subject| (subject, round.fold)));
    let own = tested.filter(|&(subject, _)| subject < subjects.own);
    Ok(corpus.in_given_order(own.map(|(subject, fold)| (subjects.origin(subject).1, fold))))
}

fn split<'a>(
    corpus: &'a Corpus,
    plan: &Plan<'a>,
    progress: &Progress,
    warnings: &mut Warnings,
) -> Result<(Subjects<'a>, LeakageGroups, Schedule), Error> {
    let mut subjects = Subjects::new(corpus, plan.split.test_set(), warnings);
    if plan.same_samples {
        subjects.keep_shared(&plan.features, warnings)?;
    }
    progress.stage("Finding near-duplicates", 0);
    let leakage = subjects.leakage(plan.near_copies);
    warnings.count(
        "families that are nearly all near-duplicates, so some leak across folds and the accuracy on new variants is overstated",
        leakage.stricter_families.iter().map(|&family| subjects.families[family]),
    );
    let schedule = Schedule::new(&subjects, &leakage, plan, warnings)?;
    Ok((subjects, leakage, schedule))
}
