//! One YARA rule for each family: long strings that its samples share and no other sample holds.
//!
//! Each family gets four drafts. Three are trials, each made without a third of all samples and
//! judged on that third; they choose the threshold and say how far the rule can be trusted. The
//! last is made from all samples, and is the rule.
//!
//! | Module | Step |
//! |---|---|
//! | `samples` | Which samples a family's strings come from, and which third each sample is in |
//! | `windows` | The short grams that strings grow from, and finding them in a sample |
//! | `candidates` | The windows that a family's samples share, and who else holds them |
//! | `cover` | A few of those, so that each sample holds several |
//! | `grow` | Each grown into a long string |
//! | `threshold` | How many strings a file has to hold |
//! | `yara` | The rule as text |

mod candidates;
mod cover;
mod grow;
mod result;
mod samples;
mod threshold;
mod windows;
mod yara;

use malcast_progress::Progress;
use rayon::prelude::*;

pub use result::{FamilyRule, Hits, NoRule, Rule, Rules};

use crate::{Corpus, Error};
use candidates::Candidates;
use grow::Pattern;
use samples::{DRAFTS, FOLDS, Family, RuleSamples};
use threshold::Counts;

/// Writes a rule for each family of `corpus`, which has to have been read with its bytes view.
/// Benign samples get no rule; like other families' samples, they rule strings out.
pub fn rules(corpus: &Corpus, seed: u64, progress: &Progress) -> Result<Rules, Error> {
    let input = RuleSamples::new(corpus, seed);
    let candidates = candidates::find(&input, progress)?;

    progress.stage("Growing strings", input.families.len() as u64);
    let draft = |(family, candidates): (&Family, &Candidates)| {
        let chosen = std::array::from_fn(|draft| cover::choose(family, candidates, draft));
        let drafts = grow::strings(&input, family, chosen)?;
        progress.advance(1)?;
        Ok(drafts)
    };
    let drafts = input.families.par_iter().zip(&candidates).map(draft);
    let drafts: Vec<[Vec<Pattern>; DRAFTS]> = drafts.collect::<Result<_, Error>>()?;
    let counts = threshold::count(&input, &drafts, progress)?;

    let names = yara::identifiers(input.families.iter().map(|family| family.name));
    let families = input
        .families
        .iter()
        .zip(names)
        .enumerate()
        .map(|(index, (family, name))| {
            let rule = judge(family, name, &drafts[index][FOLDS], &counts[index]);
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

fn judge(
    family: &Family,
    name: String,
    strings: &[Pattern],
    lengths: &[Counts],
) -> Result<Rule, NoRule> {
    if family.size == 0 {
        return Err(NoRule::NoBytes);
    }
    if family.exemplars.is_empty() {
        return Err(NoRule::TooFewSamples);
    }
    let (counts, threshold) = threshold::best(lengths).ok_or(NoRule::NothingShared)?;
    let set_aside = counts.set_aside.at(threshold);
    threshold::check_soundness(set_aside)?;
    Ok(Rule {
        name,
        strings: strings[..counts.strings]
            .iter()
            .map(|string| yara::literal(&string.bytes))
            .collect(),
        threshold,
        measured: counts.all.at(threshold),
        set_aside,
    })
}
