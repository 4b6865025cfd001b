//! VirusTotal's file reports: v2 is flat, and v3 nests under `attributes`.

use std::sync::Arc;

use malcast_table::quoted;
use serde_json::Value;

use super::collector::Collector;
use super::records::{text, time};
use crate::origin::{CollectionMode, Origin};
use crate::{Authority, Error, Hashes, Label, Naming, Sighting, Subject, Tlsh};

fn fields(record: &Value) -> &Value {
    record.get("attributes").unwrap_or(record)
}

pub(super) fn is_report(record: &Value) -> bool {
    ["scans", "last_analysis_results", "verbose_msg"]
        .iter()
        .any(|key| fields(record).get(key).is_some())
        || record["error"]["code"].is_string()
}

pub(super) fn read(line: u64, record: &Value, collector: &mut Collector<'_>) -> Result<(), Error> {
    collector.identify(|| Origin::new("virustotal", "VirusTotal", CollectionMode::Loose));
    // A file that VirusTotal does not know is no fault, but a spent quota leaves a report missing.
    if let Some(code) = record["error"]["code"]
        .as_str()
        .filter(|code| *code != "NotFoundError")
    {
        let cause = format!(
            "the service answered {} in place of a report; ask for it again",
            quoted(code)
        );
        collector.refuse(line, cause);
        return Ok(());
    }
    let report = fields(record);
    let results = report
        .get("scans")
        .unwrap_or(&report["last_analysis_results"]);
    let results = results.as_object().into_iter().flatten();
    let detected =
        results.filter(|(_, scan)| scan["detected"] != false && !text(scan, "result").is_empty());
    let mut names: Vec<_> = detected
        .map(|(engine, scan)| (engine.clone(), text(scan, "result").to_owned()))
        .collect();
    names.sort();
    let hashes = Hashes::of(
        ["sha256", "sha1", "md5"]
            .map(|key| text(report, key))
            .into_iter()
            .chain([text(record, "id")]),
    );
    // In v2, `type` is the file's format.
    let is_file = !["url", "domain", "ip_address"].contains(&text(record, "type"))
        && report.get("url").is_none();
    if names.is_empty() || !is_file {
        let is_unknown = record.get("error").is_some() || record["response_code"] == 0;
        collector.skip(match (is_unknown, is_file) {
            (true, _) => "replies that found nothing",
            (_, true) => "reports in which no engine detects the file",
            (_, false) => "reports that are not about a file",
        });
        return Ok(());
    }
    if hashes.is_empty() {
        collector.refuse(line, "the report has no `sha256`, `sha1` or `md5`");
        return Ok(());
    }
    let first = time(report, &["first_seen", "first_submission_date"]);
    let scanned = time(report, &["scan_date", "last_analysis_date"]);
    collector.reading.dated_by_scan += u64::from(first.is_none() && scanned.is_some());
    let file_type = Some(text(report, "type_description")).filter(|name| !name.is_empty());
    let file_type = file_type.unwrap_or(text(report, "type"));
    let sighting = Sighting {
        subject: Subject::Hashed(hashes),
        seen: first.or(scanned),
        stated: scanned.unwrap_or_default(),
        label: Arc::new(Label::new(Authority::Engines, Some(Naming::Engines(names)))),
        tlsh: Tlsh::parse(text(report, "tlsh")),
        details: collector.details(r#"["file_type"]"#.into(), [file_type]),
    };
    collector.push(line, sighting)
}
