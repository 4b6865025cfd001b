//! `grams` knows and labels samples as `train` does.

use super::column;
use crate::sandbox::Sandbox;

#[test]
fn a_report_is_labelled_by_the_hash_of_the_file_that_was_run() {
    let sandbox = Sandbox::new();
    let mut labels = "sha256,family\n".to_owned();
    for (digit, family, call) in [("a", "Alder", "NtOpenKey"), ("b", "Birch", "NtClose")] {
        let hash = digit.repeat(64);
        let report = serde_json::json!({
            "info": {"id": 1},
            "target": {"file": {"sha256": hash}},
            "behavior": {"processes": [{"calls": [{"api": call}]}]},
        });
        sandbox.write(&format!("s/{family}.json"), report.to_string());
        labels += &format!("{hash},{family}\n");
    }
    sandbox.write("labels.csv", labels);
    let run = sandbox.succeed("grams s --labels labels.csv -n 1 --format csv");
    assert_eq!(column(&run, "gram"), ["ntclose", "ntopenkey"]);
    assert_eq!(column(&run, "gain"), ["1", "1"]);
}

#[test]
fn members_of_one_name_each_count_once() {
    let mut archive = tar::Builder::new(Vec::new());
    for trace in ["mov", "push"] {
        let mut header = tar::Header::new_gnu();
        header.set_size(trace.len() as u64);
        archive
            .append_data(&mut header, "a.trace", trace.as_bytes())
            .unwrap();
    }
    let sandbox = Sandbox::new();
    sandbox.write("s.tar", archive.into_inner().unwrap());
    let run = sandbox.succeed("grams s.tar -n 1 --rank frequency --format csv");
    assert_eq!(column(&run, "gram"), ["mov", "push"]);
    assert_eq!(column(&run, "samples"), ["1", "1"]);
}

#[test]
fn a_name_that_different_files_of_one_size_have_labels_neither() {
    let sandbox = Sandbox::new();
    for (path, content) in [
        ("1/x", "XXXX"),
        ("2/x", "YYYY"),
        ("1/a", "AAAA"),
        ("2/a", "AAAA"),
        ("b", "BBBB"),
    ] {
        sandbox.write(&format!("s/{path}"), content);
    }
    sandbox.write("labels.csv", "id,family\nx,Alder\na,Alder\nb,Birch\n");
    let run = sandbox.succeed("grams s --labels labels.csv --format csv");
    assert_eq!(column(&run, "gram"), ["41414141", "42424242"]);
    assert_eq!(column(&run, "samples"), ["2", "1"]);
}

#[test]
fn a_note_among_traces_does_not_turn_the_count_to_bytes() {
    let sandbox = Sandbox::new();
    sandbox.write("s/Alder/a.trace", "mov");
    sandbox.write("s/Birch/b.trace", "push");
    sandbox.write("s/Birch/README", "Traces of Birch.");
    assert_eq!(
        column(&sandbox.succeed("grams s -n 1 --format csv"), "gram"),
        ["mov", "push"]
    );
}
