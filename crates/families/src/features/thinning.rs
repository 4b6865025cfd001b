//! Dropping n-grams that overlap a better one.

use foldhash::HashMap;
use malcast_grams::Ranked;

use crate::sets::DisjointSets;

/// The grams of a family's list, best first, that are not just another piece of a better one's
/// string: one that overlaps it in all but one item, and that about as many samples hold.
pub(crate) fn without_overlaps<T: std::hash::Hash + Eq>(
    list: &[Ranked<Vec<T>>],
) -> impl Iterator<Item = &Ranked<Vec<T>>> {
    let mut by_head = HashMap::<&[T], Vec<usize>>::default();
    for (index, entry) in list
        .iter()
        .enumerate()
        .filter(|(_, entry)| entry.gram.len() > 2)
    {
        by_head
            .entry(&entry.gram[..entry.gram.len() - 1])
            .or_default()
            .push(index);
    }
    // Pieces of one string form a chain, and each chain ends up led by its best piece.
    let mut chains = DisjointSets::new(list.len());
    for (index, entry) in list.iter().enumerate() {
        let followers = by_head.get(&entry.gram[1..]).into_iter().flatten();
        for &follower in followers.filter(|&&follower| are_held_alike(entry, &list[follower])) {
            chains.join(index, follower);
        }
    }
    list.iter()
        .enumerate()
        .filter(move |&(index, _)| chains.find(index) == index)
        .map(|(_, entry)| entry)
}

fn are_held_alike<G>(one: &Ranked<G>, other: &Ranked<G>) -> bool {
    let outside = |entry: &Ranked<G>| entry.samples - entry.in_family;
    let difference =
        one.in_family.abs_diff(other.in_family) + outside(one).abs_diff(outside(other));
    difference <= one.samples / 200
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_piece_stands_for_a_string_unless_other_samples_hold_the_next() {
        let list = [
            ("lwar", 9),
            ("malw", 9),
            ("host", 9),
            ("alwa", 9),
            ("ware", 6),
        ]
        .map(|(gram, samples)| Ranked {
            gram: gram.as_bytes().to_vec(),
            family: Some(0),
            samples,
            in_family: samples,
            gain: 0.0,
        });
        let kept: Vec<&[u8]> = without_overlaps(&list)
            .map(|entry| &entry.gram[..])
            .collect();
        assert_eq!(kept, [b"lwar", b"host", b"ware"]);
    }
}
