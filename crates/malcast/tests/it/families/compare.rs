//! `compare`, on samples that share pieces at known places.

use super::corpus::{listing, noise};
use crate::sandbox::{Run, Sandbox};

const TEXT: &str = "connect to c2.example";

/// Bytes without strings, of which the first and the last differ between parts.
fn code(part: usize, length: usize) -> Vec<u8> {
    let mut bytes = Vec::from_iter(noise("code", part, length).iter().map(|it| it | 0x80));
    (bytes[0], bytes[length - 1]) = (0x80 + part as u8, 0x80 + part as u8);
    bytes
}

/// `a` and `b` share 700 bytes, 90 bytes, a string and padding.
fn pair() -> Sandbox {
    let (sandbox, text, padding) = (Sandbox::new(), TEXT.as_bytes().to_vec(), vec![0xcc; 64]);
    let a = [
        code(1, 100),
        code(2, 700),
        code(3, 50),
        code(4, 90),
        code(5, 60),
        text.clone(),
        code(6, 9),
        padding.clone(),
    ];
    let b = [
        code(7, 30),
        text,
        code(8, 49),
        code(4, 90),
        code(9, 10),
        code(2, 700),
        code(10, 9),
        padding,
    ];
    sandbox.write("a", a.concat());
    sandbox.write("b", b.concat());
    sandbox
}

fn found(run: &Run) -> Vec<String> {
    let columns = ["kind", "length", "offset_a", "offset_b", "common"];
    let rows = run.rows().into_iter();
    Vec::from_iter(rows.map(|row| columns.map(|it| &*row[it]).join(" ").trim().to_owned()))
}

#[test]
fn shared_pieces_are_found_whole_with_their_offsets_and_padding_is_not() {
    let sandbox = pair();
    let run = sandbox.succeed("compare a b --format csv");
    let expected = [
        "strings 21 1000 30",
        "bytes 700 100 200",
        "bytes 90 850 100",
        "bytes 21 1000 30",
    ];
    assert_eq!(found(&run), expected);
    assert_eq!(run.rows()[0]["content"], TEXT);
    assert_eq!(run.rows()[2]["content"], hex::encode(code(4, 90)));
    let shown = sandbox.succeed("compare a b").stdout;
    assert!(shown.contains("0x3e8") && shown.contains(TEXT), "{shown}");
}

#[test]
fn what_clean_files_hold_is_common() {
    let sandbox = pair();
    sandbox.write("clean/library", [code(11, 40), code(2, 700)].concat());
    sandbox.write("clean/other", &code(4, 90)[..40]);
    let run = sandbox.succeed("compare a b --benign clean --format csv");
    assert_eq!(
        found(&run)[1..],
        [
            "bytes 90 850 100",
            "bytes 21 1000 30",
            "bytes 700 100 200 background"
        ]
    );
    let json = sandbox
        .succeed("compare a b --benign clean --format json")
        .json();
    let bytes = &json["totals"][1];
    assert_eq!(
        [&bytes["a"], &bytes["shared"], &bytes["background"]],
        [1094, 811, 700]
    );
}

#[test]
fn what_several_families_of_a_model_hold_is_common() {
    let sandbox = pair();
    sandbox.write("trained/Alder/1", [code(2, 700), code(4, 90)].concat());
    sandbox.write("trained/Birch/1", [code(2, 700), code(12, 400)].concat());
    sandbox.succeed("train trained -o model");
    let run = sandbox.succeed("compare a b --model model --format csv");
    assert_eq!(
        found(&run)[1..],
        [
            "bytes 90 850 100",
            "bytes 21 1000 30",
            "bytes 700 100 200 background"
        ]
    );
}

#[test]
fn a_listing_gives_its_addresses() {
    let sandbox = pair();
    sandbox.write(
        "b.bytes",
        listing(&std::fs::read(sandbox.path("b")).unwrap()),
    );
    let run = sandbox.succeed("compare a b.bytes --format csv");
    assert_eq!(found(&run)[1], format!("bytes 700 100 {}", 0x40_1000 + 200));
}

#[test]
fn traces_share_runs_of_calls() {
    let sandbox = Sandbox::new();
    let calls =
        |range: std::ops::Range<u32>| String::from_iter(range.map(|it| format!("call{it}\n")));
    sandbox.write("a.trace", calls(0..5) + &calls(100..120) + &calls(200..207));
    sandbox.write(
        "b.trace",
        calls(200..207) + &calls(50..52) + &calls(100..120),
    );
    let run = sandbox.succeed("compare a.trace b.trace --format csv");
    assert_eq!(found(&run), ["calls 20 5 9"]);
}

#[test]
fn each_path_has_to_be_one_sample() {
    let sandbox = pair();
    sandbox.refuse("compare a .", "it holds 2 samples");
    sandbox.refuse("compare absent b", "absent: no such file");
    sandbox.write("empty", "");
    let shown = sandbox.succeed("compare a empty").stdout;
    assert!(shown.contains("They share nothing"), "{shown}");
}
