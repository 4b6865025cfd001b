//! A result in each of the formats.

use std::io::{self, Write};

pub use malcast_feeds::{NamedSample, NamedSamples};
pub use malcast_report::text::{
    printable, write_csv, write_csv_rows, write_json_lines, write_tables,
};
use serde::Serialize;

use crate::{Outcome, Table, Unreadable};

/// A result that can be shown as a table.
pub trait Tabular {
    /// The rows for programs: CSV and data frames.
    fn table(&self) -> Table;

    /// Writes the [table](Self::table) as CSV.
    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        write_csv(out, &self.table())
    }

    /// The rows of JSON lines. One that is shorter than the others lacks their last keys.
    fn records(&self) -> Table {
        self.table()
    }

    /// What a person reads, in a terminal or a notebook.
    fn display(&self) -> Vec<Table> {
        vec![self.table()]
    }

    /// A short message for chat or mail, if the result has one.
    fn message(&self) -> Option<String> {
        None
    }

    /// Metrics in Prometheus' text format, if the result has any.
    fn metrics(&self) -> Option<String> {
        None
    }

    /// The samples to share in MISP or STIX, if the result is verdicts on files.
    fn named_samples(&self) -> Option<NamedSamples> {
        None
    }
}

/// How a result is written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Format {
    #[default]
    Table,
    Csv,
    Json,
    Jsonl,
    Text,
    Prometheus,
    Misp,
    Stix,
}

/// Why a result cannot be written as a message or as metrics.
pub(crate) const ONLY_FOR_ALERTS: &str = "the formats text and prometheus are for alerts";
/// Why a result cannot be written as an event or a bundle.
pub(crate) const ONLY_FOR_FILES: &str =
    "the formats misp and stix are for the verdicts of classify on files, which have hashes";

impl<T: Serialize + Tabular> Outcome<T> {
    /// Writes the result. If its JSON is an object, any unreadable inputs are the last key.
    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct Object<'a, T> {
            #[serde(flatten)]
            value: &'a T,
            unreadable: &'a [Unreadable],
        }
        let (value, unreadable) = (&self.value, &self.unreadable[..]);
        match format {
            Format::Table => write_tables(out, &value.display()),
            Format::Csv => value.write_csv(out),
            Format::Jsonl => write_json_lines(out, &value.records()),
            Format::Text | Format::Prometheus => {
                let text = if format == Format::Text {
                    value.message()
                } else {
                    value.metrics()
                };
                out.write_all(
                    text.ok_or_else(|| io::Error::other(ONLY_FOR_ALERTS))?
                        .as_bytes(),
                )
            }
            Format::Misp | Format::Stix => {
                let samples = value
                    .named_samples()
                    .ok_or_else(|| io::Error::other(ONLY_FOR_FILES))?;
                let document = match format {
                    Format::Misp => samples.misp_event(),
                    _ => samples.stix_bundle(),
                };
                serde_json::to_writer_pretty(&mut *out, &document)?;
                writeln!(out)
            }
            Format::Json => {
                let object = (!unreadable.is_empty()).then_some(Object { value, unreadable });
                match object.and_then(|object| serde_json::to_vec_pretty(&object).ok()) {
                    Some(text) => out.write_all(&text)?,
                    None => serde_json::to_writer_pretty(&mut *out, value)?,
                }
                writeln!(out)
            }
        }
    }
}
