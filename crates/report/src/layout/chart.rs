//! What `assets/chart.js` draws.

use serde::{Serialize, Serializer};

use crate::text::printable;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Chart {
    pub title: String,
    pub x: Axis,
    pub y_label: String,
    /// Whether the values are shares of 1.
    pub shares: bool,
    pub lines: Vec<Line>,
    pub bands: Vec<Band>,
    pub shades: Vec<Shade>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub(crate) enum Axis {
    /// Consecutive periods from `first`, an ISO date; `step` names their frequency.
    Periods {
        first: String,
        step: String,
        length: usize,
        /// How many of them are forecast. A chart that has any opens on the recent past.
        ahead: usize,
    },
    /// Shares of 1, in rising order.
    Shares { label: String, values: Vec<f64> },
    /// One place for each name.
    Names { names: Vec<String> },
}

/// Values at consecutive places of the axis; NaN leaves a gap.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Line {
    pub label: String,
    pub stroke: Stroke,
    /// A place in the palette.
    pub colour: usize,
    pub start: usize,
    #[serde(serialize_with = "compact")]
    pub values: Vec<f64>,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stroke {
    Solid,
    Dashed,
    /// Joined dots, across gaps.
    Dotted,
    /// Filled marks, for alerts.
    Marks,
    /// Hollow marks, for what is not final.
    Rings,
    /// An area on top of the stacked lines before it.
    Stacked,
}

/// A prediction interval.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Band {
    pub label: String,
    pub start: usize,
    #[serde(serialize_with = "compact")]
    pub low: Vec<f64>,
    #[serde(serialize_with = "compact")]
    pub high: Vec<f64>,
}

/// A labelled stretch of the axis, both ends included.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Shade {
    pub label: String,
    pub first: usize,
    pub last: usize,
}

impl Chart {
    pub(crate) fn new(title: impl AsRef<str>, x: Axis, y_label: &str, lines: Vec<Line>) -> Self {
        Self {
            title: printable(title.as_ref()).into_owned(),
            x,
            y_label: y_label.to_owned(),
            shares: false,
            lines,
            bands: Vec::new(),
            shades: Vec::new(),
        }
    }

    pub(crate) fn of_shares(self) -> Self {
        Self {
            shares: true,
            ..self
        }
    }
}

impl Line {
    /// The colour of what was observed, which no series takes.
    pub(crate) const INK: usize = 8;

    pub(crate) fn new(
        label: &str,
        stroke: Stroke,
        colour: usize,
        values: impl IntoIterator<Item = f64>,
    ) -> Self {
        Self {
            label: printable(label).into_owned(),
            stroke,
            colour,
            start: 0,
            values: values.into_iter().collect(),
        }
    }

    pub(crate) fn starting_at(self, start: usize) -> Self {
        Self { start, ..self }
    }
}

/// These numbers are most of a large page, so they keep no more digits than a chart shows.
fn compact<S: Serializer>(values: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(values.iter().map(|&value| match value.abs() {
        size if size.is_finite() && (size >= 100.0 || size.fract() == 0.0) => {
            serde_json::Value::from(value.round() as i64)
        }
        _ => serde_json::Value::from((value * 1e4).round() / 1e4),
    }))
}
