//! Words and figures that the series commands show in the same way.

use malcast_forecast::{Frequency, Freshness, Outage, Period};
pub(super) use malcast_series::listed;

/// A count for people: whole if it is large, and with its thousands set apart.
pub(super) fn figure(count: f64) -> String {
    if count < 100.0 {
        return ((100.0 * count).round() / 100.0).to_string();
    }
    let digits = format!("{count:.0}");
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

/// The warning about the outages that were inferred, if there are any.
pub(super) fn outage_warning(outages: &[Outage]) -> Option<String> {
    let span = |outage: &Outage| match outage.first == outage.last {
        true => outage.first.to_string(),
        false => format!("{} to {}", outage.first, outage.last),
    };
    let spans: Vec<String> = outages
        .iter()
        .rev()
        .filter(|outage| outage.detected)
        .map(span)
        .collect();
    (!spans.is_empty()).then(|| format!("all busy series dropped to zero and then resumed, so these periods are treated as an outage and not as zero: {}", listed(spans)))
}

/// The warning about series that a command had to leave out.
pub(super) fn skipped_warning(skipped: &[String], cause: &str) -> Option<String> {
    (!skipped.is_empty()).then(|| format!("skipped the series that {cause}: {}", listed(skipped)))
}

/// A count with its sign.
pub(super) fn signed(count: f64) -> String {
    format!(
        "{}{}",
        if count < 0.0 { '-' } else { '+' },
        figure(count.abs())
    )
}

/// `the week of 2025-05-05`, or a day by itself.
pub(super) fn period_name(frequency: Frequency, period: Period) -> String {
    match frequency {
        Frequency::Day => period.to_string(),
        _ => format!("the {} of {period}", frequency.name()),
    }
}

/// The warning about counts that end too long ago, if they do.
pub(super) fn stale_warning(freshness: &Freshness) -> Option<String> {
    freshness.stale.then(|| {
        format!(
            "the counts are stale: they end on {}, so the result describes that time and not today",
            freshness.last_day
        )
    })
}
