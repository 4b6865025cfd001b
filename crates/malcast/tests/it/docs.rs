//! Runs every command that the README, the docs and `--help` show, in the demo's folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::sandbox::{Run, Sandbox};

const PROGRAM: &str = env!("CARGO_BIN_EXE_malcast");

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let docs = fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|end| end == "md"));
    pages.chain([root.join("README.md")]).collect()
}

/// The commands of a page's `sh` blocks, but for those that build and install malcast.
fn commands(page: &str) -> Vec<String> {
    let blocks = page
        .split("```sh\n")
        .skip(1)
        .filter_map(|rest| rest.split("```").next());
    let script = blocks
        .collect::<String>()
        .replace("\\\n", " ")
        .replace("cargo run --release --", "malcast");
    let builds = |line: &str| {
        ["cargo ", "pip ", "maturin ", ".ci/", "benchmarks/"]
            .iter()
            .any(|tool| line.starts_with(tool))
    };
    script
        .lines()
        .filter(|line| !builds(line))
        .map(str::to_owned)
        .collect()
}

/// A folder as the demo leaves it. The demo itself runs once.
fn demo_folder() -> Sandbox {
    static FILES: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
        let sandbox = Sandbox::new();
        let shown = sandbox.succeed("demo -o .").stdout;
        for outcome in ["6 named, 4 unknown", "surge", "stopped"] {
            assert!(shown.contains(outcome), "{shown}");
        }
        let root = sandbox.path("");
        let paths = walkdir::WalkDir::new(&root)
            .into_iter()
            .map(|entry| entry.unwrap().into_path());
        let read = |path: PathBuf| {
            (
                path.strip_prefix(&root).unwrap().display().to_string(),
                fs::read(&path).unwrap(),
            )
        };
        paths.filter(|path| path.is_file()).map(read).collect()
    });
    let sandbox = Sandbox::new();
    for (name, content) in FILES.iter() {
        sandbox.write(name, content);
    }
    sandbox
}

fn run_in(sandbox: &Sandbox, script: &str) -> Run {
    let folder = Path::new(PROGRAM).parent().unwrap().display();
    let path = format!("{folder}:{}", std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell
        .args(["-c", script])
        .current_dir(sandbox.path(""))
        .env("PATH", &path);
    Run::of(shell.env("MALCAST_DB", sandbox.path("sightings.db")))
}

fn run_in_demo(commands: &[String]) {
    let sandbox = demo_folder();
    for line in commands {
        let downloads = [
            "http:",
            "https:",
            "ingest malwarebazaar",
            "ingest threatfox",
            "ingest urlhaus",
        ];
        assert!(
            !downloads.iter().any(|word| line.contains(word)),
            "`{line}` would use the network"
        );
        let run = run_in(&sandbox, line);
        let expected = if line.contains("--fail-on-alert") && !line.contains("||") {
            3
        } else {
            0
        };
        assert_eq!(run.status, expected, "{line}\n{}", run.stderr);
    }
}

#[test]
fn every_command_in_the_docs_works() {
    let pages = pages()
        .into_iter()
        .map(|page| commands(&fs::read_to_string(page).unwrap()));
    let pages: Vec<_> = pages.filter(|commands| !commands.is_empty()).collect();
    assert!(pages.len() > 5);
    pages.iter().for_each(|commands| run_in_demo(commands));
}

#[test]
fn every_command_in_the_docs_of_the_first_release_still_works() {
    let pages = include_str!("docs-0.1.0.txt").split("\n# docs/");
    let pages = Vec::from_iter(pages.map(commands));
    assert!(pages.len() > 5);
    pages.iter().for_each(|commands| run_in_demo(commands));
}

#[test]
fn the_daily_job_tells_its_alerts_once() {
    let page = pages()
        .into_iter()
        .find(|page| page.ends_with("alerts.md"))
        .unwrap();
    let page = fs::read_to_string(page).unwrap();
    let script = commands(page.split_once("## A job that runs every day").unwrap().1).join("\n");
    let sandbox = demo_folder();
    let [first, second] = [(); 2].map(|()| run_in(&sandbox, &script).stdout);
    assert!(
        first.contains("- surge `Cedar`") && second.is_empty(),
        "{first}{second}"
    );
    let metrics = fs::read_to_string(sandbox.path("malcast.prom")).unwrap();
    assert!(metrics.contains("malcast_alert_excess{series=\"Cedar\""));
}

#[test]
fn every_command_has_an_example_that_works() {
    let sandbox = Sandbox::new();
    let help = sandbox.succeed("--help").stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next());
    let mut examples = Vec::new();
    for name in names.filter(|name| *name != "help") {
        let help = sandbox.succeed(&format!("{name} --help")).stdout;
        let shown = help
            .lines()
            .skip_while(|line| !line.starts_with("Example"))
            .map(str::trim);
        let before = examples.len();
        examples.extend(
            shown
                .filter(|line| line.starts_with("malcast "))
                .map(str::to_owned),
        );
        assert!(examples.len() > before, "`{name} --help` has no example");
    }
    assert!(examples.len() > 15);
    // The examples of `forget` take away what the others read.
    examples.sort_by_key(|line| line.starts_with("malcast forget"));
    run_in_demo(&examples);
}
