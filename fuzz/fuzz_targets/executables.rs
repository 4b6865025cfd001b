//! PE, .NET, ELF and Mach-O files.
#![no_main]

use malcast_samples::{Handle, ReadAs, Wanted};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    Handle::from_bytes("input", data.to_vec(), Some(ReadAs::Executable))
        .load(
            Wanted::all().difference(Wanted::SHA256 | Wanted::SHA1 | Wanted::MD5 | Wanted::RUNTIME),
        )
        .expect("a damaged executable still gives its bytes");
});
