//! Feeds as their publishers write them. The files are in `formats/`.

use std::collections::BTreeMap;
use std::path::Path;

use crate::sandbox::Sandbox;

fn with_files(files: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/sightings/formats");
    let walks = files
        .split(' ')
        .flat_map(|file| walkdir::WalkDir::new(folder.join(file)));
    for entry in walks
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file())
    {
        let name = entry
            .path()
            .strip_prefix(&folder)
            .unwrap()
            .to_str()
            .unwrap();
        sandbox.write(name, std::fs::read(entry.path()).unwrap());
    }
    sandbox
}

/// The sightings of each family, kind and month, as `Emotet sample 2020-03: 1`.
#[track_caller]
fn counted(files: &str) -> Vec<String> {
    let run = with_files(files).succeed(&format!(
        "counts {files} --by family --every month --format csv"
    ));
    let describe = |row: BTreeMap<String, String>| {
        let family = row["series"].split(" (").next().unwrap();
        let count = Some(&row["count"]).filter(|count| !["", "0"].contains(&count.as_str()))?;
        Some(format!(
            "{family} {} {}: {count}",
            row["kind"],
            &row["period"][..7]
        ))
    };
    let mut found: Vec<_> = run.rows().into_iter().filter_map(describe).collect();
    found.sort();
    found
}

#[track_caller]
fn skipped(file: &str) -> String {
    let rows = with_files(file)
        .succeed(&format!("ingest {file} --format csv"))
        .rows();
    rows[0]["skipped"].clone()
}

#[test]
fn a_misp_search_keeps_its_events_and_objects_apart() {
    assert_eq!(
        counted("misp-attributes-restsearch.json"),
        ["Emotet sample 2020-03: 1", "QakBot sample 2021-06: 1"]
    );
    assert_eq!(
        counted("misp-attributes-restsearch-objects.json"),
        ["Emotet sample 2026-01: 2"]
    );
}

#[test]
fn misps_csv_export_counts_only_indicators() {
    assert_eq!(counted("misp-export.csv"), ["Emotet sample 2020-03: 1"]);
    assert_eq!(skipped("misp-export.csv"), "3");
}

#[test]
fn threatfoxs_misp_event_names_a_family_for_each_attribute() {
    assert_eq!(
        counted("misp-threatfox-daily.json"),
        [
            "CobaltStrike address 2026-03: 1",
            "Formbook sample 2026-03: 1",
            "LokiBot url 2026-03: 1"
        ]
    );
}

#[test]
fn a_misp_feed_folder_is_read_without_its_indexes() {
    assert_eq!(counted("misp-feed"), ["Emotet sample 2020-03: 1"]);
}

#[test]
fn stix_is_named_by_reports_sample_references_and_relationships() {
    assert_eq!(
        counted("stix-misp-style.json"),
        ["Emotet sample 2024-01: 1"]
    );
    assert_eq!(
        counted("stix-observables.json"),
        ["Emotet sample 2024-01: 1"]
    );
    assert_eq!(
        counted("stix-attack-id-in-name.json"),
        ["QakBot url 2024-01: 1"]
    );
}

#[test]
fn a_server_in_stix_and_in_threatfox_counts_once() {
    assert_eq!(
        counted("stix-ip-port.json threatfox-same-c2-as-stix-ip-port.json"),
        [
            "Dridex address 2024-01: 1",
            "unlabelled address 2024-01: 1",
            "unlabelled domain 2024-01: 1"
        ]
    );
}

#[test]
fn an_indicator_that_has_only_expired_still_counts() {
    assert_eq!(
        counted("stix-opencti-expired.json"),
        ["Emotet sample 2024-03: 4"]
    );
}

#[test]
fn taxii_pages_are_one_bundle_in_either_order() {
    for pages in [
        "stix-page1.json stix-page2.json",
        "stix-page2.json stix-page1.json",
    ] {
        assert_eq!(counted(pages), ["Emotet url 2024-01: 1"]);
    }
}

#[test]
fn the_replies_of_abuse_ch_and_virustotal_give_their_samples() {
    assert_eq!(
        counted("bazaar-recent-export.json"),
        ["Formbook sample 2026-09: 2"]
    );
    assert_eq!(
        counted("bazaar-get_info-one-not-found.jsonl"),
        ["Formbook sample 2026-09: 2"]
    );
    assert_eq!(skipped("bazaar-get_info-one-not-found.jsonl"), "1");
    assert_eq!(
        counted("urlhaus-api-url.json"),
        ["Emotet sample 2019-01: 2"]
    );
    assert_eq!(counted("vt-feed.jsonl.bz2"), ["Emotet sample 2023-11: 2"]);
}

#[test]
fn an_empty_page_has_no_sightings_and_is_no_error() {
    assert_eq!(counted("stix-taxii-empty.json"), [""; 0]);
    assert_eq!(counted("vt-list-empty.json"), [""; 0]);
}

#[test]
fn a_role_after_a_name_makes_no_family() {
    assert_eq!(
        counted("suffixes.csv"),
        [
            "CobaltStrike sample 2024-03: 3",
            "Emotet sample 2024-03: 2",
            "IcedID sample 2024-03: 2",
            "unlabelled sample 2024-03: 2"
        ]
    );
}

#[test]
fn the_dates_of_logs_are_read() {
    let rows = with_files("dates")
        .succeed("ingest dates --format csv")
        .rows();
    assert_eq!(rows.len(), 7);
    for row in rows {
        let day = if row["file"].ends_with("period.csv") {
            "2024-01-29"
        } else {
            "2024-01-31"
        };
        assert_eq!((&*row["new"], &*row["from"]), ("1", day), "{}", row["file"]);
    }
}

#[test]
fn stix_is_named_by_a_short_description_and_by_what_a_reports_title_repeats() {
    let family = |title: &str, label: &str, description: &str| {
        let objects = serde_json::json!([
            {"type": "report", "id": "report--1", "name": title, "labels": [label], "object_refs": ["tool--1", "indicator--1"]},
            {"type": "tool", "id": "tool--1", "name": "Remcos - S0332"},
            {"type": "indicator", "id": "indicator--1", "description": description, "pattern": "[domain-name:value = 'a.example']", "valid_from": "2024-01-01T00:00:00Z"},
        ]);
        let sandbox = Sandbox::new();
        sandbox.write("stix.json", objects.to_string());
        sandbox
            .succeed("counts stix.json --by family --format csv")
            .rows()[0]["series"]
            .clone()
    };
    assert_eq!(family("Shortcuts spread Remcos", "blog", ""), "Remcos");
    assert_eq!(family("A new backdoor", "blog", ""), "unlabelled");
    assert_eq!(family("A new backdoor", "blog", "Emotet C2"), "Emotet");
    assert_eq!(
        family("A new backdoor", "blog", "Unlike that of Emotet"),
        "unlabelled"
    );
    assert_eq!(
        family("NetSupport RAT is back", "NetSupportRAT", ""),
        "NetSupport"
    );
}
