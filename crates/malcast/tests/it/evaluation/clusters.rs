//! `cluster`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;

use super::{noise, variant, write_families};
use crate::sandbox::{Run, Sandbox};

/// The samples of each cluster.
fn clusters(run: &Run) -> BTreeSet<BTreeSet<String>> {
    assert_eq!(run.status, 0, "{}", run.stderr);
    let mut clusters = BTreeMap::<String, BTreeSet<String>>::new();
    for row in run.rows() {
        clusters
            .entry(row["cluster"].clone())
            .or_default()
            .insert(row["sample"].replace('\\', "/"));
    }
    clusters.into_values().collect()
}

fn sizes(run: &Run) -> Vec<usize> {
    let mut sizes: Vec<usize> = clusters(run).iter().map(BTreeSet::len).collect();
    sizes.sort_unstable();
    sizes
}

/// Whether every cluster's samples have one name up to the last `-`.
fn is_pure(run: &Run) -> bool {
    let families = |cluster: &BTreeSet<String>| {
        cluster
            .iter()
            .map(|name| name.rsplit_once('-').unwrap().0)
            .collect::<BTreeSet<_>>()
            .len()
    };
    clusters(run).iter().all(|cluster| families(cluster) == 1)
}

fn piped(sandbox: &Sandbox, arguments: &str, input: impl AsRef<[u8]>) -> Run {
    let input = File::open(sandbox.write("input", input)).unwrap();
    Run::of(
        sandbox
            .command()
            .args(arguments.split_whitespace())
            .stdin(input),
    )
}

#[test]
fn families_of_any_size_come_out_whole_and_strays_alone() {
    let sandbox = Sandbox::new();
    for (family, size) in [1, 1, 1, 2, 5, 40, 400].into_iter().enumerate() {
        write_families(&sandbox, "pile", family..family + 1, 0..size);
    }
    let run = sandbox.succeed("cluster pile --format csv");
    assert_eq!(sizes(&run), [1, 1, 1, 2, 5, 40, 400]);
    assert!(is_pure(&run));
    assert_eq!(
        sandbox
            .succeed("cluster pile --format csv --threads 1")
            .stdout,
        run.stdout
    );
    let reordered = sandbox
        .succeed("cluster pile/F6 pile/F5 pile/F4 pile/F3 pile/F2 pile/F1 pile/F0 --format csv");
    assert_eq!(clusters(&reordered), clusters(&run));
}

#[test]
fn a_pile_of_one_family_is_one_cluster() {
    for size in [1, 2, 4, 30] {
        let sandbox = Sandbox::new();
        write_families(&sandbox, "pile", 0..1, 0..size);
        assert_eq!(sizes(&sandbox.succeed("cluster pile --format csv")), [size]);
    }
}

#[test]
fn a_library_that_all_samples_hold_joins_none() {
    let sandbox = Sandbox::new();
    for (family, size) in [1, 1, 1, 1, 6, 6].into_iter().enumerate() {
        for number in 0..size {
            sandbox.write(
                &format!("pile/{family}-{number}"),
                [noise(77, 300), variant(family, number)].concat(),
            );
        }
    }
    assert_eq!(
        sizes(&sandbox.succeed("cluster pile --format csv")),
        [1, 1, 1, 1, 6, 6]
    );
}

/// So many strings of 16 letters, which depend on the seed alone.
fn strings(seed: usize, count: usize) -> Vec<String> {
    let letters = noise(seed, 16 * count).into_iter();
    let letters = Vec::from_iter(letters.map(|byte| char::from(b'a' + byte % 26)));
    letters.chunks(16).map(String::from_iter).collect()
}

/// A static ELF file of one segment, which holds a toolchain's code and some strings.
fn executable(toolchain: usize, strings: &[Vec<String>]) -> Vec<u8> {
    let code = noise(500 + toolchain, 4000).into_iter();
    let mut body = Vec::from_iter(code.map(|byte| 0x90 + byte % 10));
    body.extend(strings.concat().join("\0").bytes());
    let size = 84 + body.len() as u32;
    let header = [0x3_0002, 1, 0x1054, 52, 0, 0, 0x20_0034, 1, 0];
    let segment = [1, 0, 0x1000, 0x1000, size, size, 5, 0x1000];
    let mut file = b"\x7fELF\x01\x01\x01\0\0\0\0\0\0\0\0\0".to_vec();
    file.extend(header.into_iter().chain(segment).flat_map(u32::to_le_bytes));
    [file, body].concat()
}

/// Writes each program as each toolchain builds it. Most of every file is one library.
fn write_builds(sandbox: &Sandbox, programs: usize, toolchains: usize) {
    for program in 0..programs {
        for toolchain in 0..toolchains {
            sandbox.write(
                &format!("pile/{program}-{toolchain}"),
                executable(toolchain, &[strings(77, 100), strings(program, 40)]),
            );
        }
    }
}

#[test]
fn executables_cluster_by_program_and_not_by_toolchain() {
    let sandbox = Sandbox::new();
    write_builds(&sandbox, 12, 4);
    let run = sandbox.succeed("cluster pile --format csv");
    assert_eq!(sizes(&run), [4; 12]);
    assert!(is_pure(&run));
    let alone = sandbox.succeed("cluster pile --format csv --threads 1");
    assert_eq!(alone.stdout, run.stdout);
}

#[test]
fn unrelated_executables_on_one_library_stay_alone() {
    let sandbox = Sandbox::new();
    for program in 0..12 {
        let file = executable(0, &[strings(77, 100), strings(program, 120)]);
        sandbox.write(&format!("pile/{program}"), file);
    }
    let run = sandbox.succeed("cluster pile --format csv");
    assert_eq!(sizes(&run), [1; 12]);
    assert!(run.rows().iter().all(|row| row["shared"].is_empty()));
    let loose = sandbox.succeed("cluster pile --format csv --resolution 0.1");
    assert_eq!(sizes(&loose), [12]);
}

#[test]
fn a_large_family_of_executables_that_differ_in_their_settings_is_one_cluster() {
    let sandbox = Sandbox::new();
    for number in 0..400 {
        let file = executable(0, &[strings(777, 100), strings(number, 4)]);
        sandbox.write(&format!("pile/{number}"), file);
    }
    assert_eq!(sizes(&sandbox.succeed("cluster pile --format csv")), [400]);
}

#[test]
fn a_cluster_says_what_its_members_alone_share() {
    let sandbox = Sandbox::new();
    write_builds(&sandbox, 12, 4);
    let found = sandbox.succeed("cluster pile --format json").json();
    for cluster in found["clusters"].as_array().unwrap() {
        let exemplar = cluster["exemplar"].as_str().unwrap();
        let program = exemplar["pile/".len()..].split('-').next().unwrap();
        let own = strings(program.parse().unwrap(), 40);
        let shared = cluster["shared"].as_array().unwrap();
        assert_eq!(shared.len(), 5);
        for piece in shared {
            assert!(
                own.iter().any(|it| piece["content"]["string"] == **it),
                "{piece}"
            );
            assert_eq!(piece["holders"], serde_json::json!({"samples": 4, "of": 4}));
        }
    }
    let first = found["clusters"][0]["shared"][0]["text"].as_str().unwrap();
    assert!(sandbox.succeed("cluster pile").stdout.contains(first));
}

#[test]
fn a_row_gives_the_hash_of_its_file() {
    let sandbox = Sandbox::new();
    sandbox.write("abc", "abc");
    assert_eq!(
        sandbox.succeed("cluster abc --format csv").rows()[0]["sha256"],
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    );
}

/// Three strays and a family of three, nearly all of whose bytes are the library that is returned.
fn write_pile_on_a_library(sandbox: &Sandbox) -> Vec<u8> {
    let library = noise(77, 40_000);
    for (name, own) in [("a-0", 10), ("b-0", 11), ("c-0", 12)] {
        let file = [library.clone(), noise(own, 800)].concat();
        sandbox.write(&format!("pile/{name}"), file);
    }
    for number in 0..3 {
        let file = [library.clone(), variant(9, number)].concat();
        sandbox.write(&format!("pile/d-{number}"), file);
    }
    assert_eq!(sizes(&sandbox.succeed("cluster pile --format csv")), [6]);
    library
}

#[test]
fn what_benign_files_hold_links_nothing() {
    let sandbox = Sandbox::new();
    let library = write_pile_on_a_library(&sandbox);
    sandbox.write("pile/clean/tool", [noise(78, 9000), library].concat());
    write_families(&sandbox, "known", 0..2, 0..4);
    sandbox.succeed("train known --benign pile/clean -o model");
    let run = sandbox.succeed("cluster pile --benign pile/clean --format csv");
    assert_eq!(sizes(&run), [1, 1, 1, 3]);
    assert!(is_pure(&run));
    std::fs::remove_dir_all(sandbox.path("pile/clean")).unwrap();
    let with_model = sandbox.succeed("cluster pile --model model --format csv");
    assert_eq!(clusters(&with_model), clusters(&run));
}

#[test]
fn what_several_families_of_a_model_hold_links_nothing() {
    let sandbox = Sandbox::new();
    let library = write_pile_on_a_library(&sandbox);
    for (family, number) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let file = [library.clone(), variant(family, number)].concat();
        sandbox.write(&format!("known/F{family}/{number}"), file);
    }
    sandbox.succeed("train known -o model");
    let run = sandbox.succeed("cluster pile known/F0 --model model --format csv");
    assert_eq!(sizes(&run), [1, 1, 1, 2, 3]);
}

#[test]
fn a_background_that_cannot_serve_is_named() {
    let sandbox = Sandbox::new();
    write_families(&sandbox, "known", 0..2, 0..4);
    sandbox.write("table.csv", table(0..2, 5));
    sandbox.refuse("cluster table.csv --benign known", "are for files");
    sandbox.refuse("cluster known --benign missing", "missing");
    sandbox.refuse("cluster known --model table.csv", "table.csv");
    sandbox.succeed("train table.csv -o model");
    let run = sandbox.run("cluster known --model model");
    assert!(run.stderr.contains("changes nothing"), "{run:?}");
}

#[test]
fn copies_traces_and_empty_files_may_share_a_pile() {
    let sandbox = Sandbox::new();
    (0..30).for_each(|copy| drop(sandbox.write(&format!("pile/same-{copy}"), noise(5, 500))));
    for number in 0..3 {
        let opcodes = variant(0, number).into_iter().map(|byte| {
            ["mov", "push", "pop", "call", "add", "sub", "xor", "cmp"][usize::from(byte) % 8]
        });
        sandbox.write(
            &format!("pile/code-{number}.trace"),
            opcodes.collect::<Vec<_>>().join(" "),
        );
    }
    sandbox.write("pile/empty-0", "");
    let run = sandbox.succeed("cluster pile --format csv");
    assert_eq!(sizes(&run), [1, 3, 30]);
    assert!(is_pure(&run));
}

#[test]
fn verdicts_in_every_format_stand_for_their_samples() {
    let sandbox = Sandbox::new();
    write_families(&sandbox, "known", 0..3, 0..10);
    write_families(&sandbox, "queue", 2..5, 10..14);
    sandbox.write(
        "queue/F4/4-検体検体検体検体検体検体  two, spaces.bin",
        variant(4, 99),
    );
    sandbox.succeed("train known -o model");
    let expected = clusters(&sandbox.succeed("cluster queue/F3 queue/F4 --format csv"));
    assert_eq!(expected.len(), 2);
    for format in ["table", "csv", "json", "jsonl"] {
        let verdicts = sandbox
            .succeed(&format!(
                "classify model queue --only unknown --explain --format {format}"
            ))
            .stdout;
        let utf16: Vec<u8> = format!("\u{feff}{}", verdicts.replace('\n', "\r\n"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        sandbox.write(&format!("saved.{format}"), utf16);
        assert_eq!(
            clusters(&sandbox.succeed(&format!("cluster saved.{format} --format csv"))),
            expected,
            "{format}"
        );
        for source in ["", "-", "--files-from input"] {
            assert_eq!(
                clusters(&piped(
                    &sandbox,
                    &format!("cluster {source} --format csv"),
                    &verdicts
                )),
                expected,
                "{format} {source}"
            );
        }
        let none = sandbox
            .succeed(&format!(
                "classify model known --only benign --format {format}"
            ))
            .stdout;
        assert!(
            clusters(&piped(&sandbox, "cluster - --format csv", none)).is_empty(),
            "{format}"
        );
    }
}

/// Rows of 40 counts, each near its family's own.
fn table(families: std::ops::Range<usize>, rows: usize) -> String {
    let mut table = format!(
        "id,family{}\n",
        (0..40)
            .map(|column| format!(",x{column}"))
            .collect::<String>()
    );
    for (family, row) in families.flat_map(|family| (0..rows).map(move |row| (family, row))) {
        let cells = noise(family, 40)
            .into_iter()
            .zip(noise(1000 * (family + 1) + row, 40));
        let cells: String = cells
            .map(|(usual, own)| format!(",{}", 10 * u32::from(usual) + u32::from(own)))
            .collect();
        table += &format!("{family}-{row},F{family}{cells}\n");
    }
    table
}

#[test]
fn the_rows_of_a_table_are_clustered() {
    let sandbox = Sandbox::new();
    for rows in [5, 150] {
        sandbox.write("table.csv", table(0..4, rows));
        let run = sandbox.succeed("cluster table.csv --format csv");
        assert_eq!(sizes(&run), [rows; 4]);
        assert!(is_pure(&run));
        assert_eq!(
            piped(&sandbox, "cluster - --format csv", table(0..4, rows)).stdout,
            run.stdout
        );
    }
}

#[test]
fn verdicts_on_rows_choose_among_the_rows_of_their_table() {
    let sandbox = Sandbox::new();
    sandbox.write("known.csv", table(0..3, 20));
    sandbox.write("queue.csv", table(2..6, 8));
    sandbox.succeed("train known.csv -o model");
    sandbox.write(
        "unknown.csv",
        sandbox
            .succeed("classify model queue.csv --only unknown --format csv")
            .stdout,
    );
    let run = sandbox.succeed("cluster queue.csv unknown.csv --format csv");
    assert_eq!(sizes(&run), [8, 8, 8]);
    sandbox.refuse("cluster unknown.csv", "name the table too");
    sandbox.refuse("cluster known.csv unknown.csv", "has no row `3-0`");
}

#[test]
fn what_cannot_be_clustered_is_named() {
    let sandbox = Sandbox::new();
    write_families(&sandbox, "pile", 0..1, 0..3);
    let run = sandbox.run("cluster pile missing --format csv");
    assert!(
        run.status == 1 && run.stderr.contains("missing") && run.rows().len() == 3,
        "{run:?}"
    );
    sandbox.refuse("cluster pile --resolution 0", "from 0.1 to 100");
    let run = piped(&sandbox, "cluster -", "pile/F0/0-0.bin\npile/F0/0-1.bin\n");
    assert!(
        run.status == 2 && run.stderr.contains("--files-from"),
        "{run:?}"
    );
}
