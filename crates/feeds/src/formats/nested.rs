//! A nested JSON record becomes a row, whose columns are named by dotted paths.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::tree::embedded_object;

/// The keys under which Splunk's export and Elasticsearch's hits hold an event's fields.
const WRAPPERS: [&str; 3] = ["result", "_source", "fields"];
/// A record's fields past so many are not looked at.
const MAX_FIELDS: usize = 4096;

/// A dotted path without the wrapper that it may start at, which the columns' names leave out.
pub fn unwrapped_path(path: &str) -> &str {
    let parts = path.split_once('.');
    let wrapped = parts.filter(|(first, _)| WRAPPERS.contains(first));
    wrapped.map_or(path, |(_, inner)| inner)
}

/// The fields of the event that a record wraps; else the record's own.
pub(super) fn event_fields(record: &Map<String, Value>) -> &Map<String, Value> {
    let is_envelope = |key: &String| {
        key.starts_with('_')
            || WRAPPERS.contains(&key.as_str())
            || ["preview", "offset", "lastrow", "sort", "highlight"].contains(&key.as_str())
    };
    let inner = WRAPPERS
        .iter()
        .find_map(|key| record.get(*key)?.as_object());
    inner
        .filter(|_| record.keys().all(is_envelope))
        .unwrap_or(record)
}

/// Each path with its value as a table would hold it.
#[derive(Default)]
pub(super) struct Flat<'a> {
    /// The paths, each followed by a NUL.
    pub paths: String,
    pub values: Vec<Cow<'a, str>>,
}

impl<'a> Flat<'a> {
    pub fn of(fields: &'a Map<String, Value>) -> Self {
        let mut flat = Self::default();
        flat.add(&mut String::new(), fields);
        flat
    }

    fn add(&mut self, path: &mut String, fields: &'a Map<String, Value>) {
        let parent = path.len();
        for (key, value) in fields {
            if self.values.len() == MAX_FIELDS || parent + key.len() > crate::MAX_VALUE_BYTES {
                continue;
            }
            path.extend(key.split('\0'));
            if let Value::Object(inner) = value {
                path.push('.');
                self.add(path, inner);
            } else if let Some(inner) = value.as_str().and_then(embedded_object) {
                path.push('.');
                let mut flat = Flat::default();
                flat.add(path, &inner);
                let room = MAX_FIELDS - self.values.len();
                self.paths
                    .extend(flat.paths.split_inclusive('\0').take(room));
                let values = flat.values.into_iter().take(room);
                self.values
                    .extend(values.map(|value| value.into_owned().into()));
            } else {
                self.paths.extend([path.as_str(), "\0"]);
                self.values.push(cell(value));
            }
            path.truncate(parent);
        }
    }
}

/// A value as a table would hold it.
pub(super) fn cell(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Number(_) | Value::Bool(_) => value.to_string().into(),
        Value::Array(items) => {
            let scalars = items.iter().filter(|item| !item.is_array()).map(cell);
            let mut texts: Vec<_> = scalars.filter(|text| !text.is_empty()).collect();
            // Splunk lists a field twice if it extracts it twice.
            texts.dedup();
            texts.join(",").into()
        }
        Value::Null | Value::Object(_) => "".into(),
    }
}
