//! `rules`: labelled samples become YARA rules.

mod table;

use std::path::{Path, PathBuf};

pub use malcast_families::rules::{FamilyRule, Hits, NoRule, Rule, Rules};

use crate::families::{CorpusOptions, Feature, Recipe, read_corpus};
use crate::{Context, Error, Outcome, Output, OutputKind, Result};

/// The options of [`rules`].
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct RulesOptions {
    #[cfg_attr(feature = "cli", command(flatten))]
    pub corpus: CorpusOptions,
    /// Replace the output even if it is not an earlier one of malcast's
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
    let corpus = read_corpus(samples, &options.corpus, &recipe, context)?;
    let found = malcast_families::rules::rules(&corpus.value, context.seed, &context.progress)?;
    let mut outcome = corpus.map(|_| found);

    let Rules {
        families,
        benign_samples,
    } = &outcome.value;
    if families.iter().all(|family| family.rule.is_none()) {
        return Err(no_rules(families));
    }
    if *benign_samples == 0 {
        let risk = "no benign files were given, so the rules may hold library code and match \
                    clean programs; name a folder of them with --benign";
        outcome.warnings.push(risk.to_owned());
    }
    output.write_text(&outcome.value.to_yara())?;
    Ok(outcome)
}

fn no_rules(families: &[FamilyRule]) -> Error {
    const NAMED: usize = 5;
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
        "no family has a sound rule, so nothing was written. {}",
        reasons.join(". ")
    ))
}
