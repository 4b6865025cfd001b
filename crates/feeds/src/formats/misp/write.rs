//! Verdicts as an event in the MISP core format.

use jiff::civil::date;
use serde_json::{Value, json};

use crate::formats::named_samples::{NamedSample, NamedSamples, uuid_of};

/// The object template `file` of misp-objects, and its version.
const FILE_TEMPLATE: (&str, &str) = ("688c46fb-5edb-40a3-8273-1af7923e2215", "25");
const ORGANISATION_ONLY: &str = "0";
const INHERIT_DISTRIBUTION: &str = "5";
const UNDEFINED_THREAT_LEVEL: &str = "4";
const INITIAL_ANALYSIS: &str = "0";

impl NamedSamples {
    /// An unpublished event for the importing organisation only, with a file object for each sample.
    pub fn misp_event(&self) -> Value {
        let mut content = format!("{} {} {}", self.model, self.classified, self.seen);
        for sample in &self.samples {
            content.extend(sample.hashes.to_hex().into_iter().chain([sample.tag()]));
        }
        let uuid = uuid_of(&content).to_string();
        let objects = self.samples.iter().map(|it| self.file_object(it, &uuid));
        json!({"Event": {
            "uuid": uuid,
            "info": format!("Samples classified by malcast's model {}", self.model),
            "date": self.seen,
            "timestamp": self.timestamp(),
            "published": false,
            "distribution": ORGANISATION_ONLY,
            "threat_level_id": UNDEFINED_THREAT_LEVEL,
            "analysis": INITIAL_ANALYSIS,
            "Tag": [{"name": "tlp:red"}],
            "Attribute": [],
            "Object": Value::from_iter(objects),
        }})
    }

    /// MISP wants each UUID once in all its events, so these depend on the event's.
    fn file_object(&self, sample: &NamedSample, event: &str) -> Value {
        let attribute = |(algorithm, hash): (&str, String)| {
            json!({
                "uuid": uuid_of(&format!("{event} {hash}")).to_string(),
                "type": algorithm,
                "object_relation": algorithm,
                "category": "Payload delivery",
                "value": hash,
                "to_ids": true,
                "timestamp": self.timestamp(),
                "distribution": INHERIT_DISTRIBUTION,
                "Tag": [{"name": sample.tag()}],
            })
        };
        let attributes = sample.hashes_by(["sha256", "sha1", "md5"]).map(attribute);
        let hashes = sample.hashes.to_hex().concat();
        json!({
            "uuid": uuid_of(&format!("{event} file {hashes}")).to_string(),
            "name": "file",
            "meta-category": "file",
            "description": "A file, known by its hashes",
            "template_uuid": FILE_TEMPLATE.0,
            "template_version": FILE_TEMPLATE.1,
            "comment": self.description(sample),
            "timestamp": self.timestamp(),
            "distribution": INHERIT_DISTRIBUTION,
            "Attribute": Value::from_iter(attributes),
        })
    }

    fn timestamp(&self) -> String {
        let since_epoch = self.classified.duration_since(date(1970, 1, 1));
        since_epoch.as_secs().to_string()
    }
}
