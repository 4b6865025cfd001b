//! Which of the counted periods and kinds a panel holds. Sightings, and the CSV that `counts`
//! writes of them, both pass through here, so that they give the same panel.

use malcast_feeds::Kind;
use malcast_forecast::{Calendar, Outage, Panel, Role, Series, TOTAL};
use malcast_store::Covered;

use crate::Result;

/// Kinds are never added up unasked, so the commonest stands alone. `present` has each kind's total.
pub(crate) fn commonest_kind(present: &[(Kind, u64)], warnings: &mut Vec<String>) -> Option<Kind> {
    let (kind, _) = *present.iter().rev().max_by_key(|(_, total)| *total)?;
    let others: Vec<_> = present
        .iter()
        .filter(|(other, _)| *other != kind)
        .map(|(other, total)| format!("{} ({total})", other.name()))
        .collect();
    if !others.is_empty() {
        let (kind, others) = (kind.name(), others.join(", "));
        warnings.push(format!("only the kind {kind} is counted, and not {others}; use --kind to choose another, or to add several up"));
    }
    Some(kind)
}

/// The name of what series of these kinds count, unless they add several up.
pub(crate) fn kind_name(kinds: &[Kind]) -> Option<&'static str> {
    (kinds.len() == 1).then(|| kinds[0].name())
}

/// The first and the last period that were wholly covered.
pub(crate) fn whole_periods(covered: &[Covered]) -> Option<(usize, usize)> {
    let is_whole = |covered: &Covered| *covered == Covered::Wholly;
    let first = covered.iter().position(is_whole);
    first.zip(covered.iter().rposition(is_whole))
}

/// The panel from the first wholly covered period to the last, and one more if that is still
/// running. Other periods that were not wholly covered are outages. The series are joined by
/// their total, unless one of them is that. `None` if no period is whole.
pub(crate) fn covered_panel(
    calendar: Calendar,
    covered: &[Covered],
    mut series: Vec<Series>,
) -> Result<Option<Panel>> {
    let Some((first, last)) = whole_periods(covered) else {
        return Ok(None);
    };
    let partial = covered.get(last + 1) == Some(&Covered::Partly);
    let shown = first..=last + usize::from(partial);
    let mut panel = Panel::new(
        Calendar::new(calendar.frequency, calendar.period(first)),
        shown.clone().count(),
    );
    panel.partial = partial;
    if !series.iter().any(Series::is_total) {
        let sum = |period: usize| Some(series.iter().filter_map(|part| part.counts[period]).sum());
        let total = Series {
            name: TOTAL.to_owned(),
            role: Role::Total,
            kind: series.first().and_then(|part| part.kind.clone()),
            counts: (0..covered.len()).map(sum).collect(),
            days: Vec::new(),
        };
        series.insert(0, total);
    }
    let is_known = |period: usize| period > last || covered[period] == Covered::Wholly;
    for mut series in series {
        let counts = &series.counts[shown.clone()];
        // A family that is only among a feed's older, incomplete entries has nothing to forecast from.
        if series.is_total() || counts.iter().any(|count| *count > Some(0.0)) {
            let known = |period: usize| series.counts[period].filter(|_| is_known(period));
            series.counts = shown.clone().map(known).collect();
            panel.push_series(series)?;
        }
    }
    let missing: Vec<_> = shown.filter(|period| !is_known(*period)).collect();
    let outage = |run: &[usize]| Outage {
        first: calendar.period(run[0]),
        last: calendar.period(run[run.len() - 1]),
        detected: false,
    };
    let runs = missing.chunk_by(|one, next| one + 1 == *next);
    panel.outages = runs.map(outage).collect();
    Ok(Some(panel))
}
