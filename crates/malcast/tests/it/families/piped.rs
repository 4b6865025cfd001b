//! `classify` answers a list on a pipe while it is being written.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::Value;

use super::corpus::{FAMILIES, binary, filled, listing};
use crate::sandbox::{Run, Sandbox};

/// Only a run that hangs takes so long.
const PATIENCE: Duration = Duration::from_secs(60);

fn trained() -> Sandbox {
    let sandbox = filled("bin", binary);
    sandbox.succeed("train samples --preset paper -o model");
    for family in FAMILIES {
        sandbox.write(&format!("q/{family}"), binary(family, 50));
    }
    sandbox
}

fn start(sandbox: &Sandbox, flags: &str) -> Child {
    let mut command = sandbox.command();
    command.args(format!("classify model --files-from - {flags}").split_whitespace());
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    command.stderr(Stdio::piped()).spawn().unwrap()
}

struct Following {
    child: Child,
    lines: Receiver<String>,
    printed: String,
}

impl Following {
    fn new(sandbox: &Sandbox, flags: &str) -> Self {
        let (mut child, (sender, lines)) = (start(sandbox, flags), channel());
        let stdout = BufReader::new(child.stdout.take().unwrap()).lines();
        std::thread::spawn(move || {
            stdout
                .map_while(Result::ok)
                .all(|it| sender.send(it).is_ok())
        });
        Self {
            child,
            lines,
            printed: String::new(),
        }
    }

    fn send(&mut self, list: impl AsRef<[u8]>) {
        let stdin = self.child.stdin.as_mut().unwrap();
        stdin.write_all(list.as_ref()).unwrap();
    }

    /// Sends a part of the list, and gives the next line that holds `word`.
    fn ask(&mut self, list: &str, word: &str) -> String {
        self.send(list);
        loop {
            let line = self.lines.recv_timeout(PATIENCE).unwrap();
            self.printed += &format!("{line}\n");
            if line.contains(word) {
                return line;
            }
        }
    }

    fn end(mut self) -> Run {
        let output = self.child.wait_with_output().unwrap();
        self.printed
            .extend(self.lines.iter().map(|line| line + "\n"));
        Run {
            status: output.status.code().unwrap(),
            stdout: self.printed,
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

fn piped(sandbox: &Sandbox, list: impl AsRef<[u8]>, flags: &str) -> Run {
    let mut following = Following::new(sandbox, flags);
    following.send(list);
    following.end()
}

#[test]
fn paths_that_come_one_by_one_get_the_rows_of_a_whole_list() {
    let sandbox = trained();
    sandbox.write("q/copy", binary("Alder", 50));
    let paths = ["q/Alder", "q/Birch", "q/copy"];
    for (format, end) in [("csv", "\n"), ("jsonl", "\r\n"), ("csv", "\0")] {
        let flags = format!("--format {format}");
        let mut following = Following::new(&sandbox, &flags);
        for path in paths {
            following.ask(&format!("{path}{end}"), path);
        }
        let whole = sandbox.succeed(&format!("classify model {} {flags}", paths.join(" ")));
        let run = following.end();
        assert_eq!((run.status, run.stdout), (0, whole.stdout));
    }
}

#[test]
fn paths_that_lead_to_no_sample_do_not_end_the_run() {
    let sandbox = trained();
    std::fs::create_dir(sandbox.path("hollow")).unwrap();
    let mut following = Following::new(&sandbox, "--format jsonl");
    assert!(following.ask("gone at 12:00\n", "gone").contains("missing"));
    assert!(following.ask("hollow\n\n-\n", "./-").contains("missing"));
    following.ask("q/Alder\n", "q/Alder");
    assert_eq!(following.end().status, 1);
    assert_eq!(piped(&sandbox, "gone\n", "").status, 2);
    assert_eq!(piped(&sandbox, "", "--format json").stdout, "[]\n");
}

#[test]
fn a_verdict_is_in_the_store_when_it_is_printed() {
    let sandbox = trained();
    let mut following = Following::new(&sandbox, "--record --seen 2025-03-04 --format csv");
    for (count, family) in FAMILIES.into_iter().enumerate() {
        following.ask(&format!("q/{family}\n"), family);
        let counts = sandbox.succeed("counts --format csv").rows();
        assert_eq!(counts[0]["count"], (count + 1).to_string());
    }
    assert_eq!(following.end().status, 0);
}

#[test]
fn a_followed_sample_can_be_dated_by_its_verdict() {
    let sandbox = trained();
    let today = || jiff::Timestamp::now().strftime("%F").to_string();
    let first_day = today();
    let mut following = Following::new(&sandbox, "--record --seen-today --format csv");
    following.ask(&format!("q/{}\n", FAMILIES[0]), FAMILIES[0]);
    assert_eq!(following.end().status, 0);
    let counts = sandbox.succeed("counts --every day --format csv").rows();
    assert_eq!(counts[0]["count"], "1");
    assert!([first_day, today()].contains(&counts[0]["period"]));
}

#[test]
fn a_document_and_the_page_hold_every_batch() {
    let sandbox = trained();
    let mut following = Following::new(&sandbox, "--format json --html page.html");
    following.send("q/Alder\ngone\n");
    let mut remark = String::new();
    let stderr = following.child.stderr.as_mut().unwrap();
    BufReader::new(stderr).read_line(&mut remark).unwrap();
    assert!(remark.contains("gone") && !sandbox.path("page.html").exists());
    following.send("q/Birch");
    let whole = sandbox.run("classify model q/Alder gone q/Birch --format json --html whole.html");
    assert_eq!(following.end().stdout, whole.stdout);
    let page = |name| std::fs::read_to_string(sandbox.path(name)).unwrap();
    assert_eq!(page("page.html"), page("whole.html"));
}

#[test]
fn printed_verdicts_and_lists_in_utf_16_are_read_from_the_pipe() {
    let sandbox = trained();
    sandbox.write("q/a longer name", binary("Alder", 51));
    let expected = sandbox.succeed("classify model q --format csv");
    let mut following = Following::new(&sandbox, "--explain");
    let mut list = String::from('\u{feff}');
    for row in expected.rows() {
        following.ask(&format!("{}\n", row["sample"]), &row["sample"]);
        list += &format!("{}\r\n", row["sample"]);
    }
    let tables = following.end().stdout;
    assert!(tables.ends_with("\n4 named, 0 unknown.\n"), "{tables}");
    let printed = |format| {
        sandbox
            .succeed(&format!("classify model q --format {format}"))
            .stdout
    };
    let lists = ["table", "csv", "json", "jsonl"]
        .map(printed)
        .into_iter()
        .chain([tables]);
    let utf_16 = Vec::from_iter(list.encode_utf16().flat_map(u16::to_le_bytes));
    for list in lists.map(String::into_bytes).chain([utf_16]) {
        assert_eq!(
            piped(&sandbox, list, "--format csv").stdout,
            expected.stdout
        );
    }
}

#[test]
fn a_pair_of_listings_is_one_sample_however_far_apart_in_a_long_list() {
    let sandbox = trained();
    sandbox.write("x.bytes", listing(&binary("Alder", 50)));
    sandbox.write("x.asm", ".text:00401000 55 push ebp\n");
    let between = format!("{}\n", " ".repeat(1023)).repeat(2048);
    let run = piped(
        &sandbox,
        format!("x.bytes\n{between}x.asm\n"),
        "--format jsonl",
    );
    assert_eq!(run.stdout.parse::<Value>().unwrap()["sample"], "x");
}

#[test]
fn a_line_without_an_end_is_refused() {
    let run = piped(&trained(), "a".repeat((1 << 20) + 1), "");
    assert!(run.status == 2 && run.stderr.contains("no list of paths"));
}

#[test]
fn a_reader_that_goes_away_ends_the_run_quietly() {
    let sandbox = trained();
    let mut child = start(&sandbox, "");
    drop(child.stdout.take());
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(b"q/Alder\n").unwrap();
    let mut remarks = String::new();
    child
        .stderr
        .take()
        .unwrap()
        .read_to_string(&mut remarks)
        .unwrap();
    assert_eq!((child.wait().unwrap().code(), &*remarks), (Some(0), ""));
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_a_waiting_run_quietly() {
    let sandbox = trained();
    let mut following = Following::new(&sandbox, "");
    following.ask("q/Alder\n", "q/Alder");
    let _open = following.child.stdin.take();
    let signal = format!("kill -INT {}", following.child.id());
    Run::of(std::process::Command::new("sh").args(["-c", &signal]));
    let run = following.end();
    assert_eq!((run.status, &*run.stderr), (130, ""));
}
