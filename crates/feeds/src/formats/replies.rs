//! What services wrap their records in, and what they answer in place of records.

use malcast_table::quoted;
use serde_json::{Map, Value};

use super::collector::Collector;
use super::nested::cell;
use super::records::instant;
use crate::{Hashes, Subject};

/// The keys under which services list their records.
const LISTS: [&str; 10] = [
    "data", "response", "urls", "payloads", "objects", "verdicts", "results", "Results", "items",
    "value",
];

/// Whether a key of the root object may hold a list of records. ThreatFox and URLhaus export each
/// entry under its number, and MalwareBazaar under its SHA-256.
pub(super) fn may_list(key: &str) -> bool {
    LISTS.contains(&key) || key.bytes().all(|byte| byte.is_ascii_digit()) || is_sha256(key)
}

fn is_sha256(key: &str) -> bool {
    key.len() == 64 && !Hashes::of([key]).is_empty()
}

/// Gives a listed record its hashes under the names that abuse.ch's other replies use.
pub(super) fn complete(key: &str, record: &mut Map<String, Value>) {
    if is_sha256(key) {
        record.entry("sha256_hash").or_insert(key.into());
    }
    if key == "payloads" {
        for (from, to) in [
            ("response_sha256", "sha256_hash"),
            ("response_md5", "md5_hash"),
        ] {
            if let Some(hash) = record.shift_remove(from) {
                record.insert(to.to_owned(), hash);
            }
        }
    }
}

/// Whether an object whose lists have been read is a sighting too. URLhaus's reply about a
/// payload is. Its reply about a URL is read as the samples that the URL served.
pub(super) fn is_own_record(wrapper: &Value, collector: &mut Collector<'_>) -> bool {
    if wrapper
        .get("urlhaus_reference")
        .and(wrapper.get("url"))
        .is_some()
    {
        collector.skip("URLs whose payloads are counted in their place");
    }
    wrapper.get("urlhaus_download").is_some()
}

/// Whether a reply has no record. One that found nothing is counted, and an error is named.
pub(super) fn is_without_records(line: u64, reply: &Value, collector: &mut Collector<'_>) -> bool {
    match reply["query_status"].as_str() {
        None | Some("ok") => return reply.as_object().is_some_and(is_empty_page),
        Some(status) if status.starts_with("no_result") || status.ends_with("not_found") => {
            collector.skip("replies that found nothing");
        }
        Some(status) => collector.refuse(
            line,
            format!("the service answered {} in place of data", quoted(status)),
        ),
    }
    true
}

/// An empty list with no date or indicator beside it, or TAXII's `{}` and `{"more": false}`.
fn is_empty_page(fields: &Map<String, Value>) -> bool {
    let is_empty_list = |(key, value): (&String, &Value)| {
        value.as_array().is_some_and(Vec::is_empty) && LISTS.contains(&key.as_str())
    };
    let is_sighted = |value: &Value| {
        let text = cell(value);
        instant(&text).is_some() || value.is_string() && Subject::parse(&text, None).is_some()
    };
    fields.values().all(Value::is_boolean)
        || fields.iter().any(is_empty_list) && !fields.values().any(is_sighted)
}
