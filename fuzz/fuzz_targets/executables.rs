//! PE, .NET, ELF and Mach-O files.
#![no_main]

use malcast_samples::{Error, Handle, ReadAs, Wanted};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let unwanted = Wanted::SHA256 | Wanted::SHA1 | Wanted::MD5 | Wanted::RUNTIME;
    let loaded = Handle::from_bytes("input", data.to_vec(), Some(ReadAs::Executable))
        .load(Wanted::all().difference(unwanted));
    let is_expected = matches!(loaded, Ok(_) | Err(Error::OverLimit { .. }));
    assert!(is_expected, "a damaged executable still gives its bytes");
});
