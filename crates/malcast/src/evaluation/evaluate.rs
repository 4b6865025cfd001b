//! `evaluate`: how far verdicts can be trusted.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use malcast_families::VerdictOptions;
use malcast_families::evaluate::{self, Evaluation, FeatureSet, NEAR_COPIES, Plan, Split};
use malcast_families::{Corpus, Feature, Recipe, View};
use malcast_learn::Learner;

use super::outputs::Outputs;
use crate::families::{
    CorpusOptions, FeatureOptions, read_corpus, read_corpus_like, warned, with_unreadable,
};
use crate::{Context, Error, Outcome, Preset, Result};

const FOLDS: usize = 5;
const MOST_FOLDS: usize = 1000;
/// Below this, the search for near-duplicates would miss many.
const LEAST_NEAR_COPIES: f32 = 0.7;
/// For `--compare`: the default features together.
const ALL: &str = "all";

/// How test samples are kept from training.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum SplitBy {
    /// Cross-validate: test each sample once, with a model that was trained on the other folds
    #[default]
    Folds,
    /// Train on the older samples and test on the newer ones, by `first_seen`
    Time,
}

/// The options of [`evaluate()`].
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(group(clap::ArgGroup::new("outputs").multiple(true))))]
pub struct EvaluateOptions {
    #[cfg_attr(feature = "cli", command(flatten))]
    pub corpus: CorpusOptions,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub features: FeatureOptions,
    /// Feature sets to compare, separated by commas. `+` joins features into one set, as in
    /// markov,patterns,opcodes+markov,all
    #[cfg_attr(feature = "cli", arg(long, value_name = "SETS", value_delimiter = ','))]
    pub compare: Vec<String>,
    /// Train and test only on the samples that have every one of the feature sets
    #[cfg_attr(feature = "cli", arg(long))]
    pub same_samples: bool,
    /// Learners to compare, separated by commas and named as for `train` [default: blend; the
    /// study's nine under the paper's preset]
    #[cfg_attr(
        feature = "cli",
        arg(long, alias = "learners", value_name = "LIST", value_delimiter = ',')
    )]
    pub learner: Vec<Learner>,
    /// How to split the samples into training and test sets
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
    /// Samples whose n-grams overlap this much are near-duplicates, and stay in one fold to prevent
    /// leakage. It goes from 0.7 to 1, and 1 groups only identical samples [default: 0.8]
    #[cfg_attr(feature = "cli", arg(long, value_name = "SHARE"))]
    pub near_copies: Option<f32>,
    /// Also run an open-set test: leave families out of training, and measure how many of their
    /// samples are classified as `unknown`
    #[cfg_attr(feature = "cli", arg(long))]
    pub unseen: bool,
    /// Abstain by novelty alone, on this share of the samples of known families, as in `classify`
    #[cfg_attr(feature = "cli", arg(long, value_name = "SHARE"))]
    pub refuse: Option<f64>,
    /// The target share of correct family names, as in `classify`
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "SHARE", conflicts_with = "refuse")
    )]
    pub precision: Option<f64>,
    /// Also write the figures and their charts as one HTML page
    #[cfg_attr(feature = "cli", arg(long, value_name = "PAGE", group = "outputs"))]
    pub html: Option<PathBuf>,
    /// Also write each test sample's fold and prediction as CSV
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE", group = "outputs"))]
    pub predictions: Option<PathBuf>,
    /// Overwrite an output file even if malcast did not write it
    #[cfg_attr(feature = "cli", arg(long, requires = "outputs"))]
    pub force: bool,
}

/// Trains and tests on family folders, on samples with labels, or on a table of features.
pub fn evaluate(
    samples: &[PathBuf],
    options: &EvaluateOptions,
    context: &Context,
) -> Result<Outcome<Evaluation>> {
    options.check()?;
    let outputs = Outputs::claim(samples, options)?;
    let context = &outputs.context(context);
    let mut outcome = Outcome::new(());
    let reading = options.reading_recipe()?;
    let corpus = outcome.absorb(read_corpus(samples, &options.corpus, &reading, context)?);
    let evaluated = run(&corpus, options, &outputs, context)
        .map_err(|error| with_unreadable(error, &outcome.unreadable))?;
    let evaluation = outcome.absorb(evaluated);
    Ok(outcome.map(|()| evaluation))
}

/// Trains and tests on a corpus that is read already, such as samples or a table in memory. Files
/// have to be read as [`EvaluateOptions::reading_recipe`] says.
pub fn evaluate_corpus(
    corpus: &Corpus,
    options: &EvaluateOptions,
    context: &Context,
) -> Result<Outcome<Evaluation>> {
    options.check()?;
    let outputs = Outputs::claim(&[], options)?;
    run(corpus, options, &outputs, &outputs.context(context))
}

/// For each sample or row that the corpus was given, in that order, the fold in which
/// [`evaluate_corpus`] would test it, counted from 0. Nothing is trained.
///
/// Identical samples, near-duplicates and the samples of a group share a fold. A sample that is
/// unreadable, empty or unlabelled has none. In a split in time, the newest samples have the fold 0,
/// and the older and the undated ones have none.
pub fn folds(
    corpus: &Corpus,
    options: &EvaluateOptions,
    context: &Context,
) -> Result<Vec<Option<usize>>> {
    options.check()?;
    if options.test.is_some() {
        return Err(Error::Usage(
            "with --test, only the test set is tested, so there are no folds; leave --test out"
                .to_owned(),
        ));
    }
    let plan = options.plan(corpus, None, context)?;
    Ok(evaluate::folds(corpus, &plan, &context.progress)?)
}

fn run(
    corpus: &Corpus,
    options: &EvaluateOptions,
    outputs: &Outputs,
    context: &Context,
) -> Result<Outcome<Evaluation>> {
    let mut outcome = Outcome::new(());
    let test_set = options.test.as_deref();
    let test_set = test_set.map(|path| read_test_set(path, corpus, options, context));
    let test_set = test_set.transpose()?.map(|read| outcome.absorb(read));
    let plan = options.plan(corpus, test_set.as_ref(), context)?;
    let (evaluation, warnings) = evaluate::evaluate(corpus, &plan, &context.progress)?;
    outcome.absorb(warned(warnings));
    outputs.write(&evaluation)?;
    Ok(outcome.map(|()| evaluation))
}

fn read_test_set(
    path: &Path,
    corpus: &Corpus,
    options: &EvaluateOptions,
    context: &Context,
) -> Result<Outcome<Corpus>> {
    let recipe = &options.reading_recipe()?;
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
            read.warn_of(
                "columns that it lacks, treated as missing values",
                trained
                    .columns
                    .iter()
                    .map(|column| &column.name)
                    .filter(is_lacking),
            );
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
                    .is_some_and(|share| !VerdictOptions::PRECISIONS.contains(&share)),
                "--precision is a share from 0.5 to 0.999, such as 0.95",
            ),
        ];
        let fault = faults.into_iter().find(|&(is_fault, _)| is_fault);
        fault.map_or(Ok(()), |(_, cause)| Err(Error::Usage(cause.to_owned())))
    }

    fn plan<'a>(
        &self,
        corpus: &Corpus,
        test_set: Option<&'a Corpus>,
        context: &Context,
    ) -> Result<Plan<'a>> {
        self.features.check(corpus)?;
        let table = corpus.table();
        if test_set.is_none() && table.is_some_and(|table| table.has_chosen_columns()) {
            return Err(Error::Input("`features` selected this table's columns using its labels, so any split of it has leakage and overstates accuracy; evaluate the samples themselves, or give held-out samples to --test".to_owned()));
        }
        Ok(Plan {
            features: match table {
                Some(_) => vec![self.table_set()?],
                None => self.feature_sets()?,
            },
            learners: self.learners(),
            same_samples: self.same_samples,
            split: test_set.map_or_else(|| self.own_split(), Split::TestSet),
            near_copies: self.near_copies.unwrap_or(NEAR_COPIES),
            unseen: self.unseen,
            refusal: self.refuse,
            precision: self.precision,
            seed: context.seed,
        })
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
            let name = if features == Feature::defaults() {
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

    /// The recipe to read a corpus with: it needs every view that one of the feature sets does.
    pub fn reading_recipe(&self) -> Result<Recipe> {
        let sets = self.feature_sets()?;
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
        return Ok(Feature::defaults());
    }
    text.split('+')
        .map(|name| {
            name.parse()
                .map_err(|cause| Error::Usage(format!("--compare: {cause}")))
        })
        .collect()
}
