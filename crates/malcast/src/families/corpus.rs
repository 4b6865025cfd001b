//! From a command's SAMPLES to a labelled corpus.

use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;
use malcast_families::tables::{
    Dates, FeatureFormat, FeatureTable, Label, LabelsError, PublishedSet,
};
use malcast_families::tables::{TableOptions, holds_label_records, read_features, read_labels};
use malcast_families::{BENIGN, Corpus, LabelIndex, Labelled, Recipe};
use malcast_families::{Warnings, family_folders};
use malcast_feeds::Aliases;
use malcast_samples::Handle;

use super::reading::nothing_read;
use super::{ReadingOptions, warned_table};
use crate::sightings::{FeedLabel, NamingOptions, feed_labels};
use crate::{Context, DateOrder, Error, Outcome, Result};

pub(crate) const UNLABELLED: &str = "unlabelled samples, which are skipped";

/// Where the samples' families come from.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct CorpusOptions {
    /// The samples' families: a table keyed by file name or hash, a feed export, or VirusTotal
    /// reports [default: each sample's folder name]
    #[cfg_attr(feature = "cli", arg(long, value_name = "TABLE"))]
    pub labels: Option<PathBuf>,
    /// Clean files. Similar samples are classified as `benign`; may be repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    pub benign: Vec<PathBuf>,
    /// How to read dates such as 03/04/2025: day-first or month-first
    #[cfg_attr(feature = "cli", arg(long, value_name = "ORDER"))]
    pub date_order: Option<DateOrder>,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub reading: ReadingOptions,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub naming: NamingOptions,
}

impl CorpusOptions {
    /// The files and folders that these options name.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        let files = self.labels.iter().chain(&self.reading.files_from);
        files.chain(&self.benign).chain(&self.naming.aliases)
    }

    /// How a table of labels or features is read.
    pub fn table_options(&self) -> TableOptions {
        TableOptions {
            dates: Dates::Read(self.date_order),
            ..self.reading.columns.options(None)
        }
    }

    /// Fails if there are options for a table, since none is read.
    pub(super) fn refuse_table_options(&self) -> Result<()> {
        if self.date_order.is_some() {
            return Err(Error::Usage(
                "--date-order is for a table of labels or features, and this run reads none"
                    .to_owned(),
            ));
        }
        self.reading.columns.refuse()
    }

    /// Applies `--aliases` to labels that no feed gave, and gives the warnings about its files.
    fn rename<'a>(
        &self,
        families: impl Iterator<Item = &'a mut Option<String>>,
    ) -> Result<Vec<String>> {
        if self.naming.engine.is_some() {
            return Err(Error::Usage(
                "--engine is for VirusTotal reports given to --labels, and this run reads none"
                    .to_owned(),
            ));
        }
        let aliases = Aliases::read(&self.naming.aliases)?;
        families.flatten().for_each(|family| aliases.apply(family));
        Ok(aliases.warnings)
    }
}

/// Reads family folders, samples with labels, or a table of features, as far as the recipe needs.
/// Files that no label names are not read, and so are no members.
pub fn read_corpus(
    samples: &[PathBuf],
    options: &CorpusOptions,
    recipe: &Recipe,
    context: &Context,
) -> Result<Outcome<Corpus>> {
    read_corpus_like(None, samples, options, recipe, context)
}

/// As [`read_corpus`]. A table keeps the columns of `training` as features.
pub(crate) fn read_corpus_like(
    training: Option<&FeatureTable>,
    samples: &[PathBuf],
    options: &CorpusOptions,
    recipe: &Recipe,
    context: &Context,
) -> Result<Outcome<Corpus>> {
    let mut outcome = Outcome::new(());
    let features = training.into_iter().flat_map(|table| &table.columns);
    let features = features.map(|column| column.name.clone()).collect();
    let labels = outcome.absorb(label_index(options, context)?);
    let found = find_labelled(samples, options, labels.as_ref(), None, features, context)?;
    let found = outcome.absorb(found);
    let (corpus, unlabelled) = outcome.absorb(corpus_of(found, labels.as_ref(), recipe, context)?);
    if corpus
        .families()
        .iter()
        .all(|family| family == BENIGN && !options.benign.is_empty())
    {
        return Err(no_family(
            &outcome,
            &unlabelled,
            options,
            corpus.table().is_some(),
        ));
    }
    outcome.warn_of(UNLABELLED, unlabelled);
    Ok(outcome.map(|()| corpus))
}

/// Reads what was found. The second result is the names of the samples without a family.
pub(super) fn corpus_of(
    found: Found,
    labels: Option<&LabelIndex>,
    recipe: &Recipe,
    context: &Context,
) -> Result<Outcome<(Corpus, Vec<String>)>> {
    let mut unlabelled = Vec::new();
    let (corpus, warnings) = match found {
        Found::Table(mut table) => {
            unlabelled.append(&mut table.skipped);
            Corpus::of_table(*table, labels)
        }
        Found::Files(mut files) => {
            let is_named = |file: &Labelled| {
                file.label.is_some() || labels.is_some_and(|labels| labels.may_know(&file.handle))
            };
            unlabelled.extend(
                files
                    .extract_if(.., |file| !is_named(file))
                    .map(|file| file.handle.name().to_owned()),
            );
            files
                .iter_mut()
                .for_each(|it| it.handle = recipe.reading(&it.handle));
            let views = recipe.views(files.iter().map(|file| &file.handle));
            Corpus::read(files, labels, &views, context.workers(), &context.progress)?
        }
    };
    unlabelled.extend(
        corpus
            .members()
            .iter()
            .filter(|member| member.family.is_none())
            .map(|member| member.name.clone()),
    );
    Ok(warned(warnings).map(|()| (corpus, unlabelled)))
}

/// The files that [`read_corpus`] would read, and the unlabelled ones too, with their families.
/// They are read only as far as their labels need.
pub(crate) fn list_corpus(
    samples: &[PathBuf],
    options: &CorpusOptions,
    context: &Context,
) -> Result<Outcome<Corpus>> {
    let mut outcome = Outcome::new(());
    let labels = outcome.absorb(label_index(options, context)?);
    let found = find_labelled(samples, options, labels.as_ref(), None, Vec::new(), context)?;
    let (corpus, warnings) = match outcome.absorb(found) {
        Found::Files(files) => {
            Corpus::list(files, labels.as_ref(), context.workers(), &context.progress)?
        }
        Found::Table(table) => {
            let cause = "this is a table of features, and the samples' own files are needed";
            return Err(Error::Input(format!("{}: {cause}", table.name)));
        }
    };
    outcome.absorb(warned(warnings));
    if labels.is_some() && corpus.families().is_empty() {
        let example = corpus.members().first().map(|sample| sample.name.clone());
        return Err(no_family(&outcome, example.as_slice(), options, false));
    }
    Ok(outcome.map(|()| corpus))
}

/// What SAMPLES turned out to be.
pub(crate) enum Found {
    Table(Box<FeatureTable>),
    Files(Vec<Labelled>),
}

/// Every sample, with the given `family` or that of its folder, unless there are labels. In a
/// table, the columns named in `features` are features whatever they look like.
pub(crate) fn find_labelled(
    samples: &[PathBuf],
    options: &CorpusOptions,
    labels: Option<&LabelIndex>,
    family: Option<&String>,
    features: Vec<String>,
    context: &Context,
) -> Result<Outcome<Found>> {
    let mut outcome = Outcome::new(());
    let paths = options.reading.paths(samples, context)?;
    let set = published_set(&paths, options);
    let is_table = |path: &Path| {
        path == Path::new("-") && labels.is_none()
            || !path.is_dir() && FeatureFormat::of(path).is_some()
    };
    if (set.is_some() || matches!(&paths[..], [path] if is_table(path)))
        && options.reading.read_as.is_none()
    {
        if !options.benign.is_empty() {
            return Err(Error::Usage(
                "--benign takes files; in a table, give clean rows the family `benign`".to_owned(),
            ));
        }
        let reading = TableOptions {
            may_lack_columns: labels.is_some(),
            features: features.into_iter().collect(),
            ..options.table_options()
        };
        let mut table = match set {
            Some(set) => read_set(&set, &reading, labels, family, context)?,
            None => read_features(&paths[0], &reading)?,
        };
        match labels {
            Some(labels) => {
                table.families = table.ids.iter().map(|id| labels.family_of(id)).collect()
            }
            None => {
                if family.is_some() {
                    table.families.fill(family.cloned());
                }
                outcome.warnings = options.rename(table.families.iter_mut())?;
            }
        }
        if labels.is_some() && reading.features.is_empty() {
            table.remove_leaks(&table.families.clone());
        }
        if table.columns.is_empty() {
            return Err(Error::Input(format!(
                "{}: it has no column of numbers to learn from; if it is a table of labels, name the samples and give it to --labels",
                table.name
            )));
        }
        let table = outcome.absorb(warned_table(table));
        return Ok(outcome.map(|()| Found::Table(table.into())));
    }

    let mut handles = outcome.absorb(options.reading.discover(
        &paths,
        &|handle| labels.is_some_and(|labels| labels.knows(handle)),
        context,
    )?);
    let benign = outcome.absorb(
        options
            .reading
            .discover(&options.benign, &|_| false, context)?,
    );
    // The table of labels and the benign files may well lie among the samples.
    leave_out(&mut handles, options.labels.iter().chain(&options.benign));

    let mut families = vec![family.cloned(); handles.len()];
    if labels.is_none() {
        options.refuse_table_options()?;
        if family.is_none() {
            let passed;
            (families, passed) = family_folders(&paths, &handles);
            outcome.warn_of("folders that were not treated as families", passed);
        }
        let warnings = options.rename(families.iter_mut())?;
        outcome.warnings.extend(warnings);
    }
    let files = handles.into_iter().zip(families);
    let files = files.map(|(handle, family)| Labelled::new(handle, family.as_deref()));
    let files = files.chain(
        benign
            .into_iter()
            .map(|handle| Labelled::new(handle, Some(BENIGN))),
    );
    Ok(outcome.map(|()| Found::Files(files.collect())))
}

/// The published set at these paths. A folder that holds its own `--labels` is one of samples.
fn published_set(paths: &[PathBuf], options: &CorpusOptions) -> Option<PublishedSet> {
    let labels = Vec::from_iter(options.labels.iter().flat_map(|path| spellings(path)));
    let is_labels = |file: &PathBuf| {
        !paths.contains(file) && spellings(file).any(|file| labels.contains(&file))
    };
    PublishedSet::find(paths).filter(|set| !set.files().iter().any(is_labels))
}

/// Unlabelled rows are skipped, unless a model is to measure them.
fn read_set(
    set: &PublishedSet,
    reading: &TableOptions,
    labels: Option<&LabelIndex>,
    family: Option<&String>,
    context: &Context,
) -> Result<FeatureTable> {
    if let Some(output) = &context.output {
        output.check_inputs(set.inputs().iter().map(PathBuf::as_path))?;
    }
    let needs_all = !reading.features.is_empty() || family.is_some();
    let is_wanted = |label: &Label| match (labels, label.keys.first()) {
        _ if needs_all => true,
        (Some(labels), id) => id.is_none_or(|id| labels.has_id(id)),
        (None, _) => label.family.is_some(),
    };
    let table = set.read(reading, &is_wanted, &context.progress);
    context.progress.check()?;
    let table = table?;
    let is_benign = |family: &Option<String>| family.as_deref() == Some(BENIGN);
    if labels.is_none() && !table.skipped.is_empty() && table.families.iter().all(is_benign) {
        return Err(Error::Input(format!(
            "{}: no row names a family; give the families to --labels, or tell malware from benign samples with --label-column label",
            table.name
        )));
    }
    Ok(table)
}

/// Drops the samples that lie at or below any of these paths.
pub(crate) fn leave_out<'a>(handles: &mut Vec<Handle>, paths: impl Iterator<Item = &'a PathBuf>) {
    let apart: Vec<PathBuf> = paths.flat_map(|path| spellings(path)).collect();
    let is_apart = |path: PathBuf| apart.iter().any(|other| path.starts_with(other));
    handles.retain(|handle| {
        apart.is_empty() || !spellings(&malcast_source::path_of(handle.name())).any(is_apart)
    });
}

/// A path from the root: as it is written, and without links and `..`.
fn spellings(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    [std::path::absolute(path), path.canonicalize()]
        .into_iter()
        .flatten()
}

/// The rows of `--labels`, if it is given.
pub(super) fn label_index(
    options: &CorpusOptions,
    context: &Context,
) -> Result<Outcome<Option<LabelIndex>>> {
    let Some(path) = &options.labels else {
        return Ok(Outcome::new(None));
    };
    let label = |label: FeedLabel| Label {
        keys: label.hashes,
        family: label.family,
        first_seen: label
            .first_seen
            .and_then(|day| TimeZone::UTC.to_timestamp(day.into()).ok()),
        group: None,
    };
    let reading = options.table_options();
    let feed =
        (!holds_label_records(path, &reading)).then(|| feed_labels(path, &options.naming, context));
    let labels = if let Some(feed) = feed.transpose()?.flatten() {
        options.refuse_table_options()?;
        feed.map(|labels| labels.into_iter().map(label).collect())
    } else {
        let (mut labels, choice) = read_labels(path, &reading).map_err(|error| match error {
            LabelsError::NoColumn(cause) => {
                Error::Input(format!("{cause}; or give --label-column and --id-column"))
            }
            LabelsError::Table(cause) => cause.into(),
        })?;
        let mut warnings = options.rename(labels.iter_mut().map(|label| &mut label.family))?;
        warnings.extend(choice.map(|choice| format!("{}: {choice}", path.display())));
        Outcome {
            warnings,
            ..Outcome::new(labels)
        }
    };
    Ok(labels.map(|labels| Some(LabelIndex::new(labels))))
}

pub(crate) fn warned(mut warnings: Warnings) -> Outcome<()> {
    for sample in &mut warnings.unreadable {
        sample.message += crate::error::flag_for(sample.fault);
    }
    Outcome {
        value: (),
        warnings: warnings.warnings,
        unreadable: warnings.unreadable,
    }
}

pub(super) fn no_family(
    outcome: &Outcome<()>,
    unlabelled: &[String],
    options: &CorpusOptions,
    is_table: bool,
) -> Error {
    let Some(example) = unlabelled.first() else {
        return nothing_read(&outcome.unreadable, "there is no sample to learn from");
    };
    Error::Input(match &options.labels {
        Some(labels) => format!(
            "{}: no label matches a sample and gives it a family; a label's id must be the path, file name, stem, MD5, SHA-1 or SHA-256 of a sample such as {example}",
            labels.display()
        ),
        None if is_table => {
            "no row has a family; name their column with --label-column, or a table of labels with --labels"
                .to_owned()
        }
        None => format!(
            "no sample, such as {example}, lies in a family's folder; make a folder for each family, or name a table of labels with --labels"
        ),
    })
}
