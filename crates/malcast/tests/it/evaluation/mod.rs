//! Cross-validation, and clusters of unlabelled samples.

mod clusters;
mod comparisons;
mod figures;
mod in_memory;
mod leaks;
mod splits;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::sandbox::Sandbox;

/// Bytes that depend on the seed alone.
fn noise(seed: usize, length: usize) -> Vec<u8> {
    let mut random = Pcg64::seed_from_u64(seed as u64);
    (0..length).map(|_| random.random::<u8>()).collect()
}

/// A sample that has half of its bytes in common with its family, and none with any other.
fn variant(family: usize, number: usize) -> Vec<u8> {
    [
        noise(family, 400),
        noise(1_000_000 * (family + 1) + number, 400),
    ]
    .concat()
}

/// Writes `FOLDER/F0/0-0.bin` and so on.
fn write_families(
    sandbox: &Sandbox,
    folder: &str,
    families: std::ops::Range<usize>,
    numbers: std::ops::Range<usize>,
) {
    for family in families {
        for number in numbers.clone() {
            sandbox.write(
                &format!("{folder}/F{family}/{family}-{number}.bin"),
                variant(family, number),
            );
        }
    }
}

fn number(value: &serde_json::Value) -> f64 {
    value.as_f64().unwrap()
}
