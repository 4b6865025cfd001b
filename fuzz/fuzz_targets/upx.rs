//! PE and ELF programs packed with UPX.
#![no_main]

use malcast_unpack::{Allowance, unwrap};

/// Far less than a file is allowed, so that each run is quick.
const ROOM: usize = 4 << 20;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut allowance = Allowance::default();
    allowance.spend(Allowance::BYTES - ROOM).unwrap();
    if let Some(unwrapped) = unwrap(data, &mut allowance)
        && let ("upx", Ok(members)) = (unwrapped.format, unwrapped.members)
    {
        assert_eq!(members.len(), 1);
        assert!(members[0].bytes.len() <= ROOM);
    }
});
