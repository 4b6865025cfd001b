//! How a table's rows are cut into files changes nothing.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::logs::with_logs;
use super::*;

fn output(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.succeed(&format!("{arguments} --format csv")).stdout
}

#[test]
fn a_file_a_month_gives_what_one_file_gives() {
    let sandbox = with_logs();
    let mut whole = "date,family\n".to_owned();
    for month in 0..24 {
        let name = format!("monthly/{}-{:02}.csv", 2022 + month / 12, month % 12 + 1);
        whole += &std::fs::read_to_string(sandbox.path(&name)).unwrap()["date,family\n".len()..];
    }
    sandbox.write("monthly.csv", whole);
    sandbox.succeed("ingest monthly");
    for command in [
        "counts --every month --by source",
        "counts --every day",
        "forecast --every month",
    ] {
        assert_eq!(
            output(&sandbox, command),
            output(&sandbox, &format!("{command} monthly.csv"))
        );
    }
    assert_eq!(
        series(
            &sandbox,
            "--every month --since 2022-12-01 --until 2023-01-31"
        ),
        ["all: 70 76"]
    );
}

#[test]
fn dated_copies_of_a_growing_table_count_each_row_once() {
    let sandbox = with_logs();
    sandbox.succeed("ingest posts_1123.csv");
    let run = sandbox.succeed("ingest posts_1130.csv");
    assert!(run.stdout.contains("86 new, 1163 already known"), "{run:?}");
    let weeks = "--since 2026-11-02 --until 2026-11-22 --by source";
    assert_eq!(series(&sandbox, weeks), ["posts: 74 69 80"]);
    sandbox.refuse("forget posts_1130", "the sources are: posts");
}

/// A log of some months with weekends, a holiday, and rows that share a time. Its columns are by
/// `shape` a plain table's, a table of hashes', or a log's.
fn random_log(rng: &mut Pcg64, shape: u64) -> (&'static str, Vec<String>) {
    let (holiday, mut rows) = (rng.random_range(20..60), Vec::new());
    let is_open = |seen: &i64| seen % 7 < 5 && !(holiday..holiday + 12).contains(seen);
    for seen in (0..100).filter(is_open) {
        for minute in (1..59).step_by(rng.random_range(9..30)) {
            let families = ["Emotet", "Mirai", "unknown", "benign"];
            let first = rng.random_range(0..4);
            for family in &families[first..(first + rng.random_range(1..3)).min(4)] {
                let (hash, host) = (md5(rng.random_range(0..150)), rng.random_range(0..9));
                let rest = match shape {
                    0 => String::new(),
                    1 => format!(",{hash}"),
                    _ => format!(",{hash},pc{host},{}", rng.random_range(1..4)),
                };
                rows.push(format!("{} 08:{minute:02}:00,{family}{rest}\n", day(seen)));
            }
        }
    }
    let headers = [
        "time,family\n",
        "time,family,md5\n",
        "time,family,md5,host,count\n",
    ];
    (headers[shape as usize], rows)
}

#[test]
fn a_log_cut_at_random_with_overlaps_and_in_any_order_gives_the_same_counts_and_forecast() {
    for seed in 0..18 {
        let (sandbox, mut rng) = (Sandbox::new(), Pcg64::seed_from_u64(seed));
        let (header, rows) = random_log(&mut rng, seed % 3);
        sandbox.write("whole.csv", header.to_owned() + &rows.concat());
        let mut cuts: Vec<_> = (0..rng.random_range(1..8))
            .map(|_| rng.random_range(1..rows.len()))
            .collect();
        cuts.extend([0, rows.len()]);
        cuts.sort_unstable();
        cuts.dedup();
        let mut files = Vec::new();
        for (number, cut) in (0..).zip(cuts.windows(2)) {
            let overlap = [0, 1, 3, 40, rows.len()][rng.random_range(0..5)];
            let mut part = rows[cut[0].saturating_sub(overlap)..cut[1]].to_vec();
            if rng.random_bool(0.3) {
                part.reverse();
            }
            files.push(match seed / 3 % 3 {
                0 => format!("av_{}.csv", day(number)),
                1 => format!("part{number}.csv"),
                _ => format!("{}.csv", char::from(b'a' + number as u8)),
            });
            sandbox.write(&files[number as usize], header.to_owned() + &part.concat());
        }
        files.shuffle(&mut rng);
        for some in files.chunks(3) {
            sandbox.succeed(&format!("ingest {}", some.join(" ")));
        }
        for command in [
            "counts --by family --every day",
            "counts --count sightings",
            "forecast --by family",
        ] {
            let whole = output(&sandbox, &format!("{command} whole.csv"));
            assert_eq!(
                output(&sandbox, command),
                whole,
                "seed {seed}: {command}, {files:?} at {cuts:?}"
            );
        }
    }
}

#[test]
fn a_later_copy_corrects_a_label_to_benign_too_in_either_order() {
    for (header, rests) in [
        ("", [""; 4].map(String::from)),
        (
            ",md5",
            [1, 2, 3, 4].map(|sample| format!(",{}", md5(sample))),
        ),
        (
            ",md5,host",
            [1, 2, 3, 4].map(|sample| format!(",{},pc", md5(sample))),
        ),
    ] {
        let sandbox = Sandbox::new();
        let copy = |labels: &[&str]| {
            let rows = (0..).zip(labels).zip(&rests);
            let rows = rows.map(|((seen, label), rest)| format!("{},{label}{rest}\n", day(seen)));
            format!("date,family{header}\n{}", rows.collect::<String>())
        };
        sandbox.write("av_0103.csv", copy(&["Alder", "Alder", "Alder"]));
        sandbox.write(
            "av_0104.csv",
            copy(&["Alder", "Birch", "False Positive", "Birch"]),
        );
        for files in ["av_0103.csv av_0104.csv", "av_0104.csv av_0103.csv"] {
            for count in ["events", "sightings"] {
                let flags = format!("{files} --by family --count {count}");
                assert_eq!(
                    series(&sandbox, &flags),
                    ["Birch: 2*", "Alder: 1*"],
                    "{header} {flags}"
                );
            }
        }
        let run = sandbox.succeed("ingest av_0103.csv av_0104.csv");
        assert!(
            run.stdout.contains("4 new, 1 already known, 2 updated") && run.stderr.is_empty(),
            "{run:?}"
        );
    }
}

#[test]
fn a_table_of_labels_is_corrected_by_ingesting_it_again() {
    let sandbox = Sandbox::new();
    sandbox.write("feed.csv", daily(0..2));
    for (label, expected) in [
        ("Alder", "Alder: 1*"),
        ("Birch", "Birch: 1*"),
        ("Alder", "Alder: 1*"),
    ] {
        sandbox.write("mine.csv", format!("md5,family\n{},{label}\n", md5(1)));
        sandbox.succeed("ingest feed.csv mine.csv");
        assert_eq!(series(&sandbox, "--by family"), [expected, "Mirai: 1*"]);
    }
}

#[test]
fn a_later_copy_may_change_a_count_a_status_or_its_columns() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a/av.csv",
        "date,family,host,status,count\n2024-01-01,A,pc1,open,2\n2024-01-02,A,pc2,open,1\n",
    );
    sandbox.write("b/av.csv", "Count,Status,Host,Family,Date,site\n2,closed,pc1,A,2024-01-01,HQ\n5,open,pc2,A,2024-01-02,HQ\n");
    assert_eq!(
        series(&sandbox, "a b --by status --where site=HQ"),
        ["open: 5*", "closed: 2*"]
    );
}

#[test]
fn numbered_tables_of_the_same_time_stay_two() {
    let sandbox = Sandbox::new();
    for (name, step) in [("site1.csv", 2), ("site2.csv", 3)] {
        let rows = (0..22).flat_map(|seen| vec![day(seen) + ",A\n"; 1 + seen as usize % step]);
        sandbox.write(name, "date,family\n".to_owned() + &rows.collect::<String>());
    }
    assert_eq!(
        series(&sandbox, "site1.csv site2.csv --by source"),
        ["site2: 13 14 15 1*", "site1: 10 11 10 2*"]
    );
}

#[test]
fn a_smaller_table_of_the_same_name_is_no_corrected_copy() {
    let sandbox = Sandbox::new();
    for (name, family, each_day) in [("hq/av.csv", "Alder", 3), ("lab/av.csv", "Birch", 1)] {
        let rows = (0..5).map(|seen| format!("{},{family}\n", day(seen)).repeat(each_day));
        sandbox.write(name, "date,family\n".to_owned() + &rows.collect::<String>());
    }
    assert_eq!(
        series(&sandbox, "hq lab --by family"),
        ["Alder: 15*", "Birch: 5*"]
    );
}

#[test]
fn a_table_never_joins_a_feed_by_its_file_name() {
    let sandbox = Sandbox::new();
    sandbox.write("feed.csv", daily(0..2));
    sandbox.write("in/malwarebazaar.csv", "date,family\n2024-01-01,A\n");
    sandbox.write("in/shared.csv", "date,family\n2024-01-01,B\n");
    sandbox.succeed("ingest feed.csv --source shared");
    sandbox.succeed("ingest in");
    assert_eq!(
        series(&sandbox, "--by source"),
        ["shared: 2*", "malwarebazaar-table: 1*", "shared-table: 1*"]
    );
}

#[test]
fn a_file_a_day_takes_the_order_of_day_and_month_from_the_others() {
    let sandbox = Sandbox::new();
    for number in 11..14 {
        sandbox.write(
            &format!("av/2024-01-{number}.csv"),
            format!("date,family\n{number}/01/2024,A\n"),
        );
    }
    assert_eq!(series(&sandbox, "av"), ["all: 3*"]);
}

#[test]
fn a_missing_month_is_a_gap_in_one_file_or_in_two() {
    let sandbox = Sandbox::new();
    let rows = |days: std::ops::Range<i64>| days.map(|seen| day(seen) + ",A\n").collect::<String>();
    sandbox.write("av_jan.csv", "date,family\n".to_owned() + &rows(0..31));
    sandbox.write("av_mar.csv", "date,family\n".to_owned() + &rows(60..92));
    sandbox.write(
        "one.csv",
        "date,family\n".to_owned() + &rows(0..31) + &rows(60..92),
    );
    for files in ["av_jan.csv av_mar.csv", "one.csv"] {
        assert_eq!(
            series(&sandbox, &format!("{files} --every month")),
            ["all: 31* - 31 1*"]
        );
    }
}

#[test]
fn rows_that_came_late_are_left_out_as_of_an_earlier_day() {
    let sandbox = Sandbox::new();
    let row = |seen: i64, host: &str| format!("{},A,{host}\n", day(seen));
    let early =
        "date,family,host\n".to_owned() + &(0..4).map(|seen| row(seen, "a")).collect::<String>();
    sandbox.write("av_0104.csv", &early);
    sandbox.write("av_0107.csv", early + &row(2, "late") + &row(6, "a"));
    sandbox.write(
        "one.csv",
        "date,reported,family\n2024-01-01,2024-01-01,A\n2024-01-03,2024-01-07,A\n",
    );
    for (files, then, now) in [("av_0104.csv av_0107.csv", 4, 6), ("one.csv", 1, 2)] {
        assert_eq!(
            series(&sandbox, &format!("{files} --as-of 2024-01-05")),
            [format!("all: {then}*")]
        );
        assert_eq!(
            series(&sandbox, &format!("{files} --as-of 2024-01-07")),
            [format!("all: {now}*")]
        );
    }
}

#[test]
fn a_days_file_without_rows_is_no_error() {
    let sandbox = Sandbox::new();
    let header = "Zeitpunkt,threat,user\n";
    sandbox.write(
        "av/2024-01-01.csv",
        format!("{header}2024-01-01 08:00,Emotet,a\n"),
    );
    sandbox.write("av/2024-01-02.csv", header);
    assert_eq!(series(&sandbox, "av"), ["all: 1*"]);
}
