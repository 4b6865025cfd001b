mod published;

use std::io::Cursor;

use serde_json::json;

use super::*;
use crate::{Authority, CollectionMode, DAY, Event, Hashes, Naming, Subject};

/// 2024-03-01 00:00 UTC.
const MARCH: Seconds = 1_709_251_200;

fn hex(digit: char, length: usize) -> String {
    digit.to_string().repeat(length)
}

fn try_read(
    bytes: impl Into<Vec<u8>>,
    options: &ReadOptions,
) -> Result<(Vec<Sighting>, Reading), Error> {
    read_all(bytes, options).map(|(batch, reading)| (batch.sightings, reading))
}

fn read_all(bytes: impl Into<Vec<u8>>, options: &ReadOptions) -> Result<(Batch, Reading), Error> {
    let stream = Stream {
        name: "in/mine.csv.gz".into(),
        reader: Box::new(Cursor::new(bytes.into())),
    };
    let mut all = Batch::default();
    let reading = read(stream, options, &Progress::default(), &mut |batch| {
        all.sightings.extend(batch.sightings);
        all.events.rows.extend(batch.events.rows);
        Ok(())
    })?;
    Ok((all, reading))
}

fn sightings(text: impl ToString) -> (Vec<Sighting>, Reading) {
    try_read(text.to_string(), &ReadOptions::default()).unwrap()
}

fn events(text: impl ToString) -> (Vec<Event>, Reading) {
    let (batch, reading) = read_all(text.to_string(), &ReadOptions::default()).unwrap();
    (batch.events.rows, reading)
}

fn refusal(text: &str) -> String {
    try_read(text, &ReadOptions::default())
        .unwrap_err()
        .to_string()
}

fn named(kind: Kind, value: &str) -> Subject {
    Subject::Named(kind, value.into())
}

fn sample(hashes: &[&String]) -> Subject {
    Subject::Hashed(Hashes::of(hashes.iter().map(|hash| hash.as_str())))
}

fn subjects(sightings: &[Sighting]) -> Vec<Subject> {
    let mut subjects: Vec<_> = sightings
        .iter()
        .map(|sighting| sighting.subject.clone())
        .collect();
    subjects.sort();
    subjects
}

fn name(text: &str) -> Option<Naming> {
    Some(Naming::Name(text.into()))
}

#[test]
fn a_malwarebazaar_export_runs_to_its_banners_time() {
    let (sha256, md5) = (hex('a', 64), hex('b', 32));
    let (found, reading) = sightings(format!(
        "####\r\n# Last updated: 2024-03-02 00:00:00 UTC   #\r\n#\r\n\
         # \"first_seen_utc\",\"sha256_hash\",\"md5_hash\",\"sha1_hash\",\"reporter\",\"file_name\",\"signature\"\r\n\
         \"2024-03-01 00:00:10\", \"{sha256}\", \"{md5}\", \"None\", \"me\", \"a, b.exe\", \"Heodo\"\r\n\
         \"2024-03-01 00:00:09\", \"1.2E+63\", \"n/a\", \"n/a\", \"me\", \"c\", \"n/a\"\r\n# Number of entries: 9"
    ));
    assert_eq!(subjects(&found), [sample(&[&sha256, &md5])]);
    assert_eq!(
        (found[0].seen, &found[0].label.naming),
        (Some(MARCH + 10), &name("Heodo"))
    );
    assert_eq!(reading.source, "malwarebazaar");
    assert_eq!(
        reading.span,
        Some(Span {
            start: MARCH,
            end: MARCH + DAY,
            gathering: CollectionMode::Export
        })
    );
    assert!(matches!(&reading.faults[..], [(6, cause)] if cause.contains("1.2E+63")));
}

#[test]
fn an_export_that_a_spreadsheet_has_saved_loses_its_inner_quotes() {
    let sha256 = hex('a', 64);
    let (found, _) = sightings(format!(
        "# first_seen_utc,sha256_hash,signature\n2024-03-01,\" \"\"{sha256}\"\"\",\" \"\"n/a\"\"\"\n"
    ));
    assert_eq!(
        (subjects(&found), &found[0].label.naming),
        (vec![sample(&[&sha256])], &None)
    );
}

#[test]
fn an_old_entry_that_threatfox_saw_again_does_not_widen_the_window() {
    let entry = |value, first, last: Option<&str>| json!([{"ioc_value": value, "ioc_type": "ip:port", "malware_printable": "Vidar", "first_seen_utc": first, "last_seen_utc": last}]);
    let (found, reading) = sightings(json!({
        "7": entry("192.0.2.1:80", "2024-03-02 12:00:00", None),
        "3": entry("192.0.2.2:80", "2024-01-05 00:00:00", Some("2024-03-01 00:20:00")),
    }));
    assert_eq!(found[1].subject, named(Kind::Address, "192.0.2.2:80"));
    assert_eq!(
        (reading.span.unwrap().start, reading.has_older_entries),
        (MARCH, true)
    );
}

#[test]
fn lists_of_survivors_cover_only_their_window() {
    let urlhaus = |status| {
        format!(
            "# id,dateadded,url,url_status,tags,urlhaus_link\n2,2024-03-01,http://example.com/a,online,\"elf,Mozi\",x\n1,2020-01-01,http://example.com/b,{status},None,x\n"
        )
    };
    let feodo = "first_seen_utc,dst_ip,dst_port,c2_status,malware\n2020-01-01,192.0.2.1,443,online,Dridex\n2024-03-01,192.0.2.1,80,online,Dridex\n# END 2 entries";
    for (text, days) in [
        (urlhaus("online"), 3),
        (urlhaus("offline"), 90),
        (feodo.into(), 30),
    ] {
        let (found, reading) = sightings(text);
        assert_ne!(found[0].subject, found[1].subject);
        assert_eq!(reading.span.unwrap().start, MARCH - days * DAY);
    }
}

#[test]
fn urlhaus_drops_no_payload() {
    let row = |day, digit| {
        format!(
            "{day},http://example.com/a,exe,{},{},None\n",
            hex(digit, 32),
            hex(digit, 64)
        )
    };
    let header = "# firstseen,url,filetype,md5,sha256,signature\n".to_owned();
    let (_, reading) = sightings(header + &row("2025-03-01", '1') + &row("2024-03-01", '2'));
    assert_eq!(
        (reading.source.as_str(), reading.span.unwrap().start),
        ("urlhaus", MARCH)
    );
}

#[test]
fn feodos_list_of_active_servers_is_no_account_of_a_month() {
    let server = |ip, first| json!({"ip_address": ip, "port": 443, "first_seen": first, "last_online": "2024-03-01", "malware": "QakBot"});
    let (_, reading) = sightings(json!([
        server("192.0.2.1", "2024-02-10 00:00:00"),
        server("192.0.2.2", "2024-03-01 09:00:00"),
    ]));
    assert_eq!(
        (reading.span.unwrap().start, reading.has_older_entries),
        (MARCH, true)
    );
}

#[test]
fn an_error_under_http_200_is_an_error_but_no_result_is_not() {
    assert!(refusal(r#"{"query_status": "unknown_auth_key"}"#).contains("unknown_auth_key"));
    assert!(
        sightings(r#"{"query_status": "no_result", "data": "Nothing"}"#)
            .0
            .is_empty()
    );
    assert!(
        sightings(r#"{"query_status": "ok", "data": []}"#)
            .0
            .is_empty()
    );
}

#[test]
fn virustotal_lines_of_both_versions_survive_a_damaged_neighbour() {
    let v2 = json!({"md5": hex('1', 32), "type": "Win32 EXE", "first_seen": null, "scan_date": "2024-03-01 00:00:00",
        "scans": {"B": {"detected": true, "result": "W32/Zbot"}, "A": {"detected": false, "result": null}}});
    let v3 = json!({"data": {"type": "file", "id": hex('2', 64), "attributes": {"first_submission_date": MARCH + 5,
        "last_analysis_results": {"A": {"result": "Trojan.Zeus"}}}}});
    let clean = json!({"md5": hex('3', 32), "scans": {}});
    let (found, reading) = sightings(format!("{{\"md5\": \"cut\n{v2}\n\n{v3}\n{clean}\n"));
    assert_eq!(
        found
            .iter()
            .map(|sighting| sighting.seen)
            .collect::<Vec<_>>(),
        [Some(MARCH), Some(MARCH + 5)]
    );
    assert_eq!(
        found[0].label.naming,
        Some(Naming::Engines(vec![("B".into(), "W32/Zbot".into())]))
    );
    assert_eq!(
        (reading.dated_by_scan, reading.skipped, reading.faults[0].0),
        (1, 1, 1)
    );
}

#[test]
fn a_virustotal_error_is_named_unless_the_file_was_just_not_known() {
    let error = |code| json!({"error": {"code": code, "message": ""}});
    let (_, reading) = sightings(format!(
        "{}\n{}\n",
        error("NotFoundError"),
        error("QuotaExceededError")
    ));
    assert_eq!(reading.skipped, 1);
    assert!(matches!(&reading.faults[..], [(2, cause)] if cause.contains("QuotaExceededError")));
}

#[test]
fn misp_counts_a_sample_once_however_its_hashes_are_listed() {
    let attribute = |kind, value: &str, comment: &str| json!({"type": kind, "value": value, "comment": comment, "to_ids": true});
    let (md5s, sha1s) = (
        ['1', '2', '3', '4'].map(|digit| hex(digit, 32)),
        ['5', '6', '7', '8'].map(|digit| hex(digit, 40)),
    );
    let event = json!({"Event": {"date": "2024-03-01", "threat_level_id": "1", "info": "Campaign",
    "Tag": [{"name": "misp-galaxy:threat-actor=\"Someone\""}, {"name": "misp-galaxy:malpedia=\"Oddling\""}],
    "Attribute": [
        attribute("md5", &md5s[0], ""), attribute("sha1", &sha1s[0], ""), attribute("sha1", &sha1s[1], ""), attribute("md5", &md5s[1], ""),
        attribute("sha1", &sha1s[2], "dropper"), attribute("md5", &md5s[2], &format!("dropper - Xchecked via VT: {}", sha1s[2])),
        attribute("ip-dst|port", "192.0.2.1|443", ""), {"type": "hostname", "value": "example.com", "to_ids": false},
    ],
    "Object": [
        {"name": "file", "Attribute": [attribute("filename|md5", &format!("a.exe|{}", md5s[3]), ""), attribute("sha1", &sha1s[3], "")]},
        {"name": "pe-section", "Attribute": [attribute("md5", &hex('9', 32), "")]},
    ]}});
    let mut expected: Vec<_> = md5s
        .iter()
        .zip(&sha1s)
        .map(|(md5, sha1)| sample(&[md5, sha1]))
        .collect();
    expected.push(named(Kind::Address, "192.0.2.1:443"));
    for root in [json!({"response": [event]}), event] {
        let (found, _) = sightings(format!("{root:#}"));
        assert_eq!(subjects(&found), expected);
        let label = &found[0].label;
        assert_eq!(
            (&label.naming, label.severity.as_deref(), found[0].seen),
            (&name("Oddling"), Some("high"), Some(MARCH))
        );
    }
}

#[test]
fn stix_indicators_reach_their_family_through_relationships() {
    let (md5, sha256) = (hex('1', 32), hex('2', 64));
    let pattern = format!(
        "[file:hashes.MD5 = '{md5}' OR file:hashes.'SHA-256' = '{sha256}'] OR [file:name = 'a.b' AND url:value != 'http://example.net'] \
         OR [domain-name:value IN ('example.com', 'example.org') OR url:value = 'http://example.com/it\\'s']"
    );
    let link = |kind, from, to| json!({"type": "relationship", "id": "relationship--1", "relationship_type": kind, "source_ref": from, "target_ref": to});
    let (found, reading) = sightings(json!({"type": "bundle", "id": "bundle--1", "objects": [
        {"type": "indicator", "id": "indicator--1", "pattern": pattern, "valid_from": "2024-03-01T01:00:00+01:00"},
        {"type": "indicator", "id": "indicator--2", "pattern": "[ipv4-addr:value = '192.0.2.1']", "revoked": true},
        link("indicates", "indicator--1", "malware--1"), link("variant-of", "malware--1", "malware--2"),
        {"type": "malware", "id": "malware--1", "name": "Odd 2"}, {"type": "malware", "id": "malware--2", "name": "Oddling"},
    ]}));
    let domains = ["example.com", "example.org"].map(|domain| named(Kind::Domain, domain));
    assert_eq!(
        subjects(&found),
        [
            [
                sample(&[&md5, &sha256]),
                named(Kind::Url, "http://example.com/it's")
            ],
            domains
        ]
        .concat()
    );
    assert_eq!(
        (&found[0].label.naming, found[0].label.variant.as_deref()),
        (&name("Oddling"), Some("Odd 2"))
    );
    assert_eq!((found[0].seen, reading.skipped), (Some(MARCH), 1));
}

#[test]
fn only_the_latest_version_of_a_stix_object_counts_and_none_that_is_revoked() {
    let indicator = |id, millisecond: u8, host| {
        json!({"type": "indicator", "id": id, "modified": format!("2024-03-01T00:00:00.00{millisecond}Z"),
        "pattern": format!("[network-traffic:dst_ref.value = '{host}']")})
    };
    let mut revoked = indicator("indicator--3", 2, "example.org");
    revoked["revoked"] = true.into();
    let (found, reading) = sightings(json!({"objects": [
        indicator("indicator--1", 2, "example.com"), indicator("indicator--1", 1, "example.net"),
        indicator("indicator--2", 1, "192.0.2.1"), indicator("indicator--3", 1, "example.org"), revoked,
        {"type": "malware", "id": "malware--1", "name": "Oddling"},
        {"type": "relationship", "id": "relationship--1", "relationship_type": "indicates", "revoked": true,
            "source_ref": "indicator--1", "target_ref": "malware--1"},
    ]}));
    assert_eq!(
        subjects(&found),
        [
            named(Kind::Domain, "example.com"),
            named(Kind::Address, "192.0.2.1")
        ]
    );
    assert_eq!((&found[0].label.naming, reading.skipped), (&None, 3));
}

#[test]
fn a_tables_late_date_settles_the_order_of_the_early_ones() {
    let (found, reading) =
        events("Report date;Reported family\n1/3/2024;A\n1/3/2024;A\n13/3/2024;B\n");
    assert_eq!(
        found
            .iter()
            .map(|sighting| sighting.seen.unwrap() - MARCH)
            .collect::<Vec<_>>(),
        [0, 0, 12 * DAY]
    );
    assert_eq!(
        (reading.source.as_str(), found[0].label.authority),
        ("mine", Authority::Table)
    );
}

#[test]
fn a_stray_date_in_the_future_does_not_stretch_the_span() {
    let ahead = jiff::Timestamp::now().as_second() + 400 * DAY;
    let (found, reading) = events(format!(
        "date,family\n2024-03-01,A\n2024-03-02,A\n{ahead},A\n"
    ));
    assert_eq!((found.len(), reading.in_future), (3, 1));
    assert_eq!(reading.span.unwrap().end, MARCH + DAY);
}

#[test]
fn what_a_table_leaves_open_is_refused_with_the_flag_that_settles_it() {
    for (text, flag) in [
        ("date,family\n1/3/2024,A\n", "--date-order"),
        (
            "date,family\n13/3/2024,A\n3/13/2024,A\n",
            "other order than line 2",
        ),
        ("when,family\nsoon,A\n", "--date-column"),
        (
            "start date,end date,family\n2024-03-01,2024-03-01,A\n",
            "--date-column",
        ),
        (
            "// saved today\n{\"md5\": 1}",
            "JSON starts on the next line",
        ),
        ("date,what\n2024-03-01,A\n", "--label-column"),
        ("date,site,count\n2024-03-01,A,7\n", "table of counts"),
        ("date,malware,phishing\n2024-03-01,3,7\n", "table of counts"),
        ("{\"data\": [{\"ioc\": ", "cut short"),
    ] {
        assert!(refusal(text).contains(flag), "{text}: {}", refusal(text));
    }
    let options = ReadOptions {
        date_column: Some("When".into()),
        label_column: Some("what".into()),
        ..ReadOptions::default()
    };
    assert_eq!(
        read_all("when,what\n2024-03-01,A\n", &options)
            .unwrap()
            .0
            .events
            .rows[0]
            .seen,
        Some(MARCH)
    );
}

#[test]
fn json_records_are_named_by_the_line_they_start_on_in_utf_16_too() {
    let text = format!(
        "\u{feff}[\n {{\"date\": \"2024-03-01\", \"md5\": \"{}\"}},\n {{\n \"date\": \"soon\", \"md5\": null}}\n]",
        hex('1', 32)
    );
    let bytes: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (found, reading) = try_read(bytes, &ReadOptions::default()).unwrap();
    assert_eq!((found.len(), reading.faults[0].0), (1, 3));
}

#[test]
fn counts_are_told_from_sightings() {
    for (text, content) in [
        ("unique_id,ds,y\na,2024-03-01,1\n", Content::Other),
        (
            "series,period,count,partial\na,2024-03-01,1,false\n",
            Content::Other,
        ),
        ("date,malware,url\n2024-03-01,1,2\n", Content::Other),
        ("Id,Class\nabc,1\n", Content::Other),
        ("date,family\n2024-03-01,A\n", Content::Sightings),
        ("[{\"md5\": \"", Content::Feed),
    ] {
        assert_eq!(
            recognise(
                &malcast_table::Preview::of_bytes(text.as_bytes()),
                &ReadOptions::default()
            ),
            content,
            "{text}"
        );
    }
}
