//! What an output may replace.

use std::fs;

use super::corpus::{binary, filled};
use crate::sandbox::Sandbox;

const COUNTS: &str = "date,count\n2024-01-01,3\n2024-01-08,4\n2024-01-15,3\n";

fn trained() -> Sandbox {
    let sandbox = filled("bin", binary);
    sandbox.succeed("train samples --preset paper -o model");
    sandbox.write("counts.csv", COUNTS);
    sandbox
}

#[track_caller]
fn keeps(sandbox: &Sandbox, command: &str, file: &str, cause: &str) {
    let before = fs::read(sandbox.path(file)).unwrap();
    sandbox.refuse(command, cause);
    assert_eq!(fs::read(sandbox.path(file)).unwrap(), before, "{command}");
}

#[test]
fn a_file_of_the_users_is_replaced_only_by_force_and_an_earlier_output_always() {
    let sandbox = trained();
    sandbox.write("table.csv", "id,family,a\n1,x,1\n2,x,2\n3,y,8\n4,y,9\n");
    let page = "<!doctype html><title>Invoice</title>";
    for (command, file, content) in [
        ("classify model queue --html", "a.html", page),
        ("evaluate samples --preset paper --html", "b.html", page),
        ("report counts.csv -o", "c.html", page),
        ("rules samples -o", "a.yar", "rule mine { condition: true }"),
        (
            "features samples -o",
            "a.csv",
            "id,family,year\na,Alder,2024\n",
        ),
        ("features table.csv -o", "b.csv", "id,family\na,Alder\n"),
        (
            "features samples --preset paper -o",
            "a.arff",
            "@relation iris\n",
        ),
        (
            "features samples --preset paper -o",
            "a.libsvm",
            "1 1:0.5\n2 2:1\n",
        ),
        ("train samples --preset paper -o", "notes", "M"),
    ] {
        let command = format!("{command} {file}");
        sandbox.write(file, content);
        keeps(&sandbox, &command, file, "--force");
        sandbox.succeed(&format!("{command} --force"));
        assert_ne!(fs::read(sandbox.path(file)).unwrap(), content.as_bytes());
        sandbox.succeed(&command);
    }
    sandbox.write("empty.yar", "");
    sandbox.succeed("rules samples -o empty.yar");
    keeps(&sandbox, "rules samples -o model", "model", "--force");
    let rules = fs::read_to_string(sandbox.path("a.yar")).unwrap();
    sandbox.write("a.yar", rules + "private rule mine { condition: true }\n");
    keeps(&sandbox, "rules samples -o a.yar", "a.yar", "--force");
}

#[test]
fn not_even_force_replaces_what_the_run_reads_or_a_store() {
    let sandbox = trained();
    sandbox.succeed("classify model queue --record --db store");
    sandbox.write("samples/Alder/payload.csv", binary("Alder", 20));
    sandbox.write("loose.html", binary("Alder", 21));
    sandbox.write("list", "queue\nloose.html\n");
    sandbox.write("X.bytes", "00401000 4D 5A\n");
    sandbox.write("X.asm", "");
    for (command, file, cause) in [
        (
            "features samples -o",
            "samples/Alder/payload.csv",
            "among the samples",
        ),
        (
            "train samples -o",
            "samples/Alder/Alder-1.bin",
            "among the samples",
        ),
        ("classify model queue --html", "model", "one of the inputs"),
        (
            "classify model --files-from list --html",
            "list",
            "one of the inputs",
        ),
        (
            "classify model --files-from list --html",
            "loose.html",
            "one of the inputs",
        ),
        ("classify model X --html", "X.bytes", "one of the inputs"),
        ("report counts.csv -o", "counts.csv", "one of the inputs"),
        (
            "report counts.csv --factors list -o",
            "list",
            "one of the inputs",
        ),
        ("train samples -o", "store", "is a store"),
    ] {
        keeps(&sandbox, &format!("{command} {file} --force"), file, cause);
    }
    sandbox.refuse("rules samples -o -", "name a file");
}

#[test]
fn an_earlier_page_in_the_queue_is_no_sample() {
    let sandbox = trained();
    let command = "classify model queue --html queue/page.html --format csv";
    assert_eq!(
        sandbox.succeed(command).rows(),
        sandbox.succeed(command).rows()
    );
}

#[test]
fn a_page_is_not_written_under_the_name_of_another_format() {
    let sandbox = trained();
    sandbox.refuse("report counts.csv -o x.pdf --force", "end it in .html");
    assert!(!sandbox.path("x.pdf").exists());
    sandbox.succeed("report counts.csv -o report.2024-01-15");
}
