//! What unfolds under a verdict.

use malcast_families::{Evidence, Verdict};

use super::{Concern, Entry};
use crate::layout::{Cell, Detail, decimal, isolated, percent};

pub(super) fn of(entry: &Entry<'_>) -> Vec<Detail> {
    let verdict = entry.verdict;
    let likely = |family: &str, probability: f32| {
        Cell::text(family).noting(format!("probability {}", percent(probability.into(), 1)))
    };
    let runner_up = verdict.runner_up.as_ref();
    let margin = verdict
        .margin
        .zip(verdict.least_margin)
        .map(|(margin, least)| {
            Cell::decimal(f64::from(margin), 1)
                .noting(format!("where a name needs {}", decimal(least.into(), 1)))
        });
    let (guess, evidence_term) = match verdict.reason {
        Some(_) => ("Rejected guess", "Evidence for the rejected guess"),
        None => ("Verdict", "Evidence"),
    };
    // The verdict's own nearest sample comes from one view, so the search over all may not find it.
    let nearest = verdict
        .nearest
        .iter()
        .filter(|nearest| entry.similar.iter().all(|it| it.name != nearest.sample))
        .map(|it| training_sample(&it.sample, &it.family, it.similarity, ""));
    let similar = entry
        .similar
        .iter()
        .map(|it| training_sample(&it.name, &it.family, it.similarity, " over all views"));
    let details = [
        Detail::texts("Reason", entry.concern.map(Concern::meaning)),
        Detail::texts("SHA-256", &verdict.sha256),
        Detail::texts("Duplicate of", &verdict.duplicate_of),
        Detail::texts("Layers, outermost first", &verdict.layers),
        Detail::texts("Parts", &verdict.parts),
        Detail::of(guess, [likely(&verdict.guess, verdict.probability)]),
        Detail::of(
            evidence_term,
            verdict.evidence.iter().map(|it| evidence(it, verdict)),
        ),
        Detail::of(
            "Runner-up",
            runner_up.map(|it| likely(&it.family, it.probability)),
        ),
        Detail::of("Margin", margin),
        Detail::of("Novelty", [Cell::decimal(f64::from(verdict.novelty), 2)]),
        Detail::of("Nearest samples", nearest.chain(similar)),
    ];
    details.into_iter().flatten().collect()
}

fn training_sample(name: &str, family: &str, similarity: f32, measure: &str) -> Cell {
    let note = format!(
        "{}, similarity {}{measure}",
        isolated(family),
        decimal(similarity.into(), 2)
    );
    Cell::text(name).noting(note)
}

fn evidence(evidence: &Evidence, verdict: &Verdict) -> Cell {
    let family = isolated(&verdict.guess);
    let support = match (evidence.holders, evidence.support()) {
        (Some(_), Some(support)) => format!("in {family}: {support}"),
        (None, Some(support)) => format!("{support} in {family}"),
        (_, None) => format!("{} of the support", percent(evidence.weight.into(), 0)),
    };
    let location = evidence
        .location()
        .map(|it| format!("at {}; ", isolated(&it)));
    Cell::text(&evidence.text).noting(location.unwrap_or_default() + &support)
}
