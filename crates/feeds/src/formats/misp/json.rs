//! MISP's JSON: whole events, the attributes or objects that a search finds, and a feed's manifest.

use serde_json::Value;

use super::event::{Attribute, Event, Object, Searched, identify, severity};
use crate::Error;
use crate::formats::collector::Collector;
use crate::formats::nested::cell;
use crate::formats::records::{list, text, time};

/// The keys that are read of attributes, objects and tags, and below them, if `key` lists those.
pub(in crate::formats) fn keys_under(key: &str) -> Option<&'static [&'static str]> {
    const KEYS: &[&str] = &[
        "type",
        "value",
        "category",
        "to_ids",
        "deleted",
        "comment",
        "first_seen",
        "timestamp",
        "name",
        "Attribute",
        "Tag",
        "event_id",
        "object_id",
        "Event",
        "info",
        "date",
        "threat_level_id",
        "Orgc",
    ];
    matches!(key, "Attribute" | "Object" | "Tag").then_some(KEYS)
}

pub(in crate::formats) fn is_misp(record: &Value) -> bool {
    let holds = |key| record[key].is_array() || record[key].get("event_id").is_some();
    holds("Attribute")
        || holds("Object")
        || record.get("threat_level_id").is_some()
        || is_attribute(record)
        || is_manifest(record)
}

fn is_attribute(record: &Value) -> bool {
    ["event_id", "to_ids", "type", "value"]
        .iter()
        .all(|key| record.get(key).is_some())
}

/// A feed's `manifest.json` describes each event under its UUID, without the attributes.
fn is_manifest(record: &Value) -> bool {
    let first = record.as_object().and_then(|events| events.iter().next());
    first.is_some_and(|(key, event)| is_uuid(key) && event.get("info").is_some())
}

pub(super) fn is_uuid(text: &str) -> bool {
    text.len() == 36 && text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// Gives out an event at once, and adds what a search found to `searched`.
pub(in crate::formats) fn read(
    line: u64,
    record: &Value,
    searched: &mut Searched,
    collector: &mut Collector<'_>,
) -> Result<(), Error> {
    identify(collector);
    let mut add = |found: &Value, around: &Value| {
        searched.add(
            attribute(line, found),
            (&cell(&found["event_id"]), || {
                event(found.get("Event").unwrap_or(&around["Event"]))
            }),
            (&cell(&found["object_id"]), || object(around)),
        );
    };
    let (attributes, found_object) = (list(record, "Attribute"), &record["Object"]);
    let is_described = ["info", "date", "threat_level_id"]
        .iter()
        .any(|key| record.get(key).is_some());
    if is_manifest(record) {
        collector.skip("indexes of a MISP feed");
    } else if is_attribute(record) {
        add(record, &Value::Null);
    } else if record["Attribute"].is_object() {
        add(&record["Attribute"], &Value::Null);
    } else if found_object.is_object() {
        list(found_object, "Attribute")
            .iter()
            .for_each(|found| add(found, found_object));
    } else if !is_described
        && attributes
            .iter()
            .any(|found| found.get("event_id").is_some())
    {
        attributes.iter().for_each(|found| add(found, &Value::Null));
    } else {
        return whole_event(line, record).give(collector);
    }
    Ok(())
}

fn whole_event(line: u64, record: &Value) -> Event {
    let attributes = |holder: &Value| {
        let read = |found| {
            let mut attribute = attribute(line, found);
            attribute.is_deleted |= is_set(holder, "deleted");
            attribute
        };
        list(holder, "Attribute").iter().map(read).collect()
    };
    let whole_object = |record| Object {
        attributes: attributes(record),
        ..object(record)
    };
    Event {
        loose: attributes(record),
        objects: list(record, "Object").iter().map(whole_object).collect(),
        ..event(record)
    }
}

fn event(record: &Value) -> Event {
    Event {
        info: text(record, "info").to_owned(),
        organisation: text(&record["Orgc"], "name").to_owned(),
        date: time(record, &["date"]),
        timestamp: time(record, &["timestamp"]),
        severity: severity(&cell(&record["threat_level_id"])),
        tags: tags(record),
        ..Event::default()
    }
}

fn object(record: &Value) -> Object {
    Object {
        name: text(record, "name").to_owned(),
        first_seen: time(record, &["first_seen"]),
        attributes: Vec::new(),
    }
}

fn attribute(line: u64, record: &Value) -> Attribute {
    let field = |key| text(record, key).to_owned();
    Attribute {
        line,
        value_type: field("type"),
        value: field("value"),
        category: field("category"),
        comment: field("comment"),
        to_ids: is_set(record, "to_ids"),
        is_deleted: is_set(record, "deleted"),
        first_seen: time(record, &["first_seen"]),
        timestamp: time(record, &["timestamp"]),
        tags: tags(record),
    }
}

fn tags(record: &Value) -> Vec<String> {
    let names = list(record, "Tag").iter().map(|tag| text(tag, "name"));
    names.map(str::to_owned).collect()
}

fn is_set(record: &Value, key: &str) -> bool {
    let flag = &record[key];
    *flag == true || *flag == "1" || *flag == 1
}
