//! What every command keeps to.

use std::fs;
use std::process::Stdio;

use crate::sandbox::Sandbox;

#[test]
fn the_demo_leaves_a_folder_of_other_files_alone() {
    let sandbox = Sandbox::new();
    let own = sandbox.write("work/labels.csv", "mine");
    sandbox.refuse("demo -o work", "holds other files");
    assert_eq!(fs::read(own).unwrap(), b"mine");
}

#[test]
fn terminal_escapes_and_formulas_in_names_stay_text() {
    let sandbox = Sandbox::new();
    let rows = |name| format!("{name},2024-01-01,3\n{name},2024-01-08,4\n");
    sandbox.write(
        "c.csv",
        [
            "unique_id,ds,y\n".to_owned(),
            rows("=cmd|x"),
            rows("\x1b[31mred"),
        ]
        .concat(),
    );
    let shown = sandbox.succeed("forecast c.csv");
    assert!(
        shown.stdout.contains("\\u{1b}[31mred") && !(shown.stdout + &shown.stderr).contains('\x1b')
    );
    assert!(
        sandbox
            .succeed("forecast c.csv --format csv")
            .stdout
            .contains("\n'=cmd|x,")
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let sandbox = Sandbox::new();
    let mut command = sandbox.command();
    command
        .args(["completions", "bash"])
        .stdout(writer)
        .stderr(Stdio::piped());
    let output = command.output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

#[test]
fn the_short_help_has_few_flags_and_the_long_one_has_the_studys_too() {
    let sandbox = Sandbox::new();
    let flags = |words: &str| {
        let help = sandbox.succeed(words).stdout;
        let lines = help.lines().map(str::trim_start);
        Vec::from_iter(
            lines
                .filter(|line| line.starts_with('-'))
                .map(str::to_owned),
        )
    };
    for command in ["train", "evaluate", "features", "forecast", "backtest"] {
        let [short, long] = ["-h", "--help"].map(|flag| flags(&format!("{command} {flag}")));
        let has_preset = |flags: &[String]| flags.iter().any(|flag| flag.starts_with("--preset"));
        assert!((5..=11).contains(&short.len()), "{short:?}");
        assert!(has_preset(&long) && !has_preset(&short));
    }
}
