//! `features`: samples as a table for other tools.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use malcast_families::tables::{FeatureFormat, FeatureRow, Layout, are_chosen_columns};
use malcast_families::{Corpus, CorpusSample, Vectorizer};
use serde::Serialize;

use super::corpus::{Found, find_labelled, label_index, warned};
use super::reading::nothing_read;
use super::{CorpusOptions, FeatureOptions, load_model_for_inference, read_corpus};
use crate::{Context, Error, Outcome, Output, OutputKind, Result, Table, Tabular, row};

/// Rows are computed and written so many at a time.
const ROWS_AT_ONCE: usize = 4096;

/// The options of [`features`].
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct ExportOptions {
    /// Use this model's features instead of selecting new ones. The samples then need no labels
    #[cfg_attr(feature = "cli", arg(long, value_name = "MODEL"))]
    pub model: Option<PathBuf>,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub corpus: CorpusOptions,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub features: FeatureOptions,
    /// Overwrite the output file even if malcast did not write it
    #[cfg_attr(feature = "cli", arg(long))]
    pub force: bool,
}

/// What [`features`] wrote.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Export {
    pub file: String,
    pub samples: usize,
    pub columns: usize,
    /// In LIBSVM, a family is its position in this list, from 1; 0 is no family.
    pub families: Vec<String>,
}

/// Writes the samples' features as ARFF, LIBSVM or CSV, by the output's extension.
pub fn features(
    samples: &[PathBuf],
    output: &Path,
    options: &ExportOptions,
    context: &Context,
) -> Result<Outcome<Export>> {
    let format = format_of(output)?;
    let claim = |columns: Option<&[_]>| {
        let inputs = samples
            .iter()
            .chain(options.corpus.inputs())
            .chain(&options.model);
        Output::claim(
            output,
            OutputKind::Features(format, columns),
            options.force,
            inputs,
        )
    };
    let context = &claim(None)?.context(context);
    let mut outcome = Outcome::new(());
    let (corpus, vectorizer) = outcome.absorb(match &options.model {
        Some(model) => with_model(samples, model, options, context)?,
        None => with_selection(samples, options, context)?,
    });
    let views = vectorizer.views();
    let is_written = |member: &CorpusSample| {
        (options.model.is_some() || member.family.is_some())
            && (member.is_empty() || views.iter().any(|&view| member.has(view)))
    };
    let written: Vec<usize> = (0..corpus.members().len())
        .filter(|&member| is_written(&corpus.members()[member]))
        .collect();
    let headings = vectorizer.headings();
    if headings.is_empty() {
        return Err(Error::Usage("sketches cannot be written as columns, and there are no other features to write; select others from the samples, with --features and without --model".to_owned()));
    }

    // Other tools take training and test files only if they list the same families.
    let known: BTreeSet<&String> = vectorizer.families().iter().collect();
    let family_of = |member: &CorpusSample| {
        member
            .family
            .map(|family| &corpus.families()[family.index()])
            .filter(|family| known.contains(family))
    };
    outcome.warn_of(
        "families that the features were not selected on, whose samples are written without a label",
        corpus
            .families()
            .iter()
            .filter(|family| !known.contains(family)),
    );
    let labelled = corpus
        .members()
        .iter()
        .filter(|sample| sample.family.is_some());
    outcome.warn_of(
        "samples left out because no other family has their kind of data",
        labelled
            .filter(|sample| !is_written(sample))
            .map(|sample| &sample.name),
    );
    let is_chosen = are_chosen_columns(headings.iter().map(|heading| &*heading.name))
        || corpus
            .table()
            .is_some_and(|table| table.has_chosen_columns());
    if is_chosen && options.model.is_none() {
        let risk = "the features were selected using these samples' labels, so cross-validating on this file in another tool overstates accuracy; test on held-out samples, written by `features --model`";
        outcome.warnings.push(risk.to_owned());
    }

    let flatten = vectorizer.flattener();
    let mut failure = None;
    let result = claim(Some(&headings))?.write(|out| {
        let batches = written.chunks(ROWS_AT_ONCE).map_while(|batch| {
            let measured = vectorizer
                .measure_members(&corpus, batch, &context.progress)
                .map_err(|error| failure = Some(error))
                .ok()?;
            Some(
                batch
                    .iter()
                    .map(|&member| &corpus.members()[member])
                    .zip(measured),
            )
        });
        let mut rows = batches.flatten().map(|(member, measured)| FeatureRow {
            id: &member.name,
            family: family_of(member).map(String::as_str),
            values: flatten(&measured),
        });
        format.write(
            out,
            Layout {
                columns: &headings,
                families: vectorizer.families(),
                is_chosen,
            },
            &mut rows,
        )?;
        if failure.is_some() {
            Err(std::io::ErrorKind::Other.into())
        } else {
            Ok(())
        }
    });
    failure.map_or(result, |error| Err(error.into()))?;
    let file = output.display().to_string();
    Ok(outcome.map(|()| Export {
        file,
        samples: written.len(),
        columns: headings.len(),
        families: vectorizer.families().to_vec(),
    }))
}

fn format_of(output: &Path) -> Result<FeatureFormat> {
    // Tables are read in more forms than they are written in.
    let is_plain = output.extension().is_some_and(|extension| {
        ["csv", "arff", "libsvm", "svm", "svmlight"]
            .iter()
            .any(|plain| extension.eq_ignore_ascii_case(plain))
    });
    let format = FeatureFormat::of(output).filter(|_| is_plain);
    format.ok_or_else(|| {
        Error::Usage(format!(
            "{}: the extension names the format; use .arff, .libsvm or .csv",
            output.display()
        ))
    })
}

fn with_selection(
    samples: &[PathBuf],
    options: &ExportOptions,
    context: &Context,
) -> Result<Outcome<(Corpus, Vectorizer)>> {
    let recipe = options.features.recipe()?;
    let read = read_corpus(samples, &options.corpus, &recipe, context)?;
    options.features.check(&read.value)?;
    let vectorizer = Vectorizer::select_columns(&read.value, &recipe, &context.progress)?;
    Ok(read.map(|corpus| (corpus, vectorizer)))
}

fn with_model(
    samples: &[PathBuf],
    model: &Path,
    options: &ExportOptions,
    context: &Context,
) -> Result<Outcome<(Corpus, Vectorizer)>> {
    let FeatureOptions { features, n, k, .. } = &options.features;
    if !features.is_empty() || n.is_some() || k.is_some() {
        return Err(Error::Usage(
            "--model already sets the features; leave out --features, -n and -k".to_owned(),
        ));
    }
    let vectorizer = load_model_for_inference(model)?
        .vectorizer()
        .clone()
        .without_sketches();
    let mut outcome = Outcome::new(());
    let labels = outcome.absorb(label_index(&options.corpus, context)?);
    let (corpus, mut warnings) = match outcome.absorb(find_labelled(
        samples,
        &options.corpus,
        labels.as_ref(),
        None,
        Vec::from_iter(
            vectorizer
                .headings()
                .into_iter()
                .map(|heading| heading.name),
        ),
        context,
    )?) {
        Found::Table(table) => {
            let missing = vectorizer.measure_table(&table)?.1;
            let (corpus, mut warnings) = Corpus::of_table(*table, labels.as_ref());
            warnings.count(
                "columns of the model that the table lacks, written as missing",
                missing,
            );
            (corpus, warnings)
        }
        Found::Files(mut files) => {
            files.retain(|file| {
                vectorizer
                    .check(&file.handle)
                    .map_err(|problem| {
                        outcome
                            .unreadable
                            .push(problem.of_sample(file.handle.name()))
                    })
                    .is_ok()
            });
            files
                .iter_mut()
                .for_each(|it| it.handle = vectorizer.reading(&it.handle));
            Corpus::read(
                files,
                labels.as_ref(),
                &vectorizer.views(),
                context.workers(),
                &context.progress,
            )?
        }
    };
    outcome.unreadable.append(&mut warnings.unreadable);
    if corpus.members().is_empty() {
        return Err(nothing_read(&outcome.unreadable, "there is no sample"));
    }
    outcome.absorb(warned(warnings));
    Ok(outcome.map(|()| (corpus, vectorizer)))
}

impl Tabular for Export {
    fn table(&self) -> Table {
        Table::new(
            ["file", "samples", "columns", "families"],
            [row![
                &self.file,
                self.samples,
                self.columns,
                self.families.len()
            ]],
        )
    }

    fn display(&self) -> Vec<Table> {
        let numbered = FeatureFormat::of(Path::new(&self.file)) == Some(FeatureFormat::Libsvm);
        let classes = numbered.then(|| {
            Table::new(
                ["class", "family"],
                (1..)
                    .zip(&self.families)
                    .map(|(class, family): (usize, _)| row![class, family]),
            )
        });
        [self.table()].into_iter().chain(classes).collect()
    }
}
