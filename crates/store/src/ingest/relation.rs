//! What a new file is to a stored table, by its name and its rows.

use super::fingerprints::Fingerprint;
use super::pairing::Comparison;

/// So many equal rows without a time of day show a copy under any name.
const MIN_COPIED_ROWS: usize = 10;

/// What a file's name says of a source.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Names {
    Same,
    Numbered,
    Unrelated,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    /// Its rows repeat or correct the source's.
    Copy,
    /// It is another part of the same table, so only equal rows are one.
    Part,
    /// Its time does not overlap the source's.
    Apart,
    /// It is another table, which may be a copy for all that its rows show.
    Similar,
    Other,
}

/// The less a file's name says, the more its rows have to show.
pub(super) fn relation(names: Names, comparison: &Comparison, rows: &[Fingerprint]) -> Relation {
    let most = |test: fn(&Fingerprint) -> bool| {
        2 * rows.iter().filter(|row| test(row)).count() > rows.len()
    };
    let is_distinctive = most(Fingerprint::is_distinctive);
    let is_nested = comparison.is_nested() || is_distinctive && comparison.is_mostly_nested();
    let is_alike = is_nested && comparison.is_alike();
    let shares_events = is_distinctive && comparison.is_beyond_chance();
    let is_plain = comparison.exact >= MIN_COPIED_ROWS || most(Fingerprint::has_time_of_day);
    match names {
        // One file ends with the rows that the other begins with.
        _ if comparison.is_apart()
            && !comparison.pairs.is_empty()
            && most(Fingerprint::has_time_of_day) =>
        {
            Relation::Part
        }
        _ if comparison.is_apart() => Relation::Apart,
        Names::Same if is_nested && (is_distinctive || comparison.is_mostly_unchanged()) => {
            Relation::Copy
        }
        Names::Same if is_distinctive || comparison.exact == 0 => Relation::Part,
        Names::Same => Relation::Similar,
        Names::Numbered if is_alike || is_nested && shares_events => Relation::Copy,
        Names::Numbered if shares_events => Relation::Part,
        Names::Unrelated
            if is_distinctive && is_plain && (is_alike || is_nested && shares_events) =>
        {
            Relation::Copy
        }
        Names::Unrelated if is_alike && comparison.exact >= MIN_COPIED_ROWS => Relation::Similar,
        _ => Relation::Other,
    }
}
