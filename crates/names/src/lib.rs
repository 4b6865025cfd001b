//! What a label means, wherever it is written: in a folder's name, a table, a feed or a flag.
//!
//! Two labels name the same family if they have one [`family_key`]. A label may instead say that
//! its sample [`is_benign`], or that it [`is_unlabelled`].

#![forbid(unsafe_code)]

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// The family of clean files, and the verdict on samples that are similar to them.
pub const BENIGN: &str = "benign";
/// The verdict on a sample that is of no known family.
pub const UNKNOWN: &str = "unknown";

/// The keys of labels that mean "no malware".
const BENIGN_KEYS: [&str; 18] = [
    BENIGN,
    "benignware",
    "benignpositive",
    "clean",
    "cleanware",
    "goodware",
    "knowngood",
    "harmless",
    "legitimate",
    "legit",
    "falsepositive",
    "fp",
    "notmalicious",
    "nonmalicious",
    "notmalware",
    "nonmalware",
    "whitelisted",
    "allowlisted",
];
/// What may follow one of them, as in `clean_files`.
const BENIGN_ENDINGS: [&str; 8] = [
    "", "s", "file", "files", "sample", "samples", "software", "apps",
];
/// The keys of labels that have no value: `-`, `?`, `n/a`, `<NA>` and so on.
const MISSING_KEYS: [&str; 5] = ["", "na", "nan", "none", "null"];
/// The first words of labels that say that the family is not known.
const UNKNOWN_WORDS: [&str; 7] = [
    UNKNOWN,
    "unlabelled",
    "unlabeled",
    "unidentified",
    "unclassified",
    "undetected",
    "singleton",
];

/// The family that a label gives a training sample: [`BENIGN`], none, or its [`clean_name`].
pub fn family_name(label: &str) -> Option<String> {
    if is_benign(label) {
        return Some(BENIGN.to_owned());
    }
    (!is_unlabelled(label)).then(|| clean_name(label).into_owned())
}

/// A label as it is shown: without colour codes, and without quotes, brackets or Markdown round it.
pub fn clean_name(label: &str) -> Cow<'_, str> {
    if label.contains('\x1b') {
        let plain = anstream::adapter::strip_str(label).to_string();
        return unwrapped(&plain).to_owned().into();
    }
    unwrapped(label).into()
}

fn unwrapped(label: &str) -> &str {
    let layers = std::iter::successors(Some(label.trim()), |name| inside(name).map(str::trim));
    let name = layers.last().unwrap_or(label);
    // pandas writes class 3 as `3.0` once any row lacks a class.
    let whole = name.strip_suffix(".0");
    whole
        .filter(|whole| whole.parse::<i64>().is_ok())
        .unwrap_or(name)
}

/// What one pair of marks encloses, or the text of a Markdown link.
fn inside(name: &str) -> Option<&str> {
    const QUOTES: &str = "\"'`*_~‘’“”„«»";
    let mut letters = name.chars();
    let (first, last) = (letters.next()?, letters.next_back()?);
    let inner = letters.as_str();
    match (first, last) {
        ('[', ')') => inner.split_once("](").map(|(text, _)| text),
        ('[', ']') | ('(', ')') => (!inner.contains(last)).then_some(inner),
        _ => (QUOTES.contains(first) && QUOTES.contains(last)).then_some(inner),
    }
}

/// The [`clean_name`] without case, letter widths, spacing or punctuation.
///
/// Marks that change a number or end a name are kept, so that `1` and `-1`, `1.5` and `15`, `<5`
/// and `>5`, and `C` and `C++` are two families each.
pub fn family_key(label: &str) -> String {
    let mut name = clean_name(label);
    if !name.is_ascii() {
        let normal = name.nfkc().flat_map(char::to_lowercase);
        name = normal.collect::<String>().replace('−', "-").into();
    }
    let mut key = String::with_capacity(name.len());
    let mut gap_start = 0;
    for (at, letter) in name.char_indices().filter(|(_, c)| c.is_alphanumeric()) {
        let gap = &name[gap_start..at];
        if letter.is_ascii_digit() && !gap.is_empty() {
            match key.chars().next_back() {
                None => key.extend(gap.matches(['-', '<', '>', '='])),
                Some('0'..='9') => key.push('.'),
                Some(_) => {}
            }
        }
        key.push(letter.to_ascii_lowercase());
        gap_start = at + letter.len_utf8();
    }
    key.extend(name[gap_start..].matches(['+', '#']));
    key
}

/// Whether a label says that its sample is no malware: `clean`, `goodware`, `False Positive`.
pub fn is_benign(label: &str) -> bool {
    let key = family_key(label);
    let mut endings = BENIGN_KEYS.iter().filter_map(|word| key.strip_prefix(word));
    endings.any(|ending| BENIGN_ENDINGS.contains(&ending))
}

/// Whether a label says that the family is not known: `n/a`, `Unknown RAT`, `win.unknown_loader`.
pub fn is_unlabelled(label: &str) -> bool {
    let label = clean_name(label);
    let name = match label.split_once('.') {
        Some((platform, name)) if platform.len() <= 4 => name,
        _ => &label,
    };
    let mut words = name.split(|c: char| !c.is_alphanumeric());
    let first = words.find(|word| !word.is_empty()).unwrap_or_default();
    UNKNOWN_WORDS
        .iter()
        .any(|word| first.eq_ignore_ascii_case(word))
        || MISSING_KEYS.contains(&family_key(&label).as_str())
}

#[cfg(test)]
mod tests;
