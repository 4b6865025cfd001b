//! Count series on one calendar, with what is known of their collection.

use serde::{Deserialize, Serialize};

use crate::prepare::PanelAtOrigin;
use crate::{Calendar, Days, Error, Period, Reported};

/// The name of the series that holds the sum of all the others.
pub const TOTAL: &str = "all";
/// The name of the series of samples that have no name yet.
pub const UNLABELLED: &str = "unlabelled";

/// The most values (series times periods) that a panel holds.
const MAX_VALUES: usize = 100_000_000;

/// The largest count: whole numbers are still exact, and their fourth powers finite.
const MAX_COUNT: f64 = 1e15;

/// What a series is to the others of its panel.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// It counts one thing, such as a family.
    #[default]
    Ordinary,
    /// It is a sum of other series.
    Total,
    /// It counts the samples that have no name yet.
    Unlabelled,
}

impl Role {
    /// Every role.
    pub const ALL: [Self; 3] = [Self::Ordinary, Self::Total, Self::Unlabelled];

    /// Its name in output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ordinary => "ordinary",
            Self::Total => "total",
            Self::Unlabelled => "unlabelled",
        }
    }
}

/// The counts of one thing, such as a family.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Series {
    /// Its name, unique in the panel. Nothing is inferred from it.
    pub name: String,
    /// One per period of the panel. `None` is missing, which is not zero.
    pub counts: Vec<Option<f64>>,
    /// What it is to the other series.
    #[serde(default)]
    pub role: Role,
    /// The kind of indicator that it counts, such as `url`, if known. Kinds are not added up.
    pub kind: Option<String>,
    /// Its counts on the panel's [`days`](Panel::days), if that has any.
    #[serde(default)]
    pub days: Vec<Option<f64>>,
}

impl Series {
    /// Whether it is a sum of other series.
    pub fn is_total(&self) -> bool {
        self.role == Role::Total
    }

    /// Whether it counts the samples that have no name yet.
    pub fn is_unlabelled(&self) -> bool {
        self.role == Role::Unlabelled
    }
}

/// Periods in which nothing was collected. They are missing in every series.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outage {
    /// Its first period.
    pub first: Period,
    /// Its last period, included.
    pub last: Period,
    /// Whether it was inferred from the counts, and not declared.
    pub detected: bool,
}

/// What a source did at a [`Break`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Joined,
    Left,
}

/// A change of collection: the level moves here because a source starts or stops.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Break {
    /// The first period that the change touches.
    pub period: Period,
    /// The source's name.
    pub source: String,
    /// Whether it joined or left.
    pub change: Change,
    /// The series that the source feeds; empty stands for all.
    pub series: Vec<String>,
}

/// Named series over the same periods.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    /// The frequency and the first period.
    pub calendar: Calendar,
    /// The number of periods, a partial one included.
    pub periods: usize,
    /// The series, each with `periods` counts.
    pub series: Vec<Series>,
    /// Whether the last period is still running. It is then shown, but never fitted.
    pub partial: bool,
    /// Periods whose counts will still rise as samples get their names.
    pub provisional: Vec<Period>,
    /// Gaps in collection.
    pub outages: Vec<Outage>,
    /// Where a source joined or left.
    pub breaks: Vec<Break>,
    /// The latest days behind longer periods, where their counts are known.
    pub days: Option<Days>,
    /// When the rows of the latest days became known, if a source says so.
    #[serde(default)]
    pub reports: Vec<Reported>,
    /// Past and future days on which little or nothing is collected.
    #[serde(default)]
    pub holidays: Vec<Period>,
    /// The day on which the counts were taken, if that is known.
    pub as_of: Option<Period>,
    /// The day on which they are read, which tells whether they are stale.
    pub today: Option<Period>,
    /// The first day that results show. Models learn from the earlier ones all the same.
    #[serde(default)]
    pub shown_from: Option<Period>,
    /// What the series count, such as `events`, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counted: Option<String>,
    /// The feeds and logs that the counts come from, if those are known.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
}

impl Panel {
    /// A panel of so many complete periods, with no series yet.
    pub fn new(calendar: Calendar, periods: usize) -> Self {
        Self {
            calendar,
            periods,
            series: Vec::new(),
            partial: false,
            provisional: Vec::new(),
            outages: Vec::new(),
            breaks: Vec::new(),
            days: None,
            reports: Vec::new(),
            holidays: Vec::new(),
            as_of: None,
            today: None,
            shown_from: None,
            counted: None,
            sources: Vec::new(),
        }
    }

    /// Adds an ordinary series, as [`push_series`](Self::push_series) does.
    pub fn push(&mut self, name: String, counts: Vec<Option<f64>>) -> Result<(), Error> {
        self.push_series(Series {
            name,
            counts,
            ..Series::default()
        })
    }

    /// Adds a series whose counts begin at period 0; any periods past its counts are missing.
    pub fn push_series(&mut self, mut series: Series) -> Result<(), Error> {
        self.check_room(self.series.len() + 1)?;
        series.counts.resize(self.periods, None);
        for (index, count) in series.counts.iter().enumerate() {
            if let Some(count) = count.filter(|count| !(0.0..=MAX_COUNT).contains(count)) {
                return Err(Error::BadCount {
                    series: series.name,
                    period: self.calendar.period(index),
                    count,
                });
            }
        }
        self.series.push(series);
        Ok(())
    }

    /// Fails if so many series would pass the limit on a panel's size.
    pub fn check_room(&self, series: usize) -> Result<(), Error> {
        if series.saturating_mul(self.periods) > MAX_VALUES {
            return Err(Error::TooLarge {
                series,
                periods: self.periods,
                limit: MAX_VALUES,
            });
        }
        Ok(())
    }

    /// Fails unless there is a count to work on, and each series spans the panel.
    pub(crate) fn check(&self) -> Result<(), Error> {
        if let Some(series) = self
            .series
            .iter()
            .find(|series| series.counts.len() != self.periods)
        {
            let allowed = format!("{}, that of the panel", self.periods);
            return Err(Error::setting(
                "the length of a series",
                series.counts.len(),
                &allowed,
            ));
        }
        let days = self.days.map_or(0, |days| days.count);
        if let Some(series) = self.series.iter().find(|series| series.days.len() != days) {
            let allowed = format!("{days}, that of the panel");
            return Err(Error::setting(
                "the number of a series' days",
                series.days.len(),
                &allowed,
            ));
        }
        let has_count =
            |series: &Series| series.counts[..self.complete()].iter().any(Option::is_some);
        self.series
            .iter()
            .any(has_count)
            .then_some(())
            .ok_or(Error::Empty)
    }

    /// The declared outages, and those that the counts show.
    pub fn all_outages(&self) -> Vec<Outage> {
        PanelAtOrigin::new(self, self.complete()).outages
    }

    /// Whether the series count different kinds of indicator.
    pub(crate) fn mixes_kinds(&self) -> bool {
        self.series
            .windows(2)
            .any(|pair| pair[0].kind != pair[1].kind)
    }

    /// A panel of the sum of the series, where there are several of one kind and none is a total.
    /// Medians do not add up, so it needs a forecast of its own.
    pub fn total(&self) -> Option<Self> {
        let parts = &self.series;

        if parts.len() < 2 || self.mixes_kinds() || parts.iter().any(Series::is_total) {
            return None;
        }
        let total = Series {
            name: TOTAL.to_owned(),
            counts: add_up(parts.iter().map(|series| &series.counts[..])),
            role: Role::Total,
            kind: parts[0].kind.clone(),
            days: add_up(parts.iter().map(|series| &series.days[..])),
        };
        total
            .counts
            .iter()
            .take(self.complete())
            .find_map(|&count| count)?;
        let mut panel = Self {
            series: vec![total],
            outages: self.all_outages(),
            ..self.clone()
        };
        panel
            .breaks
            .iter_mut()
            .for_each(|event| event.series.clear());
        Some(panel)
    }

    /// The number of complete periods that begin before `shown_from`.
    pub(crate) fn hidden(&self) -> usize {
        let is_past = |period: &usize| Some(self.calendar.period(*period)) < self.shown_from;
        (0..self.complete()).take_while(is_past).count()
    }

    /// Whether a series has all of its counts in the hidden periods.
    pub fn hides(&self, series: &Series) -> bool {
        let Some(day) = self.shown_from else {
            return false;
        };
        let first = self.calendar.offset(day).max(0) as usize;
        let mut shown = series.counts.iter().skip(first);
        !series.is_total() && !shown.any(|count| *count > Some(0.0))
    }

    /// The number of complete periods.
    pub fn complete(&self) -> usize {
        self.periods.saturating_sub(usize::from(self.partial))
    }
}

/// The sums of several series. One has no counts before it begins, but a gap after that leaves the
/// sum unknown.
pub(crate) fn add_up<'a>(parts: impl Iterator<Item = &'a [Option<f64>]>) -> Vec<Option<f64>> {
    let (mut sums, mut first) = (Vec::new(), usize::MAX);
    for counts in parts {
        sums.resize(counts.len(), Some(0.0));
        let start = counts.iter().take_while(|count| count.is_none()).count();
        first = first.min(start);
        for (sum, count) in sums.iter_mut().zip(counts).skip(start) {
            *sum = sum.zip(*count).map(|(sum, count)| sum + count);
        }
    }
    sums.iter_mut().take(first).for_each(|sum| *sum = None);
    sums
}
