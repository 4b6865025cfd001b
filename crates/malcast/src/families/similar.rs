//! `similar`: the training samples that a sample is most like.

use malcast_families::{Model, SimilarSample};
use malcast_samples::Handle;
use serde::Serialize;

use super::reading::nothing_read;
use super::{ReadingOptions, find_samples, warned};
use crate::{Cell, Context, Error, Outcome, Result, Table, Tabular, row};

const TOP: usize = 5;
const MOST: usize = 1000;

/// The options of [`similar`].
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct SimilarOptions {
    /// How many training samples to list for each sample, up to 1000 [default: 5]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub top: Option<usize>,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub reading: ReadingOptions,
}

/// The result of [`similar`]: each sample's matches, the most similar first.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SimilarSamples {
    pub matches: Vec<SimilarSample>,
}

/// The training samples that are most like each sample in files, folders and archives.
pub fn similar(
    model: &Model,
    paths: &[std::path::PathBuf],
    options: &SimilarOptions,
    context: &Context,
) -> Result<Outcome<SimilarSamples>> {
    let found = find_samples(paths, &options.reading, context)?;
    similar_to(model, found, options, context)
}

/// As [`similar`], for samples that are found already.
pub fn similar_to(
    model: &Model,
    mut found: Outcome<Vec<Handle>>,
    options: &SimilarOptions,
    context: &Context,
) -> Result<Outcome<SimilarSamples>> {
    let top = options.top.unwrap_or(TOP);
    if !(1..=MOST).contains(&top) {
        let cause = format!("--top is {top}, but it goes from 1 to {MOST}");
        return Err(Error::Usage(cause));
    }
    let (matches, warnings) =
        model.similar(&found.value, top, &*context.workers(), &context.progress)?;
    let is_none_read = warnings.unreadable.len() == found.value.len();
    found.absorb(warned(warnings));
    if is_none_read && !found.unreadable.is_empty() {
        return Err(nothing_read(&found.unreadable, ""));
    }
    Ok(found.map(|_| SimilarSamples { matches }))
}

impl Tabular for SimilarSamples {
    fn table(&self) -> Table {
        let cells = |it: &SimilarSample| {
            row![
                &it.sample,
                it.rank,
                &it.name,
                &it.family,
                it.similarity,
                it.match_sha256.as_ref()
            ]
        };
        let columns = [
            "sample",
            "rank",
            "match",
            "family",
            "similarity",
            "match_sha256",
        ];
        Table::new(columns, self.matches.iter().map(cells))
    }

    fn display(&self) -> Vec<Table> {
        let cells = |it: &SimilarSample| {
            let similarity = Cell::Figure(format!("{:.2}", it.similarity));
            row![
                (it.rank == 1).then_some(&it.sample),
                &it.name,
                &it.family,
                similarity
            ]
        };
        let columns = ["sample", "match", "family", "similarity"];
        vec![Table::new(columns, self.matches.iter().map(cells))]
    }
}
