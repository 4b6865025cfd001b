//! The samples that bring a new variant to their family.

use foldhash::HashSet;
use malcast_progress::{Cancelled, Progress};
use rayon::prelude::*;
use tlsh::FuzzyHashType;

use super::items::Item;

/// Files within this TLSH distance are taken to be one variant.
const NEAR: u32 = 100;
/// A sample is compared with so many of its family's latest, which keeps the work linear.
const COMPARED_SAMPLES: usize = 5000;

/// Keeps the first sample of each named variant, and each unnamed one whose TLSH is far from
/// those before it. Every item has a family and a date.
pub(super) fn first_of_each<'a>(
    mut items: Vec<Item<'a>>,
    progress: &Progress,
) -> Result<Vec<Item<'a>>, Cancelled> {
    items.par_sort_unstable_by_key(|item| {
        (
            item.family,
            item.kind,
            item.seen,
            item.variant,
            item.tlsh,
            item.source,
        )
    });
    progress.stage("comparing samples", items.len() as u64);
    let mut firsts = Vec::new();
    for family in items.chunk_by(|one, other| (one.family, one.kind) == (other.family, other.kind))
    {
        let mut named = HashSet::default();
        firsts.extend(
            family
                .iter()
                .filter(|item| item.variant.is_some_and(|variant| named.insert(variant))),
        );
        let (holders, digests): (Vec<&Item>, Vec<_>) = family
            .iter()
            .filter_map(|item| Some((item, digest(item)?)))
            .unzip();
        let is_new = |at: &usize| {
            let mut earlier = digests[at.saturating_sub(COMPARED_SAMPLES)..*at]
                .iter()
                .rev();
            holders[*at].variant.is_none()
                && progress.check().is_ok()
                && earlier.all(|other| other.compare(&digests[*at]) > NEAR)
        };
        firsts.par_extend(
            (0..digests.len())
                .into_par_iter()
                .filter(is_new)
                .map(|at| *holders[at]),
        );
        progress.advance(family.len() as u64)?;
    }
    Ok(firsts)
}

/// The hex form swaps the halves of its first three bytes.
fn digest(item: &Item<'_>) -> Option<tlsh::Tlsh> {
    let mut bytes = item.tlsh?.0;
    bytes[..3]
        .iter_mut()
        .for_each(|byte| *byte = byte.rotate_left(4));
    tlsh::Tlsh::try_from(&bytes).ok()
}

#[cfg(test)]
mod tests {
    use malcast_feeds::{Kind, Meaning, Tlsh};

    use super::*;

    #[test]
    fn a_stored_digest_is_the_one_that_its_text_spells() {
        let text = format!("T1{}", "1A2B3C4D5E6F70".repeat(5));
        let meaning = Meaning::default();
        let mut item = Item::new(Kind::Sample, None, 0, &meaning);
        item.tlsh = Tlsh::parse(&text);
        assert_eq!(digest(&item), Some(text.parse().unwrap()));
    }
}
