//! A string of a rule.

use std::ops::Range;

use crate::content::GRAM;

/// In bytes.
pub(super) const LONGEST: usize = 64;
/// Bytes other than text are grown to this length at most, which one line can show.
pub(super) const LONGEST_HEX: usize = 28;
/// In characters.
pub(super) const SHORTEST_TEXT: usize = 12;
/// Other strings have at least so many bytes that are no wildcards.
const FEWEST_BYTES: usize = GRAM;
/// A scanner is slow on a string unless so many different bytes stand together in it.
const ATOM: usize = 3;

/// A byte, or a wildcard.
pub(super) type Cell = Option<u8>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Pattern(pub(super) Vec<Cell>);

impl Pattern {
    /// Without the wildcards at its ends. `None` if it would match by chance or scan slowly.
    pub(super) fn of_code(cells: &[Cell]) -> Option<Self> {
        let start = cells.iter().position(Option::is_some)?;
        let cells = &cells[start..=cells.iter().rposition(Option::is_some)?];
        let is_atom = |cells: &[Cell]| {
            let is_new = |at: usize| {
                cells[at].is_some_and(|it| !is_filling(it)) && !cells[..at].contains(&cells[at])
            };
            (0..ATOM).all(is_new)
        };
        (cells.iter().flatten().count() >= FEWEST_BYTES && cells.windows(ATOM).any(is_atom))
            .then(|| Self(cells.to_vec()))
    }

    /// Its bytes, if it has no wildcard.
    pub(super) fn bytes(&self) -> Option<Vec<u8>> {
        self.0.iter().copied().collect()
    }

    /// Where its longest stretch without a wildcard lies.
    pub(super) fn anchor(&self) -> Range<usize> {
        let stretches = self.0.split(Option::is_none).scan(0, |start, cells| {
            *start += cells.len() + 1;
            Some(*start - cells.len() - 1..*start - 1)
        });
        stretches.max_by_key(Range::len).unwrap_or_default()
    }

    pub(super) fn starts(&self, bytes: &[u8]) -> bool {
        let fits = |(cell, byte): (&Cell, &u8)| cell.is_none_or(|it| it == *byte);
        bytes.len() >= self.0.len() && self.0.iter().zip(bytes).all(fits)
    }
}

pub(super) fn is_printable(byte: u8) -> bool {
    (b' '..=b'~').contains(&byte)
}

/// Whether compilers fill gaps with it.
pub(super) fn is_filling(byte: u8) -> bool {
    matches!(byte, 0 | 0x20 | 0x90 | 0xcc | 0xff)
}

/// The length in bytes of the text with which some cells start. A letter has `width` bytes: 1, or 2
/// for UTF-16, where the zero comes first if the cells are reversed.
pub(super) fn text_length(
    cells: impl Iterator<Item = Cell>,
    width: usize,
    is_reversed: bool,
) -> usize {
    let letter = if is_reversed { width - 1 } else { 0 };
    let fits = |&(at, cell): &(usize, Cell)| match at % width == letter {
        true => cell.is_some_and(is_printable),
        false => cell == Some(0),
    };
    cells.enumerate().take_while(fits).count() / width * width
}
