//! A series with its prediction intervals, and the mix of series.

use malcast_forecast::{Alert, AlertKind, Forecast, Frequency, Period, Role, SeriesForecast, Step};

use super::is_overall;
use crate::layout::{Axis, Band, Block, Chart, Line, Section, Shade, Stroke};

/// The series that have a colour of their own in the mix.
const IN_THE_MIX: usize = 7;
/// How far back the mix goes.
const MIX_YEARS: usize = 2;

pub(super) fn axis(frequency: Frequency, first: Option<&Period>, length: usize) -> Axis {
    let first = first.map(Period::to_string).unwrap_or_default();
    Axis::Periods {
        first,
        step: frequency.name().to_owned(),
        length,
    }
}

pub(super) fn gaps(values: impl IntoIterator<Item = Option<f64>>) -> impl Iterator<Item = f64> {
    values.into_iter().map(|value| value.unwrap_or(f64::NAN))
}

pub(super) fn history_and_forecast(
    forecast: &Forecast,
    series: &SeriesForecast,
    alerts: &[&Alert],
) -> Chart {
    let known = forecast.periods.len();
    let place = |period: Period| {
        forecast
            .periods
            .partition_point(|&earlier| earlier < period)
    };
    let ahead = |pick: fn(&Step) -> f64| series.steps.iter().map(pick).collect::<Vec<_>>();
    let mut lines = vec![
        Line::new(
            "Count",
            Stroke::Solid,
            Line::INK,
            gaps(series.history.iter().copied()),
        ),
        Line::new("Forecast", Stroke::Dashed, 0, ahead(|step| step.forecast)).starting_at(known),
    ];
    lines.extend(
        series
            .partial
            .map(|count| Line::new("So far", Stroke::Rings, Line::INK, [count]).starting_at(known)),
    );
    for (kind, label, colour) in [
        (AlertKind::Surge, "Surge", 1),
        (AlertKind::New, "New", 2),
        (AlertKind::Returned, "Returned", 2),
        (AlertKind::Stopped, "Stopped", 3),
        (AlertKind::Drop, "Drop", 3),
    ] {
        let marks = || alerts.iter().filter(|alert| alert.kind == kind);
        if let Some(start) = marks().map(|alert| place(alert.period)).min() {
            let mut counts = vec![f64::NAN; known + 1 - start];
            marks().for_each(|alert| counts[place(alert.period) - start] = alert.count);
            lines.push(Line::new(label, Stroke::Marks, colour, counts).starting_at(start));
        }
    }
    // An interval opens from the last count, which gives even one period ahead some width.
    let origin = series.history.last().copied().flatten().unwrap_or(f64::NAN);
    let edge = |pick| [vec![origin], ahead(pick)].concat();
    let band = |label: &str, opacity, low, high| Band {
        label: label.to_owned(),
        opacity,
        start: known.saturating_sub(1),
        low: edge(low),
        high: edge(high),
    };
    let bands = vec![
        band("80% range", 0.24, |step| step.lo_80, |step| step.hi_80),
        band("95% range", 0.12, |step| step.lo_95, |step| step.hi_95),
    ];
    let shade = |label: &str, first, last| Shade {
        label: label.to_owned(),
        first: place(first),
        last: place(last),
    };
    let outages = forecast
        .outages
        .iter()
        .map(|outage| shade("Outage", outage.first, outage.last));
    let provisional = forecast
        .provisional
        .iter()
        .map(|&period| shade("Provisional", period, period));
    let title = if series.role == Role::Total && is_overall(forecast, &series.series) {
        "All series together"
    } else {
        &series.series
    };
    let x = axis(
        forecast.frequency,
        forecast.periods.first(),
        known + series.steps.len(),
    );
    let chart = Chart::new(
        title,
        x,
        &format!("Count a {}", forecast.frequency.name()),
        lines,
    );
    Chart {
        bands,
        shades: outages.chain(provisional).collect(),
        ..chart
    }
}

/// Each large series' share of the recent periods, if there are several series.
pub(super) fn mix(forecast: &Forecast) -> Option<Section> {
    let known = forecast.periods.len();
    let start = known.saturating_sub(MIX_YEARS * forecast.frequency.year());
    let sum = |series: &SeriesForecast| series.history[start..].iter().flatten().sum::<f64>();
    let summed = forecast.series.iter().map(|series| (sum(series), series));
    let (wholes, mut parts): (Vec<_>, Vec<_>) =
        summed.partition(|(_, series)| series.role == Role::Total);
    parts.sort_by(|one, other| other.0.total_cmp(&one.0));
    if parts.len() < 2 || known - start < 2 {
        return None;
    }
    let counts = |parts: &[(f64, &SeriesForecast)]| -> Vec<f64> {
        (start..known)
            .map(|place| {
                parts
                    .iter()
                    .filter_map(|(_, series)| series.history[place])
                    .sum()
            })
            .collect()
    };
    // A total may hold more than the series that are here, as after `--top`.
    let mut totals = counts(&parts);
    for (total, whole) in totals.iter_mut().zip(counts(&wholes)) {
        *total = total.max(whole);
    }
    let layer = |label: &str, colour, counts: Vec<f64>| {
        let shares = counts
            .into_iter()
            .zip(&totals)
            .map(|(count, total)| count / total);
        Line::new(label, Stroke::Stacked, colour, shares)
    };
    let named = &parts[..parts.len().min(IN_THE_MIX)];
    let mut lines: Vec<_> = named
        .chunks(1)
        .enumerate()
        .map(|(colour, part)| layer(&part[0].1.series, colour, counts(part)))
        .collect();
    let others = totals.iter().zip(counts(named));
    let others: Vec<_> = others.map(|(total, named)| total - named).collect();
    if others.iter().any(|&count| count > 0.0) {
        lines.push(layer("All others", IN_THE_MIX, others));
    }
    let x = axis(
        forecast.frequency,
        forecast.periods.get(start),
        known - start,
    );
    let chart = Chart::new(
        format!("Share of each {}'s count", forecast.frequency.name()),
        x,
        "",
        lines,
    )
    .of_shares();
    let note = "The largest series is at the bottom, and the others follow in the legend's order.";
    Some(Section::new(
        "The mix over time",
        [Block::Charts(vec![chart]), Block::Note(note.into())],
    ))
}
