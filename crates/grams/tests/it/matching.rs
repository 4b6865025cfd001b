use malcast_grams::{BREAK, ByteMatcher, Hit, TokenMatcher};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::cases::{Case, pick};

/// Grams of mixed lengths: some of the corpus, some twice, and some just off.
fn some_grams<T: Copy>(case: &Case<T>, seed: u64) -> Vec<Vec<T>> {
    let random = &mut Pcg64Mcg::seed_from_u64(seed);
    let all = case.corpus.samples.concat().concat();
    let mut gram = || {
        let n = pick(random, &[case.n, case.n, 1, 4, 8]);
        let start = random.random_range(0..=all.len().checked_sub(n)?);
        let mut gram = all[start..start + n].to_vec();
        gram.rotate_left(usize::from(random.random_ratio(1, 4)));
        Some(gram)
    };
    (0..seed % 4 * 60).filter_map(|_| gram()).collect()
}

/// First occurrences, where each break takes up one position.
fn search<T: PartialEq>(runs: &[Vec<T>], grams: &[Vec<T>]) -> Vec<Hit> {
    let first = |gram: &[T]| {
        let mut start = 0;
        runs.iter().find_map(|run| {
            let found = run
                .windows(gram.len())
                .position(|window| window == gram)
                .map(|position| start + position);
            start += run.len() + 1;
            found
        })
    };
    (0..grams.len())
        .filter_map(|gram| {
            Some(Hit {
                gram,
                offset: first(&grams[gram])? as u64,
            })
        })
        .collect()
}

#[test]
fn streamed_bytes_give_the_first_offsets_of_a_plain_search() {
    for seed in 0..80 {
        let case = Case::new(seed, |byte| byte);
        let grams = some_grams(&case, seed);
        let matcher = ByteMatcher::new(&grams).unwrap();
        for runs in &case.corpus.samples {
            let (mut scan, mut offset) = (matcher.scan(), 0);
            for run in runs {
                scan.seek(offset);
                run.chunks(case.corpus.piece)
                    .for_each(|piece| scan.push(piece));
                offset += run.len() as u64 + 1;
            }
            assert_eq!(scan.finish(), search(runs, &grams), "seed {seed}");
        }
    }
}

#[test]
fn tokens_give_the_first_offsets_of_a_plain_search() {
    for seed in 0..80 {
        let case = Case::new(seed, |token| u32::from(token) << (seed % 24));
        let grams = some_grams(&case, seed);
        let matcher = TokenMatcher::new(&grams).unwrap();
        for runs in &case.corpus.samples {
            assert_eq!(
                matcher.find(&runs.join(&BREAK)),
                search(runs, &grams),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_gram_is_found_at_every_offset_of_a_long_padded_sample() {
    let matcher = ByteMatcher::new(&[b"\0ab\0"]).unwrap();
    for offset in 0..4200 {
        let mut bytes = vec![0; 4203];
        bytes[offset + 1..][..2].copy_from_slice(b"ab");
        assert_eq!(
            matcher.find(&bytes),
            [Hit {
                gram: 0,
                offset: offset as u64
            }]
        );
    }
}
