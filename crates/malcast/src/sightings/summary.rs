//! What an ingest made of each file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::civil::Date;
use malcast_series::day_of;
use malcast_store::{Count, Imported};
use serde::Serialize;

use crate::{Table, Tabular, row};

/// What became of each file.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Ingestion {
    pub files: Vec<IngestedFile>,
    /// The store that took them.
    #[serde(skip)]
    pub store: PathBuf,
}

/// What became of one file's records.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct IngestedFile {
    pub file: String,
    pub format: &'static str,
    pub source: String,
    /// Samples, indicators and rows of a log that the store did not have.
    pub new: u64,
    /// Records that told nothing new.
    pub known: u64,
    /// Known samples and indicators that got an earlier date, another label or another hash's link.
    pub updated: u64,
    /// Records that are no sightings of malware.
    pub skipped: u64,
    pub unreadable: u64,
    /// The lines of the first thousand unreadable records.
    pub unreadable_lines: Vec<u64>,
    /// The first day that the file covers completely.
    pub from: Option<Date>,
    /// The last such day.
    pub to: Option<Date>,
    /// What its source counts by default: `events` for a log, and otherwise `sightings`.
    pub counted: Count,
    /// The columns that were taken for something.
    pub columns: Vec<ColumnUse>,
    /// How many records were skipped for each reason.
    pub skip_reasons: BTreeMap<&'static str, u64>,
}

/// What a column was taken for, such as `date`, `label`, `hash`, `host` or `count`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ColumnUse {
    pub role: &'static str,
    pub column: String,
}

impl IngestedFile {
    pub(super) fn new(
        file: String,
        Imported {
            reading, changes, ..
        }: Imported,
    ) -> Self {
        Self {
            file,
            format: reading.format,
            source: reading.source,
            new: changes.new,
            known: changes.known,
            updated: changes.updated,
            skipped: reading.skipped,
            unreadable: reading.unreadable,
            unreadable_lines: reading.faults.iter().map(|(line, _)| *line).collect(),
            from: reading.span.map(|span| day_of(span.start)),
            to: reading.span.map(|span| day_of(span.end)),
            counted: if reading.is_log {
                Count::Events
            } else {
                Count::Sightings
            },
            columns: (reading.columns.into_iter())
                .map(|(role, column)| ColumnUse { role, column })
                .collect(),
            skip_reasons: reading.skip_reasons,
        }
    }

    fn column_list(&self) -> String {
        let uses = self
            .columns
            .iter()
            .map(|one| format!("{}: {}", one.role, one.column));
        uses.collect::<Vec<_>>().join("; ")
    }

    fn reason_list(&self) -> String {
        let reasons = self
            .skip_reasons
            .iter()
            .map(|(reason, count)| format!("{reason}: {count}"));
        reasons.collect::<Vec<_>>().join("; ")
    }

    pub(super) fn skipped_note(&self) -> Option<String> {
        let (file, skipped) = (&self.file, self.skipped);
        (skipped > 0).then(|| format!("{file}: {skipped} skipped ({})", self.reason_list()))
    }
}

impl Tabular for Ingestion {
    fn table(&self) -> Table {
        let columns = [
            "file",
            "format",
            "source",
            "new",
            "known",
            "updated",
            "skipped",
            "unreadable",
            "from",
            "to",
            "counted",
            "columns",
            "skip_reasons",
        ];
        let cells = |file: &IngestedFile| {
            row![
                &file.file,
                file.format,
                &file.source,
                file.new,
                file.known,
                file.updated,
                file.skipped,
                file.unreadable,
                file.from,
                file.to,
                file.counted.name(),
                file.column_list(),
                file.reason_list()
            ]
        };
        Table::new(columns, self.files.iter().map(cells))
    }

    fn display(&self) -> Vec<Table> {
        let total = |count: fn(&IngestedFile) -> u64| self.files.iter().map(count).sum::<u64>();
        let (new, known) = (total(|file| file.new), total(|file| file.known));
        let (updated, unreadable) = (total(|file| file.updated), total(|file| file.unreadable));
        let mut table = self.table();
        // The lists of columns and of reasons are too wide for the table, and become notes.
        let shown = table.columns.len() - 2;
        table.columns.truncate(shown);
        table.rows.iter_mut().for_each(|row| row.truncate(shown));
        for file in self
            .files
            .iter()
            .filter(|file| file.format == "table" && !file.columns.is_empty())
        {
            let note = format!("Columns used for {} ({}).", file.source, file.column_list());
            if !table.notes.contains(&note) {
                table.notes.push(note);
            }
        }
        table
            .notes
            .extend(self.files.iter().filter_map(IngestedFile::skipped_note));
        vec![table.noting(format!(
            "{new} new, {known} already known, {updated} updated, {unreadable} unreadable. The store is {}.",
            self.store.display()
        ))]
    }
}
