//! The model file. The input is a body, which gets a true header so that the checksum lets it pass.
#![no_main]

use malcast_families::tables::{FeatureColumn, FeatureTable};
use malcast_families::{Model, VerdictOptions};
use malcast_samples::Handle;

/// Between them, these have every view of a file.
const SAMPLES: [(&str, &str); 3] = [
    (
        "a.bin",
        "MZ and some text, which is long enough for strings",
    ),
    (
        "b.asm",
        ".text:00401000 55 push ebp\n.text:00401001 C3 retn",
    ),
    (
        "c.trace",
        "ntopenfile ntreadfile ntreadfile ntclose ntopenfile",
    ),
];

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    (1..=Model::FORMAT_VERSION).for_each(|version| open(version, body));
});

fn open(version: u32, body: &[u8]) {
    let file = [
        &b"MALCAST\x1a"[..],
        &version.to_le_bytes(),
        &crc32fast::hash(body).to_le_bytes(),
        &(body.len() as u64).to_le_bytes(),
        body,
    ];
    if let Ok(model) = Model::from_bytes(&file.concat()) {
        exercise(&model);
    }
}

/// A model that loads must answer every question without a panic.
fn exercise(model: &Model) {
    model.summary();
    model.suspects();
    let options = VerdictOptions {
        refusal: Some(0.1),
        evidence: 10,
        ..VerdictOptions::default()
    };
    for (name, content) in SAMPLES {
        let _ = model.classify(&Handle::from_bytes(name, content.into(), None), &options);
    }
    let columns = model.vectorizer().headings().into_iter();
    let table = FeatureTable {
        ids: vec!["1".to_owned()],
        columns: columns
            .map(|heading| FeatureColumn {
                name: heading.name,
                values: [1.0].into_iter().collect(),
            })
            .collect(),
        ..FeatureTable::default()
    };
    if let Ok((measure, _)) = model.vectorizer().measure_table(&table) {
        model.classify_measured(&[measure(0)], &options);
    }
}
