//! Results as rows and columns.

use serde::Serialize;

/// Named columns of cells. Without columns, it is just its title and notes.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Table {
    /// Shown above it to people; may be empty.
    pub title: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// Sentences shown below it to people.
    pub notes: Vec<String>,
}

impl Table {
    /// A table with no title.
    pub fn new<S: Into<String>>(
        columns: impl IntoIterator<Item = S>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        Self {
            columns: columns.into_iter().map(Into::into).collect(),
            rows: rows.into_iter().collect(),
            ..Self::default()
        }
    }

    /// Sets the title.
    pub fn titled(self, title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            ..self
        }
    }

    /// Adds a note.
    pub fn noting(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }
}

/// One value of a [`Table`]. Text is kept as it is; each renderer makes it safe.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Cell {
    Empty,
    Flag(bool),
    Whole(i64),
    /// Exact for programs, and rounded for people.
    Number(f64),
    Text(String),
    /// A number that is already written for people, such as `+12%`; it aligns as numbers do.
    Figure(String),
    Date(jiff::civil::Date),
}

impl Cell {
    /// A share of 1 as a percentage for people, with so many decimals.
    pub fn percent(share: f64, decimals: usize) -> Self {
        if share.is_finite() {
            Self::Figure(format!("{:.decimals$}%", 100.0 * share))
        } else {
            Self::Empty
        }
    }
}

macro_rules! cell_from {
    ($($kind:ty: $value:ident => $cell:expr),* $(,)?) => {$(
        impl From<$kind> for Cell {
            fn from($value: $kind) -> Self {
                $cell
            }
        }
    )*};
}

cell_from! {
    bool: flag => Self::Flag(flag),
    i64: whole => Self::Whole(whole),
    u32: whole => Self::Whole(whole.into()),
    u64: whole => Self::Whole(whole as i64),
    usize: whole => Self::Whole(whole as i64),
    f64: number => if number.is_finite() { Self::Number(number) } else { Self::Empty },
    // By way of its digits, so that 0.1 does not become 0.10000000149.
    f32: number => number.to_string().parse::<f64>().ok().into(),
    String: text => Self::Text(text),
    &String: text => Self::Text(text.clone()),
    &str: text => Self::Text(text.to_owned()),
    jiff::civil::Date: date => Self::Date(date),
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// A row of cells from values of any kinds that a [`Cell`] can hold.
#[macro_export]
macro_rules! row {
    ($($value:expr),* $(,)?) => {
        vec![$($crate::text::Cell::from($value)),*]
    };
}
