use malcast_samples::limits::{MAX_STRING_CHARS, MIN_STRING_CHARS};
use malcast_samples::{Sample, Wanted};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::{named, read};

fn strings(sample: Sample) -> Vec<(u64, bool, String)> {
    let strings = sample.strings.unwrap();
    strings
        .iter()
        .map(|one| (one.offset, one.wide, one.text.to_owned()))
        .collect()
}

fn naive(bytes: &[u8]) -> Vec<(u64, bool, String)> {
    let printable = |at: usize| {
        bytes
            .get(at)
            .is_some_and(|byte| (b' '..=b'~').contains(byte))
    };
    let unit = |at: usize| {
        printable(at) && bytes.get(at + 1) == Some(&0) && !printable(at.wrapping_sub(1))
    };
    let mut found = Vec::new();
    for start in 0..bytes.len() {
        for (width, holds) in [(1, &printable as &dyn Fn(usize) -> bool), (2, &unit)] {
            if holds(start.wrapping_sub(width)) {
                continue;
            }
            let offsets = (start..).step_by(width).take_while(|&at| holds(at));
            let text: String = offsets
                .take(MAX_STRING_CHARS)
                .map(|at| bytes[at] as char)
                .collect();
            if text.len() >= MIN_STRING_CHARS {
                found.push((start as u64, width == 2, text));
            }
        }
    }
    found
}

#[test]
fn strings_agree_with_a_naive_search_across_chunks() {
    let mut random = Pcg64::seed_from_u64(3);
    for size in (0..200).chain([300_000]) {
        let mut bytes = Vec::new();
        while bytes.len() < size {
            let wide = random.random_bool(0.5);
            let longest = if random.random_bool(0.05) { 700 } else { 20 };
            for _ in 0..random.random_range(0..longest) {
                bytes.push(random.random_range(b' '..=b'~'));
                bytes.extend(wide.then_some(0));
            }
            bytes.push([0, random.random()][random.random_range(0..2)]);
        }
        bytes.truncate(size);
        assert_eq!(
            strings(
                named("x", bytes.clone())
                    .without_unwrapping()
                    .load(Wanted::STRINGS)
                    .unwrap()
            ),
            naive(&bytes)
        );
    }
}

#[test]
fn a_wide_string_does_not_borrow_the_last_letter_of_a_narrow_one() {
    let found = strings(read("x", b"narrow\0b\0r\0o\0a\0d\0"));
    assert_eq!(
        found,
        [(0, false, "narrow".into()), (7, true, "broad".into())]
    );
}

#[test]
fn strings_of_a_listing_have_addresses_and_stop_at_gaps() {
    let found = strings(read(
        "x.bytes",
        "00401000 41 41 41 ?? 42 42 42 42 42\n00402000 43\n",
    ));
    assert_eq!(found, [(0x40_1004, false, "BBBBB".into())]);
}
