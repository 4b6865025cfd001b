//! The table of every series.

use std::collections::HashMap;

use malcast_forecast::{Alert, Frequency, SeriesForecast};

use super::wording::{
    name_headline, rounded_change, signed, signed_percent, spread_cells, spread_columns,
};
use super::{Report, changes, charts};
use crate::layout::{Block, Cell, Detail, Grid, Row, Section, percent, plural};

/// The table has no room for the 95% interval, which each chart shows.
const OMITTED: &[f64] = &[95.0];

pub(super) fn section(report: &Report) -> Section {
    let asked = report.asked_forecast();
    // The alerts come largest first, and a series shows its largest.
    let mut alerts: HashMap<&String, &Alert> = HashMap::new();
    for alert in report.latest_alerts() {
        alerts.entry(&alert.series).or_insert(alert);
    }
    let scores = report.backtest.iter().flat_map(|backtest| &backtest.series);
    let skills: HashMap<_, _> = scores.map(|it| (&it.series, it.score.skill)).collect();
    let has_level = report.has_recent_level();
    let row = |(series, figures): (&SeriesForecast, &SeriesForecast)| {
        let step = &figures.steps[asked.headline()];
        let alert = alerts.get(&series.series);
        let mut cells = vec![Cell::text(&series.series), Cell::whole(step.forecast)];
        cells.extend(spread_cells(step, OMITTED));
        cells.extend([
            if has_level {
                change(figures, step.forecast)
            } else {
                Cell::default()
            },
            Cell::whole(figures.comparison.recent),
            Cell::whole(series.last),
            alert.map(|alert| alert_cell(alert)).unwrap_or_default(),
            Cell::spark(&series.history),
        ]);
        Row {
            cells,
            chart: Some(Box::new(charts::history_and_forecast(report, series))),
            details: details(series, figures, skills.get(&series.series).copied()),
        }
    };
    let (figure, recent) = match asked.cumulative {
        true => ("Cumulative total", "Recent total"),
        false => ("Forecast", "Recent level"),
    };
    let columns = ["Series", figure].map(String::from).into_iter();
    let columns = columns.chain(spread_columns(asked, OMITTED));
    let columns = columns
        .chain(["Expected change", recent, "Last count", "Alert", "History"].map(String::from));
    let first = asked.series.iter().flat_map(|it| &it.steps).next();
    let note = first.map(|step| {
        let level = match asked.headline() {
            0 if asked.frequency == Frequency::Day => "the median of that weekday in recent weeks".into(),
            0 => format!("the median of recent {}s", asked.frequency.name()),
            last => format!("the sum of the last {}", asked.frequency.count(last + 1)),
        };
        Block::Note(format!(
            "Choose a name for its chart. The forecast is for {}. The expected change compares it with {level}. The last count is that of the last complete {}.",
            name_headline(asked, step.period),
            asked.frequency.name()
        ))
    });
    let rows = report.forecast.series.iter().zip(&asked.series).map(row);
    let grid = Block::Grid(Grid::new("series", columns, rows));
    Section::new("Every series", note.into_iter().chain([grid]))
}

/// It sorts by the count, which a series that rises from nothing has too.
fn change(series: &SeriesForecast, figure: f64) -> Cell {
    let difference = rounded_change(figure - series.comparison.recent.unwrap_or(0.0));
    let share = series
        .comparison
        .change
        .map_or("from 0".into(), signed_percent);
    Cell::number(difference, signed).noting((difference != 0.0).then(|| format!("({share})")))
}

fn alert_cell(alert: &Alert) -> Cell {
    Cell {
        key: Some(alert.excess),
        ..changes::badge(alert.kind).noting(signed(alert.excess))
    }
}

fn details(series: &SeriesForecast, figures: &SeriesForecast, skill: Option<f64>) -> Vec<Detail> {
    let on_year = figures.comparison.change_on_year.map(signed_percent);
    let skill = skill.map(|skill| {
        let side = if skill >= 0.0 { "lower" } else { "higher" };
        format!(
            "{} {side} than repeating the last count",
            percent(skill.abs(), 0)
        )
    });
    let record = series.track_record.as_ref().map(|record| {
        format!(
            "The 80% interval held in {} of {}",
            percent(record.cover_80, 0),
            plural(record.cases, "issued forecast", "issued forecasts")
        )
    });
    let details = [
        Detail::texts("Caution", &series.note),
        Detail::texts("Against last year", on_year),
        Detail::texts("Backtest error", skill),
        Detail::texts("Track record", record),
        Detail::texts("Factors", &series.factors),
    ];
    details.into_iter().flatten().collect()
}
