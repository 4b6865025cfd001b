//! What the report opens with.

use malcast_forecast::{AlertKind, Change, Driver, Forecast, Frequency, Role};

use super::{Report, accuracy, charts, is_overall, name_period, range, signed_percent};
use crate::layout::{Block, Card, Section, Tone, whole};

/// The most names on a card.
const NAMED: usize = 3;

pub(super) fn section(report: &Report) -> Option<Section> {
    let (forecast, main) = (&report.forecast, report.main_series()?);
    let (next, furthest) = (main.steps.first()?, main.steps.last()?);
    let name = |period| name_period(forecast.frequency, period);
    let subject = if is_overall(forecast, &main.series) {
        "in all".to_owned()
    } else {
        format!("of {}", main.series)
    };
    let mut lead = format!(
        "Expect about {} {subject} for {}",
        whole(next.forecast),
        name(next.period)
    );
    let comparison = main.comparison;
    if let (Some(recent), Some(change)) = (comparison.recent, comparison.change) {
        lead += &format!(
            ", against a recent level of {} ({})",
            whole(recent),
            signed_percent(change)
        );
        if let (Some(earlier), Some(change)) = (comparison.last_year, comparison.change_on_year) {
            lead += &format!(
                " and {} a year before ({})",
                whole(earlier),
                signed_percent(change)
            );
        }
    }
    lead += &format!(
        ". The odds are four to one that it lies in the range {}.",
        range(next.lo_80, next.hi_80)
    );
    if main.steps.len() > 1 {
        lead += &format!(
            " For {} the forecast is {} ({}).",
            name(furthest.period),
            whole(furthest.forecast),
            range(furthest.lo_80, furthest.hi_80)
        );
    }
    if forecast.freshness.stale {
        lead = format!(
            "The counts are stale: they end on {}. {lead}",
            name_period(Frequency::Day, forecast.freshness.last_day)
        );
    }
    let label = match forecast.freshness.current {
        true => format!("Expected this {}", forecast.frequency.name()),
        false => format!("Expected for {}", name(next.period)),
    };
    let expected = Card::new(
        label,
        whole(next.forecast),
        format!("80% range: {}", range(next.lo_80, next.hi_80)),
    );
    let cards = vec![
        expected,
        alert_card(report, "Surging", &[AlertKind::Surge], Tone::Alarm),
        alert_card(
            report,
            "New or back",
            &[AlertKind::New, AlertKind::Returned],
            Tone::Notice,
        ),
        alert_card(
            report,
            "Dropped or gone quiet",
            &[AlertKind::Drop, AlertKind::Stopped],
            Tone::Plain,
        ),
        accuracy::card(report),
    ];
    let alerts: Vec<_> = report
        .all_alerts()
        .filter(|alert| alert.series == main.series)
        .collect();
    let mut blocks = vec![
        Block::Lead(lead),
        Block::Cards(cards),
        Block::Charts(vec![charts::history_and_forecast(forecast, main, &alerts)]),
    ];
    if main.role == Role::Total && !forecast.drivers.is_empty() {
        let driver = |driver: &Driver| {
            format!(
                "{} {}{}",
                driver.series,
                if driver.difference > 0.0 { "+" } else { "−" },
                whole(driver.difference.abs())
            )
        };
        let drivers: Vec<String> = forecast.drivers.iter().map(driver).collect();
        blocks.push(Block::Note(format!(
            "The largest changes: {}.",
            drivers.join(", ")
        )));
    }
    blocks.extend(main.note.clone().map(Block::Note));
    Some(Section::new("Outlook", blocks))
}

fn alert_card(report: &Report, label: &str, kinds: &[AlertKind], tone: Tone) -> Card {
    let mut names: Vec<&str> = Vec::new();
    for alert in report
        .latest_alerts()
        .filter(|alert| kinds.contains(&alert.kind) && !is_overall(&report.forecast, &alert.series))
    {
        if !names.contains(&alert.series.as_str()) {
            names.push(&alert.series);
        }
    }
    let total_too = report
        .latest_alerts()
        .any(|alert| kinds.contains(&alert.kind) && is_overall(&report.forecast, &alert.series));
    if total_too && names.is_empty() {
        names.push("The total");
    }
    let detail = match names.len() {
        0 => "No series".to_owned(),
        1..=NAMED => names.join(", "),
        count => format!("{} and {} more", names[..NAMED].join(", "), count - NAMED),
    };
    let tone = if names.is_empty() { Tone::Plain } else { tone };
    Card {
        tone,
        ..Card::new(label, names.len().to_string(), detail)
    }
}

/// What about the collection, and not the threat, shapes the counts.
pub(super) fn collection_notes(forecast: &Forecast) -> Vec<String> {
    let name = |period| name_period(forecast.frequency, period);
    let partial = forecast.partial.map(|period| {
        format!(
            "Counting for {} is not over, so its forecast is the count so far plus what is still to come.",
            name(period)
        )
    });
    // Only a run that lasts to the end is still waiting.
    let latest = forecast.periods.iter().rev();
    let waiting = latest.take_while(|period| {
        forecast
            .waiting_for_names()
            .any(|waiting| waiting == **period)
    });
    let provisional = waiting.last().map(|&period| {
        format!(
            "From {}, many samples still wait for a name, so the families' counts may rise.",
            name(period)
        )
    });
    let late = forecast.late.first().map(|late| {
        format!(
            "From {}, rows are still arriving. The forecast allows for those that are expected.",
            name(late.period)
        )
    });
    let outages = forecast.outages.iter().map(|outage| {
        let how = if outage.detected {
            "Collection seems to have stopped"
        } else {
            "Nothing was collected"
        };
        format!(
            "{how} from {} to {}. Those counts are treated as missing.",
            name(outage.first),
            name(outage.last)
        )
    });
    let breaks = forecast.breaks.iter().map(|event| {
        let change = if event.change == Change::Joined {
            "joined"
        } else {
            "left"
        };
        format!(
            "The source {} {change} at {}, which is not read as a change in the threat.",
            event.source,
            name(event.period)
        )
    });
    partial
        .into_iter()
        .chain(provisional)
        .chain(late)
        .chain(outages)
        .chain(breaks)
        .collect()
}
