//! NSIS, PyInstaller and AutoIt files, and the wrappers that are only recognised.
#![no_main]

use malcast_unpack::{Allowance, unwrap};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    // A small allowance keeps each run short.
    let mut allowance = Allowance::default();
    let most = Allowance::BYTES - (4 << 20);
    allowance.spend(most).expect("less than all is spent");
    unwrap(data, &mut allowance);
});
