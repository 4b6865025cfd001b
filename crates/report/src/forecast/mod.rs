//! The forecast report: what is coming, what has changed, and how far to trust it.

mod accuracy;
mod charts;
mod headline;
mod study;

use std::collections::HashMap;

use malcast_forecast::{
    Alert, AlertKind, Alerts, Backtest, Forecast, Frequency, Period, Role, SeriesForecast,
    SeriesScore, Study,
};
use serde::Serialize;

use crate::Error;
use crate::layout::{Block, Cell, Grid, Page, Row, Section, Tone, percent, plural, whole};

/// All that the report shows.
#[derive(Debug, Clone, Serialize)]
pub struct Report {
    /// The page's heading.
    pub title: String,
    pub forecast: Forecast,
    /// Those of the latest periods are listed; the earlier ones mark the charts.
    pub alerts: Option<Alerts>,
    /// `None` where the history is too short for one.
    pub backtest: Option<Backtest>,
    /// The published study's tables and figures.
    pub study: Option<Study>,
}

impl Report {
    /// The alerts of the last complete period, and of the one still running.
    pub fn latest_alerts(&self) -> impl Iterator<Item = &Alert> {
        let latest = self.forecast.periods.last().copied();
        self.all_alerts()
            .filter(move |alert| Some(alert.period) >= latest)
    }

    fn all_alerts(&self) -> impl Iterator<Item = &Alert> {
        self.alerts.iter().flat_map(|alerts| &alerts.alerts)
    }

    /// The series that the page opens with: the total, or else the largest.
    pub fn main_series(&self) -> Option<&SeriesForecast> {
        self.forecast.main_series()
    }
}

/// Whether the series of that name is the forecast's only total, and so stands for all the others.
fn is_overall(forecast: &Forecast, name: &str) -> bool {
    let totals = forecast
        .series
        .iter()
        .filter(|series| series.role == Role::Total);
    totals.map(|series| &series.series).eq([name])
}

/// The report as one HTML file.
pub fn report_page(report: &Report) -> Result<String, Error> {
    let forecast = &report.forecast;
    let mut subtitle = match (forecast.periods.first(), forecast.periods.last()) {
        (Some(&first), Some(&last)) => format!(
            "{} over {}, from {} to {}.",
            plural(
                forecast
                    .series
                    .iter()
                    .filter(|series| series.role != Role::Total)
                    .count()
                    .max(1),
                "series",
                "series"
            ),
            forecast.frequency.count(forecast.periods.len()),
            name_period(forecast.frequency, first),
            name_period(forecast.frequency, last),
        ),
        _ => String::new(),
    };
    if let Some(counted) = &forecast.counted {
        subtitle += &format!(" They count {counted}.");
    }
    let mut sections: Vec<_> = [
        headline::section(report),
        Some(alerts_section(report)),
        Some(accuracy::section(report)),
        Some(every_series(report)),
        charts::mix(forecast),
    ]
    .into_iter()
    .flatten()
    .collect();
    sections.extend(report.study.iter().flat_map(study::sections));
    Page {
        title: report.title.clone(),
        subtitle,
        sections,
    }
    .html()
}

/// "the week of 5 May 2025", for use inside a sentence.
fn name_period(frequency: Frequency, period: Period) -> String {
    let format = match frequency {
        Frequency::Day => "%-d %b %Y",
        Frequency::Week => "the week of %-d %b %Y",
        Frequency::Month => "%B %Y",
        Frequency::Quarter => "the quarter from %B %Y",
        Frequency::Year if period.month() == 1 => "%Y",
        Frequency::Year => "the year from %B %Y",
    };
    period.strftime(format).to_string()
}

fn period_cell(period: Period) -> Cell {
    let order = f64::from(period.year()) * 1000.0 + f64::from(period.day_of_year());
    Cell::number(order, |_| period.to_string())
}

fn range_cell(low: f64, high: f64) -> Cell {
    Cell::number(high, |_| range(low, high))
}

fn range(low: f64, high: f64) -> String {
    format!("{} to {}", whole(low), whole(high))
}

fn signed_percent(change: f64) -> String {
    match (100.0 * change).round() {
        0.0 => "0%".to_owned(),
        points if points > 0.0 => format!("+{}", percent(change, 0)),
        _ => percent(change, 0),
    }
}

fn alert_badge(kind: AlertKind) -> Cell {
    let tone = match kind {
        AlertKind::Surge => Tone::Alarm,
        AlertKind::New | AlertKind::Returned => Tone::Notice,
        AlertKind::Stopped | AlertKind::Drop => Tone::Plain,
    };
    Cell::badge(kind.name(), tone)
}

fn alerts_section(report: &Report) -> Section {
    let row = |alert: &Alert| {
        let so_far = if alert.partial { " so far" } else { "" };
        vec![
            Cell::text(&alert.series),
            alert_badge(alert.kind),
            period_cell(alert.period),
            Cell::number(alert.count, |count| whole(count) + so_far),
            Cell::whole(alert.expected),
            period_cell(alert.since),
        ]
    };
    let period = capitalised(report.forecast.frequency.name());
    let grid = Grid::new(
        "alerts",
        ["Series", "Alert", &period, "Count", "Expected", "Since"],
        report.latest_alerts().map(row),
    );
    let told = report
        .alerts
        .as_ref()
        .filter(|alerts| !alerts.all_too_short);
    let mut blocks = vec![match (told, grid.rows.is_empty()) {
        (None, _) => Block::Lead("The history is too short to tell a change from chance.".into()),
        (_, true) => Block::Lead("No series is surging, dropping, new or gone.".into()),
        (_, false) => Block::Grid(grid),
    }];
    let notes = headline::collection_notes(&report.forecast);
    blocks.extend((!notes.is_empty()).then_some(Block::List(notes)));
    Section::new("What changed", blocks)
}

fn capitalised(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}

fn every_series(report: &Report) -> Section {
    let forecast = &report.forecast;
    let mut alerts: HashMap<&str, Vec<&Alert>> = HashMap::new();
    for alert in report.all_alerts() {
        alerts.entry(&alert.series).or_default().push(alert);
    }
    let latest: HashMap<_, _> = report
        .latest_alerts()
        .map(|alert| (&alert.series, alert.kind))
        .collect();
    let scores = report.backtest.iter().flat_map(|backtest| &backtest.series);
    let scores: HashMap<_, &SeriesScore> = scores.map(|score| (&score.series, score)).collect();
    let row = |series: &SeriesForecast| {
        let next = series.steps.first();
        let cells = vec![
            Cell::text(&series.series),
            Cell::spark(&series.history),
            Cell::whole(series.last),
            Cell::whole(next.map(|step| step.forecast)),
            next.map(|step| range_cell(step.lo_80, step.hi_80))
                .unwrap_or_default(),
            Cell::number(series.comparison.change, signed_percent),
            Cell::number(
                scores.get(&series.series).map(|score| score.score.skill),
                signed_percent,
            ),
            latest
                .get(&series.series)
                .copied()
                .map(alert_badge)
                .unwrap_or_default(),
        ];
        let alerts = alerts
            .get(series.series.as_str())
            .map_or(&[][..], Vec::as_slice);
        let chart = Some(Box::new(charts::history_and_forecast(
            forecast, series, alerts,
        )));
        let factors =
            (!series.factors.is_empty()).then(|| ("Factors".to_owned(), series.factors.join(", ")));
        let note = series.note.clone().map(|note| ("Doubt".to_owned(), note));
        Row {
            cells,
            chart,
            details: note.into_iter().chain(factors).collect(),
        }
    };
    let last = format!("Last {}", forecast.frequency.name());
    let columns = [
        "Series",
        "Recent history",
        &last,
        "Forecast",
        "80% range",
        "Change",
        "Skill",
        "Alert",
    ];
    let note = format!(
        "Choose a name for its chart. The forecast is for the {} after the last complete one, and its change is against the recent level; skill is how much less it erred in the backtest than repeating the last count.",
        forecast.frequency.name()
    );
    Section::new(
        "Every series",
        [
            Block::Note(note),
            Block::Grid(Grid::new(
                "series",
                columns,
                forecast.series.iter().map(row),
            )),
        ],
    )
}
