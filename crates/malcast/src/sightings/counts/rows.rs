//! Counted series, and the row that each of their periods makes.

use jiff::civil::Date;
use malcast_forecast::{Break, Change, Role};
use malcast_series::GridSeries;
use malcast_store::{Count, Covered};
use serde::{Serialize, Serializer};

/// Series of counts. It serialises as its [rows](Counts::rows).
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Counts(pub(super) Vec<Block>);

/// Series over the same periods.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Block {
    pub periods: Vec<(Date, Covered)>,
    pub kind: Option<&'static str>,
    pub counted: Count,
    /// The zone in which days begin, if not UTC.
    pub zone: Option<String>,
    pub series: Vec<GridSeries>,
    /// What follows each name where there are several blocks, such as ` (url)`.
    pub suffix: String,
    pub provisional: Vec<Date>,
    pub breaks: Vec<Break>,
}

/// One period of one series.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CountRow<'a> {
    pub series: &'a str,
    /// Its first day.
    pub period: Date,
    /// `None` where nothing was collected.
    pub count: Option<u64>,
    /// Whether collection covered less than the whole period.
    pub partial: bool,
    /// What the series is to the others.
    pub role: Role,
    /// The kind of indicator, unless several are added up.
    pub kind: Option<&'a str>,
    /// Where only some names are counted: whether the period's samples still wait for names.
    pub provisional: bool,
    /// The sources of the series that join in this period.
    pub joined: Option<String>,
    /// The sources of the series that leave in this period.
    pub left: Option<String>,
    /// `sightings`, `events`, `variants` or `hosts`.
    pub counted: Count,
}

impl Block {
    pub fn rows<'a>(&'a self, series: &'a GridSeries) -> impl Iterator<Item = CountRow<'a>> {
        self.periods
            .iter()
            .zip(&series.counts)
            .map(move |(&(period, covered), &count)| CountRow {
                series: &series.name,
                period,
                count: (count > 0 || covered != Covered::Not).then_some(count),
                partial: covered != Covered::Wholly,
                role: series.role,
                kind: self.kind,
                provisional: self.provisional.contains(&period),
                joined: self.sources(series, period, Change::Joined),
                left: self.sources(series, period, Change::Left),
                counted: self.counted,
            })
    }

    /// The sources of a series that join, or that leave, in a period.
    fn sources(&self, series: &GridSeries, period: Date, change: Change) -> Option<String> {
        self.breaks.first()?;
        let name = series.name.strip_suffix(&self.suffix)?;
        let touches = |event: &&Break| {
            (event.period, event.change) == (period, change)
                && event.series.iter().any(|fed| fed == name)
        };
        let sources: Vec<_> = self
            .breaks
            .iter()
            .filter(touches)
            .map(|event| &event.source[..])
            .collect();
        (!sources.is_empty()).then(|| sources.join(", "))
    }
}

impl Counts {
    /// Every period of every series, the largest series first.
    pub fn rows(&self) -> impl Iterator<Item = CountRow<'_>> {
        self.0
            .iter()
            .flat_map(|block| block.series.iter().flat_map(|series| block.rows(series)))
    }
}

impl Serialize for Counts {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows())
    }
}
