//! Users' names inside sentences.

use crate::text::printable;

/// A name that cannot reorder the sentence around it: its control characters are spelled out, and
/// it is isolated (Unicode's FSI and PDI) if it may hold right-to-left letters.
pub(crate) fn isolated(name: &str) -> String {
    /// Hebrew is the first right-to-left script.
    const FIRST_RIGHT_TO_LEFT: char = '\u{590}';
    let name = printable(name);
    match name.contains(|letter| letter >= FIRST_RIGHT_TO_LEFT) {
        true => format!("\u{2068}{name}\u{2069}"),
        false => name.into_owned(),
    }
}

/// "a, b and c", or beyond `most` items "a, b and 3 more".
pub(crate) fn listed(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items = Vec::from_iter(items);
    if items.len() > most {
        let more = items.split_off(most).len();
        items.push(format!("{more} more"));
    }
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} and {last}", items.join(", ")),
        only => only.unwrap_or_default(),
    }
}
