//! One JSON record in memory, without what no reader looks at.
//!
//! A value takes many times the memory of its text, so those that are kept are counted.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::misp;

/// The most values that are kept of one record: those of some 400,000 attributes of MISP's.
pub(super) const MAX_VALUES: u64 = 5_000_000;

/// A longer text is not looked into for JSON.
const MAX_EMBEDDED_BYTES: usize = 64 << 10;

/// The object that a text spells in JSON, as Defender's `AdditionalFields` does.
pub(super) fn embedded_object(text: &str) -> Option<Map<String, Value>> {
    let may_be_object = text.starts_with('{') && text.len() <= MAX_EMBEDDED_BYTES;
    may_be_object.then(|| serde_json::from_str(text).ok())?
}

/// Reads a value. It fails once the record has more than [`MAX_VALUES`].
#[derive(Clone, Copy)]
pub(super) struct Tree<'a> {
    /// The record's values so far.
    kept: &'a Cell<u64>,
    /// The keys that are read here and below, if not all are.
    keys: Option<&'static [&'static str]>,
    /// Whether this is within a search's table or fields, where every item of a list is kept.
    is_in_results: bool,
}

impl<'a> Tree<'a> {
    pub fn new(kept: &'a Cell<u64>) -> Self {
        Self {
            kept,
            keys: None,
            is_in_results: false,
        }
    }

    /// For the value of a key.
    pub fn under(self, key: &str) -> Self {
        Self {
            keys: self.keys.or(misp::keys_under(key)),
            is_in_results: self.is_in_results
                || matches!(key, "rows" | "values" | "columns" | "fields"),
            ..self
        }
    }

    /// Counts one more value.
    pub fn keep<E: de::Error>(self) -> Result<(), E> {
        self.kept.set(self.kept.get() + 1);
        match self.kept.get() {
            ..=MAX_VALUES => Ok(()),
            _ => Err(E::custom("too many values")),
        }
    }
}

impl<'de> DeserializeSeed<'de> for Tree<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        parser.deserialize_any(self)
    }
}

/// A visitor's methods for all but lists and objects.
macro_rules! visit_scalars {
    () => {
        visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

        fn visit_unit<E>(self) -> Result<Self::Value, E> {
            Ok(Value::Null.into())
        }
    };
    ($($method:ident: $scalar:ty),+) => {$(
        fn $method<E>(self, scalar: $scalar) -> Result<Self::Value, E> {
            Ok(Value::from(scalar).into())
        }
    )+};
}
pub(super) use visit_scalars;

impl<'de> Visitor<'de> for Tree<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any value")
    }

    visit_scalars!();

    /// Only lists of texts and of objects are read, and a search's results.
    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element_seed(self)? {
            if self.is_in_results
                || item.is_string()
                || item.as_object().is_some_and(|fields| !fields.is_empty())
            {
                self.keep()?;
                list.push(item);
            }
        }
        Ok(Value::Array(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(key) = entries.next_key::<String>()? {
            if self.keys.is_none_or(|keys| keys.contains(&key.as_str())) {
                self.keep()?;
                let value = entries.next_value_seed(self.under(&key))?;
                fields.insert(key, value);
            } else {
                entries.next_value::<IgnoredAny>()?;
            }
        }
        Ok(Value::Object(fields))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(text: &str, kept: &Cell<u64>) -> serde_json::Result<Value> {
        Tree::new(kept).deserialize(&mut serde_json::Deserializer::from_str(text))
    }

    #[test]
    fn what_no_reader_looks_at_is_neither_kept_nor_counted() {
        let text = r#"{"uuid": 1, "Attribute": [0, null, [], {}, {"value": "a", "uuid": "b"}]}"#;
        let kept = Cell::new(0);
        assert_eq!(
            read(text, &kept).unwrap(),
            json!({"uuid": 1, "Attribute": [{"value": "a"}]})
        );
        assert_eq!(kept.get(), 4);
    }

    #[test]
    fn values_are_kept_up_to_the_limit_and_no_further() {
        let nearly_full = || Cell::new(MAX_VALUES - 2);
        assert!(read(r#"{"tags": ["a"]}"#, &nearly_full()).is_ok());
        assert!(read(r#"{"tags": ["a", "b"]}"#, &nearly_full()).is_err());
    }
}
