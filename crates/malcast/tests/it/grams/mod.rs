//! The best n-grams of a corpus.

mod identity;

use crate::sandbox::{Run, Sandbox};

/// Two families of two. `AAAA` marks one, and `BBBB` half of the other.
fn families() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s/alpha/1", "AAAAA");
    sandbox.write("s/alpha/deep/2", "AAAA");
    sandbox.write("s/beta/3", "BBBB");
    sandbox.write("s/beta/4", "");
    sandbox
}

fn lines(run: &Run) -> Vec<&str> {
    run.stdout.lines().collect()
}

fn column(run: &Run, name: &str) -> Vec<String> {
    run.rows()
        .into_iter()
        .map(|mut row| row.remove(name).unwrap())
        .collect()
}

#[test]
fn gain_is_in_bits_and_an_empty_file_counts_as_a_sample() {
    let run = families().succeed("grams s --format csv");
    assert_eq!(lines(&run)[0], "gram,samples,gain");
    assert_eq!(column(&run, "gram"), ["41414141", "42424242"]);
    assert_eq!(column(&run, "samples"), ["2", "1"]);
    // H(1/4) - H(1/2) / 2
    let gains: Vec<f64> = column(&run, "gain")
        .iter()
        .map(|gain| gain.parse().unwrap())
        .collect();
    assert_eq!(gains, [1.0, 0.311278124459]);
}

#[test]
fn each_family_gets_its_own_list() {
    let run = families().succeed("grams s --per-family --rank frequency --format csv");
    assert_eq!(column(&run, "family"), ["alpha", "beta"]);
    assert_eq!(column(&run, "gram"), ["41414141", "42424242"]);
    assert_eq!(column(&run, "in_family"), ["2", "1"]);
}

#[test]
fn labels_by_name_or_hash_give_what_folders_give() {
    let sandbox = families();
    let md5_of_nothing = "d41d8cd98f00b204e9800998ecf8427e";
    sandbox.write(
        "labels.csv",
        format!("id,family\n1,x\n2,x\n3,y\n{md5_of_nothing},y\n"),
    );
    let by_folders = sandbox.succeed("grams s --format csv").stdout;
    sandbox.write("s/alpha/stray", "AAAAB");
    let run = sandbox.succeed("grams s --labels labels.csv --format csv");
    assert_eq!(run.stdout, by_folders);
    assert!(run.stderr.contains("stray"), "{run:?}");
}

#[test]
fn a_flat_folder_is_ranked_by_frequency_only_and_ties_go_to_the_smaller_gram() {
    let sandbox = Sandbox::new();
    sandbox.write("flat/1", "zyxa");
    sandbox.write("flat/2", "zyb");
    let run = sandbox.succeed("grams flat -n 2 -k 3 --rank frequency --format csv");
    assert_eq!(column(&run, "gram"), ["7a79", "7861", "7962"]);
    sandbox.refuse("grams flat", "--rank frequency");
}

#[test]
fn no_gram_spans_an_unknown_byte_or_a_jump_in_a_listing() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "s/x.bytes",
        "00401000 01 02 ?? 03\r\n00401004 04\r\n00402000 05 06\r\n",
    );
    let run = sandbox.succeed("grams s -n 2 --rank frequency --format csv");
    assert_eq!(column(&run, "gram"), ["0102", "0304", "0506"]);
}

#[test]
fn a_listing_that_breaks_halfway_is_named_and_leaves_no_trace() {
    let sandbox = families();
    let clean = sandbox.succeed("grams s --format csv").stdout;
    let line = |number: usize| format!("{:08X}{}\r\n", number * 16, " 41".repeat(16));
    sandbox.write(
        "s/beta/bad.bytes",
        (0..20_000).map(line).collect::<String>() + "not hex at all\r\n",
    );
    let run = sandbox.run("grams s --format csv");
    assert_eq!((run.status, &run.stdout), (1, &clean));
    assert!(run.stderr.contains("bad.bytes"), "{run:?}");
}

#[test]
fn traces_give_grams_of_their_tokens_with_ties_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("s/a/1.trace", "xor push mov xor push");
    sandbox.write("s/b/2.trace", "xor push call");
    let run = sandbox.succeed("grams s -n 2 --rank frequency --format csv");
    assert_eq!(
        column(&run, "gram"),
        ["xor push", "mov xor", "push call", "push mov"]
    );
    sandbox.refuse("grams s --of bytes", "no sample that can be read has bytes");
    sandbox.refuse("grams s --of calls", "no sample that can be read has calls");
}

#[test]
fn little_memory_and_one_thread_change_nothing() {
    let sandbox = Sandbox::new();
    for sample in 1..7u64 {
        let byte =
            |place: u64| ((place * sample).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8;
        sandbox.write(
            &format!("s/{}/{sample}", sample % 2),
            (0..150_000).map(byte).collect::<Vec<_>>(),
        );
    }
    let ample = sandbox.succeed("grams s --format csv");
    let tight = sandbox.succeed("grams s --format csv --memory 1KiB --threads 1");
    assert_eq!(ample.rows().len(), 500);
    assert_eq!(tight.stdout, ample.stdout);
    assert!(tight.stderr.contains("too little"), "{tight:?}");
}

#[test]
fn questions_without_an_answer_are_refused_with_the_cause() {
    let sandbox = families();
    sandbox.write("one/alpha/1", "AAAA");
    sandbox.write("labels.csv", "id,family\nabsent,x\n");
    sandbox.write("table.csv", "id,family,size\n1,x,3\n2,y,4\n");
    sandbox.refuse("grams one", "single family alpha");
    sandbox.refuse("grams s --labels labels.csv", "no label matches");
    sandbox.refuse("grams table.csv", "table of features");
    sandbox.refuse("grams s -n 9", "from 1 to 8");
    sandbox.refuse("grams s -k 0", "1 or more");
    sandbox.refuse("grams absent", "absent");
}
