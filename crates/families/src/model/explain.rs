//! The evidence for a family: its exclusive content, or else the features that decided.

use malcast_learn::{Contribution, Kind};

use super::ViewPrediction;
use crate::{Content, Evidence, FamilyId, Match};

/// At most `limit` pieces of the family's exclusive content, from each kind of it in turn.
pub(super) fn content(
    views: &[ViewPrediction<'_>],
    family: FamilyId,
    limit: usize,
) -> Vec<Evidence> {
    let mut found = Vec::new();
    for shared in views.iter().flat_map(|view| view.shared.iter().rev()) {
        found.extend(
            shared
                .findings
                .iter()
                .filter(|it| it.family == family)
                .enumerate(),
        );
    }
    found.sort_by_key(|&(turn, finding)| (!finding.is_long(), turn));
    let kept = crate::content::without_overlaps(found.into_iter().map(|it| it.1), limit);
    kept.into_iter().map(Evidence::from).collect()
}

/// The similarity to the nearest training sample, as evidence of last resort.
pub(super) fn nearness(view: &ViewPrediction<'_>, nearest: Match, name: &str) -> Evidence {
    let content = Content::Statistic(format!("similarity to {name}"));
    Evidence::new(
        view.part.view(),
        content,
        Some(nearest.similarity),
        None,
        1.0,
    )
}

/// At most `limit` features that support a family, the strongest first.
///
/// Half the list is kept for what the sample holds, which an analyst can go and look at. What a
/// file lacks is left out, and so is what benign files hold too.
pub(super) fn features(
    views: &[ViewPrediction<'_>],
    family: FamilyId,
    limit: usize,
) -> Vec<Evidence> {
    if limit == 0 {
        return Vec::new();
    }
    let informed = views
        .iter()
        .filter_map(|view| Some((view, view.part.class_of(family)?)));
    let total: f32 = informed.clone().map(|(view, _)| view.model.weight).sum();
    let mut found: Vec<(Kind, Evidence)> = informed
        .flat_map(|(view, class)| of_view(view, class as u32, view.model.weight / total, limit))
        .collect();
    found.sort_by(|one, other| other.1.weight.total_cmp(&one.1.weight));
    let held = found.iter().filter(|(kind, _)| *kind == Kind::Boolean);
    let mut numbers = 0..limit - held.count().min(limit.div_ceil(2));
    found.retain(|(kind, _)| *kind == Kind::Boolean || numbers.next().is_some());
    let evidence = found.into_iter().map(|(_, evidence)| evidence);
    evidence.take(limit).collect()
}

/// At most `limit` features of each kind.
fn of_view(
    view: &ViewPrediction<'_>,
    class: u32,
    share: f32,
    limit: usize,
) -> Vec<(Kind, Evidence)> {
    let (model, Some(row)) = (view.model, view.row) else {
        return Vec::new();
    };
    let contents = model.contents.get_or_init(|| view.part.features.contents());
    let contributions = model.model.explain(&row.values, class, &view.probabilities);
    let total: f32 = contributions.iter().map(|it| it.weight).sum();
    let mut room = [limit; 2];
    let describe = |Contribution { column, weight }| {
        let ((content, kind), value) = (&contents[column], row.values[column]);
        let is_benign = model.benign_class != Some(class)
            && model.benign_columns.binary_search(&column).is_ok();
        let usual = model
            .medians
            .get(class as usize * contents.len() + column)
            .copied();
        // A zero says something only beside the family's usual value.
        if value.is_nan() || value == 0.0 && usual.is_none() || is_benign {
            return None;
        }
        let room = &mut room[usize::from(*kind == Kind::Boolean)];
        *room = room.checked_sub(1)?;
        let offset = row.offsets.iter().find(|it| it.0 == column).map(|it| it.1);
        let (number, weight) = (
            (*kind == Kind::Numeric || usual.is_some()).then_some(value),
            share * weight / total,
        );
        let (usual, evidence) = (
            usual.filter(|it| !it.is_nan()),
            Evidence::new(view.part.view(), content.clone(), number, offset, weight),
        );
        Some((*kind, Evidence { usual, ..evidence }))
    };
    contributions.into_iter().filter_map(describe).collect()
}
