//! What Splunk, Elastic, Sentinel and Defender export.

use serde_json::{Value, json};

use super::logs::with_logs;
use super::*;

#[test]
fn exports_of_splunk_elastic_and_sentinel_need_no_flag() {
    let sandbox = with_logs();
    assert_eq!(series(&sandbox, "splunk.jsonl --by family"), ["Emotet: 2*"]);
    assert_eq!(series(&sandbox, "ecs.jsonl --by family"), ["Emotet: 1*"]);

    let splunk = |preview, dest| json!({"preview": preview, "offset": 0, "result": {"_time": "2024-01-01T08:00:00.000+00:00", "date": "2023-12-01", "host": "sensor", "dest": dest, "signature": "Emotet"}});
    let lines = [
        splunk(true, "a"),
        splunk(false, "a"),
        splunk(false, "b"),
        json!({"preview": false, "lastrow": true}),
    ];
    sandbox.write("search.json", lines.map(|line| line.to_string()).join("\n"));
    let hit = |host| json!({"_index": "logs", "_id": host, "_source": {"@timestamp": "2024-01-01T08:00:00Z", "host": {"name": host, "os": {"family": "windows"}}, "threat": {"software": {"name": "Emotet"}}}});
    sandbox.write("hits.jsonl", format!("{}\n{}\n", hit("a"), hit("b")));
    sandbox.write("query_data.csv", "TenantId,TimeGenerated [UTC],DeviceName,ThreatName,Type\n1,\"1/13/2024, 8:00:00.000 AM\",a,Trojan:Win32/Emotet.A,T\n1,\"1/13/2024, 8:00:00.000 AM\",b,Trojan:Win32/Emotet.A,T\n");
    let columns = ["TimeGenerated", "Score", "Computer", "ThreatName"];
    let rows = ["a", "b"].map(|host| json!(["2024-01-01T08:00:00Z", null, host, "Emotet"]));
    let described = columns.map(|name| json!({"name": name, "type": "string"}));
    let found = ["a", "b"].map(|host| json!({"Timestamp": "2024-01-01T08:00:00Z", "DeviceName": host, "AdditionalFields": {"ThreatName": "Emotet"}}));
    let replies = [
        (
            "elastic.json",
            json!({"took": 1, "timed_out": false, "hits": {"hits": [hit("a"), hit("b")]}}),
        ),
        (
            "sentinel.json",
            json!({"tables": [{"name": "PrimaryResult", "columns": described, "rows": rows}]}),
        ),
        (
            "rows.json",
            json!({"preview": false, "fields": columns, "rows": rows}),
        ),
        ("defender.json", json!({"Schema": [], "Results": found})),
    ];
    let files = replies.map(|(file, reply)| {
        sandbox.write(file, format!("{reply:#}"));
        file
    });
    for file in files
        .into_iter()
        .chain(["search.json", "hits.jsonl", "query_data.csv"])
    {
        assert_eq!(
            series(&sandbox, &format!("{file} --by family --count hosts")),
            ["Emotet: 2*"],
            "{file}"
        );
    }
    for path in ["host.os.family", "_source.host.os.family", "os.family"] {
        assert_eq!(
            series(&sandbox, &format!("hits.jsonl --by {path}")),
            ["windows: 2*"]
        );
    }
}

const TIME: &str = "2024-01-15T08:00:00Z";

#[track_caller]
fn assert_two_of_emotet(file: &str, text: impl ToString) {
    let sandbox = Sandbox::new();
    sandbox.write(file, text.to_string());
    assert_eq!(
        series(&sandbox, &format!("{file} --by family")),
        ["Emotet: 2*"]
    );
}

fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records
        .into_iter()
        .map(|record| format!("{record}\n"))
        .collect()
}

#[test]
fn an_operating_systems_family_and_a_code_signature_are_no_label() {
    for rule in ["rule.name", "kibana.alert.rule.name"] {
        let alert = |host| json!({"@timestamp": TIME, "host": {"name": host, "os": {"family": "windows"}}, "process": {"code_signature": {"exists": true}}, rule: "Windows.Trojan.Emotet"});
        assert_two_of_emotet("alerts.jsonl", lines(["a", "b"].map(alert)));
    }
    let row = |host| format!("{TIME},{host},Windows,1.403.7,Emotet\n");
    let header = "TimeGenerated,Computer,OSFamily,SignatureVersion,Threat";
    assert_two_of_emotet("status.csv", format!("{header}\n{}{}", row("a"), row("b")));
}

#[test]
fn replies_by_row_by_column_and_by_field_give_the_same_events() {
    let names = ["@timestamp", "host.name", "rule.name"];
    let described = names.map(|name| json!({"name": name, "type": "keyword"}));
    let rows = json!([[TIME, "a", "Emotet"], [TIME, null, "Emotet"]]);
    let columns = json!([[TIME, TIME], ["a", null], ["Emotet", "Emotet"]]);
    let hit = json!({"_id": "1", "fields": {"@timestamp": [TIME], "rule.name": ["Emotet"], "count": [2]}});
    for reply in [
        json!({"columns": described, "values": rows}),
        json!({"columns": described, "values": columns}),
        json!({"preview": false, "messages": [], "fields": names, "columns": columns}),
        json!({"hits": {"hits": [hit]}}),
        json!({"hits": {"events": [hit]}}),
    ] {
        assert_two_of_emotet("reply.json", reply);
    }
}

#[test]
fn a_label_is_found_in_a_cell_of_json_and_in_an_alerts_title() {
    let fields = r#"{"WasRemediated":true,"ThreatName":"Trojan:Win32/Emotet.A"}"#;
    let found = ["a", "b"]
        .map(|host| json!({"Timestamp": TIME, "DeviceName": host, "AdditionalFields": fields}));
    assert_two_of_emotet("hunt.json", json!({"schema": [], "results": found}));
    let row = |host| format!("{TIME},{host},\"{}\"\n", fields.replace('"', "\"\""));
    assert_two_of_emotet(
        "hunt.csv",
        format!(
            "Timestamp,DeviceName,AdditionalFields\n{}{}",
            row("a"),
            row("b")
        ),
    );
    assert_two_of_emotet(
        "alerts.csv",
        "TimeGenerated [Local Time],StartTime [Local Time],AlertName,CompromisedEntity\n\
         2024-01-15 08:00,2024-01-01 08:00,'Emotet' malware was prevented,a\n\
         2024-01-15 09:00,2024-01-08 08:00,An active 'Emotet' malware was blocked,b\n",
    );
}

#[test]
fn splunks_messages_are_skipped_and_a_value_that_it_lists_twice_is_one() {
    let result = |signature| json!({"preview": false, "result": {"_time": TIME, "dest": "a", "signature": signature}});
    let message = json!({"preview": false, "messages": [{"type": "INFO", "text": "Done"}]});
    let records = [
        message,
        result(json!("Emotet")),
        result(json!(["Emotet", "Emotet"])),
    ];
    assert_two_of_emotet("search.json", lines(records));
}

#[test]
fn an_abbreviation_of_several_zones_is_read_in_the_given_one() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "search.csv",
        "_time,dest,signature\n2024-01-15 20:00:00.000 CST,a,Emotet\n",
    );
    sandbox.refuse("ingest search.csv", "--timezone");
    sandbox.refuse("ingest search.csv --timezone Europe/Berlin", "CST");
    sandbox.succeed("ingest search.csv --timezone America/Chicago");
    assert_eq!(
        query(&sandbox, "SELECT time FROM events"),
        ["2024-01-16 02:00:00"]
    );
}
