//! STIX 2: bundles and TAXII's pages. Indicators and observables are the sightings, and
//! relationships and reports tie them to malware.

mod graph;
mod objects;
mod pattern;
mod write;

use foldhash::HashMap;
use jiff::Timestamp;
use serde_json::Value;

use super::collector::Collector;
use super::records::{list, text, time};
use crate::Error;
use crate::origin::{CollectionMode, Origin};
use graph::Fact;
pub use graph::StixObjects;

/// The objects of one file. They refer to later ones, and later ones replace them, so nothing is
/// given out before the end.
#[derive(Default)]
pub(super) struct Bundle {
    /// Each with the id and the `modified` time of its object.
    facts: Vec<(String, Timestamp, Fact)>,
    /// For an id, the `modified` time of the version that counts. No version outlasts a revocation.
    latest: HashMap<String, Timestamp>,
}

impl Bundle {
    /// A STIX object's id is its type, two dashes and a UUID.
    pub fn holds(record: &Value) -> bool {
        text(record, "id")
            .split_once("--")
            .is_some_and(|(kind, _)| record["type"] == kind)
    }

    pub fn add(&mut self, line: u64, object: &Value, collector: &mut Collector<'_>) {
        collector.identify(|| Origin::new("stix", "STIX", CollectionMode::Loose));
        if object["type"] == "bundle" {
            let objects = list(object, "objects").iter();
            return objects.for_each(|inner| self.add(line, inner, collector));
        }
        let (id, modified) = (
            text(object, "id"),
            text(object, "modified").parse().unwrap_or_default(),
        );
        let version = if object["revoked"] == true && !has_expired(object) {
            Timestamp::MAX
        } else {
            modified
        };
        let latest = self.latest.entry(id.to_owned()).or_insert(version);
        *latest = version.max(*latest);
        let facts = objects::facts(line, object, collector).into_iter();
        self.facts
            .extend(facts.map(|fact| (id.to_owned(), modified, fact)));
    }

    pub fn finish(self, collector: &mut Collector<'_>) -> Result<(), Error> {
        let mut current = Vec::with_capacity(self.facts.len());
        for (id, modified, fact) in self.facts {
            match fact {
                fact if self.latest[&id] == modified => current.push((id, fact)),
                Fact::Item(_) => collector.skip("revoked or replaced indicators"),
                _ => {}
            }
        }
        let options = collector.options;
        options.stix.graph().extend(current, collector)
    }
}

/// Whether an object was revoked no earlier than its `valid_until`. OpenCTI revokes every
/// indicator then, which does not say that it was wrong.
fn has_expired(object: &Value) -> bool {
    let changed = time(object, &["modified"]).max(objects::opencti_time(object, "updated_at"));
    time(object, &["valid_until"]).is_some_and(|end| Some(end) <= changed)
}
