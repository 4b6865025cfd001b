//! Alerts as a message for chat or mail, and as metrics for Prometheus.

use malcast_forecast::{Alert, AlertKind, Alerts};

use super::alerts::count_in_words;
use super::wording::{figure, period_name};
use crate::render::printable;

/// One sentence that says what was examined, and what was found.
pub(super) fn summary(alerts: &Alerts) -> String {
    let span = match alerts.first == alerts.last {
        true => period_name(alerts.frequency, alerts.last),
        false => format!(
            "the {}s from {} to {}",
            alerts.frequency.name(),
            alerts.first,
            alerts.last
        ),
    };
    let found = match (alerts.alerts.len(), alerts.told_before) {
        (0, _) if alerts.all_too_short => {
            "The history is too short to tell whether there are alerts".into()
        }
        (0, Some(1..)) => "No new alerts".into(),
        (0, _) => "No alerts".into(),
        (1, _) => "1 alert".into(),
        (count, _) => format!("{count} alerts"),
    };
    let mut summary = format!("{found} among {} series in {span}.", alerts.series);
    if alerts.freshness.stale {
        summary += &format!(
            " The counts are stale: they end on {}.",
            alerts.freshness.last_day
        );
    }
    summary
}

/// A summary and a line for each alert. With a state it is empty if there is nothing to tell.
pub(super) fn message(alerts: &Alerts) -> String {
    if alerts.alerts.is_empty() && alerts.told_before.is_some() {
        return String::new();
    }
    let line = |alert: &Alert| {
        let (name, period) = (
            inert(&alert.series),
            period_name(alerts.frequency, alert.period),
        );
        let mut line = format!(
            "- {} {name}: {} for {period}",
            alert.kind.name(),
            count_in_words(alert)
        );
        if alert.p.is_some() {
            line += &format!(", against {} expected", figure(alert.expected));
        }
        if alert.since != alert.period {
            line += &format!(", since {}", alert.since);
        }
        line + "\n"
    };
    summary(alerts) + "\n" + &alerts.alerts.iter().map(line).collect::<String>()
}

/// A name as a code span that chat and mail turn into no link, mention or markup.
fn inert(name: &str) -> String {
    let spell = |c: char| match c {
        '`' | '<' | '>' | '@' | '&' => c.escape_unicode().to_string(),
        '.' | ':' => format!("[{c}]"),
        _ => c.to_string(),
    };
    format!(
        "`{}`",
        printable(name).chars().map(spell).collect::<String>()
    )
}

/// Gauges in Prometheus' text exposition format.
pub(super) fn metrics(alerts: &Alerts) -> String {
    let gauge = |name: &str, help: &str, samples: Vec<(String, f64)>| {
        let samples = samples
            .iter()
            .map(|(labels, value)| format!("malcast_{name}{labels} {value}\n"));
        format!(
            "# HELP malcast_{name} {help}\n# TYPE malcast_{name} gauge\n{}",
            samples.collect::<String>()
        )
    };
    let single = |value: f64| vec![(String::new(), value)];
    let excess = |alert: &Alert| {
        let series = printable(&alert.series)
            .replace('\\', "\\\\")
            .replace('"', "\\\"");
        let labels = format!(
            r#"{{series="{series}",kind="{}",period="{}",since="{}"}}"#,
            alert.kind.name(),
            alert.period,
            alert.since
        );
        (labels, alert.excess)
    };
    let of_kind = |kind: AlertKind| {
        let count = alerts
            .alerts
            .iter()
            .filter(|alert| alert.kind == kind)
            .count();
        (format!(r#"{{kind="{}"}}"#, kind.name()), count as f64)
    };
    let too_short = if alerts.all_too_short {
        alerts.series
    } else {
        alerts.too_short.len()
    };
    [
        gauge(
            "alert_excess",
            "An alert's count minus the expected count.",
            alerts.alerts.iter().map(excess).collect(),
        ),
        gauge(
            "alerts",
            "The number of alerts.",
            AlertKind::ALL.map(of_kind).to_vec(),
        ),
        gauge(
            "series",
            "The number of series examined.",
            single(alerts.series as f64),
        ),
        gauge(
            "series_too_short",
            "The number of series with too little history for alerts.",
            single(too_short as f64),
        ),
        gauge(
            "counts_stale",
            "1 if later counts are overdue.",
            single(alerts.freshness.stale.into()),
        ),
    ]
    .concat()
}
