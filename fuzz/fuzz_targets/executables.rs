//! PE, .NET, ELF and Mach-O files.
#![no_main]

use malcast_samples::{Error, Handle, ReadAs, Wanted};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let unwanted = Wanted::SHA256 | Wanted::SHA1 | Wanted::MD5 | Wanted::RUNTIME;
    let loaded = Handle::from_bytes("input", data.to_vec(), Some(ReadAs::Executable))
        .load(Wanted::all().difference(unwanted));
    let is_expected = match loaded {
        Ok(_) | Err(Error::OverLimit { .. }) => true,
        // An input may start as an archive that is not read.
        Err(_) => !data.starts_with(b"MZ") && !data.starts_with(b"\x7fELF"),
    };
    assert!(is_expected, "a damaged executable still gives its bytes");
});
