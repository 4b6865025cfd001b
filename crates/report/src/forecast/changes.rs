//! The alerts of the latest periods.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use malcast_forecast::{Alert, AlertKind};

use super::wording::{capitalised, name_period, period_cell, signed};
use super::{Report, charts, collection};
use crate::layout::{Block, Cell, Detail, Grid, Row, Section, Tone, isolated, whole};

/// The most earlier alerts that are listed.
const EARLIER_ALERTS: usize = 50;

pub(super) fn badge(kind: AlertKind) -> Cell {
    let tone = match kind {
        AlertKind::Surge => Tone::Alarm,
        AlertKind::New | AlertKind::Returned => Tone::Notice,
        AlertKind::Stopped | AlertKind::Drop => Tone::Plain,
    };
    Cell::badge(kind.name(), tone)
}

fn count(alert: &Alert) -> Cell {
    Cell::number(alert.count, |count| match whole(count) {
        count if alert.partial => format!("{count} so far"),
        count if alert.provisional => format!("about {count}"),
        count => count,
    })
}

pub(super) fn section(report: &Report) -> Section {
    let series = report.forecast.series.iter().chain(&report.other_alerted);
    let series: HashMap<_, _> = series.map(|it| (&it.series, it)).collect();
    let row = |alert: &Alert| {
        let chart = series
            .get(&alert.series)
            .map(|it| charts::history_and_forecast(report, it));
        let excuse = chart
            .is_none()
            .then_some("It has no count in a complete period of this report");
        Row {
            cells: vec![
                Cell::text(&alert.series),
                badge(alert.kind),
                count(alert),
                Cell::whole(alert.expected),
                Cell::number(alert.excess, signed),
                period_cell(alert.period),
                period_cell(alert.since),
            ],
            chart: chart.map(Box::new),
            details: Detail::texts("No chart", excuse).into_iter().collect(),
        }
    };
    let unit = report.forecast.frequency.name();
    let period = capitalised(unit);
    let columns = [
        "Series", "Alert", "Count", "Expected", "Excess", &period, "Since",
    ];
    let grid = Grid::new("alerts", columns, report.latest_alerts().map(row));
    let mut blocks = Vec::new();
    if !report.can_tell_changes() {
        blocks.push(Block::Lead(
            "The history is too short to tell a change from chance.".into(),
        ));
    } else if grid.rows.is_empty() {
        blocks.push(Block::Lead(
            "No series is surging, dropping, new or gone.".into(),
        ));
    }
    if !grid.rows.is_empty() {
        let note = format!(
            "Choose a name for its chart. The excess of a running {unit} is what it will very likely reach, and that of a new or stopped series is summed since it began or stopped."
        );
        blocks.extend([Block::Grid(grid), Block::Note(note)]);
    }
    let notes = collection::Notes::of(&report.forecast).current;
    blocks.extend((!notes.is_empty()).then_some(Block::List(notes)));
    blocks.extend(earlier_alerts(report));
    Section::new("What changed", blocks)
}

/// The episodes that ended before the listed alerts, the latest first.
fn earlier_alerts(report: &Report) -> Option<Block> {
    let mut listed: HashSet<_> = report.latest_alerts().map(|alert| &alert.id).collect();
    let mut earlier = Vec::from_iter(report.all_alerts().filter(|it| listed.insert(&it.id)));
    earlier.sort_by_key(|alert| Reverse(alert.period));
    let summary = format!("Earlier alerts ({})", earlier.len());
    let line = |alert: &&Alert| {
        format!(
            "{}: {} ({}) as of {}",
            isolated(&alert.series),
            alert.kind.name(),
            signed(alert.excess),
            name_period(report.forecast.frequency, alert.period)
        )
    };
    let lines = earlier.iter().take(EARLIER_ALERTS).map(line);
    let more = earlier.len().saturating_sub(EARLIER_ALERTS);
    let more = (more > 0).then(|| format!("{more} more, which the charts mark"));
    (!earlier.is_empty()).then(|| Block::Folded(summary, lines.chain(more).collect()))
}
