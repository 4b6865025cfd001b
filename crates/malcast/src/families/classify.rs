//! `classify`: a verdict on each sample.

use std::collections::btree_map::{BTreeMap, Entry};
use std::path::{Path, PathBuf};

use malcast_families::cluster::{Background, RESOLUTION, cluster_files};
use malcast_families::tables::{FeatureTable, read_features};
use malcast_families::{BENIGN, Judging, Model, UNKNOWN, Verdict};
use malcast_names::family_key;
use malcast_samples::Handle;

use super::reading::nothing_read;
use super::{ReadingOptions, Verdicts, find_samples, warned, warned_table};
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
    /// List more evidence, with its offsets, and for rejected guesses too
    #[cfg_attr(feature = "cli", arg(long))]
    pub explain: bool,
    /// Show only these verdicts: unknown, benign, known, unreadable or a family's name, with commas between
    #[cfg_attr(feature = "cli", arg(long, value_name = "LIST", value_delimiter = ','))]
    pub only: Vec<String>,
    /// The share of names that has to be right, from 0.5 to 0.999; a higher value names fewer
    /// samples [default: 0.9]
    #[cfg_attr(feature = "cli", arg(long, value_name = "SHARE"))]
    pub precision: Option<f64>,
    /// Go by novelty alone, and call this share of known families' samples unknown, such as 0.05;
    /// 0 always names a family
    #[cfg_attr(feature = "cli", arg(long, value_name = "SHARE"))]
    pub refuse: Option<f64>,
    /// Also give the probability of every family
    #[cfg_attr(feature = "cli", arg(long))]
    pub probabilities: bool,
    /// Also write a triage page, with the evidence and with the unknown samples in clusters
    #[cfg_attr(feature = "cli", arg(long, value_name = "PAGE"))]
    pub html: Option<PathBuf>,
    /// Replace the output even if it is not an earlier one of malcast's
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
    ) -> Result<(Judging, Context)> {
        self.filter(model).map(drop)?;
        if let Some(share) = self.refuse.filter(|share| !(0.0..1.0).contains(share)) {
            return Err(Error::Usage(format!(
                "--refuse is {share}, but it is a share from 0 to below 1, such as 0.05"
            )));
        }
        match self.precision {
            Some(share) if !Judging::PRECISIONS.contains(&share) => {
                return Err(Error::Usage(format!(
                    "--precision is {share}, but it is a share from 0.5 to 0.999, such as 0.95"
                )));
            }
            Some(_) if self.refuse.is_some() || !model.abstains() => {
                return Err(Error::Usage("--precision does nothing beside --refuse, or with a learner of the study; leave it out".into()));
            }
            _ => {}
        }
        let judging = Judging {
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
            judging,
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

    /// Tells which verdicts are shown.
    fn filter(&self, model: &Model) -> Result<impl Fn(&Verdict) -> bool> {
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
        Ok(move |verdict: &Verdict| {
            let family = family_key(&verdict.family);
            only.is_empty()
                || only.iter().any(|name| {
                    *name == family
                        || name == KNOWN && ![UNKNOWN, BENIGN].contains(&family.as_str())
                })
        })
    }
}

/// Judges the samples in files, folders and archives or, with a model of a table, the rows of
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
    let (judging, context) = options.prepare(model, paths, context)?;
    let columns = options.reading.columns.options(Some(model.vectorizer()));
    let judge = |path: &Path| {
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
        let (verdicts, warnings) =
            model.classify_rows(&outcome.value, &judging, &context.progress)?;
        outcome.absorb(warned(warnings));
        Ok(outcome.map(|_| verdicts))
    };
    let mut outcome = Outcome::new(Vec::new());
    for path in options.reading.paths(paths, &context)? {
        match judge(&path) {
            Ok(rows) => {
                let rows = outcome.absorb(rows);
                outcome.value.extend(rows);
            }
            Err(problem) => outcome
                .unreadable
                .push(problem.of_input(&malcast_source::name_of(&path))),
        }
    }
    context.progress.check()?;
    deliver(model, outcome, &[], options, &context)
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
    let (judging, context) = options.prepare(model, inputs, context)?;
    let mut outcome = find(&context)?;
    let (workers, progress) = (context.workers(), &context.progress);
    let (verdicts, warnings) =
        model.classify_files(&outcome.value, &judging, &*workers, progress)?;
    outcome.absorb(warned(warnings));
    let unknown = verdicts
        .iter()
        .filter(|(_, verdict)| verdict.family == UNKNOWN);
    let unknown = Vec::from_iter(unknown.map(|(&index, _)| outcome.value[index].clone()));
    let outcome = outcome.map(|_| verdicts.into_values().collect());
    deliver(model, outcome, &unknown, options, &context)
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
    let (judging, context) = options.prepare(model, &[], context)?;
    let (verdicts, warnings) = model.classify_rows(table, &judging, &context.progress)?;
    deliver(
        model,
        warned(warnings).map(|()| verdicts),
        &[],
        options,
        &context,
    )
}

/// Keeps the verdicts to be shown, writes their page, for which the `unknown` samples are read
/// again, and records all verdicts. It fails if no sample at all could be read.
fn deliver(
    model: &Model,
    mut judged: Outcome<Vec<Verdict>>,
    unknown: &[Handle],
    options: &ClassifyOptions,
    context: &Context,
) -> Result<Outcome<Verdicts>> {
    let mut verdicts = std::mem::take(&mut judged.value);
    if verdicts.is_empty() && !judged.unreadable.is_empty() {
        return Err(nothing_read(&judged.unreadable, ""));
    }
    let (identity, mut first) = (model.identity(), BTreeMap::new());
    for verdict in &mut verdicts {
        verdict.model.clone_from(&identity);
        match verdict.sha256.clone().map(|hash| first.entry(hash)) {
            Some(Entry::Occupied(earlier)) => {
                verdict.duplicate_of = Some(String::clone(earlier.get()))
            }
            Some(Entry::Vacant(place)) => drop(place.insert(verdict.sample.clone())),
            None => {}
        }
    }
    let recorded = |verdict: &Verdict| RecordedVerdict {
        sha256: verdict.sha256.clone().unwrap_or_default(),
        md5: verdict.md5.clone(),
        sha1: verdict.sha1.clone(),
        family: verdict.family.clone(),
    };
    let to_record: Vec<_> = verdicts
        .iter()
        .filter(|_| options.store.record)
        .map(recorded)
        .collect();
    verdicts.retain(options.filter(model)?);
    if let Some(page) = &context.output {
        let shows_unknown = verdicts.iter().any(|verdict| verdict.family == UNKNOWN);
        let mut clusters = Default::default();
        if shows_unknown && !unknown.is_empty() {
            let mut background = Background::default();
            background.add_model(model);
            clusters = cluster_files(unknown, &background, RESOLUTION, &context.progress)?.0;
        }
        page.write_text(&malcast_report::triage_page(
            &verdicts,
            &clusters,
            &judged.unreadable,
        )?)?;
    }
    // Last, so that a command which fails has changed nothing in the store.
    judged.absorb(record(&to_record, &options.store, context)?);
    for verdict in verdicts.iter_mut().filter(|_| !options.explain) {
        verdict.evidence.truncate(if verdict.reason.is_none() {
            Judging::BRIEF_EVIDENCE
        } else {
            0
        });
    }
    let mut shown = Verdicts::new(verdicts, model, options);
    if options.only.is_empty()
        || options
            .only
            .iter()
            .any(|name| name.trim().eq_ignore_ascii_case(UNREADABLE))
    {
        shown.unreadable.clone_from(&judged.unreadable);
    }
    Ok(judged.map(|_| shown))
}
