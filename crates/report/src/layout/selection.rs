//! A table's filters, and what `assets/selection.js` copies and saves of the rows that pass them.

use serde::Serialize;

use crate::text::printable;

/// At most one table of a page has this.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Selection {
    pub filters: Vec<Filter>,
    /// What the records' `copied` texts are, such as `hashes`.
    pub copies: &'static str,
    /// The name of the saved file.
    pub file: &'static str,
    /// Its first line.
    pub header: String,
    /// One for each row.
    pub records: Vec<Record>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Record {
    pub copied: String,
    /// A line of CSV, with its end.
    pub line: String,
}

/// A menu of choices, each with the indexes of the rows that it keeps.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Filter {
    name: &'static str,
    choices: Vec<(String, Vec<usize>)>,
}

/// Takes the reader to the table with the [`Selection`], and makes one choice there.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Link {
    filter: &'static str,
    choice: String,
    /// The index of a row to unfold.
    row: Option<usize>,
}

impl Filter {
    /// Choices without a row are left out, and a filter without a choice is `None`.
    pub(crate) fn new(
        name: &'static str,
        choices: impl IntoIterator<Item = (impl AsRef<str>, Vec<usize>)>,
    ) -> Option<Self> {
        let choices = choices.into_iter().filter(|(_, rows)| !rows.is_empty());
        let choices =
            Vec::from_iter(choices.map(|(it, rows)| (printable(it.as_ref()).into(), rows)));
        (!choices.is_empty()).then_some(Self { name, choices })
    }
}

impl Link {
    pub(crate) fn new(filter: &'static str, choice: &str) -> Self {
        Self {
            filter,
            choice: printable(choice).into_owned(),
            row: None,
        }
    }

    pub(crate) fn unfolding(self, row: usize) -> Self {
        Self {
            row: Some(row),
            ..self
        }
    }
}
