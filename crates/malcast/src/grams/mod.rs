//! `grams`: the best n-grams of a corpus.

mod options;
mod result;

use std::path::PathBuf;

use malcast_families::Warnings;
use malcast_grams::Ranked;

pub use options::{GramsOf, GramsOptions, Rank};
pub use result::{Gram, TopGrams};

use crate::families::{UNLABELLED, list_corpus, warned};
use crate::{Context, Error, Outcome, Result};

/// The exact best n-grams of family folders, of samples with labels, or by frequency of any files.
pub fn grams(
    paths: &[PathBuf],
    options: &GramsOptions,
    context: &Context,
) -> Result<Outcome<TopGrams>> {
    let mut outcome = Outcome::new(());
    let search = outcome.absorb(options.search()?);
    let corpus = outcome.absorb(list_corpus(paths, &options.corpus, context)?);
    let (samples, families) = (corpus.members(), corpus.families());
    if options.needs_families() && families.is_empty() {
        return Err(Error::Input(
            "no sample lies in a family's folder; make a folder for each family, name a table \
             with --labels, or use --rank frequency without --per-family"
                .to_owned(),
        ));
    }
    let is_counted = |&index: &usize| samples[index].family.is_some() || !options.needs_families();
    let (counted, skipped): (Vec<_>, Vec<_>) = (0..samples.len()).partition(is_counted);
    let mut warnings = Warnings::default();
    let skipped = skipped.into_iter().map(|index| &samples[index].name);
    warnings.count(UNLABELLED, skipped);

    let list = search.run(&corpus, &counted, &mut warnings, &context.progress);
    outcome.absorb(warned(warnings));
    let list = list.map_err(|error| {
        use malcast_families::Error::{NoSampleWith, SingleFamily};
        match (&error, outcome.unreadable.first()) {
            (NoSampleWith(_) | SingleFamily(..), Some(cause)) => {
                Error::Input(format!("{cause}; and {}", Error::from(error)))
            }
            _ => error.into(),
        }
    })?;
    let gram = |entry: Ranked<String>| Gram {
        gram: entry.gram,
        samples: entry.samples,
        gain: entry.gain,
        family: entry.family.map(|family| families[family as usize].clone()),
        in_family: entry.family.map(|_| entry.in_family),
    };
    Ok(outcome.map(|()| TopGrams {
        of: GramsOf::of_view(list.view),
        n: options.n,
        rank: options.rank,
        per_family: options.per_family,
        samples: list.samples,
        grams: list.grams.into_iter().map(gram).collect(),
    }))
}
