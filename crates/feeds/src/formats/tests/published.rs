//! MISP, STIX and the services' replies, beyond their plainest shapes.

use serde_json::{Value, json};

use super::*;

fn indicator(number: u8, pattern: &str) -> Value {
    json!({"type": "indicator", "id": format!("indicator--{number}"), "pattern": pattern,
        "valid_from": "2024-03-01T00:00:00Z", "modified": "2024-03-05T00:00:00Z"})
}

fn malware(number: u8, name: &str) -> Value {
    json!({"type": "malware", "id": format!("malware--{number}"), "name": name})
}

#[test]
fn a_port_belongs_to_the_addresses_that_are_tested_with_it() {
    for (pattern, expected) in [
        (
            "[T:dst_port = '80' AND T:dst_ref.value = '192.0.2.1']",
            "192.0.2.1:80",
        ),
        (
            "[T:src_ref.value='192.0.2.1' AND T:dst_port=80]",
            "192.0.2.1",
        ),
        (
            "[T:dst_ref.value = '192.0.2.1' AND T:dst_port = 80 OR T:dst_ref.value = '192.0.2.2']",
            "192.0.2.1:80 192.0.2.2",
        ),
        (
            "[(T:dst_ref.value = '192.0.2.1' OR T:dst_ref.value = '::1') AND (T:dst_port = 80)]",
            "192.0.2.1:80 [::1]:80",
        ),
        (
            "[T:dst_ref.value = '192.0.2.1'] OR [T:dst_port = 80]",
            "192.0.2.1",
        ),
        (
            "[T:protocols[*] = 'tcp' AND T:dst_ref.value NOT IN ('192.0.2.1') AND T:dst_ref.value NOT = '::1']",
            "",
        ),
    ] {
        let (found, _) = sightings(indicator(1, &pattern.replace("T:", "network-traffic:")));
        let expected: Vec<_> = expected
            .split_whitespace()
            .map(|address| named(Kind::Address, address))
            .collect();
        assert_eq!(subjects(&found), expected, "{pattern}");
    }
    assert!(refusal(&indicator(1, &"(".repeat(65)).to_string()).contains("64 nested"));
}

#[test]
fn a_report_names_its_indicators_only_if_its_malware_is_one() {
    let report = json!({"type": "report", "id": "report--1", "object_refs": ["indicator--1", "malware--1", "malware--2", "tool--1"]});
    for (second, expected) in [("Oddling - S0001", name("Oddling")), ("Other", None)] {
        let (found, _) = sightings(json!([
            indicator(1, "[url:value = 'http://example.com/a']"),
            report,
            malware(1, "Oddling"),
            malware(2, second)
        ]));
        assert_eq!(found[0].label.naming, expected);
    }
}

#[test]
fn a_tag_of_a_report_is_never_taken_for_a_family_that_no_list_has() {
    let report = json!({"type": "report", "id": "report--1", "name": "Emotet in Brazil",
        "labels": ["Brazil", "emotet", "Blog"], "object_refs": ["indicator--1"]});
    let (found, _) = sightings(json!([
        indicator(1, "[url:value = 'http://example.com/a']"),
        report
    ]));
    assert_eq!(
        found[0].label.naming,
        Some(Naming::Tags(vec!["Brazil".into(), "emotet".into()]))
    );
}

#[test]
fn a_later_page_renames_an_indicator_of_a_variant() {
    let link = |kind, from, to| json!({"type": "relationship", "id": format!("relationship--{kind}"), "relationship_type": kind, "source_ref": from, "target_ref": to});
    let first = json!([
        indicator(1, "[url:value = 'http://example.com/a']"),
        malware(1, "Odd 2"),
        link("indicates", "indicator--1", "malware--1"),
        link("variant-of", "malware--1", "malware--2"),
    ]);
    let options = ReadOptions::default();
    let [before, after] =
        [first, malware(2, "Oddling")].map(|page| try_read(page.to_string(), &options).unwrap().0);
    assert_eq!(
        (&before[0].label.naming, &after[0].label.naming),
        (&name("Odd 2"), &name("Oddling"))
    );
    assert!(after[0].stated > before[0].stated);
}

#[test]
fn a_revocation_before_the_end_of_validity_stands() {
    for (valid_until, count) in [("2024-03-05T00:00:00Z", 1), ("2024-03-06T00:00:00Z", 0)] {
        let mut revoked = indicator(1, "[url:value = 'http://example.com/a']");
        (revoked["revoked"], revoked["valid_until"]) = (true.into(), valid_until.into());
        assert_eq!(sightings(revoked).0.len(), count);
    }
}

#[test]
fn an_observed_address_counts_only_if_it_is_tied_to_malware() {
    let address = |number: u8| json!({"type": "ipv4-addr", "id": format!("ipv4-addr--{number}"), "value": format!("192.0.2.{number}")});
    let (found, reading) = sightings(json!([
        address(1), address(2), malware(1, "Oddling"),
        {"type": "observed-data", "id": "observed-data--1", "first_observed": "2024-03-01T00:00:00Z", "object_refs": ["ipv4-addr--1", "ipv4-addr--2"]},
        {"type": "relationship", "id": "relationship--1", "relationship_type": "related-to", "source_ref": "ipv4-addr--2", "target_ref": "malware--1"},
    ]));
    assert_eq!(subjects(&found), [named(Kind::Address, "192.0.2.2")]);
    assert_eq!((found[0].seen, reading.skipped), (Some(MARCH), 1));
}

#[test]
fn misps_csv_takes_the_events_context_and_joins_an_objects_hashes() {
    let (md5, sha1) = (hex('1', 32), hex('2', 40));
    let header = "event_id,type,value,to_ids,date,object_uuid,object_name,event_threat_level_id,event_date,event_tag";
    let context = r#"High,2024-03-01,"tlp:white,misp-galaxy:rat=""Oddling""""#;
    let (found, reading) = sightings(format!(
        "{header}\n7,md5,{md5},1,1800000000,a,file,{context}\n7,md5,{},1,1800000000,b,pe-section,{context}\n7,sha1,{sha1},1,1800000000,a,file,{context}\n",
        hex('3', 32)
    ));
    assert_eq!(
        (subjects(&found), reading.skipped),
        (vec![sample(&[&md5, &sha1])], 1)
    );
    let label = &found[0].label;
    assert_eq!(
        (&label.naming, label.severity.as_deref(), found[0].seen),
        (&name("Oddling"), Some("high"), Some(MARCH))
    );
}

#[test]
fn misp_attributes_may_come_one_by_one() {
    let attribute = |kind, value: &str| json!({"event_id": "1", "object_id": "4", "type": kind, "value": value, "to_ids": true, "timestamp": MARCH.to_string()});
    let (md5, sha1) = (hex('1', 32), hex('2', 40));
    let both = [attribute("md5", &md5), attribute("sha1", &sha1)];
    for root in [
        json!(both),
        json!(both.clone().map(|one| json!({"Attribute": one}))),
        json!({"response": [{"Object": {"event_id": "1", "name": "file", "Attribute": both}}]}),
    ] {
        assert_eq!(
            subjects(&sightings(&root).0),
            [sample(&[&md5, &sha1])],
            "{root}"
        );
    }
}

#[test]
fn an_error_in_one_reply_costs_only_its_line() {
    let found = json!({"query_status": "ok", "data": [{"sha256_hash": hex('1', 64), "first_seen": "2024-03-01", "reporter": "a"}]});
    let (found, reading) = sightings(format!(
        "{found}\n{}\n",
        json!({"query_status": "illegal_hash"})
    ));
    assert_eq!((found.len(), reading.faults[0].0), (1, 2));
}

#[test]
fn json_that_is_not_unicode_is_named_and_not_guessed() {
    let start = format!(
        r#"{{"date": "2024-03-01", "md5": "{}", "family": ""#,
        hex('1', 32)
    );
    let line = |family: &[u8]| [start.as_bytes(), family, b"\"}\n"].concat();
    let (found, reading) = try_read(
        [line("Café".as_bytes()), line(b"Caf\xe9")].concat(),
        &ReadOptions::default(),
    )
    .unwrap();
    assert_eq!(found[0].label.naming, name("Café"));
    assert!(matches!(&reading.faults[..], [(2, cause)] if cause.contains("not Unicode")));
}
