//! Growing each chosen window into the longest string that all its holders have around it.

use foldhash::{HashMap, HashSet};

use super::cover::{Chosen, MOST_STRINGS};
use super::own::OwnBytes;
use super::pattern::{Cell, LONGEST, LONGEST_HEX, Pattern, SHORTEST_TEXT, text_length};
use super::samples::{DRAFTS, Family, RuleSamples};
use super::threshold::LOWEST;
use super::windows::{Finder, WIDTH, Window};
use crate::Error;

/// The strings of one draft, by variant. A family that others test has a single variant.
pub(super) type Draft = Vec<Vec<Pattern>>;

/// A window, and what the holders seen so far agree on before and after it, running away from it.
#[derive(Clone)]
struct Surroundings {
    window: [Cell; WIDTH],
    sides: [Vec<Cell>; 2],
}

impl Surroundings {
    fn of(own: &OwnBytes, at: usize) -> Self {
        Self {
            window: std::array::from_fn(|step| own.cell(at + step)),
            sides: own
                .sides(at)
                .map(|side| side.map(|at| own.cell(at)).collect()),
        }
    }

    fn narrow(&mut self, other: &Self) {
        for (own, other) in self.window.iter_mut().zip(other.window) {
            *own = own.and(other);
        }
        for (own, other) in self.sides.iter_mut().zip(&other.sides) {
            own.truncate(own.iter().zip(other).take_while(|it| it.0 == it.1).count());
        }
    }

    /// Text grows to the ends of its string, and other bytes up to any padding.
    fn pattern(&self, window: Window) -> Option<Pattern> {
        let ([before, after], width) = (&self.sides, window.letter_width());
        let reach = |side: &[Cell], is_reversed| match width {
            Some(width) => text_length(side.iter().copied(), width, is_reversed),
            None => unpadded(side),
        };
        let (back, on) = (reach(before, true), reach(after, false));
        let room = if width.is_some() {
            LONGEST
        } else {
            LONGEST_HEX
        } - WIDTH;
        let back = back.min(room - on.min(room / 2));
        let cells = before[..back].iter().rev().chain(&self.window);
        let cells = Vec::from_iter(cells.chain(&after[..on.min(room - back)]).copied());
        match width {
            Some(width) => (cells.len() >= width * SHORTEST_TEXT).then_some(Pattern(cells)),
            None => Pattern::of_code(&cells),
        }
    }
}

/// How far `side` goes before one byte comes four times in a row.
fn unpadded(side: &[Cell]) -> usize {
    let is_run = |four: &[Cell]| four.iter().all(|&cell| cell.is_some() && cell == four[0]);
    side.windows(4).position(is_run).unwrap_or(side.len())
}

/// The strings of each of a family's drafts, from one more reading of its exemplars.
pub(super) fn strings(
    input: &RuleSamples,
    family: &Family,
    drafts: [Vec<Vec<Chosen>>; DRAFTS],
) -> Result<[Draft; DRAFTS], Error> {
    let all = HashSet::from_iter(drafts.iter().flatten().flatten().copied());
    let finder = Finder::new(all.into_iter());
    let mut agreed = HashMap::<Chosen, Surroundings>::default();
    for (exemplar, &sample) in family.exemplars.iter().enumerate() {
        let (own, mut seen) = (
            OwnBytes::read(input.samples[sample].handle)?,
            HashSet::default(),
        );
        finder.scan(&own.bytes, |window, at, holder_sets| {
            if !seen.contains(&window) && own.passage(window, at).is_some() {
                seen.insert(window);
                let here = Surroundings::of(&own, at);
                for &holders in holder_sets.iter().filter(|&it| it >> exemplar & 1 == 1) {
                    let entry = agreed.entry((window, holders));
                    entry.or_insert_with(|| here.clone()).narrow(&here);
                }
            }
        });
    }
    let grown = |chosen: &Chosen| agreed.get(chosen)?.pattern(chosen.0);
    Ok(drafts.map(|variants| {
        let mut draft = Draft::new();
        for chosen in variants {
            // Scanners warn of a string that is twice in a rule.
            let is_new = |new: &Pattern| !draft.iter().flatten().any(|it| it == new);
            let strings = sifted(chosen.iter().filter_map(grown).filter(is_new));
            draft.extend((strings.len() >= LOWEST).then_some(strings));
        }
        draft
    }))
}

/// Of patterns that overlap, only the first, since their passage would count twice.
fn sifted(patterns: impl Iterator<Item = Pattern>) -> Vec<Pattern> {
    let starts_in = |Pattern(one): &Pattern, Pattern(other): &Pattern| {
        (0..=other.len() - WIDTH).any(|at| one.iter().zip(&other[at..]).all(|it| it.0 == it.1))
    };
    let mut kept: Vec<Pattern> = Vec::new();
    for new in patterns {
        if !kept
            .iter()
            .any(|it| starts_in(it, &new) || starts_in(&new, it))
        {
            kept.push(new);
        }
    }
    kept.truncate(MOST_STRINGS);
    kept
}
