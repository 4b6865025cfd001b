//! What a record says besides its subject, date and label.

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
    /// A JSON list of their values, in the same order.
    pub values: String,
}

impl Details {
    /// These columns, each a name with its value.
    pub fn of<'a>(columns: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let (names, values): (Vec<_>, Vec<_>) = columns.into_iter().take(MAX_COLUMNS).unzip();
        let columns = Columns {
            names: JsonList::of(names).into(),
            values: JsonList::of(values),
        };
        Self {
            columns: Some(columns),
            ..Self::default()
        }
    }
}

/// A JSON list of texts, written as its values come.
#[derive(Debug, Clone, Default)]
pub(crate) struct JsonList {
    /// Without the closing bracket.
    text: Vec<u8>,
    pub len: usize,
}

impl JsonList {
    pub fn of<'a>(values: impl IntoIterator<Item = &'a str>) -> String {
        let mut list = Self::default();
        list.text.reserve(256);
        values.into_iter().for_each(|value| list.push(value));
        list.finish()
    }

    /// A value over [`MAX_VALUE_BYTES`] is left empty.
    #[inline]
    pub fn push(&mut self, value: &str) {
        let value = if value.len() > MAX_VALUE_BYTES {
            ""
        } else {
            value
        };
        self.text.push(if self.len == 0 { b'[' } else { b',' });
        self.len += 1;
        // Without a short cut at the first find, the compiler tests many bytes at once.
        let needs_escapes = value.bytes().fold(false, |found, byte| {
            found | (byte < b' ') | (byte == b'"') | (byte == b'\\')
        });
        if needs_escapes {
            serde_json::to_writer(&mut self.text, value).expect("any text can be JSON");
        } else {
            self.text.push(b'"');
            self.text.extend_from_slice(value.as_bytes());
            self.text.push(b'"');
        }
    }

    /// Adds empty values until it has so many.
    #[inline]
    pub fn pad_to(&mut self, len: usize) {
        while self.len < len {
            self.push("");
        }
    }

    pub fn finish(mut self) -> String {
        let end = if self.len == 0 { "[]" } else { "]" };
        self.text.extend_from_slice(end.as_bytes());
        String::from_utf8(self.text).expect("JSON is UTF-8")
    }
}
