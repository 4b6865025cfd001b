//! Tables, which `assets/grid.js` sorts, searches and unfolds.

use super::{Chart, Link, Selection, decimal, percent, whole};
use crate::text::printable;

/// A longer table gets a search box, and at first shows only so many rows.
const SHORT: usize = 25;
const SEARCHABLE: usize = 6;
const SPARK_POINTS: usize = 52;

#[derive(Debug, Clone)]
pub(crate) struct Grid {
    /// Says what the rows are, to a screen reader and in the search box.
    pub name: String,
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    /// A matrix keeps its order and all of its rows.
    pub is_matrix: bool,
    /// Whether print has every row, and not only those that are shown.
    pub prints_whole: bool,
    pub selection: Option<Selection>,
}

/// A row with a chart or with details unfolds from its first cell.
#[derive(Debug, Clone, Default)]
pub(crate) struct Row {
    pub cells: Vec<Cell>,
    pub chart: Option<Box<Chart>>,
    pub details: Vec<Detail>,
}

/// A term, and the lines that describe it.
#[derive(Debug, Clone)]
pub(crate) struct Detail {
    pub term: String,
    pub lines: Vec<Cell>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Cell {
    pub text: String,
    /// Follows the text, in a lighter colour.
    pub note: Option<String>,
    pub link: Option<Link>,
    /// What a number sorts by.
    pub key: Option<f64>,
    pub badge: Option<Tone>,
    /// The points of an SVG polyline, in a box of 104 by 24.
    pub spark: Option<String>,
    /// How strongly to tint it, from 0 to 100.
    pub heat: Option<u8>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Tone {
    #[default]
    Plain,
    Notice,
    Alarm,
}

impl Grid {
    pub(crate) fn new<S: AsRef<str>>(
        name: &str,
        columns: impl IntoIterator<Item = S>,
        rows: impl IntoIterator<Item = impl Into<Row>>,
    ) -> Self {
        Self {
            name: name.to_owned(),
            columns: columns
                .into_iter()
                .map(|column| printable(column.as_ref()).into_owned())
                .collect(),
            rows: rows.into_iter().map(Into::into).collect(),
            is_matrix: false,
            prints_whole: false,
            selection: None,
        }
    }

    pub(crate) fn is_searchable(&self) -> bool {
        self.selection.is_some() || !self.is_matrix && self.rows.len() >= SEARCHABLE
    }

    pub(crate) fn rows_shown(&self) -> usize {
        if self.is_matrix {
            self.rows.len()
        } else {
            SHORT
        }
    }

    pub(crate) fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| row.cells[column].key.is_some())
    }
}

impl From<Vec<Cell>> for Row {
    fn from(cells: Vec<Cell>) -> Self {
        Self {
            cells,
            ..Self::default()
        }
    }
}

impl Row {
    pub(crate) fn unfolds(&self) -> bool {
        self.chart.is_some() || !self.details.is_empty()
    }
}

impl Detail {
    /// `None` if there are no lines.
    pub(crate) fn of(term: &str, lines: impl IntoIterator<Item = Cell>) -> Option<Self> {
        let lines = Vec::from_iter(lines);
        (!lines.is_empty()).then(|| Self {
            term: term.to_owned(),
            lines,
        })
    }

    /// As [`of`](Self::of), for lines of plain text.
    pub(crate) fn texts(
        term: &str,
        lines: impl IntoIterator<Item = impl ToString>,
    ) -> Option<Self> {
        Self::of(term, lines.into_iter().map(Cell::text))
    }
}

impl Cell {
    /// Control characters are spelled out, so that no name can reverse itself or its neighbours.
    pub(crate) fn text(text: impl ToString) -> Self {
        Self {
            text: printable(&text.to_string()).into_owned(),
            ..Self::default()
        }
    }

    /// Any name in the note has to be [`isolated`](super::isolated).
    pub(crate) fn noting(self, note: impl Into<Option<String>>) -> Self {
        Self {
            note: note.into(),
            ..self
        }
    }

    pub(crate) fn leading_to(self, link: Link) -> Self {
        Self {
            link: Some(link),
            ..self
        }
    }

    /// Empty where the number is absent or not finite.
    pub(crate) fn number(key: impl Into<Option<f64>>, write: impl FnOnce(f64) -> String) -> Self {
        let key = key.into().filter(|key| key.is_finite());
        Self {
            key,
            ..Self::text(key.map(write).unwrap_or_default())
        }
    }

    pub(crate) fn whole(number: impl Into<Option<f64>>) -> Self {
        Self::number(number, whole)
    }

    pub(crate) fn count(count: usize) -> Self {
        Self::whole(count as f64)
    }

    pub(crate) fn decimal(number: impl Into<Option<f64>>, decimals: usize) -> Self {
        Self::number(number, |number| decimal(number, decimals))
    }

    pub(crate) fn percent(share: impl Into<Option<f64>>, decimals: usize) -> Self {
        Self::number(share, |share| percent(share, decimals))
    }

    pub(crate) fn badge(text: impl ToString, tone: Tone) -> Self {
        Self {
            badge: Some(tone),
            ..Self::text(text)
        }
    }

    /// The latest values, drawn from zero to their highest.
    pub(crate) fn spark(values: &[Option<f64>]) -> Self {
        let recent = &values[values.len().saturating_sub(SPARK_POINTS)..];
        let top = recent
            .iter()
            .flatten()
            .fold(1.0, |top, &value| value.max(top));
        let step = 102.0 / recent.len().saturating_sub(1).max(1) as f64;
        let point = |(place, value): (usize, &Option<f64>)| {
            value.map(|value| {
                format!(
                    "{:.0},{:.0}",
                    1.0 + step * place as f64,
                    23.0 - 22.0 * value / top
                )
            })
        };
        let points: Vec<_> = recent.iter().enumerate().filter_map(point).collect();
        Self {
            spark: Some(points.join(" ")),
            ..Self::default()
        }
    }
}

impl Tone {
    pub(crate) fn class(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Notice => "notice",
            Self::Alarm => "alarm",
        }
    }
}
