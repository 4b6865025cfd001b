//! `compare`: what two samples share.

use std::path::{Path, PathBuf};

use malcast_families::cluster::Background;
use malcast_families::compare::{Common, Comparison, Location, SharedContent, Total};
use malcast_samples::{Handle, ReadAs};

use super::{ReadingOptions, find_samples, load_model, nothing_read, warned};
use crate::{Context, Error, Outcome, Result, Table, Tabular, row};

/// People are shown so many things of each kind, the longest.
const SHOWN: usize = 10;

/// The options of [`compare`].
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct CompareOptions {
    /// Clean files. Content that also occurs in them is marked as common; may be repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    pub benign: Vec<PathBuf>,
    /// Mark content as common if it occurs in this model's clean files or in several of its
    /// families
    #[cfg_attr(feature = "cli", arg(long, value_name = "MODEL"))]
    pub model: Option<PathBuf>,
    /// A password for archives, tried before `infected` and `malware`; may be repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "WORD"))]
    pub password: Vec<String>,
    /// Read every file as raw, executable, bytes, asm, trace, opcodes, calls or report
    #[cfg_attr(feature = "cli", arg(long = "as", value_name = "KIND"))]
    pub read_as: Option<ReadAs>,
}

/// The strings, imports and runs that two samples share. Each path has to lead to one sample.
pub fn compare(
    a: &Path,
    b: &Path,
    options: &CompareOptions,
    context: &Context,
) -> Result<Outcome<Comparison>> {
    let reading = ReadingOptions {
        password: options.password.clone(),
        read_as: options.read_as,
        ..ReadingOptions::default()
    };
    let (a, b) = (
        only_sample(a, &reading, context)?,
        only_sample(b, &reading, context)?,
    );
    let mut known = Background::default();
    if let Some(model) = &options.model {
        known.add_model(&load_model(model)?);
    }
    let mut outcome = find_samples(&options.benign, &reading, context)?;
    let (comparison, warnings) =
        Comparison::new([&a, &b], &outcome.value, &known, &context.progress)?;
    outcome.absorb(warned(warnings));
    Ok(outcome.map(|_| comparison))
}

fn only_sample(path: &Path, reading: &ReadingOptions, context: &Context) -> Result<Handle> {
    let found = find_samples(&[path.to_owned()], reading, context)?;
    match &found.value[..] {
        [only] if found.unreadable.is_empty() => Ok(only.clone()),
        [] | [_] => Err(nothing_read(&found.unreadable, "")),
        [first, ..] => Err(Error::Input(format!(
            "{}: it holds {} samples; name one of them, such as {}",
            path.display(),
            found.value.len(),
            first.name()
        ))),
    }
}

impl Tabular for Comparison {
    fn table(&self) -> Table {
        let columns = [
            "kind", "common", "length", "offset_a", "part_a", "offset_b", "part_b", "content",
        ];
        let cells = |it: &SharedContent| {
            row![
                it.kind,
                it.common.map(Common::name),
                it.length,
                it.a.offset,
                it.a.part.as_ref(),
                it.b.offset,
                it.b.part.as_ref(),
                it.content.name(),
            ]
        };
        Table::new(columns, self.shared.iter().map(cells))
    }

    fn display(&self) -> Vec<Table> {
        let total = |it: &Total| row![it.kind, it.a, it.b, it.shared, it.runtime, it.background];
        let columns = [
            "kind",
            "in A",
            "in B",
            "shared",
            "of that runtime",
            "background",
        ];
        let totals = Table::new(columns, self.totals.iter().map(total));
        let totals = totals.titled(format!("A is {}, and B is {}", self.a, self.b));

        let line = |it: &SharedContent| {
            let at = |location: &Location| location.text(it.view);
            row![at(&it.a), at(&it.b), it.length, it.text()]
        };
        let by_kind = self.shared.chunk_by(|one, next| one.kind == next.kind);
        let own = by_kind.flat_map(|all| all.iter().filter(|it| it.common.is_none()).take(SHOWN));
        let own = Table::new(["in A", "in B", "length", "content"], own.map(line));
        if own.rows.is_empty() {
            return vec![totals.noting(match self.shared.is_empty() {
                true => "They share nothing.",
                false => "They share only runtime or background content; `--format csv` lists it.",
            })];
        }
        let (shown, all) = (own.rows.len(), self.shared.len());
        let note = format!("These are {shown} of {all}; `--format csv` lists all.");
        let own = own.titled("The longest of each kind, without runtime and background content");
        vec![totals, if shown < all { own.noting(note) } else { own }]
    }
}
