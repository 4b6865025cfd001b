//! How often a name is wrong: in all, as the threshold moves, and month by month.

use std::collections::BTreeMap;

use super::MonthScore;
use super::subjects::Subjects;
use super::trial::{Prediction, share};

/// The risk-coverage curve has about so many points.
const POINTS: usize = 100;

pub(super) fn wrong_share<'a>(
    all: impl Iterator<Item = &'a Prediction>,
    subjects: &Subjects<'_>,
) -> Option<f64> {
    share(all.filter(|it| it.is_named()), |it| !it.is_right(subjects))
}

pub(super) fn risk_coverage<'a>(
    all: impl Iterator<Item = &'a Prediction>,
    subjects: &Subjects<'_>,
) -> Vec<(f64, f64)> {
    let mut all = Vec::from_iter(all);
    all.sort_by(|one, other| other.margin.total_cmp(&one.margin));
    let (mut named, mut wrong) = (0, 0);
    let point = |next: &[&Prediction]| {
        named += next.len();
        wrong += next.iter().filter(|it| !it.is_right(subjects)).count();
        (named as f64 / all.len() as f64, wrong as f64 / named as f64)
    };
    all.chunks(all.len().div_ceil(POINTS).max(1))
        .map(point)
        .collect()
}

pub(super) fn by_month<'a>(
    all: impl Iterator<Item = &'a Prediction>,
    subjects: &Subjects<'_>,
) -> Vec<MonthScore> {
    let mut months = BTreeMap::<String, Vec<&Prediction>>::new();
    for prediction in all {
        if let Some(date) = subjects.member(prediction.subject).first_seen {
            months
                .entry(date.strftime("%Y-%m").to_string())
                .or_default()
                .push(prediction);
        }
    }
    let score = |(month, tested): (String, Vec<&Prediction>)| {
        let tested = || tested.iter().copied();
        MonthScore {
            month,
            samples: tested().len(),
            accuracy: share(tested(), |it| it.is_right(subjects)).unwrap_or_default(),
            named: share(tested(), Prediction::is_named).unwrap_or_default(),
            wrong_names: wrong_share(tested(), subjects),
        }
    };
    months.into_iter().map(score).collect()
}
