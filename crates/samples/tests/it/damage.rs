use malcast_samples::Error;
use malcast_samples::limits::MAX_IMPORTS;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::fixtures::*;
use crate::try_read;

fn every_kind() -> Vec<(&'static str, Vec<u8>)> {
    let hex = "00401000 56 8D 44 24 08 50 8B F1 E8 1C 1B 00 00 C7 06 08\r\n00401010 ?? 41\r\n";
    vec![
        ("pe", pe(CODE)),
        ("dotnet", dotnet()),
        ("elf", elf(X86)),
        ("mach-o", mach_o()),
        ("universal", universal()),
        ("x.asm", LISTING.to_vec()),
        ("x.bytes", hex.repeat(3).into()),
        ("x.trace", OPCODES.repeat(5).into()),
        ("x.json", REPORT.into()),
    ]
}

/// Binary files always give their bytes; text may be refused, by name.
fn check(name: &str, file: &[u8]) {
    match try_read(name, file) {
        Ok(sample) => {
            let numbers = sample.structure.unwrap_or_default();
            assert!(
                numbers
                    .iter()
                    .all(|(_, value)| value.is_finite() && value >= 0.0)
            );
            assert!(
                name.contains('.')
                    || crate::content(&crate::named(name, file).without_unwrapping()) == file
            );
        }
        Err(Error::Malformed { name: named, .. }) => assert!(named == name && name.contains('.')),
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn every_kind_survives_being_cut_anywhere() {
    for (name, file) in every_kind() {
        (0..file.len()).for_each(|length| check(name, &file[..length]));
    }
}

#[test]
fn every_kind_survives_flipped_bytes_and_absurd_numbers() {
    let mut random = Pcg64::seed_from_u64(5);
    for (name, file) in every_kind() {
        for _ in 0..2000 {
            let mut damaged = file.clone();
            for _ in 0..random.random_range(1..12) {
                let value = *[0, 0x7f, 0x80, 0xff, random.random()]
                    .choose(&mut random)
                    .unwrap();
                let rest = damaged.iter_mut().skip(random.random_range(0..file.len()));
                rest.take(1 << random.random_range(0..4))
                    .for_each(|byte| *byte = value);
            }
            check(name, &damaged);
        }
    }
}

#[test]
fn import_tables_that_run_into_one_another_stop_at_the_limit() {
    // The imports move to the code section, where every descriptor, thunk and name points back.
    let mut file = pe(&0x1008_u32.to_le_bytes().repeat(7000));
    file[0xc0..0xc4].copy_from_slice(&0x1000_u32.to_le_bytes());
    file[0x608..0x60c].copy_from_slice(b"libA");
    let imports = try_read("x", file).unwrap().imports.unwrap();
    assert!((MAX_IMPORTS / 2..=MAX_IMPORTS).contains(&imports.entries().len()));
}
