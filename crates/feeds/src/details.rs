//! What a record says besides its subject, date and label.

use std::ops::Range;
use std::sync::Arc;

use crate::Seconds;

/// The most columns that are kept of one table or feed.
pub const MAX_COLUMNS: usize = 256;
/// A longer value, such as a whole raw event, is not kept.
pub const MAX_VALUE_BYTES: usize = 1024;

/// The rest of a sighting's record.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Details {
    /// Whether the time was written without a zone. If the reader does not say, a time at exactly
    /// midnight is taken for a bare date, and any other for UTC.
    pub is_local: Option<bool>,
    /// When the record became known, if that was later than its sighting.
    pub reported: Option<Seconds>,
    pub columns: Option<Columns>,
}

/// A record's other columns.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Columns {
    /// A JSON list of their names.
    pub names: Arc<str>,
    /// Where [`Batch::column_values`](crate::Batch::column_values) has a JSON list of their values.
    pub values: Range<usize>,
}

/// A JSON list of texts, written as its values come.
#[derive(Debug, Clone, Default)]
pub(crate) struct JsonList {
    /// Without the closing bracket.
    text: String,
    pub len: usize,
}

impl JsonList {
    pub fn of<'a>(values: impl IntoIterator<Item = &'a str>) -> String {
        let mut text = String::new();
        Self::append(&mut text, values);
        text
    }

    /// Writes a whole list at the end of a text, and says where.
    pub fn append<'a>(
        text: &mut String,
        values: impl IntoIterator<Item = &'a str>,
    ) -> Range<usize> {
        let start = text.len();
        let mut list = Self {
            text: std::mem::take(text),
            len: 0,
        };
        values.into_iter().for_each(|value| list.push(value));
        *text = list.finish();
        start..text.len()
    }

    /// A value over [`MAX_VALUE_BYTES`] is left empty.
    #[inline]
    pub fn push(&mut self, value: &str) {
        let value = if value.len() > MAX_VALUE_BYTES {
            ""
        } else {
            value
        };
        self.text
            .push_str(if self.len == 0 { "[\"" } else { ",\"" });
        self.len += 1;
        let mut rest = value;
        while let Some(at) = first_to_escape(rest.as_bytes()) {
            self.text.push_str(&rest[..at]);
            match rest.as_bytes()[at] {
                b'"' => self.text.push_str("\\\""),
                b'\\' => self.text.push_str("\\\\"),
                control => self.text.push_str(&format!("\\u{control:04x}")),
            }
            rest = &rest[at + 1..];
        }
        self.text.push_str(rest);
        self.text.push('"');
    }

    /// Adds empty values until it has so many.
    #[inline]
    pub fn pad_to(&mut self, len: usize) {
        while self.len < len {
            self.push("");
        }
    }

    /// The list so far. An empty one takes its place, with room for as much.
    pub fn take(&mut self) -> String {
        let text = String::with_capacity(self.text.len() * 9 / 8);
        std::mem::replace(self, Self { text, len: 0 }).finish()
    }

    fn finish(mut self) -> String {
        let end = if self.len == 0 { "[]" } else { "]" };
        self.text.push_str(end);
        self.text
    }
}

#[inline]
fn first_to_escape(bytes: &[u8]) -> Option<usize> {
    let is_special = |byte: &u8| (*byte < b' ') | (*byte == b'"') | (*byte == b'\\');
    // Without a short cut within a chunk, the compiler tests its bytes at once.
    let is_plain = |chunk: &&[u8; 16]| {
        !chunk
            .iter()
            .fold(false, |found, byte| found | is_special(byte))
    };
    let plain = 16 * bytes.as_chunks().0.iter().take_while(is_plain).count();
    Some(plain + bytes[plain..].iter().position(is_special)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_comes_back_from_its_list() {
        let specials = ["", "\"", "\\\\", "\n", "\0", "\u{1f}", "é\u{7f}"];
        let texts =
            (0..40).flat_map(|at| specials.map(|text| ["a".repeat(at), "ü".repeat(9)].join(text)));
        let texts: Vec<String> = texts.chain([String::new()]).collect();
        let list = JsonList::of(texts.iter().map(String::as_str));
        assert_eq!(serde_json::from_str::<Vec<String>>(&list).unwrap(), texts);
    }
}
