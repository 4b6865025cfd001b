//! `update`: a model with other samples, labels or names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use malcast_families::{Change, ChangeKind, LabelIndex, Model, Summary, Update};
use serde::Serialize;

use super::corpus::{UNLABELLED, corpus_of, find_labelled, label_index, no_family, warned};
use super::model_file::may_be_model;
use super::{BENIGN, CorpusOptions, load_model};
use crate::{Context, Error, Outcome, Output, OutputKind, Result, Table, Tabular, row};

/// People are shown only so many changes to single samples.
const CHANGES_SHOWN: usize = 50;

/// The options of [`update`]. Labels apply first, then additions, removals and new names.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct UpdateOptions {
    /// Add labelled samples, as `train` takes them, or the samples of another model; may be
    /// repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "SAMPLES|MODEL", num_args = 1..))]
    pub add: Vec<PathBuf>,
    /// Label all the added samples with this family
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "NAME", conflicts_with = "labels")
    )]
    pub family: Option<String>,
    /// Remove a family, or a training sample by its SHA-256 or name; may be repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "ID"))]
    pub remove: Vec<String>,
    /// Rename a family. If the new name is already in use, the two families are merged; may be
    /// repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "OLD=NEW"))]
    pub rename: Vec<String>,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub corpus: CorpusOptions,
}

impl UpdateOptions {
    /// Fails on a flag that has no effect unless samples are added.
    fn refuse_flags_for_samples(&self) -> Result<()> {
        let CorpusOptions {
            labels,
            reading,
            naming,
            ..
        } = &self.corpus;
        let flags = [
            ("--family", self.family.is_some()),
            ("--password", !reading.password.is_empty()),
            ("--as", reading.read_as.is_some()),
            ("--aliases", labels.is_none() && !naming.aliases.is_empty()),
            ("--engine", labels.is_none() && naming.engine.is_some()),
        ];
        match flags.into_iter().find(|it| it.1) {
            Some((flag, _)) => Err(Error::Usage(format!(
                "{flag} is for the samples of --add, and this run adds none"
            ))),
            None if labels.is_none() => self.corpus.refuse_table_options(),
            None => Ok(()),
        }
    }
}

/// What [`update`] changed.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Changes {
    pub changes: Vec<Change>,
    pub before: Summary,
    pub after: Summary,
}

/// Changes a model without its training files.
pub fn update(
    model: &Model,
    options: &UpdateOptions,
    context: &Context,
) -> Result<Outcome<(Model, Changes)>> {
    let (models, samples): (Vec<_>, Vec<_>) = options
        .add
        .iter()
        .cloned()
        .partition(|path| may_be_model(path));
    let corpus = &options.corpus;
    let has_samples =
        !samples.is_empty() || !corpus.benign.is_empty() || corpus.reading.files_from.is_some();
    let has_more = !models.is_empty() || options.remove.len() + options.rename.len() > 0;
    if !has_samples && !has_more && corpus.labels.is_none() {
        let cause = "there is nothing to change; give --add, --labels, --remove or --rename";
        return Err(Error::Usage(cause.into()));
    } else if !has_samples {
        options.refuse_flags_for_samples()?;
    }

    let (mut update, mut outcome) = (Update::new(model), Outcome::new(()));
    let mut labels = outcome.absorb(label_index(corpus, context)?);
    if let Some(labels) = &mut labels {
        update.relabel(labels, has_samples)?;
        if !has_samples {
            if labels.unclaimed().count() == labels.rows() {
                let cause =
                    "no label names a training sample of the model; name new samples with --add";
                return Err(Error::Input(cause.into()));
            }
            outcome.warn_of("labels that match no sample", labels.unclaimed());
        }
    }
    let at_once = if model.vectorizer().reads_tables() {
        1
    } else {
        usize::MAX
    };
    let batches = samples.chunks(at_once);
    for paths in batches.chain((has_samples && samples.is_empty()).then_some(&[][..])) {
        outcome.absorb(add(
            &mut update,
            model,
            paths,
            labels.as_ref(),
            options,
            context,
        )?);
    }
    for path in &models {
        let joined = update.join(&load_model(path)?);
        joined.map_err(|cause| Error::Input(format!("joining {}: {cause}", path.display())))?;
    }
    options.remove.iter().try_for_each(|id| update.remove(id))?;
    for pair in &options.rename {
        let cause = || Error::Usage(format!("--rename {pair}: write it as OLD=NEW"));
        let (old, new) = pair.split_once('=').ok_or_else(cause)?;
        update.rename(old, new)?;
    }
    let (updated, changes, warnings) =
        update.finish(context.seed, context.workers(), &context.progress)?;
    outcome.absorb(warned(warnings));
    let changes = Changes {
        changes,
        before: model.summary(),
        after: updated.summary(),
    };
    Ok(outcome.map(|()| (updated, changes)))
}

/// Updates the model in one file, and writes another. `force` lets it replace a file that is no model.
pub fn update_to(
    model: &Path,
    path: &Path,
    force: bool,
    options: &UpdateOptions,
    context: &Context,
) -> Result<Outcome<Changes>> {
    let inputs = options.add.iter().chain(options.corpus.inputs());
    let inputs = inputs.map(PathBuf::as_path).chain([model]);
    let output = Output::claim(path, OutputKind::Model, force, inputs)?;
    let updated = update(&load_model(model)?, options, &output.context(context))?;
    output.write(|out| updated.value.0.write(out))?;
    Ok(updated.map(|(_, changes)| changes))
}

fn add(
    update: &mut Update<'_>,
    model: &Model,
    paths: &[PathBuf],
    labels: Option<&LabelIndex>,
    options: &UpdateOptions,
    context: &Context,
) -> Result<Outcome<()>> {
    let (family, options) = (options.family.as_ref(), &options.corpus);
    let vectorizer = model.vectorizer();
    let columns = vectorizer.reads_tables().then(|| vectorizer.headings());
    let columns = columns.into_iter().flatten().map(|it| it.name).collect();
    let mut outcome = Outcome::new(());
    let found = find_labelled(paths, options, labels, family, columns, context)?;
    let found = outcome.absorb(found);
    let (corpus, unlabelled) = outcome.absorb(corpus_of(found, labels, &model.recipe(), context)?);
    let is_benign_alone = !options.benign.is_empty() && corpus.families() == [BENIGN];
    if corpus.families().is_empty() || is_benign_alone && !unlabelled.is_empty() {
        let error = no_family(&outcome, &unlabelled, options, corpus.table().is_some());
        return Err(match (labels, unlabelled.first()) {
            (None, Some(_)) => Error::Input(format!("{error}; or give them all one with --family")),
            _ => error,
        });
    }
    outcome.warn_of(UNLABELLED, unlabelled);
    update.add(&corpus, &context.progress)?;
    Ok(outcome)
}

impl Tabular for Changes {
    fn table(&self) -> Table {
        changes(self.changes.iter())
    }

    fn display(&self) -> Vec<Table> {
        let mut sizes = BTreeMap::<&String, [usize; 2]>::new();
        for (side, summary) in [&self.before, &self.after].into_iter().enumerate() {
            for it in &summary.families {
                sizes.entry(&it.family).or_default()[side] = it.samples;
            }
        }
        sizes.retain(|_, [before, after]| before != after);
        let rows = sizes
            .into_iter()
            .map(|(family, [before, after])| row![family, before, after]);
        let families = Table::new(["family", "samples before", "after"], rows);

        let count = |kind| self.changes.iter().filter(|it| it.change == kind).count();
        let listed = self
            .changes
            .iter()
            .filter(|it| it.change != ChangeKind::Added);
        let mut listed = Vec::from_iter(listed);
        listed.sort_by_key(|it| (it.sample.is_some(), it.change != ChangeKind::Verdict));
        let mut shown = changes(listed.iter().copied().take(CHANGES_SHOWN));
        if listed.len() > CHANGES_SHOWN {
            shown = shown.noting("These are the first; `--format csv` lists all.");
        }
        let mut tally = Table::default().noting(format!(
            "Samples added: {}. Relabelled: {}. Removed: {}. Verdicts changed: {}. The model now has {} families and {} samples.",
            count(ChangeKind::Added),
            count(ChangeKind::Relabelled),
            count(ChangeKind::Removed),
            count(ChangeKind::Verdict),
            self.after.families.len(),
            self.after.samples
        ));
        let estimate = self.after.estimate.iter();
        tally
            .notes
            .extend(estimate.flat_map(super::inspect::expectation));
        let tables = [families, shown]
            .into_iter()
            .filter(|it| !it.rows.is_empty());
        tables.chain([tally]).collect()
    }
}

fn changes<'a>(changes: impl Iterator<Item = &'a Change>) -> Table {
    let cells = |it: &Change| {
        row![
            it.change.name(),
            it.sample.as_ref(),
            it.before.as_ref(),
            it.after.as_ref()
        ]
    };
    Table::new(["change", "sample", "before", "after"], changes.map(cells))
}
