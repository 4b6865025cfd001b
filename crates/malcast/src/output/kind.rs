//! The kinds of output, and how an earlier one of each is known.

use std::collections::HashSet;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use malcast_families::Model;
use malcast_families::tables::{FeatureFormat, Heading};
use malcast_table::guard_formula;

use super::Occupant;
use crate::evaluation::PREDICTION_COLUMNS;

/// So much of a file's start, and of its end, tells what it is.
const EXCERPT_BYTES: u64 = 8 << 20;

/// What an output file holds.
#[derive(Debug, Clone, Copy)]
pub enum OutputKind<'a> {
    Model,
    Page,
    Rules,
    /// With the columns to be written, once they are chosen.
    Features(FeatureFormat, Option<&'a [Heading]>),
    ManualPage,
    AlertState,
    Predictions,
}

impl OutputKind<'_> {
    pub(super) fn description(self) -> &'static str {
        match self {
            Self::Model => "a model",
            Self::Page => "a page",
            Self::Rules => "a file of rules",
            Self::Features(..) => "a table of features",
            Self::Predictions => "a table of predictions",
            Self::ManualPage => "a manual page",
            Self::AlertState => "a state of alerts",
        }
    }

    /// A page is opened by its extension, so that must name no other format.
    pub(super) fn may_be_named(self, path: &Path) -> bool {
        let format = mime_guess::from_path(path).first_raw();
        !matches!(self, Self::Page) || format.is_none_or(|format| format == "text/html")
    }

    /// What such an output would replace at a path. A pipe or a device is not read.
    pub(super) fn occupant(self, path: &Path) -> Occupant {
        match path.is_file().then(|| excerpt(path)) {
            None => Occupant::Nothing,
            Some(Ok(bytes)) if bytes.is_empty() || self.is_kind_of(&bytes) => Occupant::Earlier,
            Some(Ok(bytes)) if bytes.starts_with(b"SQLite format 3\0") => Occupant::Database,
            Some(_) => Occupant::Other,
        }
    }

    fn is_kind_of(self, excerpt: &[u8]) -> bool {
        let text = String::from_utf8_lossy(excerpt);
        match self {
            Self::Model => excerpt.len() >= 8 && Model::could_start(excerpt),
            Self::Page => malcast_report::is_page(&text),
            Self::Rules => are_only_our_rules(&text),
            Self::Features(FeatureFormat::Arff, _) => text.starts_with("@relation malcast"),
            Self::Features(FeatureFormat::Libsvm, _) => is_signed_libsvm(&text),
            Self::Features(FeatureFormat::Csv, columns) => is_csv_of_features(&text, columns),
            Self::Predictions => csv::Reader::from_reader(excerpt)
                .headers()
                .is_ok_and(|names| names.iter().eq(PREDICTION_COLUMNS)),
            Self::AlertState => text
                .trim_start_matches(['{', ' ', '\r', '\n'])
                .starts_with("\"malcast_alert_state\""),
            Self::ManualPage => text
                .lines()
                .take(4)
                .any(|line| line.starts_with(".TH malcast")),
        }
    }
}

fn excerpt(path: &Path) -> std::io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.by_ref().take(EXCERPT_BYTES).read_to_end(&mut bytes)?;
    let end = file.metadata()?.len().saturating_sub(EXCERPT_BYTES);
    file.seek(SeekFrom::Start(end.max(bytes.len() as u64)))?;
    file.take(EXCERPT_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A rule that someone added to the file lacks the figures that malcast gives each of its own.
fn are_only_our_rules(text: &str) -> bool {
    let count = |is_counted: fn(&str) -> bool| {
        text.lines()
            .map(str::trim)
            .filter(|line| is_counted(line))
            .count()
    };
    let starts_rule = |line: &str| {
        line.split(' ').take(3).any(|word| word == "rule")
            && !line.starts_with(['$', '/'])
            && !line.contains(" = ")
    };
    text.starts_with("// Written by malcast rules.")
        && count(starts_rule) == count(|line| line.starts_with("benign_samples = "))
}

/// malcast signs the first value of each row with an exponent that changes nothing.
fn is_signed_libsvm(text: &str) -> bool {
    let first = text.lines().find_map(|line| line.split(' ').nth(1));
    first.is_some_and(|pair| pair.ends_with("e+0") || pair.ends_with("e-0"))
}

/// A table of labels starts with `id,family` too, but its other columns are not named as features
/// of files are, `bytes:6d61`, nor as those that are about to be written.
fn is_csv_of_features(text: &str, columns: Option<&[Heading]>) -> bool {
    let Some(names) = text.strip_prefix("id,family,") else {
        return false;
    };
    let written: Option<HashSet<_>> = columns.map(|columns| {
        columns
            .iter()
            .map(|column| guard_formula(&column.name))
            .collect()
    });
    let is_feature = |name: &str| {
        name.contains(':')
            || written
                .as_ref()
                .is_none_or(|written| written.contains(name))
    };
    let mut reader = csv::Reader::from_reader(names.as_bytes());
    reader
        .headers()
        .is_ok_and(|names| names.iter().all(is_feature))
}
