//! Archives, compressed files, installers, disc images and mail.
#![no_main]

use std::io::{self, Read};

use malcast_source::{Entry, Passwords};

/// Bombs have tests of their own, and would only slow the search.
const MAX_BYTES: u64 = 1 << 20;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(Some(members)) = Entry::memory("input", data.to_vec()).members(&Passwords::default())
    else {
        return;
    };
    if members.iter().filter_map(Entry::size).sum::<u64>() > MAX_BYTES {
        return;
    }
    for member in members {
        assert!(member.name().starts_with("input!"));
        _ = member.read(|reader| io::copy(&mut reader.take(MAX_BYTES), &mut io::sink()));
    }
});
