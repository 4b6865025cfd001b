use std::fs;
use std::io::Read;

use malcast::families::Model;
use sha2::{Digest, Sha256};

use super::corpus::{binary, filled};
use super::format_1::fixture;

fn holds(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|it| it == text.as_bytes())
}

#[test]
fn a_model_keeps_each_samples_hash_name_family_group_and_date() {
    let sandbox = filled("bin", binary);
    let row = |family, n| format!("{family}-{n}.bin,{family},2024-03-0{n},wave {}\n", n % 2);
    let rows = ["Alder", "Birch"].map(|family| String::from_iter((1..5).map(|n| row(family, n))));
    sandbox.write(
        "labels.csv",
        format!("file,family,first_seen,group\n{}", rows.concat()),
    );
    sandbox.succeed("train samples --labels labels.csv -o model");
    let model = Model::from_bytes(&fs::read(sandbox.path("model")).unwrap()).unwrap();
    let samples = model.vectorizer().samples();
    let last = &samples[7];
    assert_eq!((samples.len(), &*last.name), (8, "Birch/Birch-4.bin"));
    assert_eq!(last.sha256, Some(Sha256::digest(binary("Birch", 4)).into()));
    assert_eq!(model.families()[last.family.index()], "Birch");
    assert_eq!(last.group.as_deref(), Some("wave 0"));
    assert_eq!(last.first_seen.unwrap().to_string(), "2024-03-04T00:00:00Z");
}

#[test]
fn no_folder_above_the_corpus_reaches_a_model_a_verdict_or_a_page() {
    let sandbox = filled("bin", binary);
    fs::create_dir_all(sandbox.path("ann/case-7")).unwrap();
    fs::rename(sandbox.path("samples"), sandbox.path("ann/case-7/samples")).unwrap();
    sandbox.write("ann/case-7/good/tool", binary("Office", 0));
    sandbox.succeed("train ann/case-7/samples --benign ann/case-7/good -o model");
    let mut old = Vec::new();
    let mut file = malcast_table::open_one(&fixture("elf.model.gz")).unwrap();
    file.reader.read_to_end(&mut old).unwrap();
    assert!(holds(&old, "case-7"));
    sandbox.write("old", old);
    sandbox.write("queue/elf", fs::read(fixture("elf/1.bin")).unwrap());

    assert!(!holds(&fs::read(sandbox.path("model")).unwrap(), "case-7"));
    for model in ["model", "old"] {
        let run = sandbox.succeed(&format!(
            "classify {model} queue --format csv --html page.html"
        ));
        assert!(
            run.rows()
                .iter()
                .any(|it| it["nearest"].starts_with("Alder/"))
        );
        let page = fs::read(sandbox.path("page.html")).unwrap();
        assert!(!run.stdout.contains("case-7") && !holds(&page, "case-7"));
    }
}

#[test]
fn a_section_of_a_later_release_is_named_and_never_skipped() {
    let sandbox = filled("bin", binary);
    sandbox.succeed("train samples --preset paper -o model");
    let whole = fs::read(sandbox.path("model")).unwrap();
    let (header, body) = whole.split_at(24);
    let after =
        |name: &[u8]| body.windows(name.len()).position(|it| it == name).unwrap() + name.len();
    let raised = |at: usize| [&body[..at], &[body[at] + 1], &body[at + 1..]].concat();
    for (body, part) in [
        ([body, b"\x05notes\x01\0\0\0\0\0\0\0\0"].concat(), "notes"),
        (raised(after(b"pooling")), "pooling"),
        (raised(after(b"features/bytes") + 9), "features/bytes"),
    ] {
        let (checksum, length) = (crc32fast::hash(&body), body.len() as u64);
        let file = [
            &header[..12],
            &checksum.to_le_bytes(),
            &length.to_le_bytes(),
            &body,
        ];
        sandbox.write("model", file.concat());
        sandbox.refuse(
            "inspect model",
            &format!("`{part}` was written by a later malcast"),
        );
    }
}
