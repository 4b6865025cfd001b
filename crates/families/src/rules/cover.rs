//! Choosing a few windows so that each exemplar holds several.

use std::collections::BTreeMap;

use super::candidates::{Candidate, Candidates};
use super::pattern::LONGEST;
use super::samples::{ExemplarSet, Family, positions};
use super::windows::Window;

/// A rule has at most so many strings.
pub(super) const MOST_STRINGS: usize = 40;
/// An exemplar that holds so many chosen windows needs no more.
const ENOUGH: i32 = 20;
/// An exemplar's say shrinks by this factor with each chosen window that it holds.
const DECAY: f64 = 0.8;
/// Text can be read and outlasts a new build, and code outlasts new names, so a rule mixes them:
/// the kind that falls short of this ratio counts for more.
pub(super) const TEXTS_PER_OTHER: usize = 2;
const PREFERENCE: f64 = 1.25;
/// Chosen windows lie at least so far apart, so that one change to a file spoils only one.
const APART: u64 = 2 * LONGEST as u64;

/// A chosen window, and the draft's sources that hold it.
pub(super) type Chosen = (Window, ExemplarSet);

/// Greedily takes the window whose holders have the most say.
pub(super) fn choose(family: &Family, candidates: &Candidates, draft: usize) -> Vec<Chosen> {
    // Windows with the same holders differ only in rank; the best of each queue is its last.
    let mut queues = BTreeMap::<(ExemplarSet, bool), Vec<&Candidate>>::new();
    for candidate in candidates
        .0
        .iter()
        .rev()
        .filter(|candidate| candidate.suits(draft))
    {
        queues
            .entry((
                candidate.holders() & family.sources[draft],
                candidate.window.is_readable(),
            ))
            .or_default()
            .push(candidate);
    }
    let mut held = [0; ExemplarSet::BITS as usize];
    let (mut chosen, mut taken_positions) = (Vec::new(), Vec::<u64>::new());
    while chosen.len() < MOST_STRINGS {
        let say = held.map(|count| {
            if count < ENOUGH {
                DECAY.powi(count)
            } else {
                0.0
            }
        });
        let texts = chosen
            .iter()
            .filter(|(window, _): &&Chosen| window.is_readable())
            .count();
        let wants_text = texts <= TEXTS_PER_OTHER * (chosen.len() - texts);
        let score = |&(holders, is_text): &(ExemplarSet, bool)| {
            let weight = if is_text == wants_text {
                PREFERENCE
            } else {
                1.0
            };
            (
                weight
                    * positions(holders)
                        .map(|position| say[position])
                        .sum::<f64>(),
                (holders, is_text),
            )
        };
        let scored = queues.keys().map(score);
        let best = scored.max_by(|one, other| one.0.total_cmp(&other.0));
        let Some((_, key @ (holders, _))) = best.filter(|&(score, _)| score > 0.0) else {
            break;
        };
        let mut queue = queues.remove(&key).unwrap_or_default();
        let is_apart = |candidate: &&Candidate| {
            taken_positions
                .iter()
                .all(|position| position.abs_diff(candidate.position()) >= APART)
        };
        if let Some(candidate) = std::iter::from_fn(|| queue.pop()).find(is_apart) {
            chosen.push((candidate.window, holders));
            taken_positions.push(candidate.position());
            positions(holders).for_each(|position| held[position] += 1);
            queues.insert(key, queue);
        }
    }
    chosen
}
