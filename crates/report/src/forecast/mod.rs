//! The forecast report: what is coming, what has changed, and how far to trust it.

mod accuracy;
mod changes;
mod charts;
mod collection;
mod headline;
mod mix;
mod periods;
mod scope;
mod series;
mod study;
mod wording;

use jiff::civil::Date;
use malcast_forecast::{Alert, Alerts, Backtest, Forecast, Role, SeriesForecast, Study};
pub use scope::Scope;
use serde::Serialize;

use crate::Error;
use crate::layout::{Page, isolated};

/// All that the report shows.
#[derive(Debug, Clone, Serialize)]
pub struct Report {
    /// The page's heading.
    pub title: String,
    /// The day on which it was made, in UTC.
    pub made: Date,
    pub scope: Scope,
    /// The forecast of each period by itself.
    pub forecast: Forecast,
    /// The totals up to each period, for the same series, if those were asked for.
    pub cumulative: Option<Forecast>,
    /// Those of the latest periods are listed; the earlier ones mark the charts.
    pub alerts: Option<Alerts>,
    /// The series that have a listed alert, but are not among the largest that `forecast` keeps.
    pub other_alerted: Vec<SeriesForecast>,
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

    /// Whether the history is long enough to tell a change from chance.
    fn can_tell_changes(&self) -> bool {
        self.alerts.as_ref().is_some_and(|it| !it.all_too_short)
    }

    /// Whether the history reaches far enough to compare with. Only then has a series without a
    /// recent level risen from nothing.
    fn has_recent_level(&self) -> bool {
        let series = &self.asked_forecast().series;
        series.iter().any(|it| it.comparison.recent.is_some())
    }

    /// The series that the page opens with: the total, or else the largest.
    pub fn main_series(&self) -> Option<&SeriesForecast> {
        self.forecast.main_series()
    }

    /// The forecast that was asked for: the totals, or else each period by itself.
    pub fn asked_forecast(&self) -> &Forecast {
        self.cumulative.as_ref().unwrap_or(&self.forecast)
    }

    /// Whether the series of that name is the only total, and so stands for all the others.
    fn is_overall(&self, name: &str) -> bool {
        let series = self.forecast.series.iter();
        let totals = series.filter(|series| series.role == Role::Total);
        totals.map(|series| &series.series).eq([name])
    }

    /// A series inside a sentence.
    fn subject(&self, series: &SeriesForecast) -> String {
        match self.is_overall(&series.series) {
            true => "the total".to_owned(),
            false => format!("“{}”", isolated(&series.series)),
        }
    }
}

/// The report as one HTML file.
pub fn report_page(report: &Report) -> Result<String, Error> {
    let sections = [
        headline::section(report),
        Some(changes::section(report)),
        periods::section(report),
        Some(series::section(report)),
        mix::section(&report.forecast),
        Some(accuracy::section(report)),
        Some(scope::section(report)),
    ];
    let study = report.study.iter().flat_map(study::sections);
    Page {
        title: report.title.clone(),
        subtitle: scope::subtitle(report),
        sections: sections.into_iter().flatten().chain(study).collect(),
    }
    .html()
}
