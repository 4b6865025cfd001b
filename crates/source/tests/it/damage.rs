use malcast_source::Error;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::pack::*;

#[test]
fn a_cut_archive_is_an_error_whatever_it_is_called() {
    let mut cut = zip(FILES);
    cut.truncate(60);
    let error = unpacked("a", cut).unwrap_err();
    assert!(
        matches!(error, Error::Damaged { format: "zip", .. }),
        "{error}"
    );
}

#[test]
fn cut_or_flipped_archives_give_files_or_an_error_that_names_them() {
    let mut random = Pcg64::seed_from_u64(1);
    for archive in every_kind() {
        for _ in 0..200 {
            let mut spoiled = archive.clone();
            for _ in 0..random.random_range(0..4) {
                spoiled[random.random_range(0..archive.len())] = random.random();
            }
            if random.random_bool(0.3) {
                spoiled.truncate(random.random_range(0..archive.len()));
            }
            match unpacked("a.zip", spoiled) {
                Ok(files) => assert!(files.len() <= FILES.len()),
                Err(error) => assert!(error.to_string().starts_with("a.zip"), "{error}"),
            }
        }
    }
}
