//! One YARA rule for each family: long strings that its samples share and no other sample holds.
//!
//! Each family gets four drafts. Three are trials, each made without a third of all samples and
//! tested on that third; they choose the threshold and say how far the rule can be trusted. The
//! last is made from all samples, and is the rule.
//!
//! | Module | Step |
//! |---|---|
//! | `samples` | Which samples a family's strings come from, and which third each sample is in |
//! | `peers` | Whether other files of its kind test a sample |
//! | `own` | A sample's bytes without its addresses, headers and tables |
//! | `windows` | The short grams that strings grow from, and finding them in a sample |
//! | `candidates` | The windows that a family's samples share, and who else holds them |
//! | `cover` | A few of those, so that each sample holds several |
//! | `variants` | For an untested family, those that all samples of a variant hold |
//! | `grow`, `pattern` | Each grown into a long string |
//! | `scan` | Which samples hold the strings |
//! | `guard` | The types and sizes of file that a rule is for |
//! | `threshold` | How many strings a file has to hold |
//! | `yara` | The rule as text |

mod candidates;
mod cover;
mod grow;
mod guard;
mod own;
mod pattern;
mod peers;
mod result;
mod samples;
mod scan;
mod threshold;
mod variants;
mod windows;
mod yara;

use std::collections::BTreeSet;

use malcast_progress::Progress;
use rayon::prelude::*;

pub use guard::Guard;
pub use result::{FamilyRule, Hits, NoRule, Rule, Rules, Variant};

use crate::{Corpus, Error};
use candidates::Candidates;
use grow::Draft;
use samples::{DRAFTS, FOLDS, Family, RuleSamples};
use threshold::Trials;

/// A rule gives the hashes of so many samples.
const REFERENCES: usize = 5;

/// Writes a rule for each wanted family of `corpus`, which has to have been read with its bytes
/// view. Benign samples get no rule; like other families' samples, they rule strings out.
pub fn rules(
    corpus: &Corpus,
    is_wanted: &dyn Fn(&str) -> bool,
    seed: u64,
    progress: &Progress,
) -> Result<Rules, Error> {
    let input = RuleSamples::new(corpus, is_wanted, seed);
    let candidates = candidates::find(&input, progress)?;

    progress.stage("Growing strings", input.families.len() as u64);
    let draft = |(family, candidates): (&Family, &Candidates)| {
        let chosen = std::array::from_fn(|draft| match family.is_tested {
            true => vec![cover::choose(family, candidates, draft)],
            false => variants::choose(family, candidates, draft),
        });
        let drafts = grow::strings(&input, family, chosen)?;
        progress.advance(1)?;
        Ok(drafts)
    };
    let drafts = input.families.par_iter().zip(&candidates).map(draft);
    let drafts: Vec<[Draft; DRAFTS]> = drafts.collect::<Result<_, Error>>()?;
    let findings = scan::scan(&input, &drafts, progress)?;

    let names = yara::identifiers(input.families.iter().map(|family| family.name));
    let families = names.into_par_iter().zip(findings).enumerate();
    let families = families.filter(|it| input.families[it.0].is_wanted);
    let families = families.map(|(index, (name, findings))| {
        let family = &input.families[index];
        let trials = Trials::new(&input, index, &drafts[index], findings);
        let rule = sound_rule(&input, family, name, &drafts[index][FOLDS], &trials);
        let rule = rule.map_err(|reason| match (reason, candidates[index].main_obstacle()) {
            (NoRule::NothingShared, Some(sample)) => NoRule::NothingOwn {
                sample: input.samples[sample].handle.name().to_owned(),
            },
            (reason, _) => reason,
        });
        FamilyRule {
            family: family.name.to_owned(),
            samples: family.size,
            unpacked: family.unpacked,
            reason: rule.as_ref().err().cloned(),
            rule: rule.ok(),
        }
    });
    Ok(Rules {
        families: families.collect(),
        benign_samples: input.benign,
    })
}

fn sound_rule(
    input: &RuleSamples,
    family: &Family,
    name: String,
    draft: &Draft,
    trials: &Trials,
) -> Result<Rule, NoRule> {
    if family.size == 0 {
        return Err(NoRule::NoBytes);
    }
    if family.exemplars.is_empty() {
        return Err(NoRule::Packed);
    }
    let condition = trials.condition()?;
    let variants = Vec::from_iter(draft.iter().map(|it| condition.of(it.len())));
    let strings = draft
        .iter()
        .zip(&variants)
        .flat_map(|(all, it)| &all[..it.strings]);
    let matches = trials.own_matches(condition);
    let hashes = matches
        .iter()
        .filter_map(|it| input.samples[it.sample].member.sha256);
    let hashes = BTreeSet::from_iter(hashes).into_iter().take(REFERENCES);
    Ok(Rule {
        name,
        strings: strings.map(yara::literal).collect(),
        threshold: variants
            .iter()
            .map(|it| it.threshold)
            .min()
            .unwrap_or_default(),
        variants,
        guard: trials.guard.clone(),
        measured: trials.hits(condition, false),
        set_aside: trials.hits(condition, true),
        hashes: hashes.map(hex::encode).collect(),
        same_kind_samples: family.peers,
        untested_kinds: family.untested.iter().cloned().collect(),
        only_unpacked: matches.iter().filter(|it| it.is_unpacked).count(),
    })
}
