//! `evaluate`: how far verdicts can be trusted.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use malcast_families::Judging;
use malcast_families::evaluate::{self, Evaluation, FeatureSet, NEAR_COPIES, Plan, Split};
use malcast_families::{Corpus, Feature, Recipe, View};
use malcast_learn::Learner;

use crate::families::{
    CorpusOptions, FeatureOptions, read_corpus, read_corpus_like, warned, with_unreadable,
};
use crate::{Context, Error, Outcome, Output, OutputKind, Preset, Result};

const FOLDS: usize = 5;
const MOST_FOLDS: usize = 1000;
/// Below this, the search for near-duplicates would miss many.
const LEAST_NEAR_COPIES: f32 = 0.7;
/// For `--compare`: all features together.
const ALL: &str = "all";

/// How test samples are kept from training.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum SplitBy {
    /// Test each sample once, by a model of the other folds
    #[default]
    Folds,
    /// Train on the past and test on the future, by `first_seen`
    Time,
}

/// The options of [`evaluate()`].
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct EvaluateOptions {
    #[cfg_attr(feature = "cli", command(flatten))]
    pub corpus: CorpusOptions,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub features: FeatureOptions,
    /// Feature sets to compare, with commas between; `+` joins features, as in
    /// markov,patterns,opcodes+markov,all
    #[cfg_attr(feature = "cli", arg(long, value_name = "SETS", value_delimiter = ','))]
    pub compare: Vec<String>,
    /// Learners to compare, with commas between, as `train` names them [default: blend; the
    /// study's nine under the paper's preset]
    #[cfg_attr(
        feature = "cli",
        arg(long, alias = "learners", value_name = "LIST", value_delimiter = ',')
    )]
    pub learner: Vec<Learner>,
    /// How test samples are kept from training
    #[cfg_attr(feature = "cli", arg(long, value_enum, default_value_t))]
    pub split: SplitBy,
    /// The number of folds [default: 5]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub folds: Option<usize>,
    /// Split in time, and test the samples first seen from this day on [default: the newest fifth]
    #[cfg_attr(feature = "cli", arg(long, value_name = "YYYY-MM-DD"))]
    pub cutoff: Option<Date>,
    /// Train on all samples, and test on these
    #[cfg_attr(feature = "cli", arg(long, value_name = "SAMPLES"))]
    pub test: Option<PathBuf>,
    /// The labels of --test [default: --labels]
    #[cfg_attr(feature = "cli", arg(long, value_name = "TABLE"))]
    pub test_labels: Option<PathBuf>,
    /// Samples that share this much of their grams are near-duplicates: from 0.7 to 1, which is none
    /// [default: 0.8]
    #[cfg_attr(feature = "cli", arg(long, value_name = "SHARE"))]
    pub near_copies: Option<f32>,
    /// Also hide each family from training, and measure how well `unknown` catches it
    #[cfg_attr(feature = "cli", arg(long))]
    pub unseen: bool,
    /// The share of known families' samples to call unknown, as for `classify`
    #[cfg_attr(feature = "cli", arg(long, value_name = "SHARE"))]
    pub refuse: Option<f64>,
    /// The share of names that has to be right, as for `classify`
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "SHARE", conflicts_with = "refuse")
    )]
    pub precision: Option<f64>,
    /// Also write the figures and their charts as one HTML page
    #[cfg_attr(feature = "cli", arg(long, value_name = "PAGE"))]
    pub html: Option<PathBuf>,
    /// Replace the output even if it is not an earlier one of malcast's
    #[cfg_attr(feature = "cli", arg(long, requires = "html"))]
    pub force: bool,
}

/// Trains and tests on family folders, on samples with labels, or on a table of features.
pub fn evaluate(
    samples: &[PathBuf],
    options: &EvaluateOptions,
    context: &Context,
) -> Result<Outcome<Evaluation>> {
    options.check()?;
    let inputs = samples.iter().chain(options.corpus.inputs());
    let inputs = inputs.chain(&options.test).chain(&options.test_labels);
    let claim = |page| Output::claim(page, OutputKind::Page, options.force, inputs);
    let page = options.html.as_deref().map(claim).transpose()?;
    let context = &page
        .as_ref()
        .map_or(context.clone(), |page| page.context(context));
    let sets = options.feature_sets()?;
    let reading = options.reading_recipe(&sets)?;
    let mut outcome = Outcome::new(());
    let corpus = outcome.absorb(read_corpus(samples, &options.corpus, &reading, context)?);
    options.features.check(&corpus)?;
    let test_set = options
        .test
        .as_deref()
        .map(|path| read_test_set(path, &corpus, options, &reading, context));
    let test_set = test_set.transpose()?.map(|read| outcome.absorb(read));
    if test_set.is_none()
        && corpus
            .table()
            .is_some_and(|table| table.has_chosen_columns())
    {
        return Err(Error::Input("`features` chose this table's columns by labels, so any split of it overstates accuracy, up to 100% on noise; evaluate the samples themselves, or give held-out samples to --test".to_owned()));
    }
    let plan = Plan {
        features: if corpus.table().is_some() {
            vec![options.table_set()?]
        } else {
            sets
        },
        learners: options.learners(),
        split: match &test_set {
            Some(corpus) => Split::TestSet(corpus),
            None => options.own_split(),
        },
        near_copies: options.near_copies.unwrap_or(NEAR_COPIES),
        unseen: options.unseen,
        refusal: options.refuse,
        precision: options.precision,
        seed: context.seed,
    };
    let evaluated = evaluate::evaluate(&corpus, &plan, &context.progress);
    let (evaluation, warnings) =
        evaluated.map_err(|error| with_unreadable(error.into(), &outcome.unreadable))?;
    outcome.absorb(warned(warnings));
    if let Some(page) = page {
        page.write_text(&malcast_report::evaluation_page(&evaluation)?)?;
    }
    Ok(outcome.map(|()| evaluation))
}

fn read_test_set(
    path: &Path,
    corpus: &Corpus,
    options: &EvaluateOptions,
    recipe: &Recipe,
    context: &Context,
) -> Result<Outcome<Corpus>> {
    let mut source = options.corpus.clone();
    source.labels = options.test_labels.clone().or(source.labels);
    source.benign.clear();
    source.reading.files_from = None;
    let mut read = read_corpus_like(corpus.table(), &[path.to_owned()], &source, recipe, context)?;
    match (corpus.table(), read.value.table()) {
        (Some(_), None) | (None, Some(_)) => {
            return Err(Error::Input(format!(
                "{}: the samples and --test have to be both tables or both files",
                path.display()
            )));
        }
        (Some(trained), Some(tested)) if !tested.absent_is_zero => {
            let key = |name: &str| String::from_iter(malcast_table::name_letters(name));
            let present: HashSet<_> = tested
                .columns
                .iter()
                .map(|column| key(&column.name))
                .collect();
            let is_lacking = |name: &&String| !present.contains(&key(name));
            let mut warnings = malcast_families::Warnings::default();
            warnings.count(
                "columns that it lacks, taken as missing",
                trained
                    .columns
                    .iter()
                    .map(|column| &column.name)
                    .filter(is_lacking),
            );
            read.absorb(warned(warnings));
        }
        _ => {}
    }
    read.warnings
        .iter_mut()
        .for_each(|warning| warning.insert_str(0, "--test: "));
    Ok(read)
}

impl EvaluateOptions {
    fn check(&self) -> Result<()> {
        let splits = [self.folds.is_some(), self.is_in_time(), self.test.is_some()];
        let faults = [
            (
                splits.iter().filter(|&&is_asked| is_asked).count() > 1,
                "--folds, --split time (or --cutoff) and --test are different splits; choose one",
            ),
            (
                self.folds
                    .is_some_and(|folds| !(2..=MOST_FOLDS).contains(&folds)),
                "--folds goes from 2 to 1000",
            ),
            (
                self.test_labels.is_some() && self.test.is_none(),
                "--test-labels needs --test",
            ),
            (
                !self.compare.is_empty() && !self.features.features.is_empty(),
                "--features names one set and --compare several; choose one",
            ),
            (
                self.near_copies
                    .is_some_and(|share| !(LEAST_NEAR_COPIES..=1.0).contains(&share)),
                "--near-copies is a share from 0.7 to 1, such as 0.9",
            ),
            (
                self.refuse
                    .is_some_and(|share| !(0.0..1.0).contains(&share)),
                "--refuse is a share from 0 to below 1, such as 0.05",
            ),
            (
                self.precision
                    .is_some_and(|share| !Judging::PRECISIONS.contains(&share)),
                "--precision is a share from 0.5 to 0.999, such as 0.95",
            ),
        ];
        let fault = faults.into_iter().find(|&(is_fault, _)| is_fault);
        fault.map_or(Ok(()), |(_, cause)| Err(Error::Usage(cause.to_owned())))
    }

    fn is_in_time(&self) -> bool {
        self.split == SplitBy::Time || self.cutoff.is_some()
    }

    fn own_split(&self) -> Split<'static> {
        if !self.is_in_time() {
            return Split::Folds(self.folds.unwrap_or(FOLDS));
        }
        // Only the calendar's very ends are no instant.
        let start = |day: Date| {
            TimeZone::UTC
                .to_timestamp(day.into())
                .unwrap_or(jiff::Timestamp::MAX)
        };
        Split::Time(self.cutoff.map(start))
    }

    fn learners(&self) -> Vec<Learner> {
        match (&self.learner[..], self.features.preset) {
            ([], Preset::Best) => vec![Learner::Blend],
            ([], Preset::Paper) => Learner::PAPER.into(),
            (chosen, _) => chosen.into(),
        }
    }

    fn feature_sets(&self) -> Result<Vec<FeatureSet>> {
        let recipe = self.features.recipe()?;
        let set = |name: &str, recipe| FeatureSet {
            name: name.to_owned(),
            recipe,
            is_optional: false,
        };
        let of = |features: &[Feature]| {
            let name = if features == Feature::all() {
                ALL.to_owned()
            } else {
                Feature::list(features).replace(',', "+")
            };
            set(&name, recipe.clone().with_features(features))
        };
        if !self.compare.is_empty() {
            return self
                .compare
                .iter()
                .map(|text| Ok(of(&parse_set(text)?)))
                .collect();
        }
        if !recipe.features.is_empty() {
            return Ok(vec![of(&recipe.features)]);
        }
        // A trace names its functions one call at a time, as an import table does.
        let names = Recipe {
            n: 1,
            ..recipe
                .clone()
                .with_features(&[Feature::Imports, Feature::Calls])
        };
        Ok(vec![
            set("grams", recipe),
            FeatureSet {
                is_optional: true,
                ..set("api-names", names)
            },
        ])
    }

    /// A recipe that needs every view that one of the sets does.
    fn reading_recipe(&self, sets: &[FeatureSet]) -> Result<Recipe> {
        let features = |set: &FeatureSet| match &set.recipe.features[..] {
            [] => vec![Feature::Bytes, Feature::Opcodes, Feature::Calls],
            chosen => chosen.to_vec(),
        };
        Ok(self
            .features
            .recipe()?
            .with_features(&sets.iter().flat_map(features).collect::<Vec<_>>()))
    }

    fn table_set(&self) -> Result<FeatureSet> {
        if !self.compare.is_empty() {
            return Err(Error::Usage("--compare chooses among the features of files; a table's columns are used as they are".to_owned()));
        }
        Ok(FeatureSet {
            name: View::Table.name().to_owned(),
            recipe: self.features.recipe()?,
            is_optional: false,
        })
    }
}

fn parse_set(text: &str) -> Result<Vec<Feature>> {
    if text.trim().eq_ignore_ascii_case(ALL) {
        return Ok(Feature::all());
    }
    text.split('+')
        .map(|name| {
            name.parse()
                .map_err(|cause| Error::Usage(format!("--compare: {cause}")))
        })
        .collect()
}
