//! `rules`: labelled samples become YARA rules.

mod lone;
mod table;

use std::path::{Path, PathBuf};

pub use malcast_families::rules::{FamilyRule, Guard, Hits, NoRule, Rule, Rules, Variant};
use malcast_names::family_key;

use crate::families::{BENIGN, Corpus, CorpusOptions, Feature, Recipe, read_corpus};
use crate::{Context, Error, Outcome, Output, OutputKind, Result};

/// A message names so many families.
const NAMED: usize = 5;

/// The options of [`rules`].
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct RulesOptions {
    #[cfg_attr(feature = "cli", command(flatten))]
    pub corpus: CorpusOptions,
    /// Write a rule only for this family or cluster, and test it on the others; may be repeated.
    /// For a single sample, the name that its rule gets
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub family: Vec<String>,
    /// Overwrite the output file even if malcast did not write it
    #[cfg_attr(feature = "cli", arg(long))]
    pub force: bool,
}

/// Writes to `output` a YARA rule for each family that has a sound one. The result gives what was
/// measured of each rule, and the reason for each that is missing.
///
/// If no family has one, it fails, and leaves `output` as it was.
pub fn rules(
    samples: &[PathBuf],
    output: &Path,
    options: &RulesOptions,
    context: &Context,
) -> Result<Outcome<Rules>> {
    let inputs = samples.iter().chain(options.corpus.inputs());
    let output = Output::claim(output, OutputKind::Rules, options.force, inputs)?;
    let context = &output.context(context);
    let recipe = Recipe::default().with_features(&[Feature::Bytes]);
    let corpus = match lone::read(samples, options, &recipe, context)? {
        Some(corpus) => corpus,
        None => read_corpus(samples, &options.corpus, &recipe, context)?,
    };
    let wanted = wanted_keys(&corpus.value, &options.family)?;
    let is_wanted = |family: &str| wanted.is_empty() || wanted.contains(&family_key(family));
    let (seed, progress) = (context.seed, &context.progress);
    let found = malcast_families::rules::rules(&corpus.value, &is_wanted, seed, progress)?;
    let mut outcome = corpus.map(drop);
    let families = &found.families;
    if families.iter().all(|family| family.rule.is_none()) {
        return Err(no_rules(families));
    }
    if found.benign_samples == 0 {
        let risk = "no benign files were given, so the rules may hold library code and match \
                    clean programs; name a folder of them with --benign";
        outcome.warnings.push(risk.to_owned());
    }
    let named = |is_so: fn(&Rule) -> bool| {
        let found = families
            .iter()
            .filter(move |it| it.rule.as_ref().is_some_and(is_so));
        found.map(|it| &it.family)
    };
    outcome.warn_of(
        "rules that were tested against too few other files of their kind; name clean files of that kind with --benign",
        named(|rule| !rule.untested_kinds.is_empty()),
    );
    outcome.warn_of(
        "rules that match only the unpacked content of some samples",
        named(|rule| rule.only_unpacked > 0),
    );
    output.write_text(&found.to_yara())?;
    Ok(outcome.map(|()| found))
}

/// The key of each of these names, which have to be families of the corpus.
fn wanted_keys(corpus: &Corpus, names: &[String]) -> Result<Vec<String>> {
    let families = Vec::from_iter(corpus.families().iter().filter(|it| *it != BENIGN));
    let key = |name: &String| {
        let key = family_key(name);
        let is_known = families.iter().any(|it| family_key(it) == key);
        is_known.then_some(key).ok_or_else(|| {
            let some = Vec::from_iter(families.iter().take(NAMED).map(|it| it.as_str()));
            Error::Usage(format!(
                "--family {name}: no sample is of that family; name one such as {}",
                some.join(", ")
            ))
        })
    };
    names.iter().map(key).collect()
}

fn no_rules(families: &[FamilyRule]) -> Error {
    let reason =
        |family: &FamilyRule| Some(format!("{}: {}", family.family, family.reason.as_ref()?));
    let mut reasons: Vec<String> = families.iter().filter_map(reason).take(NAMED).collect();
    if families.len() > NAMED {
        reasons.push(format!("And {} more", families.len() - NAMED));
    }
    if families.is_empty() {
        reasons.push("All samples are benign".to_owned());
    }
    Error::Input(format!(
        "no family has a reliable rule, so nothing was written. {}",
        reasons.join(". ")
    ))
}
