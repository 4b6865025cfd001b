//! An event with its attributes, however MISP wrote them, becomes sightings.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::naming::{attribute_naming, event_naming};
use super::subjects::{Found, find_subjects};
use crate::formats::collector::Collector;
use crate::formats::named_samples::verdict_naming;
use crate::origin::{CollectionMode, Origin};
use crate::{Authority, Error, Kind, Label, Seconds, Sighting, Tlsh};

#[derive(Default)]
pub(super) struct Event {
    pub info: String,
    pub organisation: String,
    pub date: Option<Seconds>,
    /// The last edit.
    pub timestamp: Option<Seconds>,
    pub severity: Option<&'static str>,
    pub tags: Vec<String>,
    /// The attributes that are in no object.
    pub loose: Vec<Attribute>,
    pub objects: Vec<Object>,
}

#[derive(Default)]
pub(super) struct Object {
    pub name: String,
    pub first_seen: Option<Seconds>,
    pub attributes: Vec<Attribute>,
}

pub(super) struct Attribute {
    pub line: u64,
    /// Its `type`, such as `sha256` or `ip-dst|port`.
    pub value_type: String,
    pub value: String,
    pub category: String,
    pub comment: String,
    pub to_ids: bool,
    pub is_deleted: bool,
    pub first_seen: Option<Seconds>,
    /// The last edit.
    pub timestamp: Option<Seconds>,
    pub tags: Vec<String>,
}

pub(super) fn identify(collector: &mut Collector<'_>) {
    collector.identify(|| Origin::new("misp", "MISP", CollectionMode::Loose));
}

/// The severity of a threat level, given by its number or its name.
pub(super) fn severity(level: &str) -> Option<&'static str> {
    let mut levels = [("1", "high"), ("2", "medium"), ("3", "low")].into_iter();
    let found = levels.find(|(id, name)| level == *id || level.eq_ignore_ascii_case(name));
    found.map(|(_, name)| name)
}

impl Event {
    pub fn give(&self, collector: &mut Collector<'_>) -> Result<(), Error> {
        let label = |naming| {
            Arc::new(Label {
                severity: self.severity.map(str::to_owned),
                ..Label::new(Authority::Feed, naming)
            })
        };
        let event_label = label(event_naming(&self.info, &self.tags));
        for Found {
            subject,
            attribute,
            object,
        } in find_subjects(self, collector)
        {
            let own = attribute_naming(attribute, event_label.naming.as_ref());
            let first_seen = attribute
                .first_seen
                .or(object.and_then(|object| object.first_seen));
            let mut parts = object.iter().flat_map(|object| &object.attributes);
            let sighting = Sighting {
                // An attribute's `timestamp` is its last edit, so the event's date comes before it.
                seen: first_seen.or(self.date).or(attribute.timestamp),
                stated: self.timestamp.unwrap_or_default(),
                label: match verdict_naming(&attribute.tags) {
                    None => own.map_or_else(|| event_label.clone(), |own| label(Some(own))),
                    verdict => Arc::new(Label::new(Authority::Model, verdict)),
                },
                tlsh: (subject.kind() == Kind::Sample)
                    .then(|| parts.find_map(|part| Tlsh::parse(&part.value)))
                    .flatten(),
                subject,
                details: collector.details(
                    r#"["category","event","reporter"]"#.into(),
                    [&attribute.category[..], &self.info, &self.organisation],
                ),
            };
            collector.push(attribute.line, sighting)?;
        }
        Ok(())
    }
}

/// Attributes that came one by one, as from a search, put back into their events and objects.
#[derive(Default)]
pub(in crate::formats) struct Searched {
    /// By id, each with its objects by theirs.
    events: BTreeMap<String, (Event, BTreeMap<String, Object>)>,
}

impl Searched {
    /// `event` and `object` describe those that the ids name, in case they are new. An attribute
    /// in no object has the object id `0`, or none.
    pub(super) fn add(
        &mut self,
        attribute: Attribute,
        (event_id, event): (&str, impl FnOnce() -> Event),
        (object_id, object): (&str, impl FnOnce() -> Object),
    ) {
        let entry = self.events.entry(event_id.to_owned());
        let (event, objects) = entry.or_insert_with(|| (event(), BTreeMap::new()));
        match object_id {
            "" | "0" => event.loose.push(attribute),
            id => objects
                .entry(id.to_owned())
                .or_insert_with(object)
                .attributes
                .push(attribute),
        }
    }

    pub fn finish(self, collector: &mut Collector<'_>) -> Result<(), Error> {
        self.events
            .into_values()
            .try_for_each(|(mut event, objects)| {
                event.objects.extend(objects.into_values());
                event.give(collector)
            })
    }
}
