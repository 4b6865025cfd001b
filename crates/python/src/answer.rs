//! A command's outcome, turned into Python values only when they are asked for.

use std::any::Any;
use std::io;

use clap::ValueEnum;
use malcast::evaluation::Evaluation;
use malcast::render::{Format, write_tables};
use malcast::{Cell, Outcome, Table, Tabular};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDate, PyList};
use serde::Serialize;

use crate::errors::UsageError;

trait Value: Any + Send + Sync {
    fn tabular(&self) -> &dyn Tabular;
    fn render(&self, format: Format, out: &mut Vec<u8>) -> io::Result<()>;
}

impl<T: Tabular + Serialize + Send + Sync + 'static> Value for Outcome<T> {
    fn tabular(&self) -> &dyn Tabular {
        &self.value
    }

    fn render(&self, format: Format, out: &mut Vec<u8>) -> io::Result<()> {
        self.write(format, out)
    }
}

/// A result with its warnings.
#[pyclass(frozen, module = "malcast._native")]
pub(crate) struct Answer {
    value: Box<dyn Value>,
    #[pyo3(get)]
    warnings: Vec<String>,
    #[pyo3(get)]
    unreadable: Vec<String>,
}

impl<T: Tabular + Serialize + Send + Sync + 'static> From<Outcome<T>> for Answer {
    fn from(outcome: Outcome<T>) -> Self {
        Self {
            warnings: outcome.warnings.clone(),
            unreadable: outcome.unreadable.iter().map(ToString::to_string).collect(),
            value: Box::new(outcome),
        }
    }
}

/// A table's columns, each with its name.
type Columns<'py> = Vec<(String, Bound<'py, PyList>)>;
/// A table's title, columns and notes.
type Shown<'py> = (String, Columns<'py>, Vec<String>);

#[pymethods]
impl Answer {
    /// The columns for programs.
    fn columns<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        columns(py, &self.value.tabular().table())
    }

    /// For an evaluation, the columns of each test sample's fold and prediction.
    fn predictions<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        let evaluation = (&*self.value as &dyn Any).downcast_ref::<Outcome<Evaluation>>();
        evaluation.map_or(Ok(Vec::new()), |it| {
            columns(py, &it.value.predictions.table())
        })
    }

    /// The first rows of the tables for people: as text, and as values.
    fn excerpt<'py>(&self, py: Python<'py>, rows: usize) -> PyResult<(String, Vec<Shown<'py>>)> {
        let mut tables = self.value.tabular().display();
        shorten(&mut tables, rows);
        let mut text = Vec::new();
        write_tables(&mut text, &tables)?;
        let shown = |table: Table| Ok((table.title.clone(), columns(py, &table)?, table.notes));
        let shown = tables.into_iter().map(shown).collect::<PyResult<_>>()?;
        Ok((String::from_utf8(text)?, shown))
    }

    /// What the program prints under `--format`.
    fn render(&self, py: Python<'_>, format: &str) -> PyResult<String> {
        let unknown = |_| {
            UsageError::new_err(
                "the formats are table, csv, json, jsonl, text, prometheus, misp and stix",
            )
        };
        let (format, mut out) = (
            Format::from_str(format, false).map_err(unknown)?,
            Vec::new(),
        );
        py.detach(|| self.value.render(format, &mut out))?;
        Ok(String::from_utf8(out)?)
    }
}

/// Spells out the characters that would steer a terminal.
#[pyfunction]
pub(crate) fn printable(text: &str) -> String {
    malcast::render::printable(text).into_owned()
}

fn shorten(tables: &mut Vec<Table>, most: usize) {
    for table in tables.iter_mut().filter(|table| table.rows.len() > most) {
        let note = format!("The first {most} of {} rows.", table.rows.len());
        table.rows.truncate(most);
        table.notes.insert(0, note);
    }
    if tables.len() > most {
        let title = format!("The first {most} of {} tables.", tables.len());
        tables.truncate(most);
        tables.push(Table::default().titled(title));
    }
}

fn columns<'py>(py: Python<'py>, table: &Table) -> PyResult<Columns<'py>> {
    let column = |(place, name): (usize, &String)| {
        let cells = table.rows.iter().map(|row| row.get(place));
        let values = cells.map(|cell| value(py, cell.unwrap_or(&Cell::Empty)));
        let values = values.collect::<PyResult<Vec<_>>>()?;
        Ok((name.clone(), PyList::new(py, values)?))
    };
    table.columns.iter().enumerate().map(column).collect()
}

fn value(py: Python<'_>, cell: &Cell) -> PyResult<Py<PyAny>> {
    match cell {
        Cell::Empty => Ok(py.None()),
        Cell::Flag(flag) => flag.into_py_any(py),
        Cell::Whole(whole) => whole.into_py_any(py),
        Cell::Number(number) => number.into_py_any(py),
        Cell::Text(text) | Cell::Figure(text) => text.into_py_any(py),
        Cell::Date(date) => {
            let (month, day) = (date.month() as u8, date.day() as u8);
            PyDate::new(py, date.year().into(), month, day)?.into_py_any(py)
        }
    }
}
