//! Kills, full disks and rivals, for real.

use std::process::{Child, Stdio};
use std::time::Instant;

use super::*;

const BEFORE: [&str; 1] = ["all: 7 0*"];
const AFTER: [&str; 1] = ["all: 30007 0*"];

fn many(samples: std::ops::Range<u64>) -> String {
    export(
        7,
        samples.map(|sample| (sample as i64 % 7, sample, "Mirai")),
    )
}

/// A store of 7 samples, and `big.csv` with 30,000 more.
fn prepared() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("small.csv", daily(0..7));
    sandbox.write("big.csv", many(0..30_007));
    sandbox.succeed("ingest small.csv");
    sandbox
}

fn start(sandbox: &Sandbox, file: &str) -> Child {
    sandbox
        .command()
        .args(["ingest", file])
        .stdout(Stdio::null())
        .spawn()
        .unwrap()
}

#[test]
fn a_kill_at_any_moment_leaves_all_or_nothing_and_a_rerun_completes() {
    const MOMENTS: u32 = 8;
    let sandbox = prepared();
    let small = std::fs::read(sandbox.path("default.db")).unwrap();
    let started = Instant::now();
    sandbox.succeed("ingest big.csv");
    let whole = started.elapsed();
    for moment in 0..MOMENTS {
        sandbox.write("default.db", &small);
        let mut ingest = start(&sandbox, "big.csv");
        std::thread::sleep(whole * moment / (MOMENTS - 1));
        ingest.kill().unwrap();
        ingest.wait().unwrap();
        let left = series(&sandbox, "");
        assert!(left == BEFORE || left == AFTER, "{left:?}");
        sandbox.succeed("ingest big.csv");
        assert_eq!(series(&sandbox, ""), AFTER);
    }
}

/// Runs the ingest where no file may grow past so many blocks, of 512 or 1,024 bytes by the shell.
#[cfg(unix)]
fn ingest_with_room(sandbox: &Sandbox, prelude: &str, blocks: usize) -> crate::sandbox::Run {
    let script = format!(
        "{prelude} ulimit -c 0; ulimit -f {blocks}; exec \"$0\" ingest big.csv --db default.db"
    );
    let mut shell = std::process::Command::new("sh");
    crate::sandbox::Run::of(shell.current_dir(sandbox.path("")).args([
        "-c",
        &script,
        env!("CARGO_BIN_EXE_malcast"),
    ]))
}

#[cfg(unix)]
#[test]
fn a_disk_that_takes_no_more_is_named_and_costs_nothing() {
    let sandbox = prepared();
    let run = ingest_with_room(&sandbox, "trap '' XFSZ;", 2048);
    assert!(
        run.status == 2 && run.stderr.contains("make room on the disk"),
        "{run:?}"
    );
    assert_eq!(series(&sandbox, ""), BEFORE);
    sandbox.succeed("ingest big.csv");
    assert_eq!(series(&sandbox, ""), AFTER);
}

/// Unless it is ignored, the limit's signal kills the program in the middle of its commit.
#[cfg(unix)]
#[test]
fn a_kill_with_the_file_half_written_is_rolled_back() {
    let sandbox = prepared();
    let small = std::fs::read(sandbox.path("default.db")).unwrap();
    assert_eq!(ingest_with_room(&sandbox, "", 2048).status, -1);
    assert_ne!(std::fs::read(sandbox.path("default.db")).unwrap(), small);
    assert_eq!(series(&sandbox, ""), BEFORE);
    sandbox.succeed("ingest big.csv");
    assert_eq!(series(&sandbox, ""), AFTER);
}

/// The limit is raised until the migration fits, so it is killed at many points of its writing.
#[cfg(unix)]
#[test]
fn a_killed_migration_leaves_the_store_of_format_1() {
    let mut half_written = 0;
    for blocks in (32..).step_by(64) {
        let sandbox = format_1::frozen();
        let (before, bytes) = (format_1::rows_of_format_1(&sandbox), || {
            std::fs::read(sandbox.path("default.db")).unwrap()
        });
        let whole = bytes();
        sandbox.write("big.csv", "date,family\n2024-01-01,Other\n");
        if ingest_with_room(&sandbox, "", blocks).status != -1 {
            assert_eq!(query(&sandbox, "PRAGMA user_version"), ["2"]);
            break;
        }
        half_written += usize::from(bytes() != whole);
        assert_eq!(series(&sandbox, "--source malwarebazaar"), ["all: 2 3 0*"]);
        assert_eq!(
            (format_1::rows_of_format_1(&sandbox), bytes()),
            (before, whole)
        );
    }
    assert!(half_written > 0);
}

#[test]
fn ingests_at_once_take_turns_even_to_make_the_store() {
    let sandbox = Sandbox::new();
    let files = [
        ("a.csv", 0..20_000),
        ("b.csv", 10_000..30_007),
        ("c.csv", 0..7),
    ];
    for (name, samples) in &files {
        sandbox.write(name, many(samples.clone()));
    }
    for mut ingest in files.map(|(name, _)| start(&sandbox, name)) {
        assert!(ingest.wait().unwrap().success());
    }
    assert_eq!(series(&sandbox, ""), AFTER);
}
