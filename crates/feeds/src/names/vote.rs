//! A plurality vote among several engines' detection names.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::detection::{self, Detection};
use super::lexicon::Lexicon;
use super::{Family, Meaning};

/// One engine's word alone is too often a serial number or a guess.
const MIN_VOTES: usize = 2;
/// Variants are each vendor's own, so one vendor must name them: the first of these that can.
const VARIANT_VENDORS: [&str; 4] = ["Microsoft", "ESET-NOD32", "Kaspersky", "Symantec"];

pub(super) fn settle(names: &[(String, String)], lexicon: &Lexicon) -> Meaning {
    // Products that license one engine repeat its name, and count once.
    let mut heard = HashSet::default();
    let distinct = names
        .iter()
        .filter(|(_, name)| heard.insert(detection::stem(name).to_lowercase()));
    let detections: Vec<_> = distinct
        .map(|(_, name)| detection::parse(name, lexicon))
        .collect();
    let family = elect_family(&detections);
    Meaning {
        variant: family
            .as_ref()
            .and_then(|family| variant(names, family, lexicon)),
        malware_type: elect_type(&detections).map(str::to_owned),
        severity: None,
        family,
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Tally<'a> {
    votes: usize,
    is_listed: bool,
    first_choices: usize,
    family: &'a Family,
}

fn elect_family(detections: &[Detection]) -> Option<Family> {
    let mut tallies: BTreeMap<&str, Tally> = BTreeMap::new();
    for Detection { candidates, .. } in detections {
        for (place, candidate) in candidates.iter().enumerate() {
            let family = &candidate.family;
            if candidates[..place]
                .iter()
                .any(|earlier| earlier.family.key == family.key)
            {
                continue;
            }
            let blank = Tally {
                votes: 0,
                is_listed: candidate.is_listed,
                first_choices: 0,
                family,
            };
            let tally = tallies.entry(&family.key).or_insert(blank);
            tally.votes += 1;
            tally.first_choices += usize::from(place == 0);
            tally.family = [tally.family, family]
                .into_iter()
                .min_by_key(|family| family.spelling_order())?;
        }
    }
    tallies
        .into_values()
        .filter(|tally| tally.votes >= MIN_VOTES)
        .max()
        .map(|tally| tally.family.clone())
}

/// `trojan` is many vendors' word for anything, so it wins only where no other type has the votes.
fn elect_type(detections: &[Detection]) -> Option<&'static str> {
    let mut votes = BTreeMap::new();
    for name in detections
        .iter()
        .filter_map(|detection| detection.malware_type)
    {
        *votes.entry(name).or_insert(0) += 1;
    }
    let best = votes
        .into_iter()
        .max_by_key(|&(name, votes)| (name != "trojan" && votes >= MIN_VOTES, votes));
    best.map(|(name, _)| name)
}

fn variant(names: &[(String, String)], family: &Family, lexicon: &Lexicon) -> Option<String> {
    VARIANT_VENDORS.iter().find_map(|vendor| {
        let (_, name) = names.iter().find(|(engine, _)| engine == vendor)?;
        let mut candidates = detection::parse(name, lexicon).candidates.into_iter();
        let variant = candidates
            .find(|candidate| candidate.family.key == family.key)?
            .variant?;
        Some(format!("{}:{variant}", vendor.to_lowercase()))
    })
}
