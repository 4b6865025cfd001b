//! What the report opens with.

use malcast_forecast::{AlertKind, Forecast, Role, SeriesForecast, Step};

use super::wording::{
    chance, interval, name_day, name_headline, name_period, rounded_change, signed, signed_percent,
    threshold,
};
use super::{Report, accuracy, charts};
use crate::layout::{Block, Card, Section, Tone, isolated, listed, whole};

/// The most names on a card.
const NAMED: usize = 3;

pub(super) fn section(report: &Report) -> Option<Section> {
    let asked = report.asked_forecast();
    let (main, figures) = (report.main_series()?, asked.main_series()?);
    let step = figures.steps.get(asked.headline())?;
    let cards = [
        Some(expected_card(asked, figures, step)),
        asked.above.zip(step.chance).map(|(count, share)| {
            let label = format!("Chance above {}", threshold(count));
            Card::new(
                label,
                chance(share),
                format!("For {}", name_headline(asked, figures.steps[0].period)),
            )
        }),
        Some(alert_card(
            report,
            "Surging",
            &[AlertKind::Surge],
            Tone::Alarm,
        )),
        Some(alert_card(
            report,
            "New or returned",
            &[AlertKind::New, AlertKind::Returned],
            Tone::Notice,
        )),
        Some(alert_card(
            report,
            "Dropped or stopped",
            &[AlertKind::Drop, AlertKind::Stopped],
            Tone::Notice,
        )),
        Some(accuracy::card(report)),
    ];
    let chart = charts::history_and_forecast(report, main);
    let mut blocks = Vec::from_iter(cautions(asked, main).map(Block::Caution));
    blocks.extend([
        Block::Lead(lead(report, figures, step)),
        Block::Cards(cards.into_iter().flatten().collect()),
        Block::Charts(vec![charts::with_threshold(chart, report.forecast.above)]),
    ]);
    if main.role == Role::Total {
        blocks.extend(drivers(asked).map(Block::Note));
    }
    Some(Section::new("Outlook", blocks))
}

fn cautions(forecast: &Forecast, main: &SeriesForecast) -> impl Iterator<Item = String> {
    let stale = forecast.freshness.stale.then(|| {
        format!(
            "The counts are stale: they end on {}, so this page is about that time.",
            name_day(forecast.freshness.last_day)
        )
    });
    let note = main.note.as_ref().map(|note| format!("Caution: {note}."));
    stale.into_iter().chain(note)
}

fn drivers(forecast: &Forecast) -> Option<String> {
    let named = Vec::from_iter(forecast.drivers.iter().filter_map(|it| {
        let change = rounded_change(it.difference);
        (change != 0.0).then(|| format!("{} ({})", isolated(&it.series), signed(change)))
    }));
    (!named.is_empty()).then(|| {
        format!(
            "The largest changes from recent counts are expected in {}.",
            listed(named, usize::MAX)
        )
    })
}

fn lead(report: &Report, series: &SeriesForecast, step: &Step) -> String {
    let forecast = report.asked_forecast();
    let first = series.steps[0].period;
    let what = match (report.unit(), report.is_overall(&series.series)) {
        (Some(unit), true) => unit,
        (Some(unit), false) => format!("{unit} of {}", report.subject(series)),
        (None, true) => format!("as the total of {}", isolated(&report.scope.input)),
        (None, false) => format!("as the count of {}", report.subject(series)),
    };
    let sentences = [
        Some(format!(
            "Expect about {} {what} for {}, with an 80% prediction interval of {}.",
            whole(step.forecast),
            name_headline(forecast, first),
            interval(step.lo_80, step.hi_80)
        )),
        comparison(forecast, series),
        series.partial.map(|count| {
            format!(
                "The count for {} is {} so far.",
                name_period(forecast.frequency, first),
                whole(count)
            )
        }),
    ];
    Vec::from_iter(sentences.into_iter().flatten()).join(" ")
}

fn comparison(forecast: &Forecast, series: &SeriesForecast) -> Option<String> {
    let compared = series.comparison;
    let recent = match forecast.headline() {
        0 => format!("the recent level of {}", whole(compared.recent?)),
        last => format!(
            "the {} of the last {}",
            whole(compared.recent?),
            forecast.frequency.count(last + 1)
        ),
    };
    let on_year = compared
        .last_year
        .zip(compared.change_on_year)
        .map(|(count, change)| {
            format!(
                ", and {} against the {} of a year before",
                signed_percent(change),
                whole(count)
            )
        });
    Some(format!(
        "That is {} against {recent}{}.",
        signed_percent(compared.change?),
        on_year.unwrap_or_default()
    ))
}

fn expected_card(forecast: &Forecast, series: &SeriesForecast, step: &Step) -> Card {
    let label = match (forecast.headline(), forecast.freshness.current) {
        (0, true) => format!("Expected this {}", forecast.frequency.name()),
        _ => format!(
            "Expected for {}",
            name_headline(forecast, series.steps[0].period)
        ),
    };
    let detail = format!("80% interval: {}", interval(step.lo_80, step.hi_80));
    Card::new(label, whole(step.forecast), detail)
}

fn alert_card(report: &Report, label: &str, kinds: &[AlertKind], tone: Tone) -> Card {
    let (mut names, mut has_total) = (Vec::new(), false);
    for alert in report.latest_alerts().filter(|it| kinds.contains(&it.kind)) {
        let name = isolated(&alert.series);
        if report.is_overall(&alert.series) {
            has_total = true;
        } else if !names.contains(&name) {
            names.push(name);
        }
    }
    if has_total && names.is_empty() {
        names.push("The total".into());
    }
    match names.len() {
        0 if report.can_tell_changes() => Card::new(label, "0", "No series"),
        0 => Card::new(label, "Unknown", "Too little history"),
        count => Card {
            tone,
            ..Card::new(label, whole(count as f64), listed(names, NAMED))
        },
    }
}
