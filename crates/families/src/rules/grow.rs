//! Growing each chosen window into the longest string that all its holders have around it.

use foldhash::HashSet;

use super::cover::Chosen;
use super::samples::{DRAFTS, Family, RuleSamples};
use super::windows::{Finder, LONGEST, Occurrence, WIDTH, Window, is_printable};
use crate::Error;

/// Bytes other than text are grown to this length at most, which one line can show.
const LONGEST_HEX: usize = 28;
/// In characters.
const SHORTEST_TEXT: usize = 12;

/// A string of a rule.
pub(super) struct Pattern {
    pub(super) bytes: Vec<u8>,
    /// The window that it grew from, and where in it that starts.
    pub(super) window: Window,
    start: usize,
}

impl Pattern {
    /// A short word is in many files, although in none at hand.
    fn is_telling(&self) -> bool {
        let width = if self.window.wide_text_start().is_some() {
            2
        } else {
            1
        };
        !self.window.is_readable() || self.bytes.len() >= width * SHORTEST_TEXT
    }

    /// Whether the whole string lies around an occurrence of its window.
    pub(super) fn is_at(&self, occurrence: &Occurrence<'_>) -> bool {
        let (before, after) = occurrence.context();
        before.ends_with(&self.bytes[..self.start])
            && after.starts_with(&self.bytes[self.start + WIDTH..])
    }
}

/// What the holders seen so far agree on, each side running away from the window.
#[derive(Clone)]
struct Surroundings {
    before: Vec<u8>,
    after: Vec<u8>,
}

impl Surroundings {
    fn of(occurrence: &Occurrence<'_>) -> Self {
        let (before, after) = occurrence.context();
        Self {
            before: before.iter().rev().copied().collect(),
            after: after.to_vec(),
        }
    }

    fn narrow(&mut self, other: &Self) {
        for (own, other) in [
            (&mut self.before, &other.before),
            (&mut self.after, &other.after),
        ] {
            own.truncate(
                own.iter()
                    .zip(other)
                    .take_while(|(one, other)| one == other)
                    .count(),
            );
        }
    }

    /// Text grows to the ends of its string, and other bytes up to any padding.
    fn pattern(&self, window: Window) -> Pattern {
        let (before, after, longest) = if window.is_text() {
            let text = |side: &[u8]| side.iter().take_while(|&&byte| is_printable(byte)).count();
            (text(&self.before), text(&self.after), LONGEST)
        } else if let Some(odd) = window.wide_text_start() {
            // Read outwards, the bytes before a character come as a zero and then a letter.
            let before = wide_text(&self.before, odd, 1);
            (before, wide_text(&self.after, odd, 0), LONGEST)
        } else {
            (unpadded(&self.before), unpadded(&self.after), LONGEST_HEX)
        };
        let room = longest - WIDTH;
        let mut start = before.min(room - after.min(room / 2));
        if let Some(odd) = window.wide_text_start() {
            start -= usize::from(start % 2 != odd && start > 0);
        }
        let before = self.before[..start].iter().rev();
        let after = &self.after[..after.min(room - start)];
        let bytes = before.chain(&window.0).chain(after).copied().collect();
        Pattern {
            bytes,
            window,
            start,
        }
    }
}

/// The length of the UTF-16 text with which `side` starts, after `odd` bytes that complete the
/// window's own character. `letter` is the position of the letter in each pair.
fn wide_text(side: &[u8], odd: usize, letter: usize) -> usize {
    let completes = |&byte: &u8| {
        if letter == 1 {
            is_printable(byte)
        } else {
            byte == 0
        }
    };
    if odd == 1 && !side.first().is_some_and(completes) {
        return 0;
    }
    let pairs = side[odd..].as_chunks::<2>().0.iter();
    odd + 2 * pairs
        .take_while(|pair| is_printable(pair[letter]) && pair[1 - letter] == 0)
        .count()
}

/// How far `side` goes before one byte comes four times in a row.
fn unpadded(side: &[u8]) -> usize {
    let is_run = |four: &[u8]| four.iter().all(|&byte| byte == four[0]);
    side.windows(4).position(is_run).unwrap_or(side.len())
}

/// The strings of each of a family's drafts, from one more reading of its exemplars.
pub(super) fn strings(
    input: &RuleSamples,
    family: &Family,
    drafts: [Vec<Chosen>; DRAFTS],
) -> Result<[Vec<Pattern>; DRAFTS], Error> {
    let chosen = drafts.concat();
    let finder = Finder::new(
        chosen
            .iter()
            .enumerate()
            .map(|(index, &(window, _))| (window, index)),
    );
    let mut agreed: Vec<Option<Surroundings>> = vec![None; chosen.len()];
    for (position, &sample) in family.exemplars.iter().enumerate() {
        let mut seen = HashSet::default();
        finder.scan(input.samples[sample].handle, |occurrence, indices| {
            if seen.insert(occurrence.window) {
                let here = Surroundings::of(occurrence);
                for &index in indices
                    .iter()
                    .filter(|&&index| chosen[index].1 >> position & 1 == 1)
                {
                    agreed[index]
                        .get_or_insert_with(|| here.clone())
                        .narrow(&here);
                }
            }
        })?;
    }
    let mut agreed = agreed.into_iter();
    Ok(drafts.map(|draft| {
        let grown = draft.iter().zip(agreed.by_ref());
        sifted(grown.filter_map(|(&(window, _), agreed)| Some(agreed?.pattern(window))))
    }))
}

/// The telling patterns, but only one from each passage, which would else count twice.
fn sifted(patterns: impl Iterator<Item = Pattern>) -> Vec<Pattern> {
    let holds = |one: &Pattern, other: &Pattern| {
        one.bytes.windows(WIDTH).any(|gram| gram == other.window.0)
    };
    let mut kept: Vec<Pattern> = Vec::new();
    for pattern in patterns.filter(Pattern::is_telling) {
        if !kept
            .iter()
            .any(|other| holds(other, &pattern) || holds(&pattern, other))
        {
            kept.push(pattern);
        }
    }
    kept
}
