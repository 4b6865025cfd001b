//! The usual names of columns, the likeliest first. Case, spacing and punctuation do not matter,
//! so `device_name` also matches Sentinel's `DeviceName` and a nested `device.name`.

use crate::Kind;

/// Splunk, Elastic and Sentinel give an event's time these exact names, whatever else it has.
pub(super) const EVENT_TIMES: &[&str] = &["_time", "@timestamp", "TimeGenerated"];
pub(super) const DATES: &[&str] = &[
    "first_seen_utc",
    "first_seen",
    "first_seen_date",
    "first_submission_date",
    "first_submitted",
    "date_added",
    "seen",
    "date",
    "datetime",
    "timestamp",
    "event_time",
    "event_date",
    "detection_time",
    "detected",
    "detected_at",
    "onset",
    "onset_date",
    "occurred",
    "report_date",
    "time",
    "created",
    "created_at",
    "created_date_time",
    "alert_creation_time",
    "added",
    "discovered",
    "submitted",
    "day",
];
/// When a row became known, in a table that also says when it happened.
pub(super) const REPORTED: &[&str] = &[
    "reported",
    "reported_at",
    "reported_on",
    "reported_date",
    "report_date",
    "date_reported",
    "report_time",
    "received",
    "received_at",
    "received_date",
    "ingested",
    "ingested_at",
    "ingestion_time",
    "event.ingested",
    "_indextime",
];
pub(super) const ZONES: &[&str] = &["timezone", "tz", "utc_offset", "event.timezone"];
pub(super) const HASHES: &[&str] = &[
    "sha256",
    "sha256_hash",
    "sha1",
    "sha1_hash",
    "md5",
    "md5_hash",
    "hash",
    "file_hash",
    "sample_hash",
    "file.hash.sha256",
    "file.hash.sha1",
    "file.hash.md5",
];
/// These hold a hash in some tables, and a path or serial number in others.
pub(super) const IDS: &[&str] = &["sample", "id"];
pub(super) const INDICATORS: [(&[&str], Option<Kind>); 4] = [
    (&["ioc", "ioc_value", "indicator"], None),
    (&["url", "url.full", "url.original"], Some(Kind::Url)),
    (&["dst_ip", "ip_address", "ip"], Some(Kind::Address)),
    (&["domain"], Some(Kind::Domain)),
];
pub(super) const LABELS: &[&str] = &[
    "family",
    "malware_family",
    "threat_family",
    "threat_family_name",
    "threat.software.name",
    "signature",
    "malware_printable",
    "malware",
    "fk_malware",
    "label",
    "detection",
    "detection_name",
    "malware_name",
    "threat_name",
    "virus",
    "virus_name",
    "class",
];
/// These are the label only where a row is about no sample or indicator, or is an event.
pub(super) const WEAK_LABELS: &[&str] = &["threat", "alert_name", "name"];
/// The same in Elastic's fields. The first is the scanner's rule, and the second that of the alert.
pub(super) const RULES: &[&str] = &["rule.name", "kibana.alert.rule.name"];
pub(super) const SEVERITIES: &[&str] = &[
    "severity",
    "threat_level",
    "alert_severity",
    "kibana.alert.severity",
];
/// In Splunk, `dest` is the affected host and `host` is the sensor.
pub(super) const HOSTS: &[&str] = &[
    "dest",
    "hostname",
    "host",
    "host.hostname",
    "computer",
    "computer_name",
    "device",
    "device_name",
    "dvc_hostname",
    "compromised_entity",
    "machine",
    "machine_name",
    "endpoint",
    "endpoint_name",
    "workstation",
    "asset",
    "dest_host",
    "src_host",
    "agent.name",
    "host_id",
    "device_id",
];
pub(super) const USERS: &[&str] = &[
    "user",
    "username",
    "user_id",
    "account",
    "account_name",
    "user_principal_name",
];
pub(super) const COUNTS: &[&str] = &[
    "count",
    "counts",
    "event_count",
    "events",
    "hits",
    "hit_count",
    "occurrences",
    "doc_count",
    "sightings",
];
/// Beside a hash these mean something else, such as how many engines detect the sample.
pub(super) const WEAK_COUNTS: &[&str] = &[
    "y",
    "n",
    "total",
    "value",
    "samples",
    "detections",
    "detection_count",
    "alerts",
    "alert_count",
    "infections",
    "volume",
    "number",
];
/// A feed's columns whose names hold one of these are digests, links and file names, and are not kept.
pub(super) const UNKEPT_IN_FEEDS: &[&str] = &["hash", "ssdeep", "link", "filename"];
