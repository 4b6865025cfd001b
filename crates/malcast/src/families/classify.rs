//! `classify`: a verdict on each sample.

use std::path::{Path, PathBuf};

use malcast_families::tables::{FeatureTable, PublishedSet, read_features};
use malcast_families::{BENIGN, Model, UNKNOWN, Verdict, VerdictOptions};
use malcast_names::family_key;
use malcast_samples::Handle;

use super::duplicates::Duplicates;
use super::reading::nothing_read;
use super::{ReadingOptions, Verdicts, find_samples, warned, warned_table};
use crate::pages::TriageDraft;
use crate::sightings::{RecordOptions, RecordedVerdict, record};
use crate::{Context, Error, Outcome, Output, OutputKind, Result};

/// How many features an explanation lists.
const EVIDENCE: usize = 10;
/// For `--only`: any family, but neither unknown nor benign.
const KNOWN: &str = "known";
/// For `--only`: the inputs that have no verdict.
const UNREADABLE: &str = "unreadable";

/// The options of [`classify`].
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct ClassifyOptions {
    /// List more evidence, with file offsets. An unknown sample gets the evidence for its rejected
    /// guess
    #[cfg_attr(feature = "cli", arg(long))]
    pub explain: bool,
    /// Show only these verdicts, separated by commas: unknown, benign, known, unreadable or a
    /// family's name
    #[cfg_attr(feature = "cli", arg(long, value_name = "LIST", value_delimiter = ','))]
    pub only: Vec<String>,
    /// The target share of correct family names, from 0.5 to 0.999. A higher value gives fewer
    /// false positives and more unknown verdicts [default: 0.9]
    #[cfg_attr(feature = "cli", arg(long, value_name = "SHARE"))]
    pub precision: Option<f64>,
    /// Abstain by the novelty score alone, at a threshold that rejects this share of the samples of
    /// known families, such as 0.05. With 0, a family is always named
    #[cfg_attr(feature = "cli", arg(long, value_name = "SHARE"))]
    pub refuse: Option<f64>,
    /// Also give the probability of every family
    #[cfg_attr(feature = "cli", arg(long))]
    pub probabilities: bool,
    /// Also write a triage page, with the evidence and with the unknown samples in clusters
    #[cfg_attr(feature = "cli", arg(long, value_name = "PAGE"))]
    pub html: Option<PathBuf>,
    /// Overwrite the output file even if malcast did not write it
    #[cfg_attr(feature = "cli", arg(long, requires = "html"))]
    pub force: bool,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub reading: ReadingOptions,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub store: RecordOptions,
}

impl ClassifyOptions {
    /// Checks the options and claims the page, before any sample is read.
    fn prepare(
        &self,
        model: &Model,
        inputs: &[PathBuf],
        context: &Context,
    ) -> Result<(VerdictOptions, Context)> {
        self.store.seen_at()?;
        if let Some(share) = self.refuse.filter(|share| !(0.0..1.0).contains(share)) {
            return Err(Error::Usage(format!(
                "--refuse is {share}, but it is a share from 0 to below 1, such as 0.05"
            )));
        }
        match self.precision {
            Some(share) if !VerdictOptions::PRECISIONS.contains(&share) => {
                return Err(Error::Usage(format!(
                    "--precision is {share}, but it is a share from 0.5 to 0.999, such as 0.95"
                )));
            }
            Some(_) if self.refuse.is_some() || !model.abstains() => {
                return Err(Error::Usage("--precision does nothing together with --refuse, or with one of the study's nine learners; leave it out".into()));
            }
            _ => {}
        }
        let verdict_options = VerdictOptions {
            precision: self.precision,
            refusal: self.refuse,
            evidence: if self.explain || self.html.is_some() {
                EVIDENCE
            } else {
                0
            },
            probabilities: self.probabilities,
            all_hashes: self.store.record,
        };
        let output = self.page(inputs)?;
        Ok((
            verdict_options,
            Context {
                output,
                ..context.clone()
            },
        ))
    }

    /// The page to write, if any. It may replace none of these inputs, nor those of the options.
    pub fn page<'a>(
        &'a self,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Option<Output>> {
        let inputs = inputs
            .into_iter()
            .chain(&self.reading.files_from)
            .chain(&self.store.db);
        let claim = |page: &Path| Output::claim(page, OutputKind::Page, self.force, inputs);
        self.html.as_deref().map(claim).transpose()
    }

    /// The keys of the verdicts to show; none for all.
    fn only_keys(&self, model: &Model) -> Result<Vec<String>> {
        let only: Vec<String> = self.only.iter().map(|name| family_key(name)).collect();
        let exists = |name: &&String| {
            [UNKNOWN, BENIGN, KNOWN, UNREADABLE].contains(&name.as_str())
                || model
                    .families()
                    .iter()
                    .any(|family| family_key(family) == **name)
        };
        if let Some(name) = only.iter().find(|name| !exists(name)) {
            return Err(Error::Usage(format!(
                "--only {name}: the model has no such family; `malcast inspect` lists them, and unknown, benign, known and unreadable work too"
            )));
        }
        Ok(only)
    }
}

/// Classifies the samples in files, folders and archives or, with a model of a table, the rows of
/// tables. The verdicts are in the order of the input.
pub fn classify(
    model: &Model,
    paths: &[PathBuf],
    options: &ClassifyOptions,
    context: &Context,
) -> Result<Outcome<Verdicts>> {
    if !model.vectorizer().reads_tables() {
        let find = |context: &Context| find_samples(paths, &options.reading, context);
        return classify_found(model, paths, find, options, context);
    }
    let mut classifier = Classifier::new(model, paths, options, context)?;
    let classified =
        classifier.classify_tables(&options.reading.paths(paths, &classifier.context)?)?;
    classifier.finish(classified)
}

/// As [`classify`], for the samples that `find` gives, such as bytes in memory. `inputs` are the
/// paths that it reads.
pub fn classify_found(
    model: &Model,
    inputs: &[PathBuf],
    find: impl FnOnce(&Context) -> Result<Outcome<Vec<Handle>>>,
    options: &ClassifyOptions,
    context: &Context,
) -> Result<Outcome<Verdicts>> {
    let mut classifier = Classifier::new(model, inputs, options, context)?;
    let classified = classifier.classify_samples(find(&classifier.context)?)?;
    classifier.finish(classified)
}

/// As [`classify`], for samples that are found already.
pub fn classify_samples(
    model: &Model,
    samples: &[Handle],
    options: &ClassifyOptions,
    context: &Context,
) -> Result<Outcome<Verdicts>> {
    let inputs = Vec::from_iter(samples.iter().flat_map(Handle::paths).map(Path::to_owned));
    classify_found(
        model,
        &inputs,
        |_| Ok(Outcome::new(samples.to_vec())),
        options,
        context,
    )
}

/// As [`classify`], for the rows of a table in memory.
pub fn classify_table(
    model: &Model,
    table: &FeatureTable,
    options: &ClassifyOptions,
    context: &Context,
) -> Result<Outcome<Verdicts>> {
    let mut classifier = Classifier::new(model, &[], options, context)?;
    let verdicts = classifier.classify_rows(table)?;
    let classified = verdicts.map(|verdicts| classifier.annotated(verdicts));
    classifier.finish(classified)
}

/// The steps of one run, which may classify many batches.
pub(super) struct Classifier<'a> {
    pub model: &'a Model,
    pub options: &'a ClassifyOptions,
    /// Its output is the page, if there is one.
    pub context: Context,
    verdict_options: VerdictOptions,
    only: Vec<String>,
    duplicates: Duplicates,
    /// `None` unless the options ask for a page.
    page: Option<TriageDraft>,
}

impl<'a> Classifier<'a> {
    pub fn new(
        model: &'a Model,
        inputs: &[PathBuf],
        options: &'a ClassifyOptions,
        context: &Context,
    ) -> Result<Self> {
        let only = options.only_keys(model)?;
        let (verdict_options, context) = options.prepare(model, inputs, context)?;
        Ok(Self {
            model,
            options,
            context,
            verdict_options,
            only,
            duplicates: Duplicates::default(),
            page: options.html.as_ref().map(|_| TriageDraft::default()),
        })
    }

    /// The verdicts, before any is hidden or shortened.
    pub fn classify_samples(
        &mut self,
        mut found: Outcome<Vec<Handle>>,
    ) -> Result<Outcome<Vec<Verdict>>> {
        let (workers, progress) = (self.context.workers(), &self.context.progress);
        let (verdicts, warnings) =
            self.model
                .classify_files(&found.value, &self.verdict_options, &*workers, progress)?;
        found.absorb(warned(warnings));
        if let Some(page) = &mut self.page {
            let files = verdicts
                .iter()
                .map(|(&index, it)| (&found.value[index], it));
            let shown = files.filter(|(_, it)| is_shown(&self.only, &it.family));
            page.add_files(shown, self.model, &self.context)?;
        }
        Ok(found.map(|_| self.annotated(verdicts.into_values().collect())))
    }

    fn classify_rows(&mut self, table: &FeatureTable) -> Result<Outcome<Vec<Verdict>>> {
        let (verdicts, warnings) =
            self.model
                .classify_rows(table, &self.verdict_options, &self.context.progress)?;
        if let Some(page) = self.page.as_mut().filter(|_| is_shown(&self.only, UNKNOWN)) {
            page.add_rows(table, &verdicts);
        }
        Ok(warned(warnings).map(|()| verdicts))
    }

    /// As [`classify_samples`](Self::classify_samples), for the rows of these tables.
    pub fn classify_tables(&mut self, paths: &[PathBuf]) -> Result<Outcome<Vec<Verdict>>> {
        let columns = self
            .options
            .reading
            .columns
            .options(Some(self.model.vectorizer()));
        let mut of_table = |path: &Path| {
            if path.is_dir() {
                return Err(Error::Input(format!(
                    "{}: this is a folder, but the model was trained on a table; name a table with the same columns",
                    path.display()
                )));
            }
            let mut outcome = warned_table(FeatureTable {
                choice: None,
                ..read_features(path, &columns)?
            });
            let verdicts = self.classify_rows(&outcome.value)?;
            let verdicts = outcome.absorb(verdicts);
            Ok(outcome.map(|_| verdicts))
        };
        let mut outcome = Outcome::new(Vec::new());
        let files = paths.iter().flat_map(|path| match PublishedSet::at(path) {
            Some(set) => set.files().to_vec(),
            None => vec![path.clone()],
        });
        for path in &Vec::from_iter(files) {
            match of_table(path) {
                Ok(rows) => {
                    let rows = outcome.absorb(rows);
                    outcome.value.extend(rows);
                }
                Err(problem) => outcome
                    .unreadable
                    .push(problem.of_input(&malcast_source::name_of(path))),
            }
        }
        self.context.progress.check()?;
        Ok(outcome.map(|verdicts| self.annotated(verdicts)))
    }

    /// Adds what a verdict says of the run: its model, and an earlier copy of its sample.
    fn annotated(&mut self, mut verdicts: Vec<Verdict>) -> Vec<Verdict> {
        let identity = self.model.identity();
        for verdict in &mut verdicts {
            verdict.model.clone_from(&identity);
        }
        self.duplicates.mark(&mut verdicts);
        verdicts
    }

    /// Ends a run of one batch. It fails if no sample at all could be read.
    fn finish(&self, mut classified: Outcome<Vec<Verdict>>) -> Result<Outcome<Verdicts>> {
        if classified.value.is_empty() && !classified.unreadable.is_empty() {
            return Err(nothing_read(&classified.unreadable, ""));
        }
        self.write_page(&classified)?;
        // Last, so that a command which fails has changed nothing in the store.
        classified.absorb(self.record(&classified.value)?);
        Ok(self.shown(classified))
    }

    /// Writes the page of the verdicts to be shown, if the options ask for one.
    pub fn write_page(&self, classified: &Outcome<Vec<Verdict>>) -> Result<()> {
        let (Some(output), Some(page)) = (&self.context.output, &self.page) else {
            return Ok(());
        };
        let shown = classified
            .value
            .iter()
            .filter(|it| is_shown(&self.only, &it.family));
        let mut shown = Verdicts::new(shown.cloned().collect(), self.model, self.options);
        shown.unreadable.clone_from(&classified.unreadable);
        output.write_text(&page.page(&shown, self.model, &self.context)?)
    }

    /// Records all verdicts, shown or not, if the options ask for it.
    pub fn record(&self, verdicts: &[Verdict]) -> Result<Outcome<()>> {
        let store = &self.options.store;
        let recorded = |verdict: &Verdict| RecordedVerdict {
            sha256: verdict.sha256.clone().unwrap_or_default(),
            md5: verdict.md5.clone(),
            sha1: verdict.sha1.clone(),
            family: verdict.family.clone(),
        };
        let verdicts = verdicts.iter().filter(|_| store.record);
        record(
            &Vec::from_iter(verdicts.map(recorded)),
            store,
            &self.context,
        )
    }

    /// The verdicts that the options ask for, with as much evidence as they ask for.
    pub fn shown(&self, mut classified: Outcome<Vec<Verdict>>) -> Outcome<Verdicts> {
        let mut verdicts = std::mem::take(&mut classified.value);
        verdicts.retain(|verdict| is_shown(&self.only, &verdict.family));
        for verdict in verdicts.iter_mut().filter(|_| !self.options.explain) {
            verdict.evidence.truncate(if verdict.reason.is_none() {
                VerdictOptions::BRIEF_EVIDENCE
            } else {
                0
            });
        }
        let mut shown = Verdicts::new(verdicts, self.model, self.options);
        if self.only.is_empty() || self.only.iter().any(|key| key == UNREADABLE) {
            shown.unreadable.clone_from(&classified.unreadable);
        }
        classified.map(|_| shown)
    }
}

/// Whether a verdict is among those that the keys of `--only` ask for.
fn is_shown(only: &[String], verdict: &str) -> bool {
    let family = family_key(verdict);
    let is_known = ![UNKNOWN, BENIGN].contains(&family.as_str());
    let asks = |key: &String| *key == family || key == KNOWN && is_known;
    only.is_empty() || only.iter().any(asks)
}
