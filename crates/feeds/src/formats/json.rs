//! JSON and JSON lines, streamed a record at a time however the records are wrapped.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::collector::Collector;
use super::records::Records;
use super::replies;
use super::tree::{MAX_VALUES, Tree, visit_scalars};
use crate::Error;

const MAX_RECORD_BYTES: u64 = 256 << 20;
/// A longer first line is a whole document, to be streamed.
const MAX_FIRST_LINE: u64 = 16 << 20;

/// Whether a file starts as JSON records do, in UTF-8 or UTF-16.
pub(super) fn starts(head: &[u8]) -> bool {
    let mut marks = head.iter().filter(|byte| byte.is_ascii_graphic());
    matches!(
        (marks.next(), marks.next()),
        (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b']'))
    )
}

pub(super) fn read(
    input: Box<dyn Read + Send>,
    collector: &mut Collector<'_>,
) -> Result<(), Error> {
    let (name, mut text, mut head) = (
        collector.name,
        malcast_table::decode_unicode(input),
        Vec::new(),
    );
    for _ in 0..2 {
        text.by_ref()
            .take(MAX_FIRST_LINE)
            .read_until(b'\n', &mut head)
            .map_err(|cause| Error::io(name, cause))?;
    }
    // The second line tells too, for a file whose first is damaged.
    let is_record =
        |line: &[u8]| line.starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(line).is_ok();
    let is_lines = head.starts_with(b"{")
        && head.trim_ascii_end().contains(&b'\n')
        && head.split(|byte| *byte == b'\n').any(is_record);
    let place = Place::default();
    let mut walk = Walk {
        records: Records::new(collector),
        place: &place,
        failure: None,
    };
    let text = Cursor::new(head).chain(text);
    if is_lines {
        walk.lines(name, text)?;
    } else {
        walk.documents(name, text)?;
    }
    walk.records.finish()
}

/// Where in the text the parser is.
#[derive(Default)]
struct Place {
    line_ends: Cell<u64>,
    /// The line of the record's opening brace, once it is read.
    record_line: Cell<Option<u64>>,
    record_bytes: Cell<u64>,
    record_values: Cell<u64>,
}

impl Place {
    fn end_record(&self) -> u64 {
        self.record_bytes.set(0);
        self.record_line.take().unwrap_or(self.line_ends.get() + 1)
    }
}

/// Keeps a [`Place`] up to date. serde_json reads a byte at a time, so the buffer comes last.
struct Tracked<'a, R>(BufReader<R>, &'a Place);

impl<R: Read> Read for Tracked<'_, R> {
    #[inline]
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let (Some(&byte), Some(slot)) = (self.0.fill_buf()?.first(), out.first_mut()) else {
            return Ok(0);
        };
        let place = self.1;
        *slot = byte;
        self.0.consume(1);
        match byte {
            b'\n' => place.line_ends.set(place.line_ends.get() + 1),
            b'{' if place.record_line.get().is_none() => {
                place.record_line.set(Some(place.line_ends.get() + 1))
            }
            _ => {}
        }
        if place.record_bytes.replace(place.record_bytes.get() + 1) > MAX_RECORD_BYTES {
            return Err(too_long());
        }
        Ok(1)
    }
}

fn too_long() -> io::Error {
    io::Error::other(format!(
        "a record is over the limit of {} MiB",
        MAX_RECORD_BYTES >> 20
    ))
}

struct Walk<'a, 'c> {
    records: Records<'a, 'c>,
    place: &'a Place,
    /// An error of ours, which serde can carry only as text.
    failure: Option<Error>,
}

impl Walk<'_, '_> {
    /// A damaged line costs only its own record.
    fn lines(&mut self, name: &str, mut text: impl BufRead) -> Result<(), Error> {
        let mut bytes = Vec::new();
        for line in 1.. {
            bytes.clear();
            match text
                .by_ref()
                .take(MAX_RECORD_BYTES)
                .read_until(b'\n', &mut bytes)
                .map_err(|cause| Error::io(name, cause))? as u64
            {
                0 => break,
                MAX_RECORD_BYTES => return Err(Error::at(name, line, too_long().to_string())),
                _ if bytes.trim_ascii().is_empty() => continue,
                _ => self.place.line_ends.set(line - 1),
            }
            let mut parser = serde_json::Deserializer::from_slice(bytes.trim_ascii_end());
            if let Err(cause) = Root(self)
                .deserialize(&mut parser)
                .and_then(|_| parser.end())
            {
                self.take_failure(name).map_or(Ok(()), Err)?;
                let fault = match std::str::from_utf8(&bytes) {
                    Ok(_) => format!("the JSON is damaged at column {}", cause.column()),
                    Err(_) => "the line is not Unicode, as JSON has to be; save the file as UTF-8"
                        .to_owned(),
                };
                self.records.collector.refuse(line, fault);
            }
        }
        Ok(())
    }

    /// One document, or several one after another.
    fn documents(&mut self, name: &str, text: impl BufRead) -> Result<(), Error> {
        let text = BufReader::new(text);
        let mut parser = serde_json::Deserializer::from_reader(Tracked(text, self.place));
        loop {
            if let Err(cause) = Root(self).deserialize(&mut parser) {
                let damaged = || {
                    Error::of(
                        name,
                        match cause.is_eof() {
                            true => format!("the JSON is cut short: {cause}; get the file again"),
                            false => format!("the JSON cannot be read: {cause}"),
                        },
                    )
                };
                return Err(self.take_failure(name).unwrap_or_else(damaged));
            }
            match parser.end() {
                Err(cause) if cause.is_io() => return Err(Error::io(name, cause.into())),
                Err(_) => {}
                Ok(()) => return Ok(()),
            }
        }
    }

    /// Why the parser stopped, if the text is not damaged.
    fn take_failure(&mut self, name: &str) -> Option<Error> {
        let overfull = || {
            let cause = format!("a record is over the limit of {MAX_VALUES} values; split it");
            Error::at(name, self.place.end_record(), cause)
        };
        let is_overfull = self.place.record_values.get() > MAX_VALUES;
        self.failure.take().or(is_overfull.then(overfull))
    }

    fn attempt<E: de::Error>(&mut self, result: Result<(), Error>) -> Result<(), E> {
        result.map_err(|failure| {
            self.failure = Some(failure);
            E::custom("stopped")
        })
    }

    /// Takes the records of the list under `key`, and says whether it had any.
    fn list<'de, A: SeqAccess<'de>>(&mut self, key: &str, mut items: A) -> Result<bool, A::Error> {
        let mut has_records = false;
        self.place.end_record();
        let values = &self.place.record_values;
        let of_wrapper = values.take();
        while let Some(mut item) = items.next_element_seed(Tree::new(values))? {
            if let Some(fields) = item.as_object_mut() {
                replies::complete(key, fields);
                has_records = true;
                let added = self.records.add(self.place.end_record(), &item);
                self.attempt(added)?;
            }
            values.set(0);
        }
        values.set(of_wrapper);
        Ok(has_records)
    }
}

/// A list of records, an object that holds such lists, or one record.
struct Root<'w, 'a, 'c>(&'w mut Walk<'a, 'c>);

impl<'de> DeserializeSeed<'de> for Root<'_, '_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Root<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object or a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<(), A::Error> {
        self.0.list("", items).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let (line, mut rest, mut is_wrapper) = (self.0.place.end_record(), Map::new(), false);
        self.0.place.record_values.set(0);
        let tree = Tree::new(&self.0.place.record_values);
        while let Some(key) = entries.next_key::<String>()? {
            match if replies::may_list(&key) {
                entries.next_value_seed(Member(self.0, &key))?
            } else {
                Some(entries.next_value_seed(tree.under(&key))?)
            } {
                Some(value) => {
                    tree.keep()?;
                    rest.insert(key, value);
                }
                None => is_wrapper = true,
            }
        }
        self.0.place.end_record();
        let rest = Value::Object(rest);
        if is_wrapper && !replies::is_own_record(&rest, self.0.records.collector) {
            return Ok(());
        }
        let added = self.0.records.add(line, &rest);
        self.0.attempt(added)
    }
}

/// A value of the root object, with its key: `None` if it was a list of records, which are then taken.
struct Member<'w, 'a, 'c>(&'w mut Walk<'a, 'c>, &'w str);

impl<'de> DeserializeSeed<'de> for Member<'_, '_, '_> {
    type Value = Option<Value>;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Self::Value, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Member<'_, '_, '_> {
    type Value = Option<Value>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any value")
    }

    visit_scalars!();

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        Ok((!self.0.list(self.1, items)?).then(|| Value::Array(Vec::new())))
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
        let tree = Tree::new(&self.0.place.record_values);
        tree.visit_map(entries).map(Some)
    }
}
