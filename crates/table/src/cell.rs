//! What the text of one cell means.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use crate::same_name;

const MISSING: [&str; 10] = [
    "", "n/a", "na", "#n/a", "<na>", "nan", "none", "null", "-", "?",
];

/// Whether a cell says that it has no value.
#[inline]
pub fn is_missing(cell: &str) -> bool {
    cell.len() <= 4 && MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Whether a cell heads a row that sums the others.
pub fn is_total(cell: &str) -> bool {
    ["total", "totals", "grand total", "sum"]
        .iter()
        .any(|word| same_name(cell, word))
}

/// Whether a spreadsheet would run the text. Leading apostrophes are passed over, so that text
/// which already has one comes back from guarding and reading unchanged.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@'])
}

/// Puts `'` before text that a spreadsheet would run. [`Reader`](crate::Reader) takes it off.
pub fn guard_formula(text: &str) -> Cow<'_, str> {
    if is_formula(text) {
        Cow::Owned(format!("'{text}"))
    } else {
        Cow::Borrowed(text)
    }
}

/// Whether [`push_clean`] would leave a cell of ASCII as it is, as far as its ends show.
#[inline]
pub(crate) fn has_clean_ends(cell: &str) -> bool {
    let (first, last) = (cell.as_bytes().first(), cell.as_bytes().last());
    first.is_none_or(|byte| *byte > b'\'') && last.is_none_or(|byte| *byte > b' ')
}

/// Appends the cell without its padding and formula guard, and with accents composed.
pub(crate) fn push_clean(text: &mut String, cell: &str) {
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '\0' | '\u{feff}' | '\u{200b}');
    let cell = cell.trim_matches(is_padding);
    let guarded = cell.strip_prefix('\'').filter(|rest| is_formula(rest));
    let cell = guarded.unwrap_or(cell);
    if cell.is_ascii() {
        text.push_str(cell);
    } else {
        text.extend(cell.nfc());
    }
}
