//! A single sample, which needs no folder or label.

use std::path::{Path, PathBuf};

use malcast_names::family_name;

use super::RulesOptions;
use crate::families::{
    BENIGN, Corpus, Found, Labelled, Recipe, find_labelled, nothing_read, warned,
};
use crate::{Context, Error, Outcome, Result};

/// The corpus of one sample and the benign files, or `None` if more is given. Its family is the
/// one in the options, or else the stem of its file.
pub(super) fn read(
    samples: &[PathBuf],
    options: &RulesOptions,
    recipe: &Recipe,
    context: &Context,
) -> Result<Option<Outcome<Corpus>>> {
    let corpus = &options.corpus;
    let is_one_file = matches!(samples, [path] if !path.is_dir() && path != Path::new("-"));
    if !is_one_file || corpus.labels.is_some() || corpus.reading.files_from.is_some() {
        return Ok(None);
    }
    let mut outcome = Outcome::new(());
    let found = find_labelled(samples, corpus, None, None, Vec::new(), context)?;
    let Found::Files(mut files) = outcome.absorb(found) else {
        return Ok(None);
    };
    let is_benign = |file: &Labelled| {
        let family = file.label.as_ref().and_then(|it| it.family.as_deref());
        family == Some(BENIGN)
    };
    let [lone] = &mut Vec::from_iter(files.iter_mut().filter(|it| !is_benign(it)))[..] else {
        return Ok(None);
    };
    if lone.label.is_some() {
        return Ok(None);
    }
    let file = lone.handle.file_names().next().unwrap_or_default();
    let stem = file.rsplit_once('.').map_or(file, |it| it.0);
    let name = options.family.first().map_or(stem, String::as_str);
    let Some(family) = family_name(name).filter(|it| it != BENIGN) else {
        return Err(Error::Usage(format!(
            "`{name}` cannot be the name of a family; give the sample another with --family"
        )));
    };
    **lone = Labelled::new(lone.handle.clone(), Some(&family));

    let views = recipe.views(files.iter().map(|file| &file.handle));
    let (corpus, warnings) =
        Corpus::read(files, None, &views, context.workers(), &context.progress)?;
    outcome.absorb(warned(warnings));
    if !corpus.families().contains(&family) {
        let cause = "the sample is among the benign files too";
        return Err(nothing_read(&outcome.unreadable, cause));
    }
    Ok(Some(outcome.map(|()| corpus)))
}
