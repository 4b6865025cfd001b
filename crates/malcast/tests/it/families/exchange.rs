//! Verdicts go out as MISP and STIX, and come back through `ingest`.

use super::corpus::{FAMILIES, binary, filled};
use crate::sandbox::Sandbox;

/// Writes `misp.json` and `stix.json`, on a sample of each family, a copy and an unknown sample.
fn shared(flags: &str) -> Sandbox {
    let sandbox = filled("bin", binary);
    sandbox.succeed("train samples -o first.model");
    sandbox.succeed("update first.model --rename Cedar=Trojan.Ce\"dar.A<22> -o model");
    for family in FAMILIES.into_iter().chain(["Dogwood"]) {
        sandbox.write(&format!("q/{family}"), binary(family, 50));
    }
    sandbox.write("q/copy", binary("Alder", 50));
    for format in ["misp", "stix"] {
        let command = format!("classify model q --seen 2025-03-04 --format {format} {flags}");
        sandbox.write(&format!("{format}.json"), sandbox.succeed(&command).stdout);
    }
    sandbox
}

fn counts(sandbox: &Sandbox, source: &str) -> Vec<String> {
    let run = sandbox.succeed(&format!(
        "counts {source} --by family --every day --format csv"
    ));
    let rows = run.rows().into_iter();
    let mut counts =
        Vec::from_iter(rows.map(|it| format!("{} {} {}", it["series"], it["period"], it["count"])));
    counts.sort();
    counts
}

const NAMED: [&str; 3] = [
    "Alder 2025-03-04 1",
    "Birch 2025-03-04 1",
    "Trojan.Ce\"dar.A<22> 2025-03-04 1",
];

#[test]
fn named_samples_come_back_with_their_families_and_count_once() {
    let sandbox = shared("");
    assert_eq!(counts(&sandbox, "misp.json"), NAMED);
    assert_eq!(counts(&sandbox, "stix.json"), NAMED);
    sandbox.succeed("classify model q/Alder q/Birch --record --seen 2025-03-04");
    sandbox.succeed("ingest misp.json stix.json");
    sandbox.succeed("ingest stix.json misp.json");
    assert_eq!(counts(&sandbox, ""), NAMED);
}

#[test]
fn shared_verdicts_are_no_labels_to_learn_from() {
    let sandbox = shared("--record");
    for file in ["misp.json", "stix.json"] {
        assert_eq!(counts(&sandbox, file), NAMED);
        sandbox.refuse(&format!("train q --labels {file} -o next"), "own verdicts");
    }
}

#[test]
fn a_galaxy_that_an_analyst_adds_overrules_the_verdict() {
    let sandbox = shared("");
    let event = std::fs::read_to_string(sandbox.path("misp.json")).unwrap();
    let tag = r#""malcast:family=\"Birch\"""#;
    let both = format!(r#"{tag}}}, {{"name": "misp-galaxy:malpedia=\"Emotet\"""#);
    sandbox.write("checked.json", event.replace(tag, &both));
    sandbox.succeed("ingest checked.json stix.json");
    assert_eq!(
        counts(&sandbox, ""),
        [NAMED[0], "Emotet 2025-03-04 1", NAMED[2]]
    );
}

#[test]
fn a_result_without_a_name_can_be_ingested() {
    let sandbox = shared("--only unknown");
    let rows = sandbox
        .succeed("ingest misp.json stix.json --format csv")
        .rows();
    assert!(rows.len() == 2 && rows.iter().all(|row| row["new"] == "0"));
}

#[test]
fn only_verdicts_on_files_can_be_shared() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "id,family,a\n1,x,1\n2,x,2\n3,y,8\n4,y,9\n");
    sandbox.refuse(
        "train t.csv -o model --format misp",
        "misp and stix are for",
    );
    sandbox.succeed("train t.csv -o model");
    sandbox.refuse("classify model t.csv --format stix", "have hashes");
    sandbox.refuse("classify model t.csv --seen 2025-03-04", "--seen goes with");
}
