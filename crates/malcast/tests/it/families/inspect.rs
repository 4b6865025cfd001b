//! `inspect` on samples.

use std::fs::File;

use super::corpus::{binary, filled, trace};
use crate::sandbox::{Run, Sandbox};

#[test]
fn each_sample_gets_a_row_and_a_missing_one_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("queue/abc", "abc");
    sandbox.write("queue/calls.trace", trace("Alder", 0));
    let run = sandbox.run("inspect queue absent --format csv");
    assert!(run.status == 1 && run.stderr.contains("absent: no such file"));
    let lines = Vec::from_iter(run.stdout.lines());
    assert_eq!(
        lines[0],
        "sample,sha256,kind,size,imphash,tlsh,layers,md5,sha1,overlay,packed"
    );
    // The test vectors of FIPS 180 and RFC 1321.
    assert_eq!(
        lines[1],
        "queue/abc,ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad,other,3,,,,\
         900150983cd24fb0d6963f7d28e17f72,a9993e364706816aba3e25717850c26c9cd0d89d,,false"
    );
    assert_eq!(run.rows()[1]["kind"], "trace");
    sandbox.refuse("inspect absent", "absent: no such file");
}

#[test]
fn a_model_is_told_from_a_sample_by_content_also_on_standard_input() {
    let sandbox = filled("bin", binary);
    sandbox.succeed("train samples --preset paper -o trained.bin");
    sandbox.write("sample.model", binary("Alder", 0));
    for (name, column) in [("trained.bin", "family"), ("sample.model", "sha256")] {
        let named = sandbox.succeed(&format!("inspect {name} --format csv"));
        let mut command = sandbox.command();
        command.args(["inspect", "-", "--format", "csv"]);
        let piped = Run::of(command.stdin(File::open(sandbox.path(name)).unwrap()));
        assert_eq!(named.rows()[0][column], piped.rows()[0][column]);
    }
}
