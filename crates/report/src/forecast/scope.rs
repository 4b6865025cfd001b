//! What the report counts, where that comes from, and when the report was made.

use malcast_forecast::Role;
use serde::Serialize;

use super::wording::{capitalised, name_day, name_period};
use super::{Report, collection};
use crate::layout::{Block, Detail, Section, isolated, listed};

/// The most sources that the subtitle names.
const NAMED_SOURCES: usize = 4;

/// Where a report's counts come from, and how they were chosen.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Scope {
    /// The name of the file or store that was read, without its folder.
    pub input: String,
    /// The feeds and logs behind the counts. A file of counts names none.
    pub sources: Vec<String>,
    /// The kind of indicator that all series count, such as `url`.
    pub kind: Option<String>,
    /// The column that names the series.
    pub by: Option<String>,
    /// The conditions on what is counted, such as `site is HQ or Lab`.
    pub filters: Vec<String>,
    /// Where days begin, if that was chosen.
    pub timezone: Option<String>,
}

impl Report {
    /// What is counted, in the plural. A file of counts need not say.
    pub(super) fn unit(&self) -> Option<String> {
        let kind = self.scope.kind.as_deref();
        let unit = match (self.forecast.counted.as_deref()?, kind) {
            ("sightings", Some("sample")) => "new samples",
            ("sightings", Some("url")) => "new URLs",
            ("sightings", Some("domain")) => "new domains",
            ("sightings", Some("address")) => "new addresses",
            ("variants", _) => "new variants",
            (counted, _) => counted,
        };
        Some(isolated(unit))
    }

    /// "Events per week".
    pub(super) fn unit_per_period(&self) -> String {
        let unit = self.unit().unwrap_or_else(|| "count".into());
        format!(
            "{} per {}",
            capitalised(&unit),
            self.forecast.frequency.name()
        )
    }
}

pub(super) fn subtitle(report: &Report) -> String {
    let scope = &report.scope;
    let mut text = report.unit_per_period();
    if let Some(column) = &scope.by {
        text += &format!(" by {}", isolated(column));
    }
    if !scope.filters.is_empty() {
        let filters = scope.filters.iter().map(|filter| isolated(filter));
        text += &format!(", where {}", listed(filters, usize::MAX));
    }
    let origin = match &scope.sources[..] {
        [] => isolated(&scope.input),
        sources => listed(sources.iter().map(|it| isolated(it)), NAMED_SOURCES),
    };
    format!(
        "{text}, from {origin}. The counts end on {}. Made on {}.",
        name_day(report.forecast.freshness.last_day),
        name_day(report.made)
    )
}

fn definition(counted: Option<&str>) -> String {
    String::from(match counted {
        Some("sightings") => {
            "Sightings: each sample or indicator counts once, when it is first seen"
        }
        Some("events") => "Events: each row of a log counts, or as many as its count column says",
        Some("variants") => {
            "Variants: a sample counts if it is the first of a variant in its family"
        }
        Some("hosts") => {
            "Hosts: each host counts once in a period, so the series need not add up to the total"
        }
        Some(other) => other,
        None => "The counts as the input gives them; it does not say what they count",
    })
}

pub(super) fn section(report: &Report) -> Section {
    let (scope, forecast) = (&report.scope, &report.forecast);
    let frequency = forecast.frequency;
    let history = forecast.periods.first().zip(forecast.periods.last());
    let history = history.map(|(&first, &last)| {
        format!(
            "{}, from {} to {}",
            frequency.count(forecast.periods.len()),
            name_period(frequency, first),
            name_period(frequency, last)
        )
    });
    let unlabelled = forecast
        .series
        .iter()
        .find(|it| it.role == Role::Unlabelled);
    let unlabelled =
        unlabelled.map(|it| format!("The series “{}” counts what has no name", it.series));
    let details = [
        Detail::texts("Counted", [definition(forecast.counted.as_deref())]),
        Detail::texts("Input", [&scope.input]),
        Detail::texts("Sources", &scope.sources),
        Detail::texts("Series named by", scope.by.iter().chain(&unlabelled)),
        Detail::texts("Filters", &scope.filters),
        Detail::texts("Time zone", &scope.timezone),
        Detail::texts("History", history),
        Detail::texts("Too new to forecast", &forecast.skipped),
        Detail::texts("Forecast method", [forecast.method.name()]),
    ];
    let details = Block::Details(details.into_iter().flatten().collect());
    let earlier = collection::Notes::of(forecast).earlier;
    let summary = format!("Earlier outages and changes of source ({})", earlier.len());
    let earlier = (!earlier.is_empty()).then_some(Block::Folded(summary, earlier));
    Section::new("What is counted", [details].into_iter().chain(earlier))
}
