use super::corpus::{
    FAMILIES, assert_guessed, binary, column, disassembly, filled, listing, trace,
};
use crate::sandbox::Sandbox;

#[test]
fn each_kind_of_feature_names_families_alone() {
    let traces = (
        filled("trace", trace),
        &["calls", "token-counts", "markov", "patterns", "sketches"][..],
    );
    let binaries = (
        filled("bin", binary),
        &[
            "bytes",
            "strings",
            "byte-counts",
            "byte-markov",
            "byte-patterns",
        ][..],
    );
    for (sandbox, features) in [traces, binaries] {
        for feature in features {
            let summary = sandbox
                .succeed(&format!(
                    "train samples --features {feature} -o model --format json"
                ))
                .json();
            assert_eq!(
                summary["views"][0]["features"],
                serde_json::json!([feature])
            );
            assert_guessed(&sandbox.succeed("classify model queue --format csv"), 9);
        }
    }
}

#[test]
fn which_files_are_on_disk_is_no_evidence() {
    let sandbox = Sandbox::new();
    let write = |path: &str, family, number, (bytes, asm)| {
        if bytes {
            sandbox.write(&format!("{path}.bytes"), listing(&binary(family, number)));
        }
        if asm {
            sandbox.write(&format!("{path}.asm"), disassembly(family, number));
        }
    };
    for (family, files) in FAMILIES
        .into_iter()
        .zip([(true, false), (true, true), (false, true)])
    {
        (0..10)
            .for_each(|number| write(&format!("samples/{family}/{number}"), family, number, files));
        write(&format!("queue/{family}-both"), family, 20, (true, true));
    }
    write("queue/Birch-bytes", "Birch", 21, (true, false));
    write("queue/Birch-asm", "Birch", 22, (false, true));
    for flags in ["", "--preset paper"] {
        sandbox.succeed(&format!("train samples -o model {flags}"));
        assert_guessed(&sandbox.succeed("classify model queue --format csv"), 5);
    }
}

#[test]
fn a_sample_that_shares_no_view_is_an_error_but_an_empty_one_is_unknown() {
    let sandbox = filled("trace", trace);
    sandbox.succeed("train samples --preset paper -o model");
    sandbox.write("program", binary("Alder", 0));
    sandbox.write("nothing", "");
    sandbox.write("blank.trace", "\n");
    let run = sandbox.run("classify model program nothing blank.trace --format csv");
    assert_eq!(run.status, 1);
    assert!(
        run.stderr
            .contains("program: it has bytes, but the model knows only calls"),
        "{run:?}"
    );
    assert_eq!(
        column(&run, "family").into_values().collect::<Vec<_>>(),
        ["unknown", "unknown"]
    );
    sandbox.refuse(
        "train samples --features imports -o model",
        "the samples have opcodes, calls; choose other features",
    );
}
