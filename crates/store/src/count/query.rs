//! What to count, and by what.

use std::convert::Infallible;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use malcast_feeds::{Kind, Seconds, Zone};
use serde::{Deserialize, Serialize};

/// Before a name, this means the table's own column even where malcast has one of that name.
const OWN_COLUMN: &str = "column:";

/// What series are named by.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum By {
    /// One series of everything.
    #[default]
    All,
    /// Emotet, Mirai and so on.
    Family,
    /// Backdoor, downloader and so on.
    Type,
    /// The source's own, or else what follows from the type.
    Severity,
    /// The source that saw it first.
    Source,
    /// A column of a table or feed, whose values are left as they stand.
    Column(String),
}

impl By {
    const BUILT_IN: [(&str, Self); 5] = [
        ("all", Self::All),
        ("family", Self::Family),
        ("type", Self::Type),
        ("severity", Self::Severity),
        ("source", Self::Source),
    ];

    fn built_in(name: &str) -> Option<Self> {
        let mut all = Self::BUILT_IN.into_iter();
        all.find_map(|(known, by)| known.eq_ignore_ascii_case(name).then_some(by))
    }
}

impl FromStr for By {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        let name = text.trim();
        let column = || Self::Column(name.strip_prefix(OWN_COLUMN).unwrap_or(name).to_owned());
        Ok(Self::built_in(name).unwrap_or_else(column))
    }
}

impl fmt::Display for By {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Column(name) if Self::built_in(name).is_some() => {
                write!(formatter, "{OWN_COLUMN}{name}")
            }
            Self::Column(name) => formatter.write_str(name),
            _ => {
                let found = Self::BUILT_IN.into_iter().find(|(_, by)| by == self);
                formatter.write_str(found.map_or("", |(name, _)| name))
            }
        }
    }
}

/// A value that a column must have: `site=HQ`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Condition {
    pub column: By,
    /// Empty for what has no value there.
    pub value: String,
}

impl FromStr for Condition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const HELP: &str = "give a column and a value, like site=HQ";
        let (column, value) = text.split_once('=').ok_or(HELP)?;
        let is_other_test = column.ends_with(['!', '<', '>']);
        let Ok(by) = column.parse();
        if by == By::All || column.trim().is_empty() || is_other_test {
            return Err(HELP);
        }
        Ok(Self {
            column: by,
            value: value.trim().to_owned(),
        })
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}={}", self.column, self.value)
    }
}

/// What is counted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Count {
    /// Events if any source is a log, and otherwise sightings
    #[default]
    Auto,
    /// Each sample or indicator once, at its first sighting
    Sightings,
    /// The rows of a log, or the sum of its count column
    Events,
    /// The first sample of each variant of a family
    Variants,
    /// The distinct hosts of a log in each period
    Hosts,
}

impl Count {
    /// Its name in flags and output.
    pub fn name(self) -> &'static str {
        ["auto", "sightings", "events", "variants", "hosts"][self as usize]
    }

    /// Whether it counts a log's rows, and not subjects.
    pub fn is_of_events(self) -> bool {
        matches!(self, Self::Events | Self::Hosts)
    }
}

/// What to count. An empty filter lets everything through. Times and days are those of the zone.
#[derive(Clone)]
pub struct Query<'a> {
    pub by: By,
    pub count: Count,
    /// The time in which the event or first sighting falls.
    pub time: Range<Seconds>,
    /// What became known at this time or later is left out.
    pub known_before: Seconds,
    /// Where days begin. Without one, it is the zone that the sources were ingested with, or UTC.
    pub zone: Option<&'a Zone>,
    /// The number of a day's period, within which a host counts once.
    pub period_of: &'a dyn Fn(i32) -> i64,
    /// The sources that count; labels from every source still apply.
    pub sources: &'a [String],
    /// Families, under any alias, or types.
    pub names: &'a [String],
    pub kinds: &'a [Kind],
    /// Each column that is named here must have one of the values that are given for it.
    pub conditions: &'a [Condition],
}

impl Default for Query<'_> {
    fn default() -> Self {
        Self {
            by: By::All,
            count: Count::Auto,
            time: Seconds::MIN..Seconds::MAX,
            known_before: Seconds::MAX,
            zone: None,
            period_of: &i64::from,
            sources: &[],
            names: &[],
            kinds: &[],
            conditions: &[],
        }
    }
}
