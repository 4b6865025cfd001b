//! Verdicts as a STIX 2.1 bundle.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde_json::{Value, json};

use crate::formats::named_samples::{NamedSample, NamedSamples, uuid_of};

/// The standard fixes this marking's id and content, in its section 7.2.1.4.
const TLP_RED: &str = "marking-definition--5e57c739-391a-4eb3-b6be-7d15ca92d5ed";

impl NamedSamples {
    /// A bundle under TLP:RED, in which each sample's indicator `indicates` its family.
    pub fn stix_bundle(&self) -> Value {
        let mut objects = vec![json!({
            "type": "marking-definition",
            "spec_version": "2.1",
            "id": TLP_RED,
            "created": "2017-01-20T00:00:00.000Z",
            "definition_type": "tlp",
            "name": "TLP:RED",
            "definition": {"tlp": "red"},
        })];
        let mut add = |kind: &str, properties: Value| {
            let object = self.object(kind, properties);
            let id = object["id"].clone();
            objects.push(object);
            id
        };
        let mut families = BTreeMap::new();
        for sample in &self.samples {
            let family = families.entry(&sample.family).or_insert_with(|| {
                add("malware", json!({"name": sample.family, "is_family": true}))
            });
            let indicator = add("indicator", self.indicator(sample));
            add(
                "relationship",
                json!({"relationship_type": "indicates", "source_ref": indicator, "target_ref": family}),
            );
        }
        let ids = String::from_iter(objects.iter().filter_map(|object| object["id"].as_str()));
        let mut bundle = json!({"type": "bundle", "id": format!("bundle--{}", uuid_of(&ids))});
        bundle["objects"] = objects.into();
        bundle
    }

    fn indicator(&self, sample: &NamedSample) -> Value {
        let comparisons = sample
            .hashes_by(["'SHA-256'", "'SHA-1'", "MD5"])
            .map(|(algorithm, hash)| format!("file:hashes.{algorithm} = '{hash}'"));
        json!({
            "name": sample.hashes.to_hex().first(),
            "description": self.description(sample),
            "indicator_types": ["malicious-activity"],
            "pattern": format!("[{}]", Vec::from_iter(comparisons).join(" AND ")),
            "pattern_type": "stix",
            "valid_from": timestamp(self.seen),
            "labels": [sample.tag()],
        })
    }

    /// The common properties, and then the object's own. Its id follows from all of them.
    fn object(&self, kind: &str, own: Value) -> Value {
        let created = timestamp(self.classified);
        let mut object = json!({
            "type": kind,
            "spec_version": "2.1",
            "id": format!("{kind}--{}", uuid_of(&format!("{created} {own}"))),
            "created": created,
            "modified": created,
            "object_marking_refs": [TLP_RED],
        });
        if let (Some(all), Value::Object(own)) = (object.as_object_mut(), own) {
            all.extend(own);
        }
        object
    }
}

fn timestamp(day: Date) -> String {
    format!("{day}T00:00:00.000Z")
}
