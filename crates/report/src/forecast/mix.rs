//! The mix of series over time.

use malcast_forecast::{Forecast, Role, SeriesForecast};

use super::charts::axis;
use crate::layout::{Block, Chart, Line, Section, Stroke};

/// The series that have a colour of their own in the mix.
const IN_THE_MIX: usize = 7;
/// How far back the mix goes.
const MIX_YEARS: usize = 2;

/// Each large series' share of the recent periods, if there are several series.
pub(super) fn section(forecast: &Forecast) -> Option<Section> {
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
        0,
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
