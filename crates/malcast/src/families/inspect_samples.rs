//! `inspect` on samples: what each file is.

use std::path::PathBuf;

use malcast_families::PartVerdict;
use malcast_samples::{Handle, Inspection};
use rayon::prelude::*;
use serde::Serialize;

use super::{ReadingOptions, find_samples, nothing_read};
use crate::{Cell, Context, Error, Outcome, Result, Table, Tabular, row};

const COLUMNS: [&str; 11] = [
    "sample", "sha256", "kind", "size", "imphash", "tlsh", "layers", "md5", "sha1", "overlay",
    "packed",
];

/// The facts of some samples, in the order of the input.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Inspections {
    pub samples: Vec<Inspection>,
}

/// The kind, size, hashes and layers of the samples in files, folders and archives.
pub fn inspect_samples(
    paths: &[PathBuf],
    options: &ReadingOptions,
    context: &Context,
) -> Result<Outcome<Inspections>> {
    let (mut found, progress) = (find_samples(paths, options, context)?, &context.progress);
    progress.stage("Inspecting", found.value.len() as u64);
    let inspect = |handle: &Handle| {
        let inspection = handle.inspect();
        progress.advance(1).map(|()| inspection)
    };
    let all: std::result::Result<Vec<_>, _> = found.value.par_iter().map(inspect).collect();
    let mut samples = Vec::new();
    for inspection in all.map_err(Error::from)? {
        match inspection {
            Ok(inspection) => samples.push(inspection),
            Err(problem) => found.unreadable.push(problem.into()),
        }
    }
    if samples.is_empty() && !found.unreadable.is_empty() {
        return Err(nothing_read(&found.unreadable, ""));
    }
    Ok(found.map(|_| Inspections { samples }))
}

impl Tabular for Inspections {
    fn table(&self) -> Table {
        Table::new(COLUMNS, self.samples.iter().map(cells))
    }

    fn display(&self) -> Vec<Table> {
        if let [only] = &self.samples[..] {
            return vec![in_full(only)];
        }
        let brief = |it: &Inspection| {
            let (kind, layers) = (it.kind.name(), it.layers.join(" "));
            row![&it.sample, kind, it.size, it.packed, layers, &it.sha256]
        };
        let columns = ["sample", "kind", "size", "packed", "layers", "sha256"];
        let table = Table::new(columns, self.samples.iter().map(brief));
        vec![table.noting("`--format csv` adds imphash, TLSH, MD5, SHA-1 and the overlay.")]
    }
}

fn cells(it: &Inspection) -> Vec<Cell> {
    row![
        &it.sample,
        &it.sha256,
        it.kind.name(),
        it.size,
        it.imphash.as_ref(),
        it.tlsh.as_ref(),
        it.layers.join(" "),
        &it.md5,
        &it.sha1,
        it.overlay,
        it.packed,
    ]
}

/// A line for each fact that the sample has, and for each of its parts.
fn in_full(sample: &Inspection) -> Table {
    let line = |(name, cell): (&str, Cell)| match cell {
        Cell::Whole(bytes) => Some(row![name, format!("{bytes} bytes")]),
        Cell::Flag(is_so) => Some(row![name, if is_so { "yes" } else { "no" }]),
        Cell::Text(text) if !text.is_empty() => Some(row![name, text]),
        _ => None,
    };
    let lines = COLUMNS.into_iter().zip(cells(sample)).filter_map(line);
    let parts = sample.parts.iter().cloned();
    let parts = parts.map(|part| row!["part", PartVerdict { part, family: None }.to_string()]);
    Table::new(["field", "value"], lines.chain(parts))
}
