//! `train`: labelled samples become a model.

use std::path::PathBuf;

use malcast_families::{Corpus, Dataset, Feature, Model, Recipe, Warnings};
use malcast_learn::Learner;

use super::corpus::warned;
use super::{CorpusOptions, read_corpus};
use crate::{Context, Error, Outcome, Preset, Result};

/// The most features of one kind that a list may be asked for.
const MOST_FEATURES: usize = 100_000;

/// Which features to describe samples by.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct FeatureOptions {
    /// Use the default method, or that of the published study
    #[cfg_attr(feature = "cli", arg(long, value_enum, default_value_t))]
    pub preset: Preset,
    /// Use only these features, separated by commas: bytes, byte-counts, strings, imports,
    /// structure, opcodes, calls, token-counts, markov, patterns, sketches, byte-markov,
    /// byte-patterns
    #[cfg_attr(feature = "cli", arg(long, value_name = "LIST", value_delimiter = ','))]
    pub features: Vec<Feature>,
    /// The length of an n-gram, from 1 to 8 [default: 4]
    #[cfg_attr(feature = "cli", arg(short, value_name = "N"))]
    pub n: Option<usize>,
    /// How many n-grams, strings or imports to select for each family. With the paper's preset,
    /// this is the number for all families together
    #[cfg_attr(feature = "cli", arg(short, value_name = "K"))]
    pub k: Option<usize>,
}

impl FeatureOptions {
    /// Fails if there are options that a table gives nothing to do.
    pub(crate) fn check(&self, corpus: &Corpus) -> Result<()> {
        if corpus.table().is_some() && (!self.features.is_empty() || self.n.or(self.k).is_some()) {
            return Err(Error::Usage("--features, -n and -k choose among the features of files; a table's columns are used as they are".to_owned()));
        }
        Ok(())
    }

    /// The preset's recipe, with what the other options change.
    pub fn recipe(&self) -> Result<Recipe> {
        let preset = match self.preset {
            Preset::Best => Recipe::default(),
            Preset::Paper => Recipe::paper(),
        };
        let recipe = Recipe {
            n: self.n.unwrap_or(preset.n),
            k: self.k,
            ..preset
        };
        if !(1..=malcast_grams::MAX_N).contains(&recipe.n) {
            return Err(Error::Usage(format!(
                "-n is {}, but the length of an n-gram goes from 1 to {}",
                recipe.n,
                malcast_grams::MAX_N
            )));
        }
        if let Some(k) = self.k.filter(|k| !(1..=MOST_FEATURES).contains(k)) {
            return Err(Error::Usage(format!(
                "-k is {k}, but it goes from 1 to {MOST_FEATURES}"
            )));
        }
        Ok(if self.features.is_empty() {
            recipe
        } else {
            recipe.with_features(&self.features)
        })
    }
}

/// The options of [`train`].
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct TrainOptions {
    #[cfg_attr(feature = "cli", command(flatten))]
    pub corpus: CorpusOptions,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub features: FeatureOptions,
    /// The classifier: blend (an ensemble), gradient-boosting, extra-trees, nearest-neighbours,
    /// j48, naive-bayes or svm. The last three also take the prefix boosted- or bagged- [default:
    /// blend; svm under the paper's preset]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub learner: Option<Learner>,
}

/// Learns families from family folders, from samples with labels, or from a table of features.
pub fn train(
    samples: &[PathBuf],
    options: &TrainOptions,
    context: &Context,
) -> Result<Outcome<Model>> {
    let mut outcome = Outcome::new(());
    let corpus = outcome.absorb(read_corpus(
        samples,
        &options.corpus,
        &options.features.recipe()?,
        context,
    )?);
    options.features.check(&corpus)?;
    let model = train_corpus(&corpus, options, context)
        .map_err(|error| with_unreadable(error, &outcome.unreadable))?;
    let model = outcome.absorb(model);
    Ok(outcome.map(|()| model))
}

/// Learns from a corpus that is read already, such as samples or a table in memory.
pub fn train_corpus(
    corpus: &Corpus,
    options: &TrainOptions,
    context: &Context,
) -> Result<Outcome<Model>> {
    let learner = options.learner.unwrap_or(match options.features.preset {
        Preset::Best => Learner::Blend,
        Preset::Paper => Learner::SVM,
    });
    let dataset = Dataset::new(
        corpus,
        &corpus.labelled(),
        &options.features.recipe()?,
        &context.progress,
    )?;
    let members = corpus.members().iter().enumerate();
    let left_out = members.filter(|(index, member)| {
        member.family.is_some() && dataset.members().binary_search(index).is_err()
    });
    let mut warnings = Warnings::default();
    warnings.count(
        "samples left out because they are empty or no other family has their kind of data",
        left_out.map(|(_, member)| &member.name),
    );
    let mut model = dataset.into_model(learner, context.seed, &context.progress)?;
    if corpus
        .table()
        .is_some_and(|table| table.has_chosen_columns())
    {
        model.forget_estimates();
        let cause = "accuracy is not estimated, since `features` selected this table's columns using its labels; measure it with `evaluate --test`";
        warnings.warnings.push(cause.to_owned());
    }
    let used = model.vectorizer().features();
    warnings.count(
        "features that cannot be computed from these samples",
        options
            .features
            .features
            .iter()
            .filter(|feature| !used.contains(feature))
            .map(|feature| feature.name()),
    );
    Ok(warned(warnings).map(|()| model))
}

/// Too few families may be left because the others' files could not be read.
pub(crate) fn with_unreadable(error: Error, unreadable: &[crate::Unreadable]) -> Error {
    match (&error, unreadable.first()) {
        (Error::Families(malcast_families::Error::TooFewFamilies(_)), Some(first)) => {
            Error::Input(format!(
                "{error}. Unreadable samples: {}, such as {first}",
                unreadable.len()
            ))
        }
        _ => error,
    }
}
