//! One verdict on a file from those on its parts.
//!
//! A family in any part names the file, and two families are a conflict. A file is benign only if
//! its content is, as a whole and in every part.

use malcast_samples::Role;

use crate::{BENIGN, Measured, PartVerdict, Reason, UNKNOWN, Verdict};

/// `whole` is the verdict on all the sample's content together. `of_parts` gives one for each
/// part that was measured.
pub(super) fn combine(
    sample: &Measured,
    mut whole: Verdict,
    of_parts: &mut impl Iterator<Item = Verdict>,
) -> Verdict {
    let parts = &sample.parts.all;
    for evidence in whole.evidence.iter_mut().filter(|it| it.is_among_bytes()) {
        if let Some((part, offset)) = evidence.offset.and_then(|it| sample.parts.locate(it)) {
            evidence.place_in(&part.name, Some(offset));
        }
    }
    let mut part_verdicts = Vec::new();
    for (&(index, _), mut verdict) in sample.of_parts.iter().zip(of_parts) {
        for evidence in &mut verdict.evidence {
            evidence.place_in(&parts[index].name, evidence.offset);
        }
        part_verdicts.push((index, verdict));
    }
    let described = parts.iter().enumerate().map(|(index, part)| {
        let own = part_verdicts.binary_search_by_key(&index, |it| it.0).ok();
        PartVerdict {
            part: part.clone(),
            family: own.map(|own| part_verdicts[own].1.family.clone()),
        }
    });
    let described = Vec::from_iter(described.filter(|_| !sample.parts.are_plain()));

    let is_content_benign = |(index, verdict): &(usize, Verdict)| {
        parts[*index].role != Role::Content || verdict.family == BENIGN
    };
    let all = || part_verdicts.iter().map(|it| &it.1).chain([&whole]);
    let named = || all().filter(|it| it.reason.is_none() && it.family != BENIGN);
    let margin = |verdict: &&Verdict| verdict.margin.unwrap_or_default();
    // A part's own verdict says best where the family lies.
    let best = named().filter(|&it| !std::ptr::eq(it, &whole));
    let best = best
        .max_by(|a, b| margin(a).total_cmp(&margin(b)))
        .or(named().next());
    let (chosen, objection) = match best {
        Some(best) if named().any(|it| it.family != best.family) => (best, Some(Reason::Conflict)),
        Some(best) => (best, None),
        None if whole.family == BENIGN && !part_verdicts.iter().all(is_content_benign) => {
            (&whole, Some(Reason::Unsure))
        }
        None => (&whole, None),
    };
    Verdict {
        sample: whole.sample.clone(),
        sha256: whole.sha256.clone(),
        md5: whole.md5.clone(),
        sha1: whole.sha1.clone(),
        kind: whole.kind,
        packed: whole.packed,
        family: objection.map_or(&*chosen.family, |_| UNKNOWN).to_owned(),
        reason: objection.or(chosen.reason),
        layers: sample
            .parts
            .layers
            .iter()
            .map(|&it| it.to_owned())
            .collect(),
        parts: described,
        ..chosen.clone()
    }
}
