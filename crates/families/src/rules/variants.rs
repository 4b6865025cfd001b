//! Choosing windows for a family that no other files of its kind test.
//!
//! Its libraries cannot be told from its own content then. So its exemplars are split into variants
//! that each have a core, which all of them hold, and a file needs nearly all of one core's strings.
//! A program that merely shares a library lacks some of them.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::candidates::{Candidate, Candidates};
use super::cover::{Chosen, MOST_STRINGS, TEXTS_PER_OTHER};
use super::samples::{ExemplarSet, Family, positions};
use super::threshold::LOWEST;

/// A rule has at most so many variants.
pub(super) const MOST_VARIANTS: usize = 8;
/// A smaller core, in strings, may well be all library.
const SMALLEST_CORE: usize = 12;
/// A string of code has about so many windows.
const WINDOWS_PER_CODE: usize = 16;
/// More windows are chosen than a variant has strings, since some grow into the same one.
const MOST_CHOSEN: usize = 2 * MOST_STRINGS;

/// The windows of each variant, the commonest variant first.
pub(super) fn choose(family: &Family, candidates: &Candidates, draft: usize) -> Vec<Vec<Chosen>> {
    let suited = candidates
        .0
        .iter()
        .filter(|it| it.suits(draft) && !it.window.is_between_texts());
    let suited = Vec::from_iter(suited);
    let (mut left, mut variants) = (family.sources[draft], Vec::new());
    let is_shared =
        |it: &&&Candidate| (it.holders() & left).count_ones() >= left.count_ones().min(2);
    if suited.iter().filter(is_shared).count() < LOWEST {
        return variants;
    }
    while variants.len() < MOST_VARIANTS
        && let Some((members, core)) = largest_variant(&suited, left)
    {
        variants.push(Vec::from_iter(spread(&core).map(|it| (it.window, members))));
        left &= !members;
    }
    variants
}

/// Starts from the most typical of these exemplars, and adds the one that keeps most of the core
/// while that stays large enough.
fn largest_variant<'a>(
    suited: &[&'a Candidate],
    exemplars: ExemplarSet,
) -> Option<(ExemplarSet, Vec<&'a Candidate>)> {
    let held_by = |core: &[&'a Candidate], exemplar: usize| {
        Vec::from_iter(
            core.iter()
                .copied()
                .filter(|it| it.holders() >> exemplar & 1 == 1),
        )
    };
    let first = most_typical(suited, exemplars)?;
    let (mut members, mut core) = (1 << first, held_by(suited, first));
    while let Some(next) = most_typical(&core, exemplars & !members) {
        let kept = held_by(&core, next);
        if size_of_core(&kept) < SMALLEST_CORE && kept.len() < core.len() {
            break;
        }
        (members, core) = (members | 1 << next, kept);
    }
    Some((members, core))
}

/// The exemplar that holds most of these candidates. Each counts once for each of its holders.
fn most_typical(candidates: &[&Candidate], exemplars: ExemplarSet) -> Option<usize> {
    let mut scores = [0; ExemplarSet::BITS as usize];
    for holders in candidates.iter().map(|it| it.holders() & exemplars) {
        positions(holders).for_each(|it| scores[it] += holders.count_ones());
    }
    positions(exemplars)
        .filter(|&it| scores[it] > 0)
        .min_by_key(|&it| Reverse(scores[it]))
}

/// About how many strings it gives. Code that is shared by chance has a window or two in a passage.
fn size_of_core(core: &[&Candidate]) -> usize {
    let texts = one_of_each_passage(core).filter(|it| it.window.is_readable());
    texts.count() + core.iter().filter(|it| !it.window.is_readable()).count() / WINDOWS_PER_CODE
}

fn one_of_each_passage<'a>(core: &[&'a Candidate]) -> impl Iterator<Item = &'a Candidate> {
    let mut seen = HashSet::default();
    core.iter()
        .copied()
        .filter(move |it| seen.insert(it.position()))
}

/// Windows from all over a core. Every other text is the first that is left, because a linker
/// puts a program's own objects before its libraries.
fn spread<'a>(core: &[&'a Candidate]) -> impl Iterator<Item = &'a Candidate> {
    let (texts, others): (Vec<_>, Vec<_>) =
        one_of_each_passage(core).partition(|it| it.window.is_readable());
    let mut in_order = texts.clone();
    in_order.sort_by_key(|it| it.position());
    let texts = Vec::from_iter(in_order.into_iter().zip(texts).flat_map(<[_; 2]>::from));
    let turns = (0..).zip(one_of_each_passage(&texts));
    let mut turns = Vec::from_iter(turns.chain((0..).step_by(TEXTS_PER_OTHER).zip(others)));
    turns.sort_by_key(|it| it.0);
    turns.into_iter().map(|it| it.1).take(MOST_CHOSEN)
}
